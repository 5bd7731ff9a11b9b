/* handle.c: making and releasing the handles of arrays, and asking about them. */
#include "array/array.h"

#include <stdlib.h>
#include <string.h>

/* Once Brook has returned NULL for want of memory, that is the likely cause of any NULL. */
static _Atomic bool has_lacked_memory;

static br_array *no_array(void) {
    has_lacked_memory = true;
    return NULL;
}

static br_array *allocate(br_array contents) {
    br_array *a = malloc(sizeof *a);
    if (!a)
        return no_array();
    *a = contents;
    br_array_join_scope(a);
    return a;
}

/* A message that has come from an operand already names the function at fault. */
br_array *br_array_failure(br_status status) {
    static const char prefix[] = "br_array_";
    if (br_array_operation() && strncmp(br_error_message(), prefix, sizeof prefix - 1) != 0)
        br_set_error("%s: %s", br_array_operation(), br_error_message());
    char *message = strdup(br_error_message());
    br_array *a = message ? allocate((br_array){.status = status, .message = message}) : no_array();
    if (!a)
        free(message);
    return a;
}

br_status br_array_check(const br_array *a) {
    if (!a)
        return BR_FAIL(has_lacked_memory ? BR_ERROR_MEMORY : BR_ERROR_ARGUMENT,
                       "an array is NULL: it was not made, or the host had no memory for it");
    return a->status == BR_OK ? BR_OK : BR_FAIL(a->status, "%s", a->message);
}

br_status br_array_check_stream(const br_array *a) {
    BR_TRY(br_array_check(a));
    if (!a->stream)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "it needs an array, but has a scalar; br_array_full makes an array of that");
    return BR_OK;
}

br_array *br_array_adopt(br_stream *stream, const br_axes *axes) {
    br_array *a = allocate(
        (br_array){.type = stream->type->scalars->memory, .axes = *axes, .stream = stream});
    if (!a)
        br_stream_release(stream);
    return a;
}

br_array *br_array_create(br_context *context, ir_type type, const br_axes *axes) {
    br_stream_desc desc = {.type = br_element_name(type), .rank = axes->rank, .shape = {1}};
    memcpy(desc.shape, axes->extent, (size_t)axes->rank * sizeof *desc.shape);
    br_stream *stream;
    if (!context)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the context is NULL");
    BR_ARRAY_TRY(br_stream_create(context, &desc, &stream));
    return br_array_adopt(stream, axes);
}

br_array *br_array_from_bits(ir_type type, uint64_t bits) {
    return allocate((br_array){.type = type, .bits = bits});
}

static void release_contents(br_array *a) {
    br_stream_release(a->stream);
    free(a->message);
}

void br_array_release(br_array *a) {
    if (!a)
        return;
    release_contents(br_array_keep(a));
    free(a);
}

static br_array *copy(br_array *a) {
    BR_ARRAY_TRY(br_array_check(a));
    if (!a->stream)
        return allocate((br_array){.type = a->type, .is_weak = a->is_weak, .bits = a->bits});
    br_axes axes = br_array_axes(a);
    return br_array_relabel(a, &axes);
}

br_array *br_array_copy(br_array *a) {
    return BR_OPERATION(copy(a));
}

br_status br_array_assign(br_array *target, br_array *source) {
    BR_REQUIRE(target);
    if (target == source)
        return br_array_status(target);
    br_array *made = br_array_keep(br_array_copy(source));
    if (!made)
        return BR_FAIL_MEMORY();
    release_contents(target);
    br_array_lock();
    made->link = target->link;
    *target = *made;
    br_array_unlock();
    free(made);
    return br_array_status(target);
}

br_axes br_array_axes(const br_array *a) {
    if (!a->is_lent)
        return a->axes;
    br_axes axes = br_array_stream_axes(a, &(bool){false});
    return a->axes.rank == 0 && axes.rank == 1 && axes.extent[0] == 1 ? a->axes : axes;
}

static bool is_usable(const br_array *a) {
    return a && a->status == BR_OK;
}

br_context *br_array_context(const br_array *a) {
    return is_usable(a) ? br_stream_context(a->stream) : NULL;
}

const char *br_array_type(const br_array *a) {
    return is_usable(a) ? br_element_name(a->type) : NULL;
}

int br_array_rank(const br_array *a) {
    return is_usable(a) ? br_array_axes(a).rank : 0;
}

int64_t br_array_extent(const br_array *a, int axis) {
    br_axes axes = is_usable(a) ? br_array_axes(a) : (br_axes){0};
    if (axis < -axes.rank || axis >= axes.rank)
        return 0;
    return axes.extent[axis < 0 ? axis + axes.rank : axis];
}

int64_t br_array_count(const br_array *a) {
    br_axes axes = is_usable(a) ? br_array_axes(a) : br_flat_axes(0);
    return br_axes_count(&axes);
}

int64_t br_array_bytes(const br_array *a) {
    return is_usable(a) ? br_array_count(a) * br_ir_type_size(a->type) : 0;
}
