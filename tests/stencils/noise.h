/* noise.h: data for the stencils, and the plain C that the kernel `mix` must equal. */
#ifndef NOISE_H
#define NOISE_H

#include "fixture.h"

#define I(value) br_arg_int(value)

static inline uint32_t *noise(int64_t count) {
    uint32_t *values = host_memory(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (uint32_t)(((uint64_t)(i + 1) * (uint64_t)(i + 7) * 0x9E3779B97F4A7C15U) >> 32);
    return values;
}

static inline int clamped(int index, int extent) {
    return (int)br_min(br_max(index, 0), extent - 1);
}

/* Takes `u` through the steps from `first` up to `end`. */
static inline void mix_plainly(uint32_t *u, int height, int width, int first, int end) {
    uint32_t *old = host_memory((int64_t)height * width, sizeof *old);
    for (int step = first; step < end; step++) {
        memcpy(old, u, (size_t)height * (size_t)width * sizeof *old);
        for (int y = 0; y < height; y++) {
            const uint32_t *row = old + y * width;
            for (int x = 0; x < width; x++)
                u[y * width + x] = 3 * old[clamped(y - 1, height) * width + x] +
                                   5 * row[clamped(x - 1, width)] + 7 * row[x] +
                                   11 * row[clamped(x + 1, width)] +
                                   13 * old[clamped(y + 1, height) * width + x] + (uint32_t)step;
        }
    }
}

#endif
