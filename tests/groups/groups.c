/* groups.c: kernels with a GroupSize, against plain C. */
#include "fixture.h"

#include <math.h>

static br_stream *ints_from(int first, const br_stream_desc *desc) {
    br_stream *stream = new_stream(desc, NULL);
    CALL("count_from", I(first), S(stream));
    return stream;
}

static void check_group_sums(br_stream *values, int count) {
    int groups = (count + 63) / 64;
    br_stream *sums = new_stream(SHAPED("int", groups), NULL);
    CALL("group_sums", S(values), S(sums));
    int *got = elements(sums), *expected = host_memory(groups, sizeof(int));
    for (int i = 0; i < count; i++)
        expected[i / 64] += 3 + i;
    for (int i = 0; i < groups; i++)
        CHECK_EQUAL(got[i], expected[i]);
}

TEST(groups_are_runs_in_row_major_order_and_extra_threads_have_zeros) {
    FRESH_CONTEXT();
    static const int counts[] = {0, 1, 63, 64, 65, 1000};
    for (size_t i = 0; i < BR_COUNTOF(counts); i++)
        check_group_sums(ints_from(3, SHAPED("int", counts[i])), counts[i]);
    check_group_sums(ints_from(3, SHAPED("int", 7, 30)), 210);
}

TEST(extra_threads_do_their_share_and_gathers_clamp) {
    FRESH_CONTEXT();
    br_stream *found = new_stream(SHAPED("float4", 26), NULL);
    CALL("look_up", S(new_stream(SHAPED("float4", 20), ramp(80))),
         S(ints_from(-2, SHAPED("int", 26))), S(found));
    float *got = elements(found);
    for (int i = 0; i < 4 * 26; i++) {
        int row = (int)br_min(br_max(i / 4 - 4, 0), 19);
        CHECK_EQUAL(got[i], 4 * row + i % 4);
    }
}

TEST(positions_are_those_of_a_map) {
    FRESH_CONTEXT();
    for (int width = 3; width < 30; width += 20) {
        br_stream *where = new_stream(SHAPED("int4", 2, 5, width), NULL);
        CALL("locate", S(where));
        int(*got)[4] = elements(where);
        for (int i = 0; i < 10 * width; i++)
            CHECK(got[i][0] == i % width && got[i][1] == i / width % 5 &&
                  got[i][2] == i / width / 5 && got[i][3] == i % 7);
    }
}

TEST(a_range_runs_only_its_positions) {
    FRESH_CONTEXT();
    br_stream *to = zeros(40);
    br_arg args[] = {I(39), S(new_stream(SHAPED("float", 40), ramp(40))), S(to)};
    br_call_desc range = {.offset = {5}, .size = {20}};
    CHECK_OK(br_call_with(kernel_named("mirror"), &range, args, BR_COUNTOF(args)));
    float *got = elements(to);
    for (int i = 0; i < 40; i++)
        CHECK_EQUAL(got[i], i >= 5 && i < 25 ? 39 - i : 0);
}

TEST(a_call_reads_before_it_writes_and_leaves_other_holders_alone) {
    FRESH_CONTEXT();
    br_stream *both = new_stream(SHAPED("float", 100), ramp(100)), *copy = zeros(1);
    CALL("mirror", I(99), S(both), S(both));
    CHECK_LINE(both, -1, 99);
    CHECK_OK(br_stream_assign(copy, both));
    CALL("mirror", I(99), S(copy), S(both));
    CHECK_LINE(both, 1, 0);
    CHECK_LINE(copy, -1, 99);
    CHECK_EQUAL(stats().calls, 2);
    CHECK_EQUAL(stats().launches, 2);
}

TEST(wrapped_memory_and_views_get_the_result) {
    FRESH_CONTEXT();
    float memory[6] = {9, 9, 9, 9, 9, 9};
    br_stream *wrapped = wrap_host(SHAPED("float", 6), memory), *middle;
    CHECK_OK(br_stream_domain(wrapped, 1, (int64_t[]){1}, (int64_t[]){4}, &middle));
    CALL("mirror", I(2), S(FLOATS(1, 2, 3)), S(middle));
    CALL("mirror", I(5), S(wrapped), S(wrapped));
    CHECK_OK(br_stream_sync(wrapped));
    CHECK_ARRAY(memory, 9, 9, 1, 2, 3, 9);
    CHECK_OK(br_stream_release(middle));
    CHECK_OK(br_stream_release(wrapped));
}

/* The extra threads would mark [0][0]. */
TEST(scatters_outside_are_dropped_and_the_rest_is_kept) {
    FRESH_CONTEXT();
    int rows[] = {1, 0, 0, 2, -1, INT32_MIN}, columns[] = {1, 3, -1, 0, 4, 0};
    br_stream *marks = new_stream(SHAPED("short", 2, 3), (short[]){7, 7, 7, 7, 7, 7});
    CALL("mark", S(new_stream(SHAPED("int", 6), rows)), S(new_stream(SHAPED("int", 6), columns)),
         S(marks));
    CHECK(memcmp(elements(marks), (short[]){7, 7, 7, 7, 1, 7}, sizeof(short[6])) == 0);
}

TEST(one_of_colliding_writes_wins) {
    FRESH_CONTEXT();
    br_stream *winner = new_stream(SHAPED("int", 1), NULL);
    CALL("collide", S(ints_from(10, SHAPED("int", 100))), S(winner));
    int got = *(int *)elements(winner);
    CHECK(got >= 10 && got < 110);
}

TEST(shared_memory_starts_at_zero) {
    FRESH_CONTEXT();
    br_stream *seen = new_stream(SHAPED("int", 400), NULL);
    CALL("peek", S(seen));
    int *got = elements(seen);
    for (int i = 0; i < 400; i++)
        CHECK_EQUAL(got[i], 100);
}

TEST(arithmetic_is_that_of_stream_kernels) {
    FRESH_CONTEXT();
    float x = 1 + 0x1p-12F, exact = fmaf(x, x, -1), rounded = 0x1p-11F;
    br_stream *r = new_stream(SHAPED("float4", 2), NULL);
    CALL("arithmetic", S(FLOATS(x, x)), S(new_stream(SHAPED("int", 2), (int[]){0, 3})), S(r));
    float *got = elements(r);
    CHECK(got[0] == rounded && got[4] == rounded && exact != rounded);
    CHECK(got[1] == exact || (!device_is("cuda") && got[1] == rounded)); /* without FMA */
    CHECK(got[2] == 0 && got[3] == 1 && got[6] == 33 && got[7] == 8);
}

TEST(structs_pass_through_shared_memory) {
    FRESH_CONTEXT();
    struct {
        bool flag;
        signed char small;
        double wide;
    } extra = {true, 0, 0.5}, own[8] = {{0}}, *got;
    for (int i = 0; i < 8; i++) {
        own[i].flag = i % 3 == 0;
        own[i].small = (signed char)-i;
        own[i].wide = 1e10 * i;
    }
    br_stream *stream = new_stream(SHAPED("mixed", 8), own);
    CALL("pass_on", br_arg_data(&extra, sizeof extra), S(stream), S(stream));
    got = elements(stream);
    for (int i = 0; i < 8; i++) {
        int from = i / 4 * 4 + (i + 1) % 4;
        CHECK(got[i].flag == !own[from].flag && got[i].small == -from &&
              got[i].wide == own[from].wide + 0.5);
    }
}

TEST(check_finds_a_missing_barrier) {
    FRESH_CONTEXT();
    SKIP_CASE_IF(!device_is("check"), "only check looks for races");
    br_stream *r = new_stream(SHAPED("int", 64), NULL);
    CALL("racy", S(ints_from(1, SHAPED("int", 64))), S(r));
    CHECK_ERROR(br_stream_sync(r), BR_ERROR_DEVICE, "race in shared memory");
    check_group_sums(ints_from(3, SHAPED("int", 64)), 64);
}
