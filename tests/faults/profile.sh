#!/bin/sh
# profile.sh BROOK FILE.cu: each comment `// profile: ROW` gives a row that the profile must have for
# the next line of code, with single spaces.
set -u
table=$(mktemp) || exit 1
trap 'rm -f "$table"' EXIT
cd "$(dirname "$2")" || exit 1
file=$(basename "$2")

BROOK_DEVICE=check "$1" run --profile "$file" 2>"$table"
status=$?
cat "$table"
[ "$status" = 0 ] || exit 1

awk -v file="$file" '
    NR == FNR && sub(/^ *\/\/ profile: /, "") { pending[++count] = $0; next }
    NR == FNR {
        sub(/^ */, "")
        for (; count > 0; count--)
            wanted[file ":" FNR ":  " $0 " => " pending[count]]
        next
    }
    index($0, file ":") == 1 { heading = $0; next }
    { $1 = $1; found[heading " => " $0] }
    END {
        for (row in wanted) {
            rows++
            if (!(row in found)) { print "FAILED: missing: " row; failed = 1 }
        }
        exit failed || !rows
    }' "$file" "$table"
