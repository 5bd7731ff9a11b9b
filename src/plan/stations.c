#include "plan/stations.h"

#include "base/error.h"
#include "device/output.h"
#include "device/trace.h"
#include "plan/placement/placer.h"
#include "plan/plans.h"
#include "plan/ranks/ranks.h"
#include "plan/resident.h"
#include "plan/spill/evict.h"
#include "plan/spill/host.h"
#include "plan/split/cache.h"
#include "plan/stencils/forms.h"

#include <stdlib.h>
#include <string.h>

/* Takes on the device that has just been opened in the next station. */
static br_status add_station(br_graph *graph) {
    br_station *station = &graph->stations[graph->station_count];
    br_status status = br_trace_open(&station->device);
    if (status != BR_OK) {
        br_device_close(&station->device);
        return status;
    }
    station->pool.device = &station->device;
    br_evict_from(graph, station);
    station->limits = br_launch_limits(&station->device);
    station->fusion_limits = br_fusion_limits(&station->device);
    station->has_limits = br_has_limits(&station->limits);
    graph->station_count++;
    return BR_OK;
}

static br_status open_first_station(br_graph *graph) {
    graph->here = graph->stations;
    if (!(graph->wiring = malloc(sizeof(br_wiring))))
        return BR_FAIL_MEMORY();
    const br_settings *settings = graph->settings;
    /* A rank keeps to one device, since all must plan alike. */
    bool is_placed =
        strcmp(settings->device, "auto") == 0 && !br_has_cuda_runtime && !settings->share.ranks;
    if (is_placed && !(graph->placer = br_placer_create(settings)))
        return BR_FAIL_MEMORY();
    BR_TRY(br_device_open(&graph->here->device, is_placed ? "cpu" : settings->device, settings));
    graph->device_name = graph->here->device.name;
    return add_station(graph);
}

br_status br_graph_open_gpu(br_graph *graph) {
    br_device *device = &graph->stations[graph->station_count].device;
    BR_TRY(br_device_open_gpu(device, graph->settings));
    BR_TRY(add_station(graph));
    if (graph->opened)
        graph->opened(device);
    return BR_OK;
}

br_status br_graph_open(br_graph *graph, const br_settings *settings) {
    *graph = (br_graph){.settings = settings};
    br_status status = open_first_station(graph);
    if (status != BR_OK)
        br_graph_close(graph);
    return status;
}

static void close_station(br_graph *graph, br_station *station) {
    graph->here = station;
    br_residents_release(graph);
    br_allocations_release(&station->allocations);
    br_plans_release(graph);
    br_pool_trim(&station->pool, 0);
    br_device_close(&station->device);
    free(station->stencil_choices);
    free(station->admission);
}

void br_graph_close(br_graph *graph) {
    br_ranks_release(graph);
    br_splits_release(graph);
    br_spill_release(graph);
    br_stencil_forms_release(graph);
    while (graph->station_count > 0)
        close_station(graph, &graph->stations[--graph->station_count]);
    free(graph->placer);
    free(graph->wiring);
}

br_status br_graph_wait(br_graph *graph) {
    for (int i = 0; i < graph->station_count; i++)
        if (!graph->stations[i].is_lost)
            BR_TRY(br_device_wait(&graph->stations[i].device));
    return BR_OK;
}

void br_graph_flush_output(br_graph *graph) {
    for (int i = 0; i < graph->station_count; i++)
        br_device_flush_output(&graph->stations[i].device);
}

void br_graph_forked(br_graph *graph) {
    br_spill_forked(graph);
    for (int i = 0; i < graph->station_count; i++) {
        br_device *device = &graph->stations[i].device;
        br_device_drop_output(device);
        br_trace_forked(device);
        if (device->driver->forked)
            device->driver->forked(device);
        graph->stations[i].is_lost = i > 0;
    }
    if (graph->ranks)
        br_ranks_forked(graph->ranks);
    graph->here = graph->stations;
    graph->device_name = graph->here->device.name;
}
