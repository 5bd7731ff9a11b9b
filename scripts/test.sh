#!/usr/bin/env bash
# test.sh [CTEST ARGUMENT...]: runs the tests in $BUILD. It holds ctest's summary back until it has
# said why tests were skipped, and leaves their names in $BUILD/skipped.txt.
set -uo pipefail

cd "$BUILD" || exit
unset MAKEFLAGS MAKELEVEL MFLAGS
: >summary.txt
ctest --parallel "$JOBS" --output-on-failure --no-label-summary --no-tests=error "$@" | {
    while IFS= read -r line; do
        if [[ $line =~ ^[0-9]+%\ tests\ passed ]]; then
            { echo "$line" && cat; } >summary.txt
        elif [[ ! $line =~ ^\ *Start\ +[0-9]+: ]]; then
            printf '%s\n' "$line"
        fi
    done
}
status=$?

sed -nE 's/^\s*[0-9]+ - (.*) \((Skipped|Disabled)\).*/\1/p' summary.txt >skipped.txt
if [[ -s skipped.txt ]]; then
    # The reason is the last line that the test printed.
    awk 'NR == FNR { skipped[$0]; next }
        /^[0-9]+\/[0-9]+ Test: / { name = $3; reason = "no reason was given" }
        /^<end of output>/ && name in skipped { tests[reason] = tests[reason] " " name }
        /^<end of output>/ { inside = 0 }
        inside && NF && !/^-+$/ { reason = $0 }
        /^Output:/ { inside = 1 }
        END { for (reason in tests) print reason "\n   " tests[reason] "\n" }' \
        skipped.txt Testing/Temporary/LastTest.log
fi
cat summary.txt
exit $status
