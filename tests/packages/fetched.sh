#!/bin/sh
# A project fetches Brook from a git repository, which holds the sources as they are now.
# shellcheck source=tests/packages/support.sh
. "$(dirname "$0")/support.sh"
need git

mkdir brook
(cd "$SOURCE" && cp -R CMakeLists.txt cmake include src "$work/brook")
git -C brook init -q -b main
git -C brook add .
git -C brook -c user.name=test -c user.email=test@example.invalid commit -q --no-gpg-sign -m Sources

build_project -DBROOK_GIT="file://$work/brook"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' built/CMakeCache.txt || fail "Brook chose the project's build type"
says 0 "" "$CMAKE" --install built --prefix installed
[ ! -e installed ] || fail "the project installs Brook's files"
