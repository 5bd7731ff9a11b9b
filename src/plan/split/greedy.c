/* greedy.c: a sketch that keeps the limits, made one pass after another. */
#include "plan/split/window.h"

#include <stdlib.h>

/* Looking far ahead pays where passes are long. Each settled vertex earns the credit to do so. */
enum { LEAST_PATIENCE = 128, FIRST_CREDIT = 1 << 16, CREDIT_PER_VERTEX = 16 };

typedef struct builder {
    br_arena *arena;
    br_window w;
    br_sketch *sketch;
    int homes; /* the streams and temporaries so far */
    br_numbers settling;
} builder;

static void choose(builder *g, br_choice_kind kind, int vertex, int slot) {
    BR_PUSH(g->arena, &g->sketch->choices, (br_choice){kind, vertex, g->sketch->passes, slot});
    g->sketch->slots = (int)br_max(g->sketch->slots, slot + 1);
    if (kind != BR_RUN_SINK)
        g->w.progress[vertex].home = g->homes + slot;
}

static void end_pass(builder *g, int stored_scalars) {
    g->homes += (int)br_ceil_div(stored_scalars, BR_TEMPORARY_SCALARS);
    g->sketch->passes++;
}

/* Ends the wait of a vertex, and of all that only it needed. */
static void settle(builder *g, int first) {
    br_progress *progress = g->w.progress;
    BR_PUSH(g->arena, &g->settling, first);
    while (g->settling.count > 0) {
        int number = g->settling.items[--g->settling.count];
        br_progress *vertex = &progress[number];
        if (!vertex->is_pending)
            continue;
        vertex->is_pending = false;
        g->w.pending--;
        progress[vertex->earlier].later = vertex->later;
        progress[vertex->later].earlier = vertex->earlier;
        const br_numbers *operands = &g->w.dag->vertices[number].operands;
        for (size_t i = 0; i < operands->count; i++)
            if (--progress[operands->items[i]].uses == 0)
                BR_PUSH(g->arena, &g->settling, operands->items[i]);
    }
}

typedef struct ranked {
    int rank, group, vertex;
} ranked;

static int by_rank(const void *one, const void *other) {
    const ranked *a = one, *b = other;
    return a->rank != b->rank     ? a->rank - b->rank
           : a->group != b->group ? a->group - b->group
                                  : a->vertex - b->vertex;
}

/* Values that die together share a temporary. */
static void take_window(builder *g) {
    const br_window *w = &g->w;
    ranked stored[BR_MAX_OFFERS];
    int count = br_window_stores(w);
    for (int i = 0; i < count; i++)
        stored[i] = (ranked){w->progress[w->offers[i].vertex].last_user, 0, w->offers[i].vertex};
    qsort(stored, (size_t)count, sizeof *stored, by_rank);
    for (int i = 0; i < count; i++) {
        choose(g, BR_STORE, stored[i].vertex, i / BR_TEMPORARY_SCALARS);
        settle(g, stored[i].vertex);
    }
    for (int i = 0; i < w->size; i++) {
        if (br_is_sink(&w->dag->vertices[w->members[i]])) {
            choose(g, BR_RUN_SINK, w->members[i], 0);
            settle(g, w->members[i]);
        }
    }
    end_pass(g, count);
}

/* The vertex's operands that lie in streams, those first whose stream has the fewest of them. */
static ranked *rank_by_home(builder *g, const br_vertex *vertex, int *count) {
    ranked *operands = BR_NEW(g->arena, ranked, vertex->operands.count);
    for (size_t i = 0; i < vertex->operands.count; i++) {
        int operand = vertex->operands.items[i], home = g->w.progress[operand].home;
        if (home != BR_NONE)
            operands[(*count)++] = (ranked){0, home, operand};
    }
    qsort(operands, (size_t)*count, sizeof *operands, by_rank);
    for (int first = 0, end = 0; first < *count;) {
        while (end < *count && operands[end].group == operands[first].group)
            end++;
        for (int size = end - first; first < end; first++)
            operands[first].rank = size;
    }
    qsort(operands, (size_t)*count, sizeof *operands, by_rank);
    return operands;
}

/* For a vertex whose operands lie in too many streams: a pass that copies some into one. If that
 * cannot help, it leaves in `needs` the least that would do. */
static bool bring_together(builder *g, const br_vertex *vertex, br_limits *needs) {
    const br_limits *limits = &g->w.dag->limits;
    int count = 0, homes = 0, end = 0, taken = 0;
    const ranked *operands = rank_by_home(g, vertex, &count);
    for (int i = 0; i < count; i += operands[i].rank)
        homes++;
    int64_t excess = br_max(needs->inputs - limits->inputs, needs->buffers - limits->buffers);
    int saved = (int)br_max(homes - 1, 0);
    needs->inputs = (int)br_max(needs->inputs - saved, br_min(homes, 2));
    needs->buffers = (int)br_max(needs->buffers - saved, br_min(homes, 2) + 1);
    if (!br_is_within(needs, limits))
        return false;
    int64_t most = br_min(br_min(limits->inputs, limits->buffers - 1), homes);
    for (; taken < most; end += operands[end].rank, taken++) {
        bool would_widen =
            end <= BR_TEMPORARY_SCALARS && end + operands[end].rank > BR_TEMPORARY_SCALARS;
        if (taken > excess || (taken >= 2 && would_widen))
            break;
    }
    for (int i = 0; i < end; i++)
        choose(g, i < BR_TEMPORARY_SCALARS ? BR_STORE : BR_STORE_WIDE, operands[i].vertex, 0);
    end_pass(g, 1);
    return true;
}

/* The loads that are used again and again, from inputs that do not fill a temporary. They are in
 * the order of their last use, and those of one input stay together. */
static ranked *find_narrow_inputs(const builder *g, int *count) {
    const br_dag *dag = g->w.dag;
    ranked *loads = BR_NEW(g->arena, ranked, dag->count);
    struct {
        int scalars, uses, last_user;
    } *inputs = br_arena_alloc(g->arena, (size_t)dag->stream_count, sizeof *inputs);
    int end = 0;
    for (; end < dag->count && dag->vertices[end].kind == BR_VERTEX_LOAD; end++) {
        const br_progress *load = &g->w.progress[end];
        inputs[load->home].scalars++;
        inputs[load->home].uses += load->uses;
        inputs[load->home].last_user = (int)br_max(inputs[load->home].last_user, load->last_user);
    }
    for (int load = 0; load < end; load++) {
        int home = g->w.progress[load].home;
        if (inputs[home].scalars < BR_TEMPORARY_SCALARS && inputs[home].uses > 1)
            loads[(*count)++] = (ranked){inputs[home].last_user, home, load};
    }
    qsort(loads, (size_t)*count, sizeof *loads, by_rank);
    return loads;
}

static void pack_inputs(builder *g) {
    const br_limits *limits = &g->w.dag->limits;
    int count = 0, inputs = 0, scalars = 0;
    const ranked *loads = find_narrow_inputs(g, &count);
    for (int i = 0; i < count; i++) {
        bool is_new = scalars == 0 || loads[i].group != loads[i - 1].group;
        int outputs = scalars / BR_TEMPORARY_SCALARS + 1;
        if (inputs + is_new > limits->inputs || outputs > limits->outputs ||
            inputs + is_new + outputs > limits->buffers) {
            end_pass(g, scalars);
            inputs = scalars = 0;
        }
        inputs += is_new || scalars == 0;
        choose(g, BR_STORE, loads[i].vertex, scalars++ / BR_TEMPORARY_SCALARS);
    }
    if (scalars > 0)
        end_pass(g, scalars);
}

static bool has_input_to_spare(const br_dag *dag, const br_vertex *vertex) {
    int buffers = br_is_sink(vertex) ? dag->streams[vertex->output].buffers : 1;
    for (size_t i = 0; i < vertex->streams.count; i++)
        buffers += dag->streams[vertex->streams.items[i]].buffers;
    return (int)vertex->streams.count < dag->limits.inputs && buffers < dag->limits.buffers;
}

static void begin(br_window *w) {
    const br_dag *dag = w->dag;
    int later = dag->count;
    for (int number = dag->count - 1; number >= 0; number--) {
        const br_vertex *vertex = &dag->vertices[number];
        br_progress *own = &w->progress[number];
        own->home = vertex->kind == BR_VERTEX_LOAD ? vertex->streams.items[0] : BR_NONE;
        if (vertex->kind == BR_VERTEX_LOAD)
            continue;
        own->is_pending = true;
        own->later = later;
        later = w->progress[later].earlier = number;
        w->pending++;
        bool pins = own->is_pinned || !has_input_to_spare(dag, vertex);
        for (size_t i = 0; i < vertex->operands.count; i++) {
            br_progress *operand = &w->progress[vertex->operands.items[i]];
            operand->last_user = (int)br_max(operand->last_user, number);
            operand->is_pinned |= pins;
            operand->uses++;
        }
    }
    w->progress[later].earlier = dag->count;
    w->progress[dag->count].later = later;
}

static bool add_pass(builder *g, int64_t patience, br_cut *failure) {
    if (br_choose_window(&g->w, patience)) {
        take_window(g);
        return true;
    }
    const br_vertex *refused = &g->w.dag->vertices[g->w.refused];
    if (bring_together(g, refused, &g->w.refused_needs))
        return true;
    failure->culprit = refused->origin;
    failure->needs = g->w.refused_needs;
    return false;
}

bool br_sketch_greedily(br_arena *arena, const br_dag *dag, br_tactic tactic, br_sketch *sketch,
                        br_cut *failure, int64_t *effort) {
    builder g = {.arena = arena, .sketch = sketch, .homes = dag->stream_count};
    g.w = (br_window){dag,
                      tactic,
                      BR_NEW(arena, br_progress, dag->count + 1),
                      .stream_stamps =
                          BR_NEW(arena, int, dag->stream_count + dag->count + BR_MAX_PASSES),
                      .members = BR_NEW(arena, int, dag->count),
                      .pressure = BR_NEW(arena, int, dag->count + 1)};
    *sketch = (br_sketch){.slots = 1};
    failure->culprit = BR_NONE;
    begin(&g.w);
    if (tactic.packs_inputs)
        pack_inputs(&g);
    while (g.w.pending > 0 && sketch->passes < BR_MAX_PASSES) {
        int64_t earned = (int64_t)CREDIT_PER_VERTEX * (2 * dag->count - g.w.pending);
        if (!add_pass(&g, br_max((FIRST_CREDIT + earned - g.w.effort) / 4, LEAST_PATIENCE),
                      failure))
            break;
    }
    *effort += g.w.effort;
    return g.w.pending == 0;
}
