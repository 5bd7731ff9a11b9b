/* stencils.c: programs of stencils. A few fields of one shape pass through a round of kernels,
 * once as a chain or many times in a loop. */
#include "taps.h"

enum {
    MAX_STAGES = 5,
    NARROWEST_TILE = 128,
    WORK = 1200000, /* scalars that a program reads; the reference is slow */
};

/* Where a field's next value goes. */
typedef enum habit { SWAPS, ALTERNATES, ROTATES, IN_PLACE, MOVES_ON } habit;

typedef struct field {
    habit habit;
    int present, previous, spare, table, other; /* streams */
} field;

typedef struct simulation {
    sketch *s;
    lattice lattice;
    field fields[MAX_FIELDS];
    stencil stages[MAX_STAGES];
    bool has_map[MAX_STAGES]; /* after the stage */
    int stage_count, last_field;
} simulation;

static const shape shapes[] = {
    {1, {1}},
    {1, {-5}},
    {1, {-300}},
    {1, {-3000}},
    {1, {-20000}},
    {2, {-3, -3}},
    {2, {1, -90}},
    {2, {-90, 1}},
    {2, {-20, -20}},
    {2, {-40, -80}},
    {2, {-40, -80}},
    {2, {-40, 64}},
    {2, {-80, -300}},
    {2, {-150, -150}},
    {2, {-20, -700}},
    {2, {-7, -2500}},
    {2, {-1500, -7}},
    {3, {-3, -3, -3}},
    {3, {-9, 1, -40}},
    {3, {-10, -10, -10}},
    {3, {-12, -20, -80}},
    {3, {-40, -40, -12}},
    {3, {-4, -4, -1200}},
    {3, {-200, -5, -5}},
    {4, {-4, -5, -6, -20}},
};

static const shape *choose_shape(simulation *m) {
    shape pattern = *roll_shape(m->s, PICK(m->s->dice, shapes));
    choose_edges(m->s, &m->lattice, &pattern);
    return roll_shape(m->s, pattern);
}

static const shape *other_shape(simulation *m) {
    shape pattern = *m->lattice.shape;
    int64_t *extent = &pattern.extents[roll(m->s->dice, (size_t)pattern.rank)];
    *extent = one_in(m->s->dice, 2) ? *extent + 2 : (*extent + 1) / 2;
    return roll_shape(m->s, pattern);
}

static const type *type_of(const simulation *m, int index) {
    return m->s->p->palette[m->lattice.types[index]];
}

static void create_field(simulation *m, int index) {
    const type *t = type_of(m, index);
    field *f = &m->fields[index];
    f->present = filled_stream(m->s, t, m->lattice.shape);
    f->previous = filled_stream(m->s, t, m->lattice.shape);
    f->spare = filled_stream(m->s, t, m->lattice.shape);
    f->table = filled_stream(m->s, t, roll_shape(m->s, (shape){1, {-12}}));
    f->other = filled_stream(m->s, t, other_shape(m));
}

static int next_stream(simulation *m, int index) {
    field *f = &m->fields[index];
    if (f->habit == MOVES_ON)
        f->spare = new_stream(&m->s->script, type_of(m, index), m->lattice.shape, false);
    return f->habit == IN_PLACE ? f->present : f->spare;
}

/* Makes what was written to `next_stream` the present. */
static void advance(simulation *m, int index) {
    field *f = &m->fields[index];
    if (f->habit == ROTATES)
        add_for(&m->s->script, SWAP, f->previous, f->present);
    if (f->habit == ROTATES || f->habit == SWAPS) {
        add_for(&m->s->script, SWAP, f->present, f->spare);
    } else if (f->habit != IN_PLACE) {
        int written = f->spare;
        f->spare = f->present;
        f->present = written;
    }
}

static void add_stage(simulation *m, int stage) {
    const stencil *st = &m->stages[stage];
    const kernel *k = st->kernel;
    action call = {CALL, .kernel = k};
    for (int i = 0; i < k->parameter_count; i++) {
        binding b = st->bindings[i];
        const field *f = &m->fields[b.field];
        int streams[] = {f->present, f->previous, f->table, f->other};
        if (k->parameters[i].role != CONSTANT)
            call.streams[i] =
                k->parameters[i].role == OUTPUT ? next_stream(m, b.field) : streams[b.kind];
    }
    add(&m->s->script, call);
    for (int i = k->parameter_count - 1; k->parameters[i].role == OUTPUT; i--)
        advance(m, m->last_field = st->bindings[i].field);
    if (m->has_map[stage]) {
        int from = m->fields[m->last_field].present;
        add_pointwise(m->s, m->lattice.types[m->last_field], from, next_stream(m, m->last_field));
        advance(m, m->last_field);
    }
}

static void add_round(simulation *m) {
    for (int stage = 0; stage < m->stage_count; stage++)
        add_stage(m, stage);
}

/* The body holds two rounds, after which alternating streams are back in their places. */
static void add_loop(simulation *m, int rounds) {
    program *p = m->s->p;
    size_t start = p->actions.count;
    add(&m->s->script, (action){REPEAT, .times = rounds / 2});
    add_round(m);
    add_round(m);
    p->actions.items[start].length = (int)(p->actions.count - start - 1);
    if (rounds % 2)
        add_round(m);
}

static void add_loops(simulation *m, int64_t affordable_rounds) {
    dice *d = m->s->dice;
    int steps =
        one_in(d, 10) ? roll_between(d, 130, 200) : roll_between(d, 2, one_in(d, 2) ? 12 : 40);
    int rounds = (int)br_max(2, br_min(steps / m->stage_count, affordable_rounds));
    if (rounds >= 4 && one_in(d, 4)) {
        int early = roll_between(d, 2, rounds - 2);
        add_loop(m, early);
        add_for(&m->s->script, one_in(d, 3) ? UPLOAD : DOWNLOAD, m->fields[0].present, 0);
        rounds -= early;
    }
    add_loop(m, rounds);
}

/* Each stage gathers what the one before it wrote. Returns the cost of a round. */
static int64_t write_stages(simulation *m) {
    const shape *extent = m->lattice.shape;
    int64_t width = extent->extents[extent->rank - 1], cost = 0;
    int64_t cells = extent->count / width * br_max(width, NARROWEST_TILE);
    for (int stage = 0, from = 0; stage < m->stage_count; stage++) {
        int to = stage + 1 < m->stage_count ? roll(m->s->dice, (size_t)m->lattice.field_count) : 0;
        m->stages[stage] = write_stencil(m->s, &m->lattice, from, to);
        m->has_map[stage] = one_in(m->s->dice, 5);
        cost += (m->stages[stage].cost + 2) * cells;
        from = to;
    }
    return cost;
}

program *random_stencil_program(br_arena *arena, uint64_t seed) {
    simulation m = {start_sketch(arena, seed)};
    dice *d = m.s->dice;
    bool is_chain = one_in(d, 3);
    m.lattice.shape = choose_shape(&m);
    m.lattice.field_count = one_in(d, 2) ? 1 : roll_between(d, 2, MAX_FIELDS);
    m.stage_count = is_chain       ? roll_between(d, 2, MAX_STAGES)
                    : one_in(d, 3) ? roll_between(d, 2, 3)
                                   : 1;
    for (int i = 0; i < m.lattice.field_count; i++) {
        m.lattice.types[i] = one_in(d, 2) ? 0 : i;
        m.fields[i].habit = is_chain && !one_in(d, 3) ? MOVES_ON : (habit)roll(d, MOVES_ON);
        create_field(&m, i);
    }
    int64_t cost = write_stages(&m);
    if (is_chain)
        add_round(&m);
    else
        add_loops(&m, WORK / cost);
    int results[MAX_FIELDS] = {0};
    for (int i = 0; i < m.lattice.field_count; i++)
        results[i] = m.fields[i].present;
    return finish_sketch(m.s, results, one_in(d, 2) ? 1 : m.lattice.field_count);
}
