/* memory.c: addresses, uniform loads and stores, prefetches and transposes as text. */
#include "emit/printer.h"

enum { CACHE_LINE = 64, MAX_PREFETCHED = 1024 };

static const char *memory_name(br_printer *p, const ir_inst *access) {
    if (br_is_through_pointer(access))
        return br_operand_text(p, access->ref, 0);
    return access->ref->op == IR_BUFFER ? p->buffer_names[access->ref->slot]
                                        : p->names[access->ref->id];
}

const char *br_offset_text(br_printer *p, const char *start, const ir_inst *index, int stride,
                           int offset) {
    br_text text = {.arena = p->arena};
    br_text_add(&text, start);
    if (index && !(index->op == IR_CONST && index->bits == 0))
        br_text_printf(&text, " + %s * %dll", br_operand_text(p, index, 0), stride);
    if (offset != 0)
        br_text_printf(&text, " + %d", offset);
    return text.data;
}

const char *br_address_text(br_printer *p, const ir_inst *access, int offset) {
    bool is_bytes = access->ref->op == IR_BUFFER || access->ref->type == IR_PTR;
    const char *start =
        br_format(p->arena, "%s%s", is_bytes ? "" : "(char *)", memory_name(p, access));
    return br_offset_text(p, start, access->args[0]->varying ? NULL : access->args[0],
                          access->access.stride, offset);
}

/* Through an aligned struct, CUDA's compiler joins the accesses to a vector's components. */
static const char *aligned_place(br_printer *p, const ir_inst *access) {
    const ir_access *how = &access->access;
    const char *type =
        br_format(p->arena, "aligned%d_%s", how->alignment, br_ir_type_name(how->memory));
    int within = how->offset & (how->alignment - 1),
        component = within / br_ir_type_size(how->memory);
    if (how->stride == how->alignment && how->offset == within)
        return br_format(p->arena, "((%s *)%s)[%s].at[%d]", type, memory_name(p, access),
                         br_value_text(p, access->args[0], 0), component);
    return br_format(p->arena, "((%s *)(%s))->at[%d]", type,
                     br_address_text(p, access, how->offset - within), component);
}

const char *br_place_text(br_printer *p, const ir_inst *access) {
    const ir_access *how = &access->access;
    const char *type = br_format(p->arena, "%s%s",
                                 how->is_volatile && access->op != IR_ATOMIC ? "volatile "
                                 : access->op == IR_LOAD                     ? "const "
                                                                             : "",
                                 br_ir_type_name(how->memory));
    const char *index = br_value_text(p, access->args[0], 0);
    int size = br_ir_type_size(how->memory);
    if (access->ref->op == IR_ARRAY && access->ref->array.space != IR_TABLE && how->stride <= size)
        return br_format(p->arena, "%s[%s]", memory_name(p, access), index);
    if (p->target->kind == BR_TARGET_GPU && how->alignment > size &&
        how->alignment <= BR_WIDEST_ACCESS && how->memory != IR_PTR && !how->is_volatile)
        return aligned_place(p, access);
    if (how->stride == size && how->offset == 0)
        return br_format(p->arena, "((%s *)%s)[%s]", type, memory_name(p, access), index);
    return br_format(p->arena, "*(%s *)(%s)", type, br_address_text(p, access, how->offset));
}

void br_print_prefetch(br_printer *p, const ir_inst *prefetch) {
    if (p->target->kind == BR_TARGET_GPU) {
        br_print_line(p, "asm volatile(\"prefetch.global.L2 [%%0];\" ::\"l\"(%s));",
                      br_address_text(p, prefetch, 0));
        return;
    }
    int64_t bytes = br_min((int64_t)p->function->threads * prefetch->access.stride, MAX_PREFETCHED);
    for (int offset = 0; offset < bytes; offset += CACHE_LINE)
        br_print_line(p, "__builtin_prefetch(%s, 0, 2);", br_address_text(p, prefetch, offset));
}

void br_print_transpose(br_printer *p, const ir_inst *transpose) {
    const char *array = memory_name(p, transpose);
    br_print_line(p, "transpose_%s((char *)(%s + %s), (char *)(%s + %s), %s, %d);",
                  br_ir_type_size(transpose->ref->array.element) == 8 ? "f64" : "f32", array,
                  br_operand_text(p, transpose->args[0], 0), array,
                  br_operand_text(p, transpose->args[1], 0),
                  br_value_text(p, transpose->args[2], 0), p->function->threads);
}
