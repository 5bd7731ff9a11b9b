/* stations.h: opening a graph and its devices, and what is done to all of them at once. */
#ifndef BR_PLAN_STATIONS_H
#define BR_PLAN_STATIONS_H

#include "plan/graph.h"

/* The settings must outlive the graph. */
br_status br_graph_open(br_graph *graph, const br_settings *settings);

/* Adds the second station of "auto". */
br_status br_graph_open_gpu(br_graph *graph);

/* Every value must have been dropped. */
void br_graph_close(br_graph *graph);

/* Waits for every device's work, and writes out what its kernels have printed. */
br_status br_graph_wait(br_graph *graph);

/* Only the latter. */
void br_graph_flush_output(br_graph *graph);

/* In the child of a fork. */
void br_graph_forked(br_graph *graph);

#endif
