#!/usr/bin/env bash
# pipeline.sh PROGRAM ROWS [KILOBYTES]: runs pipeline.br on a file of so many rows, within that much
# address space. With ON_RANKS, which is the program built for MPI, it runs that on 3 ranks instead.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"
skip_without_device
program=$1 rows=$2 kilobytes=${3:-}
enter_scratch_folder
mkdir data

launch() {
    if [[ ${ON_RANKS:-} ]]; then
        "$here/../mpi/on.sh" 3 "$ON_RANKS" "$@"
    elif [[ $kilobytes ]]; then
        (ulimit -S -v "$kilobytes" && BROOK_CC="prlimit --as=unlimited: cc" "$program" "$@")
    else
        "$program" "$@"
    fi
}

transform_in_place() {
    "$program" write data/grid.npy "$1"
    launch run data/grid.npy data/grid.npy >totals
    "$program" check data/grid.npy "$1" >expected || fail "the saved file of $1 rows is wrong"
    sort -u totals | diff expected -
}

# refused TEXT ARGUMENT...
refused() {
    expect_failure "$1" launch "${@:2}"
    [[ $(ls -A data) == grid.npy ]] || fail "it left $(ls -A data)"
    cmp data/grid.npy before.npy
}

transform_in_place "$rows"
[[ $kilobytes ]] && exit
cp data/grid.npy before.npy
if [[ ${ON_RANKS:-} ]]; then
    refused "rank 1: cannot write 'data/grid.npy': File too large" save before.npy data/grid.npy 1
    if [[ $BROOK_DEVICE == cpu ]]; then
        cat >broken <<END
#!/bin/sh
[ "\$OMPI_COMM_WORLD_RANK" != 1 ] || export BROOK_CC=false BROOK_CACHE_DIR="$PWD/cache"
exec "$ON_RANKS" "\$@"
END
        chmod +x broken
        ON_RANKS=./broken refused "rank 1: in 'blend'" blend before.npy data/grid.npy
    fi
    transform_in_place 2
else
    head -c 1000 before.npy >short.npy
    refused "error: cannot load 'short.npy' into stream 'grid': it is truncated" \
        run short.npy data/grid.npy
    (ulimit -f 4 && refused "there is no room" save before.npy data/grid.npy)
    launch save /dev/stdin /dev/stdout < <(cat before.npy) >piped
    cmp piped <(printf 'before ' && tail -c +129 before.npy && printf after)
fi
