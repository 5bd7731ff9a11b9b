/* plain.c: the reference. It takes each spring once, and adds its force to both ends. */
#include "cloth.h"

#include "program.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>

typedef struct spring {
    int across, down;
    float span, weight;
} spring;

enum { KINDS = 6 };
static const spring kinds[KINDS] = {{1, 0, 1, 1},           {0, 1, 1, 1},     {1, 1, M_SQRT2, 0.5f},
                                    {-1, 1, M_SQRT2, 0.5f}, {2, 0, 2, 0.25f}, {0, 2, 2, 0.25f}};

static float3 plus(float3 a, float factor, float3 b) {
    return (float3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static void add_springs(fabric f, spring s, const point *restrict points, float3 *restrict forces) {
    int first = s.across < 0 ? -s.across : 0;
    int end = s.across > 0 ? f.side - s.across : f.side;
    for (int y = 0; y + s.down < f.side; y++)
        for (int x = first; x < end; x++) {
            int i = y * f.side + x, j = i + s.down * f.side + s.across;
            float3 d = plus(points[j].at, -1, points[i].at);
            float length = sqrtf(dot(d, d) + 1e-20f), inverse = 1 / length;
            float rate = dot(plus(points[j].velocity, -1, points[i].velocity), d) * inverse;
            float tension =
                s.weight * (f.stiffness * (length - s.span * f.spacing) + f.damping * rate);
            forces[i] = plus(forces[i], tension * inverse, d);
            forces[j] = plus(forces[j], -tension * inverse, d);
        }
}

void plain_advance(fabric f, point *points, long steps) {
    int count = f.side * f.side;
    float3 *forces = allocate(count, sizeof(float3));
    for (long step = 0; step < steps; step++) {
        show_progress("plain C", step + 1, steps);
        for (int kind = 0; kind < KINDS; kind++)
            add_springs(f, kinds[kind], points, forces);
        for (int i = 0; i < count; i++) {
            point *p = &points[i];
            float3 force = plus(forces[i], -AIR_DRAG, p->velocity);
            force.y -= GRAVITY;
            if (dot(p->at, p->at) < BALL_RADIUS * BALL_RADIUS) {
                float distance = sqrtf(dot(p->at, p->at)), depth = BALL_RADIUS - distance;
                force = plus(force, f.stiffness * depth / distance, p->at);
                force = plus(force, -fminf(f.friction * depth, f.damping), p->velocity);
            }
            p->velocity = plus(p->velocity, f.dt, force);
            p->at = plus(p->at, f.dt, p->velocity);
            forces[i] = (float3){0};
        }
    }
    free(forces);
}

double plain_energy(fabric f, const point *points) {
    double total = 0;
    for (int i = 0; i < f.side * f.side; i++) {
        point p = points[i];
        double depth = fmax(BALL_RADIUS - sqrtf(dot(p.at, p.at)), 0);
        total +=
            dot(p.velocity, p.velocity) / 2 + GRAVITY * p.at.y + f.stiffness * depth * depth / 2;
        for (const spring *s = kinds; s < kinds + KINDS; s++) {
            int x = i % f.side + s->across, y = i / f.side + s->down;
            if (x < 0 || x >= f.side || y >= f.side)
                continue;
            float3 d = plus(points[y * f.side + x].at, -1, p.at);
            double stretch = sqrtf(dot(d, d)) - s->span * f.spacing;
            total += s->weight * f.stiffness * stretch * stretch / 2;
        }
    }
    return total / (f.side * f.side);
}
