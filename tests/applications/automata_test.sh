#!/usr/bin/env bash
# automata_test.sh PART: automata against known populations and Golly, and RLE files.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2016 # In RLE, $ ends a row.
glider='bo$2bo$3o!'

# counts PATTERN GENERATIONS POPULATION ARGUMENT...
counts() {
    printf '%b' "$1" >in.rle
    passes in.rle --generations "$2" "${@:4}"
    reports "population $3 at"
}

pentomino() {
    passes --width 544 --height 544
    reports 'population 116 at generation 1103'
    [[ $report != *'reached the edge'* ]] || fail "$report"
}

# A glider goes round a torus, and becomes a block in the corner of a plane.
boards() {
    counts "$glider" 24 5 --rule B3/S23:T9,9
    reports 'reached the edge'
    counts "$glider" 24 4 --rule B3/S23:P9,9
}

# Under the rules of odd counts, a cell becomes one copy for each neighbour at each power of two.
rules() {
    local rule
    for rule in B1357/S1357 b1357s1357 1357/1357 S1357/B1357; do
        counts 'o!' 4 8 --rule $rule
    done
    counts 'o!' 4 4 --rule B13/S13V
    counts 'o!' 4 6 --rule B135/S135H
    counts '2o!' 1 4 --rule B2/S
    for rule in /2/3 B2/S/C3 B2/S/3 B2SG3; do
        counts '2o!' 1 6 --rule $rule
    done
    counts 'x = 3, y = 1, rule = 2//256\nyO.yN!' 1 1
    counts 'b!' 1 12 --rule B0/S:P4,3
    counts 'o!' 1 1 --rule B/S8:T1

    refuses 'only rules that count neighbours' --rule B2-a/S12
    refuses 'only rules that count neighbours' --rule ''
    refuses 'more neighbours than a cell has' --rule B5/S2V
    refuses 'from 2 to 256' --rule 23/3/257
    refuses 'must be a torus' --rule B3/S23:K20*,20
    refuses 'without shifts' --rule B3/S23:T20+1,20
    refuses 'does not fit the board of 2 x 2' --rule B3/S23:T2
    refuses 'limit of 2^30 cells' --width 100000 --height 100000
}

bad() {
    printf '%b' "$2" >in.rle
    refuses "$1" in.rle
}

# shellcheck disable=SC2016
files() {
    local text
    counts "x = 3, y = 3, rule = B3/S23\n$glider\n" 4 5 -o clean.png
    for text in "\xef\xbb\xbf#N Glider\r\n#C Costs \$5!\r\n\r\nx=3,y=3\r\n$glider and a remark" \
        "#CXRLE Pos=-1,-1\rx = 3, y = 3, rule = Life\r.A\$2.A\$3A!" '#r 23/3\nbob$2\nb o\n#C\n$ooo$!' \
        "x = 0, y = 0, rule = 23/3\n$glider"; do
        counts "$text" 4 5
        [[ ! -e clean.png ]] || cmp clean.png automata.png
    done
    counts 'o12$12bo!' 0 2
    reports '13 x 13'

    bad "in.rle:2: cannot use the rule 'WireWorld'" '#C\nx = 1, y = 1, rule = WireWorld\nA!'
    bad 'in.rle:1: the header must be like' 'x = 3, z = 3\no!'
    bad "in.rle:2: '*' is not a cell" 'x = 1, y = 1\n*!'
    bad 'state 2, but B3/S23 has only 2' 'B!'
    bad "closing '!' is missing" 'x = 3, y = 3\nbo$2b'
    bad 'there is no pattern' ''
    bad 'save it as RLE' '!Name: Glider\n.O.'
    bad 'save it as RLE' '#Life 1.06\n0 0'
    bad 'limit of 2^20' '99999999999999999999o!'
    bad 'limit of 2^20' '1000000$1000000o!'
    bad 'is UTF-16' '\xff\xfex\0'
    bad 'is compressed' '\x1f\x8b\x08\0'
    refuses "cannot read 'gone.rle'" gone.rle
    echo 'o!' >in.rle
    refuses 'is the input' in.rle -o in.rle
}

# shellcheck disable=SC2016
golly() {
    command -v bgolly >/dev/null || skip 'Golly is not installed'
    local rule algorithm population
    for rule in B36/S23 B3678/S34678:T20,16 B2/S34H B2/S013V B34/S34:P21,17 345/2/4 23/34/8:T15,14; do
        algorithm=QuickLife
        [[ $rule == B* ]] || algorithm=Generations
        printf '#CXRLE Pos=-3,-2\nx = 7, y = 5, rule = %s\n%s\n' $rule '2ob3o$o2b2obo$b3o$ob2ob2o$3o2bo!' >golly.rle
        population=$(bgolly -a $algorithm -m 60 -i 1 golly.rle | sed -n 's/^60: //p' | tr -d ,)
        echo "$rule: $population"
        counts "$(<golly.rle)" 60 "$population"
    done
}

"$1"
