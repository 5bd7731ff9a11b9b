#!/usr/bin/env bash
# lint.sh [--fix]: checks all C, Python and shell code, or with --fix only formats it.
set -uo pipefail

scripts/python-tools.sh ruff==0.17.8 mypy==2.5.0 || exit
tools=build-tools/bin

# Versions differ in their verdicts, so prefer the one that CI has.
llvm() { command -v "$1-14" || echo "$1"; }

sources() { find src include tests examples bench bindings scripts -type f \( "$@" \) -print0 | sort -z; }

format_c() {
    sources -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cl' -o -name '*.cpp' |
        xargs -0 -n 32 -P "$JOBS" "$(llvm clang-format)" "$@"
}

if [[ ${1:-} == --fix ]]; then
    format_c -i && $tools/ruff format --quiet
    exit
fi

# shellcheck disable=SC2317 # `check` calls it.
tidy_c() {
    sources -name '*.c' | xargs -0 -n 1 -P "$JOBS" "$(llvm clang-tidy)" --quiet -p "$BUILD" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# shellcheck disable=SC2317
check_shell() { sources -name '*.sh' | xargs -0 shellcheck -x .ci/run; }

status=0
check() {
    local start=$SECONDS verdict=passed
    "${@:2}" || verdict=FAILED status=1
    echo "$1: $verdict in $((SECONDS - start)) s"
}

check clang-format format_c --dry-run --Werror
check 'ruff format' $tools/ruff format --quiet --diff
check 'ruff check' $tools/ruff check --quiet
check mypy $tools/mypy --no-error-summary
check shellcheck check_shell
check includes scripts/check-includes.sh
check clang-tidy tidy_c
exit $status
