/* refusals.c: shapes, views, iterators and operators that do not fit. The message names the stream
 * and both shapes or types, and nothing changes. */
#include "fixture.h"

#define CHECK_REFUSED(call, status, ...)                                                           \
    do {                                                                                           \
        const char *parts_[] = {__VA_ARGS__};                                                      \
        CHECK_ERROR(call, status, parts_[0]);                                                      \
        for (size_t i_ = 1; i_ < BR_COUNTOF(parts_); i_++)                                         \
            CHECK_CONTAINS(br_last_error(), parts_[i_]);                                           \
        CHECK_EQUAL(stats().calls, 0);                                                             \
    } while (0)

TEST(a_ratio_must_be_whole) {
    FRESH_CONTEXT();
    br_stream *x = labelled("heights", SHAPED("float", 4, 6)), *y = COUNTING(4, 4);
    CHECK_REFUSED(TRY_CALL("accumulate", S(x), S(y)), BR_ERROR_SHAPE, "heights", "<4, 6>", "<4, 4>",
                  "whole ratio");
    CHECK_REFUSED(TRY_CALL("accumulate", S(zeros(0)), S(y)), BR_ERROR_SHAPE, "<0>", "empty");
    CHECK_REFUSED(TRY_CALL("sum", S(x), S(y)), BR_ERROR_SHAPE, "heights", "<4, 6>", "<4, 4>");
    CHECK_REFUSED(TRY_CALL("sum", S(zeros(2)), S(y)), BR_ERROR_SHAPE, "<2>", "<4, 4>");
    CHECK_REFUSED(TRY_CALL("sum", S(x), S(zeros(0))), BR_ERROR_SHAPE, "<4, 6>", "<0>");
    CHECK_REFUSED(TRY_CALL("sum", S(zeros(0)), S(zeros(1))), BR_ERROR_SHAPE, "empty");
    CHECK_REFUSED(TRY_CALL("place", S(INTS(0, 1, 2, 3)), S(x), S(zeros(9))), BR_ERROR_SHAPE, "<4>",
                  "<4, 6>");
    CHECK_REFUSED(TRY_CALL("place", S(INTS(0)), S(zeros(1)), S(x)), BR_ERROR_SHAPE, "heights",
                  "rank 1", "<4, 6>");
    CHECK_LINE(y, 1, 0);
}

TEST(a_shape_that_inputs_make_together_is_bounded) {
    FRESH_CONTEXT();
    br_stream *column = new_stream(SHAPED("int", INT64_C(1) << 40, 1), NULL);
    CHECK_REFUSED(TRY_CALL("place", S(column), S(zeros(INT64_C(1) << 40)), S(zeros(1))),
                  BR_ERROR_LIMIT, "2^50");
}

TEST(a_domain_must_lie_in_its_stream) {
    FRESH_CONTEXT();
    br_stream *x = labelled("heights", SHAPED("float", 4, 6)), *view = x;
    const int64_t zero[] = {0, 0};
    CHECK_REFUSED(br_stream_domain(x, 2, zero, (int64_t[]){5, 6}, &view), BR_ERROR_SHAPE, "heights",
                  "<5, 6>", "<4, 6>");
    CHECK(view == NULL);
    CHECK_REFUSED(br_stream_domain(x, 2, (int64_t[]){0, INT64_MIN}, zero, &view), BR_ERROR_SHAPE,
                  "outside");
    CHECK_REFUSED(br_stream_domain(x, 2, (int64_t[]){0, 1}, zero, &view), BR_ERROR_SHAPE, "before");
    CHECK_REFUSED(br_stream_domain(x, 9, zero, zero, &view), BR_ERROR_SHAPE, "rank 9", "<4, 6>");
    CHECK_REFUSED(br_stream_domain(x, 2, NULL, zero, &view), BR_ERROR_ARGUMENT, "NULL");
    CHECK_REFUSED(br_stream_domain(window(x, 0, 0, 2, 2), 2, zero, (int64_t[]){3, 1}, &view),
                  BR_ERROR_SHAPE, "a domain of stream 'heights'", "<2, 2>");
}

TEST(a_view_that_its_parent_no_longer_covers_is_refused_at_the_use) {
    FRESH_CONTEXT();
    br_stream *x = labelled("heights", SHAPED("float", 6)), *view = span(x, 3, 5), *y = zeros(2);
    float data[2] = {0};
    CHECK_OK(br_stream_assign(x, FLOATS(1, 2, 3, 4)));
    CHECK_REFUSED(TRY_CALL("accumulate", S(view), S(y)), BR_ERROR_SHAPE, "heights", "<5>", "<4>");
    CHECK_REFUSED(TRY_CALL("fill", R(1), S(view)), BR_ERROR_SHAPE, "outside");
    CHECK_REFUSED(br_stream_upload(view, data, sizeof data), BR_ERROR_SHAPE, "outside");
    CHECK_REFUSED(br_stream_download(view, data, sizeof data), BR_ERROR_SHAPE, "outside");
    CHECK_REFUSED(br_stream_sync(view), BR_ERROR_SHAPE, "outside");
    CHECK_REFUSED(br_stream_assign(y, view), BR_ERROR_SHAPE, "outside");
    CHECK_REFUSED(br_stream_scan(y, view, BUILTIN(ADD)), BR_ERROR_SHAPE, "outside");
    CHECK_STREAM(x, 1, 2, 3, 4);
}

TEST(a_view_or_wrapped_memory_cannot_change_shape) {
    FRESH_CONTEXT();
    float memory[2] = {0};
    br_stream *x = COUNTING(4), *view = span(x, 0, 2), *y = zeros(3);
    br_stream *wrapped = wrap_host(SHAPED("float", 2), memory);
    CHECK_REFUSED(TRY_CALL("positives", S(y), S(view)), BR_ERROR_SHAPE, "'kept'", "a domain");
    CHECK_REFUSED(TRY_CALL("positives", S(y), S(wrapped)), BR_ERROR_SHAPE, "'kept'", "wraps");
    CHECK_REFUSED(br_stream_assign(view, y), BR_ERROR_SHAPE, "<2>", "<3>");
    CHECK_REFUSED(br_stream_swap(y, view), BR_ERROR_ARGUMENT, "a view");
    CHECK_OK(br_stream_release(wrapped));
    CHECK_LINE(x, 1, 0);
}

TEST(outputs_must_not_overlap) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(4), *a = zeros(2), *index = INTS(0, 1);
    CHECK_REFUSED(TRY_CALL("sum_and_difference", S(a), S(a), S(span(x, 0, 2)), S(span(x, 1, 3))),
                  BR_ERROR_ARGUMENT, "overlap", "'sum'", "'difference'");
    CHECK_REFUSED(TRY_CALL("repeat", S(a), S(a), S(x), S(span(x, 0, 2))), BR_ERROR_ARGUMENT,
                  "overlap");
    CHECK_REFUSED(br_stream_gather(span(x, 0, 2), index, x, BUILTIN(INC)), BR_ERROR_ARGUMENT,
                  "both");
    CHECK_LINE(x, 1, 0);
}

TEST(an_iterator_is_of_floats_and_is_never_written) {
    FRESH_CONTEXT();
    const float bounds[4] = {0, 1};
    br_stream *x, *y = zeros(1);
    CHECK_REFUSED(br_stream_iterator(context, SHAPED("int", 1), bounds, bounds, 4, &x),
                  BR_ERROR_TYPE, "'int'");
    CHECK_REFUSED(br_stream_iterator(context, SHAPED("float3", 2, 2), bounds, bounds, 12, &x),
                  BR_ERROR_TYPE, "'float3'", "<2, 2>");
    CHECK_REFUSED(br_stream_iterator(context, SHAPED("float2", 2), bounds, bounds, 4, &x),
                  BR_ERROR_TYPE, "8 bytes", "have 4");
    br_stream_desc desc = {.shape = {1}, .label = "steps"};
    CHECK_OK(br_stream_iterator(context, &desc, bounds, bounds + 1, 4, &x));
    CHECK_REFUSED(TRY_CALL("fill", R(1), S(x)), BR_ERROR_TYPE, "steps", "iterator");
    CHECK_REFUSED(TRY_CALL("sum", S(y), S(span(x, 0, 1))), BR_ERROR_TYPE, "iterator");
    CHECK_REFUSED(br_stream_upload(x, bounds, 4), BR_ERROR_TYPE, "iterator");
    CHECK_REFUSED(br_stream_assign(x, y), BR_ERROR_TYPE, "iterator");
    CHECK_REFUSED(br_stream_swap(x, y), BR_ERROR_ARGUMENT, "iterator");
    CHECK_REFUSED(br_stream_scan(x, y, BUILTIN(ADD)), BR_ERROR_TYPE, "iterator");
    CHECK_REFUSED(br_stream_gather(y, y, x, BUILTIN(INC)), BR_ERROR_TYPE, "iterator");
}

TEST(an_operator_must_fit) {
    FRESH_CONTEXT();
    br_stream *x = labelled("counts", SHAPED("int", 4)), *y = zeros(4);
    br_stream *matrices = labelled("turns", SHAPED("Matrix", 4));
    CHECK_REFUSED(br_stream_scan(x, x, USING("sum")), BR_ERROR_TYPE, "refusals.c:", "streamScan",
                  "'sum'", "counts", "'float'", "'int'");
    CHECK_REFUSED(br_stream_scan(x, x, USING("sum_with_fee")), BR_ERROR_TYPE, "'fee'");
    CHECK_REFUSED(br_stream_scan(y, y, USING("add")), BR_ERROR_TYPE, "not a reduce function");
    CHECK_REFUSED(br_stream_scan(matrices, matrices, BUILTIN(ADD)), BR_ERROR_TYPE, "turns",
                  "Matrix");
    CHECK_REFUSED(br_stream_scan(y, y, BUILTIN(ASSIGN)), BR_ERROR_ARGUMENT, "ADD");
    CHECK_REFUSED(br_stream_scatter(y, x, y, BUILTIN(INC)), BR_ERROR_ARGUMENT, "ASSIGN");
    CHECK_REFUSED(br_stream_gather(y, x, y, BUILTIN(ADD)), BR_ERROR_ARGUMENT, "FETCH");
    CHECK_REFUSED(br_stream_scan(y, y, &(br_op_desc){.builtin = 99}), BR_ERROR_ARGUMENT, "ADD");
    CHECK_REFUSED(br_stream_scan(y, y, &(br_op_desc){0}), BR_ERROR_ARGUMENT, "either");
    CHECK_REFUSED(br_stream_scan(y, y, &(br_op_desc){.reserved = {1}}), BR_ERROR_ARGUMENT,
                  "reserved");
    CHECK_REFUSED(br_stream_scan(y, y, NULL), BR_ERROR_ARGUMENT, "NULL");
}

TEST(the_streams_of_an_operation_must_fit) {
    FRESH_CONTEXT();
    br_stream *x = labelled("counts", SHAPED("int", 4)), *y = zeros(4), *other = zeros(8);
    br_stream *grid = labelled("grid", SHAPED("float", 2, 2));
    CHECK_REFUSED(br_stream_scan(y, x, BUILTIN(ADD)), BR_ERROR_TYPE, "counts", "'int'", "'float'");
    CHECK_REFUSED(br_stream_scan(other, grid, BUILTIN(ADD)), BR_ERROR_SHAPE, "grid", "<2, 2>",
                  "<8>");
    CHECK_REFUSED(br_stream_scan_exclusive(y, y, BUILTIN(ADD), &(double){0}, 8), BR_ERROR_TYPE,
                  "has 8");
    CHECK_REFUSED(br_stream_scatter(y, x, other, BUILTIN(ADD)), BR_ERROR_SHAPE, "counts", "<4>",
                  "<8>");
    CHECK_REFUSED(br_stream_scatter(grid, x, y, BUILTIN(ADD)), BR_ERROR_TYPE, "counts", "'int'",
                  "grid", "<2, 2>");
    CHECK_REFUSED(br_stream_scatter(y, new_stream(SHAPED("bool", 4), NULL), y, BUILTIN(ADD)),
                  BR_ERROR_TYPE, "'bool'");
    CHECK_REFUSED(br_stream_gather(other, x, y, BUILTIN(FETCH)), BR_ERROR_SHAPE, "<4>", "<8>");
    CHECK_REFUSED(br_stream_gather(y, x, zeros(0), BUILTIN(FETCH)), BR_ERROR_SHAPE, "empty");
}

TEST(a_range_must_fit) {
    FRESH_CONTEXT();
    br_stream *y = zeros(4);
    br_call_desc range = {.offset = {3}, .size = {2}};
    CHECK_REFUSED(br_call_with(kernel_named("fill"), &range, ARGS(R(1), S(y))), BR_ERROR_ARGUMENT,
                  "scatter outputs");
    CHECK_REFUSED(br_call_with(kernel_named("negate_at"), &range, ARGS(S(y), S(y))), BR_ERROR_SHAPE,
                  "<5>", "<4>");
    range.offset[1] = -1;
    CHECK_REFUSED(br_call_with(kernel_named("mark"), &range, ARGS(S(y))), BR_ERROR_SHAPE, "-1");
    range = (br_call_desc){.size = {INT64_MAX, INT64_MAX}};
    CHECK_REFUSED(br_call_with(kernel_named("mark"), &range, ARGS(S(y))), BR_ERROR_LIMIT, "2^50");
}

TEST(a_later_failure_in_an_adapter_names_the_users_call) {
    const int64_t vast = INT64_C(1) << 46;
    FRESH_CONTEXT();
    br_stream *big = zeros(vast), *view = span(big, 0, 1), *y = zeros(vast - 2);
    CHECK_OK(CALL_AT("job.br", 5, "accumulate", S(span(big, 2, vast)), S(y)));
    CHECK_ERROR(br_stream_sync(y), BR_ERROR_MEMORY, "job.br:5: in the call of 'accumulate'");
    CHECK_OK(CALL_AT("job.br", 6, "fill", R(1), S(view)));
    CHECK_ERROR(br_stream_sync(view), BR_ERROR_MEMORY, "job.br:6: in the call of 'fill'");
    CHECK_ERROR(br_stream_status(view), BR_ERROR_MEMORY, "job.br:6: ");

    big = zeros(vast);
    br_op_desc op = {.builtin = BR_OP_ASSIGN, .file = "job.br", .line = 7};
    CHECK_OK(br_stream_scatter(big, INTS(0), FLOATS(1), &op));
    CHECK_ERROR(br_stream_sync(big), BR_ERROR_MEMORY, "job.br:7: in the call of 'streamScatterOp'");
}
