/* copy.c: copies and fills. Each is a number of rows, and most have one. */
#include "cudart/heap.h"
#include "cudart/units.h"
#include "device/trace.h"

#include <inttypes.h>

typedef struct side {
    char *memory;
    size_t pitch;
    const br_allocation *allocation; /* NULL for ordinary host memory */
    size_t span;                     /* from the first byte to the last */
} side;

typedef struct transfer {
    side to, from; /* a fill has no `from` */
    size_t width, height;
    cudaMemcpyKind kind;
    bool is_async;
    cudaStream_t stream;
} transfer;

static cudaError_t refuse_unknown(const side *part, const char *role) {
    const br_allocation *near = br_allocation_near(br_heap_list(), part->memory, BR_CHECK_GAP);
    const br_cudart_entry *entry = br_cudart_entry_at(part->memory);
    if (entry && !entry->is_kernel)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "the %s is the host's name for the device variable '%s'; use "
                              "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress",
                              role, entry->name);
    if (near && near->backing && !br_heap_is_registered(near))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the %s is at offset %" PRId64 ", outside %s",
                              role, br_offset_in(near, part->memory),
                              br_describe_allocation(near).text);
    return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                          "the %s should be device memory, but is a host pointer", role);
}

static cudaError_t locate(const transfer *job, side *part, const char *role, bool must_be_known) {
    if (!part->memory)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the %s is NULL", role);
    if (part->pitch < job->width)
        return BR_CUDA_REFUSE(cudaErrorInvalidPitchValue,
                              "the %s has a pitch of %zu bytes, but rows of %zu", role, part->pitch,
                              job->width);
    if (__builtin_mul_overflow(part->pitch, job->height - 1, &part->span) ||
        __builtin_add_overflow(part->span, job->width, &part->span))
        part->span = SIZE_MAX;
    const br_allocation *found = part->allocation = br_allocation_at(part->memory);
    if (!found && must_be_known)
        return refuse_unknown(part, role);
    if (!found && part->span > INT64_MAX / 2)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "no memory has %zu bytes", part->span);
    if (!found)
        return cudaSuccess;
    int64_t offset = br_offset_in(found, part->memory);
    if (found->kind == BR_ALLOCATION_FREED)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the %s is freed memory: %s", role,
                              br_describe_allocation(found).text);
    if (part->span > (size_t)(found->size - offset))
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "%zu bytes at offset %" PRId64 " run past the end of the %s, %s",
                              part->span, offset, role, br_describe_allocation(found).text);
    return cudaSuccess;
}

/* NVIDIA's runtime goes by the addresses when device memory is called the host's, so that is
 * reported but still copied. */
static cudaError_t locate_both(transfer *job) {
    cudaMemcpyKind kind = job->kind;
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    BR_CUDA_TRY(locate(job, &job->to, "destination", to_device));
    BR_CUDA_TRY(locate(job, &job->from, "source", from_device));
    const side *wrong = !to_device && br_is_device_only(job->to.allocation)       ? &job->to
                        : !from_device && br_is_device_only(job->from.allocation) ? &job->from
                                                                                  : NULL;
    if (wrong && kind != cudaMemcpyDefault)
        br_cudart_complain("the %s should be host memory, but is in %s",
                           wrong == &job->to ? "destination" : "source",
                           br_describe_allocation(wrong->allocation).text);
    return cudaSuccess;
}

static br_cuda_side driver_side(const side *part) {
    bool is_host = !part->allocation || part->allocation->kind == BR_ALLOCATION_PINNED;
    return (br_cuda_side){.memory_type = is_host ? CUDA_MEMORYTYPE_HOST : CUDA_MEMORYTYPE_UNIFIED,
                          .host = is_host ? part->memory : NULL,
                          .device = is_host ? NULL : part->memory,
                          .pitch = part->pitch};
}

static bool is_on_host(const side *part) {
    return driver_side(part).memory_type == CUDA_MEMORYTYPE_HOST;
}

static br_direction direction_of(const transfer *job) {
    return is_on_host(&job->to)     ? BR_TO_HOST
           : is_on_host(&job->from) ? BR_TO_DEVICE
                                    : BR_WITHIN_DEVICE;
}

/* A staged upload is waited for, since programs go on to streams that do not wait for the default
 * one, and the driver leaves far less in flight. */
static int copy_and_wait(const transfer *job, br_direction direction, bool may_stage) {
    br_staging *staging = br_gpu_staging(br_cudart.device);
    char *to = job->to.memory, *from = job->from.memory;
    if (!may_stage ||
        !br_staging_claim(staging, direction == BR_TO_HOST ? to : from, (int64_t)job->width))
        return br_cuda.copy(to, from, job->width);
    int result = br_staging_copy(staging, direction, to, from, (int64_t)job->width, NULL);
    return result ? result : br_cuda.wait(NULL);
}

static cudaError_t copy_on_gpu(const transfer *job, void *queue) {
    char *to = job->to.memory, *from = job->from.memory;
    br_direction direction = direction_of(job); /* allocations may move once the lock is gone */
    bool may_stage = direction == BR_TO_HOST
                         ? br_is_device_only(job->from.allocation)
                         : direction == BR_TO_DEVICE && br_is_device_only(job->to.allocation);
    if (job->height == 1)
        return BR_CUDA_WAIT(job->is_async ? br_cuda.copy_async(to, from, job->width, queue)
                                          : copy_and_wait(job, direction, may_stage));
    br_cuda_copy_2d rows = {driver_side(&job->from), driver_side(&job->to), job->width,
                            job->height};
    return BR_CUDA_WAIT(job->is_async ? br_cuda.copy_2d_async(&rows, queue)
                                      : br_cuda.copy_2d(&rows));
}

/* The part of the map of written bytes for one row, or NULL. */
static uint8_t *written_row(const side *part, size_t row) {
    const br_allocation *allocation = part->allocation;
    if (!allocation || !allocation->written)
        return NULL;
    return allocation->written + br_offset_in(allocation, part->memory) + row * part->pitch;
}

static void expose(const transfer *job, bool is_open) {
    br_heap_expose(job->to.allocation, job->to.memory, job->to.span, is_open);
    br_heap_expose(job->from.allocation, job->from.memory, job->from.span, is_open);
}

static void move_row(char *to, const char *from, int value, size_t size) {
    br_device *device = br_cudart.device;
    if (!from && value != 0)
        memset(to, value, size);
    else if (!from)
        device->driver->zero(device, to, (int64_t)size);
    else if ((uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size)
        memmove(to, from, size);
    else
        device->driver->copy(device, BR_WITHIN_DEVICE, to, from, (int64_t)size);
}

static void move_on_host(const transfer *job, int value) {
    expose(job, true);
    for (size_t row = 0; row < job->height; row++) {
        move_row(job->to.memory + row * job->to.pitch,
                 job->from.memory ? job->from.memory + row * job->from.pitch : NULL, value,
                 job->width);
        uint8_t *written = written_row(&job->to, row), *carried = written_row(&job->from, row);
        if (written && carried)
            memmove(written, carried, job->width);
        else if (written)
            memset(written, 1, job->width);
    }
    expose(job, false);
}

/* The start of the symbol that is written, or NULL. */
static const void *written_symbol(const transfer *job) {
    const br_allocation *target = job->to.allocation;
    return target && target->kind == BR_ALLOCATION_SYMBOL ? target->start : NULL;
}

static cudaError_t move(const transfer *job, void *queue) {
    br_device *device = br_cudart.device;
    br_span *span = is_on_host(&job->to) && is_on_host(&job->from)
                        ? NULL
                        : br_trace_begin_transfer(device, direction_of(job), false, queue);
    cudaError_t error = cudaSuccess;
    if (br_cudart.is_gpu)
        error = copy_on_gpu(job, queue);
    else
        move_on_host(job, 0);
    br_trace_end_transfer(device, span, (int64_t)(job->width * job->height));
    return error;
}

static cudaError_t copy(transfer job) {
    void *queue;
    if ((unsigned)job.kind > cudaMemcpyDefault)
        return BR_CUDA_REFUSE(cudaErrorInvalidMemcpyDirection, "%d is not a cudaMemcpyKind",
                              (int)job.kind);
    BR_CUDA_TRY(br_cudart_queue(job.stream, &queue));
    if (job.width == 0 || job.height == 0)
        return cudaSuccess;
    BR_CUDA_TRY(locate_both(&job));
    if (!job.is_async)
        BR_CUDA_TRY(br_cudart_catch_up());
    const void *symbol = written_symbol(&job);
    BR_CUDA_TRY(move(&job, queue));
    if (symbol)
        br_symbol_changed(br_cudart.graph, symbol);
    return cudaSuccess;
}

static transfer rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, cudaMemcpyKind kind) {
    return (transfer){{to, to_pitch}, {(char *)from, from_pitch}, width, height, kind};
}

static transfer one_row(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return rows(to, size, from, size, size, 1, kind);
}

static transfer on_stream(transfer job, cudaStream_t stream) {
    job.is_async = true;
    job.stream = stream;
    return job;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return BR_CUDA_CALL(copy(one_row(to, from, size, kind)));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return BR_CUDA_CALL(copy(on_stream(one_row(to, from, size, kind), stream)));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    return BR_CUDA_CALL(copy(rows(to, to_pitch, from, from_pitch, width, height, kind)));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    transfer job = rows(to, to_pitch, from, from_pitch, width, height, kind);
    return BR_CUDA_CALL(copy(on_stream(job, stream)));
}

static cudaError_t fill_on_gpu(const transfer *job, unsigned char value, void *queue) {
    const side *to = &job->to;
    BR_CUDA_TRY(br_cudart_from_driver(
        job->height == 1
            ? br_cuda.fill(to->memory, value, job->width, queue)
            : br_cuda.fill_2d(to->memory, to->pitch, value, job->width, job->height, queue)));
    bool must_wait = !job->is_async && !br_is_device_only(to->allocation);
    return must_wait ? BR_CUDA_WAIT(br_cuda.wait(queue)) : cudaSuccess;
}

static cudaError_t fill(transfer job, int value) {
    void *queue;
    BR_CUDA_TRY(br_cudart_queue(job.stream, &queue));
    if (job.width == 0 || job.height == 0)
        return cudaSuccess;
    if (locate(&job, &job.to, "destination", true) != cudaSuccess)
        return cudaErrorInvalidValue; /* for a short pitch too, unlike a copy */
    if (written_symbol(&job))
        br_symbol_changed(br_cudart.graph, written_symbol(&job));
    if (br_cudart.is_gpu)
        return fill_on_gpu(&job, (unsigned char)value, queue);
    move_on_host(&job, value);
    return cudaSuccess;
}

static transfer area(void *memory, size_t pitch, size_t width, size_t height) {
    return rows(memory, pitch, NULL, 0, width, height, cudaMemcpyDefault);
}

cudaError_t cudaMemset(void *memory, int value, size_t size) {
    return BR_CUDA_CALL(fill(area(memory, size, size, 1), value));
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t size, cudaStream_t stream) {
    return BR_CUDA_CALL(fill(on_stream(area(memory, size, size, 1), stream), value));
}

cudaError_t cudaMemset2D(void *memory, size_t pitch, int value, size_t width, size_t height) {
    return BR_CUDA_CALL(fill(area(memory, pitch, width, height), value));
}

cudaError_t cudaMemset2DAsync(void *memory, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return BR_CUDA_CALL(fill(on_stream(area(memory, pitch, width, height), stream), value));
}

/* One side of `job` is a symbol's shadow, and `usual` says which. */
static cudaError_t copy_symbol(transfer job, size_t offset, cudaMemcpyKind usual) {
    side *named = usual == cudaMemcpyHostToDevice ? &job.to : &job.from;
    br_allocation symbol;
    BR_CUDA_TRY(br_cudart_find_symbol(named->memory, &symbol));
    if (offset > (size_t)symbol.size || job.width > (size_t)symbol.size - offset)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "%zu bytes at offset %zu run past the end of %s", job.width, offset,
                              br_describe_allocation(&symbol).text);
    if (job.kind != usual && job.kind != cudaMemcpyDeviceToDevice && job.kind != cudaMemcpyDefault)
        return BR_CUDA_REFUSE(cudaErrorInvalidMemcpyDirection,
                              "the kind of the copy has '%s' on the host, but it is on the device",
                              symbol.name);
    named->memory = symbol.start + offset;
    return copy(job);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    transfer job = one_row((void *)symbol, from, size, kind);
    return BR_CUDA_CALL(copy_symbol(job, offset, cudaMemcpyHostToDevice));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    transfer job = on_stream(one_row((void *)symbol, from, size, kind), stream);
    return BR_CUDA_CALL(copy_symbol(job, offset, cudaMemcpyHostToDevice));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    transfer job = one_row(to, symbol, size, kind);
    return BR_CUDA_CALL(copy_symbol(job, offset, cudaMemcpyDeviceToHost));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    transfer job = on_stream(one_row(to, symbol, size, kind), stream);
    return BR_CUDA_CALL(copy_symbol(job, offset, cudaMemcpyDeviceToHost));
}

/* One of `pointer` and `size` is wanted. */
static cudaError_t inspect_symbol(const void *shadow, void **pointer, size_t *size) {
    br_allocation symbol;
    BR_CUDA_TRY(br_cudart_find_symbol(shadow, &symbol));
    if (pointer)
        *pointer = symbol.start;
    else if (size)
        *size = (size_t)symbol.size;
    else
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the place for the result is NULL");
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return BR_CUDA_CALL(inspect_symbol(symbol, pointer, NULL));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    return BR_CUDA_CALL(inspect_symbol(symbol, NULL, size));
}
