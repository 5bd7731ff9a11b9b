/* choose.h: choosing the tile for a launch of a GPU's map. */
#ifndef BR_LOWER_GPU_TILES_CHOOSE_H
#define BR_LOWER_GPU_TILES_CHOOSE_H

#include "lower/gpu/tiles/panels.h"

enum { BR_MAX_TILED_LOOPS = 16 };

typedef struct br_loop_facts {
    int call;
    const ir_loop *loop;
    int64_t trips;
    double runs; /* of its body, for one element */
} br_loop_facts;

/* What a launch knows and its shape class does not. */
typedef struct br_tile_job {
    const br_target *target;
    const br_group *group;
    br_candidates candidates;
    br_shape shape; /* of the box, as the class's rank sees it */
    br_loop_facts loops[BR_MAX_TILED_LOOPS];
    int loop_count;
    uint8_t wide;          /* as a br_gpu_tile's */
    int64_t most_elements; /* for a thread */
    bool is_forced;        /* take tiles even if the plain map is quicker */
} br_tile_job;

enum { BR_ANY_FORM = -1, BR_PLAIN_FORM = -2 };

/* The quickest by a model of the GPU, which is all zeros if it is the plain map. `form_number` says
 * which forms of tile to consider, and is set to the one that was taken. */
br_gpu_tile br_choose_gpu_tile(const br_tile_job *job, int *form_number);

/* model.c */

const br_loop_facts *br_facts_of(const br_tile_job *job, int call, const ir_loop *loop);
double br_tiled_cycles(const br_tile_job *job, const br_gpu_tile *tile, const br_panels *panels);
double br_plain_cycles(const br_tile_job *job);

/* To move the group's inputs and outputs, which no tile saves. */
double br_streaming_cycles(const br_tile_job *job);

#endif
