/* machine.h: running one thread for as long as it needs nothing but its own frame.
 *
 * Whatever other threads could see or the user should hear of is handed to the caller, which deals
 * with it and resumes the thread. So each use of the machine has all such checks in one place. */
#ifndef BR_DEVICE_CHECK_MACHINE_H
#define BR_DEVICE_CHECK_MACHINE_H

#include "device/check/code.h"

typedef struct br_thread {
    const br_step *next;
    uint64_t *registers;
} br_thread;

/* A thread whose frame holds the constants. It may be started any number of times. */
br_thread br_thread_create(br_arena *arena, const br_code *code);

static inline void br_thread_start(br_thread *thread, const br_code *code) {
    thread->next = code->steps.items;
}

/* Returns the step that stopped the thread, which will resume after it. That is
 *   - a step that is left to the caller, or
 *   - a DIVIDE whose divisor was zero, with its result in place, or
 *   - a LOCAL access outside its array, which has not happened. */
const br_step *br_thread_run(br_thread *thread, const br_code *code);

/* The index of a LOCAL or ACCESS step. */
int64_t br_thread_index(const br_thread *thread, const br_step *step);

/* Where that access starts in `size` bytes that have index 0 at `origin`, or -1 unless all of it
 * lies inside them. */
int64_t br_thread_locate(const br_thread *thread, const br_step *step, int64_t origin,
                         int64_t size);

/* Carries out that access at `address`. */
void br_thread_transfer(br_thread *thread, const br_step *step, void *address);

/* Returns the status of work(arena, data), run in a new arena and with IEEE's default rounding and
 * subnormals, whatever the host program has chosen for itself. */
br_status br_with_machine(br_status (*work)(br_arena *, void *), void *data);

#endif
