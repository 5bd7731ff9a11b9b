/* whole_indices.c: old programs index with indexof and with float counters, which hides from the
 * vectoriser that neighbours read neighbours. Here each float that is made of positions, counters
 * and whole constants gets an integer twin, and gathers and scatters take that. */
#include "ir/whole_indices.h"

#include "ir/eval.h"
#include "ir/walk.h"

#include <math.h>

enum {
    LAST_EXACT = 1 << 24, /* of the whole numbers that a float holds */
    COUNTER_CAP = 1 << 23,
    LARGEST_TWIN = 1 << 30
};

/* The float and its twin are equal, or both are at least `high`, or both are at most `low`. Both
 * lie from `least` to `most`. */
typedef struct twin {
    ir_inst *value; /* an i32, or NULL if there is none */
    double least, most, low, high;
    double magnitude; /* of the twin, at most */
} twin;

/* A variable that only ever starts at a whole constant and moves one way in whole steps. */
typedef struct counter {
    bool rises, falls, is_other;
    bool changes; /* if not, any start will do: a vector's step often has zeros */
    double least_start, most_start;
} counter;

typedef struct pass {
    counter *counters;   /* by old id */
    BR_LIST(twin) twins; /* by new id */
} pass;

/* NaN for anything but a float constant. */
static double constant_of(const ir_inst *inst) {
    return inst->op == IR_CONST && inst->type == IR_F32 ? ir_to_f32(inst->bits) : NAN;
}

static bool is_whole(double value) {
    return value == floor(value) && fabs(value) <= COUNTER_CAP;
}

static void survey(ir_inst *inst, void *data) {
    if (inst->op != IR_VAR && inst->op != IR_SET)
        return;
    const ir_inst *var = inst->op == IR_VAR ? inst : inst->ref, *value = inst->args[0];
    counter *c = &((pass *)data)->counters[var->id];
    double start = constant_of(value);
    bool is_step = (value->op == IR_ADD || value->op == IR_SUB) && value->args[0]->op == IR_GET &&
                   value->args[0]->ref == var && is_whole(constant_of(value->args[1]));
    c->changes |= inst->op == IR_SET && !(is_step && constant_of(value->args[1]) == 0);
    if (is_step) {
        bool is_up = (constant_of(value->args[1]) >= 0) == (value->op == IR_ADD);
        *(is_up ? &c->rises : &c->falls) = true;
    } else {
        c->least_start = fmin(c->least_start, start);
        c->most_start = fmax(c->most_start, start);
    }
    c->is_other |= (c->rises && c->falls) || (!is_step && !is_whole(start));
}

static twin twin_of(const pass *p, const ir_inst *inst) {
    return (size_t)inst->id < p->twins.count ? p->twins.items[inst->id] : (twin){0};
}

static bool is_counter(twin var) {
    return var.value && var.value->op == IR_VAR;
}

static twin exact(ir_inst *value, double least, double most) {
    return (twin){value, least, most, -INFINITY, INFINITY, fmax(-least, most)};
}

static twin new_counter(ir_builder *b, const counter *c, const char *name, twin first) {
    if (!c->changes)
        return first;
    if (c->is_other)
        return (twin){0};
    return (twin){.value = br_ir_var(b, name, first.value),
                  .least = c->falls ? -INFINITY : c->least_start,
                  .most = c->rises ? INFINITY : c->most_start,
                  .low = c->falls ? -COUNTER_CAP : -INFINITY,
                  .high = c->rises ? COUNTER_CAP : INFINITY,
                  .magnitude = COUNTER_CAP};
}

/* A float stops counting where an integer would go on and wrap. */
static void set_counter(ir_builder *b, twin var, twin next) {
    br_ir_set(b, var.value,
              var.most == INFINITY ? br_ir_with_int(b, IR_MIN, next.value, COUNTER_CAP)
                                   : br_ir_with_int(b, IR_MAX, next.value, -COUNTER_CAP));
}

/* Rounding keeps the order of numbers, so a bound survives it if a float can hold that bound. */
static double lower_bound(double bound) {
    return bound < -LAST_EXACT ? -INFINITY : fmin(bound, LAST_EXACT);
}

static twin rounded(twin x) {
    if (x.magnitude > LARGEST_TWIN)
        return (twin){0};
    x.high = x.most > LAST_EXACT || x.high < LAST_EXACT ? lower_bound(x.high) : INFINITY;
    x.low = x.least < -LAST_EXACT || x.low > -LAST_EXACT ? -lower_bound(-x.low) : -INFINITY;
    x.least = lower_bound(x.least);
    x.most = -lower_bound(-x.most);
    return x;
}

static twin scaled(ir_builder *b, twin x, double factor) {
    if (!x.value || !is_whole(factor) || factor == 0)
        return (twin){0};
    return rounded((twin){.value = br_ir_with_int(b, IR_MUL, x.value, (int64_t)factor),
                          .least = factor * (factor > 0 ? x.least : x.most),
                          .most = factor * (factor > 0 ? x.most : x.least),
                          .low = factor * (factor > 0 ? x.low : x.high),
                          .high = factor * (factor > 0 ? x.high : x.low),
                          .magnitude = x.magnitude * fabs(factor)});
}

static twin product(const pass *p, ir_builder *b, const ir_inst *inst) {
    int factor = inst->args[1]->op == IR_CONST;
    return scaled(b, twin_of(p, inst->args[!factor]), constant_of(inst->args[factor]));
}

/* A case that cannot arise has an infinite bound. If that gives a NaN, fmin and fmax skip it. */
static twin sum(ir_builder *b, twin x, twin y) {
    if (!x.value || !y.value)
        return (twin){0};
    return rounded((twin){.value = br_ir_binary(b, IR_ADD, x.value, y.value),
                          .least = x.least + y.least,
                          .most = x.most + y.most,
                          .low = fmax(fmax(x.low + y.most, y.low + x.most), -INFINITY),
                          .high = fmin(fmin(x.high + y.least, y.high + x.least), INFINITY),
                          .magnitude = x.magnitude + y.magnitude});
}

static twin converted(ir_builder *b, ir_inst *integer) {
    const ir_inst *source = integer;
    while (source->op == IR_CONVERT && ir_is_integer(source->type))
        source = source->args[0];
    if (source->op != IR_POSITION && source->op != IR_INPUT_POSITION)
        return (twin){0};
    return exact(br_ir_convert(b, IR_I32, integer), 0, IR_SHORT_AXIS);
}

/* floor(x + 0.25) is x for every whole float. */
static twin floored(const pass *p, const ir_inst *x) {
    return twin_of(p, x->op == IR_ADD && constant_of(x->args[1]) == 0.25 ? x->args[0] : x);
}

static twin make_twin(const pass *p, ir_builder *b, const ir_inst *inst) {
    ir_inst *const *args = inst->args;
    double value = constant_of(inst);
    twin var = inst->ref ? twin_of(p, inst->ref) : (twin){0};
    switch (inst->op) {
    case IR_CONST:
        return is_whole(value) ? exact(br_ir_real(b, IR_I32, value), value, value) : (twin){0};
    case IR_CONVERT: return converted(b, args[0]);
    case IR_NEG: return scaled(b, twin_of(p, args[0]), -1);
    case IR_ADD: return sum(b, twin_of(p, args[0]), twin_of(p, args[1]));
    case IR_SUB: return sum(b, twin_of(p, args[0]), scaled(b, twin_of(p, args[1]), -1));
    case IR_MUL: return product(p, b, inst);
    case IR_MULADD: return sum(b, product(p, b, inst), twin_of(p, args[2]));
    case IR_FLOOR: return floored(p, args[0]);
    case IR_VAR: return new_counter(b, &p->counters[inst->id], inst->name, twin_of(p, args[0]));
    case IR_GET: var.value = is_counter(var) ? br_ir_get(b, var.value) : var.value; return var;
    default: return (twin){0};
    }
}

static ir_inst *rewrite(ir_builder *b, const ir_inst *inst, void *data) {
    pass *p = data;
    ir_inst model = *inst;
    for (int i = 0; (inst->op == IR_GATHER || inst->op == IR_LOCATE) && i < inst->arg_count; i++) {
        twin index = twin_of(p, inst->args[i]);
        if (index.value && index.low < 0 && index.high >= IR_SHORT_AXIS)
            model.args[i] = index.value;
    }
    if (inst->op == IR_SET && is_counter(twin_of(p, inst->ref)))
        set_counter(b, twin_of(p, inst->ref), twin_of(p, inst->args[0]));
    twin made = inst->type == IR_F32 ? make_twin(p, b, inst) : (twin){0};
    ir_inst *copy = br_ir_emit(b, &model);
    while (made.value && p->twins.count <= (size_t)copy->id)
        BR_PUSH(b->arena, &p->twins, (twin){0});
    if (made.value)
        p->twins.items[copy->id] = made;
    return copy;
}

void br_ir_whole_indices(br_arena *arena, ir_function *function) {
    ir_function old = br_ir_restart(function);
    pass p = {.counters = BR_NEW(arena, counter, old.id_count)};
    br_ir_visit(&old.body, survey, &p);
    ir_builder b = br_ir_builder(arena, function);
    br_ir_rewrite(&b, &old, rewrite, &p);
}
