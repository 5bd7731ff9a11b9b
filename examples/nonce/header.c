/* header.c: reads a block header as `bitcoin-cli getblockheader HASH false` prints it. */
#include "nonce.h"

#include "program.h"

#include <ctype.h>
#include <string.h>

enum { BITS_OFFSET = 72 };

/* The field `bits` is a float in base 256: three bytes of mantissa, and the target's length. */
static void expand_target(block_header *header) {
    const uint8_t *bits = header->bytes + BITS_OFFSET;
    bool positive = false;
    for (int i = 0; i < 3; i++) {
        int place = bits[3] - 3 + i;
        if (!bits[i] || place < 0)
            continue;
        if (place >= (int)sizeof header->target)
            fail("the header's target has more than 256 bits");
        header->target[place] = bits[i];
        positive = true;
    }
    if (!positive || bits[2] >= 0x80)
        fail("the header's target is zero or negative");
}

block_header parse_header(const char *hex) {
    block_header header = {0};
    size_t count = 0;
    for (const unsigned char *c = (const unsigned char *)hex; *c; c++) {
        if (isspace(*c))
            continue;
        if (!isxdigit(*c))
            fail("character %td of the header is not a hexadecimal digit",
                 (const char *)c - hex + 1);
        int digit = isdigit(*c) ? *c - '0' : tolower(*c) - 'a' + 10;
        if (count < 2 * sizeof header.bytes)
            header.bytes[count / 2] |= count % 2 ? digit : digit << 4;
        count++;
    }
    if (count != 2 * sizeof header.bytes)
        fail("a header has 160 hexadecimal digits, not %zu", count);
    expand_target(&header);
    return header;
}
