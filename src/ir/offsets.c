#include "ir/offsets.h"

#include <stdlib.h>

typedef struct line {
    br_arena *arena;
    const ir_piecewise *position, *runs;
    int64_t extent;
} line;

static const ir_piecewise *with(const line *on, ir_op op, const ir_piecewise *f, int64_t value) {
    return br_piecewise_binary(on->arena, op, f, br_piecewise_constant(on->arena, value));
}

static const ir_piecewise *clamped(const line *on, const ir_piecewise *f) {
    return with(on, IR_MIN, with(on, IR_MAX, f, 0), on->extent - 1);
}

static bool agree(const line *on, const ir_piecewise *f, const ir_piecewise *g) {
    const ir_piecewise *differs = br_piecewise_binary(on->arena, IR_NE, f, g);
    return ir_is_always(br_piecewise_binary(on->arena, IR_AND, differs, on->runs), 0);
}

static ir_edge edges_for(const line *on, const ir_piecewise *read, int64_t offset) {
    const ir_piecewise *sum = with(on, IR_ADD, on->position, offset);
    const ir_piecewise *wrapped = with(on, IR_REM, with(on, IR_ADD, sum, on->extent), on->extent);
    return (agree(on, read, clamped(on, sum)) ? IR_EDGE_CLAMPED : 0) |
           (agree(on, read, wrapped) ? IR_EDGE_WRAPPED : 0);
}

/* The distances from the position to `index`, modulo the extent too if `wraps`. Returns whether
 * none is left out for being too far. Where nothing runs, the distance is 0. */
static bool find_distances(const line *on, const ir_piecewise *index, bool wraps, uint64_t *found) {
    const ir_piecewise *gap = br_piecewise_binary(
        on->arena, IR_MUL, br_piecewise_binary(on->arena, IR_SUB, index, on->position), on->runs);
    bool is_near = gap != NULL;
    for (int i = 0; gap && i < gap->count; i++) {
        const ir_piece *piece = &gap->pieces[i];
        int64_t start = i ? piece[-1].end : 0, end = piece->slope ? piece->end : start + 1;
        is_near &= end - start <= 2 * IR_MAX_RADIUS + 1;
        for (int64_t at = start; at < br_min(end, start + 2 * IR_MAX_RADIUS + 1); at++) {
            int64_t distance = ir_piece_at(piece, at);
            if (wraps && 2 * llabs(distance) > on->extent && llabs(distance) < on->extent)
                distance += distance < 0 ? on->extent : -on->extent;
            if (llabs(distance) <= IR_MAX_RADIUS)
                *found |= UINT64_C(1) << (IR_MAX_RADIUS + distance);
            else
                is_near = false;
        }
    }
    return is_near;
}

ir_offsets br_ir_offsets(br_arena *arena, const ir_piecewise *index, const ir_piecewise *runs,
                         int axis, int64_t extent) {
    if (extent == 1)
        return (ir_offsets){UINT64_C(1) << IR_MAX_RADIUS, IR_EDGE_ANY};
    line on = {arena, br_piecewise_position(arena, axis, extent), runs, extent};
    const ir_piecewise *read = clamped(&on, index);
    uint64_t candidates = 0, taken = 0;
    find_distances(&on, read, true, &candidates);
    bool is_near = find_distances(&on, index, false, &taken);
    /* On a short axis several offsets may do, so the nearest comes first. */
    for (int i = 0; i <= 2 * IR_MAX_RADIUS; i++) {
        int offset = i % 2 ? (i + 1) / 2 : -i / 2;
        uint64_t bit = UINT64_C(1) << (IR_MAX_RADIUS + offset);
        ir_edge edges = (candidates | taken) & bit ? edges_for(&on, read, offset) : 0;
        if (edges)
            return (ir_offsets){bit, edges};
    }
    if (!is_near)
        return (ir_offsets){0};
    return (ir_offsets){taken, agree(&on, index, read) ? IR_EDGE_ANY : IR_EDGE_CLAMPED};
}
