/* reductions.c: reductions into a smaller stream: rows, columns and blocks. */
#include "operators.h"

#include <stdlib.h>

/* In row-major order, each element joins its block. The shapes have one rank. */
static char *fold_blocks(const fold *f, shape from, shape to, const char *data) {
    char *results = calloc((size_t)count_of(to), f->size);
    CHECK(results);
    for (int64_t i = 0, count = count_of(from); i < count; i++) {
        int64_t block = 0, pitch = 1, rest = i;
        bool is_first = true;
        for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--) {
            int64_t extent = from.extents[axis];
            if (extent == 0)
                continue;
            int64_t ratio = extent / to.extents[axis], at = rest % extent;
            block += at / ratio * pitch;
            is_first &= at % ratio == 0;
            pitch *= to.extents[axis], rest /= extent;
        }
        if (is_first)
            memcpy(results + block * f->size, data + i * f->size, f->size);
        else
            f->combine(results + block * f->size, data + i * f->size);
    }
    return results;
}

static void expect_blocks(const fold *f, shape from, shape to, const char *data, br_stream *got) {
    char *expected = fold_blocks(f, from, to, data);
    const long long *a = (const long long *)from.extents, *b = (const long long *)to.extents;
    expect(got, expected, count_of(to), "%s of %lld,%lld,%lld,%lld into %lld,%lld,%lld,%lld",
           f->kernel, a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]);
    free(expected);
}

/* The target's old elements must play no part. */
static void check_blocks(const fold *f, feeding how, shape from, shape to, const char *data) {
    br_stream *source = feed(f, from, how, data), *target = stream_of(f->type, to, data);
    CALL(f->kernel, S(source), S(target));
    release(source);
    expect_blocks(f, from, to, data, target);
}

/* Every way of choosing the run that is folded, and the width between its elements. */
static void check_segments(const fold *f, int64_t most) {
    static const int lengths[] = {1, 2, 3, 4, 5, 16, 31, 33, 100, 257, 5000};
    static const int widths[] = {1, 2, 3, 16, 63, 64, 300, 5000};
    static const int outers[] = {1, 3, 70};
    FRESH_CONTEXT();
    most *= is_fast() ? 20 : 1;
    const char *data = make_elements(f, most, 0);
    for (size_t l = 0; l < BR_COUNTOF(lengths); l++) {
        for (size_t w = 0; w < BR_COUNTOF(widths); w++) {
            for (size_t o = 0; o < BR_COUNTOF(outers); o++) {
                shape from = {{outers[o], lengths[l], widths[w]}}, to = {{outers[o], 1, widths[w]}};
                if (count_of(from) <= most && (w == 0 || (l + w) % BR_COUNTOF(outers) == o))
                    check_blocks(f, STORED, from, to, data);
            }
        }
    }
}

TEST(sums_of_any_length_and_width) {
    check_segments(&add_float, 20000);
}

TEST(order_is_kept_at_any_length_and_width) {
    check_segments(&chain, 15000);
}

TEST(a_map_feeds_short_and_long_rows_and_columns) {
    static const shape cases[][2] = {{{{300, 3}}, {{300, 1}}},
                                     {{{3, 300}}, {{3, 1}}},
                                     {{{300, 3}}, {{1, 3}}},
                                     {{{33, 64}}, {{1, 64}}}};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        const fold *f = i % 2 ? &append : &add_uchar;
        check_blocks(f, i < 2 ? PLACED : MAPPED, cases[i][0], cases[i][1],
                     make_elements(f, 33 * 64, 0));
    }
}

TEST(blocks_of_every_rank) {
    static const shape cases[][2] = {
        {{{12}}, {{4}}},
        {{{1001}}, {{1}}},
        {{{64, 64}}, {{64, 1}}},
        {{{64, 64}}, {{1, 64}}},
        {{{64, 64}}, {{32, 32}}},
        {{{33, 35}}, {{1, 1}}},
        {{{33, 35}}, {{11, 5}}},
        {{{33, 35}}, {{3, 1}}},
        {{{33, 35}}, {{1, 7}}},
        {{{33, 35}}, {{33, 35}}},
        {{{6, 10, 14}}, {{3, 2, 7}}},
        {{{6, 10, 14}}, {{1, 10, 1}}},
        {{{6, 10, 14}}, {{2, 1, 14}}},
        {{{4, 6, 10, 9}}, {{2, 3, 5, 3}}},
        {{{4, 6, 10, 9}}, {{1, 6, 1, 9}}},
        {{{4, 6, 10, 9}}, {{4, 1, 1, 1}}},
    };
    FRESH_CONTEXT();
    const char *data = make_elements(&chain, 64 * 64, 0);
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        check_blocks(&chain, i % 8 == 6 ? PLACED : STORED, cases[i][0], cases[i][1], data);
    }
}

static void check_rows_and_columns(const fold *f, int64_t rows, int64_t columns, const char *data) {
    check_blocks(f, STORED, (shape){{rows, columns}}, (shape){{rows, 1}}, data);
    check_blocks(f, STORED, (shape){{rows, columns}}, (shape){{1, columns}}, data);
}

TEST(square_tall_and_wide_shapes_pass_a_grids_limits) {
    FRESH_CONTEXT();
    const char *data = make_elements(&add_float, is_fast() ? 2100000 : 140000, 0);
    check_rows_and_columns(&add_float, 70000, 2, data);
    check_rows_and_columns(&add_float, 2, 70000, data);
    if (!is_fast())
        return;
    check_rows_and_columns(&add_float, 1448, 1448, data);
    check_rows_and_columns(&add_float, 700000, 3, data);
    check_rows_and_columns(&add_float, 3, 700000, data);
    check_blocks(&add_float, STORED, (shape){{3, 70000, 2}}, (shape){{3, 1, 2}}, data);
}

TEST(a_large_struct_folds_by_rows_and_columns) {
    FRESH_CONTEXT();
    check_rows_and_columns(&widen, 5, 70, make_elements(&widen, 350, 0));
}

TEST(the_body_runs_once_less_than_a_block_has_elements) {
    FRESH_CONTEXT();
    br_stream *target = stream_of("int", (shape){{2, 1}}, NULL);
    CALL("add_with_fee", br_arg_int(3), S(stream_of("int", (shape){{2, 100}}, NULL)), S(target));
    EXPECT_INTS(target, 297, 297);
}

TEST(several_reductions_read_one_input) {
    static const shape from = {{37, 300}}, targets[] = {{{37, 1}}, {{1, 300}}, {{1, 1}}};
    static const fold *const folds[] = {&least, &add_float, &greatest};
    FRESH_CONTEXT();
    const char *data = make_elements(&add_float, count_of(from), 0);
    for (size_t t = 0; t <= BR_COUNTOF(targets); t++) {
        br_stream *source = feed(&add_float, from, MAPPED, data), *results[BR_COUNTOF(folds)];
        for (size_t i = 0; i < BR_COUNTOF(folds); i++) { /* the last round mixes the shapes */
            results[i] = stream_of("float", targets[t < BR_COUNTOF(targets) ? t : i], NULL);
            CALL(folds[i]->kernel, S(source), S(results[i]));
        }
        release(source);
        for (size_t i = 0; i < BR_COUNTOF(folds); i++)
            expect_blocks(folds[i], from, targets[t < BR_COUNTOF(targets) ? t : i], data,
                          results[i]);
    }
}

TEST(min_and_max_skip_nan_and_invent_no_identity) {
    FRESH_CONTEXT();
    const char *data = make_elements(&least, 3 * 200, 0);
    check_rows_and_columns(&greatest, 200, 3, data);
}
