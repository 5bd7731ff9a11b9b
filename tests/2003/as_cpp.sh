#!/bin/sh
# as_cpp.sh CC LIBRARY: builds calls.c as C++, and runs it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if ! echo '#include <type_traits>' | "$1" -x c++ -fsyntax-only - 2>/dev/null; then
    echo "SKIPPED: $1 does not compile C++"
    exit 77
fi
program=$(mktemp)
trap 'rm -f "$program"' EXIT
"$1" -x c++ -std=c++11 -fno-exceptions -Wall -Wextra -pedantic -Werror \
    ${SANITIZE:+"-fsanitize=$SANITIZE"} -I"$here/../../include" -DKERNELS="\"$here/kernels.br\"" \
    "$here/calls.c" -x none "$2" -pthread -ldl -lm -o "$program"
"$program"
