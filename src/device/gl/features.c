/* features.c: what a driver can do, and where it falls short. */
#include "base/error.h"
#include "device/gl/gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BANK_BYTES = 1 << 30 /* so that no driver meets an offset past 31 bits */ };

static int64_t integer(unsigned name) {
    int64_t value = 0;
    br_gl.integer(name, &value);
    return value;
}

static void copy_string(char *to, size_t size, unsigned name) {
    const char *text = (const char *)br_gl.string(name);
    snprintf(to, size, "%s", text ? text : "unknown");
}

static bool has_extension(const char *name) {
    for (int64_t i = integer(GL_NUM_EXTENSIONS); i-- > 0;)
        if (br_gl_lists((const char *)br_gl.string_at(GL_EXTENSIONS, (unsigned)i), name))
            return true;
    return false;
}

static bool names_any(const char *renderer, const char *const *names) {
    while (*names && !strcasestr(renderer, *names))
        names++;
    return *names != NULL;
}

/* Drivers that pass work on, as zink, virgl and d3d12 do, include the name of what is beneath. */
static void read_renderer(br_gl_features *features) {
    static const char *const gallivm[] = {"llvmpipe", "lavapipe", NULL};
    static const char *const software[] = {"softpipe",    "swrast",       "SWR ", "software",
                                           "SwiftShader", "Basic Render", NULL};
    copy_string(features->renderer, sizeof features->renderer, GL_RENDERER);
    copy_string(features->vendor, sizeof features->vendor, GL_VENDOR);
    copy_string(features->version, sizeof features->version, GL_VERSION);
    features->ends_long_loops = names_any(features->renderer, gallivm);
    features->is_software = features->ends_long_loops || names_any(features->renderer, software);
}

/* `block_bytes` lowers the size of a storage block, unless it is 0. */
void br_gl_read_features(br_gl_gpu *gpu, int64_t block_bytes) {
    br_gl_features *features = &gpu->features;
    read_renderer(features);
    features->has_int64 = has_extension("GL_ARB_gpu_shader_int64");
    features->has_buffer_storage = br_gl.buffer_storage && has_extension("GL_ARB_buffer_storage");
    features->has_binaries = integer(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;
    features->reports_resets =
        gpu->context.reports_resets && br_gl.reset_status && has_extension("GL_ARB_robustness");
    if (has_extension("GL_NVX_gpu_memory_info"))
        features->memory_bytes = integer(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX) << 10;

    int64_t blocks = br_min(integer(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                            integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS));
    features->storage_blocks = (int)br_min(blocks, BR_GL_MOST_BLOCKS);
    features->alignment = (int)br_max(integer(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT), 16);
    /* Some drivers hold it in 32 bits, and widen 2 GiB or more to a negative number. */
    int64_t size = integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE);
    features->block_bytes = size < 0 ? (uint32_t)size : size;
    if (block_bytes)
        features->block_bytes = br_min(features->block_bytes, block_bytes);
    features->bank_bytes = br_power_at_most(br_min(features->block_bytes, MOST_BANK_BYTES));
    features->shared_bytes = integer(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    features->most_threads = (int)integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    for (unsigned axis = 0; axis < 3; axis++) {
        br_gl.integer_at(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis, &features->most_extent[axis]);
        br_gl.integer_at(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &features->most_groups[axis]);
        if (features->most_groups[axis] < 0)
            features->most_groups[axis] = INT32_MAX;
    }
}

static br_status run_fma_probe(br_gl_gpu *gpu, uint32_t *is_fused) {
    unsigned program;
    BR_TRY(br_gl_link(br_glsl_fma_probe, &program));
    br_gl.use(program);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, 0, gpu->nothing, 0, 16);
    br_gl.dispatch(1, 1, 1);
    br_gl.barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    br_gl.use(0);
    br_gl.delete_program(program);
    br_status status = br_gl_read(gpu, gpu->nothing, 0, sizeof *is_fused, is_fused);
    br_gl_clear(gpu, gpu->nothing, 0, 16);
    return status;
}

br_status br_gl_probe_fma(br_gl_gpu *gpu, int index) {
    enum { UNKNOWN, SEPARATE, FUSED };
    static atomic_char known[BR_MAX_DEVICE_INDEX + 1];
    if (known[index] == UNKNOWN) {
        uint32_t is_fused = 0;
        br_status status = run_fma_probe(gpu, &is_fused);
        if (status != BR_OK && !has_extension("GL_ARB_gpu_shader_fp64"))
            return BR_FAIL(status, "its driver lacks GL_ARB_gpu_shader_fp64, a part of OpenGL 4.3");
        BR_TRY(status);
        known[index] = is_fused == 1 ? FUSED : SEPARATE;
    }
    gpu->features.has_fma = known[index] == FUSED;
    return BR_OK;
}

void br_gl_describe(br_device *device, br_arena *arena, br_properties *properties) {
    const br_gl_features *features = &((const br_gl_gpu *)device->state)->features;
    br_add_text(arena, properties, "renderer", features->renderer);
    br_add_text(arena, properties, "vendor", features->vendor);
    br_add_text(arena, properties, "version", features->version);
    br_add_text(arena, properties, "kind", features->is_software ? "software" : "hardware");
    br_add_text(arena, properties, "features",
                br_format(arena, "fp64%s%s%s", features->has_int64 ? " int64" : "",
                          features->has_fma ? " fma" : "",
                          features->has_binaries ? " program-binaries" : ""));
    if (features->memory_bytes > 0)
        br_add_number(arena, properties, "memory_bytes", features->memory_bytes);
    br_add_number(arena, properties, "storage_blocks", features->storage_blocks);
    br_add_number(arena, properties, "storage_block_bytes", features->block_bytes);
    br_add_number(arena, properties, "shared_bytes", features->shared_bytes);
    br_add_number(arena, properties, "block_threads", features->most_threads);
    if (features->ends_long_loops)
        br_add_number(arena, properties, "loop_iterations", BR_GL_LOOP_LIMIT);
}
