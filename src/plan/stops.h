/* stops.h: why fusion stopped, so that a group ran without the calls that come after it. */
#ifndef BR_PLAN_STOPS_H
#define BR_PLAN_STOPS_H

/* The wording follows "fusion stopped: ", and "it" is the group's last call. */
/* clang-format off */
#define BR_STOPS(X) \
    X(NONE,         "") \
    /* No later call was waiting, because of what made the calls run: */ \
    X(READ,         "the host read or synced a result") \
    X(WINDOW,       "the window of pending calls was full") \
    X(MEMORY,       "waiting would have kept too much memory alive") \
    X(WRAPPED,      "it reads wrapped memory that the host is taking back") \
    X(LENGTH,       "later calls need the length of its vout") \
    X(SORT,         "a sort needs the result in memory") \
    X(PRODUCT,      "a matrix product needs the result in memory") \
    X(BLOCK_KERNEL, "a block kernel needs the result in memory") \
    X(VIEW,         "it fills part of a stream in place") \
    /* It had to run before a later call: */ \
    X(GATHER,       "a later call gathers from its result") \
    X(DEPTH,        "more stencils in one pass would not be quicker, or not fit") \
    X(COMPLETE,     "its result is complete only after the last element") \
    X(UPDATE,       "a later call updates in place a stream that it reads or writes") \
    /* The group of a later call refused it: */ \
    X(SHAPE,        "the later calls have another shape") \
    X(MATH_MODE,    "the later calls differ in fast math") \
    X(FEW_THREADS,  "it has a loop, for which the later fold has too few threads") \
    X(TILES,        "its loop gains more from tiles, which the later fold cannot have") \
    X(SIZE,         "the group would have been too large") \
    X(INPUTS,       "the limit on inputs") \
    X(OUTPUTS,      "the limit on outputs") \
    X(INSTRUCTIONS, "the limit on instructions") \
    X(REGISTERS,    "the limit on registers") \
    X(BUFFERS,      "the limit on storage blocks") \
    X(TURNED_OFF,   "BROOK_FUSE=0") \
    X(NO_COMPILER,  "the device has no compiler") \
    X(NOT_YET,      "the fused calls are not yet worth compiling") \
    /* It was never a candidate: */ \
    X(NEVER_FUSES,  "block kernels, work groups and sorts never fuse") \
    X(LIBRARY,      "a call of a library never fuses") \
    X(REFERENCE,    "this device runs each call at once")
/* clang-format on */

#define BR_AS_STOP(id, wording) BR_STOP_##id,
typedef enum br_stop { BR_STOPS(BR_AS_STOP) } br_stop;

static inline const char *br_stop_wording(br_stop stop) {
#define BR_AS_WORDING(id, wording) wording,
    static const char *const wordings[] = {BR_STOPS(BR_AS_WORDING)};
    return wordings[stop];
}

#endif
