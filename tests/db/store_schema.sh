#!/bin/sh
# Usage: store_schema.sh OVADVISE
# Makes a study of each kind, and keeps the knowledge base as stored/schemaN.sql. Run it once for
# each schema version, before its release, on a quiet machine. It needs Open MPI, and what
# slurm/cluster.sh needs.
set -eu
ovadvise=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
export OVADVISE_DB="$work/knowledge.sqlite"
mkdir "$work/sum"
cd "$work/sum"
cp "$here/../programs/root_sum.c" sum.c
git init -q
git add sum.c
git -c user.name=test -c user.email=test@example.org commit -qm "Sum roots"

study() {
    "$ovadvise" "$@" --quiet >/dev/null
}
study bench fma-double triad-memory nbody --compiler gcc --flag-set -O2 --flag-set -O3 \
    --threads 1 --budget 1m
study advise sum.c --compiler gcc --threads 1 --budget 20s
study inspect sum.c --compiler gcc
study inspect sum.c --target grace
study profile sum.c
study scale sum.c --threads 1,2 --budget 25s
study compare sum.c --compiler gcc --flag-set -O2 --flag-set -O3 --threads 1 --budget 5s
study compare 2 5 -o ../compared.json
cat >../table.txt <<'END'
| Name | Module | Coverage (%) | Time (s) | Nb Threads |
| relax._omp_fn.0 | heat | 70 | 14 | 8 |
| Loop 7 - heat.c:10-20 - heat | | 60 | 12 | 8 |
| gomp_barrier_wait_end | libgomp.so.1 | 30 | 6 | 7 |
END
study import ../compared.json ../table.txt
study advise sum.c --compiler gcc --expect-exit 3 2>/dev/null || [ $? = 1 ]
"$here/../slurm/cluster.sh" "$ovadvise" profile sum.c --slurm --quiet >/dev/null

mkdir "$work/project"
cd "$work/project"
cp "$here/../programs/atomic_histogram.c" app.c
cat >Makefile <<'END'
CFLAGS = -O2 -fopenmp
app: app.c; $(CC) $(CFLAGS) app.c -o app -lm
END
study advise --build make --run ./app --compiler gcc --budget 40s
cp "$here/../programs/ranks_planted.c" ranks.c
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
"$ovadvise" profile ranks.c --launcher 'mpirun -np 2' --threads 1 --quiet -- 50 600 0 >/dev/null

version=$(sqlite3 "$OVADVISE_DB" "PRAGMA user_version")
{
    echo "-- Made by tests/db/store_schema.sh. Once its schema is released, it never changes."
    echo "PRAGMA application_id = $(sqlite3 "$OVADVISE_DB" "PRAGMA application_id");"
    echo "PRAGMA user_version = $version;"
    sqlite3 "$OVADVISE_DB" .dump | sed -e "s|$work|/home/user|g" -e "s|\([\"']\)$(uname -n)\>|\1node1|g" \
        -e "s|\"kernel\":\"$(uname -r)\"|\"kernel\":\"6.1.0\"|g"
} >"$here/stored/schema$version.sql"
