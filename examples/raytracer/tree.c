/* tree.c: fits a mesh into the scene, and builds its tree. Each cut is the best of a few on each
 * axis, by the surface area heuristic. */
#include "scene.h"

#include "program.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = 8, DEEPEST_CHOICE = 64 };

typedef struct box {
    float low[3], high[3];
} box;

typedef struct item {
    box bounds;
    int triangle;
} item;

static const box nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void enclose(box *b, const float *low, const float *high) {
    for (int axis = 0; axis < 3; axis++) {
        b->low[axis] = low[axis] < b->low[axis] ? low[axis] : b->low[axis];
        b->high[axis] = high[axis] > b->high[axis] ? high[axis] : b->high[axis];
    }
}

static float half_area(const box *b) {
    float x = b->high[0] - b->low[0], y = b->high[1] - b->low[1], z = b->high[2] - b->low[2];
    return x * y + y * z + z * x;
}

static int bin_of(const item *it, const box *all, int axis) {
    float centre = (it->bounds.low[axis] + it->bounds.high[axis]) / 2;
    int bin = (int)(BINS * (centre - all->low[axis]) / (all->high[axis] - all->low[axis]));
    return bin < BINS ? bin : BINS - 1;
}

typedef struct cut {
    float cost;
    int axis, bin; /* the first bin of the second part */
} cut;

static void try_axis(const item *items, int count, const box *all, int axis, cut *best) {
    box bins[BINS], before = nothing, behind = nothing;
    int counts[BINS] = {0};
    float costs[BINS];
    for (int i = 0; i < BINS; i++)
        bins[i] = nothing;
    for (const item *it = items; it < items + count; it++) {
        int bin = bin_of(it, all, axis);
        enclose(&bins[bin], it->bounds.low, it->bounds.high);
        counts[bin]++;
    }
    for (int i = BINS - 1, seen = 0; i > 0; i--) {
        enclose(&behind, bins[i].low, bins[i].high);
        seen += counts[i];
        costs[i] = seen ? (float)seen * half_area(&behind) : INFINITY;
    }
    for (int i = 1, seen = 0; i < BINS; i++) {
        enclose(&before, bins[i - 1].low, bins[i - 1].high);
        seen += counts[i - 1];
        float cost = seen ? costs[i] + (float)seen * half_area(&before) : INFINITY;
        if (cost < best->cost)
            *best = (cut){cost, axis, i};
    }
}

/* Returns the size of the first part. */
static int partition(item *items, int count, const box *all, int depth) {
    cut best = {.cost = INFINITY};
    for (int axis = 0; axis < 3 && count > 2 && depth < DEEPEST_CHOICE; axis++)
        try_axis(items, count, all, axis, &best);
    if (best.bin == 0)
        return count / 2;
    int first = 0;
    for (int i = 0; i < count; i++)
        if (bin_of(&items[i], all, best.axis) < best.bin) {
            item moved = items[i];
            items[i] = items[first];
            items[first++] = moved;
        }
    return first;
}

static float3 vector(const float *v) {
    return (float3){v[0], v[1], v[2]};
}

static void add_nodes(scene *s, item *items, int count, int depth) {
    box all = nothing;
    for (int i = 0; i < count; i++)
        enclose(&all, items[i].bounds.low, items[i].bounds.high);
    node *made = &s->nodes[s->node_count++];
    *made =
        (node){vector(all.low), vector(all.high), .triangle = count == 1 ? items->triangle : -1};
    if (count > 1) {
        int first = partition(items, count, &all, depth);
        add_nodes(s, items, first, depth + 1);
        add_nodes(s, items + first, count - first, depth + 1);
    }
    made->after = s->node_count;
}

/* In doubles, since a survey's coordinates are far from zero. Returns the centre's height. */
static float fit(mesh m) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * m.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], m.triangles[i / 3][i % 3].at[axis]);
            high[axis] = fmax(high[axis], m.triangles[i / 3][i % 3].at[axis]);
        }
    double radius = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]) / 2;
    if (radius == 0)
        fail("all corners of the mesh are at one point");
    /* A flat mesh must not lie in the floor. */
    double foot[] = {(low[0] + high[0]) / 2, low[1] - 10 * LIFT * radius, (low[2] + high[2]) / 2};
    for (size_t i = 0; i < 3 * m.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            double *at = &m.triangles[i / 3][i % 3].at[axis];
            *at = (*at - foot[axis]) / radius;
        }
    return (float)((high[1] - low[1]) / 2 / radius);
}

static float3 difference(const double *a, const double *b) {
    return (float3){(float)(a[0] - b[0]), (float)(a[1] - b[1]), (float)(a[2] - b[2])};
}

scene build_scene(mesh m) {
    scene s = {.triangle_count = (int)m.count,
               .middle = fit(m),
               .nodes = allocate(2 * m.count, sizeof(node)),
               .triangles = allocate(m.count, sizeof(triangle)),
               .shadings = allocate(m.count, sizeof(shading))};
    item *items = allocate(m.count, sizeof *items);
    for (int i = 0; i < s.triangle_count; i++) {
        const corner *c = m.triangles[i];
        s.triangles[i] = (triangle){difference(c[0].at, (double[3]){0}),
                                    difference(c[1].at, c[0].at), difference(c[2].at, c[0].at)};
        s.shadings[i] = (shading){{c[0].normal, c[1].normal, c[2].normal}};
        items[i] = (item){nothing, i};
        for (int k = 0; k < 3; k++) {
            float low[3], high[3]; /* with a margin for the rays' rounding */
            for (int axis = 0; axis < 3; axis++)
                low[axis] = (float)c[k].at[axis] - 1e-5f, high[axis] = (float)c[k].at[axis] + 1e-5f;
            enclose(&items[i].bounds, low, high);
        }
    }
    add_nodes(&s, items, s.triangle_count, 0);
    free(items);
    return s;
}
