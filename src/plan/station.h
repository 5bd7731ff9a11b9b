/* station.h: an open device, with all that the planner keeps for it alone. */
#ifndef BR_PLAN_STATION_H
#define BR_PLAN_STATION_H

#include "device/pool.h"
#include "plan/allocations.h"
#include "plan/limits.h"

typedef struct br_station {
    br_device device;
    br_pool pool;
    struct br_holding *oldest, *newest; /* of those in the pool, by their latest use */
    br_limits limits, fusion_limits;
    bool has_limits; /* a single call may exceed them */
    bool is_lost;    /* its driver stayed behind at a fork */
    int packs_seen;  /* of code from ahead, when the CPU last chose its target */
    struct {
        uint64_t job;
        int form;
    } tile_choices[32]; /* what a GPU's maps took lately */
    struct br_stencil_choices *stencil_choices;
    struct br_admission *admission;
    struct br_plans *plans;
    br_allocations allocations;
    struct br_resident *residents;
    int64_t compile_nanoseconds; /* spent on block kernels */
} br_station;

#endif
