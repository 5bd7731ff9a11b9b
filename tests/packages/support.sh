#!/bin/sh
# support.sh: the checks of the commands' tests, and a user's project to build.
# shellcheck source=tests/cli/support.sh
. "$SOURCE/tests/cli/support.sh"

need() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# package GENERATOR: writes the package into this folder.
package() {
    says 0 "generated" "$CPACK" --config "$BUILD/CPackConfig.cmake" -G "$1" -B "$work"
}

# build_project CMAKE_OPTION...: the squares from 0 to 81 add up to 285.
build_project() {
    cp -R "$here/project" "my project"
    says 0 "" "$CMAKE" -S "my project" -B built "$@"
    says 0 "" "$CMAKE" --build built
    prints 570 built/squares
    prints 855 built/squares_static
    [ "$HAS_MPI" != TRUE ] || prints 855 built/squares_mpi
}
