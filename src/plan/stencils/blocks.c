/* blocks.c: the blocks of a stencil group's launch. */
#include "lower/stencil/cost.h"
#include "plan/launcher.h"

void br_cut_into_sweeps(const br_launcher *run, br_piece *piece) {
    br_device *device = &run->graph->here->device;
    const br_group *group = &run->wiring->group;
    br_pipeline pipeline;
    br_plan_pipeline(&device->target, group, group->shapes.rank, &pipeline);
    br_geometry g = br_geometry_of(&device->target, group, &pipeline, group->shapes.stencil_tile);
    int64_t capacity = device->driver->resident_blocks
                           ? device->driver->resident_blocks(device, run->plan->code)
                           : br_likely_capacity(&g);
    if (device->settings->debug.large) /* small streams, several sweeps, and quick to interpret */
        capacity = 3;
    br_cover cover = br_cover_box(&g, &piece->box, capacity);
    piece->figures[BR_SCALAR_TILE_WIDTH] = cover.step[0];
    piece->figures[BR_SCALAR_TILE_HEIGHT] = cover.step[1];
    piece->figures[BR_SCALAR_CHUNK] = cover.chunk;
    piece->blocks = cover.tiles * cover.chunks;
    piece->block_elements = cover.step[0] * cover.step[1] * cover.chunk;
}
