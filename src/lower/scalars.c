/* scalars.c: what a launch passes to a schedule besides its buffers. */
#include "lower/lowering.h"

#include "base/text.h"

#include <string.h>

ir_inst *br_scalar_argument(br_lowering *l, br_scalar_source source, ir_type type, const char *name,
                            const char *suffix) {
    br_schedule *schedule = l->schedule;
    size_t slot = 0;
    while (slot < schedule->sources.count &&
           memcmp(&schedule->sources.items[slot], &source, sizeof source) != 0)
        slot++;
    if (slot == schedule->sources.count) {
        BR_PUSH(l->arena, &schedule->sources, source);
        BR_PUSH(l->arena, &schedule->program.scalars,
                (ir_scalar_slot){br_format(l->arena, "%s%s", name, suffix), .type = type});
    }
    return br_ir_leaf(&l->b, IR_ARGUMENT, type, (int)slot);
}

ir_inst *br_shape_scalar(br_lowering *l, br_scalar_kind kind, int owner, int item) {
    static const char *const names[] = {
        [BR_SCALAR_BEGIN] = "begin",           [BR_SCALAR_END] = "end",
        [BR_SCALAR_CHUNK] = "chunk",           [BR_SCALAR_BOX_ORDINAL] = "box_start",
        [BR_SCALAR_BOX_ORIGIN] = "box_origin", [BR_SCALAR_BOX_EXTENT] = "box_extent",
        [BR_SCALAR_WHOLE_EXTENT] = "extent",   [BR_SCALAR_WIRE_EXTENT] = "extent",
        [BR_SCALAR_WIRE_PITCH] = "pitch",      [BR_SCALAR_WIRE_COUNT] = "count",
        [BR_SCALAR_WIRE_FIRST] = "first",      [BR_SCALAR_WIRE_HELD] = "held",
        [BR_SCALAR_COUNTING] = "counting",     [BR_SCALAR_INNER] = "inner",
        [BR_SCALAR_LENGTH] = "length",         [BR_SCALAR_LEAF] = "leaf",
        [BR_SCALAR_LEAVES] = "leaves",         [BR_SCALAR_MEMBERS] = "members",
        [BR_SCALAR_COPIES] = "copies",         [BR_SCALAR_REPLICAS] = "replicas",
        [BR_SCALAR_RANGES] = "ranges",         [BR_SCALAR_PITCH] = "pitch",
        [BR_SCALAR_TILE_WIDTH] = "tile_width", [BR_SCALAR_TILE_HEIGHT] = "tile_height"};
    static const char *const axes[BR_MAX_RANK] = {".x", ".y", ".z", ".w"};
    const char *name = names[kind];
    if (kind >= BR_SCALAR_WIRE_EXTENT)
        name = br_format(l->arena, "%s_%s", l->group->wires[owner].param->name, name);
    return br_scalar_argument(
        l, (br_scalar_source){kind, owner, item, 0}, l->index, name,
        kind >= BR_SCALAR_BOX_ORIGIN && kind < BR_SCALAR_WIRE_COUNT ? axes[item] : "");
}
