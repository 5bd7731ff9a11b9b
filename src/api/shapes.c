/* shapes.c: the shape of a call, and what it asks of each stream. */
#include "api/call.h"

#include <inttypes.h>
#include <stdio.h>

static const br_shape one_element = {{1, 1, 1, 1}};

int br_find_param(const br_kernel_call *c, ir_param_kind kind) {
    for (int i = 0; i < c->count; i++)
        if (c->params[i].kind == kind)
            return i;
    return -1;
}

static const br_shape *shape_at(const br_kernel_call *c, int index) {
    return br_stream_shape(br_call_stream(c, index));
}

typedef struct description {
    char text[3 * sizeof(br_phrase)];
} description;

/* "stream 'heights' for 'x' is <480, 640>" */
static description describe(const br_kernel_call *c, int index) {
    const br_stream *stream = br_call_stream(c, index);
    description said;
    snprintf(said.text, sizeof said.text, "%s for '%.100s' is %s", br_stream_phrase(stream).text,
             c->params[index].name, br_shape_phrase(stream).text);
    return said;
}

/* The call's shape */

static br_status check_count(const br_shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (!br_extend_size(&count, shape->extent[axis]))
            return BR_FAIL(BR_ERROR_LIMIT, "its shape %s passes the limit of 2^50 positions",
                           br_extents_phrase(shape, br_shape_rank(shape)).text);
    return BR_OK;
}

static void take_shape_of(br_kernel_call *c, int index) {
    c->whole = *shape_at(c, index);
    c->rank = br_call_stream(c, index)->contents.rank;
}

static br_status broadcast_inputs(br_kernel_call *c) {
    c->whole = one_element;
    for (int i = 0; i < c->count; i++) {
        if (c->params[i].kind != IR_PARAM_INPUT)
            continue;
        c->rank = (int)br_max(c->rank, br_call_stream(c, i)->contents.rank);
        for (int axis = 0; axis < BR_MAX_RANK; axis++) {
            int64_t *extent = &c->whole.extent[axis], own = shape_at(c, i)->extent[axis];
            *extent = *extent == 1 ? own : own == 1 ? *extent : br_max(*extent, own);
        }
    }
    return check_count(&c->whole);
}

static br_status find_whole(br_kernel_call *c) {
    int leader = br_find_param(c, IR_PARAM_OUTPUT);
    if (leader < 0 && br_find_param(c, IR_PARAM_INPUT) >= 0)
        return broadcast_inputs(c);
    if (leader < 0 && (leader = br_find_param(c, IR_PARAM_SCATTER)) < 0)
        return BR_FAIL(BR_ERROR_SHAPE, "it has no input or output that could give it a shape");
    take_shape_of(c, leader);
    return BR_OK;
}

static br_status read_range(br_kernel_call *c) {
    const int64_t *offset = c->range->offset, *size = c->range->size;
    bool has_size = size[0] || size[1] || size[2] || size[3];
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (br_min(offset[axis], size[axis]) < 0 || offset[axis] > BR_MAX_BYTES)
            return BR_FAIL(BR_ERROR_SHAPE,
                           "its range has the offset %" PRId64 " and the size %" PRId64
                           " in %c; both must be from 0 to 2^50",
                           offset[axis], size[axis], "xyzw"[axis]);
        c->box.origin[axis] = offset[axis];
        if (has_size)
            c->box.shape.extent[axis] = br_max(size[axis], 1);
    }
    return check_count(&c->box.shape);
}

/* Inputs are read at the positions that run, so they must reach that far. */
static br_status apply_range(br_kernel_call *c) {
    if (c->kernel->source->is_reduction || br_find_param(c, IR_PARAM_OUTPUT) >= 0 ||
        br_find_param(c, IR_PARAM_VOUT) >= 0)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "only a kernel whose outputs are all scatter outputs takes a range");
    BR_TRY(read_range(c));
    br_shape end;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        end.extent[axis] = c->box.origin[axis] + c->box.shape.extent[axis];
    int input = br_find_param(c, IR_PARAM_INPUT);
    if (input < 0)
        c->whole = end;
    else if (!br_box_contains(&(br_box){.shape = c->whole}, &c->box))
        return BR_FAIL(BR_ERROR_SHAPE, "its range reaches to %s, but %s",
                       br_extents_phrase(&end, (int)br_max(c->rank, br_shape_rank(&end))).text,
                       describe(c, input).text);
    return BR_OK;
}

/* Each stream */

static br_status check_indexed(const br_kernel_call *c, int index) {
    const ir_param *param = &c->params[index];
    const br_stream *stream = br_call_stream(c, index);
    bool gathers = param->kind == IR_PARAM_GATHER;
    if (br_shape_rank(shape_at(c, index)) > param->rank)
        return BR_FAIL(BR_ERROR_SHAPE, "'%s' is a %s of rank %d, but %s has the shape %s",
                       param->name, gathers ? "gather" : "scatter output", param->rank,
                       br_stream_phrase(stream).text, br_shape_phrase(stream).text);
    if (gathers && br_shape_count(shape_at(c, index)) == 0 && br_shape_count(&c->box.shape) > 0)
        return BR_FAIL(BR_ERROR_SHAPE, "'%s' gathers from %s, which is empty", param->name,
                       br_stream_phrase(stream).text);
    return BR_OK;
}

/* The old dialect takes any ratio for which its formula does not overflow. */
static bool can_resize(const br_kernel_call *c, int64_t from, int64_t to) {
    if (from == to || to == 0)
        return true;
    return from > 0 && (to % from == 0 || from % to == 0 ||
                        (c->kernel->source->is_brookgpu && from <= INT64_MAX / to));
}

static br_status check_input(const br_kernel_call *c, int index) {
    const br_shape *shape = shape_at(c, index);
    bool fits = br_shape_count(&c->whole) == 0 || br_shape_count(shape) > 0;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        fits &= can_resize(c, shape->extent[axis], c->whole.extent[axis]);
    if (fits)
        return BR_OK;
    int output = br_find_param(c, IR_PARAM_OUTPUT);
    const char *reason =
        br_shape_count(shape) ? "resizing needs a whole ratio on each axis" : "the input is empty";
    if (output >= 0)
        return BR_FAIL(BR_ERROR_SHAPE, "the shapes differ: %s, but %s; %s", describe(c, index).text,
                       describe(c, output).text, reason);
    return BR_FAIL(BR_ERROR_SHAPE, "the shapes differ: %s, but the inputs together are %s; %s",
                   describe(c, index).text, br_extents_phrase(&c->whole, c->rank).text, reason);
}

static br_status check_output(const br_kernel_call *c, int index) {
    if (br_shape_equal(shape_at(c, index), &c->whole))
        return BR_OK;
    return BR_FAIL(BR_ERROR_SHAPE, "the shapes differ: %s, but %s", describe(c, index).text,
                   describe(c, br_find_param(c, IR_PARAM_OUTPUT)).text);
}

static br_status check_vout(const br_kernel_call *c, int index) {
    const br_stream *stream = br_call_stream(c, index);
    if (!stream->parent && !stream->contents.wrap)
        return BR_OK;
    return BR_FAIL(BR_ERROR_SHAPE, "the vout '%s' gives its stream a new shape, but %s %s %s",
                   c->params[index].name, br_stream_phrase(stream).text,
                   stream->parent ? "has the fixed shape" : "wraps memory of shape",
                   br_shape_phrase(stream).text);
}

/* The old dialect pairs the axes of a target of lower rank from the slowest. */
static void align_target(br_kernel_call *c, const br_stream *target) {
    int missing = c->kernel->source->is_brookgpu ? c->rank - target->contents.rank : 0;
    c->folded = *br_stream_shape(target);
    for (int axis = 0; axis < BR_MAX_RANK && missing > 0; axis++)
        c->folded.extent[axis] =
            axis < missing ? 1 : br_stream_shape(target)->extent[axis - missing];
}

static br_status check_target(br_kernel_call *c, int index) {
    int input = br_find_param(c, IR_PARAM_INPUT);
    c->folded = one_element;
    if (br_call_stream(c, index))
        align_target(c, br_call_stream(c, index));
    if (br_shape_count(&c->whole) == 0 && br_shape_count(&c->folded) > 0)
        return BR_FAIL(BR_ERROR_SHAPE, "%s is empty, so there is nothing to reduce",
                       br_stream_phrase(br_call_stream(c, input)).text);
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t from = c->whole.extent[axis], to = c->folded.extent[axis];
        if (to ? from % to != 0 : from != 0)
            return BR_FAIL(BR_ERROR_SHAPE,
                           "the shapes differ: %s, but %s; each extent of a reduction's target "
                           "must divide the input's",
                           describe(c, input).text, describe(c, index).text);
    }
    return BR_OK;
}

static br_status check_written(const br_kernel_call *c, int index) {
    br_stream *stream = br_call_stream(c, index);
    BR_TRY(br_check_writable(stream));
    for (int i = 0; i < index; i++) {
        if (!br_is_written(&c->params[i]) || !br_streams_overlap(br_call_stream(c, i), stream))
            continue;
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s is given for two outputs, '%s' and '%s'%s",
                       br_stream_phrase(br_stream_owner(stream)).text, c->params[i].name,
                       c->params[index].name,
                       br_call_stream(c, i) == stream ? "" : ", whose domains overlap");
    }
    return BR_OK;
}

static br_status check_argument(br_kernel_call *c, int index) {
    br_stream *stream = br_call_stream(c, index);
    if (stream)
        BR_TRY(br_is_written(&c->params[index]) ? check_written(c, index)
                                                : br_check_readable(stream));
    switch (c->params[index].kind) {
    case IR_PARAM_INPUT: return check_input(c, index);
    case IR_PARAM_OUTPUT: return check_output(c, index);
    case IR_PARAM_GATHER:
    case IR_PARAM_SCATTER: return check_indexed(c, index);
    case IR_PARAM_VOUT: return check_vout(c, index);
    case IR_PARAM_ACCUMULATOR: return check_target(c, index);
    default: return BR_OK;
    }
}

br_status br_check_shapes(br_kernel_call *c) {
    BR_TRY(find_whole(c));
    c->box.shape = c->whole;
    if (c->range)
        BR_TRY(apply_range(c));
    for (int i = 0; i < c->count; i++)
        BR_TRY(check_argument(c, i));
    return BR_OK;
}
