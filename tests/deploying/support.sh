#!/bin/sh
# support.sh: a machine without a compiler, and what `brook devices` calls this one.
. "$(dirname "$0")/../cli/support.sh"

# bare [SETTING...] COMMAND...: with an empty PATH and an empty cache.
bare() {
    env PATH="$work/none" BROOK_CC= BROOK_CACHE_DIR="$work/none" BROOK_DEBUG= BROOK_DEVICE=cpu "$@"
}

# target_of DEVICE
target_of() {
    BROOK_DEBUG='' "$brook" devices | awk -v name="$1" \
        '/^[a-z]/ { found = $1 == name } found && $1 == "target:" { print $2 }'
}

# on_gpu COMMAND...: on the interpreter of GPU schedules, which then needs a cubin for each.
on_gpu() {
    bare BROOK_DEVICE=check BROOK_DEBUG=schedule=gpu,compiler=none "$@"
}

needs_nvrtc() {
    case $BROOK_DEBUG in *nvrtc=1*) ;; *) skip "there is no NVRTC" ;; esac
}
