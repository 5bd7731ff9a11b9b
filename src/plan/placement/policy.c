#include "plan/placement/policy.h"

#include "plan/storage.h"

#include <math.h>

/* A round of a loop counts for more, since another is likely. Below 2 that keeps the bound. */
static const double loop_weight = 1.75;

/* Most runs find their kernels in the cache, but whether this one would must not decide. */
static const double compile_share = 0.2;

/* What leaving a side would bring. */
typedef struct offer {
    double gain;   /* in this round, if the data were on the other side */
    double toll;   /* for the data to go there, and come back */
    double earned; /* the share of that which earlier rounds would have gained */
} offer;

static offer offer_of(const br_round *round, br_side other) {
    offer o = {round->run[!other] + round->deliver[!other] - round->run[other] -
                   round->deliver[other],
               round->fetch[other] - round->fetch[!other] + (other == BR_GPU) * round->comeback};
    double bytes = 0;
    for (const br_value *value = round->inputs; value; value = value->past.next_in_round) {
        if (br_side_lacks(round->graph, other, value)) {
            bytes += (double)br_value_bytes(value);
            o.earned += (double)br_value_bytes(value) * value->past.earned;
        }
    }
    o.earned /= fmax(bytes, 1);
    o.toll = fmax(o.toll, 0);
    return o;
}

static double unearned(const offer *o) {
    return o->toll * (1 - o->earned);
}

/* What the GPU would save if the host's new data went straight to whichever side runs. */
static double direct_saving(const br_round *round) {
    double total[2];
    for (br_side side = BR_CPU; side <= BR_GPU; side++)
        total[side] = round->run[side] + round->deliver[side] + round->fetch[side] -
                      round->fresh[side] + round->upload[side];
    return total[BR_CPU] - total[BR_GPU] - round->comeback;
}

br_side br_choose_side(const br_policy *policy, const br_round *round, double startup) {
    if (round->has_gpu_wraps)
        return BR_GPU;
    br_side home = round->fetch[BR_GPU] < round->fetch[BR_CPU] ? BR_GPU : BR_CPU, other = !home;
    offer o = offer_of(round, other);
    double forgone = policy->forgone[other];
    double entry = (other == BR_GPU) * startup +
                   compile_share * round->recompiles[other] * round->figures[other].compile;
    bool is_loop = round->graph->occasion == BR_STOP_WINDOW || o.earned > 0;
    double saving = (is_loop ? loop_weight : 1) * o.gain - unearned(&o);
    if (saving > 0 && saving + forgone > entry)
        return other;
    /* This round loses by moving, but the uploads of those after it will follow. */
    bool is_due = other == BR_GPU && startup > 0 && forgone > entry && direct_saving(round) > 0;
    return is_due ? other : home;
}

static int size_class(int64_t bytes) {
    return 63 - __builtin_clzll((uint64_t)bytes | 1);
}

static void pass_on(br_value *alias, void *data) {
    const br_value_past *past = data;
    alias->past.earned = past->earned;
    alias->past.is_fresh = past->is_fresh;
}

void br_note_round(br_policy *policy, const br_round *round, br_side side) {
    br_side other = !side;
    offer o = offer_of(round, other);
    double direct = direct_saving(round), step = o.toll > 0 ? o.gain / o.toll : 0;
    policy->forgone[other] += fmax(fmax(o.gain - unearned(&o), other == BR_GPU ? direct : 0), 0);
    if (round->fetch[side] > round->fetch[other] || round->recompiles[side] > 0)
        policy->forgone[side] = 0;
    for (br_value *value = round->inputs; value; value = value->past.next_in_round) {
        br_value_past *past = &value->past;
        bool stays_away = br_side_lacks(round->graph, other, value);
        past->earned = stays_away ? (float)fmin(fmax(past->earned + step, 0), 1) : 0;
        if (past->is_fresh)
            policy->upload_sides[size_class(br_value_bytes(value))] =
                1 + (direct > 0 ? BR_GPU : BR_CPU);
        past->is_fresh = false;
        br_value_visit_aliases(value, pass_on, past);
    }
    for (br_value *value = round->outputs; value; value = value->past.next_in_round)
        value->past.earned = (float)fmin(fmax(o.earned + step, 0), 1);
    for (int i = 0; i < round->group_count; i++)
        round->groups[i]->has_run[side] = true;
}

/* A size that has not been seen goes as the next smaller one did. */
br_side br_side_for_upload(const br_policy *policy, int64_t bytes) {
    for (int size = size_class(bytes); size >= 0; size--)
        if (policy->upload_sides[size])
            return (br_side)(policy->upload_sides[size] - 1);
    return BR_CPU;
}
