#include "device/gl/thread.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "device/gl/api.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_BYTES = 64 << 20 /* shader compilers recurse deeply */ };

struct br_gl_thread {
    pthread_t handle;
    sem_t posted, done;
    _Atomic int64_t poll_nanoseconds;
    br_gl_task *task; /* NULL ends the thread */
    void *data;
    br_status status;
    const char *message;
};

static void await(const br_gl_thread *thread, sem_t *signal) {
    int64_t deadline = br_clock_nanoseconds() + thread->poll_nanoseconds;
    for (; br_clock_nanoseconds() < deadline; sched_yield())
        if (sem_trywait(signal) == 0)
            return;
    while (sem_wait(signal) != 0 && errno == EINTR) {
    }
}

static void *serve(void *data) {
    br_gl_thread *thread = data;
    br_enter_ieee_mode();
    for (;;) {
        await(thread, &thread->posted);
        if (!thread->task)
            return NULL;
        thread->status = thread->task(thread->data);
        thread->message = br_error_message();
        sem_post(&thread->done);
    }
}

static int create_thread(br_gl_thread *thread) {
    pthread_attr_t attributes;
    sigset_t all, hosts;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    sigdelset(&all, SIGSEGV); /* so that a crash in the driver reaches the host's handler */
    pthread_sigmask(SIG_SETMASK, &all, &hosts);
    int error = pthread_create(&thread->handle, &attributes, serve, thread);
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

br_status br_gl_thread_start(br_gl_thread **thread) {
    br_gl_thread *made = calloc(1, sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    sem_init(&made->posted, 0, 0);
    sem_init(&made->done, 0, 0);
    int error = create_thread(made);
    if (error != 0) {
        free(made);
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "cannot start a thread for it: %s", strerror(error));
    }
    *thread = made;
    return BR_OK;
}

void br_gl_thread_stop(br_gl_thread *thread) {
    if (br_gl_stage == BR_GL_EXITING) /* ending it would call into the driver */
        return;
    if (br_gl_stage == BR_GL_USABLE) {
        thread->task = NULL;
        sem_post(&thread->posted);
        pthread_join(thread->handle, NULL);
    }
    free(thread);
}

br_status br_gl_thread_run(br_gl_thread *thread, br_gl_task *task, void *data) {
    BR_TRY(br_gl_check_process());
    thread->task = task;
    thread->data = data;
    sem_post(&thread->posted);
    await(thread, &thread->done);
    return thread->status == BR_OK ? BR_OK : BR_FAIL(thread->status, "%s", thread->message);
}

void br_gl_thread_poll_for(br_gl_thread *thread, int64_t nanoseconds) {
    thread->poll_nanoseconds = nanoseconds;
}
