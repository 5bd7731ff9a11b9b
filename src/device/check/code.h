/* code.h: an IR function as a flat array of steps with jumps.
 *
 * A thread is then a program counter and a frame, and can be stopped and resumed anywhere. A frame
 * is an array of 64-bit registers that hold values as constants' bits; a 16-byte value takes two,
 * and private arrays lie among them. Code does not point into the IR that it came from. */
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
    BR_STEP_UNPACK, /* `half` 0 or 1 of a register */
    BR_STEP_JUMP,
    BR_STEP_JUMP_UNLESS,
    BR_STEP_CLEAR, /* a private array */
    BR_STEP_LOCAL, /* `op` is a LOAD or STORE in a private array or a table */

    /* These involve more than one thread's state, so the machine leaves them to its caller. */
    BR_STEP_ACCESS, /* the same in a buffer or a shared array */
    BR_STEP_GATHER,
    BR_STEP_BARRIER,
    BR_STEP_SHUFFLE,
    BR_STEP_END
} br_step_kind;

/* What loads and stores name. */
typedef struct br_region {
    const char *name;
    bool is_buffer;
    int slot;       /* of a buffer */
    ir_space space; /* of an array, which takes `size` bytes from `start` in its space */
    int64_t start, size;
    const char *table;
} br_region;

typedef struct br_step {
    br_step_kind kind;
    ir_op op;
    ir_type type, operand_type;
    int result, args[IR_MAX_OPERANDS]; /* registers; an unused operand is register 0 */
    union {
        int target; /* of a jump */
        int half;
        struct {
            const br_region *region;
            ir_access access;
        };
        struct {
            ir_field field;
            ir_type index_types[BR_MAX_RANK]; /* IR_VOID past the gather's rank */
        };
    };
    int id; /* of the instruction */
    ir_location location;
} br_step;

/* A register that is filled before a thread starts, or read after it ends. */
typedef struct br_port {
    ir_op op; /* CONST, RESULT or one of the FIXED class */
    int reg;
    union {
        uint64_t bits;
        int slot;
        ir_field field;
    };
} br_port;

typedef struct br_code {
    const char *name;
    BR_LIST(br_step) steps;
    BR_LIST(br_port) constants, inputs, results;
    int register_count;
    int threads;
    int64_t shared_bytes;
    bool synchronises; /* it has a barrier or a shuffle */
} br_code;

/* Translates a verified function that is not vectorised. `program` is NULL for a stream kernel. */
br_status br_code_translate(br_arena *arena, const ir_function *function, const ir_program *program,
                            bool has_fma, br_code *code);

#endif
