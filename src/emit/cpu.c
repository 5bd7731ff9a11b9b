/* cpu.c: the dialect for C with vector extensions. */
#include "emit/printer.h"

#include <inttypes.h>
#include <string.h>

/* The calling thread may have a small stack, so arrays past this go to scratch memory. */
enum { MAX_STACK_BYTES = 48 << 10, ALIGNMENT = 64 };

static void open_entry(br_printer *p) {
    br_print_line(p,
                  "%svoid %s(const u64 *buffers, const u64 *scalars, i32 block, char *scratch) {",
                  p->function->fills_registers ? "FILLS_REGISTERS " : "", p->function->name);
    p->depth = 1;
    br_print_slot_loads(p);
}

/* Memory that must outlast a gang's turn has no declaration, which a jump could pass. */
static const char *place_in_scratch(br_printer *p, const ir_array *array, int64_t bytes) {
    if (array->space == IR_PRIVATE && p->barrier_count > 0)
        return br_reserve_for_gangs(p, bytes);
    bool is_blocks = array->space != IR_PRIVATE && array->element == IR_U8;
    if (!is_blocks && p->stack_bytes + bytes <= MAX_STACK_BYTES)
        return NULL;
    return br_format(p->arena, "(scratch + %" PRId64 ")", br_reserve_scratch(p, bytes));
}

static void declare_array(br_printer *p, const ir_inst *inst) {
    const ir_array *array = &inst->array;
    const char *type = br_ir_type_name(array->element);
    int64_t bytes =
        array->space == IR_DYNAMIC
            ? BR_MAX_DYNAMIC_SHARED
            : br_round_up((int64_t)array->count * br_ir_type_size(array->element), ALIGNMENT);
    bool is_zeroed = array->space == IR_PRIVATE && !array->is_unwritten;
    const char *place = place_in_scratch(p, array, bytes);
    if (!place) {
        p->stack_bytes += bytes;
        br_print_line(p, "%s %s[%d] __attribute__((aligned(%d)))%s;", type, p->names[inst->id],
                      array->count, ALIGNMENT, is_zeroed ? " = {0}" : "");
        return;
    }
    br_print_line(p, "#define %s ((%s *)%s)", p->names[inst->id], type, place);
    BR_PUSH(p->arena, &p->macros, p->names[inst->id]);
    if (is_zeroed)
        br_print_line(p, "__builtin_memset(%s, 0, %" PRId64 ");", p->names[inst->id], bytes);
}

static void print_formatted(br_printer *p, const ir_inst *print) {
    br_text call = {.arena = p->arena};
    br_text_printf(&call, "((void (*)(u64, const char *, const u64 *))%s)(%s, ",
                   p->printed.items[0], p->printed.items[1]);
    br_text_c_literal(&call, print->format, strlen(print->format));
    br_text_add(&call, ", (u64[]){");
    for (size_t i = 2; i < p->printed.count; i++)
        br_text_printf(&call, "%s, ", p->printed.items[i]);
    br_print_line(p, "%s0});", call.data);
}

/* In a schedule a shuffle is from one constant lane, or from a constant distance below. */
static void print_shuffle(br_printer *p, const ir_inst *shuffle) {
    int parts = br_part_count(p, shuffle), lanes = p->function->threads / parts;
    int operand = (int)ir_constant(shuffle->args[2])->bits;
    bool is_broadcast = shuffle->slot == IR_FROM_LANE;
    const char *texts[BR_MAX_PARTS];
    for (int part = 0; part < parts; part++) {
        int high = is_broadcast ? operand / lanes : (int)br_max(part - operand / lanes, 0);
        int low = (int)br_max(high - 1, 0);
        br_text text = {.arena = p->arena};
        br_text_printf(&text, "(%s)SHUFFLE(vi%d, %s, %s", br_type_text(p, shuffle),
                       8 * br_ir_type_size(shuffle->type), br_value_text(p, shuffle->args[1], low),
                       br_value_text(p, shuffle->args[1], high));
        for (int i = 0; i < lanes; i++)
            br_text_printf(&text, ", %d",
                           lanes + (is_broadcast ? operand % lanes : i - operand % lanes));
        br_text_add(&text, ")");
        texts[part] = text.data;
    }
    br_print_declaration(p, shuffle, texts);
}

static void print_effect(br_printer *p, const ir_inst *inst) {
    (inst->op == IR_SHUFFLE ? print_shuffle : print_formatted)(p, inst);
}

static void print_barrier(br_printer *p, const ir_inst *barrier) {
    if (p->function->gangs)
        br_print_gang_barrier(p, barrier);
    else
        br_print_line(p, "give_way();");
}

static const char fence[] = "__atomic_thread_fence(__ATOMIC_SEQ_CST);";

static const br_dialect dialect = {
    .wraps_signed = true,
    .block_id = "block",
    .fences = {[IR_SCOPE_DEVICE] = fence, [IR_SCOPE_BLOCK] = "", [IR_SCOPE_SYSTEM] = fence},
    .table = "static const",
    .open_entry = open_entry,
    .declare_array = declare_array,
    .barrier = print_barrier,
    .effect = print_effect,
};

int64_t br_emit_cpu(br_text *out, const br_target *target, const ir_program *const *programs,
                    size_t count) {
    br_printer printer = {.dialect = &dialect, .target = target};
    br_print_programs(&printer, out, programs, count);
    return printer.scratch_bytes;
}
