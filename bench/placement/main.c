/* main.c: `auto` against both fixed devices. Each run is a process of its own, timed from making
 * the context to having the result, so start-up and transfers count. */
#include "machine.h"
#include "programs.h"

#include "api/handles.h"
#include "plan/placement/placer.h"
#include "roofline/calibration.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GPU, CPU, AUTO, SIDES };
enum { LEAST_RUNS = 3, MOST_RUNS = 41, SMALLEST = 1000, LEAST_ROOM = 4000000, MOST_CASES = 128 };

/* Short runs are the noisiest, so a case has as many as fit `side_seconds`. A side gets no more
 * once it has clearly lost, though its first run may have compiled. */
static const double side_seconds = 0.15, lost_by = 1.5, compile_allowance = 1.5, within = 1.15;

/* Below this, a run is mostly the loading of kernels, which the model leaves out. */
static const double least_predicted = 0.02;

typedef struct outcome {
    double seconds, predicted;
    char device[24];
} outcome;

typedef struct tally {
    int cases, close_cases, error_count;
    double worst, errors[MOST_CASES];
    char worst_case[64];
} tally;

static const char *devices[SIDES] = {"cuda", "cpu", "auto"};

static void *map(size_t bytes, int sharing) {
    void *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        perror("mmap");
        exit(1);
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* Returns false if the child ran past its limit, which is in seconds, or 0 for none. */
static bool run_child(void (*work)(void *), void *data, double limit) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)ceil(limit));
        work(data);
        _exit(0);
    }
    int status = 1;
    if (child > 0)
        waitpid(child, &status, 0);
    if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)) {
        fprintf(stderr, "a run failed, with the wait status %#x\n", status);
        exit(1);
    }
    return status == 0;
}

typedef struct run {
    const whole_program *which;
    trial work;
    const char *device;
    outcome *shared;
} run;

static void run_program(void *data) {
    run *r = data;
    double start = machine_seconds();
    require(br_context_create(&(br_context_desc){.device = r->device}, &r->work.context));
    r->which->run(&r->work);
    *r->shared = (outcome){machine_seconds() - start, br_predicted_time(&r->work.context->graph)};
    snprintf(r->shared->device, sizeof r->shared->device, "%s", br_context_device(r->work.context));
}

/* So that no timed run has to. */
static void calibrate(void *device) {
    br_context *context;
    br_calibration calibration;
    require(br_context_create(&(br_context_desc){.device = "cpu"}, &context));
    if (!br_calibration_find(&context->settings, device).is_measured)
        require(br_calibrate(&context->settings, device, false, &calibration));
}

static void try_side(run *r, int side, double limit, outcome best[SIDES]) {
    r->device = devices[side];
    if (run_child(run_program, r, limit) && r->shared->seconds < best[side].seconds)
        best[side] = *r->shared;
}

/* No run on the GPU is shorter than the driver's start, so it is left out where the CPU takes under
 * half of `least_on_gpu`, the time of a tiny case. A side that is left out or stopped has no end.
 */
static void measure(run *r, double least_on_gpu, outcome best[SIDES]) {
    for (int side = 0; side < SIDES; side++)
        best[side] = (outcome){INFINITY};
    double least = INFINITY;
    for (int round = 0; round < LEAST_RUNS || (round < MOST_RUNS && round * least < side_seconds);
         round++) {
        try_side(r, AUTO, 0, best);
        least = fmin(least, best[AUTO].seconds);
        double lost = lost_by * least, limit = lost + compile_allowance;
        if (round == 0 || best[CPU].seconds < (round == 1 ? limit : lost))
            try_side(r, CPU, limit, best);
        bool may_win = round < 2 || best[GPU].seconds < lost;
        if (may_win && round < LEAST_RUNS && best[CPU].seconds > least_on_gpu / 2)
            try_side(r, GPU, 0, best);
        least = fmin(least, fmin(best[CPU].seconds, best[GPU].seconds));
    }
}

static double time_tiny_case_on_gpu(run *r) {
    outcome best[SIDES] = {[GPU] = {INFINITY}};
    r->which = programs;
    r->work.size = SMALLEST;
    for (int round = 0; round < LEAST_RUNS; round++)
        try_side(r, GPU, 0, best);
    printf("a tiny case on %s takes %.0f ms\n", devices[GPU], 1e3 * best[GPU].seconds);
    return best[GPU].seconds;
}

static void report_case(const run *r, const outcome best[SIDES], tally *t) {
    double seconds = best[AUTO].seconds;
    double ratio = seconds / fmin(best[CPU].seconds, best[GPU].seconds);
    char name[sizeof t->worst_case];
    snprintf(name, sizeof name, "%s %.0e", r->which->name, (double)r->work.size);
    printf("%-20s %10.2f %10.2f %10.2f %10.2f %6.2f  %s\n", name, 1e3 * best[CPU].seconds,
           1e3 * best[GPU].seconds, 1e3 * seconds, 1e3 * best[AUTO].predicted, ratio,
           best[AUTO].device);
    t->cases++;
    t->close_cases += ratio <= within;
    if (ratio > t->worst) {
        t->worst = ratio;
        memcpy(t->worst_case, name, sizeof name);
    }
    if (seconds >= least_predicted)
        t->errors[t->error_count++] = fabs(best[AUTO].predicted - seconds) / seconds;
}

static int compare_errors(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(tally *t) {
    printf("\nwithin 15%% of the better device: %d of %d cases, %.0f%% (must be 90%%)\n",
           t->close_cases, t->cases, 100.0 * t->close_cases / t->cases);
    printf("worst: %.2f times, %s (must be under 2)\n", t->worst, t->worst_case);
    qsort(t->errors, (size_t)t->error_count, sizeof *t->errors, compare_errors);
    if (t->error_count > 0)
        printf("prediction error of the %d runs over %.0f ms: median %.0f%%, worst %.0f%%\n",
               t->error_count, 1e3 * least_predicted, 100 * t->errors[t->error_count / 2],
               100 * t->errors[t->error_count - 1]);
}

static trial prepare(int64_t largest) {
    int64_t room = br_max(largest, LEAST_ROOM);
    float *x = map((size_t)(3 * room) * sizeof *x, MAP_PRIVATE);
    trial work = {.x = x, .y = x + room, .result = x + 2 * room};
    machine_fill(x, 2 * room);
    require(br_module_load(&(br_module_desc){.path = KERNELS_PATH}, &work.module));
    return work;
}

int main(int argc, char **argv) {
    double largest = argc > 1 ? strtod(argv[1], NULL) : 1e9;
    if (argc > 3 || !(largest >= 1e3 && largest <= 1e9)) {
        fprintf(stderr, "usage: %s [LARGEST_SIZE, from 1e3 to 1e9 [GPU, such as cuda or gl]]\n",
                argv[0]);
        return 2;
    }
    devices[GPU] = argc > 2 ? argv[2] : devices[GPU];
    for (int side = GPU; side <= CPU; side++)
        run_child(calibrate, (void *)devices[side], 0);
    run r = {.work = prepare((int64_t)largest), .shared = map(sizeof(outcome), MAP_SHARED)};
    tally t = {0};
    double least_on_gpu = time_tiny_case_on_gpu(&r);
    printf("%-20s %10s %10s %10s %10s %6s  %s\n", "ms", "cpu", devices[GPU], "auto", "predicted",
           "ratio", "ended on");
    for (r.which = programs; r.which < programs + program_count; r.which++) {
        for (r.work.size = SMALLEST; r.work.size <= br_min((int64_t)largest, r.which->largest_size);
             r.work.size *= 10) {
            outcome best[SIDES];
            measure(&r, least_on_gpu, best);
            report_case(&r, best, &t);
        }
    }
    report(&t);
    return 0;
}
