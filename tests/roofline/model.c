/* model.c: predicted times, against closed forms. */
#include "roofline/model.h"
#include "test.h"

/* Powers of two, so that the times are exact. */
static const br_calibration gpu = {.peak = {1024, 256},
                                   .divisions = {64, 16},
                                   .sines = {32, 8},
                                   .width = 100,
                                   .bandwidth = 128,
                                   .upload = 8,
                                   .download = 4,
                                   .latency = 0.5,
                                   .launch = 0.25};

TEST(a_launch_takes_the_longer_of_memory_and_arithmetic) {
    br_work work = {.bytes = 1280, .effort.steps = {512}};
    CHECK_EQUAL(br_predict_launch(&gpu, &work), 10.25);
    work.bytes = 12;
    CHECK_EQUAL(br_predict_launch(&gpu, &work), 1.25);
    CHECK_EQUAL(br_predict_launch(&gpu, &(br_work){0}), 0.25);
}

TEST(each_kind_of_operation_has_its_own_rate) {
    br_work work = {.effort = {{512, 256}, {4 * 64, 8 * 16}, {16 * 32, 32 * 8}}};
    CHECK_EQUAL(br_predict_arithmetic(&gpu, &work), 1 + 2 + 4 + 8 + 16 + 32);
}

TEST(too_few_elements_leave_part_of_the_device_idle) {
    CHECK_EQUAL(br_predict_arithmetic(&gpu, &(br_work){.effort.steps = {512}, .elements = 25}), 4);
    CHECK_EQUAL(br_predict_arithmetic(&gpu, &(br_work){.effort.steps = {512}, .elements = 400}), 1);
}

TEST(a_copy_has_a_latency_and_a_speed_for_its_direction) {
    CHECK_EQUAL(br_predict_upload(&gpu, 80), 10.5);
    CHECK_EQUAL(br_predict_download(&gpu, 80), 20.5);
    CHECK_EQUAL(br_predict_upload(&gpu, 0), 0);
    CHECK_EQUAL(br_predict_download(&(br_calibration){.bandwidth = 1}, 80), 0);
}

TEST(the_cache_fades_without_a_step) {
    br_calibration cpu = {.bandwidth = 2, .cache_bandwidth = 16, .cache_bytes = 96};
    CHECK_EQUAL(br_predict_memory(&cpu, 96), 6);
    CHECK_EQUAL(br_predict_memory(&cpu, 192), 64 + 4);
    CHECK_EQUAL(br_predict_memory(&cpu, 384), 192);
    CHECK_EQUAL(br_predict_memory(&cpu, 1000), 500);
    for (int bytes = 0; bytes < 500; bytes++) {
        double step = br_predict_memory(&cpu, bytes + 1) - br_predict_memory(&cpu, bytes);
        CHECK(step > 0 && step < 1);
    }
}
