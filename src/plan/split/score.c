/* score.c: what a sketch costs, and how far it is from the limits. Passes are traced from the last
 * to the first and each from its end, so that only what is needed counts. */
#include "plan/split/sketch.h"

typedef enum holding { NO_REGISTER, NOT_LIVE, LIVE } holding;

/* A stamp, such as `needed`, is that of the last pass that met it. */
typedef struct vertex_notes {
    int first_choice;
    int64_t needed;
    holding holding;
} vertex_notes;

typedef struct temporary_notes {
    int64_t stamp;
    int readers, scalars, number;
} temporary_notes;

typedef struct choice_notes {
    int next_of_vertex, next_of_pass;
    bool has_counted;
} choice_notes;

struct br_scorer {
    br_arena *arena;
    const br_dag *dag;
    vertex_notes *vertices;
    temporary_notes *temporaries;
    choice_notes *choices;
    int64_t *stream_stamps;
    int *first_of_pass;
    uint64_t *queue; /* a bit for each vertex that the pass runs, and that is not yet traced */

    const br_sketch *sketch;
    br_cut *cut;
    br_score score;

    /* Of the pass at hand: */
    int64_t stamp;
    int pass, queued, highest, live;
    br_limits needs;
    br_cut_pass spelt;
};

br_scorer *br_scorer_create(br_arena *arena, const br_dag *dag, const br_sketch *bounds,
                            size_t choices) {
    br_scorer *s = BR_NEW(arena, br_scorer, 1);
    *s = (br_scorer){arena,
                     dag,
                     BR_NEW(arena, vertex_notes, dag->count),
                     BR_NEW(arena, temporary_notes, bounds->passes * bounds->slots),
                     BR_NEW(arena, choice_notes, choices),
                     BR_NEW(arena, int64_t, dag->stream_count),
                     BR_NEW(arena, int, bounds->passes),
                     BR_NEW(arena, uint64_t, dag->count / 64 + 1)};
    for (int i = 0; i < dag->count; i++)
        s->vertices[i].first_choice = BR_NONE;
    return s;
}

bool br_choice_counted(const br_scorer *s, size_t choice) {
    return s->choices[choice].has_counted;
}

static temporary_notes *temporary_of(const br_scorer *s, const br_choice *store) {
    return &s->temporaries[store->pass * s->sketch->slots + store->slot];
}

static br_carried carried(const br_scorer *s, const br_choice *store) {
    temporary_notes *temporary = temporary_of(s, store);
    if (temporary->number == BR_NONE)
        temporary->number = s->cut->temporary_count++;
    return (br_carried){s->dag->vertices[store->vertex].origin, temporary->number};
}

static void use_stream(br_scorer *s, int stream, int *count) {
    if (s->stream_stamps[stream] == s->stamp)
        return;
    s->stream_stamps[stream] = s->stamp;
    ++*count;
    s->needs.buffers += s->dag->streams[stream].buffers;
    s->score.cost += BR_BYTE_COST * s->dag->streams[stream].bytes;
}

static bool use_temporary(br_scorer *s, temporary_notes *temporary, int *count) {
    if (temporary->stamp == s->stamp)
        return false;
    temporary->stamp = s->stamp;
    ++*count;
    s->needs.buffers++;
    return true;
}

/* Loads the vertex from the latest earlier pass that stores it, if there is one. */
static bool load(br_scorer *s, int vertex) {
    const br_choice *choices = s->sketch->choices.items;
    int latest = BR_NONE, veto = BR_NONE;
    for (int i = s->vertices[vertex].first_choice; i != BR_NONE; i = s->choices[i].next_of_vertex) {
        if (choices[i].kind == BR_RECOMPUTE)
            veto = choices[i].pass == s->pass ? i : veto;
        else if (choices[i].pass < s->pass &&
                 (latest == BR_NONE || choices[i].pass > choices[latest].pass))
            latest = i;
    }
    if (latest == BR_NONE)
        return false;
    s->choices[veto == BR_NONE ? latest : veto].has_counted = true;
    if (veto != BR_NONE)
        return false;
    temporary_notes *temporary = temporary_of(s, &choices[latest]);
    temporary->readers += use_temporary(s, temporary, &s->needs.inputs);
    if (s->cut)
        BR_PUSH(s->arena, &s->spelt.loads, carried(s, &choices[latest]));
    return true;
}

static void need(br_scorer *s, int number) {
    const br_vertex *vertex = &s->dag->vertices[number];
    vertex_notes *notes = &s->vertices[number];
    if (notes->needed == s->stamp)
        return;
    notes->needed = s->stamp;
    notes->holding = NO_REGISTER;
    s->score.effort++;
    if (load(s, number))
        return;
    for (size_t i = 0; i < vertex->streams.count; i++)
        use_stream(s, vertex->streams.items[i], &s->needs.inputs);
    if (vertex->kind == BR_VERTEX_LOAD)
        return;
    if (vertex->kind == BR_VERTEX_VALUE)
        notes->holding = NOT_LIVE;
    s->queue[number / 64] |= (uint64_t)1 << number % 64;
    s->queued++;
    s->highest = (int)br_max(s->highest, number);
}

static void run_backwards(br_scorer *s, int number) {
    const br_vertex *vertex = &s->dag->vertices[number];
    s->live -= s->vertices[number].holding == LIVE;
    for (size_t i = 0; i < vertex->operands.count; i++) {
        vertex_notes *operand = &s->vertices[vertex->operands.items[i]];
        need(s, vertex->operands.items[i]);
        if (operand->holding == NOT_LIVE && vertex->kind != BR_VERTEX_RESULT) {
            operand->holding = LIVE;
            s->live++;
        }
    }
    s->needs.registers = (int)br_max(s->needs.registers, s->live + vertex->registers);
    s->needs.instructions += vertex->instructions;
    s->score.cost += vertex->work;
    if (s->cut)
        BR_PUSH(s->arena, &s->spelt.vertices, vertex->origin);
}

static void need_sink(br_scorer *s, int number) {
    const br_vertex *sink = &s->dag->vertices[number];
    need(s, number);
    use_stream(s, sink->output, &s->needs.outputs);
    if (sink->kind == BR_VERTEX_EFFECT && sink->after != BR_NONE)
        s->score.excess +=
            s->sketch->choices.items[s->vertices[sink->after].first_choice].pass > s->pass;
}

static void need_store(br_scorer *s, const br_choice *store) {
    temporary_notes *temporary = temporary_of(s, store);
    need(s, store->vertex);
    use_temporary(s, temporary, &s->needs.outputs);
    s->score.cost +=
        (int64_t)BR_BYTE_COST * s->dag->vertices[store->vertex].bytes * (1 + temporary->readers);
    s->score.excess += store->kind == BR_STORE && ++temporary->scalars > BR_TEMPORARY_SCALARS;
    if (s->cut)
        BR_PUSH(s->arena, &s->spelt.stores, carried(s, store));
}

static int64_t excess_of(const br_limits *needs, const br_limits *limits) {
    return br_max(needs->inputs - limits->inputs, 0) + br_max(needs->outputs - limits->outputs, 0) +
           br_max(needs->instructions - limits->instructions, 0) +
           br_max(needs->registers - limits->registers, 0) +
           br_max(needs->buffers - limits->buffers, 0);
}

static void trace_pass(br_scorer *s) {
    const br_choice *choices = s->sketch->choices.items;
    int first = s->first_of_pass[s->pass];
    s->stamp++;
    s->highest = 0;
    s->needs = (br_limits){0};
    for (int i = first; i != BR_NONE; i = s->choices[i].next_of_pass) {
        if (choices[i].kind == BR_RUN_SINK)
            need_sink(s, choices[i].vertex);
        else if (choices[i].kind != BR_RECOMPUTE && s->choices[i].has_counted)
            need_store(s, &choices[i]);
    }
    for (int word = s->highest / 64; s->queued > 0; s->queued--) {
        while (!s->queue[word])
            word--;
        int bit = 63 - __builtin_clzll(s->queue[word]);
        s->queue[word] ^= (uint64_t)1 << bit;
        run_backwards(s, word * 64 + bit);
    }
    s->score.cost += s->needs.outputs > 0 ? BR_PASS_COST : 0;
    s->score.excess += excess_of(&s->needs, &s->dag->limits);
}

static void index_choices(br_scorer *s) {
    for (int pass = 0; pass < s->sketch->passes; pass++)
        s->first_of_pass[pass] = BR_NONE;
    for (int i = (int)s->sketch->choices.count; i-- > 0;) {
        const br_choice *choice = &s->sketch->choices.items[i];
        int *first = &s->vertices[choice->vertex].first_choice;
        s->choices[i] =
            (choice_notes){*first, s->first_of_pass[choice->pass], choice->kind == BR_RUN_SINK};
        s->first_of_pass[choice->pass] = i;
        *first = i;
        *temporary_of(s, choice) = (temporary_notes){.number = BR_NONE};
    }
}

static void turn_around(br_cut *cut) {
    for (size_t i = 0, j = cut->passes.count; i + 1 < j--; i++) {
        br_cut_pass kept = cut->passes.items[i];
        cut->passes.items[i] = cut->passes.items[j];
        cut->passes.items[j] = kept;
    }
    for (size_t pass = 0; pass < cut->passes.count; pass++) {
        int *vertices = cut->passes.items[pass].vertices.items;
        for (size_t i = 0, j = cut->passes.items[pass].vertices.count; i + 1 < j--; i++) {
            int kept = vertices[i];
            vertices[i] = vertices[j];
            vertices[j] = kept;
        }
    }
}

br_score br_score_sketch(br_scorer *s, const br_sketch *sketch, br_cut *cut) {
    s->sketch = sketch;
    s->cut = cut;
    s->score = (br_score){.effort = (int64_t)sketch->choices.count};
    index_choices(s);
    if (cut)
        *cut = (br_cut){0};
    for (s->pass = sketch->passes - 1; s->pass >= 0; s->pass--) {
        trace_pass(s);
        if (cut && s->needs.outputs > 0) {
            BR_PUSH(s->arena, &cut->passes, s->spelt);
            s->spelt = (br_cut_pass){0};
        }
    }
    for (size_t i = 0; i < sketch->choices.count; i++)
        s->vertices[sketch->choices.items[i].vertex].first_choice = BR_NONE;
    if (cut) {
        turn_around(cut);
        cut->cost = s->score.cost;
    }
    return s->score;
}
