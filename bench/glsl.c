/* glsl.c: the workloads as compute shaders, fused by hand and with 16-byte accesses. Of Brook it
 * uses only OpenGL's declarations and the opening of a context. Every count is a power of two. */
#include "worker.h"

#include "base/error.h"
#include "device/gl/displays.h"

#include <stdio.h>
#include <stdlib.h>

/* A variant takes twice as many quads for each thread as the one before. */
enum { THREADS = 256, VARIANTS = 3, MAP_QUADS = 1, SUM_QUADS = 8, GROUPS_IN_A_ROW = 1 << 15 };

static const char prelude[] =
    "#version 430\n"
    "layout(local_size_x = %d) in;\n"
    "const uint THREADS = gl_WorkGroupSize.x, QUADS = %du;\n"
    "layout(std430, binding = 0) restrict readonly buffer X { vec4 x[]; };\n"
    "layout(std430, binding = 1) restrict readonly buffer Y { vec4 y[]; };\n"
    "#define GROUP (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)\n"
    "#define THREAD gl_LocalInvocationID.x\n"
    "#define RESULT(i) (%s)\n"
    "%s";

static const char map_shader[] =
    "layout(std430, binding = 2) restrict writeonly buffer R { vec4 r[]; };\n"
    "void main() {\n"
    "    uint first = GROUP * THREADS * QUADS + THREAD;\n"
    "    vec4 results[QUADS];\n"
    "    for (uint k = 0u; k < QUADS; k++) results[k] = RESULT(first + k * THREADS);\n"
    "    for (uint k = 0u; k < QUADS; k++) r[first + k * THREADS] = results[k];\n"
    "}\n";

static const char sum_shader[] =
    "layout(std430, binding = 2) restrict writeonly buffer R { float r[]; };\n"
    "shared float totals[THREADS];\n"
    "void main() {\n"
    "    uint first = GROUP * THREADS * QUADS + THREAD;\n"
    "    vec4 total = vec4(0);\n"
    "    for (uint k = 0u; k < QUADS; k++) total += RESULT(first + k * THREADS);\n"
    "    totals[THREAD] = (total.x + total.y) + (total.z + total.w);\n"
    "    memoryBarrierShared(); barrier();\n"
    "    for (uint step = THREADS / 4u; step > 0u; step /= 4u) {\n"
    "        if (THREAD < step)\n"
    "            totals[THREAD] = (totals[THREAD] + totals[THREAD + step]) +\n"
    "                             (totals[THREAD + 2u * step] + totals[THREAD + 3u * step]);\n"
    "        memoryBarrierShared(); barrier();\n"
    "    }\n"
    "    if (THREAD == 0u) r[GROUP] = totals[0];\n"
    "}\n";

static void check(br_status status) {
    if (status != BR_OK)
        give_up("OpenGL error", br_error_message());
}

static unsigned compile(const char *body, const char *result, int quads) {
    char text[4096];
    snprintf(text, sizeof text, prelude, THREADS, quads, result, body);
    unsigned shader = br_gl.create_shader(GL_COMPUTE_SHADER), program = br_gl.create_program();
    br_gl.shader_source(shader, 1, &(const char *){text}, NULL);
    br_gl.compile(shader);
    br_gl.attach(program, shader);
    br_gl.link(program);
    int is_linked = 0;
    br_gl.program_integer(program, GL_LINK_STATUS, &is_linked);
    br_gl.shader_log(shader, sizeof text, NULL, text);
    if (!is_linked)
        give_up("shader error", text);
    return program;
}

typedef struct array {
    unsigned name;
    long bytes;
} array;

static array create(long count, const float *values, unsigned flags) {
    array made = {.bytes = count * (long)sizeof(float)};
    br_gl.create_buffers(1, &made.name);
    br_gl.bind(GL_COPY_WRITE_BUFFER, made.name);
    br_gl.buffer_storage(GL_COPY_WRITE_BUFFER, made.bytes, values, flags);
    check(br_gl_status("create a buffer"));
    return made;
}

static void destroy(array a, array b, array c) {
    br_gl.delete_buffers(3, (unsigned[]){a.name, b.name, c.name});
    check(br_gl_status("run the workload"));
}

static void launch(unsigned program, long groups, array x, array y, array r) {
    br_gl.use(program);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, 0, x.name, 0, x.bytes);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, 1, y.name, 0, y.bytes);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, 2, r.name, 0, r.bytes);
    br_gl.dispatch((unsigned)br_min(groups, GROUPS_IN_A_ROW),
                   (unsigned)br_ceil_div(groups, GROUPS_IN_A_ROW), 1);
    br_gl.barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

static bool fits(const job *work) {
    int64_t most = 0;
    br_gl.integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &most);
    if (work->count * (long)sizeof(float) <= llabs(most))
        return true;
    decline("the arrays are larger than a storage block; use --shrink");
    return false;
}

static void run_map(const job *work, const char *result, long y_count) {
    if (!fits(work))
        return;
    long n = work->count;
    unsigned programs[VARIANTS];
    for (int i = 0; i < VARIANTS; i++)
        programs[i] = compile(map_shader, result, MAP_QUADS << i);
    array x = create(n, work->x, 0), y = create(y_count, work->y, 0), r = create(n, NULL, 0);
    while (repeat()) {
        launch(programs[variant()], n / 4 / THREADS / (MAP_QUADS << variant()), x, y, r);
        br_gl.finish();
    }
    float *values = allocate(n);
    br_gl.bind(GL_COPY_READ_BUFFER, r.name);
    br_gl.read(GL_COPY_READ_BUFFER, 0, r.bytes, values);
    destroy(x, y, r);
    report(values, n);
    free(values);
}

static void run_saxpy(const job *work) {
    run_map(work, "2.5 * x[i] + y[i]", work->count);
}

static void run_chain(const job *work) {
    run_map(work, "sin(x[i]) * 2.0 + 1.0", 4);
}

/* The second stage is one group, and writes straight into mapped host memory. */
static void run_sum(const job *work) {
    enum { CLIENT_MAPPED_BUFFER_BARRIER_BIT = 0x4000 };
    if (!fits(work))
        return;
    unsigned firsts[VARIANTS], seconds[VARIANTS];
    long quads = work->count / 4, groups[VARIANTS];
    for (int i = 0; i < VARIANTS; i++) {
        int each = (int)br_min(SUM_QUADS << i, quads / THREADS);
        char partial[128];
        groups[i] = quads / THREADS / each;
        snprintf(
            partial, sizeof partial,
            "mix(vec4(0), x[min(i, %ldu)], lessThan(4u * (i) + uvec4(0, 1, 2, 3), uvec4(%ld)))",
            (groups[i] - 1) / 4, groups[i]);
        firsts[i] = compile(sum_shader, "x[i]", each);
        seconds[i] = compile(sum_shader, partial, (int)br_ceil_div(groups[i], 4 * THREADS));
    }
    unsigned access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    array x = create(work->count, work->x, 0), partials = create(groups[0] + 4, NULL, 0);
    array result = create(4, NULL, access | GL_CLIENT_STORAGE_BIT);
    const volatile float *mapped = br_gl.map(GL_COPY_WRITE_BUFFER, 0, result.bytes, access);
    check(br_gl_status("map the result"));
    float total = 0;
    while (repeat()) {
        launch(firsts[variant()], groups[variant()], x, x, partials);
        launch(seconds[variant()], 1, partials, partials, result);
        br_gl.barrier(CLIENT_MAPPED_BUFFER_BARRIER_BIT);
        br_gl.finish();
        total = *mapped;
    }
    destroy(x, partials, result);
    report(&total, 1);
}

int main(void) {
    static const workload workloads[] = {
        {"saxpy", run_saxpy},
        {"chain", run_chain},
        {"sum", run_sum},
        {NULL, NULL},
    };
    static br_gl_context context;
    check(br_gl_create_context(0, &context));
    char about[512];
    snprintf(about, sizeof about, "OpenGL %s on %s", br_gl.string(GL_VERSION),
             br_gl.string(GL_RENDERER));
    serve(about, workloads);
    return 0;
}
