#include "plan/placement/figures.h"

#include "roofline/identity.h"

#include <string.h>

static br_calibration figures_of(const br_figures *figures, const char *device) {
    br_settings settings = *figures->settings;
    if (!figures->are_own)
        settings.cache_dir = NULL;
    br_calibration found = br_calibration_find(&settings, device), measured;
    /* Measuring in every run would be slow, and decide differently each time. */
    if (found.is_measured || !figures->are_own || !br_calibration_would_last(&settings))
        return found;
    return br_calibrate(&settings, device, false, &measured) == BR_OK ? measured : found;
}

static void look_up(br_figures *figures) {
    figures->sides[BR_CPU] = figures_of(figures, "cpu");
    figures->sides[BR_GPU] = figures_of(figures, figures->gpu_name);
}

/* The interpreter stands in for a CUDA device. */
static const char *likely_gpu(const br_debug_settings *debug) {
    if (debug->gpu)
        return strcmp(debug->gpu, "gl") == 0 ? "gl:0" : "cuda:0";
    return br_device_may_exist("cuda") ? "cuda:0" : br_device_may_exist("gl") ? "gl:0" : NULL;
}

void br_figures_begin(br_figures *figures, const br_settings *settings) {
    *figures = (br_figures){settings, likely_gpu(&settings->debug)};
    if (figures->gpu_name)
        look_up(figures);
}

bool br_figures_improve(br_figures *figures, double saving) {
    if (figures->are_own || saving <= 0 || figures->settings->debug.moves ||
        (figures->possible_saving += saving) < figures->sides[BR_GPU].startup / 3)
        return false;
    figures->are_own = true;
    look_up(figures);
    return true;
}

void br_figures_follow(br_figures *figures, const br_device *gpu) {
    if (figures->settings->debug.gpu ||
        (figures->gpu_name && strcmp(figures->gpu_name, gpu->name) == 0))
        return;
    figures->gpu_name = gpu->name;
    look_up(figures);
}
