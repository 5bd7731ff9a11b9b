#!/usr/bin/env bash
# output_test.sh EXPECTED COMMAND...: the command succeeds and prints what the file holds.
set -euo pipefail
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"
skip_without_device
"${@:2}" | diff -u "$1" -
