#!/usr/bin/env bash
# setup_test.sh: scripts/setup.sh on make-believe machines. PATH holds only stand-ins, so no real
# package manager or sudo can run.
set -euo pipefail
setup=$(realpath "$(dirname "$0")/../../scripts/setup.sh")
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"
enter_scratch_folder

tool() { printf '#!/bin/sh\n%s\n' "${2:-}" >"bin/$1" && chmod +x "bin/$1"; }

# machine USER_ID TOOL...: its apt-get installs a package as a tool of the same name.
machine() {
    rm -rf bin && mkdir bin && : >calls
    ln -s "$(command -v env)" "$(command -v cp)" bin/
    tool id "echo $1"
    # shellcheck disable=SC2016
    tool apt-get 'echo "apt-get $*" >>calls
        for word; do case $word in cmake | clang) cp bin/make "bin/$word" ;; esac; done'
    local name
    for name in cc make g++ "${@:2}"; do
        tool "$name"
    done
}

set_up() { env -i PATH="$PWD/bin" SETUP="${SETUP_MODE:-on}" "$BASH" "$setup" "$@"; }

machine 0 cmake
[[ -z $(set_up run) && ! -s calls ]] || fail 'it did something, though nothing was missing'

machine 0
expect_in 'Installing with apt-get: cmake' "$(set_up run)"
[[ $(<calls) == *update*'install -y --no-install-recommends cmake' ]] || fail "it ran $(<calls)"

machine 1000
# shellcheck disable=SC2016
tool sudo 'echo sudo >>calls; "$@"'
set_up run >/dev/null
expect_in $'sudo\napt-get' "$(<calls)"

machine 1000
tool sudo 'exit 1'
expect_failure 'sudo apt-get update && sudo apt-get install -y cmake' set_up run

machine 1000
expect_failure 'run as root: apt-get update && apt-get install -y cmake' set_up run

machine 0
SETUP_MODE=off expect_failure 'install -y cmake' set_up run
[[ ! -s calls ]] || fail "SETUP=off ran $(<calls)"

machine 0 cmake
tool apt-get 'exit 100'
output=$(set_up test)
expect_in 'Going on without clang' "$output"

machine 0
rm bin/apt-get
expect_failure "Debian's names" set_up run
