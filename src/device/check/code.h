/* code.h: an IR function as a flat array of steps with jumps.
 *
 * A thread is then a program counter and its registers, and can be stopped and resumed anywhere.
 * Registers hold values as constants' bits. A 16-byte value takes two, and so does a pointer: its
 * address, and the object that it came from. Steps keep the order of the source, and only the last
 * step of a loop jumps back. Code does not point into the IR that it came from. */
#ifndef BR_DEVICE_CHECK_CODE_H
#define BR_DEVICE_CHECK_CODE_H

#include "ir/ir.h"

typedef enum br_step_kind {
    BR_STEP_MOVE,
    BR_STEP_EVAL,   /* `op` on operands of `operand_type` */
    BR_STEP_DIVIDE, /* the same for integer DIV and REM */
    BR_STEP_UNFUSED_MULADD,
    BR_STEP_CONVERT,
    BR_STEP_SELECT,
    BR_STEP_PACK,   /* two words into one register */
    BR_STEP_UNPACK, /* half `slot` of a register */
    BR_STEP_OFFSET,
    BR_STEP_CLEAR, /* a private array */

    /* The machine leaves these to its caller, but follows the jumps of a lone thread. */
    BR_STEP_JUMP,
    BR_STEP_JUMP_UNLESS,
    BR_STEP_ACCESS,  /* `op` is LOAD, STORE or ATOMIC */
    BR_STEP_POINTER, /* from an integer */
    BR_STEP_STREAM,  /* `op` is GATHER, LOCATE, SCATTER or PUSH */
    BR_STEP_BARRIER,
    BR_STEP_EXCHANGE, /* `op` is SHUFFLE, BALLOT or SYNC_WARP */
    BR_STEP_ACTIVE,
    BR_STEP_FENCE,
    BR_STEP_PRINT,
    BR_STEP_END
} br_step_kind;

/* Objects are numbered: these two, then the code's regions, then a launch's allocations. */
enum { BR_NULL_OBJECT, BR_UNKNOWN_OBJECT, BR_FIRST_REGION };

/* An array or a buffer. */
typedef struct br_region {
    const char *name;
    ir_location location;
    int object;
    bool is_buffer, is_unwritten;
    int slot;       /* of a buffer */
    ir_space space; /* of an array, which takes `size` bytes from `start` in its space */
    int64_t start, size;
    char *table;
} br_region;

typedef struct br_print_argument {
    int reg;
    bool is_string;
} br_print_argument;

typedef struct br_step {
    br_step_kind kind;
    ir_op op;
    ir_type type, operand_type;
    int result, args[IR_MAX_OPERANDS]; /* registers; an unused operand is register 0 */
    union {
        struct {
            int target;
            /* A jump passes over these meetings, to somewhere other than the end. */
            int first_skipped, end_skipped;
        };
        struct {
            int slot;
            int meeting; /* barriers and exchanges are numbered in order */
        };
        struct {
            const br_region *region; /* or else */
            int pointer;             /* a register */
            ir_access access;
            /* A struct or vector is copied scalar by scalar. The first step has the bytes of the
             * whole as its span, and the others have none. */
            bool is_copy, is_used;
            int span;
            int width; /* of the GPU's access that starts here, or 0 inside one */
        };
        struct {
            ir_field field;
            ir_type index_types[BR_MAX_RANK]; /* IR_VOID past the gather's rank */
        };
        struct {
            const char *format;
            const br_print_argument *printed;
            int printed_count;
        };
    };
    int id; /* of the instruction */
    ir_location location;
} br_step;

/* A register that is filled before a thread starts, or read after it ends. */
typedef struct br_terminal {
    ir_op op; /* CONST, RESULT or one of the FIXED class; an ADDRESS has its object as `slot` */
    int reg;
    union {
        uint64_t bits;
        int slot;
        ir_field field;
    };
} br_terminal;

typedef struct br_code {
    const char *name;
    BR_LIST(br_step) steps;
    BR_LIST(br_terminal) constants, inputs, results;
    BR_LIST(br_region *) regions;
    int register_count, meeting_count;
    int threads;
    int64_t shared_bytes;                /* static, as a GPU counts them */
    int64_t shared_extent, local_extent; /* with gaps, so that no array ends where another starts */
    bool signals; /* it has a fence, or branches on what a volatile or atomic access gave */
} br_code;

enum { BR_ARRAY_GAP = 16 }; /* also their alignment */

/* Translates a verified function that is not vectorised. `program` is NULL for a kernel. */
br_status br_code_translate(br_arena *arena, const ir_function *function, const ir_program *program,
                            bool has_fma, br_code *code);

/* The last part of that: fills in what takes more than one instruction to see. */
void br_code_annotate(br_arena *arena, br_code *code);

#endif
