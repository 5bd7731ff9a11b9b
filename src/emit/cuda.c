/* cuda.c: the dialect for CUDA C. */
#include "emit/printer.h"

#include <inttypes.h>
#include <string.h>

static void print_parameters(br_printer *p) {
    const ir_program *program = p->program;
    size_t left = program->buffers.count + program->scalars.count;
    for (size_t i = 0; i < program->buffers.count; i++) {
        const ir_buffer_slot *buffer = &program->buffers.items[i];
        br_print_line(p, "%schar *%s%s%s", buffer->writable ? "" : "const ",
                      buffer->may_alias ? "" : "__restrict__ ", p->buffer_names[i],
                      --left ? "," : "");
    }
    for (size_t i = 0; i < program->scalars.count; i++) {
        const ir_scalar_slot *scalar = &program->scalars.items[i];
        br_print_line(p, "%s %s%s%s", br_ir_type_name(scalar->type),
                      scalar->is_restrict ? "__restrict__ " : "", p->scalar_names[i],
                      --left ? "," : "");
    }
}

/* Kernels that are printed together may share constants, hence the guard. */
static void declare_constants(br_printer *p) {
    for (size_t i = 0; i < p->program->constants.count; i++) {
        int number = p->program->constants.items[i];
        br_print_line(p, "#ifndef HAS_CONSTANT_%d\n#define HAS_CONSTANT_%d", number, number);
        br_print_line(p,
                      "extern \"C\" { __constant__ __align__(16) u8 brook_constant_%d[%" PRId64
                      "]; }\n#endif",
                      number, p->program->block_kernel->symbols[number].size);
    }
}

static const char *launch_bounds(br_printer *p) {
    const ir_kernel *kernel = p->program->block_kernel;
    int blocks = kernel ? kernel->min_blocks : p->function->resident;
    if (blocks > 0)
        return br_format(p->arena, "__launch_bounds__(%d, %d) ", p->function->threads, blocks);
    return p->function->threads > 0
               ? br_format(p->arena, "__launch_bounds__(%d) ", p->function->threads)
               : "";
}

static void open_entry(br_printer *p) {
    bool takes_table = br_cuda_takes_table(p->program);
    declare_constants(p);
    br_print_line(p, "extern \"C\" __global__ void %s%s(", launch_bounds(p), p->function->name);
    p->depth = 1;
    if (takes_table)
        br_print_line(p, "const u64 *__restrict__ buffers");
    else
        print_parameters(p);
    br_text_add(&p->code, ") {\n");
    if (takes_table) {
        br_print_line(p, "const u64 *scalars = buffers + %zu;", p->program->buffers.count);
        br_print_slot_loads(p);
    }
}

static void declare_array(br_printer *p, const ir_inst *inst) {
    const ir_array *array = &inst->array;
    const char *name = p->names[inst->id];
    if (array->space == IR_DYNAMIC)
        br_print_line(p, "extern __shared__ __align__(16) u8 %s[];", name);
    else
        br_print_line(p, "%s%s%s %s[%d]%s;", array->space == IR_SHARED ? "__shared__ " : "",
                      array->element == IR_U8 ? "__align__(16) " : "",
                      br_ir_type_name(array->element), name, array->count,
                      array->space == IR_PRIVATE && !array->is_unwritten ? " = {}" : "");
}

static void print_barrier(br_printer *p, const ir_inst *barrier) {
    br_print_line(p, barrier->op == IR_YIELD ? "__nanosleep(100);" : "__syncthreads();");
}

static void print_effect(br_printer *p, const ir_inst *inst) {
    static const char *const shuffles[] = {[IR_FROM_LANE] = "__shfl_sync",
                                           [IR_FROM_BELOW] = "__shfl_up_sync",
                                           [IR_FROM_ABOVE] = "__shfl_down_sync",
                                           [IR_FROM_XOR] = "__shfl_xor_sync"};
    static const char *const others[IR_OP_COUNT] = {[IR_BALLOT] = "__ballot_sync",
                                                    [IR_ACTIVE] = "__activemask",
                                                    [IR_SYNC_WARP] = "__syncwarp",
                                                    [IR_PRINT] = "printf"};
    br_text call = {.arena = p->arena};
    br_text_printf(&call, "%s(", inst->op == IR_SHUFFLE ? shuffles[inst->slot] : others[inst->op]);
    if (inst->op == IR_PRINT)
        br_text_c_literal(&call, inst->format, strlen(inst->format));
    for (size_t i = 0; i < p->printed.count; i++)
        br_text_printf(&call, ", %s", p->printed.items[i]);
    for (int i = 0; i < inst->arg_count; i++)
        br_text_printf(&call, "%s%s", i ? ", " : "", br_value_text(p, inst->args[i], 0));
    br_text_add(&call, ")");
    if (inst->type == IR_VOID)
        br_print_line(p, "%s;", call.data);
    else
        br_print_declaration(p, inst, &(const char *){call.data});
}

static bool steps_down(const ir_inst *inst) {
    if (!ir_is_integer(inst->type) || (inst->op != IR_ADD && inst->op != IR_SUB))
        return false;
    const ir_inst *step = inst->args[inst->args[1]->op == IR_CONST];
    if (step->op != IR_CONST)
        return false;
    bool is_negative = step->bits >> (8 * br_ir_type_size(step->type) - 1);
    return is_negative == (inst->op == IR_ADD);
}

/* CUDA 13.0's ptxas loses the sign of the bound when it unrolls `for (j = r; j >= -r; j--)`. The
 * compiler before it can make a negation of other bounds too. */
static bool may_be_unrolled_wrongly(const ir_inst *loop) {
    bool counts_down = false, has_variable_bound = false;
    IR_EACH (inst, &loop->body) {
        counts_down |= inst->op == IR_SET && steps_down(inst->args[0]);
        has_variable_bound |= (inst->op == IR_LT || inst->op == IR_LE) &&
                              ir_is_integer(inst->args[0]->type) && inst->args[0]->op != IR_CONST &&
                              inst->args[1]->op != IR_CONST;
    }
    return counts_down && has_variable_bound;
}

static void print_unrolling(br_printer *p, const ir_inst *loop) {
    int count = loop->unroll == 0 && may_be_unrolled_wrongly(loop) ? 1 : loop->unroll;
    if (count != 0)
        br_print_line(p, "#pragma unroll %.0d", (int)br_max(count, 0));
}

static const br_dialect dialect = {
    .thread_id = "(i32)threadIdx.x",
    .block_id = "(i32)blockIdx.x",
    .fences = {[IR_SCOPE_DEVICE] = "__threadfence();",
               [IR_SCOPE_BLOCK] = "__threadfence_block();",
               [IR_SCOPE_SYSTEM] = "__threadfence_system();"},
    .table = "static __device__ const",
    .before_loop = print_unrolling,
    .before_aliased_store = "asm volatile(\"\" ::: \"memory\");",
    .open_entry = open_entry,
    .declare_array = declare_array,
    .barrier = print_barrier,
    .effect = print_effect,
    .own_expression = br_cuda_root_text,
};

void br_emit_cuda(br_text *out, const ir_program *const *programs, size_t count) {
    static const br_target target = {.kind = BR_TARGET_GPU, .has_fma = true};
    br_print_programs(&(br_printer){.dialect = &dialect, .target = &target}, out, programs, count);
}
