/* serial.c: what has no vector form, atomics and printing, as a loop over the running lanes. */
#include "lower/lanes.h"

ir_inst *br_lane_bits(br_gang *gang, ir_inst *mask) {
    if (!mask)
        return br_ir_int(&gang->b, IR_U64, (int64_t)(UINT64_MAX >> (64 - gang->lanes)));
    return br_ir_emit(
        &gang->b, &(ir_inst){.op = IR_LANE_BITS, .type = IR_U64, .arg_count = 1, .args = {mask}});
}

static ir_inst *lane_array(br_gang *gang, ir_type type) {
    return br_ir_array(&gang->b, "lanes",
                       (ir_array){.space = IR_SHARED, .element = type, .count = gang->lanes});
}

/* Stores a varying value in the array, or with none loads the array as one. */
static ir_inst *move_whole(br_gang *gang, ir_inst *array, ir_inst *value) {
    ir_type type = array->array.element;
    ir_inst model = {.op = value ? IR_STORE : IR_LOAD,
                     .type = value ? IR_VOID : type,
                     .varying = true,
                     .ref = array,
                     .arg_count = value ? 2 : 1,
                     .args = {br_ir_int(&gang->b, IR_I32, 0), value},
                     .access = {.memory = type, .stride = br_ir_type_size(type), .lane_step = 1}};
    return br_ir_emit(&gang->b, &model);
}

/* A varying operand is put in an array, which then stands for it. */
static ir_inst *spill(br_gang *gang, ir_inst *value) {
    if (!value || !value->varying)
        return value;
    ir_inst *array = lane_array(gang, value->type);
    move_whole(gang, array, value);
    return array;
}

static ir_inst *in_lane(br_gang *gang, ir_inst *spilled, ir_inst *lane) {
    return spilled && spilled->op == IR_ARRAY ? br_ir_array_get(&gang->b, spilled, lane) : spilled;
}

ir_inst *br_lane_by_lane(br_gang *gang, ir_inst *models, int count, ir_inst *mask) {
    ir_builder *b = &gang->b;
    for (ir_inst *model = models; model < models + count; model++) {
        model->ref = spill(gang, model->ref);
        for (int i = 0; i < model->arg_count; i++)
            model->args[i] = spill(gang, model->args[i]);
    }
    ir_inst *results =
        models[count - 1].type == IR_VOID ? NULL : lane_array(gang, models[count - 1].type);

    ir_inst *left = br_ir_var(b, "left", br_lane_bits(gang, mask)), *loop = br_ir_loop(b);
    ir_inst *bits = br_ir_get(b, left), *last = NULL;
    br_ir_break_if(b, br_ir_with_int(b, IR_EQ, bits, 0), loop);
    ir_inst *lane = br_ir_convert(b, IR_I32, br_ir_unary(b, IR_CTZ, bits));
    for (ir_inst *model = models; model < models + count; model++) {
        model->ref = in_lane(gang, model->ref, lane);
        for (int i = 0; i < model->arg_count; i++)
            model->args[i] = in_lane(gang, model->args[i], lane);
    }
    for (int i = 0; i < count; i++)
        last = br_ir_emit(b, &models[i]);
    if (results)
        br_ir_array_set(b, results, lane, last);
    br_ir_set(b, left, br_ir_binary(b, IR_AND, bits, br_ir_with_int(b, IR_SUB, bits, 1)));
    br_ir_end(b);
    return results ? move_whole(gang, results, NULL) : NULL;
}
