#!/bin/sh
# Fails if a folder includes one that stands above it in docs/architecture.md.
set -eu
status=0
above=
for folder in advisor/packaging advisor/cli advisor/engine advisor/report advisor/import rules db \
    advisor/source advisor/profile advisor/vectorization advisor/binary \
    advisor/measure advisor/toolchain advisor/machine advisor/model advisor/base advisor/probe; do
    if [ -n "$above" ] && grep -rnE "#include \"($above)/" "$folder"; then
        echo "$folder must not include what is above it" >&2
        status=1
    fi
    above="${above:+$above|}${folder#advisor/}"
done
exit $status
