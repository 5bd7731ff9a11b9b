/* lower.h: a group of fused calls to a schedule that one device can compile and launch. */
#ifndef BR_LOWER_LOWER_H
#define BR_LOWER_LOWER_H

#include "base/box.h"
#include "ir/summary.h"
#include "lower/target.h"

/* A wire carries one stream's elements into, through or out of a group. */
typedef enum br_wire_role {
    BR_WIRE_INPUT,
    BR_WIRE_GATHER,
    BR_WIRE_FUSED,
    BR_WIRE_OUTPUT,
    BR_WIRE_TARGET, /* what is scattered into; it already holds its previous elements */
    BR_WIRE_RESULT  /* of a reduction, a scan or a vout */
} br_wire_role;

typedef struct br_wire {
    br_wire_role role;
    const ir_param *param; /* the first that it is connected to */
    bool in_place;         /* an input and an output that share their memory */
    /* Of a gather or a target, a bit for each axis of which its buffer holds only a part, and for
     * each on which that part passes an end (base/cyclic.h). */
    uint8_t cut_axes, cyclic_axes;
} br_wire;

enum { BR_NO_WIRE = -1, BR_MAX_SIBLINGS = 8 /* reductions in one group */ };

/* A parameter's wires; `previous` feeds an output that may keep its elements. */
typedef struct br_port {
    int wire, previous;
} br_port;

typedef struct br_group_call {
    const ir_kernel *kernel; /* simplified */
    const ir_summary *summary;
    const br_port *ports;
    const struct ir_stencil *stencil; /* in a stencil group; `kernel` and `summary` are its */
} br_group_call;

/* What a group does besides its maps. */
typedef enum br_group_kind {
    BR_GROUP_MAP,
    BR_GROUP_REDUCE,   /* one or more reductions, each to one element */
    BR_GROUP_SEGMENTS, /* the same, to several elements */
    BR_GROUP_SCAN,
    BR_GROUP_FILTER,  /* one of the maps has vouts */
    BR_GROUP_SCATTER, /* a scatter-fold */
    /* Its maps read each other's results at nearby positions. All it takes in are gathers. */
    BR_GROUP_STENCILS
} br_group_kind;

typedef enum br_fold_method {
    BR_FOLD_STRIDED,    /* a thread or a lane walks down a leaf by itself */
    BR_FOLD_TEAMS,      /* GPU, inner 1: neighbouring lanes share a leaf */
    BR_FOLD_SHORT_ROWS, /* CPU, inner 1: many whole segments are folded together */
    BR_FOLD_LONG_ROWS,  /* CPU, inner 1: the lanes share a leaf */
    BR_FOLD_COLUMNS     /* CPU: row after row is folded into a strip of totals */
} br_fold_method;

/* The tile of a stencil group's block, on the axes that it does not sweep along. */
typedef struct br_tile_class {
    uint8_t cells; /* GPU: of each thread */
    uint8_t width_log, height_log;
    bool is_ragged; /* the stream may end among a thread's cells */
} br_tile_class;

/* GPU: how a map is cut into tiles, in the terms of gpu/tiles/panels.h; or all zeros. */
typedef struct br_gpu_tile {
    uint8_t threads[2], each[2]; /* across and down: a block's threads, and a thread's elements */
    uint8_t run[2];              /* how many of those are consecutive */
    uint8_t down;                /* the axis */
    uint8_t slab, inner;         /* trips; without `inner` only innermost loops have slabs */
    uint8_t wide;                /* a bit for each candidate that can be loaded in aligned runs */
    bool has_whole_runs;         /* runs are aligned in inputs and outputs, and rows end with one */
} br_gpu_tile;

/* All that a schedule assumes about shapes and addresses. It never affects results. */
typedef struct br_shape_class {
    uint8_t rank;         /* of the positions that are needed; 1 if the index alone will do */
    uint8_t row_multiple; /* GPU: a power of two that divides the length of the box's rows */
    bool dense;           /* the box is one run in the whole shape and in each buffer */
    bool wide_index;      /* 32 bits are too few */
    bool aligned;         /* GPU: dense, and each buffer starts at a multiple of 16 */
    bool large;           /* GPU: enough work for several elements a thread. CPU: past the cache */
    bool short_rows;      /* lanes that work together do not keep within a row */
    bool cpu_tiles;       /* a map may run in tiles, if its schedule gains by that */
    uint8_t down_axis;    /* the axis of their rows, or 0 if they have one row */
    uint8_t few_rows;     /* the rows of the box, if tiles should fit them; else 0 */
    bool fast_math;

    uint8_t kind;      /* a br_group_kind */
    uint8_t method;    /* segments: a br_fold_method */
    uint8_t team;      /* segments: the lanes that share a leaf in BR_FOLD_TEAMS */
    uint8_t depth;     /* segments: if not 0, the most that a thread or a lane folds by itself */
    bool private_bins; /* scatter: blocks fold into copies of the target */
    bool spare_bin;    /* scatter, CPU: a block has whole copies, each with a bin to spare */
    bool is_step;      /* a scan or segments: other launches have the rest of the positions */
    bool is_seeded;    /* scan: an element in a buffer comes before the box */
    bool long_axis;    /* it indexes a stream, and an axis is longer than IR_SHORT_AXIS */
    br_tile_class stencil_tile;
    bool in_rows; /* tiles: the box is a shape of rank 1, cut into its calls' rows */
    br_gpu_tile gpu_tile;
} br_shape_class;

static inline bool br_has_gpu_tile(const br_shape_class *shapes) {
    return shapes->gpu_tile.threads[0] > 0;
}

/* Calls of one shape, in order. What its reductions, vouts and scatters write, it does not read. */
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
    BR_SCALAR_COUNTING, /* a portable scan or filter: 1 while blocks only store their totals */
    BR_SCALAR_INNER,    /* these five are a br_folding's */
    BR_SCALAR_LENGTH,
    BR_SCALAR_LEAF,
    BR_SCALAR_LEAVES,
    BR_SCALAR_MEMBERS,
    BR_SCALAR_COPIES, /* these four are a br_binning's */
    BR_SCALAR_REPLICAS,
    BR_SCALAR_RANGES,
    BR_SCALAR_PITCH,
    BR_SCALAR_TILE_WIDTH, /* from one tile of stencils to the next; their CHUNK is in slices */
    BR_SCALAR_TILE_HEIGHT,
    BR_SCALAR_BOX_ORDINAL,  /* the row-major index of the box's origin in the whole shape */
    BR_SCALAR_BOX_ORIGIN,   /* on axis `item` */
    BR_SCALAR_BOX_EXTENT,   /* on axis `item` */
    BR_SCALAR_WHOLE_EXTENT, /* on axis `item` */
    BR_SCALAR_WIRE_EXTENT,  /* of wire `owner` on axis `item` */
    BR_SCALAR_WIRE_PITCH,   /* elements between neighbours on axis `item` in `owner`'s buffer */
    BR_SCALAR_WIRE_FIRST, /* on a cut axis `item`: the place in the stream of the buffer's first */
    BR_SCALAR_WIRE_HELD,  /* the extent of the buffer there */
    BR_SCALAR_WIRE_COUNT, /* the elements in `owner`'s buffer */
    BR_SCALAR_CONSTANT,   /* of call `owner`: `scalar` of parameter `item` */
    BR_SCALAR_TRIPS,      /* of call `owner`: of its counted loop `item` */
    /* A block kernel has only constants, and these: */
    BR_SCALAR_SYMBOL,       /* the address of symbol `item` */
    BR_SCALAR_GRID_BLOCKS,  /* CPU: gridDim on axis `item` */
    BR_SCALAR_GRID_THREADS, /* CPU: blockDim on axis `item` */
    BR_SCALAR_PRINT,        /* CPU: the address of br_device_print */
    BR_SCALAR_DEVICE        /* CPU: its first argument */
} br_scalar_kind;

typedef struct br_scalar_source {
    br_scalar_kind kind;
    int owner, item, scalar;
} br_scalar_source;

/* How a launch is cut into blocks. */
typedef struct br_tiling {
    int64_t least_chunk, most_chunk; /* powers of two */
    int64_t task;                    /* CPU: the elements that are worth handing to a thread */
    int64_t status_bytes;            /* scans and filters: the status buffer's size for each node */
    /* CPU: if not 0, blocks are rectangles. A chunk is then a block's width, and both sides are
     * multiples of their least. */
    int64_t least_rows, most_rows;
} br_tiling;

/* After the wires' buffers come those of the group's kind:
 *
 * - Reductions: one more for each. The first entry folds each leaf of the tree into the RESULT's
 *   buffer. The second folds those into the extra one, and is repeated with that as the RESULT's.
 * - Scans and filters: the status, zeroed, with br_status_nodes nodes. Blocks start in order.
 *   On a portable GPU the second entry folds one level of those, BR_FAMILIES times 32 in a block.
 *   In a step the status outlasts the launch, and each level is a ring: see br_ring_above. The
 *   lowest has LEAVES nodes. A scan's seed comes after the status.
 * - Filters: then a zeroed br_push_report for each vout. What does not fit a vout is only counted.
 * - Scatters: marks and copies, as br_binning says. On a CPU the second entry, over the target's
 *   elements, folds the copies into it. */
enum { BR_ENTRY_MAIN, BR_ENTRY_FOLD };
enum { BR_FAMILIES = 64 };

static inline int64_t br_status_nodes(int64_t blocks) {
    return 2 * blocks + 256;
}

/* A node of the status has 2 to this power children. */
static inline int br_family_bits(const br_target *target) {
    return target->kind == BR_TARGET_GPU ? 5 : 1;
}

/* The nodes of the next level's ring. It holds those of one step, or one family if that is more. */
static inline int64_t br_ring_above(int64_t nodes, int family_bits) {
    return br_max(nodes >> family_bits, (int64_t)1 << family_bits);
}

typedef struct br_push_report {
    int64_t count;
    int64_t excess; /* 0, or END less the first position that pushed more often than it may */
} br_push_report;

typedef struct br_schedule {
    ir_program program; /* a buffer for each wire that is not fused, in order; index 0 is at the
                           box's origin for an input or output, else at its buffer's */
    BR_LIST(br_scalar_source) sources; /* one for each of the program's scalars */
    br_tiling tiling;
    const char *description; /* for users, where the group's kind does not say it all; or NULL */
} br_schedule;

br_status br_lower(br_arena *arena, const br_target *target, const br_group *group,
                   br_schedule *schedule);

/* A simplified block kernel. For a CPU it is made for one shape of block, or for any if `threads`
 * are zeros. The launch's blocks are then the grid's in row-major order, and tiling.task is how
 * many of those are worth handing to a thread. */
br_status br_lower_block_kernel(br_arena *arena, const br_target *target, const ir_kernel *kernel,
                                const uint32_t threads[3], bool fast_math, br_schedule *schedule);

/* A reduction's operands have this type. */
const ir_layout *br_operand_type(const ir_kernel *reduction);

/* A reduction's tiling does not depend on what is fused into it, and so neither does its tree. */
br_tiling br_reduction_tiling(const br_target *target, const ir_kernel *reduction);

/* The same holds for a scan. */
br_tiling br_scan_tiling(const br_target *target, const ir_kernel *reduction);

/* The chunk for an entry that runs over `count` elements in all. */
int64_t br_chunk_for(const br_tiling *tiling, int entry, int64_t count);

/* One launch's step in folding segments. Each is cut into leaves, the last of which takes what is
 * left over. A leaf's rows are dealt to its members in turn. The step leaves `rest` to be folded.
 */
typedef struct br_folding {
    br_fold_method method;
    int64_t leaf, leaves, members;
    int64_t items, items_per_block; /* in the method's own units */
    int64_t item_width;             /* how many of a leaf's members times columns are in an item */
    int depth;
    br_segments rest;
} br_folding;

/* It depends on nothing that is fused in, and so neither does the tree. */
br_folding br_plan_folding(const br_target *target, const ir_layout *type, bool commutes, int entry,
                           br_segments segments);

/* How a scatter-fold spreads its work. With private bins a block has `replicas` copies of the
 * target, among which it deals its lanes. A GPU's are in shared memory. On a CPU a block takes one
 * chunk of the input and one range of the target, and the chunks' `copies` lie `pitch` elements
 * apart. */
typedef struct br_binning {
    bool private_bins, spare_bin;
    int64_t chunk, blocks, replicas, copies, ranges, pitch;
    int64_t mark_bytes, copy_bytes; /* a GPU's marks are locks, and start as zeros */
} br_binning;

br_binning br_plan_binning(const br_target *target, const br_group_call *scatter, int64_t count,
                           int64_t bins, int threads, int64_t spare_bytes);

/* Whether a GPU has a schedule for the scatter-fold, in which a much-used index cannot make threads
 * retry without end. */
bool br_gpu_can_scatter(const br_target *target, const br_group_call *scatter, int64_t count,
                        int64_t bins);

#endif
