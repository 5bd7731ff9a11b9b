#!/bin/sh
# expect.sh BROOK FILE.cu: runs the program and compares its reports with the file's comments.
#
#   // error: TEXT     this line gets such a report, which starts with TEXT; also `warning`, `note`
#   // says: TEXT      some report contains TEXT
#   // prints: TEXT    a line of standard output
#
# No other error or warning may appear, and with no marks nothing at all. The exit status must be 1
# if there are errors, else 0.
set -u
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$2")" || exit 1
file=$(basename "$2")

BROOK_DEVICE=check "$1" run "$file" >"$scratch/out" 2>"$scratch/err"
status=$?
cat "$scratch/err" "$scratch/out"
sed -n 's|.*// prints: ||p' "$file" | diff -u - "$scratch/out" || exit 1

awk -v file="$file" -v status="$status" '
    function fail(problem) { print "FAILED: " problem; failed = 1 }
    NR == FNR && match($0, /\/\/ (error|warning|note): /) {
        wanted[file ":" FNR ": " substr($0, RSTART + 3)]
        errors += /\/\/ error: /
        marks++
    }
    NR == FNR && sub(/.*\/\/ says: /, "") { wanted[$0] }
    NR == FNR { next }
    {
        is_expected = 0
        for (text in wanted)
            if (index($0, text) && !found[text]++ && index(text, file) == 1)
                is_expected = 1
        if (!is_expected && (!marks || /(error|warning): /))
            fail("not expected: " $0)
    }
    END {
        for (text in wanted)
            if (!found[text])
                fail("missing: " text)
        if (status != (errors > 0))
            fail("exit status " status)
        exit failed
    }' "$file" "$scratch/err"
