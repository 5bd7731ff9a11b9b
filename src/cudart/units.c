#include "cudart/units.h"

#include "base/hash.h"
#include "cudart/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 256 };

/* Entries are only ever added. */
static br_cudart_entry *_Atomic buckets[BUCKETS];

static size_t bucket_of(const void *key) {
    return br_hash_word(0, (uintptr_t)key) % BUCKETS;
}

static void add_entry(br_cudart_unit *unit, const char *name, const void *key, bool is_kernel) {
    br_cudart_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return; /* its uses are refused as those of any unknown address */
    *entry = (br_cudart_entry){.key = key, .unit = unit, .name = name, .is_kernel = is_kernel};
    while (!atomic_compare_exchange_weak(&buckets[bucket_of(key)], &entry->next, entry))
        continue;
}

void br_cudart_register_kernel(br_cudart_unit *unit, const char *name, const void *stub) {
    add_entry(unit, name, stub, true);
}

void br_cudart_register_symbol(br_cudart_unit *unit, const char *name, const void *shadow) {
    add_entry(unit, name, shadow, false);
}

br_cudart_entry *br_cudart_entry_at(const void *key) {
    br_cudart_entry *entry = buckets[bucket_of(key)];
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

static br_status resolve_symbol(br_cudart_entry *entry, br_module *module) {
    br_resident *resident;
    BR_TRY(br_resident_for(br_cudart.graph, module, &resident));
    for (int i = 0; i < module->symbol_count; i++) {
        if (strcmp(module->symbols[i].name, entry->name) == 0) {
            entry->symbol = &module->symbols[i];
            entry->address = resident->addresses[i];
            return BR_OK;
        }
    }
    return BR_FAIL(BR_ERROR_SOURCE, "%s has no variable '%s'", entry->unit->path, entry->name);
}

static br_status resolve(br_cudart_entry *entry) {
    br_cudart_unit *unit = entry->unit;
    if (entry->kernel || entry->symbol)
        return BR_OK;
    br_module *module = unit->loaded;
    if (!module) {
        br_source source = {.path = unit->path, .text = unit->source};
        BR_TRY(br_module_compile(&source, unit->fast_math, false, &module));
        unit->loaded = module;
    }
    if (!entry->is_kernel)
        return resolve_symbol(entry, module);
    BR_TRY(br_module_kernel(module, entry->name, &entry->kernel));
    entry->shared_bytes_allowed = BR_DEFAULT_SHARED_LIMIT - entry->kernel->source->shared_bytes;
    return BR_OK;
}

/* A CPU's code depends on the shape of the block, so it has to wait for the launch. */
static br_status load(br_cudart_entry *entry) {
    BR_TRY(resolve(entry));
    br_grid_plan *plan;
    return entry->is_kernel && br_cudart.is_gpu ? br_cudart_gpu_plan(entry->kernel, &plan) : BR_OK;
}

br_status br_cudart_gpu_plan(const br_kernel *kernel, br_grid_plan **plan) {
    static const uint32_t any_shape[3] = {1, 1, 1};
    br_resident *resident;
    BR_TRY(br_resident_for(br_cudart.graph, kernel->module, &resident));
    return br_grid_plan_for(br_cudart.graph, resident, kernel, any_shape, plan);
}

void br_cudart_load_units(void) {
    for (int i = 0; i < BUCKETS; i++)
        for (br_cudart_entry *entry = buckets[i]; entry; entry = entry->next)
            if (load(entry) != BR_OK)
                br_cuda_take_failure();
}

cudaError_t br_cudart_find_kernel(const void *stub, br_cudart_entry **entry) {
    *entry = br_cudart_entry_at(stub);
    if (!*entry || !(*entry)->is_kernel)
        return BR_CUDA_REFUSE(cudaErrorInvalidDeviceFunction,
                              "the function is not a __global__ kernel");
    return br_cudart_from_status(resolve(*entry));
}

cudaError_t br_cudart_find_symbol(const void *shadow, br_allocation *symbol) {
    br_cudart_entry *entry = br_cudart_entry_at(shadow);
    bool is_shadow = entry && !entry->is_kernel;
    if (is_shadow)
        BR_CUDA_TRY(br_cudart_from_status(resolve(entry)));
    const void *address = is_shadow ? entry->address : shadow;
    const br_allocation *found = br_allocation_at(address);
    if (!found || found->start != address || !found->name)
        return BR_CUDA_REFUSE(
            cudaErrorInvalidSymbol,
            "the symbol is not a __device__ or __constant__ variable; give the "
            "variable itself, not its address, a part of it or its name in quotes");
    *symbol = *found;
    return cudaSuccess;
}

/* The host is about to use the address, so there is no way to go on without one. */
void *br_cudart_managed_address(const void *shadow) {
    br_cudart_entry *entry = br_cudart_entry_at(shadow);
    void *address = entry ? entry->address : NULL;
    if (address)
        return address;
    ir_location site = br_cudart_site(); /* of a call that this may be an argument of */
    br_allocation symbol = {0};
    if (!br_cudart_enter("a __managed__ variable", false) ||
        br_cudart_leave(br_cudart_find_symbol(shadow, &symbol)) != cudaSuccess) {
        fprintf(stderr, "brook: error: a __managed__ variable has no memory: %s\n",
                cudaGetErrorString(cudaPeekAtLastError()));
        exit(1);
    }
    br_cudart_at(site.file, site.line);
    return symbol.start;
}
