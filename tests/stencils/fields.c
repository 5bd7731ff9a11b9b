/* fields.c: loops of stencils in two and three dimensions, against plain C. */
#include "noise.h"

static void check_fused(void) {
    CHECK(stats().launches < stats().calls);
}

TEST(steps_with_a_changing_constant) {
    enum { HEIGHT = 23, WIDTH = 1101, STEPS = 5 };
    FRESH_CONTEXT();
    uint32_t *expected = noise(HEIGHT * WIDTH);
    br_stream *u = new_stream(SHAPED("uint", HEIGHT, WIDTH), expected);
    for (int step = 0; step < STEPS; step++)
        CALL("mix", I(step), S(u), S(u));
    mix_plainly(expected, HEIGHT, WIDTH, 0, STEPS);
    CHECK_BYTES(u, expected, sizeof(uint32_t[HEIGHT][WIDTH]));
    check_fused();
}

/* It moves one cell down and to the right in four generations. */
TEST(a_glider_crosses_the_corner_of_a_torus) {
    enum { HEIGHT = 14, WIDTH = 63, MOVES = 3 };
    static const int glider[][2] = {{0, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}};
    FRESH_CONTEXT();
    uint8_t start[HEIGHT][WIDTH] = {0}, expected[HEIGHT][WIDTH] = {0};
    for (size_t i = 0; i < BR_COUNTOF(glider); i++) {
        int y = HEIGHT - 3 + glider[i][0], x = WIDTH - 3 + glider[i][1];
        start[y][x] = expected[(y + MOVES) % HEIGHT][(x + MOVES) % WIDTH] = 1;
    }
    br_stream *board = new_stream(SHAPED("uchar", HEIGHT, WIDTH), start);
    for (int generation = 0; generation < 4 * MOVES; generation++)
        CALL("life", I(HEIGHT), I(WIDTH), S(board), S(board));
    CHECK_BYTES(board, expected, sizeof expected);
    check_fused();
}

enum { DEPTH = 9, HEIGHT = 35, WIDTH = 70, COUNT = DEPTH * HEIGHT * WIDTH };

static uint32_t at(const uint32_t *u, int z, int y, int x) {
    return u[(clamped(z, DEPTH) * HEIGHT + clamped(y, HEIGHT)) * WIDTH + (x + WIDTH) % WIDTH];
}

static uint32_t *leap_plainly(const uint32_t *u, uint16_t *v) {
    uint32_t *next = host_memory(COUNT, sizeof *next);
    for (int i = 0; i < COUNT; i++) {
        int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
        v[i] += at(u, z - 1, y, x) + 3 * at(u, z + 1, y - 1, x) + 5 * at(u, z, y + 1, x + 1);
        next[i] = at(u, z, y, x - 2) + 7 * v[i] + (uint32_t)y;
    }
    return next;
}

TEST(two_fields_in_three_dimensions) {
    FRESH_CONTEXT();
    uint32_t *expected_u = noise(COUNT);
    uint16_t *expected_v = host_memory(COUNT, sizeof *expected_v);
    br_stream *u = new_stream(SHAPED("uint", DEPTH, HEIGHT, WIDTH), expected_u);
    br_stream *v = new_stream(SHAPED("ushort", DEPTH, HEIGHT, WIDTH), NULL);
    for (int step = 0; step < 4; step++) {
        CALL("leap", I(WIDTH), S(u), S(v), S(u), S(v));
        expected_u = leap_plainly(expected_u, expected_v);
    }
    CHECK_BYTES(u, expected_u, COUNT * sizeof *expected_u);
    CHECK_BYTES(v, expected_v, COUNT * sizeof *expected_v);
    check_fused();
}
