#include "plan/gpu_sort/sorter.h"

#include "base/error.h"
#include "base/text.h"
#include "lower/portable.h"
#include "plan/general.h"
#include "plan/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NARROW_COUNT = (1 << 30) - (1 << 18), PREAMBLE_BYTES = 512 };

/* Compiling */

/* There are few sets of types, so their modules are kept for all contexts, and for good. */
typedef struct variant {
    struct variant *next;
    const br_sort_method *method;
    br_module *module;
    char preamble[PREAMBLE_BYTES];
} variant;

static _Atomic(variant *) variants;

static const char *unsigned_type(int size) {
    return size == 8   ? "unsigned long long"
           : size == 2 ? "unsigned short"
           : size == 1 ? "unsigned char"
                       : "unsigned";
}

static void write_preamble(const br_sorter *s, const char *sizes, char preamble[PREAMBLE_BYTES]) {
    snprintf(
        preamble, PREAMBLE_BYTES,
        "typedef %s Key; typedef %s Word; typedef %s Value; typedef %s Count; "
        "enum { IS_REAL = %d, IS_SIGNED = %d, IS_BOOL = %d, HAS_VALUES = %d, IS_PORTABLE = %d, "
        "%s };",
        unsigned_type(s->keys.size), unsigned_type((int)br_max(s->keys.size, 4)),
        unsigned_type(s->values.size), unsigned_type(s->count_size), ir_is_float(s->key_type),
        ir_is_signed(s->key_type), s->key_type == IR_BOOL, s->values.size > 0,
        s->method->is_portable, sizes);
}

static br_status compile(br_arena *arena, void *data) {
    variant *made = data;
    br_source source = {"gpu_sort.cu", br_format(arena, "%s%s%s", made->preamble, br_sort_keys_text,
                                                 made->method->text)};
    return br_module_compile(&source, false, false, &made->module);
}

br_status br_sorter_compile(br_sorter *s, const char *sizes) {
    variant wanted = {.method = s->method}, *found = variants;
    write_preamble(s, sizes, wanted.preamble);
    while (found && strcmp(found->preamble, wanted.preamble) != 0)
        found = found->next;
    if (!found) {
        BR_TRY(br_with_arena(compile, &wanted));
        if (!(found = malloc(sizeof *found))) {
            br_module_drop(wanted.module);
            return BR_FAIL_MEMORY();
        }
        *found = wanted;
        found->next = variants;
        while (!atomic_compare_exchange_weak(&variants, &found->next, found)) {
        }
    }
    s->module = found->module;
    return BR_OK;
}

/* Memory */

/* Tells `check` that the kernels may reach it. */
static br_status list_memory(const br_sorter *s, const void *memory, int64_t size) {
    br_allocations *all = &s->graph->here->allocations;
    if (!memory || br_allocation_near(all, memory, 0))
        return BR_OK;
    return br_allocations_add(all, &(br_allocation){(char *)memory, size, BR_ALLOCATION_STREAM});
}

static br_status list_array(const br_sorter *s, const br_sort_array *array) {
    BR_TRY(list_memory(s, array->from, s->count * array->size));
    BR_TRY(list_memory(s, array->to, s->count * array->size));
    return list_memory(s, array->spare, s->count * array->size);
}

br_status br_sorter_scratch(br_sorter *s, int64_t size, void **memory) {
    BR_TRY(br_pool_take(&s->graph->here->pool, size, &s->buffers[s->buffer_count]));
    *memory = s->buffers[s->buffer_count++]->memory;
    return list_memory(s, *memory, size);
}

/* For a step that cannot work in place. */
static br_status step_aside(const br_sorter *s, br_sort_array *array) {
    br_device *device = &s->graph->here->device;
    if (!array->from || array->from != array->to)
        return BR_OK;
    array->from = array->spare;
    return device->driver->copy(device, BR_WITHIN_DEVICE, array->spare, array->to,
                                s->count * array->size);
}

/* Launching */

br_status br_sorter_launch(const br_sorter *s, int kernel, int64_t blocks, int threads,
                           int64_t shared_bytes, const void *const *arguments) {
    br_grid_call call = {
        .kernel = &s->module->kernels.items[kernel],
        .dims = {{(uint32_t)blocks, 1, 1}, {(uint32_t)threads, 1, 1}, shared_bytes},
        .arguments = arguments,
        .is_uncounted = true};
    int cuda_error;
    if (s->graph->here->device.target.is_portable)
        BR_TRY(br_check_portable(&call.kernel->simplified.function, shared_bytes));
    BR_TRY(br_check_resources(&s->graph->here->device, call.kernel->source, &call.dims));
    return br_launch_grid(s->graph, &call, &cuda_error);
}

br_status br_sorter_run_passes(br_sorter *s, int passes,
                               br_status (*run)(const br_sorter *s, const br_sort_pass *pass)) {
    if (passes % 2 == 1) {
        BR_TRY(step_aside(s, &s->keys));
        BR_TRY(step_aside(s, &s->values));
    }
    br_sort_pass pass = {0, s->keys.from, s->values.from};
    for (; pass.number < passes; pass.number++) {
        bool ends_home = (passes - pass.number) % 2 == 1;
        pass.keys_out = ends_home ? s->keys.to : s->keys.spare;
        pass.values_out = ends_home ? s->values.to : s->values.spare;
        BR_TRY(run(s, &pass));
        pass.keys_in = pass.keys_out;
        pass.values_in = pass.values_out;
    }
    return BR_OK;
}

/* Values */

static br_status sort_carrying_indices(br_sorter *s) {
    br_sort_array values = s->values;
    s->values = (br_sort_array){.size = s->count_size};
    BR_TRY(br_sorter_scratch(s, s->count * s->count_size, &s->values.to));
    BR_TRY(br_sorter_scratch(s, s->count * s->count_size, &s->values.spare));
    BR_TRY(s->method->sort(s));
    BR_TRY(step_aside(s, &values));
    return s->method->fetch(s, &values);
}

static br_status sort(br_sorter *s) {
    int size = s->values.size;
    BR_TRY(list_array(s, &s->keys));
    BR_TRY(list_array(s, &s->values));
    if (size == 0 || (!br_is_general(s->graph) && size >= s->method->least_value && 8 % size == 0 &&
                      br_is_made_of(&s->values, size)))
        return s->method->sort(s);
    return sort_carrying_indices(s);
}

br_status br_gpu_sort(br_graph *graph, const br_sort_job *job) {
    const br_sort_method *method =
        graph->here->device.target.is_portable ? &br_sort_in_passes : &br_sort_in_sweeps;
    bool is_wide = job->count > MOST_NARROW_COUNT || graph->settings->debug.wide_index ||
                   br_is_general(graph) ||
                   (method->is_portable && job->count * job->values.size > INT32_MAX);
    br_sorter s = {graph,           method,        job->count,
                   is_wide ? 8 : 4, job->key_type, job->greatest_key,
                   job->keys,       job->values};
    br_status status = sort(&s);
    br_unbind_values(graph);
    while (s.buffer_count > 0)
        br_pool_give(&graph->here->pool, s.buffers[--s.buffer_count]);
    return status;
}
