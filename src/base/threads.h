/* threads.h: a pool that spreads a range of tasks over the CPUs. One caller at a time. */
#ifndef BR_BASE_THREADS_H
#define BR_BASE_THREADS_H

#include "base/util.h"

enum { BR_MAX_THREADS = 1024 };

typedef struct br_threads br_threads;

/* Runs tasks first to end - 1. No two calls at once have the same `worker`. */
typedef void br_task_range(void *data, int64_t first, int64_t end, int worker);

/* The CPUs that this process may use, by its affinity and its container's quota. */
int br_usable_cpus(void);

/* `count` includes the caller. Threads start when first needed. NULL if out of memory. */
br_threads *br_threads_create(int count);
void br_threads_destroy(br_threads *pool);

/* Hands out tasks `grain` at a time, and returns when all are done. A worker starts on the same
 * share each time, which its cache may still hold, and then helps the others. */
void br_threads_run(br_threads *pool, int64_t tasks, int64_t grain, br_task_range *run, void *data);

/* The same one at a time and in order, so that a task may wait for an earlier one. */
void br_threads_run_in_order(br_threads *pool, int64_t tasks, br_task_range *run, void *data);

/* For the child of a fork, where the workers are gone. */
void br_threads_forget(br_threads *pool);

#endif
