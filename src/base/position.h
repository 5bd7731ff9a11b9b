/* position.h: an element's place, as messages write it. */
#ifndef BR_BASE_POSITION_H
#define BR_BASE_POSITION_H

#include "base/box.h"

typedef struct br_position_text {
    char text[BR_MAX_RANK * sizeof "[9223372036854775807]"];
} br_position_text;

/* The subscripts of a row-major index, slowest first: "[3][5]". */
br_position_text br_position_phrase(const br_shape *shape, int64_t index);

#endif
