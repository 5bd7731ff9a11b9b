#!/usr/bin/env bash
# edges_test.sh PART: the example `edges` on every kind of PNG, on large ones, and on bad input.
set -euo pipefail
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/common.sh"
[[ -n ${EDGES:-} ]] || skip "libpng's headers are not installed"
skip_without_device
enter_scratch_folder

levels_of() {
    "$PNG_TOOL" bands "$@" >in.png
    expect_in "device     $BROOK_DEVICE" "$("$EDGES" -o out.png in.png)"
    "$PNG_TOOL" print out.png
}

expect_equal() { [[ $2 == "$3" ]] || fail "$1 gave '$2', not '$3'"; }

# The blur and the difference spread a step over six pixels as 1 5 10 10 5 1, and 5 of the step
# from black to white is 255. The second step is smaller by the third band's brightness.
formats() {
    local first='0 0 0 0 0 51 255 255 255 255 51 0 0' format second
    local -A steps=(
        [grey1]='51 255 255 255 255 51'
        ['grey2 grey8 grey16']='34 170 255 255 170 34'
        ['rgb palette rgb16-interlaced']='36 179 255 255 179 36'
        ['rgba grey-alpha palette-alpha']='25 127 254 254 127 25'
    )
    for second in "${!steps[@]}"; do
        for format in $second; do
            expect_equal "$format" "$(levels_of "$format" 24 9 | uniq)" \
                "$first ${steps[$second]} 0 0 0 0 0"
        done
    done
    expect_equal 'a column' "$(levels_of grey1 1 24 | xargs)" "$first ${steps[grey1]} 0 0 0 0 0"
    expect_equal 'one pixel' "$(levels_of rgb16-interlaced 1 1)" 0
}

large() {
    # libpng refuses more than a million columns unless it is told otherwise.
    "$PNG_TOOL" bands grey1 1000003 1 >in.png
    expect_in 'results    agree' "$("$EDGES" -o out.png in.png)"
    expect_in 'results    agree' "$("$EDGES" -o out.png)"
}

refused() {
    expect_failure "$1" "$EDGES" -o out.png "$2"
    [[ ! -e out.png ]] || fail "'$2' left an output"
}

# The header of a grey picture of 65536 x 65536 pixels, and the start of its data.
enormous() {
    printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0\x08\0\0\0\0\x49\xef\x6f\x3f\0\0\0\1IDAT'
}

bad_input() {
    local name="it's a \"\$(photo)\" é.png" size
    "$PNG_TOOL" bands rgb 24 9 >"$name"
    cp "$name" copy.png
    refused "cannot read 'gone.png': No such file" gone.png
    refused "cannot read '.': Is a directory" .
    : >bad.png && refused 'is empty' bad.png
    echo 'some text' >bad.png && refused "'bad.png' is not a PNG file" bad.png
    printf '\xff\xd8\xff\xe0' >bad.png && refused 'a JPEG' bad.png
    for size in 4 20 60 -1; do
        head -c $size "$name" >bad.png && refused 'is truncated' bad.png
    done
    { head -c 45 "$name" && printf 'xx' && tail -c +48 "$name"; } >bad.png
    refused 'is a damaged PNG file' bad.png
    enormous >bad.png && refused 'the limit is 2^30' bad.png

    ln -s "$name" link.png
    expect_failure 'is the input' "$EDGES" -o link.png "$name"
    cmp "$name" copy.png
    expect_failure "cannot write 'gone/out.png'" "$EDGES" -o gone/out.png "$name"
    expect_in "image      $name, 24 x 9" "$("$EDGES" -o out.png "$name")"
}

"$1"
