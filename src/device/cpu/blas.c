/* blas.c: OpenBLAS splits a product by its own thread count, which changes bits. So it is held to
 * one thread, and Brook's pool hands it tiles of the result that depend on the shape alone.
 * Other libraries that answer to the name BLAS may be many times slower than Brook's own kernel. */
#include "device/cpu/blas.h"

#include "base/float_mode.h"
#include "base/library.h"
#include "device/cpu/blas_api.h"

#include <pthread.h>

#define AS_CONSTANT(name, theirs, value) name = (value),
enum { BR_BLAS_CONSTANTS(AS_CONSTANT) };

/* Thinner products are bound by memory, and Brook's kernel can fuse them with what follows. */
enum { LEAST_EXTENT = 16 };

/* Each tile packs its operands anew, so tiles are as large as leaves enough for the threads. */
enum { SMALLEST_TILE = 256, LARGEST_TILE = 2048, ENOUGH_TILES = 64 };

#define AS_MEMBER(member, symbol, result, ...) result (*(member))(__VA_ARGS__);
static struct { BR_BLAS_FUNCTIONS(AS_MEMBER) } blas;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static bool is_usable;

/* The thread count is the process's, and the host may use the library too. */
static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
static int users, hosts_count;

/* A sequential build may have no locks, and so cannot serve several threads. */
static void load(void) {
#define AS_SYMBOL(member, symbol, ...) {#symbol, &blas.member},
    static const br_symbol symbols[] = {BR_BLAS_FUNCTIONS(AS_SYMBOL)};
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL);
    is_usable = library && !br_bind_symbols(library, symbols, BR_COUNTOF(symbols)) &&
                blas.threading() != BLAS_SEQUENTIAL && !strstr(blas.config(), "USE64BITINT");
}

/* On a processor that is newer than itself it falls back to narrower vectors. */
static bool has_kernels_for(br_simd simd) {
    static const struct {
        const char *core;
        br_simd simd;
    } cores[] = {{"Haswell", BR_SIMD_AVX2},
                 {"Zen", BR_SIMD_AVX2},
                 {"SkylakeX", BR_SIMD_AVX512},
                 {"Cooperlake", BR_SIMD_AVX512},
                 {"SapphireRapids", BR_SIMD_AVX512}};
    for (size_t i = 0; i < BR_COUNTOF(cores); i++)
        if (strcasecmp(blas.core(), cores[i].core) == 0)
            return cores[i].simd >= simd;
    return simd < BR_SIMD_AVX2;
}

const char *br_blas_library(br_device *device, const br_product_job *job) {
    if (br_min(br_min(job->rows, job->columns), job->depth) < LEAST_EXTENT ||
        br_product_terms(job) < BR_LEAST_LIBRARY_TERMS)
        return NULL;
    pthread_once(&load_once, load);
    return is_usable && has_kernels_for(device->target.simd) ? "OpenBLAS" : NULL;
}

typedef struct tiling {
    const br_product_job *job;
    int64_t down, across;  /* tiles in a matrix */
    int64_t height, width; /* of a tile */
} tiling;

static int64_t tile_count(const tiling *t) {
    return br_matrix_count(t->job) * t->down * t->across;
}

/* Tiles are of about one size, in whole vectors. */
static tiling tiles_up_to(const br_product_job *job, int64_t side) {
    int64_t height = br_round_up(br_ceil_div(job->rows, br_ceil_div(job->rows, side)), 16);
    int64_t width = br_round_up(br_ceil_div(job->columns, br_ceil_div(job->columns, side)), 16);
    return (tiling){job, br_ceil_div(job->rows, height), br_ceil_div(job->columns, width), height,
                    width};
}

static tiling choose_tiles(const br_product_job *job) {
    int64_t side = LARGEST_TILE;
    tiling t = tiles_up_to(job, side);
    while (side > SMALLEST_TILE && tile_count(&t) < ENOUGH_TILES)
        t = tiles_up_to(job, side /= 2);
    return t;
}

static void multiply_tile(const tiling *t, int64_t tile) {
    const br_product_job *job = t->job;
    int64_t matrix = tile / t->across / t->down, size = job->element_size;
    int64_t row = tile / t->across % t->down * t->height, column = tile % t->across * t->width;
    int m = (int)br_min(t->height, job->rows - row), k = (int)job->depth;
    int n = (int)br_min(t->width, job->columns - column), c_pitch = (int)job->columns;
    int a_pitch = (int)br_left_pitch(job), b_pitch = (int)br_right_pitch(job);
    unsigned a_form = job->left.is_transposed ? BLAS_TRANSPOSED : BLAS_PLAIN;
    unsigned b_form = job->right.is_transposed ? BLAS_TRANSPOSED : BLAS_PLAIN;
    const void *a = br_matrix_of(job, &job->left, matrix) +
                    row * (job->left.is_transposed ? 1 : a_pitch) * size;
    const void *b = br_matrix_of(job, &job->right, matrix) +
                    column * (job->right.is_transposed ? b_pitch : 1) * size;
    void *c = job->result + ((matrix * job->rows + row) * job->columns + column) * size;
    if (size == sizeof(float))
        blas.sgemm(BLAS_ROW_MAJOR, a_form, b_form, m, n, k, 1, a, a_pitch, b, b_pitch, 0, c,
                   c_pitch);
    else
        blas.dgemm(BLAS_ROW_MAJOR, a_form, b_form, m, n, k, 1, a, a_pitch, b, b_pitch, 0, c,
                   c_pitch);
}

static void multiply_tiles(void *data, int64_t first, int64_t end, int worker) {
    (void)worker;
    if (blas.threading() == BLAS_OPENMP)
        blas.set_threads(1); /* there each thread has a count of its own */
    for (int64_t tile = first; tile < end; tile++)
        multiply_tile(data, tile);
}

static void hold_to_one_thread(void) {
    pthread_mutex_lock(&count_lock);
    if (users++ == 0) {
        hosts_count = blas.threads();
        blas.set_threads(1);
    }
    pthread_mutex_unlock(&count_lock);
}

static void restore_threads(void) {
    pthread_mutex_lock(&count_lock);
    if (--users == 0)
        blas.set_threads(hosts_count);
    pthread_mutex_unlock(&count_lock);
}

void br_blas_multiply(br_threads *threads, const br_product_job *job) {
    tiling tiles = choose_tiles(job);
    br_float_mode hosts = br_enter_ieee_mode();
    hold_to_one_thread();
    br_threads_run(threads, tile_count(&tiles), 1, multiply_tiles, &tiles);
    restore_threads();
    br_leave_ieee_mode(&hosts);
}
