/* cells.h: what one cell does in each stencil, for the plain C and CUDA peers. */
#ifndef BENCH_CELLS_H
#define BENCH_CELLS_H

#include "../gathers.h"
#include "formulas.h"

typedef unsigned char byte;

enum { MAX_REACH = 2 }; /* of these stencils */

/* Where the neighbouring rows start is known beforehand, so that C can make a row vector code. */
typedef struct cell {
    int x, y, width, height;
    int clamped_rows[2 * MAX_REACH + 1], wrapped_rows[3], layer_before, layer_after;
    bool is_inner; /* known to be MAX_REACH from the ends of its row */
} cell;

FORMULA int clamp_index(int i, int extent) {
    int low = i < 0 ? 0 : i;
    return low < extent - 1 ? low : extent - 1;
}

FORMULA int wrap_index(int i, int extent) {
    return i < 0 ? i + extent : i >= extent ? i - extent : i;
}

FORMULA cell row_of_cells(int y, int z, int width, int height, int depth) {
    cell c = {.y = y, .width = width, .height = height};
    for (int dy = -MAX_REACH; dy <= MAX_REACH; dy++)
        c.clamped_rows[MAX_REACH + dy] =
            (z * height + (dy ? clamp_index(y + dy, height) : y)) * width;
    for (int dy = -1; dy <= 1; dy++)
        c.wrapped_rows[1 + dy] = (dy ? wrap_index(y + dy, height) : y) * width;
    c.layer_before = (clamp_index(z - 1, depth) * height + y) * width;
    c.layer_after = (clamp_index(z + 1, depth) * height + y) * width;
    return c;
}

FORMULA cell in_row(cell c, int x, bool is_inner) {
    c.x = x;
    c.is_inner = is_inner;
    return c;
}

FORMULA int clamped(cell c, int dy, int dx) {
    int x = c.is_inner || !dx ? c.x + dx : clamp_index(c.x + dx, c.width);
    return c.clamped_rows[MAX_REACH + dy] + x;
}

FORMULA int wrapped(cell c, int dy, int dx) {
    int x = c.is_inner || !dx ? c.x + dx : wrap_index(c.x + dx, c.width);
    return c.wrapped_rows[1 + dy] + x;
}

FORMULA int here(cell c) {
    return clamped(c, 0, 0);
}

FORMULA float around(cell c, const float *u) {
    return u[clamped(c, -1, 0)] + u[clamped(c, 1, 0)] + u[clamped(c, 0, -1)] + u[clamped(c, 0, 1)];
}

FORMULA void heat(cell c, const float *u, float *next) {
    next[here(c)] = u[here(c)] + 0.2f * (around(c, u) - 4 * u[here(c)]);
}

FORMULA void heat_3d(cell c, const float *u, float *next) {
    float total = u[c.layer_before + c.x] + u[c.layer_after + c.x] + around(c, u);
    next[here(c)] = u[here(c)] + 0.1f * (total - 6 * u[here(c)]);
}

FORMULA void wave(cell c, const float *u, float *v, float *next) {
    float height = u[here(c)], speed = v[here(c)] + 2.0f * (around(c, u) - 4 * height);
    v[here(c)] = speed;
    next[here(c)] = height + 0.1f * speed;
}

FORMULA void lowest_bit(cell c, const byte *bytes, byte *bits) {
    bits[here(c)] = bytes[here(c)] & 1;
}

FORMULA byte live_in_row(cell c, int dy, const byte *board) {
    return board[wrapped(c, dy, -1)] + board[wrapped(c, dy, 0)] + board[wrapped(c, dy, 1)];
}

FORMULA void life(cell c, const byte *board, byte *next) {
    byte crowd = live_in_row(c, -1, board) + live_in_row(c, 0, board) + live_in_row(c, 1, board);
    next[here(c)] = (crowd == 3) | ((crowd == 4) & board[here(c)]);
}

FORMULA void to_grey(cell c, const int *pixels, float *grey) {
    int pixel = pixels[here(c)];
    float red = pixel & 255, green = pixel >> 8 & 255, blue = pixel >> 16 & 255;
    grey[here(c)] = 0.299f * red + 0.587f * green + 0.114f * blue;
}

FORMULA float blur(cell c, int dy, int dx, const float *g) {
    float far = g[clamped(c, -2 * dy, -2 * dx)] + g[clamped(c, 2 * dy, 2 * dx)];
    float near = g[clamped(c, -dy, -dx)] + g[clamped(c, dy, dx)];
    return (far + 4 * near + 6 * g[here(c)]) * 0.0625f;
}

FORMULA void blur_x(cell c, const float *g, float *r) {
    r[here(c)] = blur(c, 0, 1, g);
}

FORMULA void blur_y(cell c, const float *g, float *r) {
    r[here(c)] = blur(c, 1, 0, g);
}

FORMULA void gradient(cell c, const float *g, float *r) {
    float falling = g[clamped(c, 1, 1)] - g[clamped(c, -1, -1)];
    float rising = g[clamped(c, -1, 1)] - g[clamped(c, 1, -1)];
    float across = falling + rising + 2 * (g[clamped(c, 0, 1)] - g[clamped(c, 0, -1)]);
    float down = falling - rising + 2 * (g[clamped(c, 1, 0)] - g[clamped(c, -1, 0)]);
    r[here(c)] = sqrtf(across * across + down * down);
}

FORMULA void threshold(cell c, const float *slope, byte *edges) {
    edges[here(c)] = slope[here(c)] > EDGE_THRESHOLD ? 255 : 0;
}

FORMULA void copy(cell c, const float *from, float *to) {
    to[here(c)] = from[here(c)];
}

#endif
