/* machine.h: running one thread, or some lanes of a warp in step, for as long as they need nothing
 * but their own registers.
 *
 * Whatever other threads could see or the user should hear of is handed to the caller, which deals
 * with it and resumes them. So each use of the machine has all such checks in one place. */
#ifndef BR_DEVICE_CHECK_MACHINE_H
#define BR_DEVICE_CHECK_MACHINE_H

#include "device/check/code.h"
#include "ir/eval.h"

/* Sets `lane` to each bit of a mask, lowest first. */
#define BR_EACH_LANE(lane, mask)                                                                   \
    for (uint32_t lane##_rest = (mask), lane; /* NOLINT */                                         \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true);                     \
         lane##_rest &= lane##_rest - 1)

/* A value that is not defined has a doubt other than 0, which the caller makes up. Results inherit
 * the doubts of their operands, and gain this bit if they are more than a copy. */
#define BR_DOUBT_COMPUTED (UINT64_C(1) << 63)

typedef struct br_step_count {
    int64_t runs, lanes;
} br_step_count;

typedef struct br_frame {
    const br_code *code;
    int width;           /* lanes */
    uint64_t *registers; /* the lanes of each lie together */
    uint64_t *doubts;    /* like the registers; kept up only while `has_doubts` */
    bool has_doubts;
    char *locals;          /* the code's local_extent for each lane */
    uint8_t *written;      /* for each byte of those */
    br_step_count *counts; /* by step, or NULL */
} br_frame;

/* A frame that holds the constants. It may be used for any number of threads in turn. */
br_frame br_frame_create(br_arena *arena, const br_code *code, int width);

static inline uint64_t *br_register(const br_frame *frame, int reg) {
    return frame->registers + (size_t)reg * (size_t)frame->width;
}

static inline uint64_t *br_doubts(const br_frame *frame, int reg) {
    return frame->doubts + (size_t)reg * (size_t)frame->width;
}

/* Runs `lanes` from `step` on, and returns where they stopped. That is
 *   - `limit`, which has not run, or
 *   - a step that is left to the caller, or
 *   - a DIVIDE with a zero divisor in some lane, with its results in place. */
const br_step *br_frame_run(br_frame *frame, uint32_t lanes, const br_step *step,
                            const br_step *limit);

/* Where a lane's ACCESS starts, if index 0 is at `origin`. INT64_MAX if that overflows. */
static inline int64_t br_frame_offset(const br_frame *frame, uint32_t lane, const br_step *step,
                                      int64_t origin) {
    int64_t at, index = ir_to_int(step->operand_type, br_register(frame, step->args[0])[lane]);
    if (__builtin_mul_overflow(index, step->access.stride, &at) ||
        __builtin_add_overflow(at, step->access.offset, &at) ||
        __builtin_add_overflow(at, origin, &at))
        return INT64_MAX;
    return at;
}

/* Carries out that access at `address`. */
void br_frame_transfer(br_frame *frame, uint32_t lane, const br_step *step, void *address);

/* Returns the status of work(arena, data), run in a new arena and with IEEE's default rounding and
 * subnormals, whatever the host program has chosen for itself. */
br_status br_with_machine(br_status (*work)(br_arena *, void *), void *data);

#endif
