/* generate_storage.c: variables. An array of structs or vectors becomes one IR array for each leaf,
 * and arrays within arrays become one with a row-major index. */
#include "front/generate.h"

ir_inst *br_gen_in_prologue(generator *g, const ir_inst *model) {
    ir_list *list = g->b.list;
    g->b.list = &g->prologue;
    ir_inst *inst = br_ir_emit(&g->b, model);
    g->b.list = list;
    return inst;
}

static ir_inst *zero_of(generator *g, ir_type scalar) {
    ir_type type = ir_value_type(scalar);
    if (!g->zeros[type])
        g->zeros[type] = br_gen_in_prologue(g, &(ir_inst){.op = IR_CONST, .type = type});
    return g->zeros[type];
}

ir_inst **br_gen_zeros(generator *g, const ast_type *type) {
    ir_inst **value = BR_NEW(g->arena, ir_inst *, type->scalars);
    for (int i = 0; i < type->scalars; i++)
        value[i] = zero_of(g, br_locate_scalar(type, i).type);
    g->steps += type->scalars / 4;
    return value;
}

ir_inst *br_gen_private(generator *g, const char *name, ir_array array) {
    g->private_bytes += (int64_t)array.count * br_ir_type_size(array.element);
    if (g->private_bytes > IR_MAX_PRIVATE_BYTES && !g->failed) {
        br_error_at(g->diagnostics, g->at, "the local arrays of '%s' pass the limit of %d KiB",
                    g->kernel->name, IR_MAX_PRIVATE_BYTES >> 10);
        br_hint(g->diagnostics, "keep large data %s",
                g->kernel->is_block ? "in device memory, and pass a pointer"
                                    : "in a stream, and read it through a gather");
        g->failed = true;
    }
    return br_ir_array(&g->b, name, array);
}

static place new_variable(generator *g, const char *name, const ast_type *type, ir_inst **value,
                          bool is_unwritten) {
    place variable = {.type = type, .cells = BR_NEW(g->arena, ir_inst *, type->leaves)};
    bool starts_with_value = value && !type->has_array;
    for (int leaf = 0; leaf < type->leaves && !g->failed; leaf++) {
        scalar_site site = br_locate_leaf(type, leaf);
        const char *leaf_name = br_leaf_name(g->arena, name, type, leaf);
        if (br_leaf_is_array(type, leaf))
            variable.cells[leaf] =
                br_gen_private(g, leaf_name,
                               (ir_array){IR_PRIVATE, promoted(site.type), site.length,
                                          .is_unwritten = is_unwritten});
        else
            variable.cells[leaf] = br_ir_var(
                &g->b, leaf_name, starts_with_value ? value[leaf] : zero_of(g, site.type));
    }
    if (value && !starts_with_value)
        br_gen_store(g, variable, 0, type->scalars, value);
    return variable;
}

place br_gen_variable(generator *g, const char *name, const ast_type *type, ir_inst **value) {
    return new_variable(g, name, type, value, false);
}

place br_gen_local(generator *g, const ast_symbol *symbol, ir_inst **value, bool is_unwritten) {
    if (symbol->escapes)
        return br_gen_in_memory(g, symbol->name, symbol->type, value, is_unwritten);
    /* Another name for an array is indexed as that array is. */
    if (type_is_pointer(symbol->type) && !symbol->is_assigned && value &&
        value[0]->op == IR_ADDRESS)
        return br_gen_temporary(g, symbol->type, value);
    return new_variable(g, symbol->name, symbol->type, value, is_unwritten);
}

place br_gen_temporary(generator *g, const ast_type *type, ir_inst **value) {
    return type->has_array ? br_gen_variable(g, NULL, type, value)
                           : (place){.type = type, .cells = value};
}

void br_gen_bind(generator *g, ast_symbol *symbol, struct binding binding) {
    if (!symbol->binding)
        symbol->binding = BR_NEW(g->arena, struct binding, 1);
    *symbol->binding = binding;
}

bool br_is_constant_data(const ast_symbol *symbol) {
    return symbol->data && !symbol->is_assigned;
}

static place constant_data(generator *g, const ast_symbol *symbol) {
    const ast_type *type = symbol->type;
    place data = {.type = type, .cells = BR_NEW(g->arena, ir_inst *, type->leaves)};
    uint64_t **tables = BR_NEW(g->arena, uint64_t *, type->leaves);
    for (int i = 0; i < type->scalars; i++) {
        scalar_site site = br_locate_scalar(type, i);
        ir_inst model = {.op = IR_CONST, .type = ir_value_type(site.type), .bits = symbol->data[i]};
        if (site.index == 0 && br_leaf_is_array(type, site.leaf)) {
            tables[site.leaf] = BR_NEW(g->arena, uint64_t, site.length);
            model =
                (ir_inst){.op = IR_ARRAY,
                          .name = br_leaf_name(g->arena, symbol->name, type, site.leaf),
                          .array = {IR_TABLE, promoted(site.type), site.length, tables[site.leaf]}};
        }
        if (site.index == 0)
            data.cells[site.leaf] = br_gen_in_prologue(g, &model);
        if (tables[site.leaf])
            tables[site.leaf][site.index] = symbol->data[i];
    }
    g->steps += type->scalars / 4;
    return data;
}

place br_gen_symbol(generator *g, ast_symbol *symbol) {
    bool lasts = br_is_constant_data(symbol) || symbol->storage != STORAGE_LOCAL;
    if (lasts && (!symbol->binding || symbol->binding->made_in != g->kernel)) {
        bool in_memory =
            symbol->storage != STORAGE_LOCAL || (symbol->escapes && g->kernel->is_block);
        place made = in_memory ? br_gen_lasting(g, symbol) : constant_data(g, symbol);
        br_gen_bind(g, symbol, (struct binding){.place = made, .made_in = g->kernel});
    }
    return symbol->binding->place;
}

ir_inst *br_gen_whole_index(generator *g, ir_inst *index) {
    if (!ir_is_float(index->type))
        return index;
    ir_inst *nudge = br_ir_real(&g->b, index->type, 0.25);
    return br_ir_unary(&g->b, IR_FLOOR, br_ir_binary(&g->b, IR_ADD, index, nudge));
}

/* outer * count + inner, where NULL is 0. */
static ir_inst *row_major(generator *g, ir_inst *outer, int count, ir_inst *inner) {
    if (!outer)
        return inner;
    return br_ir_binary(&g->b, IR_ADD, br_ir_with_int(&g->b, IR_MUL, outer, count), inner);
}

place br_gen_element(generator *g, place array, ir_inst *index, bool is_clamped) {
    int count = array.type->count;
    bool is_in_range =
        index->op == IR_CONST && index->type == IR_I32 && index->bits < (uint64_t)count;
    if (is_clamped && !is_in_range) {
        index = br_gen_whole_index(g, index);
        index = br_ir_clamp_index(&g->b, index, br_ir_int(&g->b, IR_I32, count));
    }
    const ast_type *element = array.type->element;
    if (array.at.base)
        return (place){.type = element, .at = br_gen_indexed(g, array.at, index, element->size)};
    index = row_major(g, array.index, count, br_ir_convert(&g->b, IR_I32, index));
    return (place){.type = element, .cells = array.cells, .index = index};
}

static ir_inst *index_of(generator *g, place whole, scalar_site site) {
    if (whole.index && site.length == 1)
        return whole.index;
    return row_major(g, whole.index, site.length, br_ir_int(&g->b, IR_I32, site.index));
}

static scalar_site site_in(place whole, int scalar) {
    scalar_site site = br_locate_scalar(whole.type, scalar);
    if (whole.components)
        site.offset = whole.components[scalar] * br_ir_type_size(site.type);
    return site;
}

ir_inst **br_gen_load(generator *g, place from) {
    ir_inst **value = BR_NEW(g->arena, ir_inst *, from.type->scalars);
    for (int i = 0; i < from.type->scalars; i++) {
        if (!br_gen_step(g))
            return br_gen_zeros(g, from.type);
        scalar_site site = site_in(from, i);
        ir_inst *cell = from.at.base ? NULL : from.cells[site.leaf];
        if (!cell)
            value[i] = br_gen_access(g, IR_LOAD, from.at, site, NULL, 0);
        else if (cell->op == IR_ARRAY)
            value[i] = br_ir_convert(&g->b, ir_value_type(site.type),
                                     br_ir_array_get(&g->b, cell, index_of(g, from, site)));
        else
            value[i] = cell->op == IR_VAR ? br_ir_get(&g->b, cell) : cell;
    }
    return value;
}

void br_gen_store(generator *g, place to, int first, int count, ir_inst **value) {
    for (int i = 0; i < count && br_gen_step(g); i++) {
        scalar_site site = site_in(to, first + i);
        ir_inst *cell = to.at.base ? NULL : to.cells[site.leaf];
        if (!cell) {
            br_gen_access(g, IR_STORE, to.at, site, &value[i], 1);
        } else if (cell->op == IR_VAR) {
            br_ir_set(&g->b, cell, value[i]);
        } else {
            ir_inst *index = index_of(g, to, site);
            br_ir_array_set(&g->b, cell, index,
                            br_ir_convert(&g->b, cell->array.element, value[i]));
        }
    }
}
