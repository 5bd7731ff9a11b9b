/* shares.h: a group whose positions are shared out among the ranks, and the steps of running it.
 * All that take a br_shares are collective unless they say otherwise. A failure that they return
 * is this rank's, and must go to br_ranks_agree with no other collective call between. */
#ifndef BR_PLAN_RANKS_SHARES_H
#define BR_PLAN_RANKS_SHARES_H

#include "plan/ranks/slabs.h"
#include "plan/steps.h"

typedef struct br_shares {
    br_graph *graph;
    br_wiring *wiring;
    int rank, count;
    int busy;     /* the first so many ranks have positions */
    uint64_t key; /* of the group, and of how it is shared out */
    /* By rank: */
    br_box *positions;
    br_box *slabs, *boxes; /* for any step to use */
    const br_box *reaches; /* and then by wire; NULL until br_find_reaches */
    bool may_meet_limit;   /* of memory; the same on all ranks */
} br_shares;

/* Begins the step, and gives each rank its slab of the positions. Neither is collective. */
br_status br_shares_open(br_graph *graph, br_wiring *wiring, br_shares *shares);
void br_shares_close(br_shares *shares);

/* Give every rank all positions, or those that fold into its slab of `folded`, which has several
 * rows. Neither is collective. */
void br_share_all(br_shares *shares);
void br_share_by_result(br_shares *shares, const br_shape *folded);

static inline bool br_has_share(const br_shares *shares) {
    return shares->rank < shares->busy;
}

/* These fill in `slabs` and `boxes`, and return them. The second needs the reaches. */
const br_box *br_list_slabs(br_shares *shares, const br_shape *shape);
const br_box *br_list_reaches(br_shares *shares, int wire);

/* Not collective: each rank works out what all will touch. */
br_status br_find_reaches(br_shares *shares);

/* Brings each rank what its positions read of the inputs and gathers. */
br_status br_fetch_operands(br_shares *shares);

/* Not collective. Runs the rank's positions, if it has any. `seed` is a scan's, or NULL. */
br_status br_run_share(br_shares *shares, const void *seed);

/* As br_ranks_follow_first, but all fail if the memory limit is too low for any. */
br_status br_compare_outcomes(const br_shares *shares, br_status status, int busy);

/* For a value of which each rank has the box in `held`: cuts it into slabs. */
br_status br_deal_out(br_shares *shares, br_value *value, const br_box *held);

/* folds.c */
br_status br_reduce_on_ranks(br_shares *shares);
br_status br_scan_on_ranks(br_shares *shares);

/* filters.c */
br_status br_filter_on_ranks(br_shares *shares);

/* scatters.c. The first of each pair tells whether the second applies, alike on all ranks. */
bool br_are_targets_apart(br_shares *shares);
br_status br_scatter_apart(br_shares *shares);
bool br_has_small_bins(const br_shares *shares);
br_status br_scatter_in_turn(br_shares *shares);

#endif
