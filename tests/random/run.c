#include "run.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MARGIN = 128, MARGIN_BYTE = 0x5a, LONGEST_SERIAL_SUM = 4096 };

typedef struct live_stream {
    br_stream *handle;
    const type *type;
    char *memory; /* if wrapped */
    accuracy accuracy;
} live_stream;

typedef struct runner {
    const program *p;
    br_arena *arena;
    br_module *module;
    br_context *context;
    bool is_reference;
    transcript *seen;
    live_stream streams[MAX_STREAMS];
    size_t action;
    uint64_t round; /* of a REPEAT, which varies the constants */
    bool overran;
} runner;

static char *new_elements(const runner *r, const type *t, int64_t count, uint64_t seed) {
    char *data = BR_NEW(r->arena, char, count * t->size);
    fill_elements(t, seed, data, count);
    return data;
}

static void record(runner *r, sighting s) {
    s.action = r->action;
    BR_PUSH(r->arena, &r->seen->sightings, s);
}

static void record_wrapped(runner *r, const live_stream *s, int64_t count) {
    int64_t bytes = count * s->type->size;
    for (int i = 0; i < MARGIN / 2; i++)
        r->overran |= s->memory[-1 - i] != MARGIN_BYTE || s->memory[bytes + i] != MARGIN_BYTE;
    const char *copy = br_arena_string(r->arena, s->memory, (size_t)bytes);
    record(r, (sighting){.type = s->type, .count = count, .data = copy, .accuracy = s->accuracy});
}

static br_status create(runner *r, const action *a, live_stream *s) {
    br_stream_desc desc = {.type = a->type->name, .module = r->module, .rank = a->shape->rank};
    memcpy(desc.shape, a->shape->extents, sizeof desc.shape);
    *s = (live_stream){.type = a->type};
    if (a->verb == CREATE)
        return br_stream_create(r->context, &desc, &s->handle);
    size_t room = (size_t)(a->shape->count * a->type->size + 3 * MARGIN);
    char *block = memset(BR_NEW(r->arena, char, room), MARGIN_BYTE, room);
    s->memory = block + MARGIN - (uintptr_t)block % 64 + a->misalignment;
    fill_elements(a->type, a->seed, s->memory, a->shape->count);
    return br_stream_wrap(r->context, &desc, BR_MEMORY_HOST, s->memory, &s->handle);
}

static br_status download(const runner *r, const live_stream *s, sighting *seen) {
    int64_t bytes = br_stream_bytes(s->handle);
    char *data = BR_NEW(r->arena, char, bytes);
    *seen = (sighting){0, s->type, br_stream_count(s->handle), data, s->accuracy, NULL};
    return br_stream_download(s->handle, data, bytes);
}

/* The classic bound on a sum's rounding error: its depth, times epsilon, times the sum of the
 * magnitudes. There is none if some order of adding could overflow. */
static br_status find_slack(const runner *r, const live_stream *input, sighting *result) {
    sighting terms;
    BR_TRY(download(r, input, &terms));
    const type *t = input->type;
    double *slack = BR_NEW(r->arena, double, t->leaves.count);
    for (size_t k = 0; k < t->leaves.count; k++) {
        leaf l = t->leaves.items[k];
        double total = 0;
        for (int64_t i = 0; i < terms.count && is_in(l.kind, REALS); i++)
            total += fabs(read_real(l.kind, terms.data + i * t->size + l.offset));
        double depth = (double)br_min(terms.count, LONGEST_SERIAL_SUM);
        bool finite = total < (l.kind == FLOAT ? FLT_MAX : DBL_MAX) / 2;
        slack[k] =
            finite ? depth * (l.kind == FLOAT ? FLT_EPSILON : DBL_EPSILON) * total : INFINITY;
    }
    result->slack = slack;
    return BR_OK;
}

static accuracy accuracy_of_call(const runner *r, const action *a) {
    for (int i = 0; i < a->kernel->parameter_count; i++) {
        role use = a->kernel->parameters[i].role;
        bool reads = use == INPUT || use == GATHER || (use == OUTPUT && a->kernel->discards);
        if (reads && r->streams[a->streams[i]].accuracy != EXACT)
            return DRIFTING;
    }
    return a->kernel->accuracy;
}

static br_status launch(const runner *r, const action *a, br_kernel *handle, const br_arg *args) {
    br_grid_desc grid = {.file = "action", .line = (int)r->action};
    memcpy(grid.blocks, a->blocks, sizeof grid.blocks);
    memcpy(grid.threads, a->threads, sizeof grid.threads);
    grid.shared_bytes = (int64_t)sizeof(uint32_t) * a->threads[0] * a->threads[1] * a->threads[2];
    return br_call_grid(r->context, handle, &grid, args, (size_t)a->kernel->parameter_count);
}

static br_status call(runner *r, const action *a) {
    const kernel *k = a->kernel;
    br_arg args[MAX_PARAMETERS];
    sighting result = {.count = 1, .accuracy = accuracy_of_call(r, a)};
    for (int i = 0; i < k->parameter_count; i++) {
        const type *t = k->parameters[i].type;
        char *data = new_elements(r, t, 1, a->seed + r->round + (uint64_t)i);
        live_stream *s = &r->streams[a->streams[i]];
        switch (k->parameters[i].role) {
        case CONSTANT: args[i] = br_arg_data(data, (size_t)t->size); break;
        case RESULT:
            args[i] = br_arg_result(data, (size_t)t->size);
            result.type = t, result.data = data;
            break;
        case OUTPUT: s->accuracy = result.accuracy; /* fall through */
        default: args[i] = br_arg_stream(s->handle);
        }
    }
    br_kernel *handle;
    BR_TRY(br_module_kernel(r->module, k->name, &handle));
    if (a->verb == LAUNCH)
        return launch(r, a, handle, args);
    BR_TRY(br_call_at(handle, args, (size_t)k->parameter_count, "action", (int)r->action));
    if (!result.data)
        return BR_OK;
    if (r->is_reference && result.accuracy == BOUNDED)
        BR_TRY(find_slack(r, &r->streams[a->streams[1]], &result));
    record(r, result);
    return BR_OK;
}

static br_status swap(live_stream *a, live_stream *b) {
    live_stream old_a = *a, old_b = *b;
    a->memory = old_b.memory, a->accuracy = old_b.accuracy;
    b->memory = old_a.memory, b->accuracy = old_a.accuracy;
    return br_stream_swap(a->handle, b->handle);
}

static br_status hand_back(runner *r, const action *a, live_stream *s) {
    int64_t count = br_stream_count(s->handle);
    BR_TRY(a->verb == SYNC ? br_stream_sync(s->handle) : br_stream_release(s->handle));
    if (s->memory) {
        record_wrapped(r, s, count);
        fill_elements(s->type, a->seed, s->memory, count);
        s->accuracy = EXACT;
    }
    return BR_OK;
}

static br_status perform(runner *r, const action *a) {
    live_stream *s = &r->streams[a->streams[0]], *other = &r->streams[a->streams[1]];
    sighting seen;
    switch (a->verb) {
    case CREATE:
    case WRAP: return create(r, a, s);
    case UPLOAD:
        s->accuracy = EXACT;
        return br_stream_upload(s->handle,
                                new_elements(r, s->type, br_stream_count(s->handle), a->seed),
                                br_stream_bytes(s->handle));
    case DOWNLOAD:
        BR_TRY(download(r, s, &seen));
        record(r, seen);
        return BR_OK;
    case SYNC:
    case RELEASE: return hand_back(r, a, s);
    case SYNC_ALL: return br_context_sync(r->context);
    case SWAP: return swap(s, other);
    case ASSIGN: s->accuracy = other->accuracy; return br_stream_assign(s->handle, other->handle);
    default: return call(r, a);
    }
}

static br_status perform_range(runner *r, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const action *a = &r->p->actions.items[r->action = i];
        if (a->verb != REPEAT) {
            BR_TRY(perform(r, a));
            continue;
        }
        for (r->round = 0; r->round < (uint64_t)a->times; r->round++)
            BR_TRY(perform_range(r, i + 1, i + 1 + (size_t)a->length));
        i += (size_t)a->length;
    }
    return BR_OK;
}

const char *run_program(const program *p, br_module *module, const br_context_desc *desc,
                        bool is_reference, transcript *seen) {
    runner r = {p, p->arena, module, .is_reference = is_reference, .seen = seen};
    const char *problem = NULL;
    if (br_context_create(desc, &r.context) != BR_OK)
        return br_format(p->arena, "no context: %s", br_last_error());
    if (perform_range(&r, 0, p->actions.count) != BR_OK)
        problem = br_format(p->arena, "action %zu failed: %s", r.action, br_last_error());
    else if (r.overran)
        problem = "bytes next to wrapped memory were overwritten";
    br_context_destroy(r.context);
    return problem;
}
