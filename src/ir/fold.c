#include "ir/fold.h"

#include "base/hash.h"
#include "ir/eval.h"

typedef struct ir_numbered {
    ir_inst *inst;
    struct ir_numbered *next;
} numbered;

ir_folder br_ir_folder(ir_builder *b, int expected) {
    size_t size = (size_t)br_power_at_least(br_max(expected, 16));
    return (ir_folder){
        .b = b, .buckets = BR_NEW(b->arena, numbered *, size), .bucket_mask = size - 1};
}

void br_ir_fold_forget(ir_folder *folder, size_t mark) {
    while (folder->added.count > mark) {
        numbered **bucket = &folder->buckets[folder->added.items[--folder->added.count]];
        *bucket = (*bucket)->next;
    }
}

/* What tells an instruction from others with the same operation and operands. */
static uint64_t detail(const ir_inst *inst) {
    switch (inst->op) {
    case IR_CONST: return inst->bits;
    case IR_PARAM:
    case IR_PREVIOUS:
    case IR_INPUT_POSITION:
    case IR_LOCATE:
    case IR_NEIGHBOUR:
    case IR_GATHER: return (uint64_t)inst->field.param << 32 | (uint32_t)inst->field.scalar;
    case IR_OFFSET: return (uint64_t)inst->access.offset << 32 | (uint32_t)inst->access.stride;
    case IR_LOAD:
        return (uint64_t)inst->access.offset << 32 | (uint64_t)inst->access.lane_step << 8 |
               inst->access.memory;
    default: return (uint64_t)inst->slot;
    }
}

static bool is_same(const ir_inst *a, const ir_inst *b) {
    if (a->op != b->op || a->type != b->type || a->varying != b->varying || a->ref != b->ref ||
        a->arg_count != b->arg_count || detail(a) != detail(b))
        return false;
    for (int i = 0; i < a->arg_count; i++)
        if (a->args[i] != b->args[i])
            return false;
    return true;
}

static ir_inst *number(ir_folder *folder, const ir_inst *model) {
    uint64_t hash = br_hash_word((uint64_t)model->op << 8 | model->type, detail(model));
    for (int i = 0; i < model->arg_count; i++)
        hash = br_hash_word(hash, (uint64_t)model->args[i]->id);
    size_t bucket =
        br_hash_word(hash, model->ref ? (uint64_t)model->ref->id : 0) & folder->bucket_mask;
    for (const numbered *known = folder->buckets[bucket]; known; known = known->next)
        if (is_same(known->inst, model))
            return known->inst;
    numbered *added = BR_NEW(folder->b->arena, numbered, 1);
    *added = (numbered){br_ir_emit(folder->b, model), folder->buckets[bucket]};
    folder->buckets[bucket] = added;
    BR_PUSH(folder->b->arena, &folder->added, bucket);
    return added->inst;
}

/* An operation with the type and varying-ness of `like`. */
static ir_inst *make(ir_folder *folder, const ir_inst *like, ir_op op, ir_inst *x, ir_inst *y,
                     ir_inst *z) {
    return br_ir_fold(folder, &(ir_inst){.op = op,
                                         .type = like->type,
                                         .varying = like->varying,
                                         .arg_count = z   ? 3
                                                      : y ? 2
                                                          : 1,
                                         .args = {x, y, z},
                                         .name = like->name,
                                         .location = like->location});
}

static ir_inst *constant(ir_folder *folder, const ir_inst *like, uint64_t bits) {
    ir_inst *scalar = number(folder, &(ir_inst){.op = IR_CONST, .type = like->type, .bits = bits});
    return like->varying ? number(folder, &(ir_inst){.op = IR_SPLAT,
                                                     .type = like->type,
                                                     .varying = true,
                                                     .arg_count = 1,
                                                     .args = {scalar}})
                         : scalar;
}

static bool is_bits(const ir_inst *inst, uint64_t bits) {
    return ir_constant(inst) && ir_constant(inst)->bits == bits;
}

static uint64_t all_ones(ir_type type) {
    return type == IR_BOOL ? 1 : br_ir_type_size(type) == 4 ? UINT32_MAX : UINT64_MAX;
}

static ir_inst *fold_constants(ir_folder *folder, const ir_inst *model) {
    ir_class kind = br_ir_ops[model->op].kind;
    bool is_cast = model->op == IR_CONVERT || model->op == IR_BITCAST;
    if (!is_cast && (kind > IR_CLASS_COMPARE || kind == IR_CLASS_LIBRARY || model->op == IR_MULADD))
        return NULL;
    uint64_t bits[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < model->arg_count; i++) {
        if (!ir_constant(model->args[i]))
            return NULL;
        bits[i] = ir_constant(model->args[i])->bits;
    }
    ir_type from = model->args[0]->type;
    return constant(folder, model,
                    model->op == IR_BITCAST ? bits[0]
                    : model->op == IR_CONVERT
                        ? br_ir_eval_convert(model->type, from, bits[0])
                        : br_ir_eval(model->op, from, bits[0], bits[1], bits[2]));
}

static ir_inst *fold_identity(const ir_inst *model) {
    ir_inst *x = model->args[0], *y = model->args[1];
    if (!y || model->arg_count != 2 || ir_is_float(model->type))
        return NULL;
    if (br_ir_ops[model->op].kind == IR_CLASS_COMMUTES && ir_constant(x)) {
        x = y;
        y = model->args[0];
    }
    switch (model->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR: return is_bits(y, 0) ? x : NULL;
    case IR_MUL:
    case IR_DIV: return is_bits(y, 1) ? x : is_bits(y, 0) ? y : NULL;
    case IR_AND: return x == y || is_bits(y, all_ones(y->type)) ? x : is_bits(y, 0) ? y : NULL;
    case IR_OR: return x == y || is_bits(y, 0) ? x : is_bits(y, all_ones(y->type)) ? y : NULL;
    default: return NULL;
    }
}

static ir_inst *fold_not(ir_folder *folder, const ir_inst *model) {
    const ir_inst *x = model->args[0];
    if (x->op == IR_NOT)
        return x->args[0];
    if (x->op == IR_EQ || x->op == IR_NE)
        return make(folder, model, x->op == IR_EQ ? IR_NE : IR_EQ, x->args[0], x->args[1], NULL);
    if ((x->op == IR_LT || x->op == IR_LE) && ir_is_integer(x->args[0]->type))
        return make(folder, model, x->op == IR_LT ? IR_LE : IR_LT, x->args[1], x->args[0], NULL);
    return NULL;
}

/* In lanes, `if (test) sum += condition` needs no blend: the test joins the condition. */
static ir_inst *fold_guarded_count(ir_folder *folder, const ir_inst *model) {
    ir_inst *test = model->args[0], *sum = model->args[1], *before = model->args[2];
    if (!test->varying || !ir_is_integer(model->type))
        return NULL;
    bool adds = sum->op == IR_ADD && sum->args[0] == before;
    const ir_inst *term = adds ? sum->args[1] : sum;
    if ((!adds && !is_bits(before, 0)) || term->op != IR_SELECT || !term->args[0]->varying ||
        !ir_constant(term->args[1]) || !is_bits(term->args[2], 0))
        return NULL;
    ir_inst *both = make(folder, test, IR_AND, test, term->args[0], NULL);
    ir_inst *guarded = make(folder, term, IR_SELECT, both, term->args[1], term->args[2]);
    return make(folder, model, IR_ADD, before, guarded, NULL);
}

static ir_inst *fold_select(ir_folder *folder, const ir_inst *model) {
    ir_inst *test = model->args[0], *x = model->args[1], *y = model->args[2];
    if (x == y || ir_constant(test))
        return is_bits(test, 0) ? y : x;
    if (test->op == IR_NOT)
        return make(folder, model, IR_SELECT, test->args[0], y, x);
    if (x->op == IR_SELECT && x->args[0] == test)
        return make(folder, model, IR_SELECT, test, x->args[1], y);
    if (y->op == IR_SELECT && y->args[0] == test)
        return make(folder, model, IR_SELECT, test, x, y->args[2]);
    /* Written as a choice, an integer minimum would hide that it commutes. */
    if ((test->op == IR_LT || test->op == IR_LE) && ir_is_integer(model->type) &&
        test->varying == model->varying) {
        if (test->args[0] == x && test->args[1] == y)
            return make(folder, model, IR_MIN, x, y, NULL);
        if (test->args[0] == y && test->args[1] == x)
            return make(folder, model, IR_MAX, x, y, NULL);
    }
    if (model->type != IR_BOOL)
        return fold_guarded_count(folder, model);
    if (test->varying != model->varying)
        return NULL;
    if (y == test || is_bits(y, 0))
        return make(folder, model, IR_AND, test, x, NULL);
    if (x == test || is_bits(x, 1))
        return make(folder, model, IR_OR, test, y, NULL);
    if (!ir_constant(x) && !ir_constant(y))
        return NULL;
    ir_inst *opposite = make(folder, model, IR_NOT, test, NULL, NULL);
    return ir_constant(x) ? make(folder, model, IR_AND, opposite, y, NULL)
                          : make(folder, model, IR_OR, opposite, x, NULL);
}

/* A bool that was made a number is a choice of constants; conversions and tests see through it. */
static ir_inst *fold_into_choice(ir_folder *folder, const ir_inst *model) {
    const ir_inst *choice = model->args[0];
    if (choice->op != IR_SELECT || !ir_constant(choice->args[1]) || !ir_constant(choice->args[2]) ||
        (model->arg_count == 2 && !ir_constant(model->args[1])))
        return NULL;
    ir_inst *other = model->arg_count == 2 ? model->args[1] : NULL;
    ir_inst *x = make(folder, model, model->op, choice->args[1], other, NULL);
    ir_inst *y = make(folder, model, model->op, choice->args[2], other, NULL);
    return make(folder, model, IR_SELECT, choice->args[0], x, y);
}

static ir_inst *fold_convert(ir_folder *folder, const ir_inst *model) {
    ir_inst *middle = model->args[0];
    if (middle->type == model->type)
        return middle;
    if (middle->op != IR_CONVERT || !ir_is_integer(middle->type) ||
        !ir_is_integer(middle->args[0]->type))
        return fold_into_choice(folder, model);
    ir_inst *first = middle->args[0];
    int width = br_ir_type_size(middle->type);
    bool keeps_value = br_ir_type_size(first->type) < width &&
                       (ir_is_signed(middle->type) || !ir_is_signed(first->type));
    bool takes_low_bits = ir_is_integer(model->type) && br_ir_type_size(model->type) <= width;
    return keeps_value || takes_low_bits ? make(folder, model, IR_CONVERT, first, NULL, NULL)
                                         : NULL;
}

/* Two truths that all lanes share are joined before they meet a mask. */
static ir_inst *fold_shared_truths(ir_folder *folder, const ir_inst *model) {
    const ir_inst *inner = model->args[0], *second = model->args[1];
    if (model->type != IR_BOOL || !second || second->op != IR_SPLAT || ir_constant(second) ||
        inner->op != IR_AND || inner->args[1]->op != IR_SPLAT)
        return fold_identity(model);
    ir_inst *first = inner->args[1]->args[0];
    ir_inst *both = make(folder, first, IR_AND, first, second->args[0], NULL);
    return make(folder, model, IR_AND, inner->args[0],
                make(folder, second, IR_SPLAT, both, NULL, NULL), NULL);
}

static ir_inst *fold_rules(ir_folder *folder, const ir_inst *model) {
    ir_inst *x = model->args[0];
    switch (model->op) {
    case IR_NOT: return fold_not(folder, model);
    case IR_AND: return fold_shared_truths(folder, model);
    case IR_SELECT: return fold_select(folder, model);
    case IR_CONVERT: return fold_convert(folder, model);
    case IR_EQ:
    case IR_NE: return fold_into_choice(folder, model);
    case IR_BITCAST:
        return x->type == model->type ? x
               : x->op == IR_BITCAST  ? make(folder, model, IR_BITCAST, x->args[0], NULL, NULL)
                                      : NULL;
    case IR_FIRST_LANE:
    case IR_ANY_LANE:
    case IR_ALL_LANES: return x->op == IR_SPLAT ? x->args[0] : NULL;
    default: return fold_identity(model);
    }
}

ir_inst *br_ir_fold(ir_folder *folder, const ir_inst *model) {
    ir_inst *folded = model->arg_count > 0 ? fold_constants(folder, model) : NULL;
    if (!folded && model->arg_count > 0)
        folded = fold_rules(folder, model);
    return folded ? folded : number(folder, model);
}
