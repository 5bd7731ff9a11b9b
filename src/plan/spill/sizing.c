/* Sizes are tried by halves, and priced in bytes over the link. Small steps pay for their launches
 * and for halos, and large ones for the first copy and the last, which overlap nothing. */
#include "plan/spill/sizing.h"

#include "base/error.h"
#include "plan/spill/evict.h"
#include "plan/spill/host.h"
#include "plan/spill/operands.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEP_PRICE = 1 << 20,
    SLACK = 4096, /* for what the steps' scratch is rounded up by */
    SAMPLES = 3,
    LARGEST_STEP = 1 << 28,
    MOST_REREADS = 4 /* of their inputs by stencils that run together */
};

/* Steps that take over half of the room evict more, and leave a filter none to grow. */
static const double crowding_price = 1.25;

/* With one buffer for each wire, the host waits for every copy and nothing overlaps. */
static const double waiting_price = 3;

typedef struct sizer {
    br_graph *graph;
    const br_wiring *wiring;
    const br_course *outline;
    int64_t room;
    br_sizing trial;
    br_box reach[BR_MAX_WIRES];
} sizer;

static int64_t box_bytes(const br_box *box, const br_value *value) {
    return br_shape_count(&box->shape) * value->element_size;
}

static bool may_be_table(br_wire_role role) {
    return role == BR_WIRE_GATHER || role == BR_WIRE_TARGET;
}

static bool is_packed(const br_part *part, const br_box *box) {
    br_box bounds = br_part_bounds(part);
    return br_box_run_length(box, &bounds) == br_shape_count(&bounds.shape);
}

static int64_t bytes_of_step(const sizer *s, int wire, const br_step_parts *step) {
    const br_value *value = s->wiring->values[wire];
    const br_course *course = &s->trial.course;
    br_wire_role role = s->wiring->wires[wire].role;
    br_binding binding;
    if (may_be_table(role))
        return box_bytes(&s->reach[wire], value);
    if (role == BR_WIRE_RESULT && !br_is_vout(s->wiring, wire))
        return s->trial.writes_at_home && course->kind == BR_GROUP_SCAN
                   ? 0
                   : course->most_results * value->element_size;
    bool needs_none = role == BR_WIRE_INPUT
                          ? br_bind_in_place(s->graph, value, &step->positions, &binding)
                      : role == BR_WIRE_OUTPUT
                          ? s->trial.writes_at_home && is_packed(&step->positions, &course->box)
                          : role == BR_WIRE_FUSED;
    return needs_none ? 0 : course->most_positions * value->element_size;
}

static br_status sample_steps(sizer *s) {
    br_sizing *trial = &s->trial;
    for (int sample = 0; sample < SAMPLES; sample++) {
        br_step_parts step =
            br_step_at(&trial->course, (trial->course.count - 1) / (SAMPLES - 1) * sample);
        BR_TRY(br_find_reach_of_part(s->graph, s->wiring, &step.positions, s->reach));
        for (int i = 0; i < s->wiring->group.wire_count; i++)
            trial->step_bytes[i] =
                br_max(sample ? trial->step_bytes[i] : 0, bytes_of_step(s, i, &step));
    }
    return BR_OK;
}

/* A gather or a target is a table, which lies on the device whole, unless pieces take less. */
static void add_indexed(sizer *s, int wire) {
    br_sizing *trial = &s->trial;
    const br_value *source = br_source_of(s->wiring, wire);
    bool is_target = s->wiring->wires[wire].role == BR_WIRE_TARGET;
    br_box whole = br_whole_box(source);
    int64_t bytes = br_value_bytes(source), step = trial->step_bytes[wire];
    int64_t in_pieces = (is_target ? 1 : trial->depth) * br_pooled_size(step);
    bool is_there =
        br_value_find(s->graph, source, &whole) && (!is_target || br_source_ends(s->wiring, wire));
    trial->is_whole[wire] = is_there || (source->is_cut ? step == bytes : bytes <= in_pieces);
    if (is_there)
        return;
    trial->bytes += trial->is_whole[wire] ? br_pooled_size(bytes) : in_pieces;
    trial->traffic += trial->is_whole[wire]
                          ? (double)bytes
                          : (1 + is_target) * (double)step * (double)trial->course.count;
}

/* Small results stay on the device, where they will most likely be read. */
static void add_elementwise(sizer *s, int wire) {
    br_sizing *trial = &s->trial;
    const br_value *value = s->wiring->values[wire];
    br_wire_role role = s->wiring->wires[wire].role;
    bool is_vout = br_is_vout(s->wiring, wire);
    const br_course *course = &trial->course;
    int64_t bytes =
        box_bytes(role == BR_WIRE_RESULT && !is_vout ? &course->result_box : &course->box, value);
    trial->is_whole[wire] =
        role >= BR_WIRE_OUTPUT && !is_vout && !value->sink &&
        bytes <= br_min(s->room / 4 / s->wiring->group.wire_count, LARGEST_STEP);
    trial->bytes += (is_vout ? 1 : trial->depth) * br_pooled_size(trial->step_bytes[wire]);
    if (trial->is_whole[wire])
        trial->bytes += br_pooled_size(bytes);
    else if (trial->step_bytes[wire] > 0)
        trial->traffic += (double)bytes;
}

static br_status try_size(sizer *s, int64_t most, int depth) {
    br_sizing *trial = &s->trial;
    trial->course = br_recut_course(s->graph, s->wiring, s->outline, most);
    trial->depth = depth;
    trial->bytes = trial->course.scratch_bytes +
                   (trial->course.scratch_bytes ? br_min(SLACK, s->room / 16) : 0);
    trial->traffic = 0;
    BR_TRY(sample_steps(s));
    for (int i = 0; i < s->wiring->group.wire_count; i++)
        (may_be_table(s->wiring->wires[i].role) ? add_indexed : add_elementwise)(s, i);
    return BR_OK;
}

static double price_of(const sizer *s) {
    const br_sizing *trial = &s->trial;
    double steps = (double)trial->course.count;
    double price = trial->traffic * (1 + 1 / steps) + steps * STEP_PRICE;
    if (trial->depth == 1 && s->graph->here->device.driver->copy_beside)
        price *= waiting_price;
    return trial->bytes > s->room / 2 ? crowding_price * price : price;
}

/* Leaves `best->depth` 0 if nothing fits, and `best->bytes` at the least that would. */
static br_status search(sizer *s, int64_t most, br_sizing *best) {
    double best_price = INFINITY;
    int64_t least_bytes = INT64_MAX;
    best->depth = 0;
    for (int depth = s->graph->here->device.driver->copy_beside ? 2 : 1; depth > 0; depth--) {
        for (int64_t size = most; size > 0; size /= 2) {
            BR_TRY(try_size(s, size, depth));
            least_bytes = br_min(least_bytes, s->trial.bytes);
            if ((double)s->trial.course.count * STEP_PRICE > best_price)
                break;
            if (s->trial.bytes <= s->room && price_of(s) < best_price) {
                best_price = price_of(s);
                *best = s->trial;
            }
        }
    }
    if (best->depth == 0)
        best->bytes = least_bytes;
    return BR_OK;
}

/* Sources that fill the device would leave only tiny steps. */
static br_status evict_sources(const sizer *s) {
    for (int i = 0; i < s->wiring->group.wire_count; i++)
        if (br_source_of(s->wiring, i))
            BR_TRY(br_value_evict(s->graph, br_source_of(s->wiring, i)));
    return BR_OK;
}

static bool rereads_too_much(const sizer *s, const br_sizing *sizing) {
    double once = 0;
    for (int i = 0; i < s->wiring->group.wire_count; i++)
        if (s->wiring->wires[i].role != BR_WIRE_FUSED)
            once += (double)br_value_bytes(s->wiring->values[i]);
    return s->wiring->kind == BR_GROUP_STENCILS && !s->graph->ranks &&
           sizing->traffic > MOST_REREADS * once;
}

static bool can_write_at_home(const br_graph *graph, const br_wiring *wiring) {
    double bytes = 0;
    for (int i = 0; i < wiring->group.wire_count; i++) {
        if (wiring->wires[i].role < BR_WIRE_OUTPUT)
            continue;
        if (wiring->values[i]->sink)
            return false;
        bytes += (double)br_value_bytes(wiring->values[i]);
    }
    return graph->here->device.shares_host_memory &&
           (bytes <= (double)br_surely_fitting_bytes(graph) ||
            bytes <= (double)br_room_on_host(graph));
}

static br_status choose(sizer *s, int64_t most, br_sizing *sizing) {
    br_graph *graph = s->graph;
    graph->turn++;
    s->trial.writes_at_home = can_write_at_home(graph, s->wiring);
    int64_t resident = br_use_sources(graph, s->wiring);
    s->room = br_room_on_device(graph);
    BR_TRY(search(s, most, sizing));
    bool eviction_helps = !graph->here->device.shares_host_memory || graph->settings->memory_limit;
    if (resident > 0 && eviction_helps && (sizing->depth == 0 || s->room < resident / 16)) {
        BR_TRY(evict_sources(s));
        resident = br_use_sources(graph, s->wiring);
        s->room = br_room_on_device(graph);
        BR_TRY(search(s, most, sizing));
    }
    if (sizing->depth == 0)
        return br_pool_refuse(&graph->here->pool, sizing->bytes + resident, s->room + resident);
    return rereads_too_much(s, sizing)
               ? BR_FAIL(BR_ERROR_MEMORY, "the stencils' halos would outweigh their pieces")
               : BR_OK;
}

br_status br_size_flow(br_graph *graph, const br_wiring *wiring, const br_course *outline,
                       int64_t most, br_sizing *sizing) {
    sizer *s = malloc(sizeof *s);
    if (!s)
        return BR_FAIL_MEMORY();
    s->graph = graph;
    s->wiring = wiring;
    s->outline = outline;
    br_status status =
        choose(s, br_min(br_min(most, br_shape_count(&outline->box.shape)), LARGEST_STEP), sizing);
    free(s);
    return status;
}
