/* memory.c: the driver's allocations, clears and copies, beside the same on a plain array. */
#include "support.h"

#include <stdio.h>

enum { SIZE = 64 };

static char trying[64];

static char *allocate(int64_t size) {
    void *memory;
    CHECK_OK(br_gl_allocate(device(), size, &memory));
    return memory;
}

static void check_same(const char *memory, const char *expected, int64_t size) {
    char *got = host_memory(size, 1);
    CHECK_OK(br_gl_copy(device(), BR_TO_HOST, got, memory, size));
    for (int64_t i = 0; i < size; i++)
        if (got[i] != expected[i])
            FAIL("%sbyte %ld of %ld is %d, not %d", trying, (long)i, (long)size, got[i],
                 expected[i]);
}

static char *pattern(int64_t size) {
    char *bytes = host_memory(size, 1);
    for (int64_t i = 0; i < size; i++)
        bytes[i] = (char)(1 + i % 251);
    return bytes;
}

/* A read after each step tells a step that is wrong from steps that ran out of order. */
static void try_every_offset_and_size(bool reads_each_step) {
    char *a = allocate(SIZE), *b = allocate(SIZE), *original = pattern(SIZE), model[SIZE];
    CHECK_OK(br_gl_copy(device(), BR_TO_DEVICE, b, original, SIZE));
    for (int offset = 0; offset < 9; offset++) {
        for (int size = 0; size < 14; size++) {
            snprintf(trying, sizeof trying, "at offset %d and size %d, ", offset, size);
            memcpy(model, original, SIZE);
            CHECK_OK(br_gl_copy(device(), BR_WITHIN_DEVICE, a, b, SIZE));
            if (reads_each_step)
                check_same(a, model, SIZE);
            memset(model + offset, 0, (size_t)size);
            CHECK_OK(br_gl_zero(device(), a + offset, size));
            if (reads_each_step)
                check_same(a, model, SIZE);
            memcpy(model + 21 + offset, original + size, (size_t)size);
            CHECK_OK(br_gl_copy(device(), BR_WITHIN_DEVICE, a + 21 + offset, b + size, size));
            if (reads_each_step)
                check_same(a, model, SIZE);
            memcpy(model + 42 + offset, original, (size_t)size);
            CHECK_OK(br_gl_copy(device(), BR_TO_DEVICE, a + 42 + offset, original, size));
            check_same(a, model, SIZE);
            check_same(a + offset, model + offset, size + 20);
        }
    }
    trying[0] = '\0';
    br_gl_release(device(), a, SIZE);
    br_gl_release(device(), b, SIZE);
}

TEST(clears_and_copies_take_any_offset_and_size) {
    FRESH_CONTEXT();
    try_every_offset_and_size(true);
}

TEST(they_run_in_order) {
    FRESH_CONTEXT();
    try_every_offset_and_size(false);
}

TEST(so_they_do_without_buffer_storage) {
    FRESH_CONTEXT();
    features()->has_buffer_storage = false;
    try_every_offset_and_size(false);
    check_context_works();
}

TEST(long_copies_go_in_steps) {
    FRESH_CONTEXT();
    int64_t size = (33 << 20) + 5;
    char *memory = allocate(size + 3), *bytes = pattern(size);
    CHECK_OK(br_gl_copy(device(), BR_TO_DEVICE, memory + 3, bytes, size));
    check_same(memory + 3, bytes, size);
    br_gl_release(device(), memory, size + 3);
}

TEST(small_writes_keep_their_order_as_the_outbox_fills) {
    enum { PART = 50001, PARTS = 50 };
    FRESH_CONTEXT();
    char *memory = allocate(PART + PARTS), *bytes = pattern(PART + PARTS);
    char *expected = host_memory(PART + PARTS, 1);
    for (int i = 0; i < PARTS; i++) {
        CHECK_OK(br_gl_copy(device(), BR_TO_DEVICE, memory + PARTS - i, bytes + i, PART));
        memcpy(expected + PARTS - i, bytes + i, PART);
    }
    check_same(memory + 1, expected + 1, PART + PARTS - 1);
    br_gl_release(device(), memory, PART + PARTS);
}

TEST(addresses_stay_apart_as_buffers_come_and_go) {
    enum { COUNT = 200 };
    FRESH_CONTEXT();
    char *buffers[COUNT] = {0};
    for (int step = 1; step <= 3; step += 2) {
        for (int i = 0; step > 1 && i < COUNT; i += step)
            br_gl_release(device(), buffers[i], sizeof i);
        for (int i = 0; i < COUNT; i += step) {
            buffers[i] = allocate(sizeof i);
            CHECK_OK(br_gl_copy(device(), BR_TO_DEVICE, buffers[i], &i, sizeof i));
        }
    }
    for (int i = 0; i < COUNT; i++) {
        check_same(buffers[i], (const char *)&i, sizeof i);
        br_gl_release(device(), buffers[i], sizeof i);
    }
    CHECK_ERROR(br_gl_zero(device(), buffers[0], 4), BR_ERROR_DEVICE, "outside");
}

TEST(too_much_memory_is_an_error_and_the_device_goes_on) {
    FRESH_CONTEXT();
    void *memory;
    CHECK_ERROR(br_gl_allocate(device(), INT64_C(1) << 50, &memory), BR_ERROR_MEMORY, "memory");
    if (features()->is_software) /* a real driver would try the host's memory for long */
        CHECK_ERROR(br_gl_allocate(device(), INT64_C(1) << 38, &memory), BR_ERROR_MEMORY, "memory");
    check_context_works();
}
