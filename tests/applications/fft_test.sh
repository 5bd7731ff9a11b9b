#!/usr/bin/env bash
# fft_test.sh PART: tests of examples/fft.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

small() {
    passes --length 512 --rows 3
    passes --length 23 --rows 2 --inverse
}

devices() {
    small
    passes --length 1
}

full() {
    passes
    passes --length 1000003 --inverse
    passes --length 3 --rows 100000
}

numpy() {
    local here
    here=$(dirname "$0")
    sh "$here/../interop/python.sh" . numpy "$here/fft_numpy.py"
}

"$1"
