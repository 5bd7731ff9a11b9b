/* program.h: a random program is kernel source and a script of API calls, both made from a seed. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "brook/brook.h"
#include "types.h"

typedef enum accuracy {
    EXACT,    /* all devices agree */
    BOUNDED,  /* one inexact step from exact values, so it is near the reference */
    DRIFTING, /* only runs on one device model can be compared */
} accuracy;

typedef enum role { CONSTANT, INPUT, GATHER, OUTPUT, SCATTERED, PUSHED, RESULT } role;

typedef struct parameter {
    role role;
    const type *type;
    int rank;      /* of a gather or a scatter output */
    int bound;     /* of a vout */
    bool is_given; /* an int constant that is `value`, not random */
    int value;
} parameter;

enum { MAX_PARAMETERS = 16, PALETTE_SIZE = 3, MAX_STREAMS = 128 };

typedef struct kernel {
    const char *name;
    parameter parameters[MAX_PARAMETERS];
    int parameter_count;
    accuracy accuracy;
    bool discards;
} kernel;

typedef struct shape {
    int rank;
    int64_t extents[BR_MAX_RANK], count; /* slowest first */
} shape;

typedef enum verb {
    CREATE,
    WRAP,
    UPLOAD,
    DOWNLOAD,
    SYNC, /* of a wrapped stream, the host then reads the memory and writes it anew */
    SYNC_ALL,
    SWAP,
    ASSIGN,
    RELEASE,
    CALL,
    LAUNCH,
    REPEAT,
    SCAN, /* target, source */
    SCAN_EXCLUSIVE,
    SCATTER_OP, /* target, index, source */
    GATHER_OP,
    SORT /* keys, and perhaps values */
} verb;

/* How an action takes a stream. Views and iterators last for that action alone. */
typedef struct guise {
    enum { WHOLE, VIEW, ITERATOR } kind;
    const shape *shape;
    int64_t begin[BR_MAX_RANK]; /* of a view */
    const type *type;           /* of an iterator */
} guise;

typedef struct action {
    verb verb;
    int streams[MAX_PARAMETERS]; /* a call's are in the places of their parameters */
    guise guises[MAX_PARAMETERS];
    int operand_count;     /* of SCAN and the verbs after it */
    bool into_stream;      /* a reduction's result stays on the device */
    br_builtin_op builtin; /* in place of a kernel */
    uint64_t seed;         /* of data and constants */
    uint64_t spent;        /* CALL: as in br_call_desc, except for a stream that is wrapped then */
    const kernel *kernel;
    const type *type; /* CREATE and WRAP */
    const shape *shape;
    int misalignment;               /* WRAP: bytes past a multiple of 64 */
    int length, times;              /* REPEAT: the next `length` actions run this many times */
    uint32_t blocks[3], threads[3]; /* LAUNCH */
} action;

static inline bool passes_stream(const action *call, int index) {
    role use = call->kernel->parameters[index].role;
    return use != CONSTANT && (use != RESULT || call->into_stream);
}

typedef struct program {
    br_arena *arena;
    dice dice;
    shape shapes[2];                   /* most calls have the first */
    const type *palette[PALETTE_SIZE]; /* so few stream types that calls feed one another */
    br_text source;
    BR_LIST(kernel) maps, reductions;
    kernel step; /* a map so small that hundreds of calls are cheap, from a type to itself */
    kernel grid; /* the block kernel, in a program that has one */

    /* Only in programs of operations. */
    bool has_operations;
    kernel scans[PALETTE_SIZE], mixes[PALETTE_SIZE]; /* operators; the latter commute */
    kernel aims[2];                                  /* maps that make indices into each shape */
    kernel filter, scatter;

    BR_LIST(action) actions;
} program;

program *random_program(br_arena *arena, uint64_t seed);

/* Maps among all the other stream operations, on views, iterators and resized inputs. */
program *random_operation_program(br_arena *arena, uint64_t seed);

/* Launches of a block kernel among stream calls, all on streams of uint. */
program *random_block_program(br_arena *arena, uint64_t seed);
program *random_warpless_program(br_arena *arena, uint64_t seed);

/* Chains and host loops of kernels that gather at fixed offsets. */
program *random_stencil_program(br_arena *arena, uint64_t seed);

/* A kernel with loops over gathers, among maps. */
program *random_loop_program(br_arena *arena, uint64_t seed);

/* In one program of three, lets calls spend some of their streams. */
void choose_spent_streams(program *p);

/* Fills in the palette, the source and the kernels, once the shapes are chosen. */
void write_kernels(program *p);

/* Instead, only a map and a reduction of uint. */
void write_word_kernels(program *p);

/* grid(k0, in, own, twin, cells): each stream needs twice as many elements as there are threads,
 * and 64 more. Only `own` and `twin` may be one stream. */
void write_block_kernel(program *p, bool has_warps);

void print_program(const program *p);

#endif
