#include "run.h"

#include "ranks.h"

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
    live_stream operands[MAX_PARAMETERS]; /* the current action's, in their guises */
    size_t action;
    uint64_t round; /* of a REPEAT, which varies the constants */
    bool overran, has_stored_rounded_fold;
} runner;

static char *new_elements(const runner *r, const type *t, int64_t count, uint64_t seed) {
    char *data = BR_NEW(r->arena, char, count * t->size);
    fill_elements(t, seed, data, count);
    return data;
}

static void record(runner *r, sighting s) {
    s.action = r->action;
    s.may_follow_fold |= r->has_stored_rounded_fold;
    BR_PUSH(r->arena, &r->seen->sightings, s);
}

static void record_wrapped(runner *r, const live_stream *s, int64_t count) {
    int64_t bytes = count * s->type->size;
    for (int i = 0; i < MARGIN / 2; i++)
        r->overran |= s->memory[-1 - i] != MARGIN_BYTE || s->memory[bytes + i] != MARGIN_BYTE;
    const char *copy = br_arena_string(r->arena, s->memory, (size_t)bytes);
    record(r, (sighting){.type = s->type, .count = count, .data = copy, .accuracy = s->accuracy});
}

static br_stream_desc describe(const runner *r, const type *t, const shape *extent) {
    br_stream_desc desc = {.type = t->name, .module = r->module, .rank = extent->rank};
    memcpy(desc.shape, extent->extents, sizeof desc.shape);
    return desc;
}

static br_status create(runner *r, const action *a, live_stream *s) {
    br_stream_desc desc = describe(r, a->type, a->shape);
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
        bool reads = use == INPUT || use == GATHER || use == SCATTERED ||
                     (use == OUTPUT && a->kernel->discards);
        if (reads && r->operands[i].accuracy != EXACT)
            return DRIFTING;
    }
    return a->into_stream && a->kernel->accuracy != EXACT ? DRIFTING : a->kernel->accuracy;
}

static void note_write(runner *r, const action *a, int index, accuracy written) {
    live_stream *s = &r->streams[a->streams[index]];
    if (a->guises[index].kind == WHOLE)
        s->accuracy = written;
    else if (written != EXACT || s->accuracy != EXACT)
        s->accuracy = DRIFTING;
}

static br_status launch(const runner *r, const action *a, br_kernel *handle, const br_arg *args) {
    br_grid_desc grid = {.file = "action", .line = (int)r->action};
    memcpy(grid.blocks, a->blocks, sizeof grid.blocks);
    memcpy(grid.threads, a->threads, sizeof grid.threads);
    grid.shared_bytes = (int64_t)sizeof(uint32_t) * a->threads[0] * a->threads[1] * a->threads[2];
    return br_call_grid(r->context, handle, &grid, args, (size_t)a->kernel->parameter_count);
}

static uint64_t spent_arguments(const runner *r, const action *a) {
    uint64_t spent = a->spent;
    for (int i = 0; i < a->kernel->parameter_count; i++)
        if (r->operands[i].memory)
            spent &= ~(UINT64_C(1) << i);
    return spent;
}

static bool writes(const action *a, int id) {
    for (int i = 0; i < a->kernel->parameter_count; i++)
        if (a->kernel->parameters[i].role >= OUTPUT && passes_stream(a, i) && a->streams[i] == id)
            return true;
    return false;
}

/* The reference spends nothing, and uploads the zeros that the others must have. */
static br_status clear_spent(runner *r, const action *a, uint64_t spent) {
    for (int i = 0; i < a->kernel->parameter_count; i++) {
        if (!(spent >> i & 1) || writes(a, a->streams[i]))
            continue;
        note_write(r, a, i, EXACT);
        br_stream *handle = r->operands[i].handle;
        int64_t bytes = br_stream_bytes(handle);
        if (r->is_reference)
            BR_TRY(br_stream_upload(handle, BR_NEW(r->arena, char, bytes), bytes));
    }
    return BR_OK;
}

static br_status call(runner *r, const action *a) {
    const kernel *k = a->kernel;
    br_arg args[MAX_PARAMETERS];
    sighting result = {.count = 1, .accuracy = accuracy_of_call(r, a)};
    result.may_follow_fold = k->accuracy != EXACT;
    r->has_stored_rounded_fold |= a->into_stream && k->accuracy != EXACT;
    for (int i = 0; i < k->parameter_count; i++) {
        const type *t = k->parameters[i].type;
        char *data = new_elements(r, t, 1, a->seed + r->round + (uint64_t)i);
        role use = k->parameters[i].role;
        if (k->parameters[i].is_given) {
            args[i] = br_arg_data(&k->parameters[i].value, sizeof(int));
        } else if (use == CONSTANT) {
            args[i] = br_arg_data(data, (size_t)t->size);
        } else if (use == RESULT && !a->into_stream) {
            args[i] = br_arg_result(data, (size_t)t->size);
            result.type = t, result.data = data;
        } else {
            args[i] = br_arg_stream(r->operands[i].handle);
            if (use >= OUTPUT)
                note_write(r, a, i, result.accuracy);
        }
    }
    br_kernel *handle;
    BR_TRY(br_module_kernel(r->module, k->name, &handle));
    if (a->verb == LAUNCH)
        return launch(r, a, handle, args);
    uint64_t spent = spent_arguments(r, a);
    br_call_desc desc = {
        .file = "action", .line = (int)r->action, .spent = r->is_reference ? 0 : spent};
    BR_TRY(br_call_with(handle, &desc, args, (size_t)k->parameter_count));
    if (result.data && r->is_reference && result.accuracy == BOUNDED)
        BR_TRY(find_slack(r, &r->operands[1], &result));
    if (result.data)
        record(r, result);
    return clear_spent(r, a, spent);
}

static br_status operate(runner *r, const action *a) {
    const live_stream *o = r->operands;
    br_op_desc op = {.builtin = a->builtin, .file = "action", .line = (int)r->action};
    if (a->kernel)
        BR_TRY(br_module_kernel(r->module, a->kernel->name, &op.kernel));
    accuracy result = a->kernel && a->kernel->accuracy != EXACT ? DRIFTING : EXACT;
    r->has_stored_rounded_fold |= result != EXACT;
    for (int i = 0; i < a->operand_count; i++)
        result = o[i].accuracy != EXACT ? DRIFTING : result;
    note_write(r, a, 0, result);
    if (a->verb == GATHER_OP || a->verb == SORT)
        note_write(r, a, a->operand_count - 1, result);

    switch (a->verb) {
    case SCAN: return br_stream_scan(o[0].handle, o[1].handle, &op);
    case SCAN_EXCLUSIVE:
        return br_stream_scan_exclusive(o[0].handle, o[1].handle, &op,
                                        new_elements(r, o[0].type, 1, a->seed),
                                        (size_t)o[0].type->size);
    case SCATTER_OP: return br_stream_scatter(o[0].handle, o[1].handle, o[2].handle, &op);
    case GATHER_OP: return br_stream_gather(o[0].handle, o[1].handle, o[2].handle, &op);
    default:
        return br_stream_sort(o[0].handle,
                              &(br_sort_desc){.values = a->operand_count > 1 ? o[1].handle : NULL});
    }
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
        note_write(r, a, 0, EXACT);
        s = &r->operands[0];
        return br_stream_upload(s->handle,
                                new_elements(r, s->type, br_stream_count(s->handle), a->seed),
                                br_stream_bytes(s->handle));
    case DOWNLOAD:
        BR_TRY(download(r, &r->operands[0], &seen));
        record(r, seen);
        return BR_OK;
    case SYNC:
    case RELEASE: return hand_back(r, a, s);
    case SYNC_ALL: return br_context_sync(r->context);
    case SWAP: return swap(s, other);
    case ASSIGN: s->accuracy = other->accuracy; return br_stream_assign(s->handle, other->handle);
    default: return a->verb >= SCAN ? operate(r, a) : call(r, a);
    }
}

/* Turns a copy of a live stream into a view of it, or into an iterator. */
static br_status disguise(const runner *r, const guise *g, uint64_t seed, live_stream *s) {
    if (g->kind == ITERATOR) {
        br_stream_desc desc = describe(r, g->type, g->shape);
        const char *bounds = new_elements(r, g->type, 2, 2 * seed);
        *s = (live_stream){.type = g->type};
        return br_stream_iterator(r->context, &desc, bounds, bounds + g->type->size,
                                  (size_t)g->type->size, &s->handle);
    }
    int64_t end[BR_MAX_RANK];
    for (int axis = 0; axis < g->shape->rank; axis++)
        end[axis] = g->begin[axis] + g->shape->extents[axis];
    return br_stream_domain(s->handle, g->shape->rank, g->begin, end, &s->handle);
}

static br_status perform_in_guises(runner *r, const action *a) {
    for (int i = 0; i < MAX_PARAMETERS; i++) {
        r->operands[i] = r->streams[a->streams[i]];
        if (a->guises[i].kind != WHOLE)
            BR_TRY(disguise(r, &a->guises[i], a->seed + (uint64_t)i, &r->operands[i]));
    }
    BR_TRY(perform(r, a));
    for (int i = 0; i < MAX_PARAMETERS; i++)
        if (a->guises[i].kind != WHOLE)
            BR_TRY(br_stream_release(r->operands[i].handle));
    return BR_OK;
}

static br_status perform_range(runner *r, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const action *a = &r->p->actions.items[r->action = i];
        if (a->verb != REPEAT) {
            BR_TRY(perform_in_guises(r, a));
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
    if (test_create_context(desc, &r.context) != BR_OK)
        return br_format(p->arena, "no context: %s", br_last_error());
    if (perform_range(&r, 0, p->actions.count) != BR_OK)
        problem = br_format(p->arena, "action %zu failed: %s", r.action, br_last_error());
    else if (r.overran)
        problem = "bytes next to wrapped memory were overwritten";
    br_stats stats = {0};
    if (desc->memory_limit && br_context_stats(r.context, &stats) == BR_OK &&
        stats.peak_bytes > desc->memory_limit)
        problem = "more memory was held than the limit allows";
    br_context_destroy(r.context);
    return problem;
}
