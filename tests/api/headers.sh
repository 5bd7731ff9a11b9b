#!/bin/sh
# headers.sh CC INCLUDE_DIR: each public header compiles alone and twice over, as C and as C++.
# Those for .cu programs are only C, since that is what such programs become.
set -eu

# check COMPILER LANGUAGE STANDARD
check() {
    for header in "$include"/brook/*.h "$include"/brook/cuda/*.h; do
        name=${header#"$include"/}
        case $2:$name in c++:brook/cuda* | *:brook/Stream.h) continue ;; esac # The last only refuses.
        [ "$name" != brook/mpi.h ] || continue # tests/mpi has MPI's own header for it.
        printf '#include <%s>\n#include <%s>\nint main(void) { return 0; }\n' "$name" "$name" |
            "$1" -x "$2" -std="$3" -Wall -Wextra -pedantic -Werror -fsyntax-only -I"$include" -
    done
}

include=$2
check "$1" c c11
for compiler in "$1" c++ clang; do
    if echo | "$compiler" -x c++ -fsyntax-only - 2>/dev/null; then
        check "$compiler" c++ c++11
        exit 0
    fi
done
echo "SKIPPED: there is no C++ compiler"
exit 77
