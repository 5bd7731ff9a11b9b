/* plain.c: the reference. It takes each pair once, by Newton's third law. */
#include "molecules.h"

#include "program.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_scaled(float3 *to, float factor, float3 v) {
    to->x += factor * v.x;
    to->y += factor * v.y;
    to->z += factor * v.z;
}

static void find_forces(int count, const atom *restrict atoms, float3 *restrict forces) {
    memset(forces, 0, count * sizeof *forces);
    for (int i = 0; i < count; i++) {
        atom a = atoms[i];
        float3 total = {0};
        for (int j = 0; j < i; j++) {
            const atom *b = &atoms[j];
            float3 d = {a.at.x - b->at.x, a.at.y - b->at.y, a.at.z - b->at.z};
            float per_r2 = 1 / (d.x * d.x + d.y * d.y + d.z * d.z), sigma = a.radius + b->radius;
            float square = sigma * sigma * per_r2, sixth = square * square * square;
            float virial = 24 * a.root_epsilon * b->root_epsilon * sixth * (2 * sixth - 1) +
                           COULOMB * a.charge * b->charge * sqrtf(per_r2);
            add_scaled(&total, virial * per_r2, d);
            add_scaled(&forces[j], -virial * per_r2, d);
        }
        forces[i] = total;
    }
}

void plain_advance(cluster *c, float dt, long steps) {
    float3 *forces = allocate(c->count, sizeof(float3));
    for (long step = 0; step <= steps; step++) {
        show_progress("plain C", step, steps);
        find_forces(c->count, c->atoms, forces);
        float kick = (step > 0) * dt / 2 + (step < steps) * dt / 2;
        for (int i = 0; i < c->count; i++) {
            add_scaled(&c->velocities[i], kick * ACCELERATION / c->atoms[i].mass, forces[i]);
            add_scaled(&c->atoms[i].at, step < steps ? dt : 0, c->velocities[i]);
        }
    }
    free(forces);
}

double plain_potential(const cluster *c) {
    double total = 0;
    for (const atom *a = c->atoms; a < c->atoms + c->count; a++)
        for (const atom *b = c->atoms; b < a; b++) {
            double x = (double)a->at.x - b->at.x, y = (double)a->at.y - b->at.y,
                   z = (double)a->at.z - b->at.z;
            double r = sqrt(x * x + y * y + z * z), ratio = (a->radius + b->radius) / r;
            double sixth = ratio * ratio * ratio * ratio * ratio * ratio;
            if (ratio > 3)
                fail("atoms %td and %td overlap: they are %.3g angstroms apart", b - c->atoms + 1,
                     a - c->atoms + 1, r);
            total += 4 * a->root_epsilon * b->root_epsilon * (sixth * sixth - sixth) +
                     COULOMB * a->charge * b->charge / r;
        }
    return total;
}
