#!/bin/sh
# Stands in for ovadvise on the PATH. It runs $OV_BINARY with a short budget, adds $OV_SEARCH_OPTIONS
# to a search, and turns a Slurm job into a dry run.
case $1 in
inspect | report | apply | wrap | history | export | import | forget | doctor | explain | schema)
    exec "$OV_BINARY" "$@"
    ;;
bench) extra='--budget 1s --flag-set -O2' ;; # its first kernel gets more, whatever the budget
compare) case $2 in [0-9]*) extra= ;; *) extra='--budget 1s' ;; esac ;;
profile | scale) extra='--budget 1s' ;;
*) extra="--budget 1s ${OV_SEARCH_OPTIONS:-}" ;;
esac
case " $* " in *" --slurm"*) extra="$extra --dry-run" ;; esac

# Of two budgets the last counts, so ours go at the end, but before the program's arguments.
# shellcheck disable=SC2086 # the options are meant to split
{
    for word; do
        shift
        [ "$word" != -- ] || { set -- "$@" $extra && extra=; }
        set -- "$@" "$word"
    done
    exec "$OV_BINARY" "$@" $extra
}
