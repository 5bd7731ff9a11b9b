#!/usr/bin/env bash
# fluid_test.sh PART: tests of examples/fluid.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

small() {
    passes --size 20 --steps 30
    passes --size 20 --steps 30 --vortices --viscosity 0.1
    reports '0.3059 in the closed form'
}

devices() { small; }

full() {
    passes
    passes --size 200 --vortices --viscosity 0.05
}

# npy FILE SHAPE COUNT BYTES: float32, with the bytes so many times.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' \
        "{'descr': '<f4', 'fortran_order': False, 'shape': ($2)}" >"$1"
    for ((i = 0; i < $3; i++)); do
        printf '%b' "$4"
    done >>"$1"
}

files() {
    # A uniform flow, of 1/8 to the east and 1/16 to the north, stays as it is.
    npy wind.npy '5, 18, 2' 90 '\0\0\0\x3e\0\0\x80\xbd'
    passes - --save last.npy <wind.npy
    reports '18 x 5 cells'
    local speeds
    speeds=$(tail -c 720 last.npy | od -An -v -tf4 -w8 |
        awk '{ printf "%.5f %.5f\n", $1, $2 }' | uniq)
    [[ $speeds == '0.12500 -0.06250' ]] || fail "the wind became $speeds"

    npy gale.npy '2, 2, 2' 8 '\0\0\x80\x3f'
    refuses 'the limit is 0.3 cells a step' gale.npy
    npy line.npy '4, 2' 8 '\0\0\0\0'
    refuses 'must have the shape (rows, columns, 2)' line.npy
    refuses 'is the input' wind.npy --save wind.npy
    npy rough.npy '5, 19, 2' 38 '\0\0\x40\x3e\0\0\x40\x3e\0\0\x40\xbe\0\0\x40\xbe\0\0\0\0'
    refuses 'blown up' rough.npy --viscosity 0.0001 --steps 3000
}

"$1"
