/* slabs.c: what each operation sends and keeps on several ranks, with its result against plain C.
 */
#include "api/handles.h"
#include "job.h"
#include "plan/ranks/ranks.h"
#include "test.h"

#include <stdlib.h>

enum { RANKS = 3, ROWS = 100, COLUMNS = 48, COUNT = ROWS * COLUMNS, STEPS = 4, FEW_ROWS = 12 };
enum { ROW_BYTES = 4 * COLUMNS, BYTES = 4 * COUNT, SLAB_BYTES = (ROWS / RANKS + 1) * ROW_BYTES };

static br_module *module;
static uint32_t numbers[COUNT];

static void release_module(void) {
    br_module_release(module);
}

static void prepare(void) {
    if (module)
        return;
    CHECK_OK(br_module_load(&(br_module_desc){.path = KERNELS_PATH}, &module));
    atexit(release_module);
    for (uint32_t i = 0; i < COUNT; i++)
        numbers[i] = i * 2654435761U >> 7;
}

static void run_on(int count, void (*work)(br_context *context, int rank)) {
    prepare();
    run_job(&(job){count, work});
}

static br_kernel *kernel_named(const char *name) {
    br_kernel *kernel;
    CHECK_OK(br_module_kernel(module, name, &kernel));
    return kernel;
}

#define S(stream) br_arg_stream(stream)
#define TRY_CALL(name, ...)                                                                        \
    br_call(kernel_named(name), (br_arg[]){__VA_ARGS__},                                           \
            sizeof((br_arg[]){__VA_ARGS__}) / sizeof(br_arg))
#define CALL(name, ...) CHECK_OK(TRY_CALL(name, __VA_ARGS__))

static br_stream *zeros(br_context *context, const char *type, int64_t rows, int64_t columns) {
    br_stream *stream;
    CHECK_OK(br_stream_create(context, &(br_stream_desc){type, .rank = 2, .shape = {rows, columns}},
                              &stream));
    return stream;
}

static br_stream *row_of(br_context *context, int64_t count) {
    br_stream *stream;
    CHECK_OK(br_stream_create(context, &(br_stream_desc){"uint", .shape = {count}}, &stream));
    return stream;
}

static br_stream *numbered(br_context *context, int64_t rows, int64_t columns) {
    br_stream *stream = zeros(context, "uint", rows, columns);
    CHECK_OK(br_stream_upload(stream, numbers, br_stream_bytes(stream)));
    return stream;
}

/* Computing the stream sends no more than `most` bytes from this rank. */
static void check_result(br_stream *stream, int64_t since, int64_t most, const uint32_t *expected) {
    uint32_t got[COUNT];
    CHECK_OK(br_stream_sync(stream));
    int64_t sent = br_ranks_sent(&stream->context->graph) - since;
    if (sent > most)
        FAIL("%lld bytes were sent, not %lld at most", (long long)sent, (long long)most);
    CHECK_OK(br_stream_download(stream, got, br_stream_bytes(stream)));
    for (int64_t i = 0; i < br_stream_count(stream); i++)
        CHECK_EQUAL(got[i], expected[i]);
}

static int64_t sent_by(br_context *context) {
    return br_ranks_sent(&context->graph);
}

static void check_peak(br_context *context, int64_t most) {
    int64_t peak = context->graph.here->pool.peak_used;
    if (peak > most)
        FAIL("%lld bytes were in use, not %lld at most", (long long)peak, (long long)most);
}

/* Stencils */

static uint32_t clamped(const uint32_t *cells, int rows, int y, int x) {
    return cells[br_min(br_max(y, 0), rows - 1) * COLUMNS + br_min(br_max(x, 0), COLUMNS - 1)];
}

static void spread_plainly(uint32_t *cells, int rows, bool wraps) {
    uint32_t old[COUNT];
    memcpy(old, cells, sizeof old);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < COLUMNS; x++)
            cells[y * COLUMNS + x] =
                wraps ? clamped(old, rows, (y + rows - 1) % rows, x) +
                            3 * clamped(old, rows, (y + 1) % rows, x)
                      : clamped(old, rows, y - 1, x) + 3 * clamped(old, rows, y + 1, x) +
                            5 * clamped(old, rows, y, x - 1) + 7 * clamped(old, rows, y, x + 1);
}

static void check_spreading(br_context *context, int rows, bool wraps, int64_t most_sent) {
    br_stream *field = numbered(context, rows, COLUMNS);
    uint32_t expected[COUNT];
    memcpy(expected, numbers, sizeof expected);
    for (int round = 0; round < 2; round++) {
        int64_t since = sent_by(context);
        for (int step = 0; step < STEPS; step++) {
            CHECK_OK(wraps ? TRY_CALL("spread_round", br_arg_int(rows), S(field), S(field))
                           : TRY_CALL("spread", S(field), S(field)));
            spread_plainly(expected, rows, wraps);
        }
        check_result(field, since, most_sent, expected);
    }
    CHECK_OK(br_stream_release(field));
}

static void spread_fields(br_context *context, int rank) {
    (void)rank;
    check_spreading(context, ROWS, false, 2 * STEPS * ROW_BYTES);
    check_spreading(context, ROWS, true, 2 * STEPS * ROW_BYTES);
    check_peak(context, 2 * (SLAB_BYTES + 2 * STEPS * ROW_BYTES));
}

TEST(stencils_send_only_halos) {
    run_on(RANKS, spread_fields);
}

static void update_interior(br_context *context, int rank) {
    (void)rank;
    br_stream *field = numbered(context, ROWS, COLUMNS), *interior;
    CHECK_OK(br_stream_domain(field, 2, (int64_t[]){2, 1}, (int64_t[]){ROWS - 1, COLUMNS - 1},
                              &interior));
    CALL("number", S(interior));
    uint32_t expected[COUNT];
    memcpy(expected, numbers, sizeof expected);
    for (int y = 2, i = 0; y < ROWS - 1; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            expected[y * COLUMNS + x] = numbers[i++];
    check_result(field, 0, 4 * ROW_BYTES, expected);
    check_peak(context, 2 * (SLAB_BYTES + 2 * ROW_BYTES));
}

TEST(writing_a_view_sends_only_what_is_off_its_slab) {
    run_on(RANKS, update_interior);
}

/* Other gathers */

static void gather_twice(br_context *context, int rank) {
    (void)rank;
    br_stream *table = numbered(context, ROWS, COLUMNS);
    br_stream *turned = zeros(context, "uint", COLUMNS, ROWS);
    uint32_t expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = numbers[i % ROWS * COLUMNS + i / ROWS];
    CALL("transpose", S(table), S(turned));
    check_result(turned, 0, SLAB_BYTES, expected);
    for (int round = 0; round < 2; round++) {
        int64_t since = sent_by(context);
        CALL("chase", br_arg_int(ROWS), S(turned), S(table), S(turned));
        for (int i = 0; i < COUNT; i++)
            expected[i] = numbers[expected[i] % ROWS * COLUMNS + expected[i] % 41];
        check_result(turned, since, round == 0 ? (RANKS - 1) * SLAB_BYTES : 0, expected);
    }
}

TEST(a_transpose_sends_a_slab_and_a_table_goes_once) {
    run_on(RANKS, gather_twice);
}

/* Folds */

static uint32_t latest(uint32_t before, uint32_t x) {
    return x % 4 ? x : before;
}

static void check_folded(br_stream *source, int rows, int columns, int64_t most_sent) {
    br_context *context = source->context;
    int64_t height = br_stream_extent(source, 0) / rows, width = COLUMNS / columns;
    uint32_t expected[COUNT] = {0};
    for (int i = 0; i < br_stream_count(source); i++) {
        int y = i / COLUMNS, x = i % COLUMNS;
        uint32_t *total = &expected[y / height * columns + x / width];
        *total = y % height || x % width ? latest(*total, numbers[i]) : numbers[i];
    }
    int64_t since = sent_by(context);
    br_stream *result = zeros(context, "uint", rows, columns);
    CALL("latest", S(source), S(result));
    check_result(result, since, most_sent, expected);
}

static void check_scanned(br_stream *source, int64_t most_sent) {
    uint32_t expected[COUNT] = {numbers[0]};
    for (int i = 1; i < COUNT; i++)
        expected[i] = expected[i - 1] + numbers[i];
    int64_t since = sent_by(source->context);
    CHECK_OK(br_stream_scan(source, source, &(br_op_desc){.kernel = kernel_named("sum")}));
    check_result(source, since, most_sent, expected);
}

static void fold_fields(br_context *context, int rank) {
    (void)rank;
    br_stream *field = numbered(context, ROWS, COLUMNS);
    check_folded(field, 1, 1, 4 * (RANKS - 1));
    check_folded(field, ROWS, 1, 0);
    check_folded(field, 1, COLUMNS, ROW_BYTES);
    check_folded(field, ROWS / 5, COLUMNS, 2 * 5 * ROW_BYTES);
    check_scanned(field, 8 * (RANKS - 1));
    check_peak(context, 3 * SLAB_BYTES);
}

TEST(folds_send_only_partial_results) {
    run_on(RANKS, fold_fields);
}

/* Filters and scatters */

static void check_filtered(br_stream *source, uint32_t bound, int64_t most_sent) {
    uint32_t expected[COUNT] = {0};
    int64_t count = 0, since = sent_by(source->context);
    for (int i = 0; i < br_stream_count(source); i++)
        if (numbers[i] < bound)
            expected[count++] = numbers[i];
    br_stream *kept = row_of(source->context, 1);
    CALL("below", br_arg_int(bound), S(source), S(kept));
    CHECK_EQUAL(br_stream_count(kept), count);
    check_result(kept, since, most_sent, expected);
}

static void filter_and_scatter(br_context *context, int rank) {
    (void)rank;
    br_stream *field = numbered(context, ROWS, COLUMNS), *kept = row_of(context, 1);
    check_filtered(field, 1 << 24, SLAB_BYTES / 16);
    CALL("below", br_arg_int(numbers[COUNT - 1]), S(field), S(kept));
    CHECK_ERROR(br_stream_sync(kept), BR_ERROR_LIMIT, "99");

    br_stream *index = zeros(context, "int", ROWS, COLUMNS), *bins = row_of(context, 16);
    uint32_t expected[16] = {0};
    for (int i = 0; i < COUNT; i++)
        expected[numbers[i] % 16] += numbers[i];
    int64_t since = sent_by(context);
    CALL("bin_of", S(field), S(index));
    CHECK_OK(br_stream_scatter(bins, index, field, &(br_op_desc){.builtin = BR_OP_ADD}));
    check_result(bins, since, 2 * sizeof expected, expected);
    check_peak(context, 4 * SLAB_BYTES);
}

TEST(filters_even_out_and_small_bins_go_round) {
    run_on(RANKS, filter_and_scatter);
}

/* Unusual jobs */

static void do_everything(br_context *context, int rows) {
    br_stream *field = numbered(context, rows, COLUMNS);
    check_spreading(context, rows, false, INT64_MAX);
    check_folded(field, 1, 1, INT64_MAX);
    check_folded(field, 1, COLUMNS, INT64_MAX);
    check_filtered(field, 1 << 24, INT64_MAX);
    check_scanned(field, INT64_MAX);
}

static void use_few_rows(br_context *context, int rank) {
    (void)rank;
    do_everything(context, 2);
    check_filtered(numbered(context, 0, COLUMNS), 1, 0);
}

TEST(ranks_may_outnumber_rows) {
    run_on(MOST_RANKS, use_few_rows);
}

static void use_all_rows(br_context *context, int rank) {
    (void)rank;
    do_everything(context, ROWS);
}

TEST(ranks_may_have_unlike_devices) {
    prepare();
    run_job(&(job){
        RANKS,
        use_all_rows,
        {{.threads = 1}, {.device = "check", .debug = "schedule=gpu,portable=1"}, {.threads = 2}}});
}

TEST(slabs_may_exceed_the_memory_limit) {
    br_context_desc capped = {.memory_limit = SLAB_BYTES * 3 / 2};
    prepare();
    run_job(&(job){RANKS, use_all_rows, {capped, capped, capped}});
}

static void fold_wide_rows(br_context *context, int rank) {
    enum { WIDTH = COUNT / RANKS };
    (void)rank;
    uint32_t expected[WIDTH];
    for (int x = 0; x < WIDTH; x++)
        expected[x] = latest(latest(numbers[x], numbers[WIDTH + x]), numbers[2 * WIDTH + x]);
    br_stream *result = zeros(context, "uint", 1, WIDTH);
    CALL("latest", S(numbered(context, RANKS, WIDTH)), S(result));
    check_result(result, 0, INT64_MAX, expected);
}

TEST(partial_results_may_exceed_the_memory_limit) {
    br_context_desc capped = {.memory_limit = BYTES / RANKS / 2};
    prepare();
    run_job(&(job){RANKS, fold_wide_rows, {capped, capped, capped}});
}

/* Only the first rank's slab is longer than the limit, and a leaf of its tree is all of it. */
static void fold_uneven_slabs(br_context *context, int rank) {
    (void)rank;
    br_stream *field = numbered(context, RANKS + 1, COLUMNS), *total = row_of(context, 1);
    CALL("sum", S(field), S(total));
    CHECK_ERROR(br_stream_sync(total), BR_ERROR_MEMORY, "rank 0: out of memory");
    check_result(field, 0, INT64_MAX, numbers);
}

TEST(a_limit_that_is_too_low_for_one_rank_is_an_error_on_all) {
    br_context_desc tight = {
        .device = "check", .debug = "schedule=gpu", .memory_limit = 2 * ROW_BYTES};
    prepare();
    run_job(&(job){RANKS, fold_uneven_slabs, {tight, tight, tight}});
}

static void sort_past_the_limit(br_context *context, int rank) {
    (void)rank;
    uint32_t keys[COUNT], sorted[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        keys[COUNT - 1 - i] = sorted[i] = i;
    br_stream *stream = row_of(context, COUNT);
    CHECK_OK(br_stream_upload(stream, keys, sizeof keys));
    CHECK_OK(br_stream_sort(stream, NULL));
    check_result(stream, 0, INT64_MAX, sorted);
}

TEST(under_auto_a_rank_on_the_cpu_is_its_own_last_resort) {
    br_context_desc capped = {.device = "auto", .debug = "", .memory_limit = SLAB_BYTES};
    run_job(&(job){2, sort_past_the_limit, {capped, capped}});
}

/* Deep stencils are not taken apart on ranks, so they may have to flow in parts of a row. */
static void spread_by_index(br_context *context, int rank) {
    (void)rank;
    br_stream *field = numbered(context, FEW_ROWS, COLUMNS);
    uint32_t expected[COUNT];
    memcpy(expected, numbers, sizeof expected);
    for (int step = 0; step < STEPS; step++) {
        CALL("spread", S(field), S(field));
        CALL("add_index", S(field), S(field));
        spread_plainly(expected, FEW_ROWS, false);
        for (uint32_t i = 0; i < FEW_ROWS * COLUMNS; i++)
            expected[i] += i;
    }
    check_result(field, 0, INT64_MAX, expected);
}

TEST(stencils_know_their_index_in_the_smallest_pieces) {
    br_context_desc tight = {
        .device = "check", .debug = "schedule=gpu,size=large", .memory_limit = 4 * ROW_BYTES};
    prepare();
    run_job(&(job){2, spread_by_index, {tight, tight}});
}

TEST(ranks_must_plan_alike) {
    run_job(
        &(job){2, NULL, {{.fuse = BR_ON}, {.fuse = BR_OFF}}, "different settings of BROOK_FUSE"});
}

static void pass_own_rank(br_context *context, int rank) {
    br_stream *field = numbered(context, ROWS, COLUMNS);
    CALL("chase", br_arg_int(ROWS - rank / 2), S(field), S(field), S(field));
    br_stream_sync(field);
}

static void stop_early(br_context *context, int rank) {
    if (rank != 1)
        numbered(context, ROWS, COLUMNS);
}

static void give_wrong_part(br_context *context, int rank) {
    (void)rank;
    br_stream_upload_local(zeros(context, "uint", ROWS, COLUMNS), numbers, SLAB_BYTES - ROW_BYTES);
}

TEST(ranks_that_part_ways_end_the_job) {
    br_context_desc plain = {.device = "check"};
    job j = {RANKS, pass_own_rank, {plain, plain, plain}};
    prepare();
    check_job_ends(&j, "not made the same calls");
    j.work = stop_early;
    check_job_ends(&j, "rank 1 is at its end");
    j.work = give_wrong_part;
    check_job_ends(&j, "rank 0: in 'streamRead of a part': rank 0's part of the stream is "
                       "uint<34, 48>");
}
