/* cuda.c: the dialect for CUDA C. */
#include "emit/printer.h"

static void print_parameters(br_printer *p) {
    const ir_program *program = p->program;
    for (size_t i = 0; i < program->buffers.count; i++) {
        const ir_buffer_slot *buffer = &program->buffers.items[i];
        br_print_line(p, "%schar *%s%s,", buffer->writable ? "" : "const ",
                      buffer->may_alias ? "" : "__restrict__ ", p->buffer_names[i]);
    }
    for (size_t i = 0; i < program->scalars.count; i++)
        br_print_line(p, "%s %s%s", br_ir_type_name(program->scalars.items[i].type),
                      p->scalar_names[i], i + 1 < program->scalars.count ? "," : ") {");
}

static void open_entry(br_printer *p) {
    br_print_line(p, "extern \"C\" __global__ void __launch_bounds__(%d) %s(", p->function->threads,
                  p->function->name);
    p->depth = 2;
    if (!br_cuda_takes_table(p->program)) {
        print_parameters(p);
        p->depth = 1;
        return;
    }
    br_print_line(p, "const u64 *__restrict__ buffers) {");
    p->depth = 1;
    br_print_line(p, "const u64 *scalars = buffers + %zu;", p->program->buffers.count);
    br_print_slot_loads(p, "buffers", "scalars");
}

static void declare_array(br_printer *p, const ir_inst *inst) {
    bool is_shared = inst->array.space == IR_SHARED;
    br_print_line(p, "%s%s %s[%d]%s;", is_shared ? "__shared__ " : "",
                  br_ir_type_name(inst->array.element), p->names[inst->id], inst->array.count,
                  is_shared ? "" : " = {}");
}

static const br_dialect dialect = {
    .thread_id = "(i32)threadIdx.x",
    .block_id = "(i32)blockIdx.x",
    .barrier = "__syncthreads();",
    .table = "static __device__ const",
    .unroll = "#pragma unroll",
    .before_aliased_store = "asm volatile(\"\" ::: \"memory\");",
    .open_entry = open_entry,
    .declare_array = declare_array,
};

void br_emit_cuda(br_text *out, const ir_program *const *programs, size_t count) {
    static const br_target target = {.kind = BR_TARGET_GPU, .has_fma = true};
    br_print_programs(&(br_printer){.dialect = &dialect, .target = &target}, out, programs, count);
}
