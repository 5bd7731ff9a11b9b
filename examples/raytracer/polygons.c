/* polygons.c: cuts polygons into triangles by clipping ears, in the plane that shows them best. */
#include "mesh.h"

#include "program.h"

#include <math.h>
#include <string.h>

/* Twice the signed area of a triangle, seen along an axis. */
static double turn(const corner *a, const corner *b, const corner *c, int axis) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    return (b->at[u] - a->at[u]) * (c->at[v] - a->at[v]) -
           (b->at[v] - a->at[v]) * (c->at[u] - a->at[u]);
}

typedef struct outline {
    const corner *corners;
    int next[MAX_CORNERS];
    int axis;
    double area;
} outline;

static bool coincide(const corner *a, const corner *b) {
    return a->at[0] == b->at[0] && a->at[1] == b->at[1] && a->at[2] == b->at[2];
}

/* Whether the triangle of `first` and the two corners after it lies inside the outline. */
static bool is_ear(const outline *o, int first) {
    int second = o->next[first], third = o->next[second];
    const corner *a = o->corners + first, *b = o->corners + second, *c = o->corners + third;
    if (turn(a, b, c, o->axis) * o->area < 0)
        return false;
    for (int i = o->next[third]; i != first; i = o->next[i]) {
        const corner *p = o->corners + i; /* Corners repeat where an outline goes round a hole. */
        if (turn(a, b, p, o->axis) * o->area >= 0 && turn(b, c, p, o->axis) * o->area >= 0 &&
            turn(c, a, p, o->axis) * o->area >= 0 && !coincide(p, a) && !coincide(p, b) &&
            !coincide(p, c))
            return false;
    }
    return true;
}

void add_polygon(mesh *m, const corner *corners, int count) {
    static outline o;
    o.corners = corners;
    o.area = 0;
    for (int axis = 0; axis < 3; axis++) {
        double area = 0;
        for (int i = 2; i < count; i++)
            area += turn(corners, corners + i - 1, corners + i, axis);
        if (fabs(area) >= fabs(o.area))
            o.area = area, o.axis = axis;
    }
    for (int i = 0; i < count; i++)
        o.next[i] = (i + 1) % count;

    /* An outline that crosses itself may have no ear. The rest of it then becomes a fan. */
    for (int first = 0, misses = 0; count > 2;) {
        if (misses < count && !is_ear(&o, first)) {
            first = o.next[first], misses++;
            continue;
        }
        int second = o.next[first], third = o.next[second];
        m->triangles = make_room(m->triangles, m->count, sizeof *m->triangles);
        memcpy(m->triangles[m->count++],
               (corner[]){corners[first], corners[second], corners[third]}, sizeof *m->triangles);
        o.next[first] = third;
        misses = misses < count ? 0 : misses;
        count--;
    }
}
