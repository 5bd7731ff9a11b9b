/* staging.c: staged copies and their order among kernels, on a mock of the driver. A "kernel" is a
 * copy on the default queue. */
#include "device/cuda/api.h"
#include "device/cuda/uploads.h"
#include "mock_driver.h"
#include "test.h"

#include <stdlib.h>

enum { MB = 1 << 20, LARGE = 5 * MB + 13, ROOM = 24 * MB, SAMPLE = 64, BUFFERS = 3 };

static br_staging staging;
static br_uploads uploads;
static char source[ROOM], device[ROOM], result[ROOM];

static void start(int threads) {
    mock_start();
    staging = (br_staging){.context = &mock, .most_threads = threads};
    uploads = (br_uploads){0};
    for (uint32_t i = 0; i < ROOM && !source[ROOM - 1]; i++)
        source[i] = (char)(i * 2654435761U >> 24 | 1);
}

static void finish(void) {
    br_staging_release(&staging);
    br_uploads_release(&uploads);
    CHECK(mock.pinned_bytes == 0 && mock.live_events == 0 && mock.live_queues == 0);
}

static void claim(void) {
    for (int tries = 0; !br_staging_claim(&staging, source, LARGE); tries++)
        CHECK(tries < 100);
}

static void upload(char *to, const char *from, int64_t size) {
    claim();
    CHECK_EQUAL(br_upload(&uploads, &staging, to, from, size), 0);
}

static int download(char *to, const char *from, int64_t size) {
    claim();
    return br_staging_copy(&staging, BR_TO_HOST, to, from, size, NULL);
}

static void launch_copy(char *to, const char *from) {
    br_note_use(&uploads, from, SAMPLE);
    br_cuda.copy_async(to, from, SAMPLE, NULL);
}

TEST(odd_sizes_and_offsets_go_there_and_back) {
    static const struct {
        int threads, size, offset;
    } cases[] = {{2, LARGE, 1}, {2, 4 * MB, 0}, {3, 23 * MB - 1, 63}, {100, 9 * MB + 65, 17}};
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        int size = cases[i].size, offset = cases[i].offset;
        start(cases[i].threads);
        memset(device, 0, ROOM);
        memcpy(result, source + 3, (size_t)size);
        upload(device + 5, result, size);
        memset(result, 0, ROOM); /* it has taken its copy */
        CHECK_EQUAL(download(result + offset + 1, device + 5, size), 0);
        CHECK(memcmp(result + offset + 1, source + 3, (size_t)size) == 0);
        CHECK(!device[4] && !device[5 + size] && !result[offset] && !result[offset + 1 + size]);
        CHECK(mock.pinned_bytes <= 48 * MB && mock.pinnings == 1);
        finish();
    }
}

TEST(untouched_memory_is_filled) {
    start(3);
    char *fresh = malloc(64 * MB);
    CHECK_EQUAL(download(fresh + 7, source, LARGE), 0);
    CHECK(memcmp(fresh + 7, source, LARGE) == 0);
    free(fresh);
    finish();
}

TEST(memory_is_pinned_only_when_it_pays) {
    start(8);
    for (int i = 0; i < 10000; i++)
        CHECK(!br_staging_claim(&staging, source, 100000));
    mock.host_is_pinned = true;
    CHECK(!br_staging_claim(&staging, source, 1000 * MB));
    mock.host_is_pinned = false;
    CHECK(!br_staging_claim(&staging, source, LARGE));
    CHECK_EQUAL(mock.pinnings, 0);
    CHECK(br_staging_claim(&staging, source, 1000 * MB));
    CHECK(!br_staging_claim(&staging, source, 1000 * MB)); /* as for another thread */
    finish();
    start(1);
    CHECK(!br_staging_claim(&staging, source, 1000 * MB));
}

TEST(the_driver_copies_while_pinning_fails) {
    start(8);
    mock.refuses_pinning = true;
    CHECK(!br_staging_claim(&staging, source, 1000 * MB));
    CHECK(!br_staging_claim(&staging, source, LARGE));
    CHECK_EQUAL(mock.pinnings, 1);
    mock.refuses_pinning = false;
    mock.events_left = 3;
    CHECK(!br_staging_claim(&staging, source, 1000 * MB));
    CHECK(mock.pinned_bytes == 0 && mock.live_events == 0);
    CHECK_EQUAL(download(result, source + 1, LARGE), 0);
    CHECK(memcmp(result, source + 1, LARGE) == 0);
    finish();
}

TEST(a_failed_piece_fails_the_copy_and_spoils_no_later_one) {
    start(3);
    mock.copies_left = 4;
    CHECK_EQUAL(download(result, source, LARGE), MOCK_FAILURE);
    mock.copies_left = 2;
    claim();
    CHECK_EQUAL(br_upload(&uploads, &staging, device, source, LARGE), MOCK_FAILURE);
    upload(device, source + 9, LARGE);
    CHECK_EQUAL(download(result, device, LARGE), 0);
    CHECK(memcmp(result, source + 9, LARGE) == 0);
    finish();
}

TEST(an_upload_waits_only_for_the_kernels_that_use_its_memory) {
    char first[SAMPLE] = "", second[SAMPLE] = "", *other = device + LARGE;
    start(2);
    upload(device, source, LARGE);
    launch_copy(first, device);
    for (int i = 0; i < 2 * BR_ERA_EVENTS; i++)
        upload(other, source + 1, LARGE);
    launch_copy(second, other);
    br_cuda.wait(uploads.queue);
    CHECK(!first[0]);

    upload(device, source + 2, LARGE);
    br_cuda.wait(uploads.queue);
    CHECK(memcmp(first, source, SAMPLE) == 0 && !second[0]);
    br_cuda.wait(NULL);
    CHECK(memcmp(second, source + 1, SAMPLE) == 0);
    finish();
}

TEST(an_upload_waits_for_every_kind_of_user) {
    enum { FOREIGN, UNBOUNDED, CROWDED_OUT, REPEATED, KINDS };
    for (int kind = 0; kind < KINDS; kind++) {
        char seen[SAMPLE];
        start(2);
        upload(device, source, LARGE);
        if (kind == REPEATED) {
            launch_copy(seen, device);
            upload(device + LARGE, source, LARGE);
        }
        br_cuda.copy_async(result, device, SAMPLE, NULL);
        uploads.has_foreign_work = kind == FOREIGN;
        if (kind == UNBOUNDED)
            br_note_any_use(&uploads);
        else if (kind != FOREIGN)
            br_note_use(&uploads, device, SAMPLE);
        for (int i = 0; i < BR_NOTED_USES && kind == CROWDED_OUT; i++)
            br_note_use(&uploads, device + LARGE + i, 1);
        upload(device, source + 1, LARGE);
        br_cuda.wait(uploads.queue);
        br_cuda.wait(NULL);
        CHECK(memcmp(result, source, SAMPLE) == 0);
        finish();
    }
}

/* Uploads run as early as they can and kernels as late, with more uses than are noted. */
static void mix_uploads_and_kernels(void) {
    enum { KERNELS = 300, SMALL = 1 << 16 };
    static char seen[KERNELS][SAMPLE], expected[KERNELS][SAMPLE], model[BUFFERS * SMALL];
    uint32_t random = 1;
    memcpy(model, device, sizeof model);
    for (int i = 0; i < KERNELS; i++) {
        random = random * 1664525 + 1013904223;
        uint32_t buffer = (random >> 8) % BUFFERS * SMALL, place = buffer + (random >> 12) % 999;
        memcpy(expected[i], model + place, SAMPLE);
        launch_copy(seen[i], device + place);
        if (i % 100 > 60 || (random >> 24) % 3 != 0)
            continue;
        buffer = (random >> 16) % BUFFERS * SMALL;
        memcpy(model + buffer, source + i, SMALL);
        upload(device + buffer, source + i, SMALL);
        if (uploads.queue)
            br_cuda.wait(uploads.queue);
    }
    br_cuda.wait(NULL);
    CHECK(memcmp(seen, expected, sizeof seen) == 0);
}

TEST(kernels_see_what_was_uploaded_last_before_them) {
    for (int has_queue = 0; has_queue < 2; has_queue++) {
        start(2);
        mock.refuses_queues = !has_queue;
        mix_uploads_and_kernels();
        finish();
    }
}
