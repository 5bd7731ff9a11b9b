/* runtime.h: what the cuda* functions share: the context, its lock, and the handling of errors. */
#ifndef BR_CUDART_RUNTIME_H
#define BR_CUDART_RUNTIME_H

#define BR_CUDA_NO_MACROS
#include "api/handles.h"
#include "brook/cuda/cuda_runtime.h"
#include "device/cuda/api.h"
#include "device/cuda/driver.h"

#include <string.h>

/* Set when the first call starts the runtime. `context` is NULL if the device is missing. */
typedef struct br_cudart_state {
    br_context *context;
    br_graph *graph;
    br_device *device;
    bool is_gpu, is_check;
} br_cudart_state;

extern br_cudart_state br_cudart;

/* A cuda* function is `return BR_CUDA_CALL(work(...))`. The work runs under the context's lock,
 * unless a kernel has faulted before; BR_CUDA_QUERY runs it even then. */
#define BR_CUDA_CALL(work)                                                                         \
    (br_cudart_enter(__func__, true) ? br_cudart_leave(work) : cudaPeekAtLastError())
#define BR_CUDA_QUERY(work)                                                                        \
    (br_cudart_enter(__func__, false) ? br_cudart_leave(work) : cudaPeekAtLastError())

bool br_cudart_enter(const char *function, bool needs_health);
cudaError_t br_cudart_leave(cudaError_t error);

#define BR_CUDA_TRY(call)                                                                          \
    do {                                                                                           \
        cudaError_t tried_ = (call);                                                               \
        if (tried_ != cudaSuccess)                                                                 \
            return tried_;                                                                         \
    } while (0)

#define BR_CUDA_REQUIRE(pointer)                                                                   \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return BR_CUDA_REFUSE(cudaErrorInvalidValue, "'%s' is NULL", #pointer);                \
    } while (0)

/* A call of NVIDIA's driver that may block, during which other threads may go on. */
#define BR_CUDA_WAIT(call) (br_cudart_unlock(), br_cudart_relock(call))
void br_cudart_unlock(void);
cudaError_t br_cudart_relock(int result);

/* Where the current call stands in the program, if that is known. */
ir_location br_cudart_site(void);

/* Messages name the launch of this kernel, in place of the current function. */
void br_cudart_name_launch(const char *kernel);

/* The program has misused the current call. `check` reports that, and fails the program. */
void br_cudart_complain(const char *format, ...) BR_PRINTF(1, 2);
#define BR_CUDA_REFUSE(error, ...) (br_cudart_complain(__VA_ARGS__), (cudaError_t)(error))

/* Prints the thread's error as one of the current call, on any device. */
void br_cudart_explain(void);

/* Prints the interpreter's reports, and fails the program. */
void br_cudart_relay(const char *reports);

/* A result of NVIDIA's driver, or a status of Brook's, as the runtime's error. A status that CUDA
 * has no code for is also explained, and fails the program. */
cudaError_t br_cudart_from_driver(int result);
cudaError_t br_cudart_from_status(br_status status);

/* A kernel has faulted. As on a GPU the program learns of it when it next waits, and from then on
 * every call fails. */
void br_cudart_fault(cudaError_t error);
bool br_cudart_has_faulted(void);
void br_cudart_forget_fault(void);

/* Call where CUDA waits for kernels. It gives their fault, and writes out what they printed. */
cudaError_t br_cudart_catch_up(void);

/* Waits for all of the device's work, and catches up. */
cudaError_t br_cudart_synchronize(void);

/* faults.c: turns a bad access into a CUDA error or a message, on devices that are not GPUs. */
void br_cudart_watch_faults(void);

/* streams.c: the driver's stream for a handle, or NULL on other devices. */
cudaError_t br_cudart_queue(cudaStream_t stream, void **queue);
void br_cudart_destroy_handles(void);

/* device.c */
cudaError_t br_cudart_check_device(int device);
int br_cudart_attribute(cudaDeviceAttr attribute);

#endif
