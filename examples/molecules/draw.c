/* draw.c: the atoms as shaded balls, seen from above a corner. */
#include "atoms.h"

#include "program.h"
#include "write_png.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 640 };

/* Right, down, and towards the eye. */
static float3 view(float3 p) {
    float right = 0.866f * p.x - 0.5f * p.z, front = 0.5f * p.x + 0.866f * p.z;
    return (float3){right, 0.342f * front - 0.94f * p.y, 0.94f * front + 0.342f * p.y};
}

static void draw_ball(float3 centre, float radius, const unsigned char *colour, float *depths,
                      unsigned char *pixels) {
    for (int y = (int)fmaxf(centre.y - radius, 0); y < fminf(centre.y + radius, SIDE); y++)
        for (int x = (int)fmaxf(centre.x - radius, 0); x < fminf(centre.x + radius, SIDE); x++) {
            float u = (x - centre.x) / radius, v = (y - centre.y) / radius;
            float w = sqrtf(1 - u * u - v * v), depth = centre.z + radius * w;
            if (!(depth > depths[y * SIDE + x])) /* Outside the ball it is NaN. */
                continue;
            depths[y * SIDE + x] = depth;
            float light = 0.25f + 0.75f * fmaxf(0, 0.8f * w - 0.4f * (u + v));
            for (int channel = 0; channel < 3; channel++)
                pixels[3 * (y * SIDE + x) + channel] = (unsigned char)(light * colour[channel]);
        }
}

void draw(const char *path, const cluster *c) {
    /* The frame follows the mean square, so that one stray atom does not shrink the rest. */
    double x = 0, y = 0, squares = 0;
    for (int i = 0; i < c->count; i++) {
        float3 p = view(c->atoms[i].at);
        x += (double)p.x / c->count;
        y += (double)p.y / c->count;
        squares += ((double)p.x * p.x + (double)p.y * p.y) / c->count;
    }
    float scale = (float)(SIDE / (4 * sqrt(fmax(squares - x * x - y * y, 0)) + 8));
    float *depths = allocate(SIDE * SIDE, sizeof(float));
    unsigned char *pixels = allocate(SIDE * SIDE, 3);
    for (int i = 0; i < SIDE * SIDE; i++)
        depths[i] = -INFINITY;
    for (const atom *a = c->atoms; a < c->atoms + c->count; a++) {
        float3 p = view(a->at);
        float3 centre = {SIDE / 2.0f + scale * (p.x - (float)x),
                         SIDE / 2.0f + scale * (p.y - (float)y), scale * p.z};
        if (fabsf(centre.x) < 2 * SIDE && fabsf(centre.y) < 2 * SIDE)
            draw_ball(centre, 0.8f * scale * a->radius, elements[a->element].colour, depths,
                      pixels);
    }
    write_png(path, SIDE, SIDE, 3, pixels);
    free(depths);
    free(pixels);
}
