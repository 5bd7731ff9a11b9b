/* gpu.h: the state of an open `cuda` device, and what the driver's files share. */
#ifndef BR_DEVICE_CUDA_GPU_H
#define BR_DEVICE_CUDA_GPU_H

#include "device/cuda/uploads.h"

typedef struct br_copy_lane {
    void *queue, *event;
    bool is_busy; /* it has copies that the default queue does not wait for */
} br_copy_lane;

typedef struct br_cuda_gpu {
    int ordinal, handle, architecture;
    void *context;
    bool has_used_queues;
    br_staging staging;
    br_uploads uploads;
    br_copy_lane lanes[2]; /* by br_direction */
    void *last_mark;       /* the last that was read, against which the next is measured */
    int64_t last_mark_time;
    struct cublasContext *blas;
    bool has_tried_blas;
} br_cuda_gpu;

/* Every use of the driver lies between these two, which leave the caller's context as it was.
 * The second is br_cuda_status for the driver's result. */
br_status br_gpu_enter(const br_device *device);
br_status br_gpu_leave(int result, const char *action);

/* code.c */
br_status br_gpu_compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **compiled);
void br_gpu_unload(br_device *device, void *compiled);
br_status br_gpu_launch(br_device *device, void *compiled, const br_launch *work);
int64_t br_gpu_resident_blocks(br_device *device, void *compiled);

/* memory.c */
br_status br_gpu_allocate(br_device *device, int64_t size, void **memory);
br_status br_gpu_allocate_managed(br_device *device, int64_t size, void **memory);
void br_gpu_release(br_device *device, void *memory, int64_t size);
br_status br_gpu_zero(br_device *device, void *memory, int64_t size);
br_status br_gpu_copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size);
br_status br_gpu_check_foreign(br_device *device, const void *memory, int64_t size);
int64_t br_gpu_free_bytes(br_device *device);

/* beside.c. The last needs the GPU's context to be current. */
bool br_gpu_pin(br_device *device, void *memory, int64_t size);
void br_gpu_unpin(br_device *device, void *memory);
br_status br_gpu_copy_beside(br_device *device, br_direction direction, void *to, const void *from,
                             int64_t size);
br_status br_gpu_join_copies(br_device *device, bool waits);
void br_gpu_end_lanes(br_cuda_gpu *gpu);

/* blas.c. The last needs the GPU's context to be current. */
const char *br_gpu_product_library(br_device *device, const br_product_job *job);
br_status br_gpu_multiply(br_device *device, const br_product_job *job);
void br_gpu_end_blas(br_cuda_gpu *gpu);

/* marks.c */
br_mark br_gpu_mark(br_device *device, void *queue);
bool br_gpu_read_mark(br_device *device, br_mark mark, bool waits, int64_t *time);

#endif
