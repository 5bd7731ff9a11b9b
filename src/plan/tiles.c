/* tiles.c: the shapes in which a map's box is offered to its device's tiles. */
#include "ir/eval.h"
#include "lower/jam.h"
#include "plan/launcher.h"

enum { LONGEST_AXIS = 1 << 30 };

static bool try_tiles(br_launcher *run, const br_box *box) {
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        if (box->origin[axis] + box->shape.extent[axis] > LONGEST_AXIS)
            return false;
    run->tiled_box = *box;
    return run->graph->here->device.target.kind == BR_TARGET_GPU ? br_try_gpu_tiles(run, box)
                                                                 : br_try_cpu_tiles(run, box);
}

/* The length by which all calls that ask for their position divide it, or 0. */
static int64_t row_length(const br_wiring *wiring) {
    int64_t length = 0;
    for (int call = 0; call < wiring->group.call_count; call++) {
        const ir_loops *loops = br_loops_of(&wiring->group, call);
        if (!loops || !loops->in_rows) {
            if (wiring->calls[call].summary->uses_position)
                return 0;
            continue;
        }
        ir_point point = br_call_point(wiring, call);
        int64_t own =
            ir_to_int(loops->row_length->type, br_ir_value_at(loops, loops->row_length, &point));
        if (own <= 0 || (length > 0 && own != length))
            return 0;
        length = own;
    }
    return length;
}

static bool try_rows(br_launcher *run, const br_box *box) {
    br_shape_class *shapes = &run->wiring->group.shapes, plain = *shapes;
    int64_t count = br_shape_count(br_group_shape(run->wiring)), length = row_length(run->wiring);
    if (length == 0 || count % length != 0 || count > LONGEST_AXIS || !shapes->dense ||
        box->shape.extent[0] != count)
        return false;
    shapes->in_rows = true;
    shapes->rank = 2;
    if (try_tiles(run, &(br_box){.shape = {{length, count / length, 1, 1}}}))
        return true;
    *shapes = plain;
    return false;
}

static bool has_analysis(const br_group *group) {
    for (int call = 0; call < group->call_count; call++)
        if (br_loops_of(group, call))
            return true;
    return false;
}

void br_offer_tiles(br_launcher *run, const br_box *box) {
    const br_group *group = &run->wiring->group;
    if (!run->graph->settings->fuse || !has_analysis(group) || try_rows(run, box))
        return;
    br_box seen = *box;
    if (group->shapes.rank == 1) /* the box is dense, and only its count matters */
        seen.shape = (br_shape){{br_shape_count(&box->shape), 1, 1, 1}};
    try_tiles(run, &seen);
}
