/* run.h: the state of one launch, and how the files that carry it out call each other.
 *
 *   grid.c     sets it up, and takes turns among blocks and warps
 *   warp.c     takes a warp's lanes through branches and loops
 *   meet.c     barriers, shuffles and votes
 *   objects.c  the memory that a launch may reach
 *   access.c   loads, stores, atomics and printf
 *   races.c    whether two accesses are ordered
 *   faults.c   the reports */
#ifndef BR_DEVICE_CHECK_RUN_H
#define BR_DEVICE_CHECK_RUN_H

#include "base/text.h"
#include "device/check/findings.h"
#include "device/device.h"

typedef enum br_memory { BR_GLOBAL, BR_SHARED, BR_CONSTANT, BR_LOCAL, BR_NOWHERE } br_memory;

/* An allocation, buffer or array. */
typedef struct br_object {
    br_memory memory;
    char *start; /* NULL for shared and local arrays, which are at `place` in their block or lane */
    uint8_t *written;
    int64_t place, size, origin; /* the origin is where a buffer has its index 0 */
    const br_region *region;     /* one of these two, or neither for BR_NOWHERE */
    const br_allocation *allocation;
    struct br_shadow_page *shadow; /* who has accessed it lately, or NULL */
} br_object;

/* Lanes that are ready to run from the same step. */
typedef struct br_path {
    const br_step *step;
    uint32_t lanes;
} br_path;

/* The state of some lanes at the end of a round of their loop. */
typedef struct br_snapshot {
    br_path path;
    uint64_t changes, hash;
} br_snapshot;

typedef struct br_warp {
    struct br_block *block;
    uint32_t id;     /* within the launch */
    int index;       /* within the block */
    br_frame *frame; /* from its start to its end */

    /* Each live lane is on a path, or in one of the last three sets. */
    br_path paths[BR_WARP]; /* the earliest step last */
    int path_count;
    uint32_t present, live, at_barrier, at_exchange, parked;
    const br_step *waits[BR_WARP];

    /* How often each lane has jumped past each meeting, since the last barrier. */
    uint32_t (*skips)[BR_WARP];
    bool has_skips;

    /* To notice that a loop waits for another thread. */
    bool has_polled, is_tired;
    int64_t rounds, fatigue;
    uint64_t changes_at_round, changes_at_parking;
    br_snapshot snapshot;

    /* Times, as races.c explains. */
    uint32_t all_synced, some_synced;
    uint32_t (*synced)[BR_WARP];
    uint32_t acquired[BR_WARP];
} br_warp;

typedef struct br_block {
    struct br_execution *run;
    int64_t id;
    br_warp *warps;
    char *shared;
    uint8_t *written;
    struct br_shadow_page *shadow;
    uint32_t synced, acquired;
    bool has_diverged, is_waiting;
} br_block;

typedef struct br_fault {
    br_fault_key key;
    int64_t count;
    br_text text;
} br_fault;

typedef struct br_execution {
    br_arena *arena;
    const br_code *code;
    br_dims dims;
    int threads, warps; /* in a block */
    int64_t blocks, shared_extent;

    const br_launch *schedule; /* or else these three */
    const br_plain_grid *grid;
    br_device *device;
    br_findings *findings;

    bool is_mixed; /* blocks pause at random */
    uint64_t dice;

    br_object *objects;
    int first_allocation;
    BR_LIST(br_frame *) spare_frames;
    uint64_t *printed;
    br_launch_profile profile; /* its arrays are NULL unless it is wanted */

    uint64_t changes; /* counts whatever a waiting thread could notice */
    uint32_t now;
    BR_LIST(struct br_fences *) fences; /* by block */

    BR_LIST(br_fault *) faults;
    bool has_more_faults, is_stopped;
    br_status status; /* a failure of our own */
} br_execution;

/* A thread as reports name it. */
typedef struct br_who {
    uint32_t warp, lane;
} br_who;

static inline uint32_t br_lane_bit(uint32_t lane) {
    return UINT32_C(1) << lane;
}

static inline uint32_t br_first_lane(uint32_t lanes) {
    return (uint32_t)__builtin_ctz(lanes);
}

static inline uint32_t br_step_index(const br_execution *run, const br_step *step) {
    return (uint32_t)(step - run->code->steps.items);
}

/* warp.c */

/* Runs until each lane has ended or waits. */
void br_warp_run(br_warp *warp);

/* Lets waiting lanes go on, after the step that each waits at. */
void br_warp_resume(br_warp *warp, uint32_t lanes);
void br_warp_unpark(br_warp *warp);

/* meet.c */

/* Carries out each exchange whose lanes have all arrived. */
void br_meet_in_warp(br_warp *warp);

/* For a block in which every live thread is at a barrier or an exchange: lets some go on. */
void br_meet_in_block(br_block *block);

/* objects.c */

void br_list_objects(br_execution *run);
char *br_object_start(const br_warp *warp, uint32_t lane, const br_object *object);

/* NULL if all of its bytes have values. */
uint8_t *br_object_written(const br_warp *warp, uint32_t lane, const br_object *object);

/* The number of the object that an address lies in or ends. */
int br_find_object(const br_warp *warp, uint32_t lane, uint64_t address);

/* Makes the address in a register a pointer into that object. */
void br_adopt_pointer(br_warp *warp, uint32_t lane, int reg);

const char *br_memory_name(br_memory memory);
const char *br_describe_object(const br_execution *run, const br_object *object);

/* access.c */

/* One lane's access, at byte `at` of its object. */
typedef struct br_touch {
    br_warp *warp;
    uint32_t lane;
    const br_step *step;
    br_object *object;
    int64_t at;
    int size;
} br_touch;

void br_access(br_warp *warp, uint32_t lanes, const br_step *step);
void br_print(br_warp *warp, uint32_t lanes, const br_step *step);

/* "reads 4 bytes at index 3 (byte 12) of ..." */
const char *br_describe_touch(const br_touch *touch);

/* races.c */

/* Checks and records an access. `rewrites`: it is a store of the value that was there. */
void br_check_order(const br_touch *touch, bool rewrites);

void br_order_block(br_block *block);
void br_order_lanes(br_warp *warp, uint32_t lanes);
void br_share_acquired(br_warp *warp, uint32_t lanes);
void br_fence(br_warp *warp, uint32_t lanes, ir_scope scope);

/* faults.c */

/* Counts a fault. The first time, it returns it to be described, else NULL. `other` may be NULL. */
br_fault *br_count_fault(br_execution *run, br_fault_kind kind, const br_step *step,
                         const br_step *other);

/* Each adds a line to the report. The title comes first. */
void br_fault_title(const br_execution *run, br_fault *fault, const br_step *step, br_who who,
                    const char *format, ...) BR_PRINTF(5, 6);
void br_fault_detail(br_fault *fault, const char *format, ...) BR_PRINTF(2, 3);
void br_fault_note(const br_execution *run, br_fault *fault, const br_step *step, br_who who,
                   const char *format, ...) BR_PRINTF(5, 6);

void br_warn(br_execution *run, const br_step *step, br_who who, const char *problem);

/* Values that are not defined are reported when they are used. `source` is the load that read
 * object `detail`, or the shuffle that read lane `detail`, plus BR_WARP if that had exited. */
void br_doubt(br_warp *warp, uint32_t lane, int reg, const br_step *source, int detail);
const br_step *br_doubt_source(const br_execution *run, uint64_t doubt);
void br_report_doubt(br_warp *warp, uint32_t lane, uint64_t doubt, const br_step *use);

static inline uint64_t br_doubt_of(const br_warp *warp, uint32_t lane, int reg) {
    return warp->frame->has_doubts ? br_doubts(warp->frame, reg)[lane] : 0;
}

static inline void br_trust(br_warp *warp, uint32_t lanes, int reg) {
    if (warp->frame->has_doubts)
        BR_EACH_LANE (lane, lanes)
            br_doubts(warp->frame, reg)[lane] = 0;
}

/* The status of the launch, with the reports as its message. */
br_status br_conclude(br_execution *run, int *cuda_error);

#endif
