#!/usr/bin/env bash
# build.sh TARGET...: configures $BUILD with $CMAKE_FLAGS, and builds the targets in it.
set -euo pipefail

# The outer make's flags and job server are not meant for the build tool that CMake starts.
unset MAKEFLAGS MAKELEVEL MFLAGS
if command -v ninja >/dev/null; then
    export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} # Only a new build folder heeds it.
fi

# Configuring every time finds a library or compiler that was installed since the last.
read -ra flags <<<"${CMAKE_FLAGS:-}"
cmake -S . -B "$BUILD" "${flags[@]}" >/dev/null
echo "Building in $BUILD"
if ! cmake --build "$BUILD" --parallel "$JOBS" --target "$@" >"$BUILD/build.log" 2>&1; then
    cat "$BUILD/build.log" >&2
    exit 1
fi
grep -A 8 'warning:' "$BUILD/build.log" >&2 || true
