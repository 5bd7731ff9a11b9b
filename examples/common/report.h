/* report.h: what an application prints: facts, progress, checks, and its time beside plain C's. */
#ifndef REPORT_H
#define REPORT_H

#include <stdbool.h>

double seconds_now(void);

/* Adds up the time between starts and stops. It starts as {0}. Brook's calls return at once, so
 * read or sync the result before stopping. */
typedef struct stopwatch {
    double seconds;
    long compiles; /* the kernels that were compiled meanwhile */
} stopwatch;

void start_watch(stopwatch *watch);
void stop_watch(stopwatch *watch);

/* Shows a percentage if standard error is a terminal and the work takes long. It is cheap enough
 * for every step, and clears its line when `done` reaches `total`. A total of 0 is unknown. */
void show_progress(const char *what, double done, double total);

/* Prints one line, with the label in a column of its own. */
__attribute__((format(printf, 2, 3))) void report(const char *label, const char *format, ...);
void report_device(void);

/* The text states what was compared and what was found. */
__attribute__((format(printf, 2, 3))) void report_check(bool passed, const char *format, ...);

/* Prints the two times, which are for the same work, and their ratio. Returns the exit status: 1
 * if a check has failed. */
int report_times(stopwatch brook, stopwatch plain);

#endif
