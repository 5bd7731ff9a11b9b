#!/bin/sh
# `brook cache`, and that no edit leaves a program with stale kernels.
. "$(dirname "$0")/support.sh"
export BROOK_CACHE_DIR="$work/cache"

says 0 "entries: 0 " "$brook" cache
[ ! -e cache ] || fail "showing the cache has made its folder"
prints "" "$brook" build "$data/scale.br" -o scale
says 0 " compiles=1 " env BROOK_STATS=1 ./scale
says 0 " compiles=0 " env BROOK_STATS=1 ./scale
says 0 "folder: $work/cache
entries: 1 " "$brook" cache

printf '#include "factor.h"\n#include "%s"\n' "$data/scale.br" >main.br
echo '#define FACTOR 3' >factor.h
prints 30 "$brook" run main.br
echo '#define FACTOR 4' >factor.h
prints 40 "$brook" run main.br
prints 50 "$brook" run -D FACTOR=5 "$data/scale.br"

echo mine >cache/notes.txt
says 0 "removed 4 entries" "$brook" cache clear
says 0 "entries: 0 " "$brook" cache show
prints mine cat cache/notes.txt

says 1 "cannot find the C compiler 'no-such-cc'" env BROOK_CC=no-such-cc ./scale
prints 20 env BROOK_CACHE_DIR="$work/main.br/below-a-file" ./scale
