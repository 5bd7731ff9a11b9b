/* sorted_scatter.c: a scatter-fold for elements that a GPU's atomics cannot update well.
 *
 * A stable sort by index puts the elements that go to one place in a run. The first of a run takes
 * in what the target holds, a scan folds each run, and the last of a run stores the total. No node
 * depends on how long the runs are. Indices outside the target make one last run, which the scatter
 * output drops. */
#include "plan/adapters/draft.h"

#include "base/text.h"

/* An entry is an element's scalars, and then its key. */
static const ir_layout *entry_layout(br_draft *d) {
    br_arena *arena = d->b.arena;
    const ir_layout *type = d->blueprint.type, *key = d->blueprint.index;
    ir_scalar *scalars = BR_NEW(arena, ir_scalar, type->scalar_count + 1);
    for (int i = 0; i < type->scalar_count; i++)
        scalars[i] = type->scalars[i];
    int offset = (int)br_round_up(type->size, key->size);
    scalars[type->scalar_count] = (ir_scalar){key->scalars->memory, offset, ".key"};
    ir_layout *entry = BR_NEW(arena, ir_layout, 1);
    *entry = (ir_layout){type->name, br_format(arena, "%s by %s", type->signature, key->signature),
                         .alignment = (int)br_max(type->alignment, key->alignment),
                         .scalar_count = type->scalar_count + 1, .scalars = scalars};
    entry->size = (int)br_round_up(offset + key->size, entry->alignment);
    return entry;
}

/* `later` with `earlier` folded in before it, if they belong together. */
static ir_inst **join(br_draft *d, ir_inst *together, ir_inst **earlier, ir_inst **later,
                      ir_inst *key) {
    int count = d->blueprint.type->scalar_count;
    ir_inst **both = br_draft_combine(d, earlier, later);
    ir_inst **entry = BR_NEW(d->b.arena, ir_inst *, count + 1);
    for (int i = 0; i < count; i++)
        entry[i] = br_ir_ternary(&d->b, IR_SELECT, together, both[i], later[i]);
    entry[count] = key;
    return entry;
}

static int add_keys(br_draft *d) {
    int keys = br_draft_param(d, IR_PARAM_GATHER, "keys", d->blueprint.index);
    d->params.items[keys].rank = 1;
    return keys;
}

static void build_entries(br_draft *d) {
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "entry", entry_layout(d));
    int source = br_draft_param(d, IR_PARAM_INPUT, "source", d->blueprint.type);
    int target = br_draft_param(d, IR_PARAM_GATHER, "target", d->blueprint.type);
    int keys = add_keys(d), extents = br_draft_axes(d, "extents");
    ir_inst *index = br_draft_ordinal(d), *key = *br_draft_gather(d, keys, &index);
    ir_inst *is_first = br_draft_starts_run(d, keys, index);
    ir_inst **held = br_draft_gather(d, target, br_draft_unflatten(d, key, extents));
    br_draft_result(d, result, join(d, is_first, held, br_draft_read(d, source), key));
}

/* This is associative because the keys are sorted. */
static void build_scan(br_draft *d) {
    const ir_layout *entry = entry_layout(d);
    int input = br_draft_param(d, IR_PARAM_INPUT, "entry", entry);
    int total = br_draft_param(d, IR_PARAM_ACCUMULATOR, "total", entry);
    int key = entry->scalar_count - 1;
    d->kernel->is_reduction = true;
    d->kernel->pattern = IR_SCAN;
    ir_inst **later = br_draft_read(d, input), **earlier = br_draft_read(d, total);
    ir_inst *together = br_ir_binary(&d->b, IR_EQ, earlier[key], later[key]);
    br_draft_result(d, total, join(d, together, earlier, later, later[key]));
}

/* The input starts with the element's scalars. */
static void store_last(br_draft *d, const ir_layout *input) {
    int target = br_draft_param(d, IR_PARAM_SCATTER, "target", d->blueprint.type);
    ir_inst **last = br_draft_read(d, br_draft_param(d, IR_PARAM_INPUT, "last", input));
    int keys = add_keys(d), extents = br_draft_axes(d, "extents");
    ir_inst *count = br_draft_axis(d, br_draft_axes(d, "positions"), 0);
    ir_inst *index = br_draft_ordinal(d), *key = *br_draft_gather(d, keys, &index);
    br_ir_if(&d->b, br_draft_ends_run(d, keys, index, count));
    br_draft_scatter(d, target, br_draft_unflatten(d, key, extents), last);
    br_ir_end(&d->b);
}

static void build_store_totals(br_draft *d) {
    store_last(d, entry_layout(d));
}

static void build_store_elements(br_draft *d) {
    store_last(d, d->blueprint.type);
}

/* The keys and the source come out with rank 1. */
static br_status sort_by_index(br_recording *recording, const br_indices *indices,
                               const br_shape *target, br_value **keys, br_value **source) {
    br_sort_call call = {br_index_layout(br_is_wide(recording, target))->scalars->memory,
                         .values = {*source, .keeps_input = true},
                         .greatest_key = br_shape_count(target), .is_uncounted = true};
    BR_TRY(br_flatten(recording, indices, target, BR_END_OUTSIDE, &call.keys.input));
    BR_TRY(br_add_sort(recording, &call));
    *keys = call.keys.output;
    *source = call.values.output;
    return BR_OK;
}

static br_blueprint over_runs(const br_recording *recording, void (*build)(br_draft *d),
                              const char *label, const br_operator *op, const br_value *target,
                              const br_value *keys) {
    br_blueprint blueprint = br_operator_blueprint(op, build, label);
    blueprint.index = br_index_layout(br_is_wide(recording, &target->shape));
    blueprint.rank = br_rank_for(recording, &target->shape);
    blueprint.is_wide =
        br_is_wide(recording, &target->shape) || br_is_wide(recording, &keys->shape);
    return blueprint;
}

static br_status store_runs(br_recording *recording, br_node_role role, br_blueprint store,
                            br_value **target, br_value *keys, br_value *input) {
    br_slot slots[] = {
        {*target}, {input}, {keys}, {.constant = &(*target)->shape}, {.constant = &keys->shape}};
    BR_TRY(br_add_derived(recording, role, &store, &keys->shape, slots));
    *target = slots[0].written;
    return BR_OK;
}

br_status br_scatter_by_sorting(br_recording *recording, br_node_role role, const br_operator *op,
                                br_value **target, const br_indices *indices, br_value *source) {
    br_value *keys;
    if (op->kernel) /* failures name it, as those of a single scatter-fold do */
        recording->name = op->kernel->source->name;
    BR_TRY(sort_by_index(recording, indices, &(*target)->shape, &keys, &source));

    br_blueprint blueprint = over_runs(recording, build_entries, "entries", op, *target, keys);
    br_slot entries[] = {{0}, {source}, {*target}, {keys}, {.constant = &(*target)->shape}};
    BR_TRY(br_add_derived(recording, BR_ADAPTER, &blueprint, &keys->shape, entries));

    blueprint = over_runs(recording, build_scan, "scan_runs", op, *target, keys);
    br_slot scan[] = {{entries[0].written}, {0}};
    BR_TRY(br_add_derived(recording, role, &blueprint, &keys->shape, scan));

    blueprint = over_runs(recording, build_store_totals, "store_totals", op, *target, keys);
    return store_runs(recording, BR_ADAPTER, blueprint, target, keys, scan[1].written);
}

br_status br_assign_by_sorting(br_recording *recording, const ir_layout *type, br_value **target,
                               const br_indices *indices, br_value *source) {
    br_value *keys;
    BR_TRY(sort_by_index(recording, indices, &(*target)->shape, &keys, &source));
    br_blueprint store =
        over_runs(recording, build_store_elements, "assign", &(br_operator){type}, *target, keys);
    return store_runs(recording, BR_MAIN_NODE, store, target, keys, source);
}
