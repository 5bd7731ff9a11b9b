/* cells.c: elements in variables and in a block's arrays. */
#include "lower/folds.h"

#include "base/text.h"

static ir_type value_type(const ir_layout *type, int scalar) {
    return ir_value_type(type->scalars[scalar].memory);
}

static const char *scalar_name(br_lowering *l, const ir_layout *type, const char *name,
                               int scalar) {
    return br_format(l->arena, "%s%s", name, type->scalars[scalar].path);
}

br_cells br_cell_vars(br_lowering *l, const ir_layout *type, const char *name) {
    br_cells cells = {type, BR_NEW(l->arena, ir_inst *, type->scalar_count)};
    for (int i = 0; i < type->scalar_count; i++)
        cells.at[i] = br_ir_var(&l->b, scalar_name(l, type, name, i),
                                br_ir_int(&l->b, value_type(type, i), 0));
    return cells;
}

br_cells br_cell_arrays(br_lowering *l, const ir_layout *type, const char *name, int64_t count) {
    br_cells cells = {type, BR_NEW(l->arena, ir_inst *, type->scalar_count)};
    for (int i = 0; i < type->scalar_count; i++) {
        ir_type held = br_held_type(type->scalars[i].memory);
        cells.at[i] = br_ir_array(&l->b, scalar_name(l, type, name, i),
                                  (ir_array){IR_SHARED, held, (int)count, NULL});
    }
    return cells;
}

br_element br_cells_get_skewed(br_lowering *l, br_cells cells, ir_inst *index, int skew) {
    br_element value = BR_NEW(l->arena, ir_inst *, cells.type->scalar_count);
    for (int i = 0; i < cells.type->scalar_count; i++) {
        if (cells.at[i]->op == IR_VAR) {
            value[i] = br_ir_get(&l->b, cells.at[i]);
            continue;
        }
        ir_inst *load = br_ir_array_get(&l->b, cells.at[i], index);
        load->access.skew = (int8_t)skew;
        value[i] = br_ir_convert(&l->b, value_type(cells.type, i), load);
    }
    return value;
}

br_element br_cells_get(br_lowering *l, br_cells cells, ir_inst *index) {
    return br_cells_get_skewed(l, cells, index, 0);
}

void br_cells_set(br_lowering *l, br_cells cells, ir_inst *index, br_element value) {
    for (int i = 0; i < cells.type->scalar_count; i++) {
        ir_inst *cell = cells.at[i];
        if (cell->op == IR_VAR)
            br_ir_set(&l->b, cell, value[i]);
        else
            br_ir_array_set(&l->b, cell, index,
                            br_ir_convert(&l->b, cell->array.element, value[i]));
    }
}

int br_cell_bytes(const ir_layout *type) {
    int bytes = 0;
    for (int i = 0; i < type->scalar_count; i++)
        bytes += (int)br_max(br_ir_type_size(type->scalars[i].memory), 4);
    return bytes;
}

static void copy_one(br_lowering *l, const br_transfer *transfer, ir_inst *offset, ir_inst *lane) {
    ir_inst *from = op2(l, IR_ADD, op2(l, IR_ADD, transfer->from, offset), lane);
    br_element value = br_cells_get(l, transfer->cells, from);
    br_run run = br_wire_run(l, transfer->wire,
                             op2(l, IR_ADD, op2(l, IR_ADD, transfer->to, offset), lane), 1);
    run.streaming = l->target->kind == BR_TARGET_CPU && l->group->shapes.large;
    br_store_run(l, &run, &value);
}

void br_copy_out(br_lowering *l, const br_transfer *transfer, ir_inst *lane, int lanes) {
    ir_inst *gap = op_int(l, IR_AND, br_ir_unary(&l->b, IR_NEG, transfer->to), lanes - 1);
    ir_inst *head = named("head", op2(l, IR_MIN, transfer->count, gap));
    br_ir_if(&l->b, op2(l, IR_LT, lane, head));
    copy_one(l, transfer, i32(l, 0), lane);
    br_ir_end(&l->b);
    ir_for rest = br_ir_for(&l->b, "j", head, transfer->count);
    rest.loop->unroll = 4;
    br_ir_if(&l->b, op2(l, IR_LT, lane, op2(l, IR_SUB, transfer->count, rest.index)));
    copy_one(l, transfer, rest.index, lane);
    br_ir_end(&l->b);
    br_ir_end_for(&l->b, rest, lanes);
}
