#include "plan/spill/fit.h"

#include "base/error.h"
#include "plan/launch.h"
#include "plan/spill/evict.h"
#include "plan/spill/flow.h"
#include "plan/spill/host.h"
#include "plan/spill/operands.h"

/* What a whole run takes from the pool, at least. */
typedef struct need {
    int64_t sources, written, largest_written;
    int64_t reusable; /* of sources that the outputs may take over */
} need;

/* Of a course, only what goes element by element is known. */
static int64_t wire_bytes(const br_wiring *wiring, int wire, const br_course *course) {
    const br_value *value = wiring->values[wire];
    br_wire_role role = wiring->wires[wire].role;
    if (role == BR_WIRE_FUSED || br_is_vout(wiring, wire))
        return 0;
    if (!course)
        return br_value_bytes(value);
    const br_box *box = role == BR_WIRE_RESULT ? &course->result_box : &course->box;
    return role == BR_WIRE_GATHER || role == BR_WIRE_TARGET
               ? 0
               : br_shape_count(&box->shape) * value->element_size;
}

static int64_t add_bytes(int64_t a, int64_t b) {
    return br_min(a, BR_UNKNOWN_ROOM) + br_min(b, BR_UNKNOWN_ROOM);
}

static need need_of(const br_graph *graph, const br_wiring *wiring, const br_course *course) {
    need n = {0};
    for (int i = 0; i < wiring->group.wire_count; i++) {
        const br_value *source = br_source_of(wiring, i), *value = wiring->values[i];
        const br_wrap *wrap = value->destination;
        int64_t bytes = wire_bytes(wiring, i, course);
        if (wiring->wires[i].role >= BR_WIRE_OUTPUT) {
            bytes = wrap && br_reaches_wrap(graph->here, wrap) ? 0 : bytes;
            n.written = add_bytes(n.written, bytes);
            n.largest_written = br_max(n.largest_written, bytes);
        } else if (source && !br_has_part_here(graph, source)) {
            n.sources = add_bytes(n.sources, bytes);
        }
        if (source && br_source_ends(wiring, i) &&
            (source == value || br_has_part_here(graph, source)))
            n.reusable = add_bytes(n.reusable, bytes);
    }
    return n;
}

/* The device has had room for that many more bytes before, or any has. */
static bool surely_has_room(const br_graph *graph, int64_t bytes) {
    const br_pool *pool = &graph->here->pool;
    int64_t limit = graph->settings->memory_limit, small = br_surely_fitting_bytes(graph);
    return bytes <= pool->peak_held - pool->used ||
           (bytes <= small && (!limit || bytes <= limit - pool->used));
}

static bool is_small(const br_graph *graph, const br_wiring *wiring) {
    int64_t bytes = 0;
    for (int i = 0; i < wiring->group.wire_count; i++)
        if (wiring->wires[i].role != BR_WIRE_FUSED)
            bytes = add_bytes(bytes, br_value_bytes(wiring->values[i]));
    return surely_has_room(graph, bytes);
}

/* Trying in vain would evict other streams and upload inputs for nothing. */
static bool may_fit(const br_graph *graph, const br_wiring *wiring, const br_course *course) {
    if (is_small(graph, wiring))
        return true;
    int64_t resident = br_use_sources(graph, wiring);
    need n = need_of(graph, wiring, course);
    int64_t bytes = n.sources + br_max(n.written - n.reusable, 0);
    bool fits_limit = graph->settings->memory_limit && bytes <= br_surely_fitting_bytes(graph) &&
                      resident + bytes <= graph->settings->memory_limit;
    return fits_limit || surely_has_room(graph, bytes) || bytes <= br_room_on_device(graph);
}

/* Stencils that fit one by one do better so than together in a flow. Ranks must all group alike. */
static bool fits_one_by_one(const br_graph *graph, const br_wiring *wiring) {
    if (wiring->kind != BR_GROUP_STENCILS || graph->ranks)
        return false;
    need n = need_of(graph, wiring, NULL);
    return n.sources + n.largest_written <= br_room_on_device(graph);
}

static bool can_try_again(const br_wiring *wiring, br_status status) {
    return status == BR_ERROR_MEMORY && !wiring->has_spent_inputs && !wiring->culprit;
}

static br_status run_whole_or_flow(br_graph *graph, br_wiring *wiring, const br_course *course,
                                   const void *seed) {
    if (may_fit(graph, wiring, course)) {
        br_status status =
            course ? br_run_course(graph, wiring, course, seed) : br_launch_group(graph, wiring);
        if (!can_try_again(wiring, status))
            return status;
        br_unwire_holdings(wiring);
    }
    if (fits_one_by_one(graph, wiring))
        return BR_FAIL(BR_ERROR_MEMORY, "the stencils do not fit together");
    return br_flow(graph, wiring, course, seed);
}

br_status br_run_within_memory(br_graph *graph, br_wiring *wiring, const br_course *course,
                               const void *seed) {
    br_status status = run_whole_or_flow(graph, wiring, course, seed);
    if (!can_try_again(wiring, status) || !br_has_last_resort(graph) ||
        graph->here != graph->stations || !graph->settings->memory_limit ||
        wiring->kind == BR_GROUP_STENCILS)
        return status;
    br_unwire_holdings(wiring);
    br_begin_whole_turn(graph, 0);
    return run_whole_or_flow(graph, wiring, course, seed);
}
