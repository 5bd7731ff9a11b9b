#!/bin/sh
# support.sh: each script here runs in an empty folder of its own, and its first failed check ends it.
# shellcheck disable=SC2034 # The scripts that read this one use its variables.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=$here/data
brook=$BUILD/brook
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    printf 'FAILED: %s\n' "$*"
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# attempt COMMAND...: sets `status`, and `output` to both of its output streams.
attempt() {
    status=0
    output=$("$@" 2>&1) || status=$?
}

# prints TEXT COMMAND...: it succeeds, and prints exactly that.
prints() {
    expected=$1
    shift
    attempt "$@"
    [ "$status:$output" = "0:$expected" ] ||
        fail "$* should print '$expected', but gave status $status and: $output"
}

# says STATUS TEXT COMMAND...: it exits with that status, and TEXT is part of what it prints.
says() {
    expected=$1 part=$2
    shift 2
    attempt "$@"
    case $status:$output in
    "$expected:"*"$part"*) ;;
    *) fail "$* should exit with $expected and say '$part', but gave $status and: $output" ;;
    esac
}
