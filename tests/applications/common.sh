# shellcheck shell=bash
# common.sh: starts a test of the application $PROGRAM, in a scratch folder.
set -euo pipefail
# shellcheck source=tests/examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../examples/common.sh"
skip_without_device
enter_scratch_folder

# passes ARGUMENT...: the program's own checks pass on this device. Its report is left in $report.
passes() {
    report=$("$PROGRAM" "$@" 2>&1) || fail "'$*' ended with $?: $report"
    expect_in "device     $BROOK_DEVICE" "$report"
    expect_in 'check      passed' "$report"
}

# reports TEXT: the last report has the text.
reports() { expect_in "$1" "$report"; }

# refuses MESSAGE ARGUMENT...
refuses() { expect_failure "$1" "$PROGRAM" "${@:2}"; }
