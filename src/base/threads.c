#include "base/threads.h"

#include "base/clock.h"
#include "base/float_mode.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LINE = 128,                      /* keeps counters that different threads write apart */
    SPIN_NANOSECONDS = 300000,       /* waking a sleeper costs more than a small launch */
    STRAGGLER_NANOSECONDS = 3000000, /* sleeping through one job's end makes the next start late */
    SPINS_PER_YIELD = 256
};

typedef struct worker {
    _Alignas(LINE) _Atomic int64_t next; /* in its share of the tasks */
    int64_t end;
    br_threads *pool;
    pthread_t thread;
} worker;

struct br_threads {
    /* Odd while a job is open. The caller never waits for a worker that has not yet joined. */
    _Alignas(LINE) atomic_uint epoch;
    atomic_int wanted; /* workers that the job has shares for */
    atomic_bool stopping;
    int64_t grain;
    br_task_range *run;
    void *data;
    int count, started;
    _Alignas(LINE) atomic_int working;
    _Alignas(LINE) atomic_int sleeping;
    _Alignas(LINE) atomic_int cpus[BR_MAX_THREADS]; /* where each thread last was, plus one */
    worker workers[];
};

int br_usable_cpus(void) {
    cpu_set_t allowed;
    int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    FILE *limits = fopen("/sys/fs/cgroup/cpu.max", "re");
    char line[64];
    if (limits && fgets(line, sizeof line, limits)) {
        char *rest;
        int64_t quota = strtol(line, &rest, 10), period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0)
            count = br_min(count, br_ceil_div(quota, period));
    }
    if (limits)
        fclose(limits);
    return (int)br_min(br_max(count, 1), BR_MAX_THREADS);
}

static void relax(int spins) {
    if (spins % SPINS_PER_YIELD == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static void work(br_threads *pool, int self, int shares) {
    for (int i = 0; i < shares; i++) {
        worker *share = &pool->workers[(self + i) % shares];
        while (atomic_load_explicit(&share->next, memory_order_relaxed) < share->end) {
            int64_t first = atomic_fetch_add(&share->next, pool->grain);
            if (first < share->end)
                pool->run(pool->data, first, br_min(first + pool->grain, share->end), self);
        }
    }
}

static int note_cpu(br_threads *pool, int self) {
    int cpu = sched_getcpu() + 1;
    if (pool->cpus[self] != cpu)
        pool->cpus[self] = cpu;
    return cpu;
}

/* In a virtual machine Linux often wakes two threads on one processor, and leaves them there for
 * many launches. So a worker that has company moves to a vacant one. It does not stay bound, since
 * other processes may want the same. */
static void leave_shared_cpu(br_threads *pool, int self) {
    int own = note_cpu(pool, self), sharing = 0;
    for (int i = 0; i < pool->count; i++)
        sharing += pool->cpus[i] == own;
    cpu_set_t allowed, vacant;
    if (own == 0 || sharing < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    vacant = allowed;
    for (int i = 0; i < pool->count; i++) {
        int cpu = pool->cpus[i];
        if (cpu > 0)
            CPU_CLR(cpu - 1, &vacant);
    }
    if (CPU_COUNT(&vacant) > 0 && sched_setaffinity(0, sizeof vacant, &vacant) == 0) {
        note_cpu(pool, self);
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

static unsigned await_change(br_threads *pool, int self, unsigned seen) {
    int64_t deadline =
        br_clock_nanoseconds() + (seen % 2 ? STRAGGLER_NANOSECONDS : SPIN_NANOSECONDS);
    for (int spins = 1;; spins++) {
        unsigned epoch = atomic_load(&pool->epoch);
        if (epoch != seen)
            return epoch;
        if (spins == SPINS_PER_YIELD)
            leave_shared_cpu(pool, self);
        relax(spins);
        if (spins % SPINS_PER_YIELD == 0 && br_clock_nanoseconds() > deadline) {
            pool->sleeping++;
            syscall(SYS_futex, &pool->epoch, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
            pool->sleeping--;
        }
    }
}

static void *serve(void *data) {
    worker *self = data;
    br_threads *pool = self->pool;
    int index = (int)(self - pool->workers);
    br_enter_ieee_mode();
    for (unsigned seen = 0; !pool->stopping;) {
        seen = await_change(pool, index, seen);
        if (seen % 2 == 0 || index >= pool->wanted)
            continue;
        pool->working++;
        if (pool->epoch == seen)
            work(pool, index, pool->wanted);
        pool->working--;
    }
    return NULL;
}

/* If the system refuses a thread, the others take over its share. */
static void start_workers(br_threads *pool, int wanted) {
    sigset_t all, hosts;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &hosts); /* the host's signals go to its own threads */
    for (; pool->started < wanted; pool->started++) {
        worker *added = &pool->workers[pool->started];
        added->pool = pool;
        if (pthread_create(&added->thread, NULL, serve, added) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
}

static void announce(br_threads *pool) {
    pool->epoch++;
    if (pool->sleeping > 0)
        syscall(SYS_futex, &pool->epoch, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void run_job(br_threads *pool, int64_t tasks, int64_t grain, bool in_order,
                    br_task_range *run, void *data) {
    int64_t grains = br_ceil_div(tasks, grain);
    int wanted = (int)br_min(pool->count, grains);
    if (wanted <= 1) {
        run(data, 0, tasks, 0);
        return;
    }
    if (pool->started < wanted)
        start_workers(pool, wanted);
    int shares = in_order ? 1 : wanted; /* those with none help the first */
    for (int i = 0; i < wanted; i++) {
        atomic_store_explicit(&pool->workers[i].next, grains * i / shares * grain,
                              memory_order_relaxed);
        pool->workers[i].end = br_min(grains * (i + 1) / shares * grain, tasks);
    }
    pool->wanted = wanted;
    pool->grain = grain;
    pool->run = run;
    pool->data = data;
    announce(pool);
    note_cpu(pool, 0);
    work(pool, 0, wanted);
    pool->epoch++;
    for (int spins = 1; pool->working > 0; spins++)
        relax(spins);
}

void br_threads_run(br_threads *pool, int64_t tasks, int64_t grain, br_task_range *run,
                    void *data) {
    run_job(pool, tasks, grain, false, run, data);
}

void br_threads_run_in_order(br_threads *pool, int64_t tasks, br_task_range *run, void *data) {
    run_job(pool, tasks, 1, true, run, data);
}

br_threads *br_threads_create(int count) {
    size_t size = sizeof(br_threads) + (size_t)count * sizeof(worker);
    br_threads *pool = aligned_alloc(LINE, size);
    if (pool) {
        memset(pool, 0, size);
        pool->count = count;
        pool->started = 1;
    }
    return pool;
}

void br_threads_destroy(br_threads *pool) {
    if (!pool)
        return;
    pool->wanted = 0;
    pool->stopping = true;
    announce(pool);
    for (int i = 1; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    free(pool);
}

void br_threads_forget(br_threads *pool) {
    pool->started = 1;
    pool->working = pool->sleeping = 0;
}
