#include "ir/local_arrays.h"

#include "ir/simplify.h"
#include "ir/unroll.h"

enum {
    MAX_UNROLLED = 8000, /* instructions, most of which are indices and copies that will go */
    MAX_SIZE = 1000      /* of the result; more takes too long to compile */
};

static ir_inst *copy(ir_unroller *u, const ir_inst *model, const ir_known *args, ir_known *result) {
    (void)args;
    (void)result;
    return br_ir_emit(&u->b, model);
}

bool br_ir_dissolve_arrays(br_arena *arena, ir_kernel *kernel, ir_summary *summary) {
    if (!summary->has_loop || summary->private_bytes == 0)
        return false;
    ir_kernel unrolled = *kernel;
    unrolled.function = (ir_function){.name = kernel->function.name};
    ir_unroller u = {br_ir_builder(arena, &unrolled.function), copy};
    if (!br_ir_unroll(&u, &kernel->function, MAX_UNROLLED))
        return false;
    /* The first makes the indices constant, and the second forwards the new variables. */
    br_ir_simplify(arena, &unrolled.function);
    br_ir_simplify(arena, &unrolled.function);
    ir_summary found = br_ir_summarise(arena, &unrolled);
    if (found.private_bytes > 0 || found.size > MAX_SIZE)
        return false;
    *kernel = unrolled;
    *summary = found;
    return true;
}
