// device.cuh: error checks and device memory for the CUDA peers.
#ifndef BENCH_DEVICE_CUH
#define BENCH_DEVICE_CUH

#include "../worker.h"

#include <cstdio>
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

inline void serve_on_device(const char *method, const workload *workloads) {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    CHECK(cudaFree(nullptr)); // Starts the driver.
    char about[512];
    snprintf(about, sizeof about, "CUDA %d.%d, %s, on %s", CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10, method, device.name);
    serve(about, workloads);
}

// Calls one of the `report` functions with a copy on the host.
template <class T, class Report> void report_from_device(Report report, const T *data, long count) {
    void *copy = allocate(count * sizeof(T) / sizeof(float) + 1);
    CHECK(cudaMemcpy(copy, data, count * sizeof(T), cudaMemcpyDeviceToHost));
    report(static_cast<T *>(copy), count);
    free(copy);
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

    void report() const {
        report_from_device(::report, data, count);
    }
    void report_words() const {
        report_from_device(::report_words, as<unsigned>(), count);
    }
};

#endif
