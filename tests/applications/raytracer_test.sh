#!/usr/bin/env bash
# raytracer_test.sh PART: the ray tracer, on its own mesh and on OBJ files.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

knot() {
    passes --width 37 --height 29 --grid 2
    reports '98304 triangles'
}

render() {
    printf '%b' "$1" >in.obj
    passes in.obj --width 24 --height 24 --grid 1 --turn 0 "${@:2}"
}

looks_the_same() {
    render "$1"
    [[ ! -e clean.png ]] || cmp clean.png raytracer.png || fail "another picture came of: $1"
}

bad() {
    printf '%b' "$2" >in.obj
    refuses "$1" in.obj
}

# The shape is an arrowhead, whose notch a fan from its first corner would fill.
files() {
    local points='v 0 0 0\nv 2 3 0\nv 4 0 0\nv 2 4 0\n'
    render "${points}f 1 2 4\nf 2 3 4\n" -o clean.png
    render "${points}f 1 2 3\nf 1 3 4\n"
    [[ ! -e clean.png ]] || ! cmp -s clean.png raytracer.png || fail 'the notch does not show'
    looks_the_same "${points}f 1 2 3 4"
    reports '2 triangles'
    looks_the_same "${points}f -2 -3 -4 -1 # backwards\n"
    looks_the_same "mtllib gone.mtl\no A b\n${points}vt 0 0\nvn 0 0 2\ng\nusemtl x\ns off\nl 1 2
        f 1/1/1 2//-1 3/1 4//\n"
    looks_the_same "${points}vn nan -1.#IND 0\nf 1//1 2//1 \\\\\n3//1\\\\\n 4//1"
    looks_the_same '\xef\xbb\xbfv\t5e8 0 7 1\r\nv 500000002 3. 7 1 0 0\r\n\r\nv +500000004 .0 7\r
        v 500000002 4 7\r\nf 1 2 3 4 \r\n'
    render "${points}vn 0 1 1\nf 1//1 2//1 3//1 4//1"
    [[ ! -e clean.png ]] || ! cmp -s clean.png raytracer.png || fail 'normals have no effect'
    render "${points}f 1 1 1\nf 1 3 2 4\n$(printf 'f 1 2 4\\n%.0s' {1..40})"

    bad 'in.obj:5: there is no vertex 5' "${points}f 1 2 5"
    bad 'there is no vertex 0' "${points}f 0 1 2"
    bad 'there is no vertex -5' "${points}f 1 2 -5"
    bad 'there is no normal 2' "${points}vn 0 0 1\nf 1//2 2 3"
    bad "not '2/1/1/1'" "${points}f 1 2/1/1/1 3"
    bad 'a face needs three corners' "${points}f 1 2"
    bad 'limit of 4096' "${points}f $(printf '1 %.0s' {0..4096})"
    bad "in.obj:1: a coordinate must be a number up to 1e30, not '1,5'" 'v 1,5 0 0'
    bad "not 'nan'" 'v nan 0 0'
    bad 'three coordinates' 'v 1 2\nv 3'
    bad "'surf' is not supported" "${points}surf 0 1 0 1 1 2 3 4"
    bad 'has no faces' "$points"
    bad 'at one point' "${points}f 1 1 1"
    bad 'not a text file' '\x7fELF\0'
}

"$1"
