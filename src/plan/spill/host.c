#include "plan/spill/host.h"

#include "base/error.h"
#include "device/host_memory.h"

#include <stdlib.h>

typedef struct host_store {
    br_store store;
    int64_t size;
} host_store;

static void destroy(br_store *store) {
    br_host_release(NULL, store->memory, ((host_store *)store)->size);
    free(store);
}

static const br_store_kind host_kind = {.destroy = destroy};

br_status br_host_store_create(br_graph *graph, int64_t size, br_store **store) {
    (void)graph;
    host_store *made = malloc(sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (host_store){{&host_kind, 1}, size};
    br_status status = br_host_allocate(NULL, size, &made->store.memory);
    if (status != BR_OK) {
        free(made);
        return status;
    }
    *store = &made->store;
    return BR_OK;
}
