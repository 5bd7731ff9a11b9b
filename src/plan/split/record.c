#include "plan/split/record.h"

#include "base/error.h"
#include "plan/compute.h"
#include "plan/storage.h"

#include <stdlib.h>

typedef struct recorder {
    br_recording *recording;
    br_node_role role;
    const ir_kernel *kernel;
    const br_passes *passes;
    const br_shape *shape;
    br_slot *slots;
    br_value **latest; /* what passes have written to each stream; it holds these itself */
} recorder;

static void replace(const recorder *r, int stream, br_value *value) {
    if (r->latest[stream])
        br_value_drop(r->recording->graph, r->latest[stream]);
    r->latest[stream] = value;
}

static br_slot slot_for(const recorder *r, int stream, ir_param_kind kind) {
    if (stream >= r->kernel->param_count)
        return (br_slot){kind == IR_PARAM_INPUT ? r->latest[stream] : NULL};
    br_slot slot = r->slots[stream];
    if (kind == IR_PARAM_OUTPUT)
        slot.read = NULL;
    if (kind == IR_PARAM_SCATTER && r->latest[stream])
        slot.read = r->latest[stream];
    return slot;
}

/* It takes over the recording's holds, so that a temporary can die with its last reader. */
static br_status add_pass(const recorder *r, int number) {
    br_pass *pass = &r->passes->items[number];
    const ir_kernel *source = pass->kernel.source;
    br_slot slots[IR_MAX_PARAMS];
    for (int i = 0; i < source->param_count; i++)
        slots[i] = slot_for(r, pass->streams[i], source->params[i].kind);
    int held = r->recording->held_count;
    BR_TRY(br_add_whole_node(r->recording, r->role, &pass->kernel, r->shape, slots));
    r->recording->held_count = held;
    for (int i = 0; i < source->param_count; i++) {
        int stream = pass->streams[i];
        if (slots[i].written)
            replace(r, stream, slots[i].written);
        else if (stream >= r->kernel->param_count && r->passes->last_readers[stream] == number)
            replace(r, stream, NULL);
    }
    return BR_OK;
}

/* A vout that no pass pushes to is empty, and such a scatter output stays as it was. */
static br_status hand_over(const recorder *r, int param) {
    const ir_param *declared = &r->kernel->params[param];
    br_slot *slot = &r->slots[param];
    if (!r->latest[param] && declared->kind == IR_PARAM_VOUT)
        return br_recording_value(r->recording, &(br_shape){{0, 1, 1, 1}}, declared->type->size,
                                  &slot->written);
    slot->written =
        !r->latest[param] && declared->kind == IR_PARAM_SCATTER ? slot->read : r->latest[param];
    if (!r->latest[param])
        return BR_OK;
    BR_TRY(br_recording_hold(r->recording, r->latest[param]));
    r->latest[param] = NULL;
    return BR_OK;
}

/* A vout that overflows fails all of its call's outputs, whichever passes wrote them. */
static void share_overflow(const recorder *r) {
    br_graph *graph = r->recording->graph;
    br_status status = BR_OK;
    for (int i = 0; i < r->kernel->param_count && status == BR_OK; i++) {
        if (r->latest[i] && r->kernel->params[i].kind == IR_PARAM_VOUT) {
            br_compute(graph, r->latest[i], BR_STOP_LENGTH);
            status = br_value_status(r->latest[i]);
        }
    }
    for (int i = 0; i < r->kernel->param_count && status != BR_OK; i++) {
        if (r->latest[i] && !r->latest[i]->failure) {
            br_value_settle(graph, r->latest[i]);
            br_value_mark_failed(r->latest[i], status);
        }
    }
}

/* While passes are recorded, a scatter must not take over a stream that a later pass reads. */
static void hold_reads(const recorder *r, int change) {
    for (int i = 0; i < r->kernel->param_count; i++)
        if (r->slots[i].read && r->kernel->params[i].kind != IR_PARAM_SCATTER)
            r->slots[i].read->streams += change;
}

br_status br_add_passes(br_recording *recording, br_node_role role, const ir_kernel *kernel,
                        const br_passes *passes, const br_shape *shape, br_slot *slots) {
    recorder r = {recording,
                  role,
                  kernel,
                  passes,
                  shape,
                  slots,
                  calloc((size_t)passes->stream_count, sizeof(br_value *))};
    if (!r.latest)
        return BR_FAIL_MEMORY();
    br_status status = BR_OK;
    hold_reads(&r, 1);
    for (int i = 0; i < passes->count && status == BR_OK; i++)
        status = add_pass(&r, i);
    hold_reads(&r, -1);
    if (status == BR_OK)
        share_overflow(&r);
    for (int i = 0; i < kernel->param_count && status == BR_OK; i++)
        status = hand_over(&r, i);
    for (int stream = 0; stream < passes->stream_count; stream++)
        replace(&r, stream, NULL);
    free(r.latest);
    return status;
}
