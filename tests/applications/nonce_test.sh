#!/usr/bin/env bash
# nonce_test.sh PART: the search, on Bitcoin's first blocks.
# shellcheck source=tests/applications/common.sh
source "$(dirname "$0")/common.sh"

window() {
    passes --from 2083236800 --count 150
    reports 'nonce      2083236893'
    reports "passed: the hash of Bitcoin's first block"
}

everything() {
    passes --all
    reports 'from zero  2147483648 nonces'
    reports 'nonce      2083236893'
}

headers() {
    local second='01000000 6fe28c0ab6f1b372c1a6a246ae63f74f931e8365e15a089c68d6190000000000
        982051FD1E4BA744BBBE680E1FEE14677BA1A3C3540BF7B1CDB606E857233E0E 61bc6649'
    passes "$second ffff001d 01e36299" --from 2573394680 --count 20
    reports 'nonce      2573394689'
    reports 00000000839a8e6886ab5951d76f411475428afc90947ee320161bbf18eb6048
    passes --from 4294967290
    reports 'nonces 4294967290 to 4294967295'
    reports 'none of these'
    passes "$second ffff0f20 00000000" --from 0 --count 100 # One nonce in 16 wins.
    reports 'hash       0'

    refuses '160 hexadecimal digits, not 4' abcd
    refuses 'character 2 of the header' 0x01
    refuses 'zero or negative' "$second ffff801d 00000000"
    refuses 'zero or negative' "$second ffff0001 00000000"
    refuses 'more than 256 bits' "$second ffff0022 00000000"
    expect_in '--from N' "$("$PROGRAM" --help)"
    expect_in '--count takes a whole number from 1' "$("$PROGRAM" --count=1.5 2>&1 || :)"
    expect_in "there is no option '--form'" "$("$PROGRAM" --form 1 2>&1 || :)"
}

"$1"
