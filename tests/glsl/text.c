/* text.c: what shaders ask of a driver, and what is refused. It needs no OpenGL. */
#include "../language/harness.h"

#include "base/error.h"
#include "plan/module.h"
#include "plan/show.h"

#include <stdio.h>

static char shown[1 << 18];

static br_status show_first(br_arena *arena, void *module) {
    br_text text = {.arena = arena};
    BR_TRY(
        br_show_kernels(&text, &((br_module *)module)->kernels.items[0].source, 1, BR_SHOW_GLSL));
    CHECK(text.length < sizeof shown);
    memcpy(shown, text.data, text.length + 1);
    return BR_OK;
}

static br_status show(const char *source) {
    br_module *module;
    CHECK_OK(br_module_load(&(br_module_desc){.source = source, .path = "k.br"}, &module));
    br_status status = br_with_arena(show_first, module);
    br_module_release(module);
    return status;
}

static int occurrences(const char *part) {
    int count = 0;
    for (const char *at = shown; (at = strstr(at, part)); at++)
        count++;
    return count;
}

TEST(only_kernels_with_long_integers_need_the_extension) {
    static const char *const without[] = {
        "kernel void f(float g[][], out float y<>) { y = g[instance().y][instance().x + 1]; }",
        "kernel void f(float2 at<>, float g[][], out float y<>) { y = g[at]; }",
        "kernel void f(double x<>, out double y<>) { y = sin(x) / 3; }",
        "kernel void f(float x<>, vout[1] float y<>) { if (x > 0) { y = x; push(y); } }",
        "kernel void f(int i<>, out float y[]) { y[i] = 1; }",
        "reduce void f(double x<>, reduce double y<>) { y += x; }",
        "__global__ void f(float *p, float *q) { if (p != q) p[threadIdx.x] = q[blockIdx.x]; }",
        "kernel void int64_t(int uint64_t<>, out int i64<>) { i64 = uint64_t; }"};
    for (size_t i = 0; i < BR_COUNTOF(without); i++) {
        CHECK_OK(show(without[i]));
        if (occurrences("#extension"))
            FAIL("%s became:\n%s", without[i], shown);
    }
    CHECK_OK(show("kernel void f(long x<>, out long y<>) { y = x * x; }"));
    CHECK_CONTAINS(shown, "#extension GL_ARB_gpu_shader_int64 : require");
}

TEST(wide_views_take_only_spare_storage_blocks) {
    CHECK_OK(show("kernel void f(float a<>, float b<>, out float y<>) { y = a + b; }"));
    CHECK_EQUAL(occurrences("_quads[]"), 3);
    CHECK_OK(show("kernel void f(int a<>, int b<>, int c<>, int d<>, int e<>, int g<>, int h<>,"
                  "int i<>, int j<>, out int y<>) { y = a + b + c + d + e + g + h + i + j; }"));
    CHECK_EQUAL(occurrences("buffer "), 16);
}

TEST(barriers_in_uniform_control_stay_as_they_are) {
    CHECK_OK(show("__global__ void f(int *p, int n) { for (int i = 0; i < n; i++) __syncthreads();"
                  "if (threadIdx.x) return; for (int i = 0; i < n; i++) p[i] = 1; }"));
    CHECK_EQUAL(occurrences(" barrier();"), 1);
    CHECK_EQUAL(occurrences("resume"), 0);
}

static br_status show_block(const char *statements) {
    char source[2048];
    snprintf(source, sizeof source,
             "__global__ void f(int *p, double *d) { __shared__ int s[64]; volatile int *v = s;\n"
             "%s }",
             statements);
    return show(source);
}

TEST(missing_features_are_named_with_their_line) {
    static const char *const cases[][2] = {
        {"*p = __shfl_sync(~0u, *p, 1);", "warp shuffles"},
        {"*p = __any_sync(~0u, *p);", "warp votes"},
        {"*p = __activemask();", "warp masks"},
        {"__syncwarp();", "warp barriers"},
        {"printf(\"%d\", *p);", "printf"},
        {"atomicAdd(d, 1.0);", "64-bit atomics"},
        {"v[threadIdx.x] = 1; *p = v[0];", "passing values through volatile shared memory"},
        {"while (!v[0]) ++*p;", "passing values through volatile shared memory"}};
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        CHECK_ERROR(show_block(cases[i][0]), BR_ERROR_UNAVAILABLE, cases[i][1]);
        CHECK_CONTAINS(br_error_message(), "k.br:2: ");
    }
    CHECK_OK(show_block("v[threadIdx.x] = 1; __syncthreads(); *p = v[0];"));

    char nested[1536] = "";
    for (int depth = 0, length = 0; depth < 65; depth++)
        length += snprintf(nested + length, sizeof nested - length, "if (p[%d]) %s", depth,
                           depth == 64 ? "*d = 1;" : "");
    CHECK_ERROR(show_block(nested), BR_ERROR_UNAVAILABLE, "more than 64 deep");
}
