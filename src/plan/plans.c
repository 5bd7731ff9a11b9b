#include "plan/plans.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/hash.h"
#include "ir/stencil.h"

#include <stdlib.h>
#include <string.h>

/* Past MAX_PLANS the least recently used plan is unloaded. The disk cache still has its code. */
enum {
    MAX_PLANS = 512,
    BUCKETS = 1024,
    CLASS_WORDS = (sizeof(br_shape_class) + 7) / 8,
    MAX_KEY = CLASS_WORDS + 2 * BR_MAX_PENDING + BR_MAX_GROUP_PARAMS + BR_MAX_WIRES
};

typedef struct entry {
    br_plan plan;
    struct entry *next;
    uint64_t hash, last_use;
    size_t key_length;
    uint64_t key[]; /* followed by the plan's arrays */
} entry;

typedef struct br_plans {
    entry *buckets[BUCKETS];
    int count;
    uint64_t clock;
    uint64_t key[MAX_KEY];
    size_t key_length;
} br_plans;

_Static_assert(_Alignof(br_shape_class) == 1, "the class has no padding");

static uint64_t make_key(br_plans *plans, const br_wiring *wiring) {
    const br_group *group = &wiring->group;
    uint64_t *word = plans->key;
    word[CLASS_WORDS - 1] = 0;
    memcpy(word, &group->shapes, sizeof group->shapes);
    word += CLASS_WORDS;
    for (int i = 0; i < group->call_count; i++)
        *word++ = wiring->nodes[i]->kernel->id << 16 | (uint64_t)group->call_count;
    for (int i = 0; i < group->call_count && group->calls[i].stencil; i++)
        *word++ = group->calls[i].stencil->digest;
    for (int i = 0; i < wiring->port_count; i++)
        *word++ =
            (uint64_t)(uint32_t)wiring->ports[i].wire << 32 | (uint32_t)wiring->ports[i].previous;
    for (int i = 0; i < group->wire_count; i++)
        *word++ = (uint64_t)group->wires[i].cyclic_axes << 16 |
                  (uint64_t)group->wires[i].cut_axes << 8 | (uint64_t)group->wires[i].role << 1 |
                  group->wires[i].in_place;
    plans->key_length = (size_t)(word - plans->key);
    return br_hash_bytes(0, plans->key, plans->key_length * sizeof *word);
}

static void remove_entry(br_graph *graph, entry **link) {
    entry *removed = *link;
    *link = removed->next;
    graph->here->plans->count--;
    graph->here->device.driver->unload(&graph->here->device, removed->plan.code);
    free(removed);
}

static void evict_oldest(br_graph *graph) {
    entry **oldest = NULL;
    for (int i = 0; i < BUCKETS; i++)
        for (entry **link = &graph->here->plans->buckets[i]; *link; link = &(*link)->next)
            if (!oldest || (*link)->last_use < (*oldest)->last_use)
                oldest = link;
    if (oldest)
        remove_entry(graph, oldest);
}

static entry *create_entry(const br_plans *plans, const br_schedule *schedule, void *code) {
    size_t scalars = schedule->sources.count, buffers = schedule->program.buffers.count;
    size_t text_bytes = schedule->description ? strlen(schedule->description) + 1 : 0;
    entry *made =
        calloc(1, sizeof *made + text_bytes + (plans->key_length + scalars) * sizeof(uint64_t) +
                      buffers * sizeof(br_binding) + scalars * sizeof(br_scalar_source));
    if (!made)
        return NULL;
    made->key_length = plans->key_length;
    memcpy(made->key, plans->key, plans->key_length * sizeof(uint64_t));
    made->plan = (br_plan){.code = code, .tiling = schedule->tiling, .scalar_count = scalars};
    made->plan.scalars = made->key + made->key_length;
    made->plan.buffers = (br_binding *)(made->plan.scalars + scalars);
    made->plan.sources = memcpy(made->plan.buffers + buffers, schedule->sources.items,
                                scalars * sizeof(br_scalar_source));
    if (schedule->description)
        made->plan.description = memcpy((br_scalar_source *)made->plan.sources + scalars,
                                        schedule->description, text_bytes);
    return made;
}

/* The call's own name is added later, and would not tell which operation or type is missing. */
static br_status name_step(const br_wiring *wiring, br_status status) {
    const br_kernel *kernel = wiring->nodes[0]->kernel;
    if (!kernel->is_derived || kernel->parent)
        return status;
    return BR_FAIL(status, "the step '%s' on '%s': %s", kernel->simplified.name,
                   kernel->source->params->type->name, br_error_message());
}

typedef struct request {
    br_graph *graph;
    const br_group *group;
    entry *made;
} request;

static br_status compile(br_arena *arena, void *data) {
    request *job = data;
    br_device *device = &job->graph->here->device;
    br_schedule schedule;
    void *code;
    BR_TRY(br_lower(arena, &device->target, job->group, &schedule));
    BR_TRY(br_device_compile(device, arena, &schedule.program, &code));
    job->made = create_entry(job->graph->here->plans, &schedule, code);
    if (job->made)
        return BR_OK;
    device->driver->unload(device, code);
    return BR_FAIL_MEMORY();
}

br_status br_plan_for(br_graph *graph, const br_wiring *wiring, br_plan **plan) {
    if (!graph->here->plans && !(graph->here->plans = calloc(1, sizeof(br_plans))))
        return BR_FAIL_MEMORY();
    br_plans *plans = graph->here->plans;
    uint64_t hash = make_key(plans, wiring);
    entry *found = plans->buckets[hash % BUCKETS];
    while (found && (found->hash != hash || found->key_length != plans->key_length ||
                     memcmp(found->key, plans->key, plans->key_length * sizeof(uint64_t)) != 0))
        found = found->next;
    if (!found) {
        request job = {.graph = graph, .group = &wiring->group};
        br_float_mode hosts = br_enter_ieee_mode();
        br_status status = br_with_arena(compile, &job);
        br_leave_ieee_mode(&hosts);
        if (status != BR_OK)
            return *graph->here->device.missing ? name_step(wiring, status) : status;
        if (plans->count == MAX_PLANS)
            evict_oldest(graph);
        found = job.made;
        found->hash = hash;
        found->next = plans->buckets[hash % BUCKETS];
        plans->buckets[hash % BUCKETS] = found;
        plans->count++;
    }
    found->last_use = ++plans->clock;
    *plan = &found->plan;
    return BR_OK;
}

void br_plans_release(br_graph *graph) {
    for (int i = 0; graph->here->plans && i < BUCKETS; i++)
        while (graph->here->plans->buckets[i])
            remove_entry(graph, &graph->here->plans->buckets[i]);
    free(graph->here->plans);
    graph->here->plans = NULL;
}
