/* calibrations.c: keeping and finding them. Nothing here measures. */
#include "base/file.h"
#include "base/text.h"
#include "roofline/calibration.h"
#include "roofline/identity.h"
#include "test.h"

#include <dlfcn.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const br_calibration known = {.peak = {7, 6}, .bandwidth = 5, .startup = 4};

typedef void folder_test(br_arena *arena, br_settings settings);

static br_status run_in(br_arena *arena, const char *folder, void *test) {
    (**(folder_test **)test)(arena, (br_settings){.cache_dir = folder, .threads = 4});
    return BR_OK;
}

static br_status make_folder(br_arena *arena, void *test) {
    return br_with_temp_dir(arena, run_in, test);
}

#define TEST_WITH_CACHE(name)                                                                      \
    static folder_test name##_in;                                                                  \
    TEST(name) {                                                                                   \
        CHECK_OK(br_with_arena(make_folder, &(folder_test *){name##_in}));                         \
    }                                                                                              \
    static void name##_in(br_arena *arena __attribute__((unused)), br_settings settings)

static bool is_known(const br_settings *settings, const char *device) {
    return br_calibration_find(settings, device).is_measured;
}

TEST_WITH_CACHE(a_gpu_is_looked_up_without_its_driver) {
    br_calibration usual = br_calibration_find(&settings, "cuda"), found;
    CHECK(!usual.is_measured && usual.upload > 0 && usual.startup > 0);
    CHECK(usual.bandwidth > br_calibration_find(&settings, "cpu").bandwidth);
    br_calibration_store(&settings, "cuda", &known);
    CHECK_OK(br_calibrate(&settings, "cuda:0", false, &found));
    CHECK(found.is_measured && found.peak[IR_DOUBLE] == 6 && found.startup == 4);
    CHECK(!is_known(&settings, "cuda:1") && !is_known(&settings, "gl"));
    CHECK(!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
    CHECK(!dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

TEST_WITH_CACHE(other_threads_simd_or_visible_gpus_are_another_device) {
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
    br_calibration_store(&settings, "cpu", &known);
    br_calibration_store(&settings, "cuda", &known);
    setenv("CUDA_VISIBLE_DEVICES", "1", 1);
    CHECK(is_known(&settings, "cpu") && !is_known(&settings, "cuda"));
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    CHECK(!br_device_may_exist("cuda") && br_device_may_exist("cpu"));
    settings.threads = 5;
    CHECK(!is_known(&settings, "cpu"));
    settings.threads = 4;
    settings.debug.limits_simd = true;
    CHECK(!is_known(&settings, "cpu"));
}

TEST_WITH_CACHE(a_damaged_entry_is_no_entry) {
    br_calibration_store(&settings, "cpu", &known);
    glob_t files;
    CHECK(glob(br_format(arena, "%s/*", settings.cache_dir), 0, NULL, &files) == 0);
    const char *path = files.gl_pathv[0];
    br_bytes whole;
    CHECK_OK(br_read_file(arena, path, 4096, &whole));
    for (size_t size = whole.size; size-- > 0;)
        CHECK(truncate(path, (off_t)size) == 0 && !is_known(&settings, "cpu"));
    for (size_t i = 0; i <= whole.size; i++) {
        char *copy = br_arena_string(arena, whole.data, whole.size);
        copy[i] ^= 1;
        CHECK_OK(br_write_file(path, copy, whole.size));
        CHECK_EQUAL(is_known(&settings, "cpu"), i == whole.size);
    }
    globfree(&files);
}

TEST_WITH_CACHE(absurd_figures_are_not_believed) {
    const br_calibration absurd[] = {{.peak = {1}},
                                     {.peak = {NAN}, .bandwidth = 1},
                                     {.peak = {1}, .bandwidth = 1, .launch = -1}};
    for (size_t i = 0; i < BR_COUNTOF(absurd); i++) {
        br_calibration_store(&settings, "cpu", &absurd[i]);
        CHECK(!is_known(&settings, "cpu") && br_calibration_find(&settings, "cpu").bandwidth > 1e9);
    }
}

TEST_WITH_CACHE(an_unusable_cache_keeps_nothing) {
    CHECK(br_calibration_would_last(&settings));
    const char *file = br_format(arena, "%s/file", settings.cache_dir);
    CHECK_OK(br_write_file(file, "x", 1));
    CHECK(chmod(settings.cache_dir, 0777) == 0);
    const char *folders[] = {settings.cache_dir, file, br_format(arena, "%s/below", file), NULL};
    for (size_t i = 0; i < BR_COUNTOF(folders); i++) {
        settings.cache_dir = folders[i];
        br_calibration_store(&settings, "cpu", &known);
        CHECK(!is_known(&settings, "cpu") && !br_calibration_would_last(&settings));
    }
}
