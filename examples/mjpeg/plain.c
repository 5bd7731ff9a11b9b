/* plain.c: colour, cosine transform and quantisation in plain C, a block at a time. */
#include "jpeg.h"

#include <math.h>

typedef float block[8][8];

/* What BT.709's Cb and Cr add to each of BT.601's Y, Cb and Cr, by way of red, green and blue. */
static void derive_mixture(float mixture[3][2]) {
    for (int from = 0; from < 2; from++) {
        double blue = from == 0 ? 2 * (1 - 0.0722) : 0, red = from == 1 ? 2 * (1 - 0.2126) : 0;
        double green = -(0.2126 * red + 0.0722 * blue) / 0.7152;
        double luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        mixture[0][from] = (float)luma;
        mixture[1][from] = (float)((blue - luma) / 1.772 - (from == 0));
        mixture[2][from] = (float)((red - luma) / 1.402 - (from == 1));
    }
}

/* Adds `weight` times the levels of a component, at the places of a block of component `to`. */
static void add_levels(const video *v, int from, int to, int top, int left, float weight,
                       block levels) {
    const plane *p = &v->planes[from];
    float unit = (float)(1 << (v->bits - 8));
    float span = v->has_full_range ? 256 * unit - 1 : (from ? 224.0f : 219.0f) * unit;
    float zero = unit * (from ? 128.0f : v->has_full_range ? 0.0f : 16.0f);
    float gain = weight * 255 / span;
    int across = from && !to ? v->across : 1, down = from && !to ? v->down : 1;
    for (int y = 0; y < 8; y++) {
        long row = (top + y) / down < p->height ? (top + y) / down : p->height - 1;
        const uint16_t *samples = p->samples + row * p->width;
        if (across == 1 && left + 8 <= p->width)
            for (int x = 0; x < 8; x++)
                levels[y][x] += gain * ((float)samples[left + x] - zero);
        else
            for (int x = 0; x < 8; x++) {
                int column = (left + x) / across < p->width ? (left + x) / across : p->width - 1;
                levels[y][x] += gain * ((float)samples[column] - zero);
            }
    }
}

static void multiply(block a, block b, block product) {
    for (int y = 0; y < 8; y++) {
        float row[8] = {0};
        for (int k = 0; k < 8; k++)
#pragma GCC unroll 1
            for (int x = 0; x < 8; x++)
                row[x] += a[y][k] * b[k][x];
        for (int x = 0; x < 8; x++)
            product[y][x] = row[x];
    }
}

static void centre_and_limit(block levels, float centre) {
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) {
            float level = levels[y][x] - centre;
            level = level < -128 ? -128 : level;
            levels[y][x] = level > 127 ? 127 : level;
        }
}

static void quantise(block coefficients, const int steps[8][8], coded_block *result) {
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) {
            float quotient = coefficients[y][x] / (float)steps[y][x];
            result->of[y][x] = (short)(quotient + copysignf(0.5f, quotient));
        }
}

void plain_transform(const video *v, const settings *s, spectrum result[3]) {
    block cosines, transposed;
    float mixture[3][2];
    derive_mixture(mixture);
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            cosines[u][x] = transposed[x][u] =
                (float)(sqrt(u ? 0.25 : 0.125) * cos((2 * x + 1) * u * M_PI / 16));
    for (int c = 0; c < 3; c++)
        for (int top = 0; top < 8 * result[c].rows; top += 8)
            for (int left = 0; left < 8 * result[c].columns; left += 8) {
                block levels = {{0}}, half;
                add_levels(v, c, c, top, left, 1, levels);
                for (int from = 1; s->is_bt709 && from < 3; from++)
                    add_levels(v, from, c, top, left, mixture[c][from - 1], levels);
                centre_and_limit(levels, c ? 0 : 128);
                multiply(cosines, levels, half);
                multiply(half, transposed, levels);
                quantise(levels, s->steps[c > 0],
                         &result[c].blocks[top / 8L * result[c].columns + left / 8]);
            }
}
