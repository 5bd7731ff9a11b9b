/* round.h: what the calls that are about to run would cost on the CPU and on the GPU, in seconds.
 * Arrays of two are by br_side. */
#ifndef BR_PLAN_PLACEMENT_ROUND_H
#define BR_PLAN_PLACEMENT_ROUND_H

#include "plan/fuse.h"
#include "plan/placement/history.h"
#include "plan/product.h"
#include "plan/sort.h"

typedef struct br_round {
    br_graph *graph;
    br_history *history;
    const br_calibration *figures;
    double gpu_bytes; /* a group that needs more flows through the GPU */
    uint64_t first_tally;

    double run[2];     /* the launches, and the transfers of those that flow */
    double deliver[2]; /* bringing the results that the host waits for */
    double fetch[2];   /* bringing the inputs that the side lacks */
    double fresh[2];   /* the part of that for inputs which the host has just given */
    double upload[2];  /* what giving those to the side would have cost */
    double comeback;   /* what the other results will cost more to read, if they are on the GPU */
    double most_bytes; /* that one group needs on the GPU to run whole */
    struct {
        double inputs, ending_inputs, outputs; /* whole */
        double read, written;                  /* of those */
    } group;                                   /* the bytes of the one at hand */
    int recompiles[2];                         /* groups that have run on the other side only */
    bool has_gpu_wraps;         /* some value lies in the caller's GPU memory, or is bound for it */
    uint64_t signature;         /* of the calls and their sizes */
    br_value *inputs, *outputs; /* lists; the outputs are those that are stored */
    int group_count;
    br_group_record *groups[BR_MAX_PENDING];
} br_round;

void br_round_begin(br_round *round, br_graph *graph, br_history *history,
                    const br_calibration figures[2], double gpu_bytes);

/* The notes of the values must say which are stored. */
void br_round_add_partition(br_round *round, const br_partition *partition);

void br_round_add_sort(br_round *round, const br_sort_call *call);
void br_round_add_product(br_round *round, const br_product_call *call);

/* Whether the value's elements would have to be brought to that side. */
bool br_side_lacks(const br_graph *graph, br_side side, const br_value *value);

/* From the host's own memory. */
double br_predict_giving(const br_calibration figures[2], br_side side, double bytes);

#endif
