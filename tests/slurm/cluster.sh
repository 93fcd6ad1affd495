#!/bin/sh
# Usage: cluster.sh COMMAND...
# Runs the command beside a real Slurm of its own, and stops that again. The daemons live in private
# network and process namespaces, with nothing but loopback and their own configuration and key.
# Exits with 77 and the reason if packages or rights are missing.
#
#   Partition  Nodes
#   main       node1, with all CPUs. The default, so that jobs run one at a time
#   twins      node1 and node2, which are alike and share those CPUs
#   mixed      node1 and small, which has one CPU
#   spare      spare1 and spare2, for jobs beside those
set -eu
PATH=$PATH:/usr/sbin:/sbin

skip() {
    echo "no Slurm for the test: $1" >&2
    exit 77
}

if [ "${1:-}" != --inside ]; then
    for tool in slurmctld slurmd sbatch munged ip unshare taskset; do
        command -v $tool >/dev/null ||
            skip "$tool is missing; install slurmctld, slurmd, slurm-client, munge and iproute2"
    done
    [ "$(id -u)" = 0 ] || skip "slurmd needs root"
    unshare --net --uts --pid --fork --mount-proc true || skip "namespaces are not allowed"
    # Removed from outside: the daemons write there until the namespace has ended.
    state=$(mktemp -d /tmp/ovadvise-slurm-XXXXXX)
    trap 'rm -rf "$state"' EXIT
    trap : INT TERM
    unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside "$state" "$@"
    exit
fi
state=$2
shift 2

# This shell is the namespace's first process, so every daemon and job ends with it.
trap : INT TERM
chmod 755 "$state"
hostname login
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo finds no address

export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=login(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
SlurmdSpoolDir=$state/%n
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=DEFAULT CPUs=$(nproc) RealMemory=1000
NodeName=node1 NodeHostname=node1 NodeAddr=127.0.0.1 Port=7001
NodeName=node2 NodeHostname=node2 NodeAddr=127.0.0.1 Port=7002
NodeName=spare1 NodeHostname=spare1 NodeAddr=127.0.0.1 Port=7003
NodeName=spare2 NodeHostname=spare2 NodeAddr=127.0.0.1 Port=7005
NodeName=small NodeHostname=small NodeAddr=127.0.0.1 Port=7004 CPUs=1
PartitionName=main Nodes=node1 Default=YES
PartitionName=twins Nodes=node1,node2
PartitionName=mixed Nodes=node1,small
PartitionName=spare Nodes=spare1,spare2
END

await() {
    tries=1200
    until "$@" >/dev/null 2>&1; do
        tries=$((tries - 1))
        [ $tries != 0 ] || { echo "Slurm did not start:" && tail "$state"/*.log && exit 1; } >&2
        sleep 0.1
    done
}

all_idle() {
    [ "$(sinfo --noheader --format=%T | sort -u)" = idle ]
}

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
setsid munged --foreground --origin=127.0.0.1 \
    --socket="$state/munge.socket" --key-file="$state/munge.key" \
    --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" >"$state/munge.log" 2>&1 &
await test -S "$state/munge.socket"
setsid slurmctld -D >"$state/controller.log" 2>&1 &
await grep -q 'Running as primary' "$state/controller.log"
all_cpus=$(taskset -cp $$ | sed 's/.* //')
for node in node1 node2 spare1 spare2 small; do
    cpus=$all_cpus
    [ $node != small ] || cpus=${all_cpus%%[,-]*}
    mkdir "$state/$node"
    setsid unshare --uts sh -c "hostname $node && exec taskset -c $cpus slurmd -D -N $node" \
        >"$state/$node.log" 2>&1 &
done
await all_idle

"$@"
