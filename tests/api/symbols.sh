#!/bin/sh
# symbols.sh NM SHARED STATIC INCLUDE_DIR: the shared library exports exactly the functions that
# the headers declare, and the static one defines no name that could clash with a program's.
# One more is exported, for libbrook_mpi.
set -eu
export LC_ALL=C

declared=$(sed -n 's/^BR_API [^(]*[ *]\(br_[a-z0-9_]*\)(.*/\1/p' "$4"/brook/*.h | sort -u)
exported=$("$1" -D --defined-only "$2" | awk '$3 !~ /^(_|br_private_job_support$)/ { print $3 }' | sort -u)
if [ -z "$declared" ] || [ "$declared" != "$exported" ]; then
    echo "either declared or exported, but not both:"
    printf '%s\n%s\n' "$declared" "$exported" | sort | uniq -u
    exit 1
fi

# Names that start with two underscores are the compiler's and the sanitizers'.
strays=$("$1" -g --defined-only "$3" | awk 'NF == 3 && $3 !~ /^(br_|__)/ { print $3 }')
if [ -n "$strays" ]; then
    printf 'without the prefix br_:\n%s\n' "$strays"
    exit 1
fi
