/* plain.c: the ray tracer in plain C. It descends the tree with a stack, nearer child first. */
#include "scene.h"

#include "report.h"

#include <math.h>

enum { MAX_DEPTH = 128 };

typedef struct ray {
    float3 from, along, inverse;
    float reach, u, v;
    int triangle;
} ray;

static float3 plus(float3 a, float scale, float3 b) {
    return (float3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static float3 times(float scale, float3 a) {
    return (float3){scale * a.x, scale * a.y, scale * a.z};
}

static float inner(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static float3 outer(float3 a, float3 b) {
    return (float3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static float3 unit(float3 a) {
    return times(1 / sqrtf(inner(a, a)), a);
}

static float least(float a, float b) {
    return a < b ? a : b;
}

static float most(float a, float b) {
    return a > b ? a : b;
}

static ray make_ray(float3 from, float3 along) {
    return (ray){from, along, {1 / along.x, 1 / along.y, 1 / along.z}, FAR, .triangle = -1};
}

/* The distance at which the ray enters the box, or infinity. */
static inline float entry(const ray *r, const node *n) {
    float x0 = (n->low.x - r->from.x) * r->inverse.x, x1 = (n->high.x - r->from.x) * r->inverse.x;
    float y0 = (n->low.y - r->from.y) * r->inverse.y, y1 = (n->high.y - r->from.y) * r->inverse.y;
    float z0 = (n->low.z - r->from.z) * r->inverse.z, z1 = (n->high.z - r->from.z) * r->inverse.z;
    float in = most(most(least(x0, x1), least(y0, y1)), least(z0, z1));
    float out = least(least(most(x0, x1), most(y0, y1)), most(z0, z1));
    return in <= out && out >= 0 && in <= r->reach ? in : INFINITY;
}

/* Solves from + t along = origin + u edge1 + v edge2 by Cramer's rule. */
static void try_triangle(ray *r, const scene *s, int index) {
    const triangle *t = &s->triangles[index];
    float3 normal = outer(t->edge1, t->edge2), offset = plus(t->origin, -1, r->from);
    float3 swept = outer(offset, r->along);
    float scale = 1 / inner(normal, r->along), distance = scale * inner(normal, offset);
    float u = scale * inner(swept, t->edge2), v = -scale * inner(swept, t->edge1);
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0 && distance < r->reach)
        r->reach = distance, r->u = u, r->v = v, r->triangle = index;
}

static void descend(ray *r, const scene *s, bool any_will_do) {
    int waiting[MAX_DEPTH], count = 0;
    if (entry(r, s->nodes) < INFINITY)
        waiting[count++] = 0;
    while (count > 0 && !(any_will_do && r->triangle >= 0)) {
        int at = waiting[--count];
        if (s->nodes[at].triangle >= 0) {
            try_triangle(r, s, s->nodes[at].triangle);
            continue;
        }
        int left = at + 1, right = s->nodes[left].after;
        float to_left = entry(r, &s->nodes[left]), to_right = entry(r, &s->nodes[right]);
        if (most(to_left, to_right) < INFINITY)
            waiting[count++] = to_left < to_right ? right : left;
        if (least(to_left, to_right) < INFINITY)
            waiting[count++] = to_left < to_right ? left : right;
    }
}

static float light_at(const scene *s, float3 sun, float3 point, float3 normal) {
    ray shadow = make_ray(point, sun);
    float facing = inner(normal, sun);
    if (facing > 0)
        descend(&shadow, s, true);
    return 0.2f + 0.1f * normal.y + (facing > 0 && shadow.triangle < 0 ? 0.75f * facing : 0);
}

static float3 colour_of(const scene *s, float3 sun, ray r) {
    descend(&r, s, false);
    if (r.triangle >= 0) {
        const triangle *t = &s->triangles[r.triangle];
        const float3 *n = s->shadings[r.triangle].normals;
        float3 face = unit(outer(t->edge1, t->edge2));
        float3 smooth = plus(plus(times(1 - r.u - r.v, n[0]), r.u, n[1]), r.v, n[2]);
        face = inner(face, r.along) > 0 ? times(-1, face) : face;
        smooth = inner(smooth, smooth) > 1e-20f ? unit(smooth) : face;
        smooth = inner(smooth, face) < 0 ? times(-1, smooth) : smooth;
        float3 point = plus(plus(r.from, r.reach, r.along), LIFT, face);
        return times(light_at(s, sun, point, smooth), mesh_paint);
    }
    if (r.along.y >= 0)
        return sky;
    float distance = -r.from.y / r.along.y,
          haze = distance * distance / (distance * distance + 200);
    float3 point = plus(r.from, distance, r.along);
    float tile = fmodf(floorf(2 * point.x) + floorf(2 * point.z), 2) != 0 ? 0.55f : 0.75f;
    float grey = (1 - haze) * tile * light_at(s, sun, point, (float3){0, 1, 0});
    return plus((float3){grey, grey, grey}, haze, sky);
}

static ray ray_through(view v, float x, float y) {
    return make_ray(v.eye, unit(plus(plus(v.corner, x, v.right), y, v.down)));
}

static unsigned char level(float light) {
    return (unsigned char)(255 * sqrtf(least(light, 1)) + 0.5f);
}

void plain_render(const scene *s, view v, unsigned char *rgb) {
    float side = (float)v.grid;
    for (int y = 0; y < v.height; y++) {
        for (int x = 0; x < v.width; x++) {
            float3 sum = {0, 0, 0};
            for (int j = 0; j < v.grid; j++)
                for (int i = 0; i < v.grid; i++) {
                    ray r = ray_through(v, (float)x + ((float)i + 0.5f) / side,
                                        (float)y + ((float)j + 0.5f) / side);
                    sum = plus(sum, 1 / (side * side), colour_of(s, v.sun, r));
                }
            *rgb++ = level(sum.x), *rgb++ = level(sum.y), *rgb++ = level(sum.z);
        }
        show_progress("plain C", y + 1, v.height);
    }
}

bool plain_tree_is_right(const scene *s, view v, int x, int y) {
    ray by_tree = ray_through(v, (float)x + 0.5f, (float)y + 0.5f), by_all = by_tree;
    descend(&by_tree, s, false);
    for (int i = 0; i < s->triangle_count; i++)
        try_triangle(&by_all, s, i);
    return fabsf(by_tree.reach - by_all.reach) < LIFT;
}
