/* faults.c: bad accesses where kernels run in the program's own memory. One in a kernel on `cpu`
 * ends that kernel, as on a GPU. One by host code to device memory on `check` gets a message. Any
 * other goes to whoever handled the signal before. */
#include "device/cpu/faults.h"
#include "cudart/heap.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static struct sigaction earlier_segv, earlier_bus;

/* The thread was stopped in the program's own code, so stdio is as safe as it can be. */
static void report_host_access(const br_allocation *allocation, const void *address) {
    fflush(stdout);
    fprintf(stderr, "brook: error: host code used offset %" PRId64 " of %s%s\n",
            br_offset_in(allocation, address), br_describe_allocation(allocation).text,
            allocation->kind == BR_ALLOCATION_DEVICE
                ? "; copy it with cudaMemcpy, or allocate it with cudaMallocManaged"
                : "");
    _exit(1);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    bool is_access = info->si_code > 0; /* and not a signal that somebody sent */
    if (is_access)
        br_cpu_abandon_kernel(info->si_addr);
    if (is_access && br_cudart.is_check) {
        const br_allocation *near = br_allocation_near(br_heap_list(), info->si_addr, BR_CHECK_GAP);
        if (near && (near->kind == BR_ALLOCATION_DEVICE || near->kind == BR_ALLOCATION_FREED))
            report_host_access(near, info->si_addr);
    }
    const struct sigaction *earlier = number == SIGSEGV ? &earlier_segv : &earlier_bus;
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
        return;
    }
    sigaction(number, earlier, NULL);
    if (!is_access) /* an access is simply tried again */
        raise(number);
}

void br_cudart_watch_faults(void) {
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
}
