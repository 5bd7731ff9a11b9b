/* measuring.c: many processes ask at once for a device that nobody has measured. Speeds depend on
 * what else the machine does, so only their being figures at all is checked. */
#include "base/file.h"
#include "brook/brook.h"
#include "roofline/calibration.h"
#include "test.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 16 };

typedef struct answer {
    br_status status;
    br_calibration calibration;
    char message[256];
} answer;

static void ask_at_once(const br_settings *settings, answer *answers) {
    for (answer *a = answers; a < answers + PROCESSES; a++) {
        if (fork() != 0)
            continue;
        a->status = br_calibrate(settings, settings->device, false, &a->calibration);
        strncpy(a->message, br_last_error(), sizeof a->message - 1);
        _exit(0);
    }
    for (int i = 0, ending; i < PROCESSES; i++)
        CHECK(wait(&ending) > 0 && ending == 0);
}

static void check_figures(const br_calibration *c, bool has_link) {
    const double positive[] = {c->peak[0],  c->peak[1],  c->divisions[0], c->divisions[1],
                               c->sines[0], c->sines[1], c->width,        c->bandwidth,
                               c->launch,   c->compile,  c->startup};
    for (size_t i = 0; i < BR_COUNTOF(positive); i++)
        CHECK(positive[i] > 0 && isfinite(positive[i]));
    CHECK(c->is_measured);
    CHECK_EQUAL((c->upload > 0) + (c->download > 0) + (c->latency > 0), has_link ? 3 : 0);
}

static br_status measure_in(br_arena *arena, const char *folder, void *data) {
    answer *answers = data;
    br_settings settings = {.cache_dir = folder};
    CHECK_OK(br_settings_resolve(arena, &settings, false, false, NULL));
    bool is_gpu = strcmp(settings.device, "cpu") != 0;
    ask_at_once(&settings, answers);
    if (is_gpu && answers[0].status == BR_ERROR_UNAVAILABLE)
        return BR_ERROR_UNAVAILABLE;
    br_calibration kept = br_calibration_find(&settings, settings.device);
    for (const answer *a = answers; a < answers + PROCESSES; a++) {
        if (a->status != BR_OK)
            FAIL("%s", a->message);
        check_figures(&a->calibration, is_gpu);
        CHECK_EQUAL(a->calibration.compile, kept.compile);
        CHECK_EQUAL(a->calibration.bandwidth, kept.bandwidth);
    }
    return BR_OK;
}

static br_status make_folder(br_arena *arena, void *answers) {
    return br_with_temp_dir(arena, measure_in, answers);
}

TEST(one_process_measures_and_all_agree) {
    answer *answers = mmap(NULL, PROCESSES * sizeof(answer), PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(answers != MAP_FAILED);
    br_status status = br_with_arena(make_folder, answers);
    if (status == BR_ERROR_UNAVAILABLE)
        test_skip("%s", answers[0].message);
    CHECK_OK(status);
}

TEST(the_interpreter_has_no_roof) {
    br_calibration unused;
    CHECK_ERROR(br_calibrate(&(br_settings){.threads = 1}, "check", false, &unused),
                BR_ERROR_ARGUMENT, "'check' cannot be measured");
}
