/* fit.h: whether a group that fusion is putting together keeps the limits. */
#ifndef BR_PLAN_FIT_H
#define BR_PLAN_FIT_H

#include "plan/graph.h"

/* A bound on what a group needs with `node` put before its calls, from a bound on what it needed
 * and its first call, or NULL. The calls are linked by `next_in_group`, and all readers of their
 * values have their groups. The bound is exact wherever that decides whether the limits hold. */
br_limits br_group_needs(br_graph *graph, const br_limits *before, const br_node *first, int group,
                         const br_node *node);

/* Whether a group may store a value depends on recipes, which are weighed only after grouping. If
 * one has come to store too much, this notes that its stores are certain, and returns true. */
bool br_note_unforeseen_stores(br_graph *graph, const br_node *first);

#endif
