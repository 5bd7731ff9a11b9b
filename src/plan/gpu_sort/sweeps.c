/* sweeps.c: launching the kernels of sweeps.cu. */
#include "plan/gpu_sort/sorter.h"

#include "plan/general.h"

#include <stdio.h>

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
    MOST_FETCH_BLOCKS = 1 << 20
};

/* In the order of sweeps.cu. */
enum { COUNT_DIGITS, SORT_TILE, SWEEP, FETCH_VALUES };

static const uint32_t ones = UINT32_MAX;

/* No less than sizeof(Stage). */
static int64_t stage_bytes(const br_sorter *s) {
    return (DIGITS + DIGITS / 32) * s->count_size + THREADS / 32 * DIGITS * 4 +
           THREADS * s->rows * (s->keys.size + s->values.size) + 8;
}

static int64_t tiles_of(const br_sorter *s) {
    return br_ceil_div(s->count, THREADS * s->rows);
}

/* The tickets, each pass's totals and the chain lie in rows of the table. */
static char *table_row(const br_sorter *s, int64_t row) {
    return (char *)s->table + row * DIGITS * s->count_size;
}

static int64_t chain_row(const br_sorter *s) {
    return 1 + s->keys.size + WINDOW;
}

static br_status count_digits(const br_sorter *s, int copies) {
    const char *totals = table_row(s, 1);
    int64_t share = br_round_up(br_ceil_div(s->count, COUNT_BLOCKS), LEAST_SHARE);
    share = br_min(share, MOST_SHARE);
    return br_sorter_launch(s, COUNT_DIGITS, br_ceil_div(s->count, share), COUNT_THREADS,
                            s->keys.size * DIGITS * copies * 4,
                            (const void *[]){&s->keys.from, &s->count, &share, &totals});
}

static br_status sweep(const br_sorter *s, const br_sort_pass *pass) {
    const char *totals = table_row(s, 1), *chain = table_row(s, chain_row(s));
    return br_sorter_launch(s, SWEEP, tiles_of(s), THREADS, stage_bytes(s),
                            (const void *[]){&pass->keys_in, &pass->keys_out, &pass->values_in,
                                             &pass->values_out, &s->count, &pass->number, &totals,
                                             &s->table, &chain, &ones});
}

static br_status sort_tiles(br_sorter *s, int copies) {
    br_device *device = &s->graph->here->device;
    int64_t size = (chain_row(s) + tiles_of(s)) * DIGITS * s->count_size;
    BR_TRY(br_sorter_scratch(s, size, &s->table));
    BR_TRY(device->driver->zero(device, s->table, size));
    BR_TRY(count_digits(s, copies));
    return br_sorter_run_passes(s, s->keys.size, sweep);
}

/* Sets the rows, and returns how many copies of each bin there are while counting. */
static int choose_sizes(br_sorter *s) {
    const br_device *device = &s->graph->here->device;
    /* Small tiles fit any GPU, so they are the ones that are compiled ahead. */
    bool is_large =
        (s->count > FEW_KEYS || device->settings->debug.large) && !br_is_general(s->graph);
    int64_t row_bytes = br_round_up(s->keys.size, 4) + br_round_up(s->values.size, 4);
    s->rows = (int)((is_large ? BYTES_IN_HAND : FEW_BYTES_IN_HAND) / row_bytes);
    while (s->rows > 1 && stage_bytes(s) > device->max_shared_bytes)
        s->rows--;
    int64_t room = br_min(BIN_BYTES, device->max_shared_bytes) / (s->keys.size * DIGITS * 4);
    return is_large ? (int)br_min(room, MOST_COPIES) : 1;
}

static br_status sort(br_sorter *s) {
    int copies = choose_sizes(s);
    char sizes[BR_SORT_SIZES_BYTES];
    snprintf(sizes, sizeof sizes,
             "THREADS = %d, ROWS = %d, BLOCKS = %d, WINDOW = %d, COUNT_THREADS = %d, COPIES = %d",
             THREADS, s->rows, BLOCKS, WINDOW, COUNT_THREADS, copies);
    BR_TRY(br_sorter_compile(s, sizes));
    if (tiles_of(s) > 1)
        return sort_tiles(s, copies);
    return br_sorter_launch(s, SORT_TILE, 1, THREADS, stage_bytes(s),
                            (const void *[]){&s->keys.from, &s->keys.to, &s->values.from,
                                             &s->values.to, &s->count, &ones});
}

static br_status fetch(const br_sorter *s, const br_sort_array *values) {
    int has_words = br_is_made_of(values, 4);
    int64_t units = has_words ? values->size / 4 : values->size;
    int64_t blocks = br_min(br_ceil_div(s->count * units, FETCH_THREADS), MOST_FETCH_BLOCKS);
    return br_sorter_launch(
        s, FETCH_VALUES, blocks, FETCH_THREADS, 0,
        (const void *[]){&values->from, &values->to, &s->values.to, &s->count, &units, &has_words});
}

const br_sort_method br_sort_in_sweeps = {br_sort_sweeps_text, .least_value = 1, .sort = sort,
                                          .fetch = fetch};
