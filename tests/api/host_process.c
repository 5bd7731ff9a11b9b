/* host_process.c: Brook in a process that has threads, forks, and settings of its own. */
#include "fixture.h"
#include "scratch.h"

#include "base/process.h"
#include "base/threads.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 8, COUNT = 1000, MANY = 200000 };

typedef struct worker {
    pthread_t thread;
    int id;
    br_stream *common;
} worker;

static void *work_in_thread(void *data) {
    const worker *w = data;
    char name[32];
    snprintf(name, sizeof name, "absent%d", w->id);
    for (int round = 0; round < 25; round++) {
        br_stream *y = affine((float)w->id, (float)round, w->common);
        float got[COUNT];
        CHECK_OK(br_stream_download(y, got, sizeof got));
        for (int i = 0; i < COUNT; i++)
            CHECK_EQUAL(got[i], w->id * i + round);
        CHECK_EQUAL(2 * sum(y), w->id * COUNT * (COUNT - 1) + 2 * round * COUNT);
        CHECK_OK(br_stream_release(y));
        br_kernel *kernel;
        CHECK_ERROR(br_module_kernel(module, name, &kernel), BR_ERROR_ARGUMENT, name);
    }
    return NULL;
}

TEST(eight_threads_share_a_context_and_keep_their_own_errors) {
    FRESH_CONTEXT();
    br_stream *common = new_stream(SHAPED("float", COUNT), ramp(COUNT));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.id = i, .common = common};
        CHECK(pthread_create(&workers[i].thread, NULL, work_in_thread, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    CHECK_EQUAL(stats().calls, THREADS * 25 * 2);
}

typedef struct meeting {
    pthread_barrier_t both;
    cpu_set_t allowed, callers;
} meeting;

static void visit_the_callers_cpu(void *data, int64_t first, int64_t end, int thread) {
    (void)first, (void)end;
    meeting *m = data;
    cpu_set_t own;
    CHECK(sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &m->allowed));
    pthread_barrier_wait(&m->both);
    if (thread > 0) {
        CHECK(sched_setaffinity(0, sizeof own, &m->callers) == 0);
        CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
    }
}

TEST(a_worker_that_changes_processor_is_not_left_bound) {
    meeting m;
    CHECK(sched_getaffinity(0, sizeof m.allowed, &m.allowed) == 0);
    CHECK(pthread_barrier_init(&m.both, NULL, 2) == 0);
    br_threads *pool = br_threads_create(2);
    CHECK(pool);
    for (int round = 0; round < 20; round++) {
        int cpu = sched_getcpu();
        CPU_ZERO(&m.callers);
        CPU_SET(cpu, &m.callers);
        br_threads_run(pool, 2, 1, visit_the_callers_cpu, &m);
        usleep(1000); /* workers move only while they wait */
    }
    br_threads_destroy(pool);
    pthread_barrier_destroy(&m.both);
}

static br_stream *inherited;

static void work_in_child(void) {
    if (device_is("cuda") || device_is("gl")) {
        CHECK(br_stream_sync(inherited) != BR_OK);
        CHECK_CONTAINS(br_last_error(), "fork");
    } else {
        CHECK_LINE(inherited, 3, 0);
    }
    open_context((br_context_desc){.device = "cpu", .debug = "", .threads = 4});
    CHECK_LINE(affine(2, 0, new_stream(SHAPED("float", MANY), ramp(MANY))), 2, 0);
}

TEST(after_a_fork_the_cpu_works_and_a_gpu_gives_an_error) {
    open_context((br_context_desc){.threads = 4});
    br_stream *x = new_stream(SHAPED("float", MANY), ramp(MANY));
    CHECK_LINE(affine(2, 0, x), 2, 0);
    inherited = affine(3, 0, x);
    CHECK_EQUAL(wait_for_child(start_child(work_in_child)), 0);
    CHECK_LINE(inherited, 3, 0);
}

TEST(the_hosts_rounding_mode_does_not_reach_kernels) {
    open_context((br_context_desc){.threads = 4});
    br_stream *x = zeros(MANY);
    CALL("fill", R(1), S(x));
    fesetround(FE_UPWARD);
    br_stream *y = affine(1, 0x1p-30f, x);
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    CHECK_LINE(y, 0, 1);
}

/* From files of its own, because a machine may have no locale sources. localedef complains of the
 * missing categories, and writes the one that matters. */
static br_status build_comma_locale(br_arena *arena, void *unused) {
    (void)unused;
    path map = write_scratch("charmap", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n"
                                        "<U0000>..<U007F> /x00\nEND CHARMAP\n");
    path source = write_scratch("comma.def", "LC_NUMERIC\ndecimal_point \"<U002C>\"\n"
                                             "thousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    path output = scratch("comma");
    const char *words[] = {"localedef", "-c", "-f", map.text, "-i", source.text, output.text};
    br_command command = {.arena = arena};
    for (size_t i = 0; i < BR_COUNTOF(words); i++)
        br_command_add(&command, words[i]);
    return br_command_run(&command, (br_bytes){"", 0}, &(br_process_result){0});
}

static void keep_text(void *data, const char *text, size_t size) {
    strncat(data, text, size);
}

TEST(a_decimal_comma_changes_nothing) {
    CHECK_OK(br_with_arena(build_comma_locale, NULL));
    path folder = scratch(""), cache = scratch("cache");
    setenv("LOCPATH", folder.text, 1);
    CHECK(setlocale(LC_NUMERIC, "comma"));
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    CHECK(strcmp(text, "1,5") == 0);

    open_context((br_context_desc){.cache_dir = cache.text});
    br_module *own;
    br_kernel *kernel;
    const char *source = "kernel void f(float x<>, out float y<>) { y = x * 1.5 + 0x1.8p-2f; }";
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &own));
    CHECK_OK(br_module_kernel(own, "f", &kernel));
    br_stream *x = FLOATS(1, 2);
    CHECK_OK(br_call(kernel, (br_arg[]){S(x), S(x)}, 2));
    br_module_release(own);
    CHECK_STREAM(x, 1.875f, 3.375f);
    char printed[32] = "";
    CHECK_OK(br_stream_print(x, keep_text, printed));
    CHECK(strcmp(printed, "1.88 3.38 \n") == 0);
    setlocale(LC_NUMERIC, "C");
}
