/* script.c: the shapes of a random program, and its sequence of calls, all of them valid. */
#include "script.h"

shape choose_extents(dice *d, shape s) {
    s.count = 1;
    for (int axis = 0; axis < s.rank; axis++) {
        if (s.extents[axis] < 0)
            s.extents[axis] = roll_between(d, 2, (int)-s.extents[axis]);
        s.count *= s.extents[axis];
    }
    return s;
}

static shape random_shape(dice *d, bool may_be_large) {
    static const shape shapes[] = {
        {1, {0}, 0},
        {2, {3, 0}, 0},
        {1, {1}, 0},
        {3, {1, 1, 1}, 0},
        {1, {-8}, 0},
        {1, {-70}, 0},
        {1, {-70}, 0},
        {1, {-300}, 0},
        {1, {64}, 0},
        {2, {-40, -3}, 0},
        {2, {-70, 1}, 0},
        {2, {1, -70}, 0},
        {2, {-6, -40}, 0},
        {2, {-4, -140}, 0},
        {2, {-9, 32}, 0},
        {2, {-20, -20}, 0},
        {3, {-4, -4, -40}, 0},
        {3, {-9, 1, -9}, 0},
        {3, {-20, -5, 2}, 0},
        {4, {-3, -3, -3, -20}, 0},
        {4, {2, -4, -4, -4}, 0},
        /* Large ones, last. */
        {1, {4096}, 0},
        {1, {8193}, 0},
        {1, {-22000}, 0},
        {2, {-5, 4099}, 0},
        {2, {-130, 132}, 0},
        {3, {-900, 5, 3}, 0},
    };
    enum { LARGE_SHAPES = 6 };
    return choose_extents(d,
                          shapes[roll(d, BR_COUNTOF(shapes) - (may_be_large ? 0 : LARGE_SHAPES))]);
}

void add(script *s, action a) {
    a.seed = roll_bits(s->dice) >> 40;
    BR_PUSH(s->p->arena, &s->p->actions, a);
}

void add_for(script *s, verb v, int first, int second) {
    add(s, (action){v, .streams = {first, second}});
}

/* Choosing streams */

int new_stream(script *s, const type *t, const shape *extent, bool filled) {
    int id = s->count++;
    bool wrapped = one_in(s->dice, 5);
    s->streams[id] = (stream){t, extent, wrapped};
    int misalignment = wrapped ? roll(s->dice, 8) * t->alignment : 0;
    add(s, (action){wrapped ? WRAP : CREATE,
                    {id},
                    .type = t,
                    .shape = extent,
                    .misalignment = misalignment});
    if (filled && !wrapped && !one_in(s->dice, 10))
        add_for(s, UPLOAD, id, 0);
    return id;
}

static bool fits(const stream *candidate, const type *t, const shape *extent) {
    return candidate->type && (!t || candidate->type == t) &&
           (!extent || candidate->shape == extent);
}

int find_stream(script *s, const type *t, const shape *extent) {
    if (fits(&s->streams[s->latest], t, extent) && !one_in(s->dice, 3))
        return s->latest;
    int chosen = NO_STREAM, seen = 0;
    for (int id = 0; id < s->count; id++)
        if (fits(&s->streams[id], t, extent) && one_in(s->dice, ++seen))
            chosen = id;
    return chosen;
}

int source_stream(script *s, const type *t, const shape *extent) {
    int id = one_in(s->dice, 8) ? NO_STREAM : find_stream(s, t, extent);
    return id == NO_STREAM ? new_stream(s, t, extent, true) : id;
}

int gather_stream(script *s, parameter param, const shape *extent) {
    if (one_in(s->dice, 4))
        extent = &s->p->shapes[1];
    while (extent->rank > param.rank || extent->count == 0) {
        shape *other = BR_NEW(s->p->arena, shape, 1);
        *other = random_shape(s->dice, false);
        extent = other;
    }
    return source_stream(s, param.type, extent);
}

int output_stream(script *s, const action *call, int index, const shape *extent) {
    const parameter *params = call->kernel->parameters;
    int id = one_in(s->dice, 2) ? NO_STREAM : find_stream(s, params[index].type, extent);
    for (int i = 0; i < index; i++)
        if (params[i].role >= OUTPUT && call->streams[i] == id)
            id = NO_STREAM;
    return id == NO_STREAM ? new_stream(s, params[index].type, extent, call->kernel->discards) : id;
}

/* Actions */

static void add_map(script *s) {
    const shape *extent = &s->p->shapes[one_in(s->dice, 8)];
    action call = {CALL, .kernel = &s->p->maps.items[roll(s->dice, s->p->maps.count)]};
    for (int i = 0; i < call.kernel->parameter_count; i++) {
        parameter param = call.kernel->parameters[i];
        if (param.role == INPUT)
            call.streams[i] = source_stream(s, param.type, extent);
        else if (param.role == GATHER)
            call.streams[i] = gather_stream(s, param, extent);
        else if (param.role == OUTPUT)
            call.streams[i] = output_stream(s, &call, i, extent);
    }
    add(s, call);
    s->latest = call.streams[call.kernel->parameter_count - 1];
}

void add_reduction(script *s, int id) {
    for (size_t i = 0; i < s->p->reductions.count && s->streams[id].shape->count > 0; i++)
        if (s->p->palette[i] == s->streams[id].type)
            add(s, (action){CALL, {0, id}, .kernel = &s->p->reductions.items[i]});
}

static void add_exchange(script *s, verb v, int id) {
    stream *target = &s->streams[id];
    /* Wrapped memory cannot take another shape. */
    int other = source_stream(s, target->type,
                              v == ASSIGN && target->wrapped ? target->shape
                                                             : &s->p->shapes[one_in(s->dice, 4)]);
    add_for(s, v, id, other);
    stream old = *target;
    target->shape = s->streams[other].shape;
    if (v == SWAP) {
        target->wrapped = s->streams[other].wrapped;
        s->streams[other] = old;
    }
}

/* Longer than the window of pending calls. An even count leaves each swapped pair as it was. */
static void add_long_loop(script *s) {
    const kernel *k = &s->p->step;
    const shape *extent = &s->p->shapes[0];
    int a = source_stream(s, k->parameters[1].type, extent);
    int b = new_stream(s, k->parameters[1].type, extent, true);
    bool swaps = one_in(s->dice, 2);
    add(s, (action){REPEAT, .length = 2, .times = 2 * roll_between(s->dice, 65, 80)});
    add(s, (action){CALL, {0, a, swaps ? a : b, b}, .kernel = k});
    if (swaps)
        add_for(s, SWAP, a, b);
    else
        add(s, (action){CALL, {0, b, a, a}, .kernel = k});
    s->latest = a;
}

void add_other_action(script *s) {
    static const verb verbs[] = {CALL,    CALL, CALL, DOWNLOAD, DOWNLOAD, UPLOAD, UPLOAD, RELEASE,
                                 RELEASE, SWAP, SWAP, ASSIGN,   ASSIGN,   SYNC,   SYNC,   SYNC_ALL};
    verb v = PICK(s->dice, verbs);
    if (v == UPLOAD || v == RELEASE) /* more telling for an input than for the latest output */
        s->latest = roll(s->dice, (size_t)s->count);
    int id = find_stream(s, NULL, NULL);
    if (id == NO_STREAM)
        return;
    if (v == CALL)
        add_reduction(s, id);
    else if (v == SWAP || v == ASSIGN)
        add_exchange(s, v, id);
    else
        add_for(s, v, id, 0);
    if (v == RELEASE)
        s->streams[id].type = NULL;
}

void add_final_reads(script *s) {
    if (s->streams[s->latest].type && one_in(s->dice, 2))
        add_reduction(s, s->latest);
    for (int id; (id = find_stream(s, NULL, NULL)) != NO_STREAM;) {
        add_for(s, DOWNLOAD, id, 0);
        if (one_in(s->dice, 2))
            add_for(s, RELEASE, id, 0);
        s->streams[id].type = NULL;
    }
}

program *start_program(br_arena *arena, uint64_t seed, bool has_operations) {
    program *p = BR_NEW(arena, program, 1);
    *p = (program){arena, {seed}, .source = {.arena = arena}, .has_operations = has_operations};
    p->shapes[0] = random_shape(&p->dice, true);
    p->shapes[1] = random_shape(&p->dice, false);
    shape *first = &p->shapes[0];
    if (has_operations && first->count > 0 && one_in(&p->dice, 25)) { /* many tiles */
        int64_t factor = roll_between(&p->dice, 30000, 150000) / first->count;
        first->extents[roll(&p->dice, (size_t)first->rank)] *= factor;
        first->count *= factor;
    }
    write_kernels(p);
    return p;
}

program *random_program(br_arena *arena, uint64_t seed) {
    program *p = start_program(arena, seed, false);
    script s = {.p = p, .dice = &p->dice};
    int64_t count = p->shapes[0].count;
    int maps = roll_between(s.dice, 2, count > LARGE_COUNT ? 3 : 6);
    int loop_at = count <= LONG_LOOP_COUNT && one_in(s.dice, 4) ? roll(s.dice, (size_t)maps) : -1;
    for (int i = 0; i < maps; i++) {
        add_map(&s);
        if (i == loop_at)
            add_long_loop(&s);
        for (int others = roll(s.dice, 3); others > 0; others--)
            add_other_action(&s);
    }
    add_final_reads(&s);
    return p;
}

/* Spending */

static bool is_named_later(const program *p, size_t after, int id) {
    for (size_t k = after + 1; k < p->actions.count; k++) {
        const action *a = &p->actions.items[k];
        for (int i = 0; i < MAX_PARAMETERS && a->verb != DOWNLOAD && a->verb != RELEASE; i++)
            if (a->streams[i] == id)
                return true;
    }
    return false;
}

/* Mostly at the last use, as programs do, since zeros would hide the mistakes of later calls. */
void choose_spent_streams(program *p) {
    if (!one_in(&p->dice, 3))
        return;
    for (size_t k = 0; k < p->actions.count; k++) {
        action *a = &p->actions.items[k];
        for (int i = 0; a->verb == CALL && i < a->kernel->parameter_count; i++)
            if (passes_stream(a, i) && a->guises[i].kind == WHOLE &&
                one_in(&p->dice, is_named_later(p, k, a->streams[i]) ? 5 : 2))
                a->spent |= UINT64_C(1) << i;
    }
}

/* Block programs */

enum { MAX_THREADS = 1100 };

static void choose_grid(dice *d, action *launch) {
    /* A negative extent stands for any up to that. */
    static const int blocks[][3] = {
        {1, 1, 1},    {-31, 1, 1},  {32, 1, 1}, {33, 1, 1},  {64, 1, 1},  {-130, 1, 1},
        {-300, 1, 1}, {128, 1, 1},  {8, 8, 1},  {16, -6, 1}, {32, -3, 1}, {-20, -9, 1},
        {1, -70, 1},  {-7, -5, -5}, {4, 4, 4},  {1, 1, -64}, {16, 2, -3}, {1024, 1, 1},
    };
    const int *block = PICK(d, blocks);
    uint32_t total = 1;
    for (int axis = 0; axis < 3; axis++) {
        int extent = block[axis] < 0 ? roll_between(d, 2, -block[axis]) : block[axis];
        total *= launch->threads[axis] = (uint32_t)extent;
    }
    for (int axis = 0; axis < 3; axis++) {
        int room = (int)br_min(MAX_THREADS / total, 3);
        total *= launch->blocks[axis] = (uint32_t)roll_between(d, 1, room);
    }
}

static int stream_apart(script *s, const int *taken, int count) {
    const type *word = s->p->palette[0];
    int id = source_stream(s, word, &s->p->shapes[0]);
    for (int i = 0; i < count; i++)
        if (taken[i] == id)
            return new_stream(s, word, &s->p->shapes[0], true);
    return id;
}

static void add_launch(script *s) {
    action launch = {LAUNCH, .kernel = &s->p->grid};
    choose_grid(s->dice, &launch);
    int *streams = &launch.streams[1];
    for (int i = 0; i < 4; i++)
        streams[i] = i == 2 && one_in(s->dice, 2) ? streams[1] : stream_apart(s, streams, i);
    add(s, launch);
    s->latest = streams[1];
}

static program *block_program(br_arena *arena, uint64_t seed, bool has_warps) {
    program *p = BR_NEW(arena, program, 1);
    *p = (program){.arena = arena, .dice = {seed}, .source = {.arena = arena}};
    p->shapes[0] = p->shapes[1] = (shape){1, {2 * MAX_THREADS + 64}, 2 * MAX_THREADS + 64};
    write_word_kernels(p);
    write_block_kernel(p, has_warps);

    script s = {.p = p, .dice = &p->dice};
    for (int launches = roll_between(s.dice, 2, 4); launches > 0; launches--) {
        if (one_in(s.dice, 2))
            add_map(&s);
        add_launch(&s);
        for (int others = roll(s.dice, 3); others > 0; others--)
            add_other_action(&s);
    }
    add_final_reads(&s);
    return p;
}

program *random_block_program(br_arena *arena, uint64_t seed) {
    return block_program(arena, seed, true);
}

program *random_warpless_program(br_arena *arena, uint64_t seed) {
    return block_program(arena, seed, false);
}
