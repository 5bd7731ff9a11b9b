/* plain.c: the pipeline of edges.br in plain C, one loop for each kernel call. */
#include "edges.h"

#include <math.h>

typedef struct plane {
    long width, height;
    float *values;
} plane;

static long clamp(long index, long extent) {
    return index < 0 ? 0 : index < extent ? index : extent - 1;
}

static float at(plane image, long y, long x) {
    return image.values[clamp(y, image.height) * image.width + clamp(x, image.width)];
}

static void to_grey(const unsigned char *rgba, plane grey) {
    for (long i = 0; i < grey.width * grey.height; i++) {
        const unsigned char *colour = &rgba[4 * i];
        float luma = 0.299f * colour[0] + 0.587f * colour[1] + 0.114f * colour[2];
        grey.values[i] = 128 + (luma - 128) * (colour[3] / 255.0f);
    }
}

static void blur(int dx, int dy, plane image, plane blurred) {
    for (long y = 0; y < image.height; y++)
        for (long x = 0; x < image.width; x++) {
            float near = at(image, y - dy, x - dx) + at(image, y + dy, x + dx);
            float far = at(image, y - 2 * dy, x - 2 * dx) + at(image, y + 2 * dy, x + 2 * dx);
            blurred.values[y * image.width + x] = (6 * at(image, y, x) + 4 * near + far) / 16;
        }
}

static void sobel(plane image, plane slope) {
    for (long y = 0; y < image.height; y++)
        for (long x = 0; x < image.width; x++) {
            float left =
                at(image, y - 1, x - 1) + 2 * at(image, y, x - 1) + at(image, y + 1, x - 1);
            float right =
                at(image, y - 1, x + 1) + 2 * at(image, y, x + 1) + at(image, y + 1, x + 1);
            float above =
                at(image, y - 1, x - 1) + 2 * at(image, y - 1, x) + at(image, y - 1, x + 1);
            float below =
                at(image, y + 1, x - 1) + 2 * at(image, y + 1, x) + at(image, y + 1, x + 1);
            float dx = right - left, dy = below - above;
            slope.values[y * image.width + x] = sqrtf(dx * dx + dy * dy);
        }
}

void plain_edges(int width, int height, const unsigned char *rgba, unsigned char *edges,
                 float *scratch) {
    long pixels = (long)width * height;
    plane a = {width, height, scratch}, b = {width, height, scratch + pixels};
    to_grey(rgba, a);
    blur(1, 0, a, b);
    blur(0, 1, b, a);
    sobel(a, b);

    float peak = 0;
    for (long i = 0; i < pixels; i++)
        peak = b.values[i] > peak ? b.values[i] : peak;
    float scale = edge_scale(peak);
    for (long i = 0; i < pixels; i++) {
        float level = b.values[i] * scale + 0.5f;
        edges[i] = (unsigned char)(level < 255 ? level : 255);
    }
}
