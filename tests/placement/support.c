#include "support.h"

#include <stdlib.h>

br_calibration cpu_figures, gpu_figures;

static bool supply(const char *device, br_calibration *calibration) {
    *calibration = strcmp(device, "cpu") == 0 ? cpu_figures : gpu_figures;
    return true;
}

static br_context *keeper;
static br_module *loaded;

static void release(void) {
    br_context_destroy(keeper);
    br_module_release(loaded);
}

/* The context keeps the driver going between cases, since starting it takes long. */
static void require_gpu(void) {
    const char *words = getenv("BROOK_DEBUG");
    CHECK(words && strncmp(words, "gpu=", 4) == 0);
    if (br_context_create(&(br_context_desc){.device = words + 4}, &keeper) != BR_OK)
        test_skip("%s", br_last_error());
    atexit(release);
}

void open_auto(void (*adjust)(void), br_context_desc desc) {
    const double endless = 1e18;
    if (!keeper)
        require_gpu();
    cpu_figures =
        (br_calibration){.peak = {endless, endless}, .bandwidth = 1e6, .is_measured = true};
    gpu_figures = cpu_figures;
    gpu_figures.bandwidth = gpu_figures.upload = gpu_figures.download = endless;
    gpu_figures.startup = 0.1;
    br_calibration_supplier = supply;
    if (adjust)
        adjust();
    open_context(desc);
}

void start_for_free(void) {
    gpu_figures.startup = 0;
}

bool has_started_gpu(void) {
    return context->graph.station_count > 1;
}

bool is_on_gpu(void) {
    return !device_is("cpu");
}

void step(br_stream *x) {
    CALL("affine", R(1), R(1), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
}

br_kernel *kernel_from(const char *source) {
    br_kernel *kernel;
    br_module_release(loaded);
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &loaded));
    CHECK_OK(br_module_kernel(loaded, br_module_kernel_name(loaded, 0), &kernel));
    return kernel;
}
