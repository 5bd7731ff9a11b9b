#!/bin/sh
# expect_failures.sh PROGRAM SOURCE: for each line of SOURCE that ends in `// fails: TEXT`, runs
# PROGRAM with the line's number. It must stop there with status 1 and a message that contains TEXT.
program=$1 source=$2
grep -n '// fails: ' "$source" | while IFS= read -r mark; do
    line=${mark%%:*}
    output=$("$program" "$line" 2>&1)
    status=$?
    case $status:$output in
    "1:started
$source:$line: error: "*"${mark#*// fails: }"*) ;;
    *)
        printf 'line %s\ngave status %s and:\n%s\n' "$mark" "$status" "$output"
        exit 1
        ;;
    esac
done
