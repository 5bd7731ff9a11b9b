/* handles.c: the lifetimes of arrays, and what is refused. */
#include "support.h"

#include "api/handles.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int live_streams(void) {
    int count = 0;
    for (const br_stream *stream = context->streams; stream; stream = stream->next)
        count++;
    return count;
}

TEST(a_scope_releases_all_but_what_leaves_it) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(2, 3));
    br_scope_begin();
    br_scope_begin();
    br_array *kept = br_array_keep(br_array_neg(x));
    br_array_release(br_array_abs(x));
    br_array *passed = br_scope_end(br_array_sort(br_array_cumsum(kept, 0), 1, BR_ASCENDING));
    CHECK_EQUAL(live_streams(), 3);
    CHECK_ARRAY(passed, "float<2, 3>: -2 -1 -0 -7 -5 -3");
    CHECK(br_scope_end(x) == x);
    CHECK_EQUAL(live_streams(), 2);
    br_scope_end(NULL);
    CHECK_EQUAL(live_streams(), 1);
    CHECK(br_scope_end(kept) == kept); /* there is no scope */
    CHECK_ARRAY(kept, "float<2, 3>: -0 -1 -2 -3 -4 -5");
    br_array_release(kept);
    br_array_release(NULL);
    CHECK_EQUAL(live_streams(), 0);
}

static void *count_up(void *given) {
    br_array *x = given;
    br_array *total = br_array_copy(x);
    br_array_release(x);
    for (int i = 0; i < 200; i++) {
        br_scope_begin();
        CHECK_OK(br_array_assign(total, br_array_add(total, br_array_int(i))));
        br_scope_end(NULL);
    }
    return total;
}

TEST(threads_have_their_own_scopes_and_may_release_anothers_array) {
    FRESH_CONTEXT();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, count_up, ramp(SHAPE(2))) == 0);
    for (int i = 0; i < 4; i++) {
        void *total;
        CHECK(pthread_join(threads[i], &total) == 0);
        CHECK_ARRAY(total, "float<2>: 19900 19901");
        br_array_release(total);
    }
    CHECK_EQUAL(live_streams(), 0);
}

TEST(more_formulas_than_are_kept_need_no_preprocessor) {
    FRESH_CONTEXT();
    CHECK(setenv("BROOK_CC", "/nonexistent", 1) == 0);
    br_array *x = VECTOR("int", 1);
    for (int i = 0; i < 2600; i++) {
        char text[32];
        snprintf(text, sizeof text, "x + %d", i % 1300);
        CHECK_EQUAL(*elements(br_array_formula(text, "x", &x, 1)), 1 + i % 1300);
    }
}

TEST(a_failure_passes_through_every_operation) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(2, 3)), *i = VECTOR("int", 0), *bad = br_array_add(x, ramp(SHAPE(2)));
    br_array *results[] = {br_array_sin(bad),
                           br_array_lt(x, bad),
                           br_array_select(bad, x, x),
                           br_array_copy(bad),
                           br_array_cast(bad, "int"),
                           br_array_formula("a", "a b", OPERANDS(x, bad)),
                           br_array_sum(bad, 0),
                           br_array_mean(bad, 0),
                           br_array_argmax(bad, 0),
                           br_array_any(bad, 0),
                           br_array_cumsum(bad, 0),
                           br_array_sort(bad, 0, BR_ASCENDING),
                           br_array_transpose(bad),
                           br_array_reshape(bad, SHAPE(6)),
                           br_array_expand(bad, 0),
                           br_array_broadcast(bad, SHAPE(2)),
                           br_array_concat(OPERANDS(x, bad), 0),
                           br_array_slice(bad, 0, NULL),
                           br_array_with_slice(x, SLICES({0, 1}), bad),
                           br_array_take(x, bad, 0),
                           br_array_take_along(bad, i, 0),
                           br_array_with_indices(x, i, 0, bad),
                           br_array_mask(x, bad),
                           br_array_with_mask(x, bad, x),
                           br_array_with_mask(x, x, bad),
                           br_array_nonzero(bad),
                           br_array_full(context, NULL, SHAPE(2), bad)};
    for (size_t n = 0; n < BR_COUNTOF(results); n++) {
        CHECK_ERROR(br_array_download(results[n], NULL, 0), BR_ERROR_SHAPE,
                    "<2, 3> and <2> do not");
        CHECK(strncmp(br_last_error(), "br_array_add: the shapes", 24) == 0);
    }
    CHECK(!br_array_type(bad) && !br_array_context(bad) && !br_array_stream(bad));
    CHECK_EQUAL(br_array_count(bad) + br_array_rank(bad) + br_array_bytes(NULL), 0);
    CHECK_REFUSED(br_array_neg(NULL), BR_ERROR_ARGUMENT, "br_array_neg: an array is NULL");
    CHECK_ERROR(br_array_assign(i, bad), BR_ERROR_SHAPE, "do not broadcast");
    CHECK_OK(br_array_assign(i, x));
    CHECK_ARRAY(i, "float<2, 3>: 0 1 2 3 4 5");
}

TEST(a_want_of_memory_shows_when_the_result_is_read) {
    FRESH_CONTEXT();
    br_array *big = br_array_neg(br_array_zeros(context, "float", SHAPE(1 << 23, 1 << 23)));
    CHECK_ERROR(br_array_sync(big), BR_ERROR_MEMORY, "out of memory");
    CHECK_ERROR(br_array_sync(br_array_sum(br_array_reshape(big, SHAPE(2, -1)), 0)),
                BR_ERROR_MEMORY, "out of memory");
    CHECK_ERROR(br_array_sync(br_array_nonzero(big)), BR_ERROR_MEMORY, "out of memory");
    CHECK_ERROR(br_array_sync(br_array_argsort(big, 0, BR_DESCENDING)), BR_ERROR_MEMORY, "out of");
}

TEST(refusals_name_shapes) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(2, 3)), *i = VECTOR("int", 0, 1), *empty = ramp(SHAPE(0, 3));
    const br_status shape = BR_ERROR_SHAPE;
    CHECK_REFUSED(br_array_sum(x, 2), shape, "br_array_sum: the shape <2, 3> has no axis 2");
    CHECK_REFUSED(br_array_argmin(empty, 0), shape, "br_array_argmin: there is no element");
    CHECK_REFUSED(br_array_reshape(x, SHAPE(4, -1)), shape, "<2, 3> do not make the shape <4, -1>");
    CHECK_REFUSED(br_array_reshape(empty, SHAPE(0, -1)), shape, "do not make");
    CHECK_REFUSED(br_array_reshape(x, SHAPE(-1, -1)), shape, "negative extent");
    CHECK_REFUSED(br_array_reshape(x, SHAPE(1, 1, 1, 2, 3)), shape, "the rank is 5");
    CHECK_REFUSED(br_array_zeros(context, NULL, SHAPE(1L << 32, 1L << 32)), BR_ERROR_LIMIT, "2^50");
    CHECK_REFUSED(br_array_range(context, "long", INT64_MIN, INT64_MAX, 1), BR_ERROR_LIMIT, "2^50");
    CHECK_REFUSED(br_array_expand(x, 3), shape, "from -3 to 2, not 3");
    CHECK_REFUSED(br_array_expand(ramp(SHAPE(1, 1, 1, 1)), 0), BR_ERROR_LIMIT, "all the 4 axes");
    CHECK_REFUSED(br_array_broadcast(x, SHAPE(3)), shape, "<2, 3> does not broadcast to <3>");
    CHECK_REFUSED(br_array_permute(x, 2, (int[]){1, -1}), BR_ERROR_ARGUMENT, "1 is given twice");
    CHECK_REFUSED(br_array_concat(OPERANDS(x, empty), 1), shape, "<2, 3> and <0, 3> do not join");
    CHECK_REFUSED(br_array_slice(i, SLICES({0, 1}, {0, 1})), shape, "2 slices for the shape <2>");
    CHECK_REFUSED(br_array_with_slice(x, SLICES({0, 1}), i), shape,
                  "<2> does not broadcast to <1, 3>");
    CHECK_REFUSED(br_array_with_mask(x, x, i), shape, "<2> does not broadcast to <5>");
    CHECK_REFUSED(br_array_mask(i, x), shape, "<2, 3> does not broadcast to <2>");
    CHECK_REFUSED(br_array_take(empty, i, 0), shape, "empty axis");
    CHECK_REFUSED(br_array_take_along(x, i, 0), shape, "indices of shape <2> do not fit <2, 3>");
    CHECK_ERROR(br_array_to_real(x, &(double){0}), shape, "<2, 3>, not one element");
    CHECK_ERROR(br_array_download(x, &(float){0}, 4), shape, "float<2, 3>, which is 24 bytes");
}

TEST(refusals_name_types_and_arguments) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(3)), *one = br_array_int(1), *flags = br_array_gt(x, one);
    const br_status type = BR_ERROR_TYPE, argument = BR_ERROR_ARGUMENT;
    CHECK_REFUSED(br_array_cast(x, "float2"), type, "cannot hold 'float2'");
    CHECK_REFUSED(br_array_zeros(context, "fixed", 0, NULL), type, "cannot hold 'fixed'");
    CHECK_REFUSED(br_array_add(VECTOR("uchar", 1), br_array_int(256)), type,
                  "256 does not fit 'uchar'");
    CHECK_REFUSED(br_array_neg(flags), type, "not 'bool'");
    CHECK_REFUSED(br_array_take(x, flags, 0), type, "br_array_mask takes a mask");
    CHECK_REFUSED(br_array_range(context, "char", 0, 200, 1), type, "0 to 199 do not fit 'char'");
    CHECK_REFUSED(br_array_random_normal(context, "int", 0, NULL, 1), type, "not 'int'");
    CHECK_REFUSED(br_array_random_integers(context, "int", 0, NULL, 1, 2, 1), argument, "2 to 1");
    CHECK_REFUSED(br_array_range(context, "int", 0, 1, 0), argument, "the step is 0");
    CHECK_REFUSED(br_array_add(one, one), argument, "all operands are scalars");
    CHECK_REFUSED(br_array_sum(one, BR_ALL_AXES), argument, "has a scalar");
    CHECK_REFUSED(br_array_zeros(NULL, NULL, 0, NULL), argument, "the context is NULL");
    CHECK_REFUSED(br_array_upload(context, NULL, SHAPE(1), NULL), argument, "NULL");
    CHECK_REFUSED(br_array_sort(x, 0, (br_sort_order)2), argument, "BR_ASCENDING or");

    br_stream *pairs;
    CHECK_OK(br_stream_create(context, &(br_stream_desc){.type = "int2", .shape = {3}}, &pairs));
    CHECK_REFUSED(br_array_of(pairs), type, "holds 'int2'");
    CHECK_ERROR(br_array_store(x, pairs), type, "br_array_store: cannot assign");

    br_context *other;
    CHECK_OK(br_context_create(NULL, &other));
    br_array *foreign = br_array_zeros(other, NULL, SHAPE(3));
    CHECK_REFUSED(br_array_add(x, foreign), argument, "different contexts");
    CHECK_REFUSED(br_array_with_slice(x, 0, NULL, foreign), argument, "different contexts");
    br_array_release(foreign);
    br_context_destroy(other);
}

TEST(a_formula_must_be_one_expression_over_its_names) {
    FRESH_CONTEXT();
    br_array *x = ramp(SHAPE(3));
    CHECK_REFUSED(br_array_formula("2 * sinn(x)", "x", &x, 1), BR_ERROR_SOURCE,
                  "formula:1:5: error: unknown function 'sinn'\n2 * sinn(x)\n");
    CHECK_REFUSED(br_array_formula("x); (x", "x", &x, 1), BR_ERROR_SOURCE, "has a ';'");
    CHECK_REFUSED(br_array_formula("x\n#include <x>", "x", &x, 1), BR_ERROR_SOURCE, "has a '#'");
    CHECK_REFUSED(br_array_formula("x /*", "x", &x, 1), BR_ERROR_SOURCE, "comment");
    CHECK_REFUSED(br_array_formula("", "x", &x, 1), BR_ERROR_SOURCE, "expected an expression");
    CHECK_REFUSED(br_array_formula("x", "x y", &x, 1), BR_ERROR_ARGUMENT, "'x y' has 2 names");
    CHECK_REFUSED(br_array_formula("x", "x[]", &x, 1), BR_ERROR_ARGUMENT, "'x[]' is not a name");
    CHECK_REFUSED(br_array_formula(NULL, "x", &x, 1), BR_ERROR_ARGUMENT, "the text is NULL");
    CHECK_REFUSED(br_array_formula_with(&(br_formula_desc){"x", "x", .reserved = {1}}, &x, 1),
                  BR_ERROR_ARGUMENT, "reserved");
}
