#!/bin/sh
# Clang as BROOK_CC takes the same programs, without a warning.
. "$(dirname "$0")/support.sh"
command -v clang >/dev/null || skip "Clang is not installed"
export BROOK_CC=clang

# Only compiled: with sanitizers, Brook's libraries may need the runtime of another compiler.
for program in streams handles types plain_c files_main; do
    prints "" "$brook" build -c -O0 -Wall -Wextra "$here/../host/programs/$program.br" -o $program.o
    [ $program = files_main ] || prints "" env BROOK_CC= BROOK_DEVICE=check "$brook" run $program.o
done
[ -n "$SANITIZE" ] || prints 20 "$brook" run -Wall -Wextra -DUNUSED -I. "$data/scale.br"
