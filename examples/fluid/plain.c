/* plain.c: the reference. Each direction has a plane of its own, so that the compiler can use
 * vectors, and a border of copies stands for the far sides. */
#include "fluid.h"

#include "program.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { REST, E, S, W, N, SE, SW, NW, NE };

static void wrap_borders(long width, long height, float *plane) {
    long pitch = width + 2;
    for (float *row = plane + pitch; row <= plane + height * pitch; row += pitch) {
        row[0] = row[width];
        row[width + 1] = row[1];
    }
    memcpy(plane, plane + height * pitch, pitch * sizeof(float));
    memcpy(plane + (height + 1) * pitch, plane + pitch, pitch * sizeof(float));
}

static void update_row(long width, long area, float omega, const float *restrict from,
                       float *restrict to) {
    long down = width + 2;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (long x = 0; x < width; x++) {
        const float *in = from + x;
        float rest = in[0], e = in[E * area - 1], w = in[W * area + 1];
        float s = in[S * area - down], n = in[N * area + down];
        float se = in[SE * area - down - 1], sw = in[SW * area - down + 1];
        float nw = in[NW * area + down + 1], ne = in[NE * area + down - 1];
        float extra = rest + e + w + s + n + se + sw + nw + ne, density = 1 + extra;
        float jx = e - w + se - sw + ne - nw, jy = s - n + se - ne + sw - nw;
        float half = 4.5f / density, base = extra - half * (jx * jx + jy * jy) / 3;
        float keep = 1 - omega, side = omega / 9, corner = omega / 36;
        float sum = jx + jy, difference = jx - jy;
        float *out = to + x;
        out[0] = keep * rest + 4 * side * base;
        out[E * area] = keep * e + side * (base + half * jx * jx + 3 * jx);
        out[W * area] = keep * w + side * (base + half * jx * jx - 3 * jx);
        out[S * area] = keep * s + side * (base + half * jy * jy + 3 * jy);
        out[N * area] = keep * n + side * (base + half * jy * jy - 3 * jy);
        out[SE * area] = keep * se + corner * (base + half * sum * sum + 3 * sum);
        out[NW * area] = keep * nw + corner * (base + half * sum * sum - 3 * sum);
        out[NE * area] =
            keep * ne + corner * (base + half * difference * difference + 3 * difference);
        out[SW * area] =
            keep * sw + corner * (base + half * difference * difference - 3 * difference);
    }
}

void plain_advance(int width, int height, float viscosity, cell *cells, long steps) {
    long pitch = width + 2, area = pitch * (height + 2);
    float *planes[2] = {allocate(area, sizeof(cell)), allocate(area, sizeof(cell))};
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            for (int i = 0; i < DIRECTIONS; i++)
                planes[0][i * area + (y + 1) * pitch + x + 1] = cells[y * width + x].f[i];
    for (long step = 0; step < steps; step++) {
        show_progress("plain C", step + 1, steps);
        float *from = planes[step % 2], *to = planes[1 - step % 2];
        for (int i = 0; i < DIRECTIONS; i++)
            wrap_borders(width, height, from + i * area);
        for (long y = 1; y <= height; y++)
            update_row(width, area, 2 / (6 * viscosity + 1), from + y * pitch + 1,
                       to + y * pitch + 1);
    }
    for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
            for (int i = 0; i < DIRECTIONS; i++)
                cells[y * width + x].f[i] = planes[steps % 2][i * area + (y + 1) * pitch + x + 1];
    free(planes[0]);
    free(planes[1]);
}
