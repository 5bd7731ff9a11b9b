/* copies.c: whether the host's memory suits a streamRead or streamWrite.
 * Only plain mistakes are refused: floats may feed a stream of float4, and bytes any stream.
 * The old dialect takes memory of any type. */
#include "host/walk.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_NESTING = 4 };

/* A bit for each scalar type, taking no notice of signs. */
static unsigned scalar_bits(const ir_layout *layout) {
    unsigned bits = 0;
    for (int i = 0; i < layout->scalar_count; i++) {
        ir_type type = layout->scalars[i].memory;
        bits |= (unsigned)br_ir_type_size(type) << (ir_is_float(type) ? 4 : 0);
    }
    return bits;
}

/* All bits are set for a type that may hold anything. */
static unsigned host_bits(const c_type *type, int nesting) {
    type = br_c_innermost(type);
    if (type->kind == C_POINTER || type->kind == C_FUNCTION || type->kind == C_STREAM)
        return 0;
    if (type->layout)
        return scalar_bits(type->layout);
    if (!type->record || !type->record->is_defined || nesting == MAX_NESTING)
        return ~0U;
    unsigned bits = 0;
    for (size_t i = 0; i < type->record->members.count; i++)
        bits |= host_bits(type->record->members.items[i].type, nesting + 1);
    return bits;
}

static bool suits(const c_type *host, const ir_layout *element) {
    if (host_bits(host, 0) & scalar_bits(element))
        return true;
    if (host->kind != C_NUMBER || br_layout_is_real(host->layout))
        return false;
    /* Raw bytes, or a pixel in one integer. */
    return host->layout->size == 1 ||
           (element->scalar_count > 1 && host->layout->size == element->size &&
            !br_layout_is_real(element));
}

/* The size of a variable, or -1. */
static int64_t size_of(const walker *w, const c_type *type, const ir_layout *element) {
    int64_t size = 1;
    for (; type->kind == C_ARRAY; type = type->target)
        if (type->count < 0 || __builtin_mul_overflow(size, type->count, &size))
            return -1;
    const ir_layout *layout = br_walk_is_type(w, type, element) ? element : type->layout;
    return layout && !__builtin_mul_overflow(size, layout->size, &size) ? size : -1;
}

static void note_if_short(walker *w, const c_value *stream, const c_value *array) {
    const ir_layout *element = stream->type->layout;
    short_copy copy = {array->span.first, stream->symbol, size_of(w, array->type, element), 0};
    if (stream->symbol && stream->symbol->has_value && copy.array_bytes >= 0 &&
        !__builtin_mul_overflow(stream->symbol->value, element->size, &copy.stream_bytes) &&
        copy.array_bytes < copy.stream_bytes)
        BR_PUSH(w->arena, &w->short_copies, copy);
}

/* A later line may give the stream another shape first, so these wait for the end of the unit. */
void br_walk_report_short_copies(walker *w) {
    for (size_t i = 0; i < w->short_copies.count; i++) {
        const short_copy *copy = &w->short_copies.items[i];
        if (copy->stream->may_change)
            continue;
        WALK_ERROR(w, copy->array,
                   "the array is too small: it has %" PRId64 " bytes, and '%s' has %" PRId64,
                   copy->array_bytes, name_of(w, copy->stream), copy->stream_bytes);
        br_hint(w->diagnostics, "a copy takes all %" PRId64 " elements of the stream",
                copy->stream->value);
    }
}

/* A part of a variable may be meant to reach further. */
const char *br_walk_available_size(walker *w, const c_value *memory) {
    br_span span = memory->span;
    const c_symbol *variable = memory->type->kind == C_ARRAY ? memory->symbol : NULL;
    if (span.end - span.first == 2 && is_at(w, span.first, "&"))
        variable = symbol_at(w, span.first + 1);
    if (!variable || variable->kind != SYMBOL_OBJECT || variable->type->kind == C_UNKNOWN ||
        variable->type->count == C_COUNT_MISSING ||
        (variable->type->record && !variable->type->record->is_defined))
        return "-1";
    return br_format(w->arena, "(long)sizeof %s",
                     variable->c_name ? variable->c_name : name_of(w, variable));
}

const char *br_walk_check_copy(walker *w, const char *operation, const c_value *stream,
                               const c_value *memory) {
    const c_type *type = memory->type, *pointee = br_c_pointee(type);
    const ir_layout *element = stream->type->kind == C_STREAM ? stream->type->layout : NULL;
    const char *name = written(w, memory);
    const char *found = br_c_describe(w->arena, type);
    size_t at = memory->span.first;
    if (!pointee && type->kind != C_UNKNOWN && !(memory->has_value && memory->value == 0)) {
        WALK_ERROR(w, at, "%s needs an array or a pointer, but '%s' is %s", operation, name, found);
        br_hint(w->diagnostics, type->kind == C_STREAM ? "streamAssign copies between streams"
                                                       : "take the address of a variable with '&'");
    } else if (pointee && element && !w->is_brookgpu && !suits(br_c_innermost(pointee), element)) {
        WALK_ERROR(w, at, "'%s' is %s, but '%s' is a stream of '%s'", name, found,
                   written(w, stream), element->name);
        br_hint(w->diagnostics,
                "%s copies bytes and does not convert; if that is what you mean, "
                "cast to 'void *'",
                operation);
    } else if (pointee && br_c_innermost(pointee)->is_const && strstr(operation, "Write")) {
        WALK_ERROR(w, at, "%s writes to '%s', which is const", operation, name);
        br_hint(w->diagnostics, "streamRead copies into a stream, and streamWrite out of it");
    } else if (element && memory->symbol && type->kind == C_ARRAY && !strstr(operation, "Local")) {
        note_if_short(w, stream, memory);
    }
    return br_walk_available_size(w, memory);
}
