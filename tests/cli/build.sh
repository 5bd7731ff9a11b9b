#!/bin/sh
# `brook build`: files of every kind, and outputs that would cost an input.
. "$(dirname "$0")/support.sh"
programs=$here/../host/programs

prints "" "$brook" build -c "$programs/files_kernels.br" -o kernels.o
prints "" "$brook" build -c "$programs/files_caller.c" -o caller.o
ar rc libcaller.a caller.o
prints "" "$brook" build "$programs/files_main.br" kernels.o libcaller.a -o program
prints "" sh -c 'cd / && exec env -u LD_LIBRARY_PATH "$0"' "$work/program"
says 1 "brook_kernel_shift" "$brook" build "$programs/files_main.br" -o program

echo 'enum { ZERO };' >constants.inc
echo '#define UNUSED 1' >macros.inc
printf '#include "constants.inc"\n#include "macros.inc"\nint main(void) { return ZERO; }\n' >main.br
ln -s main.br alias
before=$(cat main.br constants.inc kernels.o | cksum)
for output in main.br ./alias constants.inc macros.inc kernels.o other.br; do
    says 1 "overwrite" "$brook" build main.br kernels.o -o $output
done
[ "$(cat main.br constants.inc kernels.o | cksum)" = "$before" ] || fail "an input has changed"

echo 'kernel void shift(float by, float a<>, out float r<>);' >differs.br
says 1 "differs.br:1:13: error: kernel 'shift' has other parameters" \
    "$brook" build "$programs/files_kernels.br" differs.br -o program
echo 'kernel void twice(out float r<>) { r = 2; }' | tee a.br >b.br
says 1 "b.br:1:13: error: kernel 'twice' is also defined at a.br:1" "$brook" build a.br b.br -o program

# Deep nesting is refused, not a crash.
awk 'BEGIN { printf "int x = "; for (i = 0; i < 100000; i++) printf "-"" "; print "1;" }' >deep.br
says 1 "nested too deeply" "$brook" build deep.br -o program

# The preprocessor's warnings are shown, and options govern them as in C.
printf '#warning untested\nint main(void) { return 0; }\n' >warns.br
says 0 "warns.br:1:2: warning" "$brook" build warns.br -o program
prints "" "$brook" build -Wno-cpp warns.br -o program
says 1 "untested" "$brook" build -Werror warns.br -o program
