#!/bin/sh
# `brook compile`: two bindings that share a struct, used from C and from C++.
# shellcheck disable=SC2086 # The lists of options are meant to be split.
. "$(dirname "$0")/support.sh"
ln -s "$BUILD/include" "$BUILD/libbrook.a" .
strict="-Wall -Wextra -pedantic -Werror -I. -Iinclude ${SANITIZE:+-fsanitize=$SANITIZE}"
libraries="libbrook.a -lpthread -ldl -lm"

prints "" "$brook" compile "$data/motion.br" -o motion
prints "" "$brook" compile "$data/weights.br" -o weights
prints "" "$brook" compile "$data/weights.br" -o "$work/weights.c"
! grep -E 'hidden|FILE|printf' motion.h motion.c weights.h || fail "they hold too much"

prints "" cc $strict -std=c11 -c motion.c weights.c
prints "" cc $strict -std=c11 -x c "$data/use_bindings.txt" -x none motion.o weights.o $libraries -o from_c
prints "7 9 1;7 9 1;" ./from_c
prints "" cc $strict -fsyntax-only -include "$data/body.h" -x c "$data/use_bindings.txt"

# The copy of a type gives way to its own header, also one that was saved on Windows.
printf '\357\273\277#ifndef P_H\r\n#define P_H\r\ntypedef struct { float a; } P;\r\n#endif' >p.h
printf '#include "p.h"\nkernel void first(P p<>, out float y<>) { y = p.a; }\n' >first.br
prints "" "$brook" compile first.br -o first
prints "" cc $strict -fsyntax-only -include p.h first.c

cat >newer.br <<'END'
reduce void sum(float v<>, reduce float total) { total += v; }
kernel void keep(fixed least, iter float v<>, vout[1] float kept<>) { kept = v; if (v > least) push(kept); }
kernel void put(out float r[]) { r[instance().x] = 1 / 4; }
END
prints "" "$brook" compile --std=brookgpu newer.br -o newer
prints "" cc $strict -std=c11 newer.c -x c "$data/use_newer.txt" -x none $libraries -o newer
prints "3 9.25" env BROOK_DEVICE=check ./newer

echo 'int precious;' >mine.c
says 1 "will not overwrite 'mine.c'" "$brook" compile "$data/motion.br" -o mine
prints "int precious;" cat mine.c
says 1 "cannot write 'absent/k.h'" "$brook" compile "$data/motion.br" -o absent/k
says 0 "host code such as 'main' is left out" "$brook" compile "$data/scale.br" -o scale
echo 'kernel void exp(out float r<>) { r = 1; }' >clash.br
says 1 "the C library has that name" "$brook" compile clash.br -o clash

command -v c++ >/dev/null || skip "the C part passed, but there is no C++ compiler"
prints "" c++ $strict -std=c++11 -x c++ "$data/use_bindings.txt" -x none motion.o weights.o $libraries -o from_cpp
prints "7 9 1;7 9 1;" ./from_cpp
