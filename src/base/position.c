#include "base/position.h"

#include <inttypes.h>
#include <stdio.h>

br_position_text br_position_phrase(const br_shape *shape, int64_t index) {
    int64_t position[BR_MAX_RANK];
    br_box_position(&(br_box){.shape = *shape}, index, position);
    br_position_text phrase = {""};
    for (int axis = br_shape_rank(shape) - 1, length = 0; axis >= 0; axis--)
        length += snprintf(phrase.text + length, sizeof phrase.text - (size_t)length,
                           "[%" PRId64 "]", position[axis]);
    return phrase;
}
