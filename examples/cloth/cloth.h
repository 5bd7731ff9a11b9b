/* cloth.h: a square of points joined by springs, which falls on a ball at the origin. Units are
 * metres and seconds, y is up, and forces and energies are for a unit mass. */
#ifndef CLOTH_H
#define CLOTH_H

#include <brook/vectors.h>

#define GRAVITY 9.81f
#define AIR_DRAG 1.5f
#define BALL_RADIUS 0.5f

/* A spring to a point 1 away has the full stiffness and damping, a diagonal one half of them, and
 * one to a point 2 away a quarter. The ball pushes back with full stiffness, and has friction. */
typedef struct fabric {
    int side; /* in points */
    float spacing, stiffness, damping, friction, dt;
} fabric;

typedef struct point {
    float3 at, velocity;
} point;

/* Both move the points on by semi-implicit Euler steps. */
void brook_advance(fabric f, point *points, long steps);
void plain_advance(fabric f, point *points, long steps);

double plain_energy(fabric f, const point *points); /* the mean over the points */

void draw(const char *path, int side, const point *points);

#endif
