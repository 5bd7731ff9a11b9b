#!/usr/bin/env bash
# setup.sh GOAL...: installs what the goals (build, run, test, harden, bench, lint, ci) need
# and this machine lacks. When nothing is missing it is silent, and does not touch the network.
set -euo pipefail

required=() optional=()

has() { command -v "$1" >/dev/null; }

# CC may hold arguments too, as in "ccache gcc".
# shellcheck disable=SC2086
compiles() { ${CC:-cc} ${CFLAGS:-} -x c -fsyntax-only - <<<"$1" >/dev/null 2>&1; }

has_libpng() {
    local prefix prefixes
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
    for prefix in "${prefixes[@]}"; do
        [[ -f $prefix/include/png.h ]] && return
    done
    compiles '#include <png.h>'
}

has_library() { [[ $(PATH=$PATH:/sbin ldconfig -p 2>/dev/null) == *"$1"* ]]; }

# Any vendor's driver will do. Mesa's has a software renderer, for a machine with no GPU.
has_egl() { has_library libEGL.so.1 && has_library libEGL_; }

# Debian's openmpi-bin has mpicc, but not the header.
has_mpi() { has mpiexec && mpicc -x c -fsyntax-only - <<<'#include <mpi.h>' >/dev/null 2>&1; }

has_libfuzzer() { has clang && compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*" >/dev/null; }

has_venv() { python3 -c 'import ensurepip, venv' 2>/dev/null; }

# need 'PACKAGE...' PROBE... and want 'PACKAGE...' PROBE...: a goal can do without what it wants.
# shellcheck disable=SC2206
need() { "${@:2}" || required+=($1); }
# shellcheck disable=SC2206
want() { "${@:2}" || optional+=($1); }

list_missing() {
    case $1 in
    build)
        need 'gcc libc6-dev' compiles '#include <stdio.h>'
        need make has make
        need cmake has cmake
        ;;
    run)
        need libpng-dev has_libpng
        ;;
    test | ci)
        local add=want
        [[ $1 == ci ]] && add=need
        $add libpng-dev has_libpng
        $add libjpeg-dev compiles $'#include <stdio.h>\n#include <jpeglib.h>'
        $add g++ has g++
        $add clang has clang
        $add 'libegl1 libegl-mesa0 libopengl0 libgl1-mesa-dri' has_egl
        $add 'libegl-dev libgl-dev' compiles $'#include <EGL/egl.h>\n#include <GL/gl.h>'
        $add libopenblas-pthread-dev compiles '#include <openblas_config.h>'
        $add glslang-tools has glslangValidator
        $add 'octave octave-dev' has mkoctfile
        $add pkgconf has pkg-config
        $add groff-base has groff
        $add git has git
        $add dpkg-dev has dpkg-shlibdeps
        $add file has file
        $add 'libopenmpi-dev openmpi-bin' has_mpi
        [[ $1 == test ]] || need pocl-opencl-icd grep -rqs pocl /etc/OpenCL/vendors
        ;;
    harden)
        need python3 has "${PYTHON:-python3}"
        want 'clang libclang-rt-dev' has_libfuzzer
        ;;
    bench)
        need python3 has "${PYTHON:-python3}"
        ;;
    lint)
        need clang-format has clang-format
        need clang-tidy has clang-tidy
        need shellcheck has shellcheck
        need octave-dev has mkoctfile
        need 'libopenmpi-dev openmpi-bin' has_mpi
        need ocl-icd-opencl-dev compiles '#include <CL/cl.h>'
        need python3-venv has_venv
        ;;
    *)
        echo "setup.sh: there is no goal '$1'" >&2
        exit 2
        ;;
    esac
}

find_missing() {
    local goal
    required=() optional=()
    for goal in build "${goals[@]}"; do
        list_missing "$goal"
    done
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if [[ $(id -u) != 0 ]]; then
        has sudo || return
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing with apt-get: $*"
    # One unreachable source fails the update, while the others may have all that we need.
    "${apt[@]}" -o Acquire::Retries=0 update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

advise() {
    if ! has apt-get; then
        echo "Those are Debian's names; install the same from your system's packages."
    elif [[ $(id -u) != 0 ]] && has sudo; then
        echo "To install them, run: sudo apt-get update && sudo apt-get install -y $*"
    else
        echo "To install them, run as root: apt-get update && apt-get install -y $*"
    fi
}

goals=()
for goal; do
    [[ $goal == build ]] || goals+=("$goal")
done
find_missing
if [[ ${SETUP:-on} != off ]] && has apt-get && ((${#required[@]} + ${#optional[@]})); then
    if ! install_packages "${required[@]}" "${optional[@]}"; then
        ((${#required[@]} && ${#optional[@]})) && { install_packages "${required[@]}" || true; }
    fi
    hash -r
    find_missing
fi
if ((${#optional[@]})); then
    echo "Going on without ${optional[*]}; the tests that need them will be skipped."
    advise "${optional[@]}"
fi
if ((${#required[@]})); then
    echo "Brook needs these, and they could not be installed: ${required[*]}" >&2
    advise "${required[@]}" >&2
    exit 1
fi
