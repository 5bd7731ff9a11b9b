/* lower.h: a group of fused calls to a schedule that one device can compile and launch. */
#ifndef BR_LOWER_LOWER_H
#define BR_LOWER_LOWER_H

#include "ir/summary.h"
#include "lower/target.h"

/* A wire carries one stream's elements into, through or out of a group. */
typedef enum br_wire_role {
    BR_WIRE_INPUT,
    BR_WIRE_GATHER,
    BR_WIRE_FUSED,
    BR_WIRE_OUTPUT
} br_wire_role;

typedef struct br_wire {
    br_wire_role role;
    const ir_param *param; /* the first that it is connected to */
    bool in_place;         /* an input and an output that share their memory */
} br_wire;

enum { BR_NO_WIRE = -1 };

/* A parameter's wires; `previous` feeds an output that may keep its elements. */
typedef struct br_port {
    int wire, previous;
} br_port;

typedef struct br_group_call {
    const ir_kernel *kernel; /* simplified */
    const ir_summary *summary;
    const br_port *ports;
} br_group_call;

/* All that a schedule assumes about shapes and addresses. It never affects results. */
typedef struct br_shape_class {
    uint8_t rank;         /* of the positions that are needed; 1 if the index alone will do */
    uint8_t row_multiple; /* GPU: a power of two that divides the length of the box's rows */
    bool dense;           /* the box is one run in the whole shape and in each buffer */
    bool wide_index;      /* 32 bits are too few */
    bool aligned;         /* GPU: dense, and each buffer starts at a multiple of 16 */
    bool large;           /* GPU: enough work for several elements a thread. CPU: past the cache */
    bool short_rows;      /* CPU: a row would leave most lanes idle */
    bool fast_math;
} br_shape_class;

/* Calls of one shape, in order. Only the last may be a reduction. */
typedef struct br_group {
    const br_group_call *calls;
    const br_wire *wires;
    int call_count, wire_count;
    br_shape_class shapes;
} br_group;

/* A launch covers a box of the calls' shape. It runs the positions from BEGIN to END in the box's
 * row-major order, CHUNK of them in each block. */
typedef enum br_scalar_kind {
    BR_SCALAR_BEGIN,
    BR_SCALAR_END,
    BR_SCALAR_CHUNK,
    BR_SCALAR_BOX_ORDINAL,  /* the row-major index of the box's origin in the whole shape */
    BR_SCALAR_BOX_ORIGIN,   /* on axis `item` */
    BR_SCALAR_BOX_EXTENT,   /* on axis `item` */
    BR_SCALAR_WHOLE_EXTENT, /* on axis `item` */
    BR_SCALAR_WIRE_EXTENT,  /* of wire `owner` on axis `item` */
    BR_SCALAR_WIRE_PITCH,   /* elements between neighbours on axis `item` in `owner`'s buffer */
    BR_SCALAR_CONSTANT,     /* of call `owner`: `scalar` of parameter `item` */
    /* A block kernel has only constants, and these: */
    BR_SCALAR_SYMBOL,      /* the address of symbol `item` */
    BR_SCALAR_GRID_BLOCKS, /* CPU: gridDim on axis `item` */
    BR_SCALAR_PRINT,       /* CPU: the address of br_device_print */
    BR_SCALAR_DEVICE       /* CPU: its first argument */
} br_scalar_kind;

typedef struct br_scalar_source {
    br_scalar_kind kind;
    int owner, item, scalar;
} br_scalar_source;

/* How a launch is cut into blocks. */
typedef struct br_tiling {
    int64_t least_chunk, most_chunk; /* powers of two */
    int64_t task;                    /* CPU: the elements that are worth handing to a thread */
} br_tiling;

/* A reduction's first entry folds each chunk, a leaf of its tree, into one element of the buffer
 * `partials`. Its second entry folds chunks of those into `folded`, and is repeated until one
 * element is left. Those two buffers follow the wires'. */
enum { BR_ENTRY_MAIN, BR_ENTRY_FOLD };

typedef struct br_schedule {
    ir_program program; /* a buffer for each wire that is not fused, in order; index 0 is at the
                           box's origin, and for a gather at the stream's */
    BR_LIST(br_scalar_source) sources; /* one for each of the program's scalars */
    br_tiling tiling;
} br_schedule;

br_status br_lower(br_arena *arena, const br_target *target, const br_group *group,
                   br_schedule *schedule);

/* A simplified block kernel. For a CPU it is made for one shape of block, and the launch's blocks
 * are the grid's in row-major order; tiling.task is how many of those are worth handing to a
 * thread. */
br_status br_lower_block_kernel(br_arena *arena, const br_target *target, const ir_kernel *kernel,
                                const uint32_t threads[3], bool fast_math, br_schedule *schedule);

/* A reduction's tiling does not depend on what is fused into it, and so neither does its tree. */
br_tiling br_reduction_tiling(const br_target *target, const ir_kernel *reduction);

/* The chunk for an entry that runs over `count` elements in all. */
int64_t br_chunk_for(const br_tiling *tiling, int entry, int64_t count);

#endif
