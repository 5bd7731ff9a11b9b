#!/bin/sh
# expect_output.sh PROGRAM TEXT: the program succeeds, and prints exactly that.
output=$("$1") || exit
[ "$output" = "$2" ] || { printf 'it printed: %s\n' "$output" && exit 1; }
