/* spill.c: times work on two streams with the device's memory limited to an eighth of them, beside
 * the link: a copy of the same input from pinned memory. Each result must have the bits that it has
 * without a limit. Usage: bench_spill [FLOATS_IN_EACH [DEVICE]] */
#include "base/clock.h"
#include "base/hash.h"
#include "brook/brook.h"
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"
#include "device/host_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 5 };

static const char source[] =
    "kernel void diff2(float a<>, float b<>, out float d<>) { d = (a - b) * (a - b); }"
    "reduce void sum(float v<>, reduce float total) { total += v; }";

static br_kernel *diff2, *sum;

static void must(br_status status) {
    if (status != BR_OK) {
        fprintf(stderr, "%s\n", br_last_error());
        exit(1);
    }
}

typedef struct operands {
    br_stream *a, *b, *d;
    float total;
} operands;

static void map(operands *o) {
    must(br_call(diff2, (br_arg[]){br_arg_stream(o->a), br_arg_stream(o->b), br_arg_stream(o->d)},
                 3));
}

static void map_and_reduce(operands *o) {
    map(o);
    must(br_call(sum, (br_arg[]){br_arg_stream(o->d), br_arg_result(&o->total, sizeof(float))}, 2));
}

static void map_and_store(operands *o) {
    map(o);
    must(br_stream_sync(o->d));
}

static void map_and_scan(operands *o) {
    map(o);
    must(br_stream_scan(o->d, o->d, &(br_op_desc){.kernel = sum}));
    must(br_stream_sync(o->d));
}

static const struct {
    const char *name;
    void (*run)(operands *o);
} workloads[] = {{"map and reduction", map_and_reduce},
                 {"map, stored", map_and_store},
                 {"map and scan, stored", map_and_scan}};

typedef struct timing {
    double first, median; /* seconds; the first run also compiles, and pins its result */
    uint64_t digest;
} timing;

static double seconds_since(int64_t start) {
    return (double)(br_clock_nanoseconds() - start) * 1e-9;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static timing summarise(double seconds[1 + RUNS]) {
    qsort(seconds + 1, RUNS, sizeof *seconds, compare);
    return (timing){seconds[0], seconds[1 + RUNS / 2]};
}

static br_stream *random_stream(br_context *context, int64_t count, float *data, uint64_t seed) {
    br_stream *stream;
    for (int64_t i = 0; i < count; i++)
        data[i] = (float)(br_hash_word(seed, (uint64_t)i) >> 40) * 0x1p-24f;
    must(br_stream_create(context, &(br_stream_desc){.shape = {count}}, &stream));
    must(br_stream_upload(stream, data, count * (int64_t)sizeof *data));
    return stream;
}

/* Returns the most memory that the device held. */
static int64_t time_workloads(const char *device, int64_t limit, int64_t count, float *data,
                              timing *timings) {
    br_context *context;
    must(br_context_create(&(br_context_desc){.device = device, .memory_limit = limit}, &context));
    operands o = {random_stream(context, count, data, 1), random_stream(context, count, data, 2)};
    must(br_stream_create(context, &(br_stream_desc){.shape = {count}}, &o.d));
    for (size_t i = 0; i < BR_COUNTOF(workloads); i++) {
        double seconds[1 + RUNS];
        for (int run = 0; run <= RUNS; run++) {
            int64_t start = br_clock_nanoseconds();
            workloads[i].run(&o);
            seconds[run] = seconds_since(start);
        }
        timings[i] = summarise(seconds);
        must(br_stream_download(o.d, data, br_stream_bytes(o.d)));
        timings[i].digest = br_hash_bytes(br_hash_bytes(0, &o.total, sizeof o.total), data,
                                          (size_t)br_stream_bytes(o.d));
    }
    br_stats stats = {0};
    must(br_context_stats(context, &stats));
    br_context_destroy(context);
    return stats.peak_bytes;
}

static double upload_speed(void *memory, const void *host, size_t size) {
    double seconds[1 + RUNS];
    for (int run = 0; run <= RUNS; run++) {
        int64_t start = br_clock_nanoseconds();
        must(br_cuda_status(br_cuda.copy_async(memory, host, size, NULL), "copy to the GPU"));
        must(br_cuda_status(br_cuda.wait(NULL), "finish the copy"));
        seconds[run] = seconds_since(start);
    }
    return (double)size / summarise(seconds).median;
}

/* Brook pins memory that it has allocated itself, and copies in a slower way if that is refused. */
static void report_own_pinning(void *memory, size_t size) {
    void *host;
    must(br_host_allocate(NULL, (int64_t)size, &host));
    int64_t start = br_clock_nanoseconds();
    if (br_cuda_status(br_cuda.pin(host, size, 0), "pin Brook's memory") == BR_OK) {
        double pinning = (double)size / seconds_since(start);
        printf("Brook's memory is pinned at %.1f GB/s, and then uploads %.1f GB/s\n", pinning / 1e9,
               upload_speed(memory, host, size) / 1e9);
        br_cuda.unpin(host);
    } else {
        printf("%s\n", br_last_error());
    }
    br_host_release(NULL, host, (int64_t)size);
}

/* In bytes a second, with the driver's own pinned memory and one copy at a time. */
static double link_speed(const char *name, size_t size) {
    br_device device;
    br_settings settings = {.threads = 1};
    void *host, *memory;
    must(br_device_open(&device, name, &settings));
    must(br_gpu_enter(&device));
    must(br_cuda_status(br_cuda.allocate_pinned(&host, size, 0), "allocate pinned memory"));
    must(br_cuda_status(br_cuda.allocate(&memory, size), "allocate GPU memory"));
    memset(host, 1, size);
    double speed = upload_speed(memory, host, size);
    br_cuda.release_pinned(host);
    report_own_pinning(memory, size);
    br_cuda.release(memory);
    br_gpu_leave(0, NULL);
    br_device_close(&device);
    return speed;
}

int main(int argc, char **argv) {
    int64_t count = argc > 1 ? (int64_t)strtod(argv[1], NULL) : INT64_C(1) << 29;
    const char *device = argc > 2 ? argv[2] : "cuda";
    float *data = count >= 1 << 20 && argc <= 3 ? malloc((size_t)count * sizeof *data) : NULL;
    if (!data) {
        fprintf(stderr, "usage: bench_spill [FLOATS_IN_EACH [DEVICE]], from 2^20 to what fits\n");
        return 2;
    }
    br_module *module;
    must(br_module_load(&(br_module_desc){.source = source}, &module));
    must(br_module_kernel(module, "diff2", &diff2));
    must(br_module_kernel(module, "sum", &sum));
    int64_t bytes = 2 * count * (int64_t)sizeof *data, limit = bytes / 8;
    timing whole[BR_COUNTOF(workloads)], capped[BR_COUNTOF(workloads)];
    time_workloads(device, 0, count, data, whole);
    int64_t peak = time_workloads(device, limit, count, data, capped);
    double link = strncmp(device, "cuda", 4) == 0 ? link_speed(device, (size_t)bytes / 2) : 0;

    bool is_right = peak <= limit;
    printf("%s: %.0f MB of input, a limit of %.0f MB, and a peak of %.0f MB\n", device,
           (double)bytes / 1e6, (double)limit / 1e6, (double)peak / 1e6);
    if (link > 0)
        printf("the pinned link uploads %.1f GB/s\n", link / 1e9);
    printf("%-22s %12s %10s %10s %8s %10s  %s\n", "", "no limit, ms", "first, ms", "median, ms",
           "GB/s in", "of link", "bits");
    for (size_t i = 0; i < BR_COUNTOF(workloads); i++) {
        double speed = (double)bytes / capped[i].median;
        bool is_same = capped[i].digest == whole[i].digest;
        char ratio[16] = "-";
        if (link > 0)
            snprintf(ratio, sizeof ratio, "%.2f", speed / link);
        printf("%-22s %12.1f %10.1f %10.1f %8.1f %10s  %s\n", workloads[i].name,
               whole[i].median * 1e3, capped[i].first * 1e3, capped[i].median * 1e3, speed / 1e9,
               ratio, is_same ? "same" : "DIFFERENT");
        is_right &= is_same;
    }
    br_module_release(module);
    free(data);
    return !is_right;
}
