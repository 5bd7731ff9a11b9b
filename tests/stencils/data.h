/* data.h: what the stencils start from. */
#ifndef DATA_H
#define DATA_H

#include "fixture.h"

static inline uint32_t *noise(int64_t count) {
    uint32_t *values = host_memory(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (uint32_t)(((uint64_t)(i + 1) * (uint64_t)(i + 7) * 0x9E3779B97F4A7C15U) >> 32);
    return values;
}

static inline int clamped(int index, int extent) {
    return (int)br_min(br_max(index, 0), extent - 1);
}

/* A glider that starts in the last corner of a torus. It moves one cell down and to the right in
 * four generations. */
static inline uint8_t *glider_after(int moves, int height, int width) {
    static const int cells[][2] = {{0, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}};
    uint8_t *board = host_memory((int64_t)height * width, 1);
    for (size_t i = 0; i < BR_COUNTOF(cells); i++)
        board[(height - 3 + cells[i][0] + moves) % height * width +
              (width - 3 + cells[i][1] + moves) % width] = 1;
    return board;
}

#endif
