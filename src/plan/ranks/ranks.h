/* ranks.h: several processes that run one program, and keeping them in step.
 *
 * Every rank records the same calls and plans the same groups, so each knows what the others are
 * about to send. A function that is "collective" must be called by all ranks at the same point. In
 * a process that works alone, all of these do nothing. */
#ifndef BR_PLAN_RANKS_RANKS_H
#define BR_PLAN_RANKS_RANKS_H

#include "plan/graph.h"
#include "plan/ranks/peers.h"

enum { BR_STEP_TEXT = 116, BR_ROOMS = 16, BR_SURVEYS = 64 };

typedef struct br_ranks {
    br_peers peers;
    int64_t sent_bytes; /* counted once for each rank that gets them; the checks aside */
    bool has_left;
    bool have_same_bits;      /* their devices compute alike, so work that all repeat agrees */
    bool have_same_kind;      /* of device, so `model` can stand for each */
    br_target model;          /* what calls are grouped for */
    uint64_t history;         /* a hash of all that has run */
    char doing[BR_STEP_TEXT]; /* the latest step, for messages */
    bool is_agreed;           /* that step */
    const char *unfinished;   /* a file to remove if the job is ended */
    /* The slab of a shape, with the halos that stencils have needed around it. */
    struct br_room {
        br_shape shape;
        br_box box;
    } rooms[BR_ROOMS];
    /* What recent groups reach, by rank and then by wire. */
    struct br_survey {
        uint64_t key;
        br_box *reaches;
    } surveys[BR_SURVEYS];
    int64_t starts[]; /* for an all_gather */
} br_ranks;

static inline int br_rank(const br_graph *graph) {
    return graph->ranks ? graph->ranks->peers.rank : 0;
}

static inline int br_rank_count(const br_graph *graph) {
    return graph->ranks ? graph->ranks->peers.count : 1;
}

static inline int64_t br_ranks_sent(const br_graph *graph) {
    return graph->ranks ? graph->ranks->sent_bytes : 0;
}

/* The device that decisions about grouping go by. It is the same on all ranks. */
static inline const br_target *br_planning_target(const br_graph *graph) {
    return graph->ranks ? &graph->ranks->model : &graph->here->device.target;
}

/* Whether a group that suits the planning target may not suit the device of some rank. */
static inline bool br_has_mixed_devices(const br_graph *graph) {
    return graph->ranks && !graph->ranks->have_same_kind;
}

/* Collective, before the graph has any value. It takes a copy of the table, whose `close` is called
 * with the graph's, also after a failure. A lone rank works as a process alone does. */
br_status br_ranks_join(br_graph *graph, const br_peers *peers);

/* Collective, the first time. Afterwards whatever needs another rank fails. */
void br_ranks_leave(br_graph *graph);

/* In the child of a fork, which is no rank. */
static inline void br_ranks_forked(br_ranks *ranks) {
    ranks->has_left = true;
    ranks->peers.close = NULL;
}

void br_ranks_release(br_graph *graph);

/* Names the step that comes next, and adds it to what the ranks compare. `shape` may be NULL. */
void br_ranks_begin(br_graph *graph, const char *name, ir_location site, const br_shape *shape);

/* The same for calls. Returns a hash of their names, shapes and constants. */
uint64_t br_ranks_begin_calls(br_graph *graph, br_node *const *nodes, int count);

/* Collective. Returns `status` if it is that of every rank, with the message of rank 0. Otherwise
 * the job ends, with the message of a rank that failed, or with where two ranks are if their steps
 * differ. A rank may come here from a failure while the others go on to any collective function. A
 * step must get here before the program goes on, or a rank that failed could be left waiting.
 * `name` begins a step, or is NULL for the one at hand. */
br_status br_ranks_agree(br_graph *graph, br_status status, const char *name);

/* Collective. br_ranks_agree on success, if a step has begun since the last. */
static inline void br_ranks_end_round(br_graph *graph) {
    if (graph->ranks && !graph->ranks->is_agreed)
        br_ranks_agree(graph, BR_OK, NULL);
}

/* Collective. Makes the error message of that rank every rank's. */
br_status br_ranks_share_error(br_graph *graph, int from);

/* Collective. After work that only the first `busy` ranks had a part in, the others take the
 * outcome of rank 0. */
br_status br_ranks_follow_first(br_graph *graph, br_status status, int busy);

/* Collective. No rank goes on before all have come, and all return the first failure of any. */
br_status br_ranks_share_failure(br_graph *graph, br_status status);

/* Collective, and as in br_peers. Each first checks that the ranks are in step. */
br_status br_ranks_exchange(br_graph *graph, const br_message *sends, int send_count,
                            const br_message *receives, int receive_count);
br_status br_ranks_gather(br_graph *graph, void *data, const int64_t *starts);

/* Collective. `data` has `size` bytes for each of the first `givers` ranks. */
br_status br_ranks_gather_each(br_graph *graph, void *data, int64_t size, int givers);

/* Collective. Gives all ranks the bytes of rank 0. */
static inline br_status br_ranks_broadcast(br_graph *graph, void *data, int64_t size) {
    return br_ranks_gather_each(graph, data, size, 1);
}

#endif
