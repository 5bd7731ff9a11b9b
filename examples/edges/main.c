/* main.c: runs a picture through edges.br and through plain C, compares and times the two, and
 * writes Brook's result. */
#include "edges.h"
#include "files.h"
#include "picture.h"
#include "program.h"
#include "report.h"
#include "write_png.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCENE_WIDTH = 1920, SCENE_HEIGHT = 1080, MAX_RUNS = 9, ENOUGH_MS = 1000 };

typedef enum side { BROOK, PLAIN_C } side;

typedef struct job {
    picture input;
    unsigned char *edges[2]; /* one result for each side */
    float *scratch;
} job;

static double time_once(const job *work, side who) {
    picture in = work->input;
    double start = seconds_now();
    if (who == BROOK)
        brook_edges(in.width, in.height, in.pixels, work->edges[who]);
    else
        plain_edges(in.width, in.height, in.pixels, work->edges[who], work->scratch);
    return 1e3 * (seconds_now() - start);
}

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median_time(const job *work, side who) {
    double times[MAX_RUNS], total = 0;
    int runs = 0;
    for (; runs < MAX_RUNS && total < ENOUGH_MS; runs++) {
        times[runs] = time_once(work, who);
        total += times[runs];
    }
    qsort(times, runs, sizeof times[0], compare_times);
    return times[runs / 2];
}

static void time_both(const job *work) {
    stopwatch first = {0};
    start_watch(&first);
    time_once(work, BROOK);
    stop_watch(&first);
    printf("first run  %9.2f ms  Brook, with %s\n", 1e3 * first.seconds,
           first.compiles ? "compiling its kernels" : "loading its kernels");
    double brook = median_time(work, BROOK);
    printf("Brook      %9.2f ms  median of later runs, with the copies in and out\n", brook);
    time_once(work, PLAIN_C);
    double plain = median_time(work, PLAIN_C);
    printf("plain C    %9.2f ms  median of later runs, one thread: %.1f times Brook's time\n",
           plain, plain / brook);
}

/* The two round differently, since Brook fuses a multiplication with an addition. */
static void compare_results(const job *work, size_t pixels) {
    size_t different = 0;
    for (size_t i = 0; i < pixels; i++) {
        int brook = work->edges[BROOK][i], plain = work->edges[PLAIN_C][i];
        if (abs(brook - plain) > 1)
            fail("pixel %zu is %d in Brook and %d in plain C", i, brook, plain);
        different += brook != plain;
    }
    printf("results    agree; %zu of %zu pixels differ, by one grey level\n", different, pixels);
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4 || strcmp(argv[1], "-o") != 0) {
        fputs("usage: edges -o OUTPUT.png [IMAGE.png]\n", stderr);
        return 2;
    }
    const char *output = argv[2], *path = argv[3];

    job work = {.input = path ? read_png(path) : render_scene(SCENE_WIDTH, SCENE_HEIGHT)};
    check_output(output);
    int width = work.input.width, height = work.input.height;
    printf("image      %s, %d x %d\n", path ? path : "a Julia set", width, height);
    report_device();

    size_t pixels = (size_t)width * height;
    work.edges[BROOK] = allocate(pixels, 1);
    work.edges[PLAIN_C] = allocate(pixels, 1);
    work.scratch = allocate(2 * pixels, sizeof(float));
    time_both(&work);
    compare_results(&work, pixels);
    write_png(output, width, height, 1, work.edges[BROOK]);

    free(work.scratch);
    free(work.edges[PLAIN_C]);
    free(work.edges[BROOK]);
    free(work.input.pixels);
    return 0;
}
