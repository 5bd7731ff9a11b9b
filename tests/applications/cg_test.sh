#!/usr/bin/env bash
# cg_test.sh PART: tests of examples/cg.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

# market FILE 'FORMAT TYPE SYMMETRY' LINE...
market() { printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"; }

# solves 'X...' ARGUMENT...
solves() {
    passes "${@:2}" -o x.mtx
    local found
    found=$(awk 'NR > 2 { printf "%s%.8g", (NR > 3 ? " " : ""), $1 }' x.mtx)
    [[ $found == "$1" ]] || fail "'${*:2}' gave $found, not $1"
}

# bad MESSAGE 'FORMAT TYPE SYMMETRY' LINE...
bad() {
    market bad.mtx "${@:2}"
    refuses "$1" bad.mtx
}

small() {
    BROOK_TRACE=trace.json passes --size 7
    local steps
    steps=$(awk '$1 == "steps" { print $2 + 0 }' <<<"$report")
    ((steps > 32 && $(grep -c 'to the host' trace.json) < steps / 4)) ||
        fail "the host looked too often in $steps steps"
}

devices() { passes --size 7; }

full() { passes; }

# The second difference, whose solution for ones is i (n + 1 - i) / 2.
spellings() {
    market ones.mtx 'array integer general' '4 1' 1 1 1 1
    market lower.mtx 'coordinate integer symmetric' '4 4 7' '1 1 2' '2 1 -1' '2 2 2' '3 2 -1' \
        '3 3 2' '4 3 -1' '4 4 2'
    market upper.mtx 'Coordinate Real Symmetric' '% A comment' '' $' 4\t4  9' '1 1 0.2D+01' \
        '1 2 -1.d0' '2 2 200.-002' '% another' '2 3 -.1+001' '3 3 1.5' '3 4 -1e0' '4 4 +2' \
        '3 3 5E-1' '1 4 0' ''
    market general.mtx 'coordinate real general' '4 4 10' '4 4 2' '1 1 2' '2 1 -1' '1 2 -1' \
        '2 2 2' '3 2 -1' '2 3 -1.0000000000000002' '3 3 2' '4 3 -1' '3 4 -1'
    market dense.mtx 'array real general' '4 4' 2 -1 0 0 -1 2 -1 0 '0 -1 2 -1' '0 0 -1 2'
    market triangle.mtx 'array real symmetric' '4 4' 2 -1 0 0 2 -1 0 2 -1 2
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' lower.mtx | head -c -2; } >windows.mtx
    for name in lower upper general dense triangle windows; do
        solves '2 3 3 2' $name.mtx ones.mtx
    done

    market pattern.mtx 'coordinate pattern symmetric' '4 4 4' '2 1' '3 2' '4 3' '4 1'
    solves '0.2 0.2 0.2 0.2' pattern.mtx ones.mtx --shift 3
    market unit.mtx 'coordinate real general' '4 1 1' '1 1 5'
    solves '4 3 2 1' lower.mtx unit.mtx
    market zeros.mtx 'coordinate real general' '4 1 0'
    solves '0 0 0 0' lower.mtx zeros.mtx
    market tiny.mtx 'coordinate real general' '4 1 1' '1 1 5e-200'
    solves '4e-200 3e-200 2e-200 1e-200' lower.mtx tiny.mtx
}

# One full row among short ones, so that the rows are renumbered and slices have both layouts.
arrow() {
    local lines=('70 70 70') right=()
    for row in {1..69}; do
        lines+=("70 $row -1" "$row $row 2")
        right+=($((2 * row - 70)))
    done
    market arrow.mtx 'coordinate real symmetric' '70 70 139' "${lines[@]}"
    market right.mtx 'array real general' '70 1' "${right[@]}" $((70 * 70 - 69 * 70 / 2))
    solves "$(echo {1..70})" arrow.mtx right.mtx
}

unsolvable() {
    local symmetric='coordinate real symmetric' general='coordinate real general'
    bad 'is not square: it is 2 x 3' "$general" '2 3 0'
    bad 'is not symmetric: (1, 2) is 1, but (2, 1) is 0' "$general" '2 2 3' '1 1 2' '1 2 1' '2 2 2'
    bad 'not positive definite: row 2 has 0 on the diagonal' "$symmetric" '2 2 1' '1 1 2'
    bad 'not positive definite: row 1 has -2 on the diagonal' "$symmetric" '1 1 1' '1 1 -2'
    bad "p'Ap < 0" "$symmetric" '2 2 3' '1 1 1' '2 1 2' '2 2 1'
    bad 'singular' "$symmetric" '3 3 5' '1 1 1' '2 1 -1' '2 2 2' '3 2 -1' '3 3 1'
    bad 'has both (1, 2) and (2, 1)' "$symmetric" '2 2 2' '1 2 1' '2 1 1'
    refuses "p'Ap < 0" --size 7 --shift -0.5
    refuses 'no convergence in 5 steps' --size 7 --steps 5
    refuses 'must be 4 x 1' lower.mtx dense.mtx
    refuses 'is the input' lower.mtx -o lower.mtx
}

malformed() {
    local general='coordinate real general'
    bad ":1: the entries must be real, integer or pattern, not 'complex'" 'array complex general'
    bad "must be symmetric or general, not 'skew-symmetric'" 'array real skew-symmetric'
    bad ':1: the file ends before the sizes' "$general"
    bad 'rows must be a whole number from 1 to 268435456' "$general" '3000000000 1 1'
    bad ':2: the array has 10000000000 entries' 'array real general' '100000 100000'
    bad ":3: the row must be a whole number from 1 to 2, not '0'" "$general" '2 2 1' '0 1 1'
    bad ":3: the value must be a finite number, not '1,5'" "$general" '1 1 1' '1 1 1,5'
    bad ":3: the value must be a finite number, not 'nan'" "$general" '1 1 1' '1 1 nan'
    bad ':3: the value is missing' "$general" '1 1 1' '1 1'
    bad ":3: there is '7' after the value" "$general" '1 1 1' '1 1 1 7'
    bad ':3: the file ends after 1 of its 500000000 entries' "$general" '2 2 500000000' '1 1 1'
    bad ':4: there are more entries than the sizes say' "$general" '2 2 1' '1 1 1' '2 2 1'
    echo '1 1 1' >bare.mtx
    refuses 'not a Matrix Market file' bare.mtx
}

files() {
    spellings
    arrow
    unsolvable
    malformed
}

"$1"
