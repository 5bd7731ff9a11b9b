#!/bin/sh
# The .deb names what it needs, its command runs a program, and its Python module finds its library.
# shellcheck source=tests/packages/support.sh
. "$(dirname "$0")/support.sh"
need dpkg-shlibdeps
need file
need python3

package DEB
says 0 "libc6 (>= " dpkg-deb --field brook_"$VERSION"_*.deb Depends
dpkg-deb --extract brook_"$VERSION"_*.deb root
prints "brook $VERSION" root/usr/bin/brook --version
prints 20 root/usr/bin/brook run "$SOURCE/tests/cli/data/scale.br"
says 0 "$(pwd -P)/root/usr/lib/libbrook.so" env PYTHONPATH=root/usr/lib/python3/dist-packages python3 -c \
    'import brook; brook.zeros([4]).sync(); print(open("/proc/self/maps").read())'
