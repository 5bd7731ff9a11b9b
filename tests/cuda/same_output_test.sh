#!/usr/bin/env bash
# same_output_test.sh: same_output.awk forgives rounding and nothing else.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/examples/common.sh
source "$here/../examples/common.sh"

same() { awk -f "$here/same_output.awk" <(printf '%b' "$1") <(printf '%b' "$2"); }

same 'x = -1.250, y = 4.00000e+11\n' 'x = -1.251, y = 4.00001e+11\n' || fail 'rounding was refused'
for seen in 'x 1.253 7\n' 'x nan 7\n' 'y 1.250 7\n' 'x 1.250 8\n' 'x 1.250 7\nmore\n' ''; do
    if same 'x 1.250 7\n' "$seen"; then
        fail "'$seen' was accepted"
    fi
done
