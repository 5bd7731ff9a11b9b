/* report.c: bench/applications.py reads the lines labelled check, Brook, plain C and ratio. */
#include "report.h"

#include "program.h"

#include <brook/brook.h>

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static bool a_check_failed, progress_is_shown;

double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static br_context *context(void) {
    br_context *shared;
    if (br_context_shared(&shared) != BR_OK)
        fail("%s", br_last_error());
    return shared;
}

static long compiles(void) {
    br_stats stats = {0};
    br_context_stats(context(), &stats);
    return stats.compiles;
}

void start_watch(stopwatch *watch) {
    watch->compiles -= compiles();
    watch->seconds -= seconds_now();
}

void stop_watch(stopwatch *watch) {
    watch->seconds += seconds_now();
    watch->compiles += compiles();
}

static void clear_progress(void) {
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

void show_progress(const char *what, double done, double total) {
    static double due;
    double now = seconds_now();
    if (total > 0 && done >= total) {
        clear_progress();
        due = 0;
    } else if (due == 0) {
        due = now + 0.5;
    } else if (now >= due) {
        due = now + 0.2;
        progress_is_shown = isatty(STDERR_FILENO);
        if (progress_is_shown)
            fprintf(stderr, "\r%-10s %.0f%s\033[K\r", what, total > 0 ? 100 * done / total : done,
                    total > 0 ? "%" : "");
    }
}

static void print_line(const char *label, const char *start, const char *format, va_list args) {
    clear_progress();
    printf("%-10s %s", label, start);
    vprintf(format, args);
    putchar('\n');
    fflush(stdout);
}

void report(const char *label, const char *format, ...) {
    va_list args;
    va_start(args, format);
    print_line(label, "", format, args);
    va_end(args);
}

void report_device(void) {
    report("device", "%s", br_context_device(context()));
}

void report_check(bool passed, const char *format, ...) {
    va_list args;
    va_start(args, format);
    print_line("check", passed ? "passed: " : "FAILED: ", format, args);
    va_end(args);
    a_check_failed |= !passed;
}

int report_times(stopwatch brook, stopwatch plain) {
    if (brook.compiles)
        report("Brook", "%.3f ms, with compiling %ld kernel%s that the next run finds cached",
               1e3 * brook.seconds, brook.compiles, brook.compiles == 1 ? "" : "s");
    else
        report("Brook", "%.3f ms, with no compiling", 1e3 * brook.seconds);
    report("plain C", "%.3f ms, on one thread", 1e3 * plain.seconds);
    report("ratio", "%.2f, plain C's time over Brook's", plain.seconds / brook.seconds);
    return a_check_failed;
}
