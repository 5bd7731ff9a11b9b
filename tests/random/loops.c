/* loops.c: programs whose kernel loops over gathers. A gather is described by a letter for each of
 * its indices, the slowest first:
 *
 *   x y z  the position       k j  the inner and outer counter       X Y  x + k and y + j
 *   V      y + k              c    a constant
 *
 * In patterns, a and b are two gathered values of the type $T, and $s is their accumulator. */
#include "sketch.h"

#include <string.h>

enum {
    MAX_GATHERS = 3,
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

/* $k is the counter, and $n the bound. */
static const char *const odd_headers[] = {
    "for ($<long~uint~short$> $k = 0; (int)$k < $n; ++$k) {",
    "for (int $k = $<1~3~-2~k0 & 3$>; $k $<<~<=$> $n; $k++) {",
    "for (int $k = $<0~1$>; $k < $n; $k += $<2~3~(k0 & 1) + 1$>) {",
    "for (int $k = $n - 1; $k >= 0; $k--) {",
    "for (int $k = 0; $k $<< min(x, $n)~<= min(y, $n)~< $n - x % 3$>; $k++) {",
    "for (int $k = $<x~y$>; $k < $n; $k++) {",
    "int $k = -1;\nwhile (++$k < $n) {",
};

static const char *const arithmetic[] = {
    "$s += a * b;",
    "$s += a * b;",
    "$s = $<$s - a * b~a * b + $s~$s * 3 / 4 + a * b$>;",
    "$T d = a - b;\n$s += $<d * d~abs(d)$>;",
    "$T d = b - a;\n$s += d * b / (d * d + 1);",
};

static const char extreme[] =
    "$s = $<min($s, a + b)~max($s, min(a, b))~max(a * b, $s)~min($s, 0 * a * b)$>;";

static const char *const interruptions[] = {
    "if ($<k == x~k > y~word0(a) % 3 == 0~word0(b) & 4~k % 4 == 1$>) continue;",
    "if ($<word0(a) % 61 == 0~word0(b) % 67 == 0~k > x + 9~k == 21~word0($s) % 97 == 1$>) break;",
    "if (word0(a) + word0(b) & 2) $s = mix0($s, b);",
    "if (word0(b) % 101 == 0) return;",
};

typedef struct gather {
    const char *letters;
    int type, parameter;
    bool is_flat;
    const shape *shape; /* as the indices see it */
} gather;

typedef struct loop_writer {
    sketch *s;
    const shape *shape;
    gather gathers[MAX_GATHERS];
    int gather_count, outputs; /* the first output's place */
    int64_t inner, outer;      /* the numbers of turns that the gathers have room for */
    const char *sizes[128];    /* the extent that each letter runs over, as the kernel has it */
    const char *bound;
    bool keeps_more; /* than one accumulator */
    bool is_centred; /* the counters run from -radius to radius */
} loop_writer;

static bool uses(const loop_writer *w, const char *letters) {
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

static const char *index_of(loop_writer *w, char letter) {
    switch (letter) {
    case 'X': return "x + k";
    case 'Y': return "y + j";
    case 'V': return "y $<+~+~-$> k";
    case 'c': return "$<0~2~(k0 & 1)$>";
    case 'k':
    case 'j': return expand(w->s, w->is_centred ? "%c + $n" : "%c", letter);
    default:
        return expand(w->s, one_in(w->s->dice, 20) ? "$<%c + 1~%c / 2$>" : "%c", letter, letter);
    }
}

static const char *element_of(loop_writer *w, int index) {
    const gather *g = &w->gathers[index];
    const char *indices = index_of(w, g->letters[0]);
    for (const char *letter = g->letters + 1; *letter; letter++) {
        const char *next = index_of(w, *letter);
        indices = g->is_flat ? expand(w->s, "(%s) * %s + %s", indices, w->sizes[(int)*letter], next)
                             : expand(w->s, "%s][%s", indices, next);
    }
    return converted(w->s, expand(w->s, "g%d[%s]", index, indices), g->type, 0);
}

static void write_header(loop_writer *w, const char *counter) {
    sketch *s = w->s;
    s->holes['k'] = counter;
    say(s, "%s",
        w->is_centred        ? "for (int $k = -$n; $k <= $n; $k++) {"
        : one_in(s->dice, 5) ? PICK(s->dice, odd_headers)
                             : "for (int $k = 0; $k < $n; $k++) {");
}

static void write_turn(loop_writer *w, bool is_in_loop) {
    sketch *s = w->s;
    const type *t = s->p->palette[0];
    const char *a = element_of(w, 0), *b = element_of(w, 1);
    say(s, "$T a = %s, b = %s;", a, b);
    if (w->gather_count > 2)
        say(s, "$<a = mix0(a, ~b = mix0(b, $>%s);", element_of(w, 2));
    if (is_in_loop && one_in(s->dice, 5))
        say(s, "%s", PICK(s->dice, interruptions));
    if (t->width == 0 || t->kind == BOOL || one_in(s->dice, 5)) {
        say(s, "$s = mix0(mix0($s, a), b);");
    } else if (one_in(s->dice, 4)) {
        say(s, "%s", extreme);
        s->has_specials = one_in(s->dice, 2);
    } else {
        say(s, "%s", PICK(s->dice, arithmetic));
    }
    if (w->keeps_more)
        say(s,
            "$<second = mix0(second, a);~tally += word0(b) * %s;~"
            "if (word0(a) + word0(b) > best) best = word0(a) + word0(b), tally = %s;$>",
            is_in_loop ? "k" : "3", is_in_loop ? "k" : "3");
}

static void write_loop(loop_writer *w) {
    sketch *s = w->s;
    int indent = s->indent;
    bool has_outer = uses(w, "jY"), has_inner = has_outer || uses(w, "kXV");
    say(s, "%s", one_in(s->dice, 10) ? "if ($<x >= y~k0 & 3~word0(own) & 6~x < 37$>) {" : "{");
    if (has_outer)
        write_header(w, "j");
    if (has_inner)
        write_header(w, "k");
    write_turn(w, has_inner);
    while (s->indent > indent)
        say(s, "}");
}

static void write_kernel(loop_writer *w) {
    sketch *s = w->s;
    start_kernel(s, "loop");
    declare_parameters(w);
    open_body(s);
    s->holes['T'] = s->p->palette[0]->name;
    s->holes['n'] = w->bound;
    s->holes['s'] = expand(s, "$<sum~sum~r$>");
    say(s, "$T sum, second;\nuint tally, best;\n$<~~$s = own;~$s = make0(4000 + x);$>");
    w->keeps_more = one_in(s->dice, 3);
    write_loop(w);
    if (one_in(s->dice, 6)) {
        say(s, "$<~$s = settle0($s, k0);$>");
        write_loop(w);
    }
    say(s, "r = $<$s~$s~mix0($s, own)~settle0($s, x + 2 * y)$>;");
    if (s->kernel->parameter_count > w->outputs + 1)
        say(s, "extra = make1(tally + word0(second) + word0(r));");
    else if (w->keeps_more)
        say(s, "r = mix0(r, mix0(second, make0(tally)));");
    s->kernel->discards = one_in(s->dice, 15);
    say(s, "%s}", s->kernel->discards ? "if ($<x > y~word0(r) & 8$>) discard;\n" : "");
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
    write_kernel(&w);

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
