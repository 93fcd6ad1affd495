#!/bin/sh
# The batch script of every job: finds an ovadvise that runs on this node, and becomes it.
# Its one argument is the mailbox. The user's words are not in the script, because sbatch reads that
# for directives and refuses CRLF, nor among the arguments, of which sbatch drops a ":".
# shellcheck disable=SC1091,SC2154 # `order` sets the variables, and the words for ovadvise
mailbox=$1
. "$mailbox/order"
part=0
[ "$parts" = 1 ] || part=$SLURM_ARRAY_TASK_ID
exec >"$mailbox/$part.log" 2>&1

cd "$directory" || {
    echo "$(uname -n) does not see $directory. Work in a directory that the compute nodes share"
    exit 1
}

node_architecture=$(uname -m)
sibling=${own_binary%/*}/ovadvise-$node_architecture
# An emulator might run ours, and then measure itself.
[ "$node_architecture" = "$own_architecture" ] || own_binary=
tried=
for binary in "$chosen_binary" "$sibling" "$own_binary" "ovadvise-$node_architecture" ovadvise; do
    if ! command -v "$binary" >/dev/null; then
        [ -z "$binary" ] || tried="$tried
  $binary: not found"
    elif answer=$("$binary" --version 2>&1) && [ "$answer" = "$version" ]; then
        export OVADVISE_JOB="$part $parts $seed $mailbox"
        exec "$binary" "$@"
    else
        tried="$tried
  $binary: $answer"
    fi
done
echo "no $version runs on $(uname -n), which is $node_architecture. Build one there, and name it in" \
    "OVADVISE_SLURM_BINARY or copy it to $sibling. Tried:$tried"
exit 1
