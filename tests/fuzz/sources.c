/* sources.c: targets for source text: kernels, host code and array formulas. */
#include "fuzz.h"

#include "base/error.h"
#include "brook/array.h"
#include "host/translate.h"
#include "plan/module.h"
#include "plan/show.h"

#include <string.h>

/* The little of brook/host.h and brook/cuda_host.h that programs name. The real ones would take
 * most of a fuzzer's time. */
static const char host_prelude[] =
    "# 1 \"brook/host.h\" 1 3\n"
    "typedef struct br_stream *br_host_stream; struct br_host_dim3 { unsigned x, y, z; };\n"
    "typedef unsigned long size_t; void *malloc(size_t); int printf(const char *, ...);\n";
static const char cuda_prelude[] =
    "# 1 \"brook/cuda_host.h\" 1 3\n"
    "typedef unsigned long size_t; void *malloc(size_t); int printf(const char *, ...);\n"
    "typedef struct dim3 { unsigned x, y, z; } dim3; typedef struct queue *cudaStream_t;\n"
    "typedef enum cudaError { cudaSuccess } cudaError_t; double sqrt(double);\n"
    "cudaError_t cudaMalloc(void **, size_t), cudaFree(void *), cudaDeviceSynchronize(void);\n";

static br_status emit_kernels(br_arena *arena, void *data) {
    const br_module *module = data;
    for (size_t i = 0; i < module->kernels.count; i++)
        for (br_show_target target = BR_SHOW_IR; target <= BR_SHOW_GLSL; target++) {
            br_text text = {.arena = arena};
            if (br_show_kernels(&text, &module->kernels.items[i].source, 1, target) ==
                BR_ERROR_INTERNAL)
                return BR_ERROR_INTERNAL;
        }
    return BR_OK;
}

static br_status try_kernels(br_module_desc desc) {
    br_module *module;
    fuzz_prelude = "";
    BR_TRY(br_module_load(&desc, &module));
    br_status status = br_with_arena(emit_kernels, module);
    br_module_release(module);
    return status;
}

br_status fuzz_kernels(br_arena *arena, br_bytes input) {
    (void)arena;
    return try_kernels((br_module_desc){input.data, "input.br"});
}

br_status fuzz_cuda_kernels(br_arena *arena, br_bytes input) {
    (void)arena;
    return try_kernels((br_module_desc){input.data, "input.cu"});
}

br_status fuzz_old_kernels(br_arena *arena, br_bytes input) {
    (void)arena;
    return try_kernels((br_module_desc){input.data, "input.br", .std = "brookgpu"});
}

static br_status try_host(br_arena *arena, br_source source, bool is_brookgpu) {
    bool is_cuda = br_is_cuda_path(source.path);
    br_translation *translation;
    br_text program = {.arena = arena}, header = program, binding = program;
    fuzz_prelude = is_cuda ? cuda_prelude : host_prelude;
    BR_TRY(br_translate(arena, &source, "include", is_brookgpu, &translation));
    br_translation_program(translation, false, &program);
    if (is_cuda)
        return BR_OK;
    /* `brook compile` starts from a translation of its own. */
    BR_TRY(br_translate(arena, &source, "include", is_brookgpu, &translation));
    return br_translation_binding(translation, "input", false, (br_bytes){0}, &header, &binding);
}

br_status fuzz_host(br_arena *arena, br_bytes input) {
    return try_host(arena, (br_source){"input.br", input.data}, false);
}

br_status fuzz_old_host(br_arena *arena, br_bytes input) {
    return try_host(arena, (br_source){"input.br", input.data}, true);
}

/* A .cu file is always read from its path. */
br_status fuzz_cuda_host(br_arena *arena, br_bytes input) {
    fuzz_source = input;
    return try_host(arena, (br_source){FUZZ_CUDA_PATH}, false);
}

/* The first line has the names, and a form feed starts the helpers. Nothing reads the result, so
 * the formula never runs. */
br_status fuzz_formula(br_arena *arena, br_bytes input) {
    static br_context *context;
    if (!context)
        BR_TRY(br_context_create(&(br_context_desc){.device = "cpu", .threads = 1}, &context));
    char *rest = br_arena_string(arena, input.data, input.size);
    br_formula_desc desc = {.names = strsep(&rest, "\n")};
    desc.text = strsep(&rest, "\f");
    desc.helpers = rest;
    br_scope_begin();
    br_array *operands[] = {br_array_zeros(context, "float", 2, (int64_t[]){2, 3}),
                            br_array_zeros(context, "int", 1, (int64_t[]){3}), br_array_real(0.5)};
    br_status status = br_array_status(br_array_formula_with(&desc, operands, 3));
    br_scope_end(NULL);
    return status;
}
