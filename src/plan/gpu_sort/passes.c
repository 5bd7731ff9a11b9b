/* passes.c: launching the kernels of passes.cu. */
#include "plan/gpu_sort/sorter.h"

#include <stdio.h>

enum {
    DIGITS = 256,
    THREADS = DIGITS,
    ROWS = 11, /* as many as fit BR_PORTABLE_SHARED */
    TILE = THREADS * ROWS,
    PLENTY_OF_BLOCKS = 2048,
    MOST_TILES = 128, /* in a block's share, which keeps it far from llvmpipe's limit on loops */
    GROUP = 32,
    MOST_FETCH_BLOCKS = 1 << 20
};

/* In the order of passes.cu. */
enum { COUNT_DIGITS, MOVE_KEYS, FETCH_VALUES };

static int64_t share_of(const br_sorter *s) {
    int64_t tiles = br_ceil_div(s->count, (int64_t)TILE * PLENTY_OF_BLOCKS);
    return TILE * br_min(tiles + s->graph->settings->debug.large, MOST_TILES);
}

static int64_t blocks_of(const br_sorter *s) {
    return br_ceil_div(s->count, share_of(s));
}

static int64_t groups_of(const br_sorter *s) {
    return br_ceil_div(blocks_of(s), GROUP);
}

static int passes_of(const br_sorter *s) {
    int passes = 1;
    while (passes < s->keys.size && (!s->greatest_key || s->greatest_key >> 8 * passes))
        passes++;
    return passes;
}

/* A pointer that the kernel will not follow is the table, which is small. */
static br_status run_pass(const br_sorter *s, const br_sort_pass *pass) {
    int64_t share = share_of(s), blocks = blocks_of(s), groups = groups_of(s);
    int64_t first_group = blocks + pass->number * groups;
    int has_values_in = pass->values_in != NULL, is_aligned = (uintptr_t)pass->keys_out % 4 == 0;
    const void *values_in = has_values_in ? pass->values_in : s->table;
    const void *values_out = pass->values_out ? pass->values_out : s->table;
    BR_TRY(br_sorter_launch(s, COUNT_DIGITS, blocks, THREADS, 0,
                            (const void *[]){&pass->keys_in, &s->table, &s->count, &share,
                                             &pass->number, &first_group}));
    return br_sorter_launch(s, MOVE_KEYS, blocks, THREADS, 0,
                            (const void *[]){&pass->keys_in, &pass->keys_out, &values_in,
                                             &values_out, &s->table, &s->count, &share,
                                             &pass->number, &first_group, &groups, &has_values_in,
                                             &is_aligned});
}

/* The table has a row for each block, and then for each pass a row for each group. */
static br_status sort(br_sorter *s) {
    br_device *device = &s->graph->here->device;
    char sizes[BR_SORT_SIZES_BYTES];
    snprintf(sizes, sizeof sizes, "ROWS = %d, GROUP = %d", ROWS, GROUP);
    BR_TRY(br_sorter_compile(s, sizes));
    int64_t size = (blocks_of(s) + passes_of(s) * groups_of(s)) * DIGITS * 4;
    BR_TRY(br_sorter_scratch(s, size, &s->table));
    BR_TRY(device->driver->zero(device, s->table, size));
    return br_sorter_run_passes(s, passes_of(s), run_pass);
}

static br_status fetch(const br_sorter *s, const br_sort_array *values) {
    int has_words = br_is_made_of(values, 4), is_aligned = (uintptr_t)values->to % 4 == 0;
    int64_t bytes = s->count * values->size;
    int64_t blocks = br_min(br_ceil_div(bytes, 4 * THREADS), MOST_FETCH_BLOCKS);
    return br_sorter_launch(s, FETCH_VALUES, blocks, THREADS, 0,
                            (const void *[]){&values->from, &values->to, &s->values.to, &bytes,
                                             &values->size, &has_words, &is_aligned});
}

const br_sort_method br_sort_in_passes = {br_sort_passes_text, .is_portable = true,
                                          .least_value = 4, .sort = sort, .fetch = fetch};
