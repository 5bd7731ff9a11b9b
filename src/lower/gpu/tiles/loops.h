/* loops.h: running a thread's elements on what the block keeps in panels. */
#ifndef BR_LOWER_GPU_TILES_LOOPS_H
#define BR_LOWER_GPU_TILES_LOOPS_H

#include "lower/gpu/tiles/shared.h"

/* From a thread's first element to another, across and down. */
typedef struct br_offset {
    int steps[2];
} br_offset;

/* As br_jam_elements, for a jam with no hooks, and an offset for each of its elements. */
br_element *br_jam_on_panels(br_jam *jam, const br_shared *s, const br_panels *panels,
                             const br_offset *elements);

#endif
