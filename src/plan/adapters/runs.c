/* runs.c: fetch-and-update, in parallel and with the result of visiting the positions in order.
 *
 * A stable sort by index puts the positions that name one element in a run, in their order. The
 * first of a run then walks it, applying the operator at each step. Adding 1 mostly needs no walk,
 * since a position's result follows from its place in the run. */
#include "plan/adapters/draft.h"

/* The parameters of a kernel over the sorted positions, and what one position knows. */
typedef struct visit {
    int fetched, updated, keys, ordinals;
    ir_inst *index, *count, *key; /* its own place, the number of places, and what it names */
    ir_inst **first;              /* that element, before the call */
} visit;

static void build_starts(br_draft *d) {
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "start", br_index_layout(d->blueprint.is_wide));
    int keys = br_draft_param(d, IR_PARAM_GATHER, "keys", d->blueprint.index);
    ir_inst *index = br_draft_ordinal(d), *zero = br_ir_int(&d->b, index->type, 0);
    ir_inst *start =
        br_ir_ternary(&d->b, IR_SELECT, br_draft_starts_run(d, keys, index), index, zero);
    br_draft_result(d, result, &start);
}

static visit begin_visit(br_draft *d) {
    const ir_layout *type = d->blueprint.type;
    visit v;
    v.fetched = br_draft_param(d, IR_PARAM_SCATTER, "fetched", type);
    v.updated = br_draft_param(d, IR_PARAM_SCATTER, "updated", type);
    int first = br_draft_param(d, IR_PARAM_INPUT, "first", type);
    v.keys = br_draft_param(d, IR_PARAM_GATHER, "keys", d->blueprint.index);
    v.ordinals =
        br_draft_param(d, IR_PARAM_GATHER, "ordinals", br_index_layout(d->blueprint.is_wide));
    v.count = br_draft_axis(d, br_draft_axes(d, "extents"), 0);
    v.index = br_draft_ordinal(d);
    v.key = *br_draft_gather(d, v.keys, &v.index);
    v.first = br_draft_read(d, first);
    return v;
}

static void deliver(br_draft *d, const visit *v, ir_inst *index, ir_inst *const *element) {
    ir_inst *position = br_ir_with_int(&d->b, IR_SUB, *br_draft_gather(d, v->ordinals, &index), 1);
    br_draft_scatter(d, v->fetched, &position, element);
}

static ir_inst **next_element(br_draft *d, ir_inst **element) {
    const ir_layout *type = d->blueprint.type;
    if (d->blueprint.parent)
        return br_draft_combine(d, element, element);
    ir_inst **next = br_draft_element(d, type);
    for (int i = 0; i < type->scalar_count; i++)
        next[i] = br_ir_with_int(&d->b, IR_ADD, element[i], 1);
    return next;
}

static void walk_run(br_draft *d, const visit *v) {
    ir_builder *b = &d->b;
    const ir_layout *type = d->blueprint.type;
    ir_inst **vars = br_draft_element(d, type), **element = br_draft_element(d, type);
    br_ir_if(b, br_draft_starts_run(d, v->keys, v->index));
    for (int i = 0; i < type->scalar_count; i++)
        vars[i] = br_ir_var(b, "current", v->first[i]);
    ir_inst *place = br_ir_var(b, "place", v->index), *loop = br_ir_loop(b);
    ir_inst *index = br_ir_get(b, place);
    for (int i = 0; i < type->scalar_count; i++)
        element[i] = br_ir_get(b, vars[i]);
    deliver(d, v, index, element);
    ir_inst **next = next_element(d, element);
    for (int i = 0; i < type->scalar_count; i++)
        br_ir_set(b, vars[i], next[i]);
    br_ir_break_if(b, br_draft_ends_run(d, v->keys, index, v->count), loop);
    br_ir_set(b, place, br_ir_with_int(b, IR_ADD, index, 1));
    br_ir_end(b);
    for (int i = 0; i < type->scalar_count; i++)
        element[i] = br_ir_get(b, vars[i]);
    br_draft_scatter(d, v->updated, &v->key, element);
    br_ir_end(b);
}

static void build_walk(br_draft *d) {
    visit v = begin_visit(d);
    walk_run(d, &v);
}

/* From here up, adding 1 changes nothing. */
static ir_inst *counting_limit(ir_builder *b, ir_type type) {
    return br_ir_real(b, type, type == IR_F32 ? 0x1p24 : 0x1p53);
}

/* Whether adding 1 to x, up to `count` times, never rounds but at the limit. That holds if x is
 * whole, or if its fraction survives in x + count, which the two differences show. */
static ir_inst *counts_exactly(ir_builder *b, ir_inst *x, ir_inst *count) {
    count = br_ir_convert(b, x->type, count);
    ir_inst *sum = br_ir_binary(b, IR_ADD, x, count);
    ir_inst *keeps_x = br_ir_binary(b, IR_EQ, br_ir_binary(b, IR_SUB, sum, count), x);
    ir_inst *keeps_count = br_ir_binary(b, IR_EQ, br_ir_binary(b, IR_SUB, sum, x), count);
    ir_inst *is_whole = br_ir_binary(b, IR_EQ, br_ir_unary(b, IR_FLOOR, x), x);
    ir_inst *is_exact =
        br_ir_binary(b, IR_OR, is_whole, br_ir_binary(b, IR_AND, keeps_x, keeps_count));
    ir_inst *size = br_ir_unary(b, IR_ABS, x);
    return br_ir_binary(b, IR_AND, is_exact,
                        br_ir_binary(b, IR_LE, size, counting_limit(b, x->type)));
}

/* x after adding 1 to it once or more. */
static ir_inst *count_up(ir_builder *b, const ir_layout *type, ir_inst *x, ir_inst *steps) {
    ir_type memory = type->scalars->memory;
    if (br_is_fixed(type))
        return br_ir_int(b, x->type, br_fixed_one(memory));
    ir_type wide = ir_is_float(memory) ? IR_F64 : x->type;
    x = br_ir_convert(b, wide, x);
    x = br_ir_convert(b, memory, br_ir_binary(b, IR_ADD, x, br_ir_convert(b, wide, steps)));
    return ir_is_float(memory) ? br_ir_binary(b, IR_MIN, x, counting_limit(b, memory)) : x;
}

static ir_inst **counted(br_draft *d, const visit *v, ir_inst *steps) {
    const ir_layout *type = d->blueprint.type;
    ir_inst **element = br_draft_element(d, type);
    ir_inst *is_first = br_ir_with_int(&d->b, IR_EQ, steps, 0); /* adding 0 would change -0 */
    for (int i = 0; i < type->scalar_count; i++)
        element[i] = br_ir_ternary(&d->b, IR_SELECT, is_first, v->first[i],
                                   count_up(&d->b, type, v->first[i], steps));
    return element;
}

static void count_in_run(br_draft *d, const visit *v, ir_inst *start) {
    ir_inst *steps = br_ir_binary(&d->b, IR_SUB, v->index, start);
    deliver(d, v, v->index, counted(d, v, steps));
    br_ir_if(&d->b, br_draft_ends_run(d, v->keys, v->index, v->count));
    br_draft_scatter(d, v->updated, &v->key,
                     counted(d, v, br_ir_with_int(&d->b, IR_ADD, steps, 1)));
    br_ir_end(&d->b);
}

static void build_count(br_draft *d) {
    const ir_layout *type = d->blueprint.type;
    visit v = begin_visit(d);
    ir_inst *start = *br_draft_read(
        d, br_draft_param(d, IR_PARAM_INPUT, "start", br_index_layout(d->blueprint.is_wide)));
    if (!ir_is_float(type->scalars->memory)) {
        count_in_run(d, &v, start);
        return;
    }
    ir_inst *is_exact = br_ir_int(&d->b, IR_BOOL, true);
    for (int i = 0; i < type->scalar_count; i++)
        is_exact =
            br_ir_binary(&d->b, IR_AND, is_exact, counts_exactly(&d->b, v.first[i], v.count));
    ir_inst *branch = br_ir_if(&d->b, is_exact);
    count_in_run(d, &v, start);
    br_ir_else(&d->b, branch);
    walk_run(d, &v);
    br_ir_end(&d->b);
}

typedef struct runs {
    br_shape line; /* of rank 1, with a place for each position */
    const ir_layout *key_type;
    br_value *keys, *ordinals;
} runs;

static br_status sort_positions(br_recording *recording, const br_indices *indices,
                                const br_shape *source, runs *sorted) {
    sorted->line = (br_shape){{br_shape_count(&indices->value->shape), 1, 1, 1}};
    sorted->key_type = br_index_layout(br_is_wide(recording, source));
    br_sort_call call = {sorted->key_type->scalars->memory, .greatest_key = br_shape_count(source)};
    BR_TRY(br_flatten(recording, indices, source, BR_CLAMP_OUTSIDE, &call.keys.input));
    BR_TRY(br_ordinals(recording, &indices->value->shape, &call.values.input));
    BR_TRY(br_add_sort(recording, &call));
    sorted->keys = call.keys.output;
    sorted->ordinals = call.values.output;
    return BR_OK;
}

/* For each sorted position, where its run starts. */
static br_status find_starts(br_recording *recording, const runs *sorted, br_value **starts) {
    br_blueprint blueprint = {build_starts, "starts", .index = sorted->key_type, .rank = 1,
                              .is_wide = br_is_wide(recording, &sorted->line)};
    br_slot slots[] = {{0}, {sorted->keys}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &blueprint, &sorted->line, slots));
    *starts = slots[0].written;
    br_operator latest = {br_index_layout(blueprint.is_wide), .op = IR_MAX};
    return br_add_scan(recording, BR_ADAPTER, &latest, NULL, starts);
}

/* The sort counts as the launch. */
br_status br_fetch_and_update(br_recording *recording, const br_operator *op,
                              const br_indices *indices, br_value **source, br_value **fetched) {
    br_shape shape = (*source)->shape, line = {{br_shape_count(&shape), 1, 1, 1}};
    runs sorted;
    br_value *starts = NULL;
    BR_TRY(sort_positions(recording, indices, &shape, &sorted));
    if (!op->kernel)
        BR_TRY(find_starts(recording, &sorted, &starts));
    BR_TRY(br_reshape(recording, op->type, source, &line));
    BR_TRY(br_recording_value(recording, &sorted.line, op->type->size, fetched));
    /* In a node of its own, so that a large source can be updated in place. */
    br_value *firsts = *source;
    br_indices keys = {.value = sorted.keys, .type = sorted.key_type, .rank = 1};
    BR_TRY(br_fetch(recording, BR_ADAPTER, op->type, &keys, &firsts));

    br_blueprint blueprint =
        br_operator_blueprint(op, op->kernel ? build_walk : build_count, "fetch_and_update");
    blueprint.index = sorted.key_type;
    blueprint.rank = 1;
    blueprint.is_wide = br_is_wide(recording, &sorted.line);
    br_slot slots[] = {{*fetched},    {*source},         {firsts},
                       {sorted.keys}, {sorted.ordinals}, {.constant = &sorted.line},
                       {starts}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &blueprint, &sorted.line, slots));
    *fetched = slots[0].written;
    *source = slots[1].written;
    BR_TRY(br_reshape(recording, op->type, fetched, &indices->value->shape));
    return br_reshape(recording, op->type, source, &shape);
}
