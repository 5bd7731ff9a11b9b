/* policy.h: which side runs a round. Nobody knows how long a program goes on, so work stays with
 * its data until staying has cost as much as moving would: if the figures are right, a move then
 * costs less than twice the better of staying for good and having moved at the start. */
#ifndef BR_PLAN_PLACEMENT_POLICY_H
#define BR_PLAN_PLACEMENT_POLICY_H

#include "plan/placement/round.h"

/* Starts as {0}. */
typedef struct br_policy {
    double forgone[2]; /* what the side would have saved, beyond the cost of bringing it the data */
    /* By the logarithm of an upload's bytes: 1 + the side that such data last did best on. */
    uint8_t upload_sides[64];
} br_policy;

/* `startup` is what the GPU still costs before it can be used. */
br_side br_choose_side(const br_policy *policy, const br_round *round, double startup);

/* Learns from a round that is going to run on `side`, whoever chose that. */
void br_note_round(br_policy *policy, const br_round *round, br_side side);

/* Where new data of this size should go, if the GPU is running. */
br_side br_side_for_upload(const br_policy *policy, int64_t bytes);

#endif
