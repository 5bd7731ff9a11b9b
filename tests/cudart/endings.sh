#!/bin/sh
# endings.sh PROGRAM: the output, the reports and the exit status of endings.cu.
set -eu
program=$1
source=$(dirname "$0")/endings.cu
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT

# at COMMENT: the place of the line that ends with it
at() {
    echo "endings.cu:$(grep -n "/\* $1 \*/" "$source" | cut -d: -f1)"
}

# expect ARGUMENTS STATUS OUTPUT [PATTERN]: standard error has one line with PATTERN, or is empty
expect() {
    status=0
    # shellcheck disable=SC2086
    output=$("$program" $1 2>"$errors") || status=$?
    if [ $# -gt 3 ]; then
        wrong=$(($(grep -c -- "$4" "$errors" || true) != 1))
    else
        wrong=$(wc -c <"$errors")
    fi
    if [ "$status" != "$2" ] || [ "$output" != "$3" ] || [ "$wrong" -ne 0 ]; then
        printf '%s: expected status %s, "%s" and "%s"\n' "$1" "$2" "$3" "${4:-}"
        printf 'but got status %s, "%s" and "%s"\n' "$status" "$output" "$(cat "$errors")"
        exit 1
    fi
}

if ! "$program" 2>"$errors" && grep -q unavailable "$errors"; then
    echo "SKIPPED: $(cat "$errors")"
    exit 77
fi

rest='| 1.50|10000000000|z|1|%'
fault='launch=0 sync=700 malloc=700 '
if [ "$BROOK_DEVICE" != cuda ]; then # a GPU's blocks print in any order
    expect print 0 "$(printf '%s\n' before "0|  ab$rest" "1|  ab$rest" after "0|  ab$rest")"
elif [ "$("$program" print | tail -n 1)" != "0|  ab$rest" ]; then
    printf 'the last line should be "%s", but the output is:\n' "0|  ab$rest"
    "$program" print
    exit 1
fi
expect unwritten 0 'sync=0 '

if [ "$BROOK_DEVICE" = check ]; then
    expect host 1 "$fault" "$(at access): error: "
    expect null 1 "${fault}reset=0 " "$(at access): error: "
    expect 'unwritten further' 1 'sync=0 ' "$(at access): error: "
    expect twice 1 'free=1 free=1 free=1 ' \
        "$(at 'second free'): error: cudaFree: double free .*$(at allocation) .*$(at 'first free')"
    expect peek 1 '' "error: host code used offset 12 of .*$(at allocation); copy it"
else
    expect host 0 "$fault" "$(at launch): error: in the launch of 'add_one': 'from' is a host pointer"
    expect twice 0 'free=1 free=1 free=1 '
fi

if [ "$BROOK_DEVICE" = cpu ]; then
    export BROOK_THREADS=4
    expect null 0 "${fault}reset=0 " 'illegal memory access at .*BROOK_DEVICE=check'
    export BROOK_CC=/no/such/compiler
    expect print 1 "$(printf 'before\nafter')" "$(at greeting): error: .*/no/such/compiler"
    export BROOK_DEVICE=abacus
    expect print 1 '' "unknown device 'abacus'"
fi
