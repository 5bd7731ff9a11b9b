#include "lower/lanes.h"

#include "ir/eval.h"

/* Past MAX_STEP the lanes could span more than an i32. Under a guard, only steps that whole
 * vectors can serve are worth the test. */
enum { MAX_STEP = 1 << 16, MAX_GUARDED_STEP = 4, MAX_GUARDED_BYTES = 32 };
enum { MAX_TEST_DEPTH = 4, CLUSTER = 8 };

ir_inst *br_varying(br_gang *gang, ir_inst *value) {
    return value->varying ? value : br_ir_unary(&gang->b, IR_SPLAT, value);
}

br_lanes br_lane_numbers(br_gang *gang) {
    ir_inst *numbers =
        br_ir_emit(&gang->b, &(ir_inst){.op = IR_THREAD_ID, .type = IR_I32, .varying = true});
    return (br_lanes){.value = numbers, .first = br_ir_int(&gang->b, IR_I32, 0), .step = 1};
}

static ir_inst *both(br_gang *gang, ir_inst *a, ir_inst *b) {
    return a && b ? br_ir_binary(&gang->b, IR_AND, a, b) : a ? a : b;
}

/* A uniform value is a sequence too, of step 0. */
static br_lanes as_sequence(const br_lanes *lanes) {
    return lanes->value->varying ? *lanes
                                 : (br_lanes){.value = lanes->value, .first = lanes->value};
}

static ir_inst *last_of(br_gang *gang, const br_lanes *x) {
    return br_ir_with_int(&gang->b, IR_ADD, x->first, x->step * (gang->lanes - 1));
}

/* The guard, and that the rising sequence does not wrap around. */
static ir_inst *rises(br_gang *gang, const br_lanes *x) {
    return both(gang, x->guard, br_ir_binary(&gang->b, IR_LE, x->first, last_of(gang, x)));
}

static int64_t factor_of(const ir_inst *inst, const br_lanes *y) {
    if (y->value->op != IR_CONST || y->value->bits > MAX_STEP)
        return 0;
    return inst->op == IR_MUL     ? (int64_t)y->value->bits
           : y->value->bits <= 16 ? 1 << y->value->bits
                                  : 0;
}

static br_lanes sequence_of(br_gang *gang, const ir_inst *inst, const br_lanes *args) {
    ir_builder *b = &gang->b;
    br_lanes x = as_sequence(&args[0]), y = as_sequence(&args[inst->arg_count - 1]), none = {0};
    if (!x.first || !y.first)
        return none;
    if (br_ir_ops[inst->op].kind == IR_CLASS_COMMUTES && !x.value->varying) {
        x = y;
        y = as_sequence(&args[0]);
    }
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
        return (br_lanes){.first = br_ir_binary(b, inst->op, x.first, y.first),
                          .guard = both(gang, x.guard, y.guard),
                          .step = inst->op == IR_ADD ? x.step + y.step : x.step - y.step};
    case IR_MUL:
    case IR_SHL:
        return (br_lanes){.first = br_ir_binary(b, inst->op, x.first, y.first),
                          .guard = x.guard,
                          .step = x.step * factor_of(inst, &y)};
    case IR_MIN:
    case IR_MAX:
        if (y.value->varying)
            return none;
        x.guard = both(gang, rises(gang, &x),
                       inst->op == IR_MIN ? br_ir_binary(b, IR_LE, last_of(gang, &x), y.first)
                                          : br_ir_binary(b, IR_LE, y.first, x.first));
        return x;
    case IR_CONVERT:
        if (br_ir_type_size(inst->type) > br_ir_type_size(x.first->type) &&
            x.value->op != IR_THREAD_ID)
            x.guard = rises(gang, &x);
        x.first = br_ir_convert(b, inst->type, x.first);
        return x;
    default: return none;
    }
}

static bool is_clustered(const ir_inst *inst, const br_lanes *args) {
    const br_lanes *x = &args[0], *y = &args[inst->arg_count - 1];
    bool counts_up = x->first && x->step == 1 && !y->value->varying;
    bool clusters =
        (x->is_clustered || !x->value->varying) && (y->is_clustered || !y->value->varying);
    switch (inst->op) {
    case IR_DIV:
    case IR_SHR: return counts_up || clusters;
    case IR_REM: return counts_up && y->value->op == IR_CONST && y->value->bits <= CLUSTER;
    case IR_AND:
        return counts_up && y->value->op == IR_CONST &&
               (y->value->bits < CLUSTER || ir_to_int(inst->type, y->value->bits) < 0);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_MIN:
    case IR_MAX:
    case IR_CONVERT: return clusters;
    default: return false;
    }
}

/* Whether a test is uniform, and comes from constants and counters as far as a short look shows. A
 * choice by such a test is cheaper as a branch than as a blend. */
static bool is_predictable(const ir_inst *test, int depth) {
    if (test->varying || test->op == IR_LOAD || depth > MAX_TEST_DEPTH)
        return false;
    for (int i = 0; i < test->arg_count; i++)
        if (!is_predictable(test->args[i], depth + 1))
            return false;
    return test->op != IR_GET || ir_is_integer(test->type);
}

br_lanes br_lanes_apply(br_gang *gang, const ir_inst *inst, const br_lanes *args) {
    ir_builder *b = &gang->b;
    br_lanes result = ir_is_integer(inst->type) && inst->arg_count <= 2
                          ? sequence_of(gang, inst, args)
                          : (br_lanes){0};
    if (result.step <= 0 || result.step > MAX_STEP)
        result = (br_lanes){.is_clustered = is_clustered(inst, args)};
    if (inst->op == IR_LT && args[0].value->op == IR_THREAD_ID && !args[1].value->varying) {
        result.all = br_ir_binary(b, IR_LE, br_ir_int(b, IR_I32, gang->lanes), args[1].value);
        result.any = br_ir_binary(b, IR_LT, br_ir_int(b, IR_I32, 0), args[1].value);
    }

    /* Making a narrow sequence afresh saves computing the wide one. */
    if (inst->op == IR_CONVERT && result.first && !result.guard &&
        br_ir_type_size(args[0].value->type) > br_ir_type_size(inst->type)) {
        ir_inst *steps = br_ir_with_int(
            b, IR_MUL, br_ir_convert(b, inst->type, br_lane_numbers(gang).value), result.step);
        result.value = br_ir_binary(b, IR_ADD, br_varying(gang, result.first), steps);
        return result;
    }
    ir_inst model = *inst;
    model.varying = true;
    bool branches = inst->op == IR_SELECT && is_predictable(args[0].value, 0);
    for (int i = 0; i < inst->arg_count; i++)
        model.args[i] = branches && i == 0 ? args[i].value : br_varying(gang, args[i].value);
    result.value = br_ir_emit(b, &model);
    return result;
}

br_lanes br_lanes_interleave(br_gang *gang, const br_lanes *index) {
    ir_builder *b = &gang->b;
    ir_inst *row = br_ir_with_int(b, IR_MUL, br_ir_convert(b, IR_I32, index->value), gang->lanes);
    return (br_lanes){
        .value = br_ir_binary(b, IR_ADD, br_varying(gang, row), br_lane_numbers(gang).value),
        .first = row->varying ? NULL : row,
        .step = 1};
}

/* Such a load is served from one vector, also where its index turns out to count up. */
static bool reads_cluster(const br_accesses *run) {
    const ir_inst *load = run->insts[0];
    return run->index.is_clustered && load->op == IR_LOAD && run->memory->op == IR_BUFFER &&
           !run->mask.value && load->access.stride <= 4 &&
           load->access.stride == br_ir_type_size(load->access.memory);
}

/* With a uniform index the lanes are `step` elements apart. Loads go to `vars`. */
static void emit_accesses(br_gang *gang, const br_accesses *run, ir_inst *index, int64_t step,
                          ir_inst *mask, ir_inst **vars) {
    for (int i = 0; i < run->count; i++) {
        ir_inst model = *run->insts[i];
        model.varying = true;
        model.ref = run->memory;
        model.args[0] = index;
        model.access.lane_step = (int)step;
        model.access.is_clustered = reads_cluster(run);
        if (run->is_address)
            model.access.stride = 1;
        if (model.op == IR_STORE)
            model.args[1] = run->values[i];
        if (mask)
            model.args[model.arg_count++] = mask;
        ir_inst *access = br_ir_emit(&gang->b, &model);
        if (vars)
            br_ir_set(&gang->b, vars[i], access);
    }
}

static br_lanes apply(br_gang *gang, ir_op op, ir_type type, br_lanes x, br_lanes y) {
    ir_inst model = {
        .op = op, .type = type, .arg_count = y.value ? 2 : 1, .args = {x.value, y.value}};
    if (!x.value->varying && !(y.value && y.value->varying))
        return (br_lanes){.value = br_ir_emit(&gang->b, &model)};
    return br_lanes_apply(gang, &model, (br_lanes[]){x, y});
}

br_lanes br_lanes_address(br_gang *gang, const br_lanes *pointer, const br_lanes *index,
                          int stride) {
    br_lanes none = {0}, size = {.value = br_ir_int(&gang->b, IR_I64, stride)};
    br_lanes bytes =
        apply(gang, IR_MUL, IR_I64, apply(gang, IR_CONVERT, IR_I64, *index, none), size);
    return apply(gang, IR_ADD, IR_I64, apply(gang, IR_CONVERT, IR_I64, *pointer, none), bytes);
}

/* An index that went through a float or a variable, as in a grid-stride loop, often still counts
 * up. */
static br_lanes test_index(br_gang *gang, const br_accesses *run) {
    ir_builder *b = &gang->b;
    br_lanes index = {.value = run->index.value,
                      .step = run->is_address ? br_ir_type_size(run->insts[0]->access.memory) : 1};
    index.first = br_ir_emit(b, &(ir_inst){.op = IR_FIRST_LANE,
                                           .type = index.value->type,
                                           .arg_count = 1,
                                           .args = {index.value}});
    ir_inst *steps = br_ir_with_int(
        b, IR_MUL, br_ir_convert(b, index.value->type, br_lane_numbers(gang).value), index.step);
    ir_inst *matches = br_ir_binary(b, IR_EQ, index.value,
                                    br_ir_binary(b, IR_ADD, br_varying(gang, index.first), steps));
    if (run->mask.value)
        matches = br_ir_binary(b, IR_OR, matches, br_ir_unary(b, IR_NOT, run->mask.value));
    index.guard = br_ir_unary(b, IR_ALL_LANES, matches);
    index.guard = rises(gang, &index);
    return index;
}

static void emit_sequence(br_gang *gang, const br_accesses *run, const br_lanes *index,
                          ir_inst **vars) {
    ir_builder *b = &gang->b;
    ir_inst *mask = run->mask.value;
    ir_inst *branch = br_ir_if(b, !mask           ? br_ir_int(b, IR_BOOL, true)
                                  : run->mask.all ? run->mask.all
                                                  : br_ir_unary(b, IR_ALL_LANES, mask));
    emit_accesses(gang, run, index->first, index->step, NULL, vars);
    br_ir_else(b, branch);
    if (mask)
        emit_accesses(gang, run, index->first, index->step, mask, vars);
    br_ir_end(b);
}

static int most_guarded_step(const br_accesses *run) {
    const ir_inst *first = run->insts[0];
    bool loads_words = first->op == IR_LOAD && !run->mask.value && first->access.stride == 4 &&
                       br_ir_type_size(first->access.memory) == 4;
    return run->is_address ? MAX_GUARDED_BYTES
           : loads_words   ? MAX_GUARDED_BYTES / 4
                           : MAX_GUARDED_STEP;
}

void br_lanes_access(br_gang *gang, const br_accesses *run) {
    ir_builder *b = &gang->b;
    bool loads = run->insts[0]->op == IR_LOAD;
    ir_inst **vars = loads ? BR_NEW(b->arena, ir_inst *, run->count) : NULL;
    for (int i = 0; loads && i < run->count; i++)
        vars[i] = br_ir_var(b, run->insts[i]->name,
                            br_varying(gang, br_ir_int(b, run->insts[i]->type, 0)));

    br_lanes index = run->index;
    if (!index.first && index.value->varying && !reads_cluster(run) && run->memory->op != IR_ARRAY)
        index = test_index(gang, run);
    bool is_sequence = index.first && (!index.guard || index.step <= most_guarded_step(run));
    ir_inst *branch =
        br_ir_if(b, is_sequence && index.guard ? index.guard : br_ir_int(b, IR_BOOL, is_sequence));
    if (is_sequence)
        emit_sequence(gang, run, &index, vars);
    br_ir_else(b, branch);
    emit_accesses(gang, run, br_varying(gang, index.value), 0, run->mask.value, vars);
    br_ir_end(b);
    for (int i = 0; loads && i < run->count; i++)
        run->values[i] = br_ir_get(b, vars[i]);
}
