/* target.h: what lowering and printing need to know about a device. */
#ifndef BR_LOWER_TARGET_H
#define BR_LOWER_TARGET_H

#include "ir/ir.h"

typedef enum br_target_kind { BR_TARGET_CPU, BR_TARGET_GPU } br_target_kind;

typedef enum br_simd { BR_SIMD_PORTABLE, BR_SIMD_SSE2, BR_SIMD_AVX2, BR_SIMD_AVX512 } br_simd;

enum { BR_WARP = 32, BR_PORTABLE_SHARED = 32 << 10 };

/* The most bytes that one thread or lane moves at once. */
enum { BR_WIDEST_ACCESS = 16 };

/* For a GPU that does not say. Too few would leave some idle, and too many cost little. */
enum { BR_ASSUMED_PROCESSORS = 128 };

/* The most dynamic shared memory that a block can ask for on a device that is not a GPU. */
enum { BR_MAX_DYNAMIC_SHARED = 227 << 10 };

typedef struct br_target {
    br_target_kind kind;
    bool has_fma;
    int processors; /* a CPU's threads or a GPU's multiprocessors; no result depends on them */

    /* A GPU with no more than OpenGL 4.3 promises. Its schedules have no warp operations, no block
     * that waits for another, no atomics but on 32-bit integers, and BR_PORTABLE_SHARED bytes of
     * shared memory. */
    bool is_portable;

    /* CPUs only. */
    br_simd simd;
    bool has_slow_sqrt;  /* AVX-512 whose square root takes longer than refining an estimate */
    int64_t cache_bytes; /* of the last level */
    /* Whether libmvec has this symbol; NULL without libmvec. */
    bool (*has_vector_math)(const char *symbol);
} br_target;

static inline const char *br_simd_name(br_simd simd) {
    return (const char *const[]){"portable", "sse2", "avx2", "avx512"}[simd];
}

/* The 32-bit lanes of one vector register. */
static inline int br_simd_lanes(br_simd simd) {
    return simd == BR_SIMD_AVX512 ? 16 : simd == BR_SIMD_AVX2 ? 8 : 4;
}

#endif
