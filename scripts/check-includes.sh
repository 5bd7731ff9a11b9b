#!/usr/bin/env bash
# check-includes.sh: a folder of src/ includes only from those above it in docs/architecture.md's table.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rn '^#include "[a-z_]*/' src | awk -v exception=src/roofline/measure.c:api '
    NR == FNR {
        if (match($0, /^\| `src\/[a-z_]+` \|/))
            rank[substr($0, 8, RLENGTH - 10)] = FNR
        next
    }
    {
        split($0, place, ":"); split($0, path, "/"); split($0, header, /#include "/)
        from = path[2]; to = substr(header[2], 1, index(header[2], "/") - 1)
        if (!(from in rank))
            problem = "src/" from " is missing from"
        else if (to in rank && rank[to] > rank[from] && place[1] ":" to != exception)
            problem = "src/" to " is below src/" from " in"
        else
            next
        print place[1] ":" place[2] ": " problem " the table of folders in docs/architecture.md"
        failed = 1
    }
    END { exit failed }' docs/architecture.md -
