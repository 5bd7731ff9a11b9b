/* reads.h: how a read lies in memory, which both a launch and its schedule decide by. */
#ifndef BR_LOWER_CPU_TILES_READS_H
#define BR_LOWER_CPU_TILES_READS_H

#include "lower/jam.h"

/* Lanes this many elements apart are still loaded as whole vectors. */
enum { BR_MAX_LANE_STEP = 4 };

static inline bool br_moves_along(const ir_read *read, int direction) {
    return read->depends >> direction & 1;
}

/* The elements by which a step in the direction moves the read along one row, or IR_UNSTEADY. */
static inline int br_row_step(const ir_read *read, int direction) {
    for (int index = 1; index < read->gather->arg_count; index++)
        if (read->slopes[index][direction] != 0)
            return IR_UNSTEADY;
    return read->slopes[0][direction];
}

static inline bool br_suits_lanes(const ir_read *read, int direction) {
    return br_row_step(read, direction) >= 0 && br_row_step(read, direction) <= BR_MAX_LANE_STEP;
}

/* Whether lanes that go `across` would gather what lanes that go `along` could load. */
static inline bool br_is_transposed(const ir_read *read, int across, int along) {
    int step = br_row_step(read, along);
    return (step == 1 || step == -1) && !br_suits_lanes(read, across);
}

#endif
