# shellcheck shell=bash
# common.sh: helpers for the tests of the examples, the docs and the set-up.

enter_scratch_folder() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
}

fail() {
    echo "failed: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# Only a missing GPU is a reason to skip: `cpu` and `check` must always work.
skip_without_device() {
    [[ ${BROOK_DEVICE:-} == cuda* || ${BROOK_DEVICE:-} == gl* ]] || return 0
    local reason status=0
    reason=$("$PROBE") || status=$?
    ((status != 77)) || skip "$reason"
}

expect_in() { [[ $2 == *"$1"* ]] || fail "'$1' is missing from: $2"; }

# expect_failure MESSAGE COMMAND...: the command exits with 1, and prints the message.
expect_failure() {
    local output status=0
    output=$("${@:2}" 2>&1) || status=$?
    ((status == 1)) || fail "'${*:2}' ended with $status: $output"
    expect_in "$1" "$output"
}
