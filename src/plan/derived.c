#include "plan/derived.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/hash.h"
#include "base/text.h"
#include "ir/verify.h"

#include <stdlib.h>
#include <string.h>

/* Each set is in order of use, and loses its last when it is full. The bound matters because a
 * derived kernel keeps its parent's module alive. */
enum { SETS = 128, WAYS = 8 };

/* It lives in the arena of its kernel's module. */
typedef struct entry {
    br_blueprint blueprint;
    br_kernel kernel;
} entry;

struct br_derived {
    entry *sets[SETS][WAYS];
};

static uint64_t hash_of(const br_blueprint *blueprint) {
    uint64_t hash = br_hash_bytes(0, blueprint->name, strlen(blueprint->name));
    hash = br_hash_word(hash, (uintptr_t)blueprint->build);
    hash = br_hash_word(hash, blueprint->parent ? blueprint->parent->id : 0);
    if (blueprint->type)
        hash = br_hash_bytes(hash, blueprint->type->signature, strlen(blueprint->type->signature));
    return br_hash_word(hash, (uint64_t)blueprint->variant << 8 | (uint64_t)blueprint->rank);
}

static bool is_same(const br_blueprint *a, const br_blueprint *b) {
    return a->build == b->build && a->parent == b->parent && a->fast_math == b->fast_math &&
           a->index == b->index && a->rank == b->rank && a->is_wide == b->is_wide &&
           a->variant == b->variant && strcmp(a->name, b->name) == 0 &&
           (a->type && b->type ? strcmp(a->type->signature, b->type->signature) == 0
                               : a->type == b->type);
}

static const ir_layout *copy_layout(br_arena *arena, const ir_layout *type) {
    ir_scalar *scalars = BR_NEW(arena, ir_scalar, type->scalar_count);
    for (int i = 0; i < type->scalar_count; i++) {
        scalars[i] = type->scalars[i];
        scalars[i].path = br_format(arena, "%s", scalars[i].path);
    }
    ir_layout *copy = BR_NEW(arena, ir_layout, 1);
    *copy = *type;
    copy->name = br_format(arena, "%s", type->name);
    copy->signature = br_format(arena, "%s", type->signature);
    copy->scalars = scalars;
    return copy;
}

typedef struct request {
    const br_blueprint *blueprint;
    entry *made;
} request;

static br_status build(br_arena *arena, void *data) {
    request *job = data;
    br_draft d = {.blueprint = *job->blueprint, .kernel = BR_NEW(arena, ir_kernel, 1)};
    br_blueprint *blueprint = &d.blueprint;
    if (blueprint->type)
        blueprint->type = copy_layout(arena, blueprint->type);
    if (blueprint->parent)
        d.kernel->location = blueprint->parent->source->location;
    d.kernel->name = blueprint->name = br_format(arena, "%s", blueprint->name);
    if (!blueprint->label)
        blueprint->label = blueprint->name;
    d.kernel->function.name = blueprint->label;
    d.b = br_ir_builder(arena, &d.kernel->function);
    blueprint->build(&d);
    d.kernel->params = d.params.items;
    d.kernel->param_count = (int)d.params.count;
    BR_TRY(br_ir_verify_kernel(arena, d.kernel, "deriving"));

    job->made = BR_NEW(arena, entry, 1);
    job->made->blueprint = *blueprint;
    BR_TRY(br_kernel_prepare(arena, d.kernel, &job->made->kernel));
    job->made->kernel.is_derived = true;
    job->made->kernel.parent = blueprint->parent;
    job->made->kernel.simplified.name = blueprint->label;
    return BR_OK;
}

static br_status create_entry(const br_blueprint *blueprint, entry **made) {
    br_module *module = br_module_create(blueprint->fast_math,
                                         blueprint->parent ? blueprint->parent->module : NULL);
    if (!module)
        return BR_FAIL_MEMORY();
    request job = {.blueprint = blueprint};
    br_float_mode hosts = br_enter_ieee_mode();
    br_status status = br_arena_run(&module->arena, build, &job);
    br_leave_ieee_mode(&hosts);
    if (status != BR_OK) {
        br_module_drop(module);
        return status;
    }
    job.made->kernel.module = module;
    *made = job.made;
    return BR_OK;
}

br_status br_derive(br_derived **kept, const br_blueprint *blueprint, br_kernel **kernel) {
    if (!*kept && !(*kept = calloc(1, sizeof **kept)))
        return BR_FAIL_MEMORY();
    entry **set = (*kept)->sets[hash_of(blueprint) % SETS];
    int way = 0;
    while (way < WAYS - 1 && set[way] && !is_same(&set[way]->blueprint, blueprint))
        way++;
    entry *found = set[way];
    if (!found || !is_same(&found->blueprint, blueprint)) {
        BR_TRY(create_entry(blueprint, &found));
        if (set[way])
            br_module_drop(set[way]->kernel.module);
    }
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = found;
    *kernel = &found->kernel;
    return BR_OK;
}

void br_derived_release(br_derived *kept) {
    for (int set = 0; kept && set < SETS; set++)
        for (int way = 0; way < WAYS && kept->sets[set][way]; way++)
            br_module_drop(kept->sets[set][way]->kernel.module);
    free(kept);
}
