#include "cudart/runtime.h"

#include "base/hash.h"
#include "cudart/units.h"
#include "device/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_REPORTS = 100 };

br_cudart_state br_cudart;

static _Thread_local struct {
    cudaError_t last_error;
    ir_location site;
    const char *function, *kernel;
    bool has_context; /* the GPU's is current */
} thread;

static _Atomic cudaError_t sticky_error;
static atomic_int failed_process; /* its id, so that the child of a fork starts clean */

/* Under the context's lock. */
static cudaError_t unseen_fault;
static uint64_t reported[MAX_REPORTS];
static int report_count;

/* The lowest priority runs last, after the program's own exit handlers. */
__attribute__((destructor(101))) static void set_exit_status(void) {
    if (failed_process == getpid()) {
        fflush(NULL);
        _exit(1);
    }
}

/* Whether to print a report: not one that a loop repeats, nor more than MAX_REPORTS. */
static bool is_news(uint64_t hash) {
    if (report_count > MAX_REPORTS)
        return false;
    for (int i = 0; i < report_count; i++)
        if (reported[i] == hash)
            return false;
    fflush(stdout);
    if (report_count++ == MAX_REPORTS) {
        fprintf(stderr, "brook: more than %d errors; the rest are not shown\n", MAX_REPORTS);
        return false;
    }
    reported[report_count - 1] = hash;
    return true;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return text ? br_hash_bytes(hash, text, strlen(text)) : hash;
}

static void report(const char *message) {
    uint64_t hash = hash_text(hash_text((uint64_t)thread.site.line, thread.site.file), message);
    if (!is_news(hash_text(hash, thread.kernel ? thread.kernel : thread.function)))
        return;
    if (thread.site.file)
        fprintf(stderr, "%s:%d: error: ", thread.site.file, thread.site.line);
    else
        fputs("brook: error: ", stderr);
    if (thread.kernel)
        fprintf(stderr, "in the launch of '%s': %s\n", thread.kernel, message);
    else
        fprintf(stderr, "%s: %s\n", thread.function, message);
}

void br_cudart_complain(const char *format, ...) {
    if (!br_cudart.is_check)
        return;
    failed_process = getpid();
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    report(message);
}

void br_cudart_explain(void) {
    report(br_error_message());
}

void br_cudart_relay(const char *reports) {
    failed_process = getpid();
    size_t length = strlen(reports);
    if (length > 0 && is_news(hash_text(0, reports)))
        fprintf(stderr, "%s%s", reports, reports[length - 1] == '\n' ? "" : "\n");
}

/* The driver and the runtime number their errors alike. */
cudaError_t br_cudart_from_driver(int result) {
    cudaError_t error = (cudaError_t)result;
    if (error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
        error == cudaErrorAssert || error == cudaErrorECCUncorrectable ||
        (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure))
        sticky_error = error;
    return error;
}

cudaError_t br_cudart_from_status(br_status status) {
    if (status == BR_OK)
        return cudaSuccess;
    int result = br_cuda_take_failure();
    if (status == BR_ERROR_MEMORY)
        return cudaErrorMemoryAllocation;
    if (status == BR_ERROR_DEVICE && result != 0)
        return br_cudart_from_driver(result);
    br_cudart_explain();
    failed_process = getpid();
    return status == BR_ERROR_LIMIT ? cudaErrorLaunchOutOfResources
           : status == BR_ERROR_SOURCE || status == BR_ERROR_COMPILER ? cudaErrorInvalidKernelImage
                                                                      : cudaErrorUnknown;
}

__attribute__((constructor(101))) static void tie_auto_to_one_device(void) {
    br_has_cuda_runtime = true;
}

/* Programs seldom check for errors, and would go on to crash. */
static _Noreturn void refuse_gl(void) {
    br_set_error(".cu programs do not run on gl, since OpenGL has no device pointers; set "
                 "BROOK_DEVICE to cuda or cpu");
    br_cudart_explain();
    fflush(NULL);
    _exit(1);
}

static void start(void) {
    br_context *context;
    if (br_context_shared(&context) != BR_OK) {
        br_cudart_explain();
        failed_process = getpid();
        sticky_error = cudaErrorNoDevice;
        return;
    }
    br_device *device = &context->graph.here->device;
    if (device->driver == &br_gl_driver)
        refuse_gl();
    br_cudart = (br_cudart_state){.context = context,
                                  .graph = &context->graph,
                                  .device = device,
                                  .is_gpu = device->driver == &br_cuda_driver,
                                  .is_check = device->driver == &br_check_driver};
    if (!br_cudart.is_gpu)
        br_cudart_watch_faults();
    pthread_mutex_lock(&context->lock);
    br_cudart_load_units();
    pthread_mutex_unlock(&context->lock);
}

static cudaError_t bind_gpu(void) {
    if (br_cuda_is_forked())
        return cudaErrorInitializationError;
    if (!thread.has_context)
        BR_CUDA_TRY(br_cudart_from_driver(br_cuda.context_set(br_gpu_context(br_cudart.device))));
    thread.has_context = true;
    return cudaSuccess;
}

static cudaError_t end_call(cudaError_t error) {
    thread.site = (ir_location){0};
    thread.kernel = NULL;
    if (error != cudaSuccess && error != cudaErrorNotReady)
        thread.last_error = error;
    return error;
}

bool br_cudart_enter(const char *function, bool needs_health) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    thread.function = function;
    pthread_once(&once, start);
    if (!br_cudart.context) {
        end_call(cudaErrorNoDevice);
        return false;
    }
    cudaError_t error = needs_health ? sticky_error : cudaSuccess;
    if (error == cudaSuccess && br_cudart.is_gpu)
        error = bind_gpu();
    if (error != cudaSuccess) {
        end_call(error);
        return false;
    }
    pthread_mutex_lock(&br_cudart.context->lock);
    return true;
}

cudaError_t br_cudart_leave(cudaError_t error) {
    br_cudart_unlock();
    return end_call(error);
}

void br_cudart_unlock(void) {
    pthread_mutex_unlock(&br_cudart.context->lock);
}

cudaError_t br_cudart_relock(int result) {
    pthread_mutex_lock(&br_cudart.context->lock);
    return br_cudart_from_driver(result);
}

void br_cudart_at(const char *file, int line) {
    thread.site = (ir_location){file, line};
}

ir_location br_cudart_site(void) {
    return thread.site;
}

void br_cudart_name_launch(const char *kernel) {
    thread.kernel = kernel;
}

void br_cudart_fault(cudaError_t error) {
    if (unseen_fault == cudaSuccess)
        unseen_fault = error;
}

bool br_cudart_has_faulted(void) {
    return unseen_fault != cudaSuccess;
}

void br_cudart_forget_fault(void) {
    sticky_error = unseen_fault = thread.last_error = cudaSuccess;
}

cudaError_t br_cudart_catch_up(void) {
    br_device_flush_output(br_cudart.device);
    if (unseen_fault != cudaSuccess)
        sticky_error = unseen_fault;
    return unseen_fault;
}

cudaError_t br_cudart_synchronize(void) {
    if (br_cudart.is_gpu)
        BR_CUDA_TRY(BR_CUDA_WAIT(br_cuda.context_wait()));
    return br_cudart_catch_up();
}

cudaError_t cudaPeekAtLastError(void) {
    cudaError_t sticky = sticky_error;
    return sticky != cudaSuccess ? sticky : thread.last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    thread.last_error = cudaSuccess;
    return error;
}
