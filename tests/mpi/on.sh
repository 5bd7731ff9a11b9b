#!/usr/bin/env bash
# on.sh RANKS PROGRAM [ARGUMENT...]: runs a program on ranks of this machine, however few its cores.
# With 0 ranks it starts with no launcher. A job that lasts over TEST_SECONDS counts as hung.
set -euo pipefail
here=$(realpath "$(dirname "$0")")

export TEST_RANKS=$1 OMPI_MCA_mpi_yield_when_idle=1
export LSAN_OPTIONS=leak_check_at_exit=0:print_suppressions=0:suppressions=$here/leaks.txt
launcher=("${MPIEXEC:-mpiexec}" --oversubscribe --bind-to none -n "$1")
(($1 > 0)) || launcher=()
exec "$here/../../scripts/one-machine.sh" timeout --kill-after=5 "${TEST_SECONDS:-500}" \
    "${launcher[@]}" "${@:2}" </dev/null
