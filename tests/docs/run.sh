#!/usr/bin/env bash
# run.sh PAGE.md: runs the page's examples and follows its relative links. The info string of a
# fenced block says what it is:
#
#   c run, brook run   a whole program, which prints exactly the `output` block after it
#   cuda run           the same for a .cu program
#   cuda fault         a file example.cu that fails on `check`, with that block as its standard error
#   cuda profile       a file example.cu, for which `brook run --profile` prints that block
#   brook warning      a file example.br that succeeds on `check`, with that block as its standard error
#   brook explain      a file example.br, for which `brook explain` prints that block on `cpu`, times
#                      and the lines about compiles aside
#   brook roofline     the same for `brook roofline` with the GPU that the page describes, figures aside
#   c ranks, brook ranks   a program for three MPI ranks, whose sorted lines are that block
#   sh run             commands, which print exactly that block
#   sh varying         commands whose output depends on the machine, but has lines that start with the
#                      same words as that block's
#   brook check        kernels that compile
#   brook error        a file example.br, whose diagnostics are the `output` block after it
#   python run         a program with an `output` block, which tests/interop runs
#   octave run         Octave code, which bindings/octave/tests/test_manual.m runs
#   sh, text, cmake    commands and synopses, which are not run
set -uo pipefail
# shellcheck source=tests/examples/common.sh
source "$(dirname "$0")/../examples/common.sh"
skip_without_device

page=$(realpath "$1") tests=$(realpath "$(dirname "$0")/..")
enter_scratch_folder
problems=0 examples=0

problem() {
    echo "$page:$1: $2"
    problems=$((problems + 1))
}

# Writes block N to N.txt, "N LINE INFO" to blocks, and "LINE TARGET" to links.
split_page() {
    touch blocks links
    awk 'fence != "" && $0 ~ "^ *" fence "`* *$" { fence = ""; close(file); next }
        fence != "" { print substr($0, indent + 1) > file; next }
        match($0, /^ *```+/) {
            indent = index($0, "`") - 1
            fence = substr($0, indent + 1, RLENGTH - indent)
            file = ++count ".txt"
            printf "" > file
            print count, NR, substr($0, RLENGTH + 1) > "blocks"
            next
        }
        /^\[[^]]+\]: / { print NR, $2 > "links" }
        {
            gsub(/`[^`]*`/, "")
            for (rest = $0; match(rest, /\]\([^) ]+/); rest = substr(rest, RSTART + RLENGTH))
                print NR, substr(rest, RSTART + 2, RLENGTH - 2) > "links"
        }
        END { exit fence != "" }' "$page"
}

anchors_of() {
    awk '/^ *```/ { inside = !inside } !inside && sub(/^#+ +/, "") {
        $0 = tolower($0); gsub(/[^a-z0-9_ -]/, ""); gsub(/ /, "-"); print }' "$1"
}

follow_link() {
    local line=$1 target=$2 file=$page
    [[ $target =~ ^[a-z]+: ]] && return
    [[ $target == \#* ]] || file=${page%/*}/${target%%#*}
    if [[ ! -e $file ]]; then
        problem "$line" "the link '$target' leads to no file"
    elif [[ $target == *\#* ]] && ! grep -qxF -- "${target#*#}" <<<"$(anchors_of "$file")"; then
        problem "$line" "the link '$target' leads to no heading"
    fi
}

# Each leaves what the reader would see in `seen`.
run_c() {
    cp "$1" example.c
    "$CC" -std=c11 -Wall -Wextra -Werror ${SANITIZE:+"-fsanitize=$SANITIZE"} -I"$INCLUDE" example.c \
        "$LIBRARY" -pthread -ldl -lm -o example && ./example >seen
}
run_brook() { cp "$1" example.br && "$BROOK" run example.br >seen; }
run_on_ranks() { "$tests/mpi/on.sh" 3 ./example | sort >seen; }
ranks_c() {
    [[ -n $MPICC ]] || skip 'MPI was not found'
    cp "$1" example.c
    "$MPICC" -Wall -Wextra -Werror ${SANITIZE:+"-fsanitize=$SANITIZE"} -I"$INCLUDE" example.c \
        -L"${LIBRARY%/*}" -Wl,-rpath,"${LIBRARY%/*}" -lbrook_mpi -lbrook -o example && run_on_ranks
}
ranks_brook() {
    [[ -n $MPICC ]] || skip 'MPI was not found'
    cp "$1" example.br && "$BROOK" build --mpi example.br -o example && run_on_ranks
}
run_cuda() { # gl refuses them
    cp "$1" example.cu && BROOK_DEVICE=${BROOK_DEVICE/#gl/cpu} "$BROOK" run example.cu >seen
}
fault_cuda() {
    cp "$1" example.cu
    BROOK_DEVICE=check "$BROOK" run example.cu 2>seen >/dev/null
    [[ $? == 1 ]]
}
profile_cuda() { cp "$1" example.cu && BROOK_DEVICE=check "$BROOK" run --profile example.cu 2>seen; }
warn_brook() { cp "$1" example.br && BROOK_DEVICE=check "$BROOK" run example.br 2>seen >/dev/null; }
explain_brook() {
    cp "$1" example.br && BROOK_DEVICE=cpu "$BROOK" explain example.br >seen &&
        sed -Ei '/^(compiles|loads from)/d; s/[0-9.e+-]+ [um]?s\b.*/TIME/' seen "$((${1%.txt} + 1)).txt"
}
roofline_brook() {
    local options
    read -ra options <<<"$(sed -n 's/^brook roofline \(.*\) example.br$/\1/p' "$page")"
    cp "$1" example.br && BROOK_DEVICE=cpu "$BROOK" roofline "${options[@]}" example.br >seen &&
        sed -Ei 's/breaks even at .*/breaks even/; /work:|^[0-9]/!s/ [0-9][0-9.e+-]*( [um]?s\b|[kMG])?/ N/g' \
            seen "$((${1%.txt} + 1)).txt"
}
run_commands() { PATH=${BROOK%/*}:$PATH sh -e "$1" >seen; }
run_varying() {
    local shown=$((${1%.txt} + 1)).txt
    run_commands "$1" && awk '{ print $1 }' seen | sort -u >printed &&
        awk '{ print $1 }' "$shown" | sort -u -o "$shown" && comm -12 "$shown" printed >seen
}
check_brook() { cp "$1" example.br && "$BROOK" emit --target=ir example.br >seen; }
refuse_brook() {
    cp "$1" example.br
    "$BROOK" compile example.br -o example 2>seen
    [[ $? == 1 ]]
}

try_block() {
    local n=$1 line=${lines[$1]} info=${infos[$1]} action
    case $info in
    'c run') action=run_c ;;
    'brook run') action=run_brook ;;
    'c ranks') action=ranks_c ;;
    'brook ranks') action=ranks_brook ;;
    'cuda run') action=run_cuda ;;
    'cuda fault') action=fault_cuda ;;
    'cuda profile') action=profile_cuda ;;
    'brook warning') action=warn_brook ;;
    'brook error') action=refuse_brook ;;
    'brook explain') action=explain_brook ;;
    'brook roofline') action=roofline_brook ;;
    'sh run') action=run_commands ;;
    'sh varying') action=run_varying ;;
    'brook check') action=check_brook ;;
    'python run' | 'octave run' | sh | text | cmake) return ;;
    output)
        [[ ${infos[n - 1]:-} =~ \ (run|ranks|error|fault|warning|explain|roofline|profile|varying)$ ]] || problem "$line" "this output follows no program"
        return
        ;;
    *)
        problem "$line" "a block marked '$info' is not tested; tests/docs/run.sh lists the marks"
        return
        ;;
    esac
    examples=$((examples + 1))
    if [[ $info != 'brook check' && ${infos[n + 1]:-} != output ]]; then
        problem "$line" "this example needs an output block after it"
    elif ! $action "$n.txt" </dev/null; then
        problem "$line" "this example does not behave as '$info' says"
    elif [[ $info != 'brook check' ]] && ! diff -u "$((n + 1)).txt" seen; then
        problem "$line" "this example prints something else"
    fi
}

split_page || problem "$(wc -l <"$page")" "a fenced block is not closed"
lines=() infos=()
while read -r n line info; do
    lines[n]=$line infos[n]=$info
done <blocks
for n in "${!infos[@]}"; do
    try_block "$n"
done
while read -r line target; do
    follow_link "$line" "$target"
done <links

echo "$examples examples, $(wc -l <links) links, $problems problems"
((problems == 0))
