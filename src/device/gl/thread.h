/* thread.h: the thread on which a device's OpenGL context is current for its whole life.
 * No thread of the host ever calls EGL for us, so its own context is never touched, and no launch
 * pays for a switch of contexts. One caller at a time. */
#ifndef BR_DEVICE_GL_THREAD_H
#define BR_DEVICE_GL_THREAD_H

#include "base/util.h"

typedef struct br_gl_thread br_gl_thread;

/* It must not allocate from its caller's arena, which could not unwind across threads. */
typedef br_status br_gl_task(void *data);

br_status br_gl_thread_start(br_gl_thread **thread);
void br_gl_thread_stop(br_gl_thread *thread);

/* Runs the task there, waits for it, and gives its status and message. */
br_status br_gl_thread_run(br_gl_thread *thread, br_gl_task *task, void *data);

/* How long each side polls for the other before it sleeps. At first neither does. */
void br_gl_thread_poll_for(br_gl_thread *thread, int64_t nanoseconds);

#endif
