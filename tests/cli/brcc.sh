#!/bin/sh
# `brcc`, `--std=brookgpu` and the old variables: the dialect's "Compiler flags and environment".
# shellcheck disable=SC2086 # The lists of options are meant to be split.
. "$(dirname "$0")/support.sh"
brcc=$BUILD/brcc
export BROOK_DEVICE=check
cat >old.br <<'END'
#ifndef TOP
#define TOP 1
#endif
kernel void quarter(out float r<>) { r = TOP / 4; }
int printf(const char *, ...);
int main() {
    float s<1>, r;
    quarter(s);
    streamWrite(s, &r);
    printf("%g\n", r);
}
END

prints 0.25 "$brook" run --std=brookgpu old.br
prints 0 "$brook" run --std=brookgpu --std=brook old.br
says 0 "0.25" "$brook" emit --std=brookgpu --target=ir old.br

# The output builds with `brook build`, and with the line that the help gives.
prints "" "$brcc" old.br
prints "" "$brook" build old.c -o built
prints 0.25 ./built
mkdir out
prints "brcc: wrote 'out/two.c'" "$brcc" -vD TOP=2 -oout/two old.br
prints "" cc ${SANITIZE:+-fsanitize=$SANITIZE} out/two.c -L"$BUILD" -lbrook_host -lbrook -lm -o plain
prints 0.5 env LD_LIBRARY_PATH="$BUILD" ./plain
says 0 "cc FILE.c -lbrook_host -lbrook -lm" "$brcc" -h

# Each old flag is taken, with its value, and is named once.
rm old.c
flags="-p cpu -pps20 -k -t -A -N -yS -l -f fxc -a ati -w 2048 -d -pp -c -r -e -x"
says 0 "no longer matters" "$brcc" $flags -n old.br
for flag in p k t A N y S l f a w d pp c r e x; do
    [ "$(echo "$output" | grep -c "note: '-$flag' no longer matters")" = 1 ] || fail "-$flag: $output"
done
[ ! -e old.c ] || fail "-n wrote a file"
says 0 "relaxed rules" "$brcc" -n -a old.br

says 2 "unknown option '-q'" "$brcc" -kq old.br
says 2 "'-o' needs a value" "$brcc" old.br -o
says 2 "takes one source file, and was given 0" "$brcc" -p cpu
says 1 "cannot read 'absent.br'" "$brcc" absent.br
echo 'int precious;' >old.c
says 1 "will not overwrite 'old.c'" "$brcc" old.br
prints "int precious;" cat old.c
echo 'kernel void k(float a<>, out float r<>) { a = 1; }' >wrong.br
says 1 "wrong.br:1:" "$brcc" wrong.br
[ ! -e wrong.c ] || fail "a file with errors was translated"

# The old C++ classes are named as what is missing, wherever they turn up.
printf '#include <brook/brook.hpp>\nvoid f(::brook::stream s) {}\n' >classes.br
says 1 "classes.br:2:10: error: the C++ classes of earlier Brooks" "$brcc" classes.br
printf '#include "brook/Stream.h"\nusing namespace brook;\n' >host.cpp
says 1 "the C++ classes of earlier Brooks" "$brook" build old.br host.cpp -o host
says 1 "Brook has no C++ classes" cc -E -I"$BUILD/include" -x c host.cpp

export BROOK_STATS=1
says 0 "device=check" env BRT_RUNTIME=cpu ./built
unset BROOK_DEVICE
says 0 "device=cpu" env BRT_RUNTIME=cpu ./built
case $output in *note:* | *warning:*) fail "BRT_RUNTIME=cpu says: $output" ;; esac
says 0 "device=cpu" env BRT_RUNTIME=voodoo ./built
says 0 "warning: BRT_RUNTIME is 'voodoo'" env BRT_RUNTIME=voodoo ./built
for name in ogl dx9 ctm gles cal; do
    says 0 "'cuda:200' is unavailable" env BRT_RUNTIME=$name BRT_ADAPTER=200 ./built
done
says 0 "device=cpu" env BRT_ADAPTER=200 ./built
says 1 "BRT_ADAPTER is 'first'" env BRT_ADAPTER=first ./built
