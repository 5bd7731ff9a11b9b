/* fields.c: loops of stencils in two and three dimensions, against plain C. */
#include "data.h"

static void check_fused(void) {
    CHECK(stats().launches < stats().calls);
}

static void mix_plainly(uint32_t *u, int height, int width, int steps) {
    uint32_t *old = host_memory((int64_t)height * width, sizeof *old);
    for (int step = 0; step < steps; step++) {
        memcpy(old, u, (size_t)height * (size_t)width * sizeof *old);
        for (int y = 0; y < height; y++) {
            const uint32_t *row = old + y * width;
            for (int x = 0; x < width; x++)
                u[y * width + x] = 3 * old[clamped(y - 1, height) * width + x] +
                                   5 * row[clamped(x - 1, width)] + 7 * row[x] +
                                   11 * row[clamped(x + 1, width)] +
                                   13 * old[clamped(y + 1, height) * width + x] + (uint32_t)step;
        }
    }
}

TEST(steps_with_a_changing_constant) {
    enum { HEIGHT = 23, WIDTH = 1101, STEPS = 5 };
    FRESH_CONTEXT();
    uint32_t *expected = noise(HEIGHT * WIDTH);
    br_stream *u = new_stream(SHAPED("uint", HEIGHT, WIDTH), expected);
    for (int step = 0; step < STEPS; step++)
        CALL("mix", I(step), S(u), S(u));
    mix_plainly(expected, HEIGHT, WIDTH, STEPS);
    CHECK_BYTES(u, expected, sizeof(uint32_t[HEIGHT][WIDTH]));
    check_fused();
}

TEST(a_glider_crosses_the_corner_of_a_torus) {
    enum { HEIGHT = 14, WIDTH = 63, MOVES = 3 };
    FRESH_CONTEXT();
    br_stream *board = new_stream(SHAPED("uchar", HEIGHT, WIDTH), glider_after(0, HEIGHT, WIDTH));
    for (int generation = 0; generation < 4 * MOVES; generation++)
        CALL("life", I(HEIGHT), I(WIDTH), S(board), S(board));
    CHECK_BYTES(board, glider_after(MOVES, HEIGHT, WIDTH), HEIGHT * WIDTH);
    check_fused();
}

TEST(the_first_row_stands_for_the_one_above_it) {
    enum { ROWS = 5, COLUMNS = 40 };
    FRESH_CONTEXT();
    uint32_t *start = noise(ROWS * COLUMNS), expected[ROWS][COLUMNS];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            expected[y][x] = start[clamped(y - 2, ROWS) * COLUMNS + clamped(x + 6, COLUMNS)];
    br_stream *u = new_stream(SHAPED("uint", ROWS, COLUMNS), start);
    CALL("from_above_right", S(u), S(u));
    CALL("from_above_right", S(u), S(u));
    CHECK_BYTES(u, expected, sizeof expected);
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
