/* hash.c: the digest that names and checks cache entries, against the examples of FIPS 180-4. */
#include "base/hash.h"
#include "test.h"

#include <stdio.h>

static void check_digest(const char *message, const char *expected) {
    br_digest digest = br_sha256(message, strlen(message));
    char text[2 * sizeof digest + 1];
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(text + 2 * i, 3, "%02x", digest.bytes[i]);
    CHECK_CONTAINS(text, expected);
}

TEST(sha256_matches_the_published_examples) {
    check_digest("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    check_digest("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
                 "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}
