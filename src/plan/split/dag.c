/* dag.c: the search for a cut. It starts greedily in several orders and with several tactics, as
 * many as the graph's size allows, and improves what that gives. */
#include "plan/split/sketch.h"

/* Efforts are counted in vertices looked at, and not in time, so that cuts can be reproduced. */
enum { STARTING_EFFORT = 2000000, PRUNING_EFFORT = 2000000, ANNEALING_EFFORT = 100000 };
enum { SMALL_GRAPH = 64, MOST_ANNEALINGS = 48 };

typedef struct attempt {
    br_dag dag;
    br_sketch sketch;
    int64_t cost;
} attempt;

typedef struct search {
    br_arena *arena;
    br_cut *cut;
    int64_t effort;
    uint64_t dice;
} search;

static int64_t cost_of(const search *s, const attempt *tried, br_cut *cut) {
    br_scorer *scorer =
        br_scorer_create(s->arena, &tried->dag, &tried->sketch, tried->sketch.choices.count);
    return br_score_sketch(scorer, &tried->sketch, cut).cost;
}

static void keep_better(const search *s, attempt *best, attempt tried) {
    if ((tried.cost = cost_of(s, &tried, NULL)) < best->cost)
        *best = tried;
}

static void start(search *s, attempt *best, const br_dag *dag, br_tactic tactic) {
    attempt tried = {*dag};
    if (br_sketch_greedily(s->arena, dag, tactic, &tried.sketch, s->cut, &s->effort))
        keep_better(s, best, tried);
}

static const br_tactic tactics[] = {
    {.hurries_sinks = true},
    {.hurries_sinks = true, .packs_inputs = true},
    {.kept_eighths = 2},
    {.hurries_sinks = true, .ignores_bytes = true, .kept_eighths = 4},
    {.ignores_bytes = true, .kept_eighths = 3},
    {.ignores_bytes = true, .packs_inputs = true, .kept_eighths = 2}};

static attempt best_start(search *s, const br_dag *dag) {
    attempt best = {.cost = INT64_MAX};
    br_dag orders[] = {br_reorder_dag(s->arena, dag, BR_AS_WRITTEN, NULL),
                       br_reorder_dag(s->arena, dag, BR_DEPTH_FIRST, NULL)};
    for (size_t i = 0; i < BR_COUNTOF(tactics) && s->effort < STARTING_EFFORT; i++)
        for (size_t order = 0; order < BR_COUNTOF(orders); order++)
            start(s, &best, &orders[order], tactics[i]);
    return best;
}

/* More passes are harder to get right, and take longer to compile anyway. */
static size_t annealings_for(const search *s, const attempt *best) {
    br_cut cut;
    cost_of(s, best, &cut);
    return (size_t)br_min((int64_t)(3 * cut.passes.count * (cut.passes.count - 1)),
                          MOST_ANNEALINGS);
}

static void anneal(search *s, attempt *best, const br_dag *dag) {
    for (size_t i = 0; i < annealings_for(s, best); i++) {
        attempt tried = *best;
        if (i % 3 > 0) {
            br_dag shuffled = br_reorder_dag(s->arena, dag, BR_AT_RANDOM, &s->dice);
            tried.cost = INT64_MAX;
            start(s, &tried, &shuffled, tactics[(i - i / 3) % BR_COUNTOF(tactics)]);
        }
        if (tried.cost == INT64_MAX)
            continue;
        br_anneal_sketch(s->arena, &tried.dag, &tried.sketch, ANNEALING_EFFORT, &s->dice);
        keep_better(s, best, tried);
    }
}

bool br_cut_dag(br_arena *arena, const br_dag *dag, br_cut *cut) {
    search s = {arena, cut};
    attempt best = best_start(&s, dag);
    if (best.cost == INT64_MAX)
        return false;
    br_prune_sketch(arena, &best.dag, &best.sketch, PRUNING_EFFORT);
    best.cost = cost_of(&s, &best, NULL);
    if (dag->count <= SMALL_GRAPH)
        anneal(&s, &best, dag);
    cost_of(&s, &best, cut);
    return true;
}
