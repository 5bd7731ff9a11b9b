#!/bin/sh
# An installed copy works after it is moved, and through a link.
. "$(dirname "$0")/support.sh"

says 0 "" "$CMAKE" --install "$BUILD" --prefix "$work/first"
mv first "moved 'here'"
ln -s "moved 'here'/bin/brook" link
prints 20 ./link run "$data/scale.br"
prints 64 ./link run -include cstdio "$data/count.cu"
prints "" "moved 'here'/bin/brcc" -o scale "$data/scale.br"
cp link alone
says 1 "cannot find Brook's headers and libraries" ./alone run "$data/scale.br"
