/* improve.c: local search for cheaper sketches. */
#include "plan/split/sketch.h"

#include <stdlib.h>
#include <string.h>

/* Pruning */

typedef struct candidate {
    int64_t work;
    size_t choice;
} candidate;

static int cheapest_first(const void *one, const void *other) {
    const candidate *a = one, *b = other;
    return a->work != b->work ? (a->work < b->work ? -1 : 1) : (a->choice < b->choice ? -1 : 1);
}

/* The stores, by a rough measure of the work to recompute each from the others. */
static candidate *rank_stores(br_arena *arena, const br_dag *dag, const br_sketch *sketch,
                              size_t *count) {
    int64_t *work = BR_NEW(arena, int64_t, dag->count);
    bool *is_stored = BR_NEW(arena, bool, dag->count);
    for (size_t i = 0; i < sketch->choices.count; i++)
        is_stored[sketch->choices.items[i].vertex] = true;
    for (int number = 0; number < dag->count; number++) {
        const br_numbers *operands = &dag->vertices[number].operands;
        work[number] = dag->vertices[number].work;
        for (size_t i = 0; i < operands->count; i++)
            work[number] += is_stored[operands->items[i]] ? 1 : work[operands->items[i]];
        work[number] = br_min(work[number], INT32_MAX);
    }
    candidate *stores = BR_NEW(arena, candidate, sketch->choices.count);
    for (size_t i = 0; i < sketch->choices.count; i++)
        if (sketch->choices.items[i].kind == BR_STORE)
            stores[(*count)++] = (candidate){work[sketch->choices.items[i].vertex], i};
    qsort(stores, *count, sizeof *stores, cheapest_first);
    return stores;
}

void br_prune_sketch(br_arena *arena, const br_dag *dag, br_sketch *sketch, int64_t effort) {
    br_scorer *scorer = br_scorer_create(arena, dag, sketch, sketch->choices.count);
    int64_t cost = br_score_sketch(scorer, sketch, NULL).cost;
    size_t count = 0;
    const candidate *stores = rank_stores(arena, dag, sketch, &count);
    for (size_t i = 0; i < count && effort > 0; i++) {
        br_choice *store = &sketch->choices.items[stores[i].choice];
        int pass = store->pass;
        store->pass = sketch->passes - 1; /* where nobody can load it */
        br_score score = br_score_sketch(scorer, sketch, NULL);
        effort -= score.effort;
        if (score.excess == 0 && score.cost < cost)
            cost = score.cost;
        else
            store->pass = pass;
    }
}

/* Annealing. It may pass through sketches that break the limits, for a fine that rises while it is
 * among them and falls while it is not. */

enum { LEAST_FINE = 16, FINE_STEP = 1, HOTTEST = BR_PASS_COST / 3, COLDEST = BR_PASS_COST / 16 };

typedef struct walker {
    const br_dag *dag;
    uint64_t *dice;
    br_sketch trial;
    size_t room;
} walker;

static br_choice *any_choice(walker *w) {
    return &w->trial.choices.items[br_draw(w->dice, (int)w->trial.choices.count)];
}

static bool is_scalar(const walker *w, int vertex) {
    return w->dag->vertices[vertex].kind <= BR_VERTEX_VALUE;
}

static void move_anywhere(walker *w, br_choice *choice) {
    choice->pass = br_draw(w->dice, w->trial.passes);
    choice->slot = br_draw(w->dice, 2) ? br_draw(w->dice, w->trial.slots) : 0;
    if (choice->kind == BR_STORE_WIDE)
        choice->kind = BR_STORE;
}

static void add(walker *w, br_choice choice) {
    if (is_scalar(w, choice.vertex) && w->trial.choices.count < w->room)
        w->trial.choices.items[w->trial.choices.count++] = choice;
}

static void drop(walker *w, br_choice *choice) {
    if (choice->kind != BR_RUN_SINK)
        *choice = w->trial.choices.items[--w->trial.choices.count];
}

/* The choice's pass stores operands of the vertex instead, and leaves the vertex to later ones. */
static void retreat(walker *w, br_choice *choice) {
    br_choice old = *choice;
    const br_numbers *operands = &w->dag->vertices[old.vertex].operands;
    if (old.kind == BR_RUN_SINK)
        move_anywhere(w, choice);
    drop(w, choice);
    for (size_t i = 0; i < operands->count; i++)
        if (br_draw(w->dice, 2))
            add(w, (br_choice){BR_STORE, operands->items[i], old.pass, old.slot});
}

/* Moves all of one pass into another, and perhaps that one's to the first. */
static void move_pass(walker *w, bool swaps) {
    int from = br_draw(w->dice, w->trial.passes), to = br_draw(w->dice, w->trial.passes);
    for (size_t i = 0; i < w->trial.choices.count; i++) {
        int *pass = &w->trial.choices.items[i].pass;
        *pass = *pass == from ? to : *pass == to && swaps ? from : *pass;
    }
}

/* Takes a pass out of the order, and puts it back in another place. */
static void shift_pass(walker *w, int from, int to) {
    for (size_t i = 0; i < w->trial.choices.count; i++) {
        int *pass = &w->trial.choices.items[i].pass, rest = *pass - (*pass > from);
        *pass = *pass == from ? to : rest + (rest >= to);
    }
}

/* Copies all of an input, or of an earlier temporary, into the store's, to save its readers one. */
static void carry_along(walker *w, br_choice store) {
    const br_vertex *vertices = w->dag->vertices,
                    *picked = &vertices[br_draw(w->dice, w->dag->count)];
    br_choice other = *any_choice(w);
    if (picked->kind == BR_VERTEX_LOAD) {
        for (int load = 0; vertices[load].kind == BR_VERTEX_LOAD; load++)
            if (vertices[load].streams.items[0] == picked->streams.items[0])
                add(w, (br_choice){BR_STORE, load, store.pass, store.slot});
        return;
    }
    for (size_t i = w->trial.choices.count; i-- > 0 && other.pass < store.pass;) {
        br_choice earlier = w->trial.choices.items[i];
        if (earlier.pass == other.pass && earlier.slot == other.slot)
            add(w, (br_choice){BR_STORE, earlier.vertex, store.pass, store.slot});
    }
}

/* Leaves a pass with only its sinks. */
static void clear_pass(walker *w, int pass) {
    for (size_t i = w->trial.choices.count; i-- > 0;)
        if (w->trial.choices.items[i].pass == pass)
            drop(w, &w->trial.choices.items[i]);
}

static void exchange(br_choice *one, br_choice *other) {
    br_choice kept = *one;
    *one = (br_choice){one->kind, one->vertex, other->pass, other->slot};
    *other = (br_choice){other->kind, other->vertex, kept.pass, kept.slot};
}

static void step(walker *w) {
    br_choice *choice = any_choice(w);
    br_choice fresh = {BR_STORE, br_draw(w->dice, w->dag->count)};
    move_anywhere(w, &fresh);
    switch (br_draw(w->dice, 17)) {
    case 0:
    case 1: add(w, fresh); break;
    case 2:
    case 3: add(w, (br_choice){BR_STORE, fresh.vertex, choice->pass, choice->slot}); break;
    case 4: add(w, (br_choice){BR_RECOMPUTE, choice->vertex, fresh.pass}); break;
    case 5:
    case 6: drop(w, choice); break;
    case 7: move_anywhere(w, choice); break;
    case 8: retreat(w, choice); break;
    case 9: exchange(choice, any_choice(w)); break;
    case 10: move_pass(w, br_draw(w->dice, 2)); break;
    case 11: carry_along(w, *choice); break;
    case 12: carry_along(w, fresh); break;
    case 13: clear_pass(w, choice->pass); break;
    case 14:
    case 15: shift_pass(w, br_draw(w->dice, w->trial.passes), fresh.pass); break;
    default:
        if (choice->kind == BR_STORE && is_scalar(w, fresh.vertex))
            choice->vertex = fresh.vertex;
    }
}

static void copy_sketch(br_sketch *to, const br_sketch *from) {
    to->choices.count = from->choices.count;
    memcpy(to->choices.items, from->choices.items, from->choices.count * sizeof(br_choice));
}

/* Only what counted in the last score is copied, so that void stores do not pile up. */
static void keep_trial(br_sketch *to, const br_sketch *trial, const br_scorer *scorer) {
    to->choices.count = 0;
    for (size_t i = 0; i < trial->choices.count; i++) {
        br_choice choice = trial->choices.items[i];
        if (br_choice_counted(scorer, i))
            to->choices.items[to->choices.count++] = choice;
    }
}

static br_sketch roomy_copy(br_arena *arena, const br_sketch *sketch, size_t room) {
    br_sketch copy = *sketch;
    copy.choices.items = BR_NEW(arena, br_choice, copy.choices.capacity = room);
    copy_sketch(&copy, sketch);
    return copy;
}

void br_anneal_sketch(br_arena *arena, const br_dag *dag, br_sketch *sketch, int64_t effort,
                      uint64_t *dice) {
    size_t room = sketch->choices.count + (size_t)dag->count;
    sketch->passes++;
    sketch->slots += sketch->slots < dag->limits.outputs;
    walker w = {dag, dice, roomy_copy(arena, sketch, room), room};
    br_sketch current = roomy_copy(arena, sketch, room);
    *sketch = roomy_copy(arena, sketch, room);
    br_scorer *scorer = br_scorer_create(arena, dag, sketch, room);
    br_score held = br_score_sketch(scorer, sketch, NULL);
    int64_t least = held.cost, fine = BR_PASS_COST;
    for (int64_t left = effort; left > 0;) {
        copy_sketch(&w.trial, &current);
        do
            step(&w);
        while (br_draw(dice, 3) == 0);
        br_score score = br_score_sketch(scorer, &w.trial, NULL);
        left -= score.effort;
        if (score.excess == 0 && score.cost < least) {
            least = score.cost;
            keep_trial(sketch, &w.trial, scorer);
        }
        /* Each further `heat` of cost halves the chance. */
        int64_t heat = COLDEST + (HOTTEST - COLDEST) * br_max(left, 0) / effort;
        int64_t tolerance = heat * __builtin_ctz((unsigned)br_draw(dice, 1 << 16) | 1 << 16) +
                            br_draw(dice, (int)heat);
        fine = br_max(fine + (held.excess > 0 ? FINE_STEP : -FINE_STEP), LEAST_FINE);
        if (score.cost - held.cost + fine * (score.excess - held.excess) <= tolerance) {
            held = score;
            keep_trial(&current, &w.trial, scorer);
        }
    }
}
