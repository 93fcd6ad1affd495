#!/bin/sh
# Builds the harnesses with libFuzzer and runs each, or those named, for SECONDS. Stops at the first
# find, and leaves its input in build-fuzz/finds/. What it has learned stays in build-fuzz/corpus/.
set -eu
case ${1:-} in '' | *[!0-9]*) echo "Usage: $0 SECONDS [HARNESS...]" >&2 && exit 2 ;; esac
stretched_s=$(($1 / 10 + 1))
plain_s=$(($1 > stretched_s ? $1 - stretched_s : 1))
shift

here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build-fuzz
names=${*:-$(ls "$here/seeds")}
cmake -S "$here/../.." -B "$build" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang-19 \
    -DOV_FUZZ=ON -DOV_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
cd "$build"
export G_SLICE=always-malloc

for name in $names; do
    cmake --build . --target "fuzz.$name"
    rm -rf stretched
    mkdir -p finds stretched "corpus/$name"
    set -- "tests/fuzz/fuzz.$name" -max_len=8192 -malloc_limit_mb=512 \
        -print_final_stats=1 -dict="$here/words/$name.dict" -artifact_prefix="finds/$name-"
    "$@" -timeout=20 -max_total_time="$plain_s" "corpus/$name" "$here/seeds/$name"
    # ASan would measure the whole rest of a text at each search in it.
    OV_FUZZ_STRETCH=1 ASAN_OPTIONS=intercept_strstr=0:intercept_memmem=0 \
        "$@" -timeout=120 -max_total_time="$stretched_s" stretched "$here/seeds/$name"
done
