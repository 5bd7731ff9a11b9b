/* fuse.h: which pending calls must run for some values, in which groups, and what they store. */
#ifndef BR_PLAN_FUSE_H
#define BR_PLAN_FUSE_H

#include "lower/lower.h"
#include "plan/graph.h"

/* The most that the calls of one group have together. A single call may exceed the last two. */
enum { BR_MAX_GROUP_PARAMS = 1024, BR_MAX_GROUP_CONSTANTS = 384, BR_MAX_GROUP_STREAMS = 48 };

typedef struct br_partition {
    br_node *nodes[BR_MAX_PENDING]; /* group by group, in the order to run */
    int ends[BR_MAX_PENDING];       /* where each group ends in `nodes` */
    int group_count;
} br_partition;

/* What a group with this call in it does. */
br_group_kind br_kind_of(const br_node *node);

/* Whether a parameter's elements are known only once its call has run at every position. */
static inline bool br_is_written_whole(const ir_param *param) {
    return param->kind == IR_PARAM_ACCUMULATOR || param->kind == IR_PARAM_SCATTER ||
           param->kind == IR_PARAM_VOUT;
}

/* Those that are the user's own. */
static inline int br_count_calls(br_node *const *nodes, int count) {
    int calls = 0;
    for (int i = 0; i < count; i++)
        calls += !nodes[i]->is_adapter;
    return calls;
}

/* By more than the calls of this round. */
static inline bool br_is_wanted_later(const br_value *value) {
    return value->streams > 0 || value->readers > value->notes.reads;
}

/* Starts a round of planning, in which no value is a target yet. */
void br_plan_begin(br_graph *graph);

/* The value's notes for this round. */
br_value_notes *br_notes(const br_graph *graph, br_value *value);

/* Groups the calls that the targets need. It notes on each of their outputs whether to store it,
 * and on each of their inputs whether a recipe keeps it alive afterwards. */
void br_partition_calls(br_graph *graph, br_partition *partition);

#endif
