// cub.cu: scan, filter, sort and histogram by CUB, and a scatter-add by atomics.
#include "../operations.h"
#include "device.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

// Times `call(scratch, bytes)`. With no scratch memory, CUB only says how much it needs.
template <class Call> static void repeat_with_scratch(Call call) {
    size_t bytes = 0;
    call(nullptr, bytes);
    Array scratch((long)(bytes / sizeof(float)) + 1);
    while (repeat()) {
        call(scratch.data, bytes);
        wait_for_device();
    }
}

void run_scan(const job *work) {
    int n = (int)work->count;
    Array x(n, work->x), r(n);
    repeat_with_scratch([&](void *scratch, size_t &bytes) {
        CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, x.data, r.data, n));
    });
    r.report();
}

struct Above {
    __device__ bool operator()(float x) const {
        return x > FILTER_THRESHOLD;
    }
};

// The count comes to the host, as it does in Brook.
void run_filter(const job *work) {
    int n = (int)work->count, *kept;
    Array x(n, work->x), r(n), count(1);
    CHECK(cudaMallocHost(&kept, sizeof(int)));
    repeat_with_scratch([&](void *scratch, size_t &bytes) {
        CHECK(cub::DeviceSelect::If(scratch, bytes, x.data, r.data, count.as<int>(), n, Above()));
        CHECK(cudaMemcpyAsync(kept, count.data, sizeof(int), cudaMemcpyDeviceToHost, 0));
    });
    r.count = *kept;
    r.report();
    CHECK(cudaFreeHost(kept));
}

// CUB leaves the unsorted keys as they are.
void run_sort(const job *work) {
    int n = (int)work->count;
    Array unsorted(n, work->words), keys(n);
    repeat_with_scratch([&](void *scratch, size_t &bytes) {
        CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, unsorted.as<const unsigned>(),
                                             keys.as<unsigned>(), n));
    });
    keys.report_words();
}

// `amounts` may be null.
__global__ void words_to_keys(long n, unsigned spread, unsigned *words, float *amounts) {
    long i = (long)blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    if (amounts)
        amounts[i] = (float)(words[i] >> 29) - 3.5f;
    words[i] %= spread;
}

void run_key_histogram(const job *work) {
    int n = (int)work->count, limit = HISTOGRAM_BINS;
    Array keys(n, work->words), bins(limit);
    words_to_keys<<<blocks_for(n), THREADS>>>(n, work->steps, keys.as<unsigned>(), nullptr);
    wait_for_device();
    repeat_with_scratch([&](void *scratch, size_t &bytes) {
        CHECK(cub::DeviceHistogram::HistogramEven(scratch, bytes, keys.as<int>(),
                                                  bins.as<unsigned>(), limit + 1, 0, limit, n));
    });
    bins.report_words();
}

__global__ void scatter_add(long quads, const int4 *__restrict__ keys,
                            const float4 *__restrict__ amounts, float *bins) {
    long i = (long)blockIdx.x * THREADS + threadIdx.x;
    if (i >= quads)
        return;
    int4 key = keys[i];
    float4 amount = amounts[i];
    atomicAdd(&bins[key.x], amount.x);
    atomicAdd(&bins[key.y], amount.y);
    atomicAdd(&bins[key.z], amount.z);
    atomicAdd(&bins[key.w], amount.w);
}

void run_scatter_add(const job *work) {
    long n = work->count;
    Array keys(n, work->words), amounts(n), bins(SCATTER_BINS);
    words_to_keys<<<blocks_for(n), THREADS>>>(n, work->steps, keys.as<unsigned>(), amounts.data);
    wait_for_device();
    while (repeat()) {
        CHECK(cudaMemsetAsync(bins.data, 0, bins.bytes(), 0));
        scatter_add<<<blocks_for(n / 4), THREADS>>>(n / 4, keys.as<int4>(), amounts.quads(),
                                                    bins.data);
        wait_for_device();
    }
    bins.report();
}
