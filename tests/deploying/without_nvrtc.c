/* without_nvrtc.c: `cuda` on a mock of the driver, with no NVRTC to be found. The module is made by
 * commands.sh. */
#include "device/cuda/api.h"
#include "device/device.h"
#include "test.h"

#include <brook/brook.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_dlopen(const char *path, int flags);
void *__wrap_dlopen(const char *path, int flags);

void *__wrap_dlopen(const char *path, int flags) {
    return strstr(path, "nvrtc") || strstr(path, "EGL") ? NULL : __real_dlopen(path, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int architecture, cubins, launches;

static int attribute(int *value, int which, int device) {
    (void)device;
    *value = which == CUDA_COMPUTE_CAPABILITY_MAJOR   ? architecture / 10
             : which == CUDA_COMPUTE_CAPABILITY_MINOR ? architecture % 10
                                                      : 100;
    return 0;
}

static int module_load(void **module, const void *image) {
    cubins += memcmp(*module = (void *)image, "\177ELF", 4) == 0 && (uintptr_t)image % 8 == 0;
    return 0;
}

static int module_function(void **function, void *module, const char *name) {
    *function = module;
    return strcmp(name, "run_advance") != 0;
}

static int launch(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **parameters, void **extra) {
    (void)shared_bytes, (void)stream, (void)parameters, (void)extra;
    launches += function && grid_x * grid_y * grid_z * block_x * block_y * block_z >= 1000;
    return 0;
}

static void pretend(int wanted) {
    CHECK_OK(br_cuda_start());
    br_cuda.device_attribute = attribute;
    br_cuda.module_load = module_load;
    br_cuda.module_function = module_function;
    br_cuda.launch = launch;
    architecture = wanted;
    cubins = launches = 0;
}

/* Two calls that would fuse. The context comes first, as it often does. */
static br_status advance_twice(const char *device) {
    br_context *context;
    br_module *module;
    br_kernel *advance;
    br_stream *a, *b;
    br_stream_desc desc = {.type = "int", .shape = {1000}};
    CHECK_OK(
        br_context_create(&(br_context_desc){.device = device, .compiler = "no-cc"}, &context));
    CHECK_OK(br_module_load(&(br_module_desc){.path = "sm_80.brm"}, &module));
    CHECK_OK(br_module_kernel(module, "advance", &advance));
    CHECK_OK(br_stream_create(context, &desc, &a));
    CHECK_OK(br_stream_create(context, &desc, &b));
    br_arg args[] = {br_arg_stream(a), br_arg_stream(b), br_arg_stream(a), br_arg_stream(b)};
    CHECK_OK(br_call(advance, args, 4));
    CHECK_OK(br_call(advance, args, 4));
    br_module_release(module);
    br_status status = br_stream_sync(a);
    br_context_destroy(context);
    return status;
}

static br_status check_survey(br_arena *arena, void *is_auto) {
    size_t count;
    const br_device_report *gpu = br_device_survey(arena, &(br_settings){.threads = 1}, &count);
    const char *missing = "";
    for (size_t i = 0; i < gpu->properties.list.count; i++)
        if (strcmp(gpu->properties.list.items[i].key, "missing") == 0)
            missing = gpu->properties.list.items[i].text;
    CHECK(strstr(missing, "cannot find NVRTC"));
    CHECK(gpu->is_auto == *(bool *)is_auto);
    return BR_OK;
}

TEST(another_architecture_is_told_what_to_install_or_to_give) {
    pretend(90);
    CHECK(advance_twice("cuda") == BR_ERROR_COMPILER);
    CHECK(strstr(br_last_error(), "in the call of 'advance': cannot find NVRTC"));
    CHECK(strstr(br_last_error(), "'--target=sm_90'"));
    CHECK(advance_twice("auto") == BR_ERROR_COMPILER);
    CHECK(cubins == 0);
    CHECK_OK(br_with_arena(check_survey, &(bool){false}));
}

TEST(the_driver_gets_the_cubin_of_its_major_version) {
    for (int wanted = 80; wanted < 90; wanted += 9) {
        pretend(wanted);
        CHECK_OK(advance_twice("cuda"));
        CHECK(cubins == 1 && launches == 2);
    }
    CHECK_OK(br_with_arena(check_survey, &(bool){true}));
}

TEST(auto_finds_the_only_device_with_code) {
    pretend(80);
    CHECK_OK(advance_twice("auto"));
    CHECK(cubins == 1 && launches == 2);
}
