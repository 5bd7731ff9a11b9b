/* edges.c: the ways of writing a neighbour's index, which of them fuse, and that all are right. */
#include "data.h"

enum { LENGTH = 512 };

/* The element that stands for a position, or -1 for zero. */
typedef int edge_rule(int position, int length);

static int wrapped(int position, int length) {
    return (position + length) % length;
}

static int mirrored(int position, int length) {
    return position < 0 ? -position : position < length ? position : 2 * length - 2 - position;
}

static int zero_outside(int position, int length) {
    return position < length ? position : -1;
}

static uint32_t *step_plainly(const uint32_t *u, edge_rule *rule, int length) {
    uint32_t *r = host_memory(LENGTH, sizeof *r);
    for (int x = 0; x < LENGTH; x++) {
        int left = rule(x - 1, length), right = rule(x + 1, length);
        r[x] = 3 * (left < 0 ? 0 : u[left]) + 5 * u[x] + 7 * (right < 0 ? 0 : u[right]);
    }
    return r;
}

/* Two steps in place, whose kernels are told that the line has this length. */
static void check_steps(const char *first, edge_rule *first_rule, const char *second,
                        edge_rule *second_rule, int length, int launches) {
    uint32_t *start = noise(LENGTH);
    br_stream *u = new_stream(SHAPED("uint", LENGTH), start);
    int64_t before = stats().launches;
    CALL(first, I(length), S(u), S(u));
    CALL(second, I(length), S(u), S(u));
    const uint32_t *expected =
        step_plainly(step_plainly(start, first_rule, length), second_rule, length);
    if (memcmp(elements(u), expected, LENGTH * sizeof *expected) != 0)
        FAIL("%s and %s give wrong elements", first, second);
    if (stats().launches - before != launches)
        FAIL("%s and %s take %d launches", first, second, (int)(stats().launches - before));
}

TEST(every_spelling_of_an_edge_fuses) {
    static const struct {
        const char *kernel;
        edge_rule *rule;
    } spellings[] = {{"clamped_implicitly", clamped}, {"clamped_by_min_and_max", clamped},
                     {"clamped_by_guards", clamped},  {"clamped_by_index", clamped},
                     {"clamped_in_floats", clamped},  {"wrapped_by_remainder", wrapped},
                     {"wrapped_twice_over", wrapped}, {"wrapped_by_choice", wrapped},
                     {"wrapped_by_guards", wrapped},  {"wrapped_by_mask", wrapped},
                     {"wrapped_by_helper", wrapped},  {"mirrored", mirrored},
                     {"zero_outside", zero_outside},  {"directions_in_a_table", wrapped},
                     {"counted_in_floats", clamped}};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(spellings); i++)
        check_steps(spellings[i].kernel, spellings[i].rule, spellings[i].kernel, spellings[i].rule,
                    LENGTH, 1);
}

TEST(edges_that_stay_inside_go_with_any_other) {
    FRESH_CONTEXT();
    check_steps("mirrored", mirrored, "wrapped_by_choice", wrapped, LENGTH, 1);
    check_steps("wrapped_by_mask", wrapped, "zero_outside", zero_outside, LENGTH, 1);
    check_steps("clamped_implicitly", clamped, "wrapped_by_choice", wrapped, LENGTH, 2);
}

TEST(a_remainder_wraps_only_at_the_streams_own_length) {
    FRESH_CONTEXT();
    const char *kernel = "wrapped_by_remainder";
    check_steps(kernel, wrapped, kernel, wrapped, LENGTH, 1);
    check_steps(kernel, wrapped, kernel, wrapped, LENGTH - 100, 2);
    check_steps(kernel, wrapped, kernel, wrapped, LENGTH, 1);
}

static uint32_t *sum_windows(const uint32_t *u, int radius) {
    uint32_t *r = host_memory(LENGTH, sizeof *r);
    for (int x = 0; x < LENGTH; x++)
        for (int i = clamped(x - radius, LENGTH); i <= clamped(x + radius, LENGTH); i++)
            r[x] = 3 * r[x] + u[i];
    return r;
}

TEST(a_radius_may_be_a_constant_up_to_the_limit) {
    static const int radii[] = {1, 3, 1, 17};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(radii); i++) {
        uint32_t *start = noise(LENGTH);
        br_stream *u = new_stream(SHAPED("uint", LENGTH), start);
        int64_t before = stats().launches;
        CALL("window_sum", I(LENGTH), I(2), S(u), S(u));
        CALL("window_sum", I(LENGTH), I(radii[i]), S(u), S(u));
        CHECK_BYTES(u, sum_windows(sum_windows(start, 2), radii[i]), LENGTH * sizeof *start);
        CHECK_EQUAL(stats().launches - before, radii[i] <= 16 ? 1 : 2);
    }
}

/* It might never end on the rubbish at a tile's rim. */
TEST(a_loop_that_depends_on_data_runs_by_itself) {
    FRESH_CONTEXT();
    br_stream *u = new_stream(SHAPED("uint", 4), (uint32_t[]){1, 1 << 16, 1 << 8, 1 << 4});
    CALL("halvings", S(u), S(u));
    CALL("halvings", S(u), S(u));
    CHECK_HOLDS(u, uint32_t, 3, 2, 2, 2);
    CHECK_EQUAL(stats().launches, 2);
}
