/* lanes.h: the vectoriser's view of a value, and the memory accesses that it allows. */
#ifndef BR_LOWER_LANES_H
#define BR_LOWER_LANES_H

#include "ir/walk.h"

typedef struct br_lanes {
    ir_inst *value; /* a uniform or a varying one */
    /* If `first` is set, lane i holds first + i * step whenever the uniform `guard` is true or
     * NULL. This is what lets a clamped index read whole vectors away from the border. */
    ir_inst *first, *guard;
    int64_t step;
    bool is_clustered;  /* a guess that lanes share a few close values, as in x / 8 or x % 8 */
    ir_inst *all, *any; /* if set, uniform bools: whether every lane, or some lane, is true */
} br_lanes;

typedef struct br_gang {
    ir_builder b;
    int lanes;
} br_gang;

ir_inst *br_varying(br_gang *gang, ir_inst *value);

br_lanes br_lane_numbers(br_gang *gang);

/* A pure operation of which at least one operand varies. */
br_lanes br_lanes_apply(br_gang *gang, const ir_inst *inst, const br_lanes *args);

/* The index into an array that holds each element once for every lane. */
br_lanes br_lanes_interleave(br_gang *gang, const br_lanes *index);

/* Accesses of one kind that share their memory and index. */
typedef struct br_accesses {
    const ir_inst *const *insts;
    int count;
    ir_inst *memory;
    br_lanes index;
    bool is_address;  /* the index is in bytes, whatever the accesses' stride */
    br_lanes mask;    /* its value is NULL if every lane may take part */
    ir_inst **values; /* the varying ones to store, or room for those loaded */
} br_accesses;

void br_lanes_access(br_gang *gang, const br_accesses *run);

/* A varying pointer and an index as one index of stride 1. */
br_lanes br_lanes_address(br_gang *gang, const br_lanes *pointer, const br_lanes *index,
                          int stride);

/* serial.c */

/* A u64 with a bit for each lane of the mask, or for every lane if that is NULL. */
ir_inst *br_lane_bits(br_gang *gang, ir_inst *mask);

/* Runs instructions, whose operands may vary, for one lane of the mask after another. Returns the
 * last one's varying value, if it has one. */
ir_inst *br_lane_by_lane(br_gang *gang, ir_inst *models, int count, ir_inst *mask);

#endif
