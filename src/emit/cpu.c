/* cpu.c: the dialect for C with vector extensions. */
#include "emit/printer.h"

#include <inttypes.h>

/* The calling thread may have a small stack, so arrays past this go to scratch memory. */
enum { MAX_STACK_BYTES = 48 << 10, ALIGNMENT = 64 };

static void open_entry(br_printer *p) {
    br_print_line(p, "void %s(const u64 *buffers, const u64 *scalars, i32 block, char *scratch) {",
                  p->function->name);
    p->depth = 1;
    br_print_slot_loads(p, "buffers", "scalars");
}

static void declare_array(br_printer *p, const ir_inst *inst) {
    const char *type = br_ir_type_name(inst->array.element), *name = p->names[inst->id];
    int64_t bytes =
        br_round_up((int64_t)inst->array.count * br_ir_type_size(inst->array.element), ALIGNMENT);
    bool is_zeroed = inst->array.space == IR_PRIVATE;
    if (p->stack_bytes + bytes <= MAX_STACK_BYTES) {
        p->stack_bytes += bytes;
        br_print_line(p, "%s %s[%d] __attribute__((aligned(%d)))%s;", type, name, inst->array.count,
                      ALIGNMENT, is_zeroed ? " = {0}" : "");
        return;
    }
    br_print_line(p, "%s *%s = (%s *)(scratch + %" PRId64 ");", type, name, type,
                  p->entry_scratch_bytes);
    if (is_zeroed)
        br_print_line(p, "__builtin_memset(%s, 0, %" PRId64 ");", name, bytes);
    p->entry_scratch_bytes += bytes;
}

static const br_dialect dialect = {
    .wraps_signed = true,
    .block_id = "block",
    .table = "static const",
    .open_entry = open_entry,
    .declare_array = declare_array,
};

int64_t br_emit_cpu(br_text *out, const br_target *target, const ir_program *const *programs,
                    size_t count) {
    br_printer printer = {.dialect = &dialect, .target = target};
    br_print_programs(&printer, out, programs, count);
    return printer.scratch_bytes;
}
