#!/usr/bin/env bash
# cloth_test.sh PART: tests of examples/cloth.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

# That is long enough for it to land.
small() { passes --size 9 --seconds 0.55; }

devices() { small; }

full() {
    passes
    passes --size 37 --seconds 10
}

"$1"
