/* allocations.c: runs each scenario once for each of its allocations, which fails. The scenario
 * must give BR_ERROR_MEMORY or the right result, and then run again in the same context. Each trial
 * is a process, so all start alike, and LeakSanitizer checks each. */
#include "scenarios.h"

#include "base/arena.h"
#include "base/hash.h"
#include "scratch.h"
#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* An arena fails only as it grows, but that can be at any of its allocations. There are too many to
 * try, so IN_ARENAS takes the first from each place in the code at each depth of the stack. */
typedef enum manner { ONCE, FROM_THEN_ON, IN_ARENAS } manner;
static const char *const manner_names[] = {"once", "onwards", "arenas"};

enum { SECONDS_FOR_A_TRIAL = 120, PLACES = 1 << 20, DESCRIPTORS = 128 };

static manner failing;
static long doomed;
static atomic_bool is_armed;

/* Shared with the trials. */
static struct tally {
    atomic_long allocations;
    long errors;
} * tally;

static bool is_due(void) {
    long number = ++tally->allocations;
    return doomed && (failing == FROM_THEN_ON ? number >= doomed : number == doomed);
}

static bool must_fail(void) {
    if (!is_armed || failing == IN_ARENAS || !is_due())
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(type, name, parameters, arguments, failure)                                           \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type failing_##name parameters __asm__("__wrap_" #name);                                       \
    type failing_##name parameters {                                                               \
        return must_fail() ? failure : real_##name arguments;                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     (at, size, access, flags, fd, offset), MAP_FAILED)
WRAP(int, pthread_create,
     (pthread_t * thread, pthread_attr_t *how, void *(*run)(void *), void *data),
     (thread, how, run, data), EAGAIN)

void *real_arena_alloc(br_arena *, size_t, size_t) __asm__("__real_br_arena_alloc");
void *failing_arena_alloc(br_arena *, size_t, size_t) __asm__("__wrap_br_arena_alloc");

void *failing_arena_alloc(br_arena *arena, size_t count, size_t size) {
    static atomic_bool is_seen[PLACES];
    if (is_armed && failing == IN_ARENAS) {
        uint64_t place = br_hash_word(br_hash_word(0, (uintptr_t)__builtin_return_address(0)),
                                      (uintptr_t)__builtin_frame_address(0));
        if (!atomic_exchange(&is_seen[place % PLACES], true) && is_due())
            longjmp(*arena->on_exhaustion, 1);
    }
    return real_arena_alloc(arena, count, size);
}

static int count_open_files(void) {
    int count = 0;
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static void try_once(const scenario *s) {
    char debug[256];
    const char *words = getenv("BROOK_DEBUG");
    snprintf(debug, sizeof debug, "%s,%s", words ? words : "", s->debug ? s->debug : "");
    br_context_desc desc = s->desc;
    desc.debug = debug;
    desc.threads = 2;
    br_context *context = NULL;
    int open_files = count_open_files();

    is_armed = true;
    br_status status = br_context_create(&desc, &context);
    if (status == BR_OK)
        status = s->run(context);
    is_armed = false;
    if (status != BR_OK) {
        CHECK_ERROR(status, doomed ? BR_ERROR_MEMORY : BR_OK, "memory");
        tally->errors++;
    }
    if (!context)
        CHECK_OK(br_context_create(&desc, &context));
    CHECK_OK(s->run(context));
    is_armed = failing == FROM_THEN_ON && doomed > 0;
    br_context_destroy(context);
    is_armed = false;
    CHECK_EQUAL(count_open_files(), open_files);
}

/* Null unless the program has LeakSanitizer. */
void check_for_leaks(void) __asm__("__lsan_do_leak_check") __attribute__((weak));

static bool passes(const scenario *s, long number) {
    doomed = number;
    tally->allocations = 0;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_TRIAL);
        try_once(s);
        if (check_for_leaks)
            check_for_leaks();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (status != 0)
        printf("FAILED: %s %s %ld, with the wait status %#x\n", s->name, manner_names[failing],
               number, status);
    return status == 0;
}

static long number_setting(const char *name) {
    const char *text = getenv(name);
    return text ? br_max(strtol(text, NULL, 10), 1) : 1;
}

static bool is_chosen(const char *setting, const char *name) {
    const char *chosen = getenv(setting);
    return !chosen || strcmp(chosen, name) == 0;
}

/* The first run fills the kernel cache, and the second counts. */
static long count_failed_trials(const scenario *s) {
    for (int run = 0; run < 2; run++)
        CHECK(passes(s, 0));
    long count = tally->allocations, step = number_setting("TEST_STEP"), trials = 0, failures = 0;
    tally->errors = 0;
    for (long number = number_setting("TEST_FIRST"); number <= count; number += step, trials++)
        failures += !passes(s, number);
    printf("%s %s: %ld allocations, %ld tried, %ld gave an error, %ld failed\n", s->name,
           manner_names[failing], count, trials, tally->errors, failures);
    return failures;
}

/* TEST_SCENARIO and TEST_MANNER choose one of each, and TEST_FIRST and TEST_STEP the trials. */
TEST(any_allocation_may_fail) {
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(tally != MAP_FAILED);
    CHECK(chdir(scratch("").text) == 0);
    prepare_scenarios();
    long failures = 0, runs = 0;
    for (const scenario *s = scenarios; s->name; s++)
        for (failing = ONCE; failing <= IN_ARENAS; failing++)
            if (is_chosen("TEST_SCENARIO", s->name) &&
                is_chosen("TEST_MANNER", manner_names[failing])) {
                failures += count_failed_trials(s);
                runs++;
            }
    CHECK(runs > 0);
    CHECK_EQUAL(failures, 0);
}
