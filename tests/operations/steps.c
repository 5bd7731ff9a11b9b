/* steps.c: groups that run in steps give the bits of a whole run.
 * The operators here are not associative, so a result is a fingerprint of the tree that made it.
 * That the trees are right is for the other programs, which pass in pieces too. */
#include "api/handles.h"
#include "plan/part.h"

#include "operators.h"

static const fold *const narrow = &add_int, *const wide = &widen;

typedef enum operation { REDUCE, TWO_REDUCTIONS, SCAN, EXCLUSIVE_SCAN } operation;

typedef struct trial {
    operation what;
    const fold *elements; /* gives their type and data */
    const char *kernel;
    feeding how;
    shape from, to;
} trial;

static void use_pieces(int pieces) {
    context->settings.debug.pieces = pieces;
}

/* Returns the results, the second of which may be zeros. */
static void run_trial(const trial *t, const char *data, br_stream *results[2]) {
    br_stream *source = feed(t->elements, t->from, t->how, data);
    for (int i = 0; i < 2; i++)
        results[i] = stream_of(t->elements->type,
                               i == 0 || t->what == TWO_REDUCTIONS ? t->to : (shape){{1}}, NULL);
    if (t->what == SCAN)
        CHECK_OK(br_stream_scan(results[0], source, USING(t->kernel)));
    else if (t->what == EXCLUSIVE_SCAN)
        CHECK_OK(br_stream_scan_exclusive(results[0], source, USING(t->kernel), data,
                                          t->elements->size));
    else
        CALL(t->kernel, S(source), S(results[0]));
    if (t->what == TWO_REDUCTIONS)
        CALL("stir", S(source), S(results[1]));
    release(source);
}

/* `pieces` ends with 0. */
static void check_trial(trial t, const int *pieces) {
    FRESH_CONTEXT();
    const char *data = make_elements(t.elements, count_of(t.from), 0);
    br_stream *results[2];
    use_pieces(1);
    run_trial(&t, data, results);
    const void *whole[] = {elements(results[0]), elements(results[1])};
    for (; *pieces; pieces++) {
        use_pieces(*pieces);
        run_trial(&t, data, results);
        for (int i = 0; i < 2; i++)
            expect(results[i], whole[i], br_stream_count(results[i]),
                   "result %d of %s over %lld elements in %d pieces", i, t.kernel,
                   (long long)count_of(t.from), *pieces);
    }
}

#define PIECES(...) ((const int[]){__VA_ARGS__, 0})

TEST(full_reductions_keep_their_tree) {
    shape one = {{1}};
    check_trial((trial){TWO_REDUCTIONS, narrow, "tangle", PLACED, {{3, 7, 1009}}, one},
                PIECES(2, 99));
    check_trial((trial){TWO_REDUCTIONS, narrow, "tangle", PLACED, {{2, 1, 8192}}, one},
                PIECES(2, 4));
}

TEST(long_segments_are_folded_level_by_level) {
    static const shape folds[][2] = {{{{2, 1, 40001}}, {{2, 1, 1}}},
                                     {{{2, 3, 4100}}, {{2, 1, 1}}},
                                     {{{2, 1100, 33}}, {{2, 1, 33}}},
                                     {{{2, 9001, 3}}, {{2, 1, 3}}}};
    for (size_t i = 0; i < BR_COUNTOF(folds); i++)
        check_trial(
            (trial){REDUCE, narrow, i % 2 ? "stir" : "tangle", STORED, folds[i][0], folds[i][1]},
            PIECES(2, 7, 30));
}

TEST(short_segments_need_not_end_with_rows) {
    check_trial((trial){TWO_REDUCTIONS, narrow, "tangle", PLACED, {{5, 7, 30}}, {{5, 7, 6}}},
                PIECES(4, 999));
}

TEST(wide_rows_are_folded_in_bands) {
    check_trial((trial){REDUCE, narrow, "stir", PLACED, {{70, 3, 101}}, {{1, 3, 101}}},
                PIECES(2, 7));
    check_trial((trial){REDUCE, narrow, "stir", PLACED, {{6, 3, 301}}, {{2, 3, 301}}},
                PIECES(3, 50));
}

/* A tile of ints has 4096 to 32768 elements. */
TEST(scans_keep_their_tree) {
    FRESH_CONTEXT();
    shape s = {{3, is_fast() ? 98304 : 8192}};
    check_trial((trial){EXCLUSIVE_SCAN, narrow, "tangle", PLACED, s, s}, PIECES(2, 99));
    s = (shape){{is_fast() ? 17 * 32768 + 5 : 67 * 4096 + 5}};
    check_trial((trial){SCAN, narrow, "tangle", STORED, s, s}, PIECES(2, 9999));
}

/* Large elements make small leaves, and so tall trees. Without real warps they take minutes, and
 * there a tile of ints is small too. */
TEST(tall_trees_keep_their_shape) {
    FRESH_CONTEXT();
    bool is_portable = context->graph.here->device.target.is_portable;
    shape s = {{1100 * (is_portable ? 4096 : 256) + 1}};
    trial t = {
        REDUCE, is_portable ? narrow : wide, is_portable ? "tangle" : "tangle_wide", STORED, s,
        {{1}}};
    check_trial(t, PIECES(2, 300));
    t.what = SCAN;
    t.to = s;
    check_trial(t, PIECES(2, 300));
}

static void check_boxes(const br_part *part) {
    br_box boxes[BR_MAX_PART_BOXES], bounds = br_part_bounds(part);
    int64_t next = part->begin, position[BR_MAX_RANK];
    for (int i = 0, count = br_part_boxes(part, boxes); i < count; i++) {
        CHECK(i < BR_MAX_PART_BOXES && br_box_contains(&bounds, &boxes[i]));
        for (int64_t index = 0; index < br_shape_count(&boxes[i].shape); index++) {
            br_box_position(&boxes[i], index, position);
            CHECK_EQUAL(br_box_index(&part->box, position), next++);
        }
    }
    CHECK_EQUAL(next, part->end);
}

TEST(every_run_of_a_box_is_a_few_boxes) {
    br_box box = {{5, 0, 2, 1}, {{3, 2, 3, 3}}};
    for (int64_t end = 1; end <= br_shape_count(&box.shape); end++)
        for (int64_t begin = 0; begin < end; begin++)
            check_boxes(&(br_part){box, begin, end});
}
