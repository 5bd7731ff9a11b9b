/* promises.c: what holds for all the operations: equal bits, accuracy, and staying in bounds. */
#include "operators.h"

#include <math.h>
#include <stdlib.h>

/* A scan, then the sums of rows and of columns, of rounded tenths. */
static void fold_tenths(shape s, float *results) {
    int64_t rows = s.extents[0], columns = s.extents[1];
    const shape targets[] = {s, {{rows, 1}}, {{1, columns}}};
    br_stream *whole = stream_of("float", s, ramp(count_of(s)));
    for (size_t i = 0; i < BR_COUNTOF(targets); i++) {
        br_stream *tenths = stream_of("float", s, NULL);
        br_stream *target = stream_of("float", targets[i], NULL);
        CALL("tenth", S(whole), S(tenths));
        if (i == 0)
            CHECK_OK(br_stream_scan(target, tenths, USING("add_float")));
        else
            CALL("add_float", S(tenths), S(target));
        release(tenths);
        CHECK_OK(br_stream_download(target, results, br_stream_bytes(target)));
        results += br_stream_count(target);
    }
}

static void check_equal_bits(shape s) {
    static const br_context_desc variants[] = {
        {.threads = 1}, {.threads = 2}, {.threads = 5}, {.fuse = BR_OFF}};
    int64_t count = count_of(s);
    size_t size = (size_t)(count + s.extents[0] + s.extents[1]) * sizeof(float);
    float *first = malloc(size), *again = malloc(size);
    CHECK(first && again);
    for (size_t i = 0; i < BR_COUNTOF(variants); i++) {
        if (i > 0 && variants[i].threads && !device_is("cpu"))
            continue;
        open_context(variants[i]);
        fold_tenths(s, i == 0 ? first : again);
        CHECK(i == 0 || memcmp(first, again, size) == 0);
    }
    for (int64_t i = 0; i < count; i++) {
        double exact = 0.1f * ((double)i * ((double)i + 1) / 2);
        CHECK(fabs(first[i] - exact) <= 4e-6 * exact);
    }
    free(first), free(again);
}

TEST(float_sums_have_the_same_bits_with_any_threads_and_without_fusion) {
    FRESH_CONTEXT();
    int64_t side = is_fast() ? 100000 : 7000;
    check_equal_bits((shape){{3, side}});
    check_equal_bits((shape){{side, 3}});
}

/* Each sum is exact when taken pairwise, and not when taken one term at a time. */
TEST(float_sums_do_not_drift) {
    FRESH_CONTEXT();
    int64_t count = is_fast() ? 1 << 25 : 1 << 16;
    float term = is_fast() ? 1 : 1 + 0x1p-12f, sum = (float)count * term, last;
    for (int axis = 0; axis < 2; axis++) {
        shape from = {{2, 2}}, to = {{2, 2}};
        from.extents[axis] = count, to.extents[axis] = 1;
        br_stream *terms = stream_of("float", from, NULL), *sums = stream_of("float", to, NULL);
        CALL("fill", R(term), S(terms));
        CALL("add_float", S(terms), S(sums));
        release(terms);
        expect(sums, (float[]){sum, sum}, 2, "the sums along axis %d", axis);
    }
    br_stream *terms = zeros(count);
    CALL("fill", R(term), S(terms));
    CHECK_OK(br_stream_scan(terms, terms, USING("add_float")));
    CALL("greatest", S(terms), INTO(last));
    CHECK(fabsf(last - sum) <= 1e-6f * sum);
}

TEST(a_long_loop_of_operations_compiles_little) {
    enum { ROUNDS = 100 };
    FRESH_CONTEXT();
    br_stream *counts = INTS(0, 0, 0), *index = INTS(2, 0, 2), *ones = INTS(1, 1, 1);
    br_stream *sums = INTS(0, 0, 0), *total = INTS(0);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(br_stream_scatter(counts, index, ones, BUILTIN(ADD)));
        CHECK_OK(br_stream_scan(sums, counts, USING("add_int")));
        CHECK_OK(br_stream_scatter(total, INTS(0, 0, 0), sums, BUILTIN(ADD)));
    }
    EXPECT_INTS(total, 5 * ROUNDS * (ROUNDS + 1) / 2);
    EXPECT_INTS(sums, ROUNDS, ROUNDS, 3 * ROUNDS);
    CHECK(stats().compiles < 10);
}

/* Guard pages */

enum { GUARDED_PAGES = 4 };

static void run_between_guards(char *pages, int n, bool at_end) {
    int *x = guarded(pages, 0, n * sizeof(int), at_end),
        *sums = guarded(pages, 1, n * sizeof(int), at_end);
    int *grid = guarded(pages, 2, 3 * n * sizeof(int), at_end),
        *bins = guarded(pages, 3, n * sizeof(int), at_end);
    for (int i = 0; i < n; i++)
        x[i] = grid[i] = grid[n + i] = grid[2 * n + i] = i;
    br_stream *s[] = {wrap_host(SHAPED("int", n), x), wrap_host(SHAPED("int", n), sums),
                      wrap_host(SHAPED("int", 3, n), grid), wrap_host(SHAPED("int", n), bins)};
    br_stream *kept = INTS(0), *rows = stream_of("int", (shape){{3, 1}}, NULL);
    CHECK_OK(br_stream_scan(s[1], s[0], USING("add_int")));
    CALL("keep_below", br_arg_int(n), S(s[0]), S(kept));
    CALL("add_int", S(s[2]), S(rows));
    CALL("add_int", S(s[2]), S(s[3]));
    CHECK_OK(br_stream_scatter(s[3], s[0], s[0], BUILTIN(ADD)));
    for (size_t i = BR_COUNTOF(s); i-- > 0;)
        release(s[i]);
    int total = n * (n - 1) / 2;
    EXPECT_INTS(rows, total, total, total);
    expect(kept, x, n, "the filter of %d", n);
    for (int i = 0; i < n; i++)
        CHECK(sums[i] == i * (i + 1) / 2 && bins[i] == 4 * i);
}

TEST(tails_stop_at_guard_pages) {
    FRESH_CONTEXT();
    char *pages = map_guards(GUARDED_PAGES);
    /* The interpreter checks every access by itself, and gl works on copies. */
    for (int n = 1; n <= 65; n += is_fast() ? 1 : 16) {
        run_between_guards(pages, n, true);
        run_between_guards(pages, n, false);
    }
    unmap_guards(pages, GUARDED_PAGES);
}
