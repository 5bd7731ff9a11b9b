/* watch.h: what the trace says of a launch: its calls, its schedule and its work. Each
 * br_describe_ function ends the trace's launch. Without a trace they all do nothing. */
#ifndef BR_PLAN_WATCH_H
#define BR_PLAN_WATCH_H

#include "device/sort.h"
#include "device/trace.h"
#include "plan/grid.h"
#include "plan/product.h"
#include "plan/sort.h"

/* Begins a launch that is named after the calls. */
void br_watch_calls(br_graph *graph, br_node *const *nodes, int count);

/* After they have run, and before their values settle. `schedule` defaults to their kind. */
void br_describe_calls(br_graph *graph, br_node *const *nodes, int count, const char *schedule);

void br_describe_grid(br_graph *graph, const br_grid_call *call);
void br_describe_sort(br_graph *graph, const br_sort_call *call, const br_sort_job *job);
void br_describe_product(br_graph *graph, const br_product_call *call);

#endif
