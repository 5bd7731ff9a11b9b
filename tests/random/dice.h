/* dice.h: seeded choices (SplitMix64). A seed must mean the same under every C compiler, so never
 * roll twice among the operands of one expression. */
#ifndef DICE_H
#define DICE_H

#include "base/util.h"

typedef struct dice {
    uint64_t state;
} dice;

static inline uint64_t roll_bits(dice *d) {
    uint64_t z = d->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* 0 to count - 1. */
static inline int roll(dice *d, size_t count) {
    return count > 1 ? (int)(roll_bits(d) % count) : 0;
}

static inline int roll_between(dice *d, int lowest, int highest) {
    return lowest + roll(d, (size_t)highest - (size_t)lowest + 1);
}

static inline bool one_in(dice *d, int count) {
    return roll(d, (size_t)count) == 0;
}

#define PICK(d, array) ((array)[roll(d, BR_COUNTOF(array))])

#endif
