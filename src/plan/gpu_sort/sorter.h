/* sorter.h: what the GPU's two radix sorts share: compiling their kernels for a sort's types, their
 * memory, and values that are too large to move in every pass. */
#ifndef BR_PLAN_GPU_SORT_SORTER_H
#define BR_PLAN_GPU_SORT_SORTER_H

#include "plan/gpu_sort.h"

/* keys.cu, sweeps.cu and passes.cu */
extern const char br_sort_keys_text[], br_sort_sweeps_text[], br_sort_passes_text[];

typedef struct br_sorter br_sorter;

typedef struct br_sort_method {
    const char *text;
    bool is_portable;
    int least_value; /* it carries values of this size or a greater power of two, up to 8 */
    /* Values without a `from` are the keys' indices. */
    br_status (*sort)(br_sorter *s);
    /* Moves values into the order of the indices that were sorted in their place. */
    br_status (*fetch)(const br_sorter *s, const br_sort_array *values);
} br_sort_method;

extern const br_sort_method br_sort_in_sweeps, br_sort_in_passes;

struct br_sorter {
    br_graph *graph;
    const br_sort_method *method;
    int64_t count;
    int count_size;
    ir_type key_type;
    int64_t greatest_key;
    br_sort_array keys, values;
    const br_module *module;
    br_buffer *buffers[3];
    int buffer_count;

    /* The method's own: */
    int rows; /* of keys in a tile, for each thread */
    void *table;
};

enum { BR_SORT_SIZES_BYTES = 128 };

/* Sets the module. `sizes` are the method's enumerators, as text. */
br_status br_sorter_compile(br_sorter *s, const char *sizes);

/* Memory that lasts until the sort ends. A method may ask once. */
br_status br_sorter_scratch(br_sorter *s, int64_t size, void **memory);

/* `kernel` is its place in the text. A Count, or an int, is given as the low bytes of an int64_t.
 */
br_status br_sorter_launch(const br_sorter *s, int kernel, int64_t blocks, int threads,
                           int64_t shared_bytes, const void *const *arguments);

typedef struct br_sort_pass {
    int number;
    const void *keys_in, *values_in;
    void *keys_out, *values_out;
} br_sort_pass;

/* Runs them between the arrays and their spares, so that the last ends in `to`. */
br_status br_sorter_run_passes(br_sorter *s, int passes,
                               br_status (*run)(const br_sorter *s, const br_sort_pass *pass));

static inline bool br_is_made_of(const br_sort_array *array, int unit) {
    return ((uintptr_t)array->from | (uintptr_t)array->to | (uintptr_t)array->size) % unit == 0;
}

#endif
