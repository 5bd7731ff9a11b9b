/* gpu_sort.c: compiling the kernels of gpu_sort.cu for a sort's types, and launching them. */
#include "plan/gpu_sort.h"

#include "base/error.h"
#include "base/text.h"
#include "plan/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Measured on an H100. A sweep is bound by writing each digit's short run, so tiles are as large as
 * registers allow; but few keys take small ones, to occupy more of the GPU. */
enum {
    DIGITS = 256,
    THREADS = 384,
    BLOCKS = 2,          /* that share a multiprocessor */
    BYTES_IN_HAND = 176, /* of keys and values, in a thread's registers */
    FEW_KEYS = 1 << 21,
    FEW_BYTES_IN_HAND = 48,
    WINDOW = 2, /* links that a look back reads at once */

    COUNT_THREADS = 512,
    BIN_BYTES = 64 << 10, /* for the copies of all bins */
    MOST_COPIES = 16,
    COUNT_BLOCKS = 1024,
    LEAST_SHARE = 8192, /* of the keys, for a block that counts */
    MOST_SHARE = 1 << 18,

    FETCH_THREADS = 256,
    MOST_FETCH_BLOCKS = 1 << 20,
    MOST_NARROW_COUNT = (1 << 30) - MOST_SHARE,
    PREAMBLE_BYTES = 512
};

/* In the order of gpu_sort.cu. */
typedef enum sort_kernel { COUNT_DIGITS, SORT_TILE, SWEEP, FETCH_VALUES } sort_kernel;

typedef struct sorter {
    br_graph *graph;
    int64_t count;
    int count_size;
    int rows;   /* of keys, for each warp */
    int copies; /* of each bin, while counting */
    br_sort_array keys, values;
    const br_module *module;
    br_buffer *buffers[3];
    int buffer_count;
} sorter;

static const uint32_t ones = UINT32_MAX;

/* Compiling */

/* There are few sets of types, so their modules are kept for all contexts, and for good. */
typedef struct variant {
    struct variant *next;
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

static void write_preamble(const sorter *s, ir_type key_type, char preamble[PREAMBLE_BYTES]) {
    snprintf(preamble, PREAMBLE_BYTES,
             "typedef %s Key; typedef %s Word; typedef %s Value; typedef %s Count; "
             "enum { IS_REAL = %d, IS_SIGNED = %d, IS_BOOL = %d, HAS_VALUES = %d, THREADS = %d, "
             "ROWS = %d, BLOCKS = %d, WINDOW = %d, COUNT_THREADS = %d, COPIES = %d };",
             unsigned_type(s->keys.size), unsigned_type((int)br_max(s->keys.size, 4)),
             unsigned_type(s->values.size), unsigned_type(s->count_size), ir_is_float(key_type),
             ir_is_signed(key_type), key_type == IR_BOOL, s->values.size > 0, THREADS, s->rows,
             BLOCKS, WINDOW, COUNT_THREADS, s->copies);
}

static br_status compile(br_arena *arena, void *data) {
    variant *made = data;
    br_source source = {"gpu_sort.cu", br_format(arena, "%s%s", made->preamble, br_gpu_sort_text)};
    return br_module_compile(&source, false, false, &made->module);
}

static br_status find_module(sorter *s, ir_type key_type) {
    variant wanted, *found = variants;
    write_preamble(s, key_type, wanted.preamble);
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
static br_status list_memory(const sorter *s, const void *memory, int64_t size) {
    br_allocations *all = &s->graph->allocations;
    if (!memory || br_allocation_near(all, memory, 0))
        return BR_OK;
    return br_allocations_add(all, &(br_allocation){(char *)memory, size, BR_ALLOCATION_STREAM});
}

static br_status list_array(const sorter *s, const br_sort_array *array) {
    BR_TRY(list_memory(s, array->from, s->count * array->size));
    BR_TRY(list_memory(s, array->to, s->count * array->size));
    return list_memory(s, array->spare, s->count * array->size);
}

static br_status take_scratch(sorter *s, int64_t size, void **memory) {
    BR_TRY(br_pool_take(&s->graph->pool, size, &s->buffers[s->buffer_count]));
    *memory = s->buffers[s->buffer_count++]->memory;
    return list_memory(s, *memory, size);
}

/* For a step that cannot work in place. */
static br_status step_aside(const sorter *s, br_sort_array *array) {
    br_device *device = &s->graph->device;
    if (!array->from || array->from != array->to)
        return BR_OK;
    array->from = array->spare;
    return device->driver->copy(device, BR_WITHIN_DEVICE, array->spare, array->to,
                                s->count * array->size);
}

/* Launching. A Count, or an int, is given as the low bytes of an int64_t. */

static br_status launch(const sorter *s, sort_kernel which, int64_t blocks, int threads,
                        int64_t shared_bytes, const void *const *arguments) {
    br_grid_call call = {
        .kernel = &s->module->kernels.items[which],
        .dims = {{(uint32_t)blocks, 1, 1}, {(uint32_t)threads, 1, 1}, shared_bytes},
        .arguments = arguments,
        .is_uncounted = true};
    int cuda_error;
    BR_TRY(br_check_resources(&s->graph->device, call.kernel->source, &call.dims));
    return br_launch_grid(s->graph, &call, &cuda_error);
}

/* No less than sizeof(Stage). */
static int64_t stage_bytes(const sorter *s) {
    return (DIGITS + DIGITS / 32) * s->count_size + THREADS / 32 * DIGITS * 4 +
           THREADS * s->rows * (s->keys.size + s->values.size) + 8;
}

static br_status count_digits(const sorter *s, const char *totals) {
    int64_t share = br_round_up(br_ceil_div(s->count, COUNT_BLOCKS), LEAST_SHARE);
    share = br_min(share, MOST_SHARE);
    return launch(s, COUNT_DIGITS, br_ceil_div(s->count, share), COUNT_THREADS,
                  s->keys.size * DIGITS * s->copies * 4,
                  (const void *[]){&s->keys.from, &s->count, &share, &totals});
}

/* The tickets, each pass's totals and the chain lie in rows of one buffer. */
static br_status sweep(sorter *s) {
    br_device *device = &s->graph->device;
    int passes = s->keys.size;
    int64_t tiles = br_ceil_div(s->count, THREADS * s->rows), row = DIGITS * s->count_size;
    int64_t head = (1 + passes + WINDOW) * row;
    void *tickets;
    BR_TRY(take_scratch(s, head + tiles * row, &tickets));
    BR_TRY(device->driver->zero(device, tickets, head + tiles * row));
    const char *totals = (char *)tickets + row, *chain = (char *)tickets + head;
    BR_TRY(count_digits(s, totals));
    if (passes == 1) {
        BR_TRY(step_aside(s, &s->keys));
        BR_TRY(step_aside(s, &s->values));
    }
    const void *keys_in = s->keys.from, *values_in = s->values.from;
    for (int pass = 0; pass < passes; pass++) {
        bool ends_home = (passes - pass) % 2 == 1;
        void *keys_out = ends_home ? s->keys.to : s->keys.spare;
        void *values_out = ends_home ? s->values.to : s->values.spare;
        BR_TRY(launch(s, SWEEP, tiles, THREADS, stage_bytes(s),
                      (const void *[]){&keys_in, &keys_out, &values_in, &values_out, &s->count,
                                       &pass, &totals, &tickets, &chain, &ones}));
        keys_in = keys_out;
        values_in = values_out;
    }
    return BR_OK;
}

static void choose_sizes(sorter *s) {
    const br_device *device = &s->graph->device;
    bool is_large = s->count > FEW_KEYS || device->settings->debug.large;
    int64_t row_bytes = br_round_up(s->keys.size, 4) + br_round_up(s->values.size, 4);
    s->rows = (int)((is_large ? BYTES_IN_HAND : FEW_BYTES_IN_HAND) / row_bytes);
    while (s->rows > 1 && stage_bytes(s) > device->max_shared_bytes)
        s->rows--;
    int64_t room = br_min(BIN_BYTES, device->max_shared_bytes) / (s->keys.size * DIGITS * 4);
    s->copies = is_large ? (int)br_min(room, MOST_COPIES) : 1;
}

static br_status sort_carrying_values(sorter *s, ir_type key_type) {
    choose_sizes(s);
    BR_TRY(find_module(s, key_type));
    if (s->count > THREADS * s->rows)
        return sweep(s);
    return launch(s, SORT_TILE, 1, THREADS, stage_bytes(s),
                  (const void *[]){&s->keys.from, &s->keys.to, &s->values.from, &s->values.to,
                                   &s->count, &ones});
}

static bool is_made_of(const br_sort_array *array, int unit) {
    return ((uintptr_t)array->from | (uintptr_t)array->to | (uintptr_t)array->size) % unit == 0;
}

static br_status sort_carrying_indices(sorter *s, ir_type key_type) {
    br_sort_array values = s->values;
    s->values = (br_sort_array){.size = s->count_size};
    BR_TRY(take_scratch(s, s->count * s->count_size, &s->values.to));
    BR_TRY(take_scratch(s, s->count * s->count_size, &s->values.spare));
    BR_TRY(sort_carrying_values(s, key_type));
    BR_TRY(step_aside(s, &values));
    int has_words = is_made_of(&values, 4);
    int64_t units = has_words ? values.size / 4 : values.size;
    int64_t blocks = br_min(br_ceil_div(s->count * units, FETCH_THREADS), MOST_FETCH_BLOCKS);
    return launch(
        s, FETCH_VALUES, blocks, FETCH_THREADS, 0,
        (const void *[]){&values.from, &values.to, &s->values.to, &s->count, &units, &has_words});
}

static br_status sort(sorter *s, ir_type key_type) {
    int size = s->values.size;
    BR_TRY(list_array(s, &s->keys));
    BR_TRY(list_array(s, &s->values));
    if (size == 0 || (8 % size == 0 && is_made_of(&s->values, size)))
        return sort_carrying_values(s, key_type);
    return sort_carrying_indices(s, key_type);
}

br_status br_gpu_sort(br_graph *graph, const br_sort_job *job) {
    bool is_wide = job->count > MOST_NARROW_COUNT || graph->device.settings->debug.wide_index;
    sorter s = {graph, job->count, is_wide ? 8 : 4, .keys = job->keys, .values = job->values};
    br_status status = sort(&s, job->key_type);
    br_unbind_values(graph);
    while (s.buffer_count > 0)
        br_pool_give(&graph->pool, s.buffers[--s.buffer_count]);
    return status;
}
