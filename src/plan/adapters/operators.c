/* operators.c: the kernels that an operator gives: scans, scatter-folds and a plain map. */
#include "plan/adapters/draft.h"

#include "lower/lower.h"
#include "plan/ranks/ranks.h"

static void build_pattern(br_draft *d, ir_pattern pattern) {
    int input = br_draft_param(d, IR_PARAM_INPUT, "source", d->blueprint.type);
    int accumulator = br_draft_param(d, IR_PARAM_ACCUMULATOR, "target", d->blueprint.type);
    d->kernel->is_reduction = true;
    d->kernel->pattern = pattern;
    d->params.items[accumulator].reads_previous = pattern == IR_SCATTER_FOLD;
    ir_inst **later = br_draft_read(d, input);
    br_draft_result(d, accumulator, br_draft_combine(d, br_draft_read(d, accumulator), later));
}

static void build_scan(br_draft *d) {
    build_pattern(d, IR_SCAN);
}

static void build_exclusive_scan(br_draft *d) {
    build_pattern(d, IR_SCAN_EXCLUSIVE);
    br_draft_param(d, IR_PARAM_CONSTANT, "first", d->blueprint.type);
}

br_status br_add_scan(br_recording *recording, br_node_role role, const br_operator *op,
                      const void *first, br_value **value) {
    br_blueprint scan =
        br_operator_blueprint(op, first ? build_exclusive_scan : build_scan, "scan");
    br_slot slots[] = {{*value}, {0}, {.constant = first}};
    BR_TRY(br_add_derived(recording, role, &scan, &(*value)->shape, slots));
    *value = slots[1].written;
    return BR_OK;
}

static void build_scatter_fold(br_draft *d) {
    build_pattern(d, IR_SCATTER_FOLD);
    br_draft_param(d, IR_PARAM_INPUT, "index", br_index_layout(d->blueprint.is_wide));
}

br_status br_can_scatter_fold(br_recording *recording, const br_operator *op,
                              const br_value *target, const br_value *indices, bool *can) {
    const br_target *device = br_planning_target(recording->graph);
    *can = device->kind != BR_TARGET_GPU;
    if (*can)
        return BR_OK;
    br_kernel *fold;
    BR_TRY(br_recording_derive(recording, br_operator_blueprint(op, build_scatter_fold, "scatter"),
                               &fold));
    *can = br_gpu_can_scatter(device, &(br_group_call){&fold->simplified, &fold->summary},
                              br_shape_count(&indices->shape), br_shape_count(&target->shape));
    return BR_OK;
}

br_status br_scatter_fold(br_recording *recording, br_node_role role, const br_operator *op,
                          br_value **target, br_value *flat, br_value *source) {
    br_blueprint fold = br_operator_blueprint(op, build_scatter_fold, "scatter");
    fold.is_wide = flat->element_size == sizeof(int64_t);
    br_slot slots[] = {{source}, {*target}, {flat}};
    BR_TRY(br_add_derived(recording, role, &fold, &source->shape, slots));
    *target = slots[1].written;
    return BR_OK;
}

static void build_fold_each(br_draft *d) {
    const ir_layout *type = d->blueprint.type;
    int result = br_draft_param(d, IR_PARAM_OUTPUT, "folded", type);
    ir_inst **earlier = br_draft_read(d, br_draft_param(d, IR_PARAM_INPUT, "target", type));
    ir_inst **later = br_draft_read(d, br_draft_param(d, IR_PARAM_INPUT, "source", type));
    br_draft_result(d, result, br_draft_combine(d, earlier, later));
}

br_status br_fold_each(br_recording *recording, const br_operator *op, br_value **target,
                       br_value *source) {
    br_blueprint fold = br_operator_blueprint(op, build_fold_each, NULL);
    br_slot slots[] = {{0}, {*target}, {source}};
    BR_TRY(br_add_derived(recording, BR_MAIN_NODE, &fold, &source->shape, slots));
    *target = slots[0].written;
    return BR_OK;
}
