/* util.h: small macros and arithmetic that every folder uses. */
#ifndef BR_BASE_UTIL_H
#define BR_BASE_UTIL_H

#include "brook/types.h"

#define BR_COUNTOF(array) (sizeof(array) / sizeof((array)[0]))
#define BR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Returns from the enclosing function if `call` gives a failure. */
#define BR_TRY(call)                                                                               \
    do {                                                                                           \
        br_status tried_ = (call);                                                                 \
        if (tried_ != BR_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

static inline int64_t br_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t br_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t br_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t br_round_up(int64_t a, int64_t multiple) {
    return br_ceil_div(a, multiple) * multiple;
}

/* The nearest powers of two; both are at least 1. */
static inline int64_t br_power_at_most(int64_t a) {
    return a < 2 ? 1 : (int64_t)1 << (63 - __builtin_clzll((uint64_t)a));
}

static inline int64_t br_power_at_least(int64_t a) {
    return a < 2 ? 1 : 2 * br_power_at_most(a - 1);
}

#endif
