#!/bin/sh
# expect_errors.sh BROOK FILE: building FILE gives exactly the errors that it is marked with.
# A line that ends in `// error: TEXT` must get an error that contains TEXT, with a caret.
# `// note: TEXT` on a line of its own asks for such a hint.
brook=$1 file=$2
fail() {
    printf '%s\n\n%s\n' "$1" "$output"
    exit 1
}
contains() {
    printf '%s\n' "$output" | grep -F -- "$1" | grep -qF -- "$2"
}

output=$("$brook" build -c "$file" -o /dev/null 2>&1)
[ $? -eq 1 ] || fail "the exit status is not 1"

grep -n '// error: ' "$file" | while IFS= read -r mark; do
    contains "$file:${mark%%:*}:" "${mark#*// error: }" || fail "missing at line $mark"
done || exit 1
grep '// note: ' "$file" | while IFS= read -r mark; do
    contains "note: " "${mark#*// note: }" || fail "missing: $mark"
done || exit 1

expected=$(grep -c '// error: ' "$file")
errors=$(printf '%s\n' "$output" | grep -F -- "$file:" | grep -c ':[0-9]*:[0-9]*: error: ')
carets=$(printf '%s\n' "$output" | grep -c '^[ |]*^')
[ "$errors" -eq "$expected" ] || fail "$errors errors, not $expected"
[ "$carets" -ge "$expected" ] || fail "only $carets carets"
