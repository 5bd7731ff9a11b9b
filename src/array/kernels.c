/* kernels.c: the modules of generated source, kept by their text. Modules serve any context, so
 * one cache does for the process. */
#include "array/array.h"
#include "base/hash.h"
#include "front/preprocess.h"

#include <stdlib.h>
#include <string.h>

/* Each set is in order of use, and loses its last when it is full. */
enum { SETS = 128, WAYS = 8 };

typedef struct entry {
    uint64_t hash;
    char *source;
    br_module *module;
} entry;

static entry sets[SETS][WAYS];

static void move_to_front(entry *set, int way, entry moved) {
    memmove(set + 1, set, (size_t)way * sizeof *set);
    set[0] = moved;
}

static br_module *hold_known(uint64_t hash, const char *source) {
    entry *set = sets[hash % SETS];
    br_module *module = NULL;
    br_array_lock();
    for (int way = 0; way < WAYS && set[way].source && !module; way++) {
        if (set[way].hash != hash || strcmp(set[way].source, source) != 0)
            continue;
        br_module_hold(module = set[way].module);
        move_to_front(set, way, set[way]);
    }
    br_array_unlock();
    return module;
}

static void remember(uint64_t hash, const char *source, br_module *module) {
    entry *set = sets[hash % SETS], added = {hash, strdup(source), module};
    if (!added.source)
        return;
    br_module_hold(module);
    br_array_lock();
    entry last = set[WAYS - 1];
    move_to_front(set, WAYS - 1, added);
    br_array_unlock();
    free(last.source);
    br_module_drop(last.module);
}

/* A formula is part of the source, and must not get to include files. */
static br_status refuse_directives(br_arena *arena, void *source) {
    if (!br_needs_preprocessor(arena, source))
        return BR_OK;
    return BR_FAIL(BR_ERROR_SOURCE, "a formula cannot use directives, _Pragma or __LINE__");
}

br_status br_array_kernel(const char *source, br_kernel **kernel) {
    uint64_t hash = br_hash_bytes(0, source, strlen(source));
    br_module *module = hold_known(hash, source);
    if (!module) {
        BR_TRY(br_with_arena(refuse_directives, (void *)source));
        BR_TRY(br_module_load(&(br_module_desc){.source = source, .path = "<array>"}, &module));
        if (module->kernels.count == 0) {
            br_module_drop(module);
            return BR_FAIL(BR_ERROR_SOURCE, "the source has no kernel; is a comment left open?");
        }
        remember(hash, source, module);
    }
    *kernel = &module->kernels.items[module->kernels.count - 1];
    return BR_OK;
}
