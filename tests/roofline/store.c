/* store.c: puts a CPU and a GPU with round figures in the cache, for command.sh. */
#include "roofline/calibration.h"

static const br_calibration cpu = {.peak = {4e9, 2e9},
                                   .divisions = {1e9, 5e8},
                                   .sines = {1e8, 5e7},
                                   .bandwidth = 8e9,
                                   .compile = 0.1};
static const br_calibration gpu = {.peak = {400e9, 200e9},
                                   .divisions = {1e11, 5e10},
                                   .sines = {1e10, 5e9},
                                   .bandwidth = 80e9,
                                   .upload = 2e9,
                                   .download = 1e9,
                                   .latency = 5e-6,
                                   .launch = 9e-6,
                                   .compile = 0.05,
                                   .startup = 0.3};

static br_status store(br_arena *arena, void *data) {
    br_settings *settings = data;
    br_status status = br_settings_resolve(arena, settings, false, false, NULL);
    br_calibration_store(settings, "cpu", &cpu);
    br_calibration_store(settings, "cuda:0", &gpu);
    return status;
}

int main(void) {
    return br_with_arena(store, &(br_settings){0}) != BR_OK;
}
