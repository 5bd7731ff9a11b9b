#!/bin/sh
# The .deb names what it needs, and its command runs a program.
# shellcheck source=tests/packages/support.sh
. "$(dirname "$0")/support.sh"
need dpkg-shlibdeps
need file

package DEB
says 0 "libc6 (>= " dpkg-deb --field brook_"$VERSION"_*.deb Depends
dpkg-deb --extract brook_"$VERSION"_*.deb root
prints "brook $VERSION" root/usr/bin/brook --version
prints 20 root/usr/bin/brook run "$SOURCE/tests/cli/data/scale.br"
