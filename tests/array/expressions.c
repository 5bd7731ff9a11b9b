/* expressions.c: seeded random programs of array operations, against plain C, bit for bit.
 *
 * TEST_SEEDS is a seed or a range, such as 1-500. Results replace variables, so operands die and
 * their memory is reused, and most are first read many steps later, so steps fuse. */
#include "pairs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VARIABLES = 5, STEPS = 24, MOST_PAIRS = 16 };

static uint64_t seed, state;
static pair variables[VARIABLES], pairs[MOST_PAIRS];
static int pair_count;
static char history[STEPS * 64];

int64_t roll(int64_t count) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(state >> 33) % count;
}

pair *new_pair(void) {
    CHECK(pair_count < MOST_PAIRS);
    return &pairs[pair_count++];
}

static long double random_element(type t) {
    static const double reals[] = {-0.0, NAN, INFINITY, -INFINITY, 0.1, 3e9, -1e19, 2.5};
    if (roll(8) > 0)
        return convert(t >= FLOAT ? (roll(41) - 20) / 4.0 : (double)roll(13) - 4, t, t);
    if (t >= FLOAT)
        return convert(reals[roll(BR_COUNTOF(reals))], t, t);
    return convert(roll(2) ? INFINITY : -INFINITY, DOUBLE, t);
}

pair *random_pair(type t, shape s) {
    static uint64_t data[MOST_ELEMENTS];
    pair *made = new_pair();
    made->twin = (plain){t, s};
    for (int64_t i = 0; i < count_of(s); i++)
        store(data, t, i, made->twin.at[i] = random_element(t));
    made->array = br_array_upload(context, type_names[t], s.rank, s.extent, data);
    return made;
}

shape random_shape(void) {
    static const int64_t extents[] = {1, 1, 2, 2, 3, 3, 4, 5, 7, 16, 17, 33, 70, 300};
    shape s = {roll(12) ? 1 + (int)roll(BR_MAX_RANK) : 0};
    for (int axis = 0; axis < s.rank; axis++)
        s.extent[axis] = extents[roll(BR_COUNTOF(extents))];
    if (count_of(s) > MOST_ELEMENTS / 2)
        return random_shape();
    if (s.rank > 0 && roll(25) == 0)
        s.extent[roll(s.rank)] = 0;
    return s;
}

pair *any_pair(void) {
    return &variables[roll(VARIABLES)];
}

static bool fits(shape from, shape to) {
    for (int axis = 0; axis < from.rank && from.rank <= to.rank; axis++)
        if (from.extent[axis] != 1 && from.extent[axis] != to.extent[axis + to.rank - from.rank])
            return false;
    return from.rank <= to.rank;
}

pair *fitting_pair(shape s) {
    for (int attempt = 0; attempt < 4; attempt++) {
        pair *known = any_pair();
        if (fits(known->twin.shape, s))
            return known;
    }
    shape own = {roll(2) ? s.rank : (int)roll(s.rank + 1)};
    for (int axis = 0; axis < own.rank; axis++)
        own.extent[axis] = roll(4) ? s.extent[axis + s.rank - own.rank] : 1;
    return random_pair((type)roll(TYPES), own);
}

#define EXPECT(condition, format, ...)                                                             \
    ((condition) ? (void)0                                                                         \
                 : FAIL("seed %" PRIu64 ":\n%sv%d " format, seed, history, variable, __VA_ARGS__))

static void compare(int variable) {
    static uint64_t data[MOST_ELEMENTS];
    br_array *a = variables[variable].array;
    const plain *twin = &variables[variable].twin;
    EXPECT(br_array_download(a, data, br_array_bytes(a)) == BR_OK, "failed: %s", br_last_error());
    for (int64_t i = 0; i < count_of(twin->shape); i++) {
        long double got = load(data, twin->type, i), expected = twin->at[i];
        EXPECT(isnan(got) ? isnan(expected)
                          : got == expected && !signbit(got) == !signbit(expected),
               "has %.20Lg at %" PRId64 ", not %.20Lg", got, i, expected);
    }
}

static void assign(int variable, const pair *value) {
    br_array *a = variables[variable].array;
    const plain *twin = &value->twin;
    EXPECT(br_array_assign(a, value->array) == BR_OK, "failed: %s", br_last_error());
    EXPECT(strcmp(br_array_type(a), type_names[twin->type]) == 0, "holds %s, not %s",
           br_array_type(a), type_names[twin->type]);
    EXPECT(br_array_rank(a) == twin->shape.rank, "has rank %d", br_array_rank(a));
    for (int axis = 0; axis < twin->shape.rank; axis++)
        EXPECT(br_array_extent(a, axis) == twin->shape.extent[axis], "differs on axis %d", axis);
    variables[variable].twin = *twin;
}

static void take_step(void) {
    int source = (int)roll(VARIABLES), target = roll(2) ? source : (int)roll(VARIABLES);
    const step *chosen = &steps[roll(step_count)];
    br_scope_begin();
    pair_count = 0;
    pair *result = chosen->apply(&variables[source]);
    if (result) {
        sprintf(history + strlen(history), "v%d = %s(v%d)\n", target, chosen->name, source);
        assign(target, result);
    }
    br_scope_end(NULL);
    if (roll(5) == 0)
        compare(target);
}

static void run_program(void) {
    state = seed * 0x9E3779B97F4A7C15U;
    *history = 0;
    br_scope_begin();
    for (int i = 0; i < VARIABLES; i++) {
        pair_count = 0;
        type t = (type)roll(TYPES);
        variables[i] = *random_pair(t, i > 0 && roll(2) ? variables[0].twin.shape : random_shape());
    }
    for (int i = 0; i < STEPS; i++)
        take_step();
    for (int i = 0; i < VARIABLES; i++)
        compare(i);
    br_scope_end(NULL);
}

TEST(random_expressions_equal_plain_c) {
    const char *seeds = getenv("TEST_SEEDS");
    char *rest = NULL;
    uint64_t first = seeds ? strtoull(seeds, &rest, 10) : 1;
    uint64_t last = rest && *rest == '-' ? strtoull(rest + 1, NULL, 10) : first;
    FRESH_CONTEXT();
    for (seed = first; seed <= last; seed++)
        run_program();
}
