/* sketch.h: a cut while it is being looked for.
 *
 * A sketch says only where sinks run and which values are stored. The rest follows: a pass loads a
 * value from the latest earlier pass that stores it, and otherwise computes it, again if need be.
 * It runs its vertices in the graph's order. A store that nobody loads is void. */
#ifndef BR_PLAN_SPLIT_SKETCH_H
#define BR_PLAN_SPLIT_SKETCH_H

#include "plan/split/dag.h"

typedef enum br_choice_kind {
    BR_RUN_SINK,
    BR_STORE,
    BR_STORE_WIDE, /* beyond a temporary's usual width */
    BR_RECOMPUTE   /* although the value is stored */
} br_choice_kind;

typedef struct br_choice {
    br_choice_kind kind;
    int vertex, pass;
    int slot; /* which of its pass's temporaries a store goes to */
} br_choice;

typedef struct br_sketch {
    BR_LIST(br_choice) choices;
    int passes, slots; /* bounds on those of the choices */
} br_sketch;

/* A number below `bound`, from a sequence that is the same on every machine. */
static inline int br_draw(uint64_t *state, int bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 32) * (uint64_t)bound >> 32);
}

/* order.c */

typedef enum br_order { BR_AS_WRITTEN, BR_DEPTH_FIRST, BR_AT_RANDOM } br_order;

/* The graph renumbered, so that few values are live at once. The loads come first. */
br_dag br_reorder_dag(br_arena *arena, const br_dag *dag, br_order order, uint64_t *dice);

/* greedy.c */

typedef struct br_tactic {
    bool hurries_sinks; /* it would sooner recompute a value for a sink than give it a pass */
    bool ignores_bytes;
    bool packs_inputs; /* it first copies narrow inputs into fewer temporaries */
    int kept_eighths;  /* of the buffers, which inputs leave to outputs if they can */
} br_tactic;

/* Adds the vertices that it looked at to `effort`. On failure it sets the cut's culprit. */
bool br_sketch_greedily(br_arena *arena, const br_dag *dag, br_tactic tactic, br_sketch *sketch,
                        br_cut *failure, int64_t *effort);

/* score.c */

typedef struct br_score {
    int64_t cost;
    int64_t excess; /* by how much the passes break the limits, all together */
    int64_t effort;
} br_score;

typedef struct br_scorer br_scorer;

/* For sketches with these bounds, and at most `choices`. */
br_scorer *br_scorer_create(br_arena *arena, const br_dag *dag, const br_sketch *bounds,
                            size_t choices);

/* Also spells the sketch out in `cut`, unless that is NULL. */
br_score br_score_sketch(br_scorer *s, const br_sketch *sketch, br_cut *cut);

/* Whether a choice made a difference to the last score. */
bool br_choice_counted(const br_scorer *s, size_t choice);

/* improve.c. Both keep the limits, and stop at about that much effort. */

/* Drops each store for which recomputing costs less. */
void br_prune_sketch(br_arena *arena, const br_dag *dag, br_sketch *sketch, int64_t effort);

void br_anneal_sketch(br_arena *arena, const br_dag *dag, br_sketch *sketch, int64_t effort,
                      uint64_t *dice);

#endif
