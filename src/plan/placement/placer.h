/* placer.h: "auto". It starts on the CPU, and sets the graph's station before each round of work,
 * from counts and calibrations alone. With a named device there is no placer, and these do what
 * they do on that device. */
#ifndef BR_PLAN_PLACEMENT_PLACER_H
#define BR_PLAN_PLACEMENT_PLACER_H

#include "plan/fuse.h"
#include "plan/product.h"
#include "plan/sort.h"

/* The caller frees it. NULL if out of memory. */
struct br_placer *br_placer_create(const br_settings *settings);

/* Returns whether the station changed, so that the calls must be grouped afresh. */
bool br_place_partition(br_graph *graph, const br_partition *partition);

/* For work that runs at once. Its inputs are not pending. */
void br_place_call(br_graph *graph, br_node *node);
void br_place_sort(br_graph *graph, const br_sort_call *call);
void br_place_product(br_graph *graph, const br_product_call *call);

/* On the GPU if there is one, unless that has refused the kernel. */
void br_place_block_kernel(br_graph *graph, const br_kernel *kernel);

/* The station for the caller's GPU memory: the GPU, which it starts, if there is one. */
br_station *br_station_for_gpu_memory(br_graph *graph);

/* After the work that was placed last has failed with its inputs intact. Returns whether it should
 * be tried again, on the station that is now set. */
bool br_place_elsewhere(br_graph *graph, br_status failure);

/* br_value_upload, to the station that the data seems headed for. */
br_status br_receive(br_graph *graph, br_value *value, const void *data);

/* The seconds that all placed work and uploads were expected to take. */
double br_predicted_time(const br_graph *graph);

#endif
