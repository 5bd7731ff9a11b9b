/* cost.h: rough times, in nanoseconds, by which stencils are fused and their tiles are chosen. */
#ifndef BR_LOWER_STENCIL_COST_H
#define BR_LOWER_STENCIL_COST_H

#include "lower/stencil/geometry.h"

/* What a group of maps does for one element. */
typedef struct br_effort {
    int64_t bytes, work;
    int64_t taps;     /* scalars that it gathers from neighbours */
    int64_t shuffles; /* by which a CPU picks those scalars out of wider elements */
} br_effort;

/* As a plain map. */
double br_map_time(const br_target *target, int64_t count, br_effort effort);

typedef struct br_stencil_choice {
    br_tile_class tile;
    double time; /* infinite if no tile fits the device */
} br_stencil_choice;

/* With `takes_any`, the shape picks one of the tiles that fit, so that tests reach them all. */
br_stencil_choice br_choose_stencil_tile(const br_target *target, const br_group *group,
                                         const br_shape *shape, bool takes_any);

/* About how many blocks run at once. */
int64_t br_likely_capacity(const br_geometry *g);

/* Whether a stage on a CPU has so little arithmetic that shuffles beat unaligned loads. */
bool br_waits_for_loads(const br_geometry *g, int stage);

#endif
