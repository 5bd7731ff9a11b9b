#!/usr/bin/env bash
# programs.sh PART: builds program.br with `brook build --mpi`, and checks what its jobs do.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"
skip_without_device
enter_scratch_folder
export TEST_SECONDS=100
on=$here/on.sh

# works_on RANKS PROGRAM: each rank reaches the end, and says no more than which it is.
works_on() {
    local count=$(($1 > 0 ? $1 : 1)) output
    output=$("$on" "$@" 2>&1 | sort) || fail "on $1 ranks: $output"
    [[ $output == "$(seq -f "%g of $count" 0 $((count - 1)))" ]] || fail "on $1 ranks: $output"
}

# ends STATUS MESSAGE RANKS WORD...
ends() {
    local status=0
    output=$("$on" "${@:3}" 2>&1) || status=$?
    ((status == $1)) || fail "'${*:3}' ended with $status: $output"
    expect_in "$2" "$output"
}

results() {
    works_on 3 "$PROGRAM"
    works_on 0 "$PROGRAM"
}

endings() {
    works_on 2 "$PROGRAM"
    ends 3 'brook: rank 2 exited with status 3' 3 "$PROGRAM" exits
    ends 1 'rank 1 is at its end' 2 "$PROGRAM" returns
    ends 1 'have not made the same calls' 3 "$PROGRAM" diverges
    ends 1 "error: the array is too small: it has 4 bytes, and rank 1's part" 2 "$PROGRAM" errs
    ends 1 'rank 1: ' 2 "$PROGRAM" lacks-a-file
    expect_in elsewhere.npy "$output"
    ends 4 refused 2 "$PROGRAM" all-refuse
    [[ $output != *brook:* ]] || fail "ranks that all refuse were cut short: $output"
    ends 1 'rank 1 ended before its first stream' 1 "$PROGRAM" : -n 1 "$PROGRAM" leaves
    ends 1 "rank 1: unknown device 'abacus'" 1 "$PROGRAM" : -n 1 env BROOK_DEVICE=abacus "$PROGRAM"
    ends 1 'only the thread that initialised MPI' 2 "$APPLICATION" \
        a_second_thread_needs_more_than_funnelling
}

# The second rank can neither find a kernel nor compile one. Then both meet an empty cache.
compiling() {
    ends 1 'rank 1: ' 1 "$PROGRAM" : -n 1 env BROOK_CACHE_DIR="$PWD/own" BROOK_CC=false "$PROGRAM"
    expect_in false "$output"
    BROOK_CACHE_DIR=$PWD/cold BROOK_STATS=1 ends 0 'went on' 3 "$PROGRAM" nowhere
    local compiles entries=(cold/*)
    compiles=$(awk -F 'compiles=' '{ total += $2 } END { print total }' <<<"$output")
    ((compiles > 0 && compiles == ${#entries[@]})) || fail "${#entries[@]} kernels: $output"
}

building() {
    "$BROOK" build --mpi -O0 -DHAS_OWN_MPI "$here/program.br" -o own
    works_on 2 ./own
    [[ $("$BROOK" run -O0 "$here/program.br") == '0 of 1' ]] || fail 'it needs --mpi to run alone'

    local status=0
    output=$("$BROOK" build --mpi "$here/../cli/data/count.cu" -o count 2>&1) || status=$?
    ((status == 2)) || fail "a .cu file gave $status"
    expect_in 'is CUDA C' "$output"

    mkdir lacking
    cp "$BROOK" lacking
    ln -s "${BROOK%/*}"/{include,libbrook_host.a} lacking
    expect_failure "libbrook_mpi.a', which is missing" lacking/brook run --mpi "$here/program.br"
}

for part; do
    "$part"
done
