/* launch.c: <<<...>>>, and what a program may ask or say about a kernel. */
#include "cudart/heap.h"
#include "cudart/units.h"
#include "plan/grid.h"

#include <inttypes.h>

/* A pointer may be POINTER_SLACK bytes outside its allocation, as for indices that start at 1. */
enum { MAX_NESTING = 64, POINTER_SLACK = 256, CPU_BLOCK_THREADS = 256 };

typedef struct configuration {
    br_dims dims;
    cudaStream_t stream;
    ir_location site;
} configuration;

static _Thread_local configuration configurations[MAX_NESTING];
static _Thread_local int nesting;

static const void *pointer_argument(const br_grid_call *call, ir_field field) {
    const ir_scalar *scalar =
        &call->kernel->source->params[field.param].type->scalars[field.scalar];
    const void *pointer;
    memcpy(&pointer, (const char *)call->arguments[field.param] + scalar->offset, sizeof pointer);
    return pointer;
}

/* A CPU could follow a host pointer and so can some GPUs, but the program would fail on others. */
static bool has_valid_pointers(const br_grid_call *call, bool *reaches_symbol) {
    for (size_t i = 0; i < call->kernel->used_pointers.count; i++) {
        ir_field field = call->kernel->used_pointers.items[i];
        const void *pointer = pointer_argument(call, field);
        const br_allocation *found = br_allocation_at(pointer);
        *reaches_symbol |= found && found->kind == BR_ALLOCATION_SYMBOL;
        if (found || !pointer || br_allocation_near(br_heap_list(), pointer, POINTER_SLACK))
            continue;
        const ir_param *param = &call->kernel->source->params[field.param];
        br_set_error("'%s%s' is a host pointer, or points to freed memory; a kernel needs memory "
                     "from cudaMalloc, cudaMallocManaged or cudaMallocHost",
                     param->name, param->type->scalars[field.scalar].path);
        return false;
    }
    return true;
}

/* A kernel can write a __constant__ variable through the pointer from cudaGetSymbolAddress. */
static void note_written_symbols(const br_grid_call *call) {
    for (size_t i = 0; i < call->kernel->used_pointers.count; i++) {
        const br_allocation *found =
            br_allocation_at(pointer_argument(call, call->kernel->used_pointers.items[i]));
        if (found && found->kind == BR_ALLOCATION_SYMBOL)
            br_symbol_changed(br_cudart.graph, found->start);
    }
}

static cudaError_t fault_at_launch(void) {
    br_cudart_explain();
    br_cudart_fault(cudaErrorIllegalAddress);
    return cudaSuccess;
}

static cudaError_t run_compiled(const br_grid_call *call) {
    bool reaches_symbol = false;
    if (!has_valid_pointers(call, &reaches_symbol))
        return fault_at_launch();
    int unused;
    br_status status = br_launch_grid(br_cudart.graph, call, &unused);
    if (reaches_symbol)
        note_written_symbols(call);
    return status == BR_ERROR_DEVICE && !br_cudart.is_gpu ? fault_at_launch()
                                                          : br_cudart_from_status(status);
}

static cudaError_t interpret(const br_grid_call *call) {
    int cuda_error;
    br_heap_expose_all(true);
    br_status status = br_launch_grid(br_cudart.graph, call, &cuda_error);
    br_heap_expose_all(false);
    if (status != BR_ERROR_DEVICE)
        return br_cudart_from_status(status);
    br_cudart_relay(br_error_message());
    br_cudart_fault((cudaError_t)cuda_error);
    return cudaSuccess;
}

static cudaError_t check_limits(const br_cudart_entry *entry, const br_dims *dims) {
    if (br_check_dims(dims) != BR_OK ||
        br_check_resources(br_cudart.device, entry->kernel->source, dims) != BR_OK)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "%s", br_error_message());
    if (dims->shared_bytes > entry->shared_bytes_allowed)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue,
                              "it asks for %" PRId64
                              " bytes of dynamic shared memory, but can have %" PRId64
                              "; raise cudaFuncAttributeMaxDynamicSharedMemorySize with "
                              "cudaFuncSetAttribute",
                              dims->shared_bytes, entry->shared_bytes_allowed);
    return cudaSuccess;
}

static cudaError_t launch(const void *stub, const configuration *how, void **arguments) {
    br_cudart_entry *entry;
    BR_CUDA_TRY(br_cudart_find_kernel(stub, &entry));
    br_cudart_name_launch(entry->name);
    if (!how)
        return BR_CUDA_REFUSE(cudaErrorMissingConfiguration,
                              "a __global__ function must be called with <<<grid, block>>>");
    if (entry->kernel->source->param_count > 0)
        BR_CUDA_REQUIRE(arguments);
    br_grid_call call = {entry->kernel, how->dims, (const void *const *)arguments,
                         .site = br_cudart_site()};
    BR_CUDA_TRY(check_limits(entry, &how->dims));
    BR_CUDA_TRY(br_cudart_queue(how->stream, &call.queue));
    if (br_cudart_has_faulted())
        return cudaSuccess;
    if (entry->kernel->prints)
        br_context_note_printing(br_cudart.context);
    return br_cudart.is_check ? interpret(&call) : run_compiled(&call);
}

static br_dims dims_of(dim3 blocks, dim3 threads, size_t shared_bytes) {
    return (br_dims){
        {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, (int64_t)shared_bytes};
}

void br_cudart_configure(const unsigned blocks[3], const unsigned threads[3], size_t shared_bytes,
                         void *stream, const char *file, int line) {
    if (nesting++ >= MAX_NESTING)
        return;
    br_dims dims = dims_of((dim3){blocks[0], blocks[1], blocks[2]},
                           (dim3){threads[0], threads[1], threads[2]}, shared_bytes);
    configurations[nesting - 1] = (configuration){dims, stream, {file, line}};
}

void br_cudart_launch(const void *stub, void **arguments) {
    const configuration *how = NULL;
    if (nesting > 0 && --nesting < MAX_NESTING) {
        how = &configurations[nesting];
        br_cudart_at(how->site.file, how->site.line);
    }
    if (br_cudart_enter("<<<...>>>", true))
        br_cudart_leave(launch(stub, how, arguments));
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    configuration how = {.dims = dims_of(blocks, threads, shared_bytes), .stream = stream};
    return BR_CUDA_CALL(launch(kernel, &how, arguments));
}

static cudaError_t gpu_function(const br_cudart_entry *entry, void **function) {
    br_grid_plan *plan;
    br_status status = br_cudart_gpu_plan(entry->kernel, &plan);
    if (status != BR_OK)
        return br_cudart_from_status(status);
    return br_cudart_from_driver(
        br_gpu_function(plan->code, entry->shared_bytes_allowed, function));
}

static cudaError_t set_attribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    br_cudart_entry *entry;
    BR_CUDA_TRY(br_cudart_find_kernel(kernel, &entry));
    bool is_size = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize;
    if (!is_size && attribute != cudaFuncAttributePreferredSharedMemoryCarveout)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "attribute %d is not supported",
                              (int)attribute);
    int least = is_size ? 0 : cudaSharedmemCarveoutDefault;
    int most = is_size
                   ? (int)br_cudart.device->max_shared_bytes - entry->kernel->source->shared_bytes
                   : cudaSharedmemCarveoutMaxShared;
    if (value < least || value > most)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "the value is %d, but must be from %d to %d",
                              value, least, most);
    if (is_size)
        entry->shared_bytes_allowed = value;
    if (is_size || !br_cudart.is_gpu)
        return cudaSuccess;
    void *function = NULL;
    BR_CUDA_TRY(gpu_function(entry, &function));
    return br_cudart_from_driver(
        br_cuda.function_set(function, CUDA_FUNC_PREFERRED_SHARED_MEMORY_CARVEOUT, value));
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    return BR_CUDA_CALL(set_attribute(kernel, attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config) {
    (void)config;
    br_cudart_entry *entry;
    return BR_CUDA_CALL(br_cudart_find_kernel(kernel, &entry));
}

static int most_threads(const br_cudart_entry *entry) {
    int bound = entry->kernel->source->max_threads;
    return bound > 0 && bound < BR_MAX_BLOCK_THREADS ? bound : BR_MAX_BLOCK_THREADS;
}

static cudaError_t get_attributes(cudaFuncAttributes *attributes, const void *kernel) {
    BR_CUDA_REQUIRE(attributes);
    br_cudart_entry *entry;
    BR_CUDA_TRY(br_cudart_find_kernel(kernel, &entry));
    const ir_kernel *source = entry->kernel->source;
    *attributes =
        (cudaFuncAttributes){.sharedSizeBytes = (size_t)source->shared_bytes,
                             .maxThreadsPerBlock = most_threads(entry),
                             .maxDynamicSharedSizeBytes = (int)entry->shared_bytes_allowed};
    for (int i = 0; i < source->symbol_count; i++)
        attributes->constSizeBytes +=
            source->symbols[i].is_constant ? (size_t)source->symbols[i].size : 0;
    if (!br_cudart.is_gpu)
        return cudaSuccess;
    void *function = NULL;
    int local_bytes = 0;
    BR_CUDA_TRY(gpu_function(entry, &function));
    br_cuda.function_get(&attributes->maxThreadsPerBlock, CUDA_FUNC_MAX_THREADS_PER_BLOCK,
                         function);
    br_cuda.function_get(&attributes->numRegs, CUDA_FUNC_NUM_REGS, function);
    br_cuda.function_get(&attributes->ptxVersion, CUDA_FUNC_PTX_VERSION, function);
    br_cuda.function_get(&attributes->binaryVersion, CUDA_FUNC_BINARY_VERSION, function);
    br_cuda.function_get(&local_bytes, CUDA_FUNC_LOCAL_SIZE_BYTES, function);
    attributes->localSizeBytes = (size_t)local_bytes;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    return BR_CUDA_CALL(get_attributes(attributes, kernel));
}

/* A CPU's thread runs one block at a time. */
static cudaError_t active_blocks(int *blocks, const void *kernel, int threads,
                                 size_t shared_bytes) {
    BR_CUDA_REQUIRE(blocks);
    br_cudart_entry *entry;
    BR_CUDA_TRY(br_cudart_find_kernel(kernel, &entry));
    if (threads <= 0)
        return BR_CUDA_REFUSE(cudaErrorInvalidValue, "a block cannot have %d threads", threads);
    *blocks = threads <= most_threads(entry) && shared_bytes <= (size_t)entry->shared_bytes_allowed;
    if (!br_cudart.is_gpu)
        return cudaSuccess;
    void *function = NULL;
    BR_CUDA_TRY(gpu_function(entry, &function));
    return br_cudart_from_driver(br_cuda.active_blocks(blocks, function, threads, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes) {
    return BR_CUDA_CALL(active_blocks(blocks, kernel, threads, shared_bytes));
}

static cudaError_t best_block(int *blocks, int *threads, const void *kernel, size_t shared_bytes,
                              int limit) {
    BR_CUDA_REQUIRE(blocks);
    BR_CUDA_REQUIRE(threads);
    br_cudart_entry *entry;
    BR_CUDA_TRY(br_cudart_find_kernel(kernel, &entry));
    if (br_cudart.is_gpu) {
        void *function = NULL;
        BR_CUDA_TRY(gpu_function(entry, &function));
        return br_cudart_from_driver(
            br_cuda.best_block(blocks, threads, function, NULL, shared_bytes, limit));
    }
    *blocks = br_cudart_attribute(cudaDevAttrMultiProcessorCount);
    *threads =
        (int)br_min(br_min(most_threads(entry), CPU_BLOCK_THREADS), limit > 0 ? limit : INT32_MAX);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel,
                                               size_t shared_bytes, int thread_limit) {
    return BR_CUDA_CALL(best_block(blocks, threads, kernel, shared_bytes, thread_limit));
}
