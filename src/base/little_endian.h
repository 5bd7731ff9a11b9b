/* little_endian.h: unsigned numbers in stored formats, whatever the machine's byte order. */
#ifndef BR_BASE_LITTLE_ENDIAN_H
#define BR_BASE_LITTLE_ENDIAN_H

#include "base/text.h"

static inline uint64_t br_little_endian_at(const char *bytes, int size) {
    uint64_t number = 0;
    while (size-- > 0)
        number = number << 8 | (unsigned char)bytes[size];
    return number;
}

static inline void br_add_little_endian(br_text *out, uint64_t number, int size) {
    for (int i = 0; i < size; i++, number >>= 8)
        br_text_append(out, (const char *)&(unsigned char){(unsigned char)number}, 1);
}

#endif
