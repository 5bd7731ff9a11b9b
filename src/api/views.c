/* views.c: the streams that have no elements of their own: views and iterators. */
#include "api/operation.h"
#include "base/float_mode.h"
#include "ir/eval.h"
#include "plan/storage.h"

#include <inttypes.h>
#include <string.h>

/* Bounds as br_stream_domain takes them. */
static br_phrase bounds_phrase(const int64_t *bounds, int rank) {
    br_shape reversed = {0};
    for (int axis = 0; axis < rank; axis++)
        reversed.extent[axis] = bounds[rank - 1 - axis];
    return br_extents_phrase(&reversed, rank);
}

static br_status find_box(const br_stream *parent, int rank, const int64_t *begin,
                          const int64_t *end, br_box *box) {
    if (rank != parent->contents.rank)
        return BR_FAIL(BR_ERROR_SHAPE, "the domain has rank %d, but %s is %s", rank,
                       br_stream_phrase(parent).text, br_shape_phrase(parent).text);
    *box = br_stream_box(parent);
    for (int axis = 0; axis < rank; axis++) {
        int64_t first = begin[rank - 1 - axis], past = end[rank - 1 - axis];
        if (first < 0 || past < first || past > box->shape.extent[axis])
            return BR_FAIL(BR_ERROR_SHAPE, "the domain from %s to %s %s %s, which is %s",
                           bounds_phrase(begin, rank).text, bounds_phrase(end, rank).text,
                           past < first ? "ends before it begins, in" : "is outside",
                           br_stream_phrase(parent).text, br_shape_phrase(parent).text);
        box->origin[axis] += first;
        box->shape.extent[axis] = past - first;
    }
    return BR_OK;
}

static br_status create_view(br_stream *parent, int rank, const int64_t *begin, const int64_t *end,
                             br_stream **view) {
    br_box box;
    br_status status = find_box(parent, rank, begin, end, &box);
    if (status != BR_OK) {
        BR_TRY(br_stream_failure(parent));
        return status;
    }
    BR_TRY(br_stream_add(parent, &box.shape, parent->label, view));
    memcpy((*view)->origin, box.origin, sizeof box.origin);
    (*view)->parent = br_stream_owner(parent);
    (*view)->parent->references++;
    return BR_OK;
}

br_status br_stream_domain(br_stream *parent, int rank, const int64_t *begin, const int64_t *end,
                           br_stream **view) {
    BR_REQUIRE(view);
    *view = NULL;
    BR_REQUIRE(parent);
    BR_REQUIRE(begin);
    BR_REQUIRE(end);
    BR_RETURN_LOCKED(parent->context, create_view(parent, rank, begin, end, view));
}

br_status br_check_readable(br_stream *stream) {
    if (!stream->parent)
        return BR_OK;
    br_box box = br_stream_box(stream), whole = br_whole_box(stream->parent->contents.value);
    if (br_box_contains(&whole, &box))
        return BR_OK;
    br_shape begin, end;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        begin.extent[axis] = box.origin[axis];
        end.extent[axis] = box.origin[axis] + box.shape.extent[axis];
    }
    return BR_FAIL(BR_ERROR_SHAPE, "the domain from %s to %s is outside %s, which is now %s",
                   br_extents_phrase(&begin, stream->contents.rank).text,
                   br_extents_phrase(&end, stream->contents.rank).text,
                   br_stream_phrase(stream->parent).text, br_shape_phrase(stream->parent).text);
}

br_status br_check_writable(br_stream *stream) {
    if (br_stream_owner(stream)->is_iterator)
        return BR_FAIL(BR_ERROR_TYPE, "%s is an iterator, which cannot be written",
                       br_stream_phrase(br_stream_owner(stream)).text);
    const char *read_only = br_stream_owner(stream)->contents.read_only;
    if (read_only)
        return BR_FAIL(BR_ERROR_TYPE, "%s cannot be written: it %s",
                       br_stream_phrase(br_stream_owner(stream)).text, read_only);
    return br_check_readable(stream);
}

bool br_streams_overlap(br_stream *a, br_stream *b) {
    if (a == b || br_stream_owner(a) != br_stream_owner(b))
        return a == b;
    br_box first = br_stream_box(a), second = br_stream_box(b), common;
    return br_box_intersect(&first, &second, &common);
}

static br_status check_iterator(const br_stream *stream, size_t size) {
    const ir_layout *type = stream->type;
    int rank = stream->contents.rank;
    if (!br_is_numeric(type) || !ir_is_float(type->scalars->memory))
        return BR_FAIL(BR_ERROR_TYPE,
                       "%s holds '%s', but an iterator holds float or double, or a vector of them",
                       br_stream_phrase(stream).text, type->name);
    if (rank > 1 && type->scalar_count != rank)
        return BR_FAIL(
            BR_ERROR_TYPE,
            "%s is an iterator of shape %s, which needs a vector of %d, but it holds '%s'",
            br_stream_phrase(stream).text, br_shape_phrase(stream).text, rank, type->name);
    if (size != (size_t)type->size)
        return BR_FAIL(BR_ERROR_TYPE, "%s holds '%s' of %d bytes, but its bounds have %zu",
                       br_stream_phrase(stream).text, type->name, type->size, size);
    return BR_OK;
}

static void read_bound(const ir_layout *type, const char *element, double *bound) {
    br_float_mode hosts = br_enter_ieee_mode();
    for (int i = 0; i < type->scalar_count; i++) {
        ir_type memory = type->scalars[i].memory;
        uint64_t bits = br_ir_read_scalar(memory, element + type->scalars[i].offset);
        bound[i] = ir_to_f64(br_ir_eval_convert(IR_F64, memory, bits));
    }
    br_leave_ieee_mode(&hosts);
}

static br_status create_iterator(br_context *context, const br_stream_desc *desc, const void *low,
                                 const void *high, size_t size, br_stream **stream) {
    br_stream *made;
    BR_TRY(br_stream_create_locked(context, desc, &made));
    br_status status = check_iterator(made, size);
    if (status != BR_OK) {
        br_stream_release_locked(made);
        return status;
    }
    made->is_iterator = true;
    read_bound(made->type, low, made->iterator.low);
    read_bound(made->type, high, made->iterator.high);
    *stream = made;
    return BR_OK;
}

br_status br_stream_iterator(br_context *context, const br_stream_desc *desc, const void *low,
                             const void *high, size_t size, br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    BR_REQUIRE(desc);
    BR_REQUIRE(low);
    BR_REQUIRE(high);
    BR_RETURN_LOCKED(context, create_iterator(context, desc, low, high, size, stream));
}
