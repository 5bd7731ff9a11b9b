/* builtins.h: the functions that kernels get without declaring them, and their expansion to IR. */
#ifndef BR_FRONT_BUILTINS_H
#define BR_FRONT_BUILTINS_H

#include "ir/build.h"

enum { BUILTIN_MAX_ARGS = 6 };

/* The components of each argument, with scalars repeated to the call's width. */
typedef struct builtin_args {
    int width;
    ir_inst *of[BUILTIN_MAX_ARGS][4];
} builtin_args;

/* A signature has a letter for the result, a colon, and a letter for each parameter:
 *
 *   f n i   the arguments' common type, which is floating, any number, or an integer
 *   s       as a result: that type
 *   b k u   bool, int, uint
 *   l U     long, ulong
 *   r d     float, double
 *   4 8     any type of that many bytes
 *   o       a variable that takes a further result; in block kernels, its address
 *   v       as a result: none
 *
 * All have the call's width, but for a result after "1". */
typedef struct builtin {
    const char *name, *signature;
    uint32_t last_default; /* unless 0, the value of the last argument if that is left out */
    ir_op op; /* the operation, if it is just one; otherwise one of these expands it: */
    ir_inst *(*each)(ir_builder *b, ir_inst **x); /* one component; sets x[i] for an `o` */
    void (*whole)(ir_builder *b, const builtin_args *args, ir_inst **result);
} builtin;

/* Accepts the prefix __builtin_, and on C's math functions the suffix f, which sets *as_float. */
const builtin *br_find_builtin(const char *name, bool *as_float);

ir_inst *br_expand_saturate(ir_builder *b, ir_inst **x);

/* `x op y`, with y in the type of x. */
static inline ir_inst *with_real(ir_builder *b, ir_op op, ir_inst *x, double y) {
    return br_ir_binary(b, op, x, br_ir_real(b, x->type, y));
}

static inline ir_inst *joined_words(ir_builder *b, ir_inst *high, ir_inst *low) {
    ir_inst *top = br_ir_with_int(b, IR_SHL, br_ir_convert(b, IR_U64, high), 32);
    return br_ir_binary(b, IR_OR, top, br_ir_convert(b, IR_U64, low));
}

/* Lists them all; NULL past the end. */
const builtin *br_builtin_at(size_t index);

/* C's math library (builtins_math.c); the list ends with a NULL name. */
extern const builtin br_math_builtins[];
bool br_is_math_builtin(const builtin *function);

/* CUDA's intrinsics, for block kernels (builtins_cuda.c); this list ends likewise. */
extern const builtin br_cuda_builtins[];
const builtin *br_find_cuda_builtin(const char *name);

#endif
