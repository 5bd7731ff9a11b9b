#include "plan/admission.h"

#include <stdlib.h>

/* Short groups, and the first few long ones, are compiled at once. Any other has to lose as much
 * time unfused as a compile takes. Times are rough nanoseconds, and an element costs one. */
enum { SHORT_GROUP = 4, FREE_GROUPS = 16, COMPILE_TIME = 100000000, LAUNCH_TIME = 3000 };

enum { SETS = 512, WAYS = 4 };

typedef struct sighting {
    uint64_t structure;
    int64_t lost_time;
} sighting;

typedef struct br_admission {
    int admitted;
    sighting sightings[SETS][WAYS];
} br_admission;

/* A new structure takes the place of the one that has lost the least. */
static sighting *find_sighting(br_admission *admission, uint64_t structure) {
    sighting *set = admission->sightings[structure % SETS], *least = set;
    for (int way = 0; way < WAYS; way++) {
        if (set[way].structure == structure)
            return &set[way];
        if (set[way].lost_time < least->lost_time)
            least = &set[way];
    }
    *least = (sighting){.structure = structure};
    return least;
}

bool br_admit_group(br_graph *graph, const br_wiring *wiring) {
    int calls = br_count_calls(wiring->nodes, wiring->group.call_count);
    if (calls <= SHORT_GROUP ||
        (!graph->here->admission && !(graph->here->admission = calloc(1, sizeof(br_admission)))))
        return true;
    sighting *seen = find_sighting(graph->here->admission, br_hash_structure(wiring));
    if (seen->lost_time >= COMPILE_TIME)
        return true;
    /* Stencils take longest to compile, and differ with their offsets, so they must come back. */
    bool may_not_return = wiring->kind == BR_GROUP_STENCILS && seen->lost_time == 0;
    seen->lost_time += calls * (LAUNCH_TIME + br_shape_count(br_group_shape(wiring)));
    if (graph->here->admission->admitted < FREE_GROUPS) {
        graph->here->admission->admitted++;
        seen->lost_time = COMPILE_TIME;
        return true;
    }
    return seen->lost_time >= COMPILE_TIME && !may_not_return;
}
