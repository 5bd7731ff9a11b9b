// device.cuh: error checks and device memory for the CUDA peers.
#ifndef BENCH_DEVICE_CUH
#define BENCH_DEVICE_CUH

#include "../worker.h"

#include <cstdlib>

#define CHECK(call) check(#call, call)

inline void check(const char *call, cudaError_t status) {
    if (status != cudaSuccess)
        give_up(call, cudaGetErrorString(status));
}

inline void wait_for_device() {
    CHECK(cudaGetLastError());
    CHECK(cudaStreamSynchronize(0));
}

constexpr int THREADS = 256;

inline unsigned blocks_for(long threads) {
    return (unsigned)((threads + THREADS - 1) / THREADS);
}

// Device memory for elements of four bytes: a copy of `values`, or else NaNs, so that an
// unwritten element is noticed.
struct Array {
    float *data;
    long count;

    explicit Array(long count, const void *values = nullptr) : count(count) {
        CHECK(cudaMalloc(&data, bytes()));
        if (values)
            CHECK(cudaMemcpy(data, values, bytes(), cudaMemcpyHostToDevice));
        else
            CHECK(cudaMemset(data, 0xff, bytes()));
        wait_for_device();
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(data);
    }

    size_t bytes() const {
        return count * sizeof(float);
    }
    template <class T> T *as() const {
        return reinterpret_cast<T *>(data);
    }
    float4 *quads() const {
        return as<float4>();
    }

    float *download() const {
        float *values = allocate(count);
        CHECK(cudaMemcpy(values, data, bytes(), cudaMemcpyDeviceToHost));
        return values;
    }
    void report() const {
        float *values = download();
        ::report(values, count);
        free(values);
    }
    void report_words() const {
        void *words = download();
        ::report_words(static_cast<unsigned *>(words), count);
        free(words);
    }
};

#endif
