/* rays.c: ray tracers under the limits of a GeForce FX, against plain C and their unsplit runs. */
#include "support.h"

#include <math.h>
#include <stdio.h>

typedef struct float3 {
    float x, y, z;
} float3;

#include "rays.h"

#define GEFORCE_FX "inputs=16,outputs=1,instructions=1024,registers=32"

enum { PIXELS = WIDTH * HEIGHT };

typedef struct picture {
    float3 colour[PIXELS];
    float depth[PIXELS];
} picture;

static const float3 light = {0.48F, 0.64F, -0.6F};
static Sphere spheres[SPHERES];

static void place_spheres(void) {
    for (int i = 0; i < SPHERES; i++) {
        int column = i % 5, row = i / 5;
        spheres[i] = (Sphere){{2.1F * column - 4.3F, 2.0F * row - 3.1F, 7 + 0.7F * (i * 5 % 3)},
                              0.8F + 0.05F * (i % 5),
                              {0.25F * column, 0.4F * row, 1 - 0.04F * i},
                              0.3F + 0.02F * i};
    }
}

static float3 along(float3 from, float t, float3 direction) {
    return (float3){from.x + t * direction.x, from.y + t * direction.y, from.z + t * direction.z};
}

static float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static float3 unit(float3 v) {
    return along((float3){0}, 1 / sqrtf(dot(v, v)), v);
}

static const Sphere *first_hit(float3 origin, float3 direction, float *nearest) {
    const Sphere *hit = NULL;
    for (const Sphere *s = spheres; s < spheres + SPHERES; s++) {
        float3 offset = along(s->centre, -1, origin);
        float b = dot(offset, direction);
        float t = b - sqrtf(b * b - dot(offset, offset) + s->radius * s->radius);
        if (t > 0.01F && (!hit || t < *nearest)) {
            hit = s;
            *nearest = t;
        }
    }
    return hit;
}

static float3 trace(float3 origin, float3 direction, int bounces, float *depth) {
    const Sphere *s = bounces > 0 ? first_hit(origin, direction, depth) : NULL;
    if (!s)
        return along((float3){0}, bounces > 0 ? 1 + 0.5F * direction.y : 0,
                     (float3){0.2F, 0.3F, 0.5F});
    float unused = 0;
    float3 point = along(origin, *depth, direction), normal = unit(along(point, -1, s->centre));
    float lit = first_hit(point, light, &unused) ? 0 : fmaxf(dot(normal, light), 0);
    float3 mirrored = trace(point, unit(along(direction, -2 * dot(direction, normal), normal)),
                            bounces - 1, &unused);
    return along(along((float3){0}, s->shine, mirrored), (1 - s->shine) * (0.1F + lit), s->colour);
}

/* Rounding may take a ray that grazes a sphere to its other side, so a few pixels may differ. */
static void check_against_c(const picture *got) {
    int wrong = 0, hits = 0;
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH - WIDTH / 2, y = i / WIDTH - HEIGHT / 2;
        float depth = 0;
        float3 eye = unit((float3){(x + 0.5F) / HEIGHT, (y + 0.5F) / HEIGHT, 1});
        float3 error = along(trace((float3){0}, eye, BOUNCES, &depth), -1, got->colour[i]);
        wrong += !(dot(error, error) < 1e-5F && fabsf(depth - got->depth[i]) < 1e-3F);
        hits += depth > 0;
    }
    CHECK(hits > PIXELS / 3 && hits < PIXELS);
    CHECK(wrong <= 2);
}

static void render(const char *name, const char *limits, picture *made) {
    open_limited("rays.br", limits);
    place_spheres();
    br_stream *scene = new_stream(SHAPED("Sphere", SPHERES), spheres);
    br_stream *colour = new_stream(SHAPED("float3", HEIGHT, WIDTH), NULL);
    br_stream *depth = new_stream(SHAPED("float", HEIGHT, WIDTH), NULL);
    CALL(name, S(scene), br_arg_data(&light, sizeof light), S(colour), S(depth));
    CHECK_OK(br_context_sync(context));
    memcpy(made->colour, elements(colour), sizeof made->colour);
    memcpy(made->depth, elements(depth), sizeof made->depth);
    CHECK_EQUAL(stats().calls, 1);
}

/* Returns the passes. */
static int check_split(const char *name, const char *limits) {
    static picture whole, split;
    render(name, "", &whole);
    CHECK_EQUAL(stats().launches, 1);
    check_against_c(&whole);
    render(name, limits, &split);
    CHECK(memcmp((char *)&whole, (char *)&split, sizeof whole) == 0);
    int passes = check_passes(name);
    CHECK(stats().launches > 1 && stats().launches <= passes);
    printf("%s: %d operations in %d passes under %s\n", name, operations_of(name), passes, limits);
    return passes;
}

TEST(helpers_in_sequence_run_on_a_geforce_fx) {
    CHECK(check_split("in_sequence", GEFORCE_FX) <= 20);
    CHECK(operations_of("in_sequence") > 3000);
}

TEST(loops_run_on_a_geforce_fx) {
    check_split("with_loops", GEFORCE_FX);
}

TEST(loops_are_unrolled_to_fit) {
    open_limited("rays.br", "");
    SKIP_CASE_IF(!device_is("check"), "compiling so many passes would add nothing");
    check_split("with_loops", TIGHT);
    check_split("with_loops", "inputs=2,outputs=1,instructions=20,registers=6");
}
