#!/bin/sh
# expect_marks.sh PROGRAM SOURCE: the program succeeds, and prints what follows each `//>` in SOURCE,
# a line for each. As with the outputs published for the old programs, blanks do not count.
output=$("$1") || { printf '%s\nthe exit status is %s\n' "$output" $? && exit 1; }
printf '%s\n' "$output" | awk -v source="$2" '
    function bare(text) { gsub(/[ \t]/, "", text); return text }
    function next_mark() {
        while ((getline wanted <source) > 0 && ++line)
            if (sub(/.*\/\/>/, "", wanted))
                return 1
        wanted = " nothing more"
        return 0
    }
    !next_mark() || bare($0) != bare(wanted) {
        printf "%s:%d: expected%s, but it printed %s\n", source, line, wanted, $0
        failed = 1
    }
    END {
        if (next_mark())
            printf "%s:%d: expected%s, but it printed nothing more\n", source, line, wanted
        exit failed || wanted != " nothing more"
    }'
