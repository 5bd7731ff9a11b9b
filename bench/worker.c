/* worker.c: the clock and the line protocol of the benchmark's native sides. */
#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_SAMPLES = 4096, REPORTED_VALUES = 1024, PRIME = 65521, HUGE_PAGE = 2 << 20 };

static struct {
    int wanted, done, variant;
    double started, samples[MAX_SAMPLES];
} turn;

void give_up(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Ends the reply in progress, and reads the next command. */
static const char *next_command(void) {
    static char line[256];
    putchar('\n');
    fflush(stdout);
    if (!fgets(line, sizeof line, stdin))
        exit(0);
    return line;
}

bool repeat(void) {
    if (turn.wanted)
        turn.samples[turn.done++] = now() - turn.started;
    if (turn.done == turn.wanted) {
        for (int i = 0; i < turn.done; i++)
            printf("%.9f ", turn.samples[i]);
        turn.wanted = turn.done = 0;
        if (sscanf(next_command(), "run %d %d", &turn.wanted, &turn.variant) != 2)
            return false;
        if (turn.wanted < 1 || turn.wanted > MAX_SAMPLES)
            give_up("run", "the number of repetitions is out of range");
    }
    restart_clock();
    return true;
}

void restart_clock(void) {
    turn.started = now();
}

int variant(void) {
    return turn.variant;
}

/* Several totals, since one would wait for each addition. */
#define DEFINE_REPORT(name, element, sum)                                                          \
    void name(const element *values, long count) {                                                 \
        sum totals[4] = {0};                                                                       \
        long done = 0;                                                                             \
        for (; done + 4 <= count; done += 4)                                                       \
            for (int i = 0; i < 4; i++)                                                            \
                totals[i] += values[done + i];                                                     \
        for (; done < count; done++)                                                               \
            totals[0] += values[done];                                                             \
        printf("%.9g", (double)(totals[0] + totals[1] + totals[2] + totals[3]) / (double)count);   \
        for (long i = 0; i < count; i += (count / REPORTED_VALUES) | 1)                            \
            printf(" %.9g", (double)values[i]);                                                    \
    }

DEFINE_REPORT(report, float, double)
DEFINE_REPORT(report_bytes, unsigned char, long)
DEFINE_REPORT(report_doubles, double, double)

void report_words(unsigned *words, long count) {
    for (long i = 0; i < count; i++) {
        float remainder = (float)(words[i] % PRIME);
        memcpy(&words[i], &remainder, sizeof remainder);
    }
    report((void *)words, count);
}

void decline(const char *why) {
    printf("absent: %s", why);
}

int image_width(long pixels) {
    long width = 1;
    while (width * width < pixels)
        width *= 2;
    return (int)width;
}

float *allocate(long count) {
    size_t bytes = (count * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
    float *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (!memory)
        give_up("cannot allocate an array", strerror(errno));
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

double *malloc_doubles(const float *values, long count) {
    double *copy = malloc(count * sizeof(double));
    if (!copy)
        give_up("cannot allocate an array", strerror(errno));
    for (long i = 0; i < count; i++)
        copy[i] = values[i];
    return copy;
}

static void map_inputs(job *work) {
    const char *path = getenv("BENCH_DATA");
    if (!path)
        give_up("BENCH_DATA is not set", "this program is started by bench/run.py");
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &file) != 0)
        give_up(path, strerror(errno));
    work->x = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, fd, 0);
    if (work->x == MAP_FAILED)
        give_up(path, strerror(errno));
    size_t count = file.st_size / sizeof(float) / 3;
    work->y = work->x + count;
    work->words = (const void *)(work->y + count);
}

static bool read_job(char *name, job *work) {
    work->width = work->height = work->depth = 1;
    return sscanf(next_command(), "start %63s %ld %d %d %d %d", name, &work->count, &work->steps,
                  &work->width, &work->height, &work->depth) >= 3;
}

void serve(const char *about, const workload *workloads) {
    char name[64];
    job work = {.name = name};
    map_inputs(&work);
    fputs(about, stdout);
    while (read_job(name, &work)) {
        const workload *found = workloads;
        while (found->name && strcmp(found->name, name) != 0)
            found++;
        if (!found->name)
            give_up(name, "this side has no such workload");
        found->run(&work);
    }
}
