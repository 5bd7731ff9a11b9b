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

enum { GPU, CPU, AUTO, SIDES, MOST_RUNS = 9, LEAST_ROOM = 4000000, MOST_CASES = 128 };

/* A case gets more runs while they are short, and a side gets fewer once it has clearly lost. */
static const double short_run = 0.05, lost_by = 3, compile_allowance = 1.5, within = 1.15;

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
        fprintf(stderr, "a run failed\n");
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

/* The best of the runs. The first of them may have compiled. */
static void measure(run *r, outcome best[SIDES]) {
    double least = INFINITY;
    for (int side = 0; side < SIDES; side++)
        best[side] = (outcome){INFINITY};
    for (int round = 0; round < (least < short_run ? MOST_RUNS : 2); round++) {
        for (int side = 0; side < SIDES; side++) {
            double lost = lost_by * least, limit = side == CPU ? lost + compile_allowance : 0;
            double doubt = round == 1 && side == CPU ? compile_allowance : short_run;
            if (round > 0 && side != AUTO && best[side].seconds > lost + doubt)
                continue;
            r->device = devices[side];
            if (run_child(run_program, r, limit) && r->shared->seconds < best[side].seconds)
                best[side] = *r->shared;
            least = fmin(least, best[side].seconds);
        }
    }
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
    printf("%-20s %10s %10s %10s %10s %6s  %s\n", "ms", "cpu", devices[GPU], "auto", "predicted",
           "ratio", "ended on");
    for (r.which = programs; r.which < programs + program_count; r.which++) {
        for (r.work.size = 1000; r.work.size <= br_min((int64_t)largest, r.which->largest_size);
             r.work.size *= 10) {
            outcome best[SIDES];
            measure(&r, best);
            report_case(&r, best, &t);
        }
    }
    report(&t);
    return 0;
}
