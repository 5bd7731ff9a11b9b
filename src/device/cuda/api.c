#include "device/cuda/api.h"

#include "base/error.h"
#include "base/library.h"

#include <pthread.h>
#include <stdio.h>

br_cuda_api br_cuda;

#define AS_SYMBOL(member, symbol, ...) {#symbol, &br_cuda.member},
static const br_symbol symbols[] = {BR_CUDA_FUNCTIONS(AS_SYMBOL)};

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static char problem[256];
static bool forked;
static _Thread_local int last_failure;

static const char *reason(int result) {
    const char *text = NULL;
    return br_cuda.error_string(result, &text) == 0 && text ? text : "unknown error";
}

static void note_fork(void) {
    forked = true;
}

static void start(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    const char *missing = library ? br_bind_symbols(library, symbols, BR_COUNTOF(symbols)) : NULL;
    int result;
    if (!library)
        snprintf(problem, sizeof problem, "no NVIDIA driver was found (%s)", dlerror());
    else if (missing)
        snprintf(problem, sizeof problem, "the NVIDIA driver is too old: it lacks %s", missing);
    else if ((result = br_cuda.init(0)) != 0)
        snprintf(problem, sizeof problem, "the NVIDIA driver did not start: %s (CUDA error %d)",
                 reason(result), result);
    else
        pthread_atfork(NULL, NULL, note_fork);
}

br_status br_cuda_start(void) {
    pthread_once(&start_once, start);
    if (forked)
        return BR_FAIL(BR_ERROR_UNAVAILABLE,
                       "CUDA cannot be used after a fork; use the cpu device in the child, or fork "
                       "before the first use");
    return *problem ? BR_FAIL(BR_ERROR_UNAVAILABLE, "%s", problem) : BR_OK;
}

bool br_cuda_is_forked(void) {
    return forked;
}

br_status br_cuda_status(int result, const char *action) {
    if (result == 0)
        return BR_OK;
    last_failure = result;
    return BR_FAIL(result == CUDA_OUT_OF_MEMORY ? BR_ERROR_MEMORY : BR_ERROR_DEVICE,
                   "cannot %s: %s (CUDA error %d)", action, reason(result), result);
}

int br_cuda_take_failure(void) {
    int result = last_failure;
    last_failure = 0;
    return result;
}
