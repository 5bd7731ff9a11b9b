#!/usr/bin/env bash
# programs.sh ACTION NAME...: tries examples/cuda/NAME.cu. A program passes if it succeeds, prints
# what expected/NAME.txt holds, and leaves standard error empty.
#
#   build   builds each with $BROOK into the folder $PROGRAMS
#   start   runs what `build` made
#   run     uses `brook run`
#   nvcc    builds each with NVIDIA's compiler, and runs it
# shellcheck disable=SC2317 # The loop at the end calls the actions.
set -uo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"
skip_without_device
enter_scratch_folder

behaves() {
    "$@" >seen 2>errors </dev/null
    local status=$?
    ((status == 0)) && [[ ! -s errors ]] && awk -f "$here/same_output.awk" "$expected" seen && return
    echo "exit status $status"
    cat errors
    diff -u "$expected" seen
    return 1
}

try_build() { mkdir -p "$PROGRAMS" && "$BROOK" build "$source" -o "$PROGRAMS/$name"; }
try_start() { behaves "$PROGRAMS/$name"; }
try_run() { behaves "$BROOK" run "$source"; }
try_nvcc() {
    command -v "${NVCC:-nvcc}" >/dev/null || skip "nvcc was not found; put it on PATH or set NVCC"
    "${NVCC:-nvcc}" -arch=native "$source" -o program && behaves ./program
}

failed=()
for name in "${@:2}"; do
    source=$here/../../examples/cuda/$name.cu expected=$here/expected/$name.txt
    echo "$1 $name"
    "try_$1" || failed+=("$name")
done
((${#failed[@]} == 0)) || fail "${failed[*]}"
