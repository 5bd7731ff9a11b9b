/* calls.c: calls that between them reach every form of plan/general.h. They cost no memory, so the
 * shapes are simply ones on either side of each choice that the planner makes. */
#include "cli/module/module.h"

#include "api/operation.h"
#include "host/walk.h"
#include "plan/resident.h"

#include <string.h>

enum { FEW = 64, MANY = 1 << 24, PIECES = 3 };

typedef struct caller {
    br_arena *arena;
    br_context *context;
    br_module *module;
    unsigned operations;
    BR_LIST(const ir_layout *) types;
    BR_LIST(br_stream *) streams; /* made since the last settle */
    br_status status;             /* the first failure; after it nothing more is done */
} caller;

#define CALL(c, call) ((c)->status = (c)->status == BR_OK ? (call) : (c)->status)

static br_stream *keep(caller *c, br_stream *stream) {
    if (stream)
        BR_PUSH(c->arena, &c->streams, stream);
    return stream;
}

static br_stream *grid_of(caller *c, const ir_layout *type, int64_t rows, int64_t columns) {
    br_stream *made = NULL;
    br_stream model = {.context = c->context, .type = type, .contents.rank = rows > 1 ? 2 : 1};
    CALL(c, br_stream_add(&model, &(br_shape){{columns, rows, 1, 1}}, "", &made));
    return keep(c, made);
}

static br_stream *line_of(caller *c, const ir_layout *type, int64_t count) {
    return grid_of(c, type, 1, count);
}

static void settle(caller *c) {
    CALL(c, br_context_sync(c->context));
    while (c->streams.count > 0)
        br_stream_release(c->streams.items[--c->streams.count]);
}

/* Kernels */

/* The extents of a call, and of a reduction's target. */
typedef struct extents {
    int64_t rows, columns, target_rows, target_columns;
    bool resizes; /* the first input whose position is asked for */
} extents;

static br_arg argument_for(caller *c, const br_kernel *kernel, int index, const extents *e) {
    const ir_param *param = &kernel->source->params[index];
    if (param->kind == IR_PARAM_CONSTANT)
        return br_arg_data(BR_NEW(c->arena, char, param->type->size), (size_t)param->type->size);
    if (param->kind == IR_PARAM_ACCUMULATOR)
        return br_arg_stream(grid_of(c, param->type, e->target_rows, e->target_columns));
    if (param->rank > 0)
        return br_arg_stream(line_of(c, param->type, e->columns));
    bool is_resized = e->resizes && br_located_input(kernel, index) == 0;
    return br_arg_stream(grid_of(c, param->type, e->rows, is_resized ? 1 : e->columns));
}

static void call_kernel(caller *c, br_kernel *kernel, extents e, const br_call_desc *range) {
    br_arg args[IR_MAX_PARAMS];
    for (int i = 0; i < kernel->source->param_count; i++)
        args[i] = argument_for(c, kernel, i, &e);
    CALL(c, br_call_with(kernel, range, args, (size_t)kernel->source->param_count));
    settle(c);
}

static void call_map(caller *c, br_kernel *kernel) {
    int64_t group = br_max(kernel->source->group_size, 1);
    extents plain = {1, FEW * group};
    call_kernel(c, kernel, plain, NULL);
    c->context->settings.debug.wide_index = true;
    call_kernel(c, kernel, plain, NULL);
    c->context->settings.debug.wide_index = false;
    if (kernel->source->param_count == IR_MAX_PARAMS) /* it has no room for a placement */
        return;
    if (br_takes_range(kernel->source))
        call_kernel(c, kernel, plain, &(br_call_desc){.offset = {group}, .size = {group}});
    else if (kernel->located_inputs.count > 0)
        call_kernel(c, kernel, (extents){1, FEW * group, .resizes = true}, NULL);
}

/* Rows of each length that a GPU has a team for, few columns and many, and those in steps and
 * in bands. */
static void call_reduction(caller *c, br_kernel *kernel) {
    call_kernel(c, kernel, (extents){1, FEW, 1, 1}, NULL);
    for (int64_t length = 4; length <= 128; length *= 2)
        call_kernel(c, kernel, (extents){FEW, length, FEW, 1}, NULL);
    call_kernel(c, kernel, (extents){2, 2, 1, 2}, NULL);
    extents columns = {MANY / FEW, FEW, 1, FEW};
    call_kernel(c, kernel, columns, NULL);
    c->context->settings.debug.pieces = PIECES;
    call_kernel(c, kernel, columns, NULL);
    call_kernel(c, kernel, (extents){16, 3, 1, 3}, NULL);
    call_kernel(c, kernel, (extents){4, MANY / 4, 1, MANY / 4}, NULL);
    c->context->settings.debug.pieces = 0;
}

static void plan_block_kernel(caller *c, const br_kernel *kernel) {
    br_graph *graph = &c->context->graph;
    br_resident *resident = NULL;
    br_grid_plan *plan;
    CALL(c, br_resident_for(graph, c->module, &resident));
    CALL(c, br_grid_plan_for(graph, resident, kernel, (uint32_t[]){1, 1, 1}, &plan));
}

/* Brook's own operations */

static void sample(caller *c, const ir_layout *type, int64_t from, int64_t to) {
    br_operation op;
    br_value *value;
    br_stream *source = line_of(c, type, from), *target = line_of(c, type, to);
    if (c->status != BR_OK)
        return;
    br_operation_begin(&op, c->context, "resize");
    CALL(c, br_operation_read(&op, source, br_stream_shape(target), &value));
    CALL(c, br_operation_write(&op, target, value));
    c->status = br_operation_end(&op, c->status);
}

static void update_and_reshape(caller *c, const ir_layout *type) {
    br_operation op;
    br_stream *part = line_of(c, type, 2), *target = grid_of(c, type, 2, FEW / 2);
    br_stream *whole = line_of(c, type, FEW);
    if (c->status != BR_OK)
        return;
    br_value *value = whole->contents.value;
    br_operation_begin(&op, c->context, "view");
    CALL(c, br_update(&op.recording, type, &value, &(br_box){.shape = *br_stream_shape(part)},
                      part->contents.value));
    CALL(c, br_reshape(&op.recording, type, &value, br_stream_shape(target)));
    CALL(c, br_operation_write(&op, target, value));
    c->status = br_operation_end(&op, c->status);
}

static void iterate(caller *c, const ir_layout *type, int rank) {
    br_operation op;
    br_value *value;
    br_stream *target = line_of(c, type, FEW);
    if (c->status != BR_OK)
        return;
    br_operation_begin(&op, c->context, "iterator");
    CALL(c,
         br_iterate(&op.recording, type, &(br_iterator){0}, rank, br_stream_shape(target), &value));
    CALL(c, br_operation_write(&op, target, value));
    c->status = br_operation_end(&op, c->status);
}

static void use_views(caller *c, const ir_layout *type) {
    sample(c, type, 1, FEW);
    sample(c, type, 2, FEW);
    update_and_reshape(c, type);
    if (br_is_numeric(type) && ir_is_float(type->scalars->memory)) {
        iterate(c, type, 1);
        iterate(c, type, type->scalar_count);
    }
    settle(c);
}

static void scan(caller *c, const ir_layout *type, const br_op_desc *op) {
    for (int pieces = 0; pieces <= PIECES; pieces += PIECES) {
        c->context->settings.debug.pieces = pieces;
        CALL(c, br_stream_scan(line_of(c, type, MANY), line_of(c, type, MANY), op));
        CALL(c, br_stream_scan_exclusive(line_of(c, type, MANY), line_of(c, type, MANY), op,
                                         BR_NEW(c->arena, char, type->size), (size_t)type->size));
        settle(c);
    }
    c->context->settings.debug.pieces = 0;
}

/* Straight into the target, through copies of it, and by sorting, which ends with a scan. */
static void scatter(caller *c, const ir_layout *type, const br_op_desc *op) {
    static const struct {
        int64_t count, bins;
        int pieces;
    } cases[] = {{FEW, MANY}, {MANY, 1}, {MANY, MANY}, {MANY, MANY, PIECES}};
    bool is_old = op->kernel && op->kernel->source->is_brookgpu;
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        int64_t count = cases[i].count, bins = is_old ? count : cases[i].bins;
        c->context->settings.debug.pieces = cases[i].pieces;
        CALL(c, br_stream_scatter(line_of(c, type, bins),
                                  line_of(c, br_ir_builtin_layout("int"), count),
                                  line_of(c, type, count), op));
        settle(c);
    }
    c->context->settings.debug.pieces = 0;
}

/* One that updates has a scan too. */
static void gather(caller *c, const ir_layout *type, const br_op_desc *op) {
    for (int pieces = 0; pieces <= PIECES; pieces += PIECES) {
        c->context->settings.debug.pieces = pieces;
        CALL(c,
             br_stream_gather(line_of(c, type, MANY), line_of(c, br_ir_builtin_layout("int"), MANY),
                              line_of(c, type, FEW), op));
        settle(c);
    }
    c->context->settings.debug.pieces = 0;
}

static void use_operator(caller *c, const ir_layout *type, br_op_desc op) {
    if (c->operations & BR_SCANS)
        scan(c, type, &op);
    if (c->operations & BR_SCATTERS)
        scatter(c, type, &op);
    if (c->operations & BR_GATHERS && op.kernel)
        gather(c, type, &op);
}

/* The nodes that depend on the type of an index do not depend on what it points to. */
static void use_as_index(caller *c, const ir_layout *type) {
    br_operation op;
    br_stream *index = line_of(c, type, FEW);
    br_stream *target = line_of(c, br_ir_builtin_layout("long"), FEW);
    for (br_outside outside = BR_DROP_OUTSIDE; outside <= BR_END_OUTSIDE && c->status == BR_OK;
         outside++) {
        br_indices indices = {index->contents.value, br_ir_builtin_layout(type->signature), 1};
        br_value *value;
        br_operation_begin(&op, c->context, "index");
        CALL(c, br_flatten(&op.recording, &indices, br_stream_shape(target), outside, &value));
        CALL(c, br_fetch(&op.recording, BR_ADAPTER, target->type, &indices, &value));
        CALL(c, br_operation_write(&op, target, value));
        c->status = br_operation_end(&op, c->status);
        CALL(c, br_context_sync(c->context));
    }
    settle(c);
}

/* In one tile and in many. */
static void sort(caller *c, const ir_layout *type, bool has_values) {
    for (int64_t count = FEW; count <= MANY; count *= MANY / FEW) {
        br_sort_desc desc = {.values = has_values ? line_of(c, type, count) : NULL};
        CALL(c, br_stream_sort(line_of(c, type, count), &desc));
        settle(c);
    }
}

static void use_type(caller *c, const ir_layout *type) {
    bool has_arithmetic = br_is_numeric(type) || br_is_fixed(type);
    static const br_builtin_op arithmetic[] = {BR_OP_ADD, BR_OP_MUL, BR_OP_MIN, BR_OP_MAX};
    if (c->operations & BR_VIEWS)
        use_views(c, type);
    for (size_t i = 0; i < BR_COUNTOF(arithmetic) && has_arithmetic; i++)
        use_operator(c, type, (br_op_desc){.builtin = arithmetic[i]});
    if (c->operations & BR_SCATTERS)
        scatter(c, type, &(br_op_desc){.builtin = BR_OP_ASSIGN});
    if (c->operations & BR_GATHERS)
        gather(c, type, &(br_op_desc){.builtin = BR_OP_FETCH});
    if (c->operations & BR_GATHERS && has_arithmetic)
        gather(c, type, &(br_op_desc){.builtin = BR_OP_INC});
    if (c->operations & (BR_SCATTERS | BR_GATHERS) && br_is_numeric(type))
        use_as_index(c, type);
    if (c->operations & BR_SORTS && br_ir_builtin_layout(type->signature) &&
        type->scalar_count == 1) {
        sort(c, type, false);
        sort(c, type, true);
    }
}

/* The module's types */

static void add_type(caller *c, const ir_layout *type) {
    for (size_t i = 0; i < c->types.count && type; i++)
        if (br_same_layout(c->types.items[i], type))
            return;
    if (type)
        BR_PUSH(c->arena, &c->types, type);
}

/* NULL if it is another file's. */
static const ir_layout *find_type(const br_module *module, const char *name) {
    for (size_t i = 0; i < module->types.count; i++)
        if (strcmp(module->types.items[i].name, name) == 0)
            return module->types.items[i].layout;
    return br_ir_builtin_layout(name);
}

static void use_kernel(caller *c, br_kernel *kernel) {
    const ir_kernel *source = kernel->source;
    for (int i = 0; i < source->param_count; i++) {
        const ir_param *param = &source->params[i];
        add_type(c, param->kind == IR_PARAM_CONSTANT ? param->pointee : param->type);
    }
    if (source->is_block)
        plan_block_kernel(c, kernel);
    else if (source->is_reduction)
        call_reduction(c, kernel);
    else
        call_map(c, kernel);
    if (source->is_reduction && source->param_count == 2)
        use_operator(c, source->params->type, (br_op_desc){.kernel = kernel});
}

br_status br_make_every_call(br_arena *arena, br_context *context, const br_ahead *ahead,
                             br_module *module) {
    caller c = {arena, context, module, ahead->operations};
    for (size_t i = 0; i < module->kernels.count; i++)
        use_kernel(&c, &module->kernels.items[i]);
    for (size_t i = 0; i < ahead->types.count; i++)
        add_type(&c, find_type(module, ahead->types.items[i]));
    for (size_t i = 0; i < c.types.count; i++)
        use_type(&c, c.types.items[i]);
    if (c.types.count > 0 &&
        c.operations & (BR_SCATTERS | BR_GATHERS)) /* they sort their indices */
        sort(&c, br_ir_builtin_layout("long"), true);
    return c.status;
}
