/* loops.c: programs whose kernel loops over gathers: its operands, their shapes, and its calls. */
#include "loops.h"

#include <string.h>

enum {
    WORK = 900000, /* scalars that a call reads; the reference is slow */
};

typedef struct form {
    int rank;
    const char *gathers[2];
} form;

static const form forms[] = {
    /* Products, distances, and batches of them. */
    {2, {"yk", "kx"}},
    {2, {"yk", "kx"}},
    {2, {"yk", "xk"}},
    {2, {"ky", "kx"}},
    {2, {"ky", "xk"}},
    {3, {"zyk", "zkx"}},
    {3, {"zky", "xk"}},
    {1, {"xk", "k"}},
    {1, {"kx", "k"}},
    /* Bodies that all meet. */
    {1, {"x", "k"}},
    {1, {"k", "x"}},
    {2, {"yx", "k"}},
    {2, {"yx", "yk"}},
    /* Convolutions. */
    {1, {"X", "k"}},
    {2, {"yX", "k"}},
    {2, {"Vx", "k"}},
    {2, {"YX", "jk"}},
    {2, {"YX", "jk"}},
    {3, {"zYX", "zjk"}},
    /* Transposed reads, with no loop. */
    {2, {"xy", "yx"}},
    {2, {"xy", "xy"}},
    {3, {"zxy", "xyz"}},
};

static const shape shapes[][6] = {
    {{1, {1}}, {1, {-40}}, {1, {-300}}, {1, {-700}}, {1, {256}}, {1, {-3000}}},
    {{2, {-3, -300}},
     {2, {-300, -3}},
     {2, {-20, -20}},
     {2, {-70, -70}},
     {2, {-40, 64}},
     {2, {-150, -150}}},
    {{3, {-3, 1, -70}},
     {3, {-5, -9, -9}},
     {3, {2, -40, -70}},
     {3, {-3, -70, -20}},
     {3, {-40, -4, -40}},
     {3, {2, 32, 32}}},
};

bool uses(const loop_writer *w, const char *letters) {
    for (int i = 0; i < w->gather_count; i++)
        if (strpbrk(w->gathers[i].letters, letters))
            return true;
    return false;
}

static int64_t extent_of(const loop_writer *w, char letter) {
    int axis = strchr("xX", letter) ? 0 : strchr("yYV", letter) ? 1 : 2;
    if (strchr("kjc", letter))
        return letter == 'k' ? w->inner : letter == 'j' ? w->outer : 3;
    return axis < w->shape->rank ? w->shape->extents[w->shape->rank - 1 - axis] : 1;
}

static const char *random_letters(sketch *s) {
    return expand(s, "$<k~k~x~y~yx~xy~kx~yk~ck~kc~kk~X~Vx~zk~xX~kyx$>");
}

static void choose_gathers(loop_writer *w) {
    dice *d = w->s->dice;
    const form *f = &PICK(d, forms);
    w->shape = roll_shape(w->s, PICK(d, shapes[f->rank - 1]));
    w->gather_count = one_in(d, 4) ? 3 : 2;
    for (int i = 0; i < w->gather_count; i++) {
        gather *g = &w->gathers[i];
        g->letters = i < 2 && !one_in(d, 12) ? f->gathers[i] : random_letters(w->s);
        g->type = one_in(d, 6);
        g->is_flat = strlen(g->letters) > 1 && one_in(d, 5);
    }
}

static void choose_turns(loop_writer *w) {
    static const int most[] = {3, 20, 40, 70, 150, 600, 2500};
    dice *d = w->s->dice;
    int64_t scalars = w->shape->count * (int64_t)w->s->p->palette[0]->leaves.count;
    int64_t affordable = br_max(WORK / 2 / scalars, 3);
    w->is_centred = uses(w, "XYV") && !one_in(d, 3);
    w->outer = 1;
    int limit = (int)br_min(PICK(d, most), affordable);
    w->inner = one_in(d, 6) ? br_round_up(limit / 2, 16) : roll_between(d, 1, limit);
    if (uses(w, "jY")) {
        for (w->inner = roll_between(d, 1, 17); w->inner * w->inner > affordable;)
            w->inner--;
        w->outer = w->inner | w->is_centred;
    }
    w->inner |= w->is_centred;
}

/* Now and then an extent is not what the kernel expects, so that clamping matters. */
static const shape *shape_of(loop_writer *w, const gather *g) {
    shape pattern = {g->is_flat ? 1 : (int)strlen(g->letters)};
    int64_t count = 1;
    for (int i = 0; g->letters[i]; i++) {
        int64_t extent = extent_of(w, g->letters[i]);
        if (one_in(w->s->dice, 12))
            extent = br_max(1, extent + roll_between(w->s->dice, -4, 4));
        extent = br_min(extent, WORK / count); /* as for a diagonal */
        count *= extent;
        pattern.extents[g->is_flat ? 0 : i] = g->is_flat ? count : extent;
    }
    return roll_shape(w->s, pattern);
}

static int64_t odd_bound(dice *d, int64_t usual) {
    const int64_t bounds[] = {0, -3, 1, usual - 1, usual + 1, usual + 5, usual / 2};
    return PICK(d, bounds);
}

static void declare_parameters(loop_writer *w) {
    sketch *s = w->s;
    int64_t bound = w->is_centred ? w->inner / 2 : w->inner;
    w->bound = declare_given(s, "n", one_in(s->dice, 8) ? odd_bound(s->dice, bound) : bound);
    w->sizes['x'] = w->sizes['X'] = declare_given(s, "width", extent_of(w, 'x'));
    w->sizes['y'] = w->sizes['Y'] = w->sizes['V'] = declare_given(s, "height", extent_of(w, 'y'));
    w->sizes['z'] = declare_given(s, "depth", extent_of(w, 'z'));
    w->sizes['k'] = w->sizes['j'] = w->is_centred ? expand(s, "(2 * %s + 1)", w->bound) : w->bound;
    w->sizes['c'] = "3";
    for (int i = 0; i < w->gather_count; i++) {
        gather *g = &w->gathers[i];
        g->shape = shape_of(w, g);
        g->parameter =
            declare(s, GATHER, s->p->palette[g->type], g->shape->rank, expand(s, "g%d", i));
    }
    declare(s, INPUT, s->p->palette[0], 0, "own");
    w->outputs = declare(s, OUTPUT, s->p->palette[0], 0, "r");
    if (one_in(s->dice, 4))
        declare(s, OUTPUT, s->p->palette[1], 0, "extra");
}

/* A stream of data, or the pending result of a map. */
static int operand(sketch *s, int which, const shape *extent) {
    int id = filled_stream(s, s->p->palette[which], extent);
    if (!one_in(s->dice, 5))
        return id;
    int mapped = new_stream(&s->script, s->p->palette[which], extent, false);
    add_pointwise(s, which, id, mapped);
    return mapped;
}

/* The same kernel with another bound, or on its own result. */
static void add_second_call(loop_writer *w, action call) {
    sketch *s = w->s;
    kernel *again = BR_NEW(s->arena, kernel, 1);
    *again = *call.kernel;
    parameter *bound = &again->parameters[1];
    if (strcmp(w->bound, "n") == 0 && one_in(s->dice, 2))
        bound->value = (int)odd_bound(s->dice, bound->value);
    call.kernel = again;
    const gather *g = &w->gathers[roll(s->dice, 2)];
    if (g->type == 0 && g->shape->rank >= w->shape->rank && one_in(s->dice, 2))
        call.streams[g->parameter] = call.streams[w->outputs];
    else
        add_for(&s->script, DOWNLOAD, call.streams[w->outputs], 0);
    add(&s->script, call);
}

program *random_loop_program(br_arena *arena, uint64_t seed) {
    sketch *s = start_sketch(arena, seed);
    loop_writer w = {s};
    choose_gathers(&w);
    choose_turns(&w);
    start_kernel(s, "loop");
    declare_parameters(&w);
    write_loop_body(&w);

    action call = {CALL, .kernel = s->kernel};
    int *results = &call.streams[w.outputs], count = s->kernel->parameter_count - w.outputs;
    for (int i = 0; i < w.gather_count; i++)
        call.streams[w.gathers[i].parameter] = operand(s, w.gathers[i].type, w.gathers[i].shape);
    call.streams[w.outputs - 1] = operand(s, 0, w.shape);
    for (int i = 0; i < count; i++)
        results[i] = filled_stream(s, s->p->palette[i], w.shape);
    add(&s->script, call);
    if (one_in(s->dice, 3))
        add_second_call(&w, call);
    if (one_in(s->dice, 3))
        add_pointwise(s, 0, results[0], results[0]);
    return finish_sketch(s, results, count);
}
