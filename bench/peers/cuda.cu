// cuda.cu: the workloads in CUDA, fused by hand and with 16-byte accesses, and CUB's sum.
// Every count is a multiple of four.
#include "../operations.h"
#include "device.cuh"
#include "formulas.h"

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

#include <cstdio>

struct Saxpy {
    static constexpr int inputs = 2;
    __device__ float operator()(float x, float y) const {
        return 2.5f * x + y;
    }
};

struct Chain {
    static constexpr int inputs = 1;
    __device__ float operator()(float x, float) const {
        return sinf(x) * 2 + 1;
    }
};

struct BlackScholes {
    static constexpr int inputs = 2;
    __device__ float operator()(float spot, float strike) const {
        return call_price(0.02f, 0.3f, 2.0f, spot, strike);
    }
};

template <class F>
__global__ void map_quads(long quads, const float4 *__restrict__ x, const float4 *__restrict__ y,
                          float4 *__restrict__ r) {
    long i = (long)blockIdx.x * THREADS + threadIdx.x;
    if (i >= quads)
        return;
    F f;
    float4 a = x[i], b = F::inputs == 2 ? y[i] : a;
    r[i] = make_float4(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w));
}

template <class F> static void run_map(const job *work) {
    long n = work->count;
    Array x(n, work->x), y(F::inputs == 2 ? n : 4, work->y), r(n);
    while (repeat()) {
        map_quads<F><<<blocks_for(n / 4), THREADS>>>(n / 4, x.quads(), y.quads(), r.quads());
        wait_for_device();
    }
    r.report();
}

// CUB's sum of an array, brought to pinned host memory. All allocation happens beforehand.
class Sum {
    const Array &input;
    Array result{1};
    void *scratch = nullptr;
    size_t scratch_bytes = 0;
    float *pinned;

    void launch() {
        CHECK(cub::DeviceReduce::Sum(scratch, scratch_bytes, input.data, result.data,
                                     (int)input.count));
    }

  public:
    explicit Sum(const Array &input) : input(input) {
        launch(); // With no scratch memory yet, CUB only says how much it needs.
        CHECK(cudaMalloc(&scratch, scratch_bytes));
        CHECK(cudaMallocHost(&pinned, sizeof(float)));
    }
    Sum(const Sum &) = delete;
    ~Sum() {
        cudaFree(scratch);
        cudaFreeHost(pinned);
    }

    float operator()() {
        launch();
        CHECK(cudaMemcpyAsync(pinned, result.data, sizeof(float), cudaMemcpyDeviceToHost, 0));
        wait_for_device();
        return *pinned;
    }
};

static void run_sum(const job *work) {
    Array x(work->count, work->x);
    Sum sum(x);
    float total = 0;
    while (repeat())
        total = sum();
    report(&total, 1);
}

__global__ void partial_distances(long quads, const float4 *__restrict__ x,
                                  const float4 *__restrict__ y, float *partials) {
    using BlockReduce = cub::BlockReduce<float, THREADS>;
    __shared__ BlockReduce::TempStorage storage;
    float total = 0;
    long stride = (long)gridDim.x * THREADS;
    for (long i = (long)blockIdx.x * THREADS + threadIdx.x; i < quads; i += stride) {
        float4 a = x[i], b = y[i];
        float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, dw = a.w - b.w;
        total += dx * dx + dy * dy + dz * dz + dw * dw;
    }
    total = BlockReduce(storage).Sum(total);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = total;
}

static void run_distance(const job *work) {
    constexpr int QUADS_PER_THREAD = 16;
    long n = work->count;
    unsigned blocks = blocks_for(n / 4 / QUADS_PER_THREAD);
    Array x(n, work->x), y(n, work->y), partials(blocks);
    Sum sum(partials);
    float total = 0;
    while (repeat()) {
        partial_distances<<<blocks, THREADS>>>(n / 4, x.quads(), y.quads(), partials.data);
        total = sum();
    }
    report(&total, 1);
}

__global__ void relax(long n, const float *x, float *r) {
    long i = (long)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        r[i] = x[i] * 0.999f + 0.01f;
}

static void run_calls(const job *work) {
    long n = work->count;
    Array x(n, work->x), r(n);
    while (repeat()) {
        for (int i = 0; i < work->steps; i++)
            relax<<<blocks_for(n), THREADS>>>(n, i == 0 ? x.data : r.data, r.data);
        wait_for_device();
    }
    r.report();
}

int main() {
    static const workload workloads[] = {
        {"saxpy", run_map<Saxpy>},
        {"chain", run_map<Chain>},
        {"black-scholes", run_map<BlackScholes>},
        {"sum", run_sum},
        {"distance", run_distance},
        {"calls", run_calls},
        {"scan", run_scan},
        {"filter", run_filter},
        {"sort", run_sort},
        {"key-histogram", run_key_histogram},
        {"scatter-add", run_scatter_add},
        {nullptr, nullptr},
    };
    char method[64];
    snprintf(method, sizeof method, "fused by hand or CUB %d.%d", CUB_MAJOR_VERSION,
             CUB_MINOR_VERSION);
    serve_on_device(method, workloads);
    return 0;
}
