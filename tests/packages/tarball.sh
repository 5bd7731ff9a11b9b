#!/bin/sh
# The tarball serves a second project through CMake and pkg-config, wherever it is unpacked.
# shellcheck source=tests/packages/support.sh
. "$(dirname "$0")/support.sh"
need pkg-config
need groff

package TGZ
mkdir unpacked
tar -xzf brook-"$VERSION"-*.tar.gz -C unpacked --strip-components=1
prefix=$work/unpacked
if grep -rlF -e "$SOURCE" -e "$BUILD" "$prefix"/lib*/cmake "$prefix"/lib*/pkgconfig "$prefix/share/man"; then
    fail "those files name the checkout"
fi

build_project -DCMAKE_PREFIX_PATH="$prefix"
says 0 "libbrook.so.${VERSION%%.*} => $prefix/" ldd built/squares
if ldd built/squares_static | grep libbrook; then
    fail "the static program needs the shared library"
fi

echo '#define OFFSET 1' >"my project/include/offset.h"
says 0 "" "$CMAKE" --build built --target squares
prints 580 built/squares
"$CMAKE" --build built --target squares | grep kernels && fail "the kernels are compiled on every build"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name brook.pc)")
export PKG_CONFIG_PATH
prints "$VERSION" pkg-config --modversion brook
prints "" "$(pkg-config --variable=brook brook)" compile -DFACTOR=1 -I"$here/project/include" \
    "$here/project/squares.br" -o squares
# shellcheck disable=SC2046
prints "" cc -I. "$here/project/main.c" squares.c $(pkg-config --cflags --libs brook) -o plain
prints 285 env LD_LIBRARY_PATH="$(pkg-config --variable=libdir brook)" ./plain

prints "" groff -man -ww -z "$prefix/share/man/man1/brook.1"
for part in "usage: brook compile" "usage: brcc" BROOK_DEVICE "Default: cc."; do
    says 0 "$part" groff -man -rLL=200n -Tascii -P-cbou "$prefix/share/man/man1/brook.1"
done
