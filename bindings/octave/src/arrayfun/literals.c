/* literals.c: numbers as Octave writes them, and constants that Octave has computed. */
#include "compiler.h"

#include <inttypes.h>
#include <stdlib.h>

static af_value integer(const char *class, uint64_t bits, double number) {
    af_value made = af_number(class, number);
    made.text = af_format("((%s)%" PRIu64 "ul)", made.class->type, bits);
    return made;
}

static _Noreturn void refuse_number(const af_node *node) {
    AF_REFUSE(node->place, "'%.60s' is not a number that is supported", node->text);
}

/* 0xFF and 0b11 are unsigned and as wide as their digits, unless a suffix such as s16 follows. */
static af_value bit_pattern(const af_node *node, const char *digits, int digit_bits) {
    char *suffix;
    uint64_t bits = strtoull(digits, &suffix, 1 << digit_bits);
    long needed = (suffix - digits) * digit_bits;
    for (int width = 8; needed > 0 && width <= 64; width *= 2) {
        bool is_signed = af_is(suffix, af_format("s%d", width));
        if (needed > width || (*suffix && !is_signed && !af_is(suffix, af_format("u%d", width))))
            continue;
        af_value made = integer(af_format("%sint%d", is_signed ? "" : "u", width), bits, 0);
        made.is_known = false;
        return made;
    }
    refuse_number(node);
}

af_value af_literal(const af_node *node) {
    char *text = af_format("%s", node->text), *end = text;
    for (const char *from = node->text; *from; from++)
        if (*from != '_')
            *end++ = *from;
    *end = 0;
    if (text[0] == '0' && text[1] && strchr("xXbB", text[1]))
        return bit_pattern(node, text + 2, strchr("xX", text[1]) ? 4 : 1);
    char *exponent = strpbrk(text, "dD");
    if (exponent)
        *exponent = 'e';
    double number = strtod(text, &end);
    if (*end && strchr("ijIJ", *end))
        AF_REFUSE(node->place, "complex numbers are not supported");
    if (*end)
        refuse_number(node);
    return af_number("double", number);
}

af_value af_constant(const mxArray *host) {
    if (mxIsChar(host))
        return (af_value){.kind = AF_TEXT, .text = text_of(host)};
    const char *class = mxGetClassName(host);
    if (mxIsInt64(host) || mxIsUint64(host))
        return integer(class, *(const uint64_t *)mxGetData(host), mxGetScalar(host));
    return af_number(class, mxGetScalar(host));
}
