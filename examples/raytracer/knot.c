/* knot.c: the mesh to use when none is given: a tube around a trefoil knot. */
#include "mesh.h"

#include <math.h>

enum { RINGS = 1024, SIDES = 48 };

static corner on_tube(int ring, int side) {
    double t = 2 * M_PI * (ring % RINGS) / RINGS, angle = 2 * M_PI * (side % SIDES) / SIDES;
    double radius = 2 + cos(3 * t), c = cos(2 * t), s = sin(2 * t);
    double centre[] = {radius * c, radius * s, sin(3 * t)};
    /* The knot lies on a torus, whose normal is square to it. */
    double outward[] = {cos(3 * t) * c, cos(3 * t) * s, sin(3 * t)};
    double around[] = {-s, c, 0}, over[] = {-sin(3 * t) * c, -sin(3 * t) * s, cos(3 * t)};
    double normal[3];
    corner result;
    for (int i = 0; i < 3; i++) {
        double across = (3 * around[i] - 2 * radius * over[i]) / hypot(3, 2 * radius);
        normal[i] = cos(angle) * outward[i] + sin(angle) * across;
        result.at[i] = centre[i] + 0.55 * normal[i];
    }
    result.normal = (float3){(float)normal[0], (float)normal[1], (float)normal[2]};
    return result;
}

mesh make_knot(void) {
    mesh m = {0};
    for (int ring = 0; ring < RINGS; ring++)
        for (int side = 0; side < SIDES; side++) {
            corner quad[] = {on_tube(ring, side), on_tube(ring + 1, side),
                             on_tube(ring + 1, side + 1), on_tube(ring, side + 1)};
            add_polygon(&m, quad, 4);
        }
    return m;
}
