#!/bin/sh
# `brook emit` shows each kernel under the user's names, and its C compiles.
. "$(dirname "$0")/support.sh"

for target in ir c cuda glsl; do
    says 0 scale "$brook" emit --target=$target "$data/scale.br"
    says 0 total "$brook" emit --target $target "$data/scale.br"
done
says 0 __global__ "$brook" emit --target=cuda "$data/scale.br"
says 0 12345 "$brook" emit --target=ir -DFACTOR=12345 "$data/scale.br"
"$brook" emit --target=c "$data/scale.br" >scale.c
says 0 "" cc -march=native -c scale.c
says 1 "defines no kernel" "$brook" emit --target=ir "$data/process.br"
says 1 "cannot write to standard output" sh -c '"$0" emit --target=c "$1" >/dev/full' "$brook" "$data/scale.br"
