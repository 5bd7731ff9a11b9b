/* generate_memory.c: what block kernels reach through addresses. */
#include "front/generate.h"
#include "ir/eval.h"
#include "ir/grid_limits.h"

enum {
    RAW_ALIGNMENT = 16,
    MAX_FOLDED_OFFSET = 1 << 30 /* leaves room for a member's offset */
};

static ir_array raw_array(ir_space space, int bytes) {
    return (ir_array){.space = space, .element = IR_U8, .count = bytes};
}

static place place_at(const generator *g, const ast_type *type, ir_inst *base) {
    return (place){.type = type,
                   .at = {.base = base, .alignment = br_type_alignment(type, g->is_cuda)}};
}

place br_gen_in_memory(generator *g, const char *name, const ast_type *type, ir_inst **value,
                       bool is_unwritten) {
    ir_array array = raw_array(IR_PRIVATE, type->size);
    array.is_unwritten = is_unwritten;
    ir_inst model = {.op = IR_ADDRESS, .type = IR_PTR, .ref = br_gen_private(g, name, array)};
    place variable = place_at(g, type, br_ir_emit(&g->b, &model));
    if (value)
        br_gen_store(g, variable, 0, type->scalars, value);
    return variable;
}

static ir_inst *lasting_array(generator *g, const char *name, ir_array array) {
    ir_inst *storage =
        br_gen_in_prologue(g, &(ir_inst){.op = IR_ARRAY, .name = name, .array = array});
    return br_gen_in_prologue(g, &(ir_inst){.op = IR_ADDRESS, .type = IR_PTR, .ref = storage});
}

ir_inst *br_gen_shared(generator *g, const char *name, const ast_type *type) {
    int64_t bytes =
        br_round_up(g->kernel->shared_bytes, br_type_alignment(type, g->is_cuda)) + type->size;
    if (bytes <= BR_DEFAULT_SHARED_LIMIT) {
        g->kernel->shared_bytes = (int)bytes;
    } else if (!g->failed) {
        br_error_at(g->diagnostics, g->at,
                    "with '%s', '%s' has %lld bytes of static shared memory, and the limit is %d",
                    name, g->kernel->name, (long long)bytes, BR_DEFAULT_SHARED_LIMIT);
        br_hint(g->diagnostics, "use smaller tiles%s",
                g->kernel->is_block ? ", or 'extern __shared__'" : "");
        g->failed = true;
    }
    return lasting_array(g, name, raw_array(IR_SHARED, type->size));
}

static ir_inst *raw_table(generator *g, const ast_symbol *symbol) {
    ir_array array = raw_array(IR_TABLE, symbol->type->size);
    const uint8_t *bytes = br_data_bytes(g->arena, symbol->type, symbol->data);
    uint64_t *data = BR_NEW(g->arena, uint64_t, array.count);
    for (int i = 0; i < array.count; i++)
        data[i] = bytes[i];
    array.data = data;
    g->steps += array.count / 16;
    return lasting_array(g, symbol->name, array);
}

static ir_inst *lasting_base(generator *g, const ast_symbol *symbol) {
    switch (symbol->storage) {
    case STORAGE_LOCAL: return raw_table(g, symbol);
    case STORAGE_SHARED: return br_gen_shared(g, symbol->name, symbol->type);
    case STORAGE_DYNAMIC:
        if (!g->dynamic_shared)
            g->dynamic_shared = lasting_array(g, symbol->name, raw_array(IR_DYNAMIC, 1));
        return g->dynamic_shared;
    default:
        return br_gen_in_prologue(
            g, &(ir_inst){.op = IR_SYMBOL, .type = IR_PTR, .slot = symbol->slot});
    }
}

place br_gen_lasting(generator *g, const ast_symbol *symbol) {
    const br_token *use = g->at;
    br_gen_locate(g, symbol->at);
    place variable = place_at(g, symbol->type, lasting_base(g, symbol));
    br_gen_locate(g, use);
    return variable;
}

/* The largest power of two that divides both. */
static int common_alignment(int alignment, int bytes) {
    unsigned bits = (unsigned)alignment | (unsigned)bytes;
    return alignment ? (int)(bits & -bits) : 0;
}

ir_inst *br_gen_pointer(generator *g, address at) {
    if (!at.index && at.offset == 0)
        return at.base;
    ir_inst *index = at.index ? at.index : br_ir_int(&g->b, IR_I32, 0);
    return br_ir_offset(&g->b, at.base, index, at.index ? at.stride : 1, at.offset);
}

/* An array of the kernel's own is small, so 32 bits index all of it. */
static bool is_small(address at) {
    return at.base->op == IR_ADDRESS || at.base->op == IR_SYMBOL;
}

/* Moves a constant index into the offset, if there is room. */
static bool fold_index(address *at, const ir_inst *index, int stride) {
    if (index->op != IR_CONST)
        return false;
    int64_t value = ir_to_int(index->type, index->bits);
    if (value < -MAX_FOLDED_OFFSET || value > MAX_FOLDED_OFFSET)
        return false;
    int64_t offset = at->offset + value * stride;
    if (offset < -MAX_FOLDED_OFFSET || offset > MAX_FOLDED_OFFSET)
        return false;
    at->offset = (int)offset;
    return true;
}

address br_gen_indexed(generator *g, address at, ir_inst *index, int stride) {
    if (fold_index(&at, index, stride))
        return at;
    bool is_narrow = index->type == IR_I32 || (index->type == IR_U32 && is_small(at));
    index = br_ir_convert(&g->b, is_narrow ? IR_I32 : IR_I64, index);
    if (at.index && is_small(at) && at.stride % stride == 0) {
        ir_type type = is_narrow ? at.index->type : IR_I64;
        ir_inst *outer = br_ir_convert(&g->b, type, at.index);
        if (at.stride != stride)
            outer = br_ir_with_int(&g->b, IR_MUL, outer, at.stride / stride);
        index = br_ir_binary(&g->b, IR_ADD, outer, br_ir_convert(&g->b, type, index));
    } else if (at.index) {
        at.base = br_ir_offset(&g->b, at.base, at.index, at.stride, 0);
    }
    at.index = index;
    at.stride = stride;
    at.alignment = common_alignment(at.alignment, stride);
    return at;
}

static address address_of(generator *g, const ast_expr *object) {
    place found = br_gen_place(g, object);
    if (g->failed)
        return (address){.base = br_ir_int(&g->b, IR_PTR, 0)};
    if (!found.at.base)
        found = br_gen_in_memory(g, "temporary", found.type, br_gen_load(g, found), false);
    found.at.alignment = 0;
    found.at.is_volatile = false;
    return found.at;
}

static address moved(generator *g, const ast_expr *sum) {
    address at = br_gen_address(g, sum->operands[0]);
    ir_inst *index = br_gen_value(g, sum->operands[1])[0];
    int stride = sum->type->element->size;
    br_gen_locate(g, sum->at);
    if (sum->op == IR_ADD)
        return br_gen_indexed(g, at, index, stride);
    if (fold_index(&at, index, -stride))
        return at;
    if (index->type != IR_I32)
        index =
            br_ir_convert(&g->b, index->type == IR_U32 && is_small(at) ? IR_I32 : IR_I64, index);
    return br_gen_indexed(g, at, br_ir_unary(&g->b, IR_NEG, index), stride);
}

address br_gen_address(generator *g, const ast_expr *pointer) {
    if (!br_gen_step(g))
        return (address){.base = br_ir_int(&g->b, IR_PTR, 0)};
    g->depth++;
    address at;
    if (pointer->kind == EXPR_ADDRESS)
        at = address_of(g, pointer->operands[0]);
    else if (pointer->kind == EXPR_OFFSET)
        at = moved(g, pointer);
    else if (pointer->kind == EXPR_CONVERT && type_is_pointer(pointer->operands[0]->type))
        at = br_gen_address(g, pointer->operands[0]);
    else
        at = (address){.base = br_gen_value(g, pointer)[0]};
    g->depth--;
    return at;
}

place br_gen_dereference(generator *g, const ast_expr *expr) {
    address at = br_gen_address(g, expr->operands[0]);
    int alignment = br_type_alignment(expr->type, g->is_cuda);
    /* An access states the alignment of its address without the offset. */
    if (expr->type->scalars > 1 && at.offset % alignment != 0)
        at = (address){.base = br_gen_pointer(g, at)};
    at.alignment = common_alignment(alignment, at.offset);
    return (place){.type = expr->type, .at = at};
}

ir_inst *br_gen_access(generator *g, ir_op op, address at, scalar_site site, ir_inst *const *values,
                       int count) {
    ir_type memory = site.type == IR_BOOL ? IR_U8 : site.type;
    int size = br_ir_type_size(memory), alignment = (int)br_min(at.alignment, RAW_ALIGNMENT);
    ir_inst model = {.op = op,
                     .type = op == IR_STORE ? IR_VOID : ir_value_type(memory),
                     .arg_count = 1 + count,
                     .args = {at.index ? at.index : br_ir_int(&g->b, IR_I32, 0)},
                     .ref = at.base,
                     .access = {.memory = memory,
                                .stride = at.index ? at.stride : size,
                                .offset = at.offset + site.offset,
                                .is_volatile = at.is_volatile,
                                .alignment = (uint8_t)(alignment > size ? alignment : 0)}};
    for (int i = 0; i < count; i++)
        model.args[1 + i] = br_ir_convert(&g->b, ir_value_type(memory), values[i]);
    ir_inst *access = br_ir_emit(&g->b, &model);
    return op == IR_LOAD && site.type == IR_BOOL ? br_ir_convert(&g->b, IR_BOOL, access) : access;
}
