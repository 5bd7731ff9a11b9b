#!/usr/bin/env bash
# mjpeg_test.sh PART: the encoder against libjpeg and ffmpeg, and on bad files.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

rings() {
    passes --width 75 --height 37 --frames 2 --bt709
    reports 'mjpeg.avi: 2 frames'
}

# decodes WIDTH HEIGHT LAYOUT BITS RANGE MATRIX LEAST_PSNR ARGUMENT...
decodes() {
    local kind=colour frames size psnr
    [[ $3 != mono* ]] || kind=grey
    "$VIDEO_TOOL" make "${@:1:6}" >in.y4m
    passes - --quality 98 -o out.avi "${@:8}" <in.y4m
    read -r frames size psnr < <("$VIDEO_TOOL" compare $kind <out.avi)
    [[ $frames == 2 && $size == "$1x$2" && $psnr -ge $7 ]] ||
        fail "$* gave $frames frames of $size with $psnr dB"
}

layouts() {
    [[ -n ${VIDEO_TOOL:-} ]] || skip "libjpeg's headers are not installed"
    local layout
    for layout in 420jpeg 420mpeg2 420paldv 411 422 444 444alpha mono; do
        decodes 35 19 $layout 8 limited 601 41
    done
    decodes 16 16 420jpeg 8 full 601 41
    decodes 1 1 420jpeg 8 full 601 41
    decodes 35 19 420p10 10 limited 709 41 --bt709
    decodes 35 19 411 8 limited 709 41 --bt709
    decodes 35 19 444p16 16 full 709 41 --bt709
    decodes 35 19 mono12 12 full 601 41
    decodes 35 19 444 8 full 601 30 --quality 40
}

video() { printf 'YUV4MPEG2 %b' "$1" >in.y4m; }
word_at() { od -An -tu4 -j"$1" -N4 out.avi | xargs; }

files() {
    video 'W2 H2 F30000:1001 C420jpeg\nFRAME\nabcdefFRAME\nghijkl'
    passes in.y4m -o out.avi
    [[ $(word_at 4) == $(($(wc -c <out.avi) - 8)) ]] || fail 'the RIFF size is wrong'
    [[ "$(word_at 48) $(word_at 132) $(word_at 128)" == '2 30000 1001' ]] || fail 'frames or rate'
    passes in.y4m -o clean.mjpeg
    video 'H2  W2 F0:0 It A0:0 XYSCSS=420JPEG Xother\nFRAME Itpp\nabcdefFRAME\nghijkl'
    passes in.y4m -o same.mjpeg
    cmp clean.mjpeg same.mjpeg

    video 'W2 H2\nFRAME\nabcdefFRAME\nghi'
    refuses 'ends in the middle of frame 2' in.y4m -o same.mjpeg
    cmp clean.mjpeg same.mjpeg
    ! compgen -G '*.part' || fail 'an unfinished output was left'
    passes in.y4m --frames 1
    refuses 'is the input' in.y4m -o ./in.y4m
    refuses "cannot write 'gone/out.avi'" in.y4m -o gone/out.avi
    refuses 'is not a Y4M file' out.avi
    video 'W2 H2\nFRAME\nabcdefgFRAME\n' && refuses "frame 2 does not start with 'FRAME'" in.y4m
    video 'W2 H2\n' && refuses 'has no frames' in.y4m
    video 'W2 H2' && refuses 'header that does not end' in.y4m
    video 'W2\n' && refuses 'no height' in.y4m
    video 'W2 H2 C410\n' && refuses "the layout '410'" in.y4m
    video 'W2 H2 F25\n' && refuses 'like F25:1' in.y4m
    video 'W65501 H2\n' && refuses 'from 1 to 65500' in.y4m
    video 'W65500 H65500\n' && refuses 'the limit is 2^28' in.y4m
}

ffmpeg_plays() {
    command -v ffmpeg >/dev/null || skip 'ffmpeg is not installed'
    local format width name psnr
    for format in yuv{,j}4{20,22,44}p yuv411p yuva444p gray{,16le} yuv4{20p10,22p12,44p16}le; do
        width=333
        [[ $format != yuv42?p1* ]] || width=334 # ffmpeg 5 writes those wrongly at odd widths.
        ffmpeg -v error -y -f lavfi -i testsrc=size=${width}x191:rate=24 -frames:v 5 \
            -pix_fmt "$format" -strict -1 in.y4m
        for name in out.avi out.mjpeg; do
            passes in.y4m --quality 95 -o $name
            psnr=$(ffmpeg -xerror -r 24 -i $name -i in.y4m -lavfi psnr -f null - 2>&1 |
                sed -n 's/.*PSNR.* min:\([0-9]*\).*/\1/p')
            echo "$format, $name: $psnr dB"
            ((psnr >= 40)) || fail 'that is too little'
        done
    done
    expect_in '333,191,24/1,5' "$(ffprobe -v error -count_frames -of csv out.avi \
        -show_entries stream=width,height,r_frame_rate,nb_read_frames)"
}

"$1"
