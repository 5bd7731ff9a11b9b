// The host's side of CUDA C: what nvcc takes and C does not. nvcc builds this file too.
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sys/time.h>

#include "spellings.cuh"

using namespace std;
using real = float;
using row = int[3];

const int ROWS = 4, COLS = ROWS * 2;
constexpr size_t BYTES = ROWS * COLS * sizeof(real);
static constexpr int HALF = COLS >> 1;
const long long LARGE = 1LL << 40;
const float PI = 3.14159265f, TAU = 2 * PI;
const int WIDEST = std::max(ROWS, COLS);
const float ROOT = sqrtf(TAU - 2 * PI + 16), MORE = ROOT + 1;
const double ROOTS[] = {sqrt(4.0), sqrt(9.0)};
int table[ROWS][COLS] = {{ROWS}}, widest[WIDEST];
char bytes[BYTES];
const int STEPS = TAU / 0.5;
char steps[STEPS];
int *const owned = (int *)malloc(sizeof(int));
const dim3 TILE(HALF, 2);
const dim3 TILES(COLS / TILE.x, ROWS / TILE.y);

enum Colour { RED = ROWS, GREEN };
union Bits {
    float real;
    uint32_t word;
};
struct Node {
    Node *next;
    int values[HALF];
    Colour colour;
};
struct __align__(16) Wide {
    float x;
};
struct alignas(32) Wider {
    float x;
};
struct Shape {
    int id;
    dim3 blocks, threads[2];
};

extern "C" int c_twice(int x);
extern "C" {
int c_count_devices(void);
}

const int CELLS = sizeof table / sizeof table[0][0];

static int cells(char table) {
    const int twice = 2 * CELLS;
    return twice + table;
}

static void constants() {
    EXPECT(cells(0) == 64 && 1'000'000 == 1000000 && 0xff'ff == 65535);
    float local[COLS] = {1, 2};
    const int n = 3;
    static int kept[n * ROWS] = {n};
    const int *address = &ROWS;
    EXPECT(sizeof table == 128 && table[0][0] == 4 && sizeof bytes == 128 && sizeof widest == 32);
    EXPECT(sizeof local == 32 && local[7] == 0 && sizeof kept == 48 && kept[0] == 3);
    EXPECT(*address == 4 && LARGE >> 38 == 4 && GREEN == 5 && TAU == 2 * PI);
    EXPECT(ROOT == 4 && MORE == 5 && ROOTS[1] == 3 && sizeof ROOTS == 16 && owned != nullptr);
    EXPECT(TILES.x == 2 && TILES.y == 2 && TILES.z == 1);
    int computed[c_twice(2)] = {0};
    EXPECT(sizeof steps == 12 && sizeof computed == 16 && computed[3] == 0);
    static_assert(COLS == 8, "a constant");
    switch (kept[0] + 1) {
    case ROWS:
        int inside;
        inside = 1;
        EXPECT(inside);
        break;
    case COLS:
    default: EXPECT(false);
    }
    const int ROWS = 9;
    int hidden[ROWS + COLS] = {};
    EXPECT(sizeof hidden == 17 * sizeof(int));
    for (int i = 0; i < 2; i++) {
        static int first = c_twice(i + 1);
        EXPECT(first == 2);
    }
}

static void types() {
    Node last{}, first = {&last, {1}, RED};
    Bits bits = {};
    timeval now;
    row three = {1, 2, 3};
    bool yes = true;
    int zero{}, one{1}, two(2), none = {};
    gettimeofday(&now, nullptr);
    bits.real = 1;
    EXPECT(first.next->next == NULL && sizeof(Node) == 32 && bits.word == 0x3f800000 && yes);
    EXPECT(zero + none == 0 && one + two == three[2] && alignof(Wide) == 16 && sizeof(Wider) == 32);
    first = {nullptr, {7}, GREEN};
    last = Node{&first, {}, RED};
    EXPECT(last.next->values[0] == 7 && Node().next == nullptr && not(yes and false));

    EXPECT(float(one) / two == 0.5f && (real(3) / 2) == 1.5f && int(2.9) == 2 && int() == 0);
    EXPECT(static_cast<double>(one) / 4 == 0.25 && static_cast<unsigned char>(257 * one) == 1);
    EXPECT(*reinterpret_cast<const unsigned *>(&two) == 2);
    EXPECT(reinterpret_cast<int &>(bits.word) == 0x3f800000 && size_t(-one) > UINT32_MAX);

    auto half = 0.5f, quarter = half / 2;
    const auto count = ROWS + 1;
    auto *pointer = three;
    auto &alias = three[1];
    const auto &kept = two + 3;
    EXPECT(kept == 5);
    int sized[count] = {0};
    alias = 5;
    EXPECT(sizeof half == 4 && quarter == 0.25f && pointer[1] == 5 && sizeof sized == 20);
    if (int error = c_twice(0))
        EXPECT(error == 12345);
    else if (const int other = c_twice(2))
        two = other;
    EXPECT(two == 4);
}

static bool is(dim3 d, unsigned x, unsigned y = 1, unsigned z = 1) {
    return d.x == x && d.y == y && d.z == z;
}

static dim3 cover(int n) {
    if (n > 100)
        return {2, 2};
    return n;
}

static void extents() {
    int n = 100;
    dim3 a(16, 16), b(3), c, d = {4, 4}, e = 8, f{2, 3, 4}, g = dim3(2, 2), h(a), i = {}, many[2];
    dim3 rounded(ceil(n / 16.0), int(2.5)), from_vector = make_uint3(1, 2, 3);
    EXPECT(is(a, 16, 16) && is(b, 3) && is(c, 1) && is(d, 4, 4) && is(e, 8) && is(f, 2, 3, 4));
    EXPECT(is(g, 2, 2) && is(h, 16, 16) && is(i, 1) && is(many[1], 1) && is(rounded, 7, 2));
    EXPECT(is(from_vector, 1, 2, 3) && is(n, 100) && is(dim3(), 1) && is(n ? a : 1, 16, 16));
    a = 5;
    b = {6, 7};
    EXPECT(is(a, 5) && is(b, 6, 7) && is(cover(3), 3) && is(cover(300), 2, 2) && dim3(n).x == 100);
    Shape plain, given = {1, 8, {{2, 2}}};
    dim3 listed[] = {3, {4, 5}, dim3(6, 7)};
    EXPECT(is(plain.threads[1], 1) && is(given.blocks, 8) && is(given.threads[0], 2, 2));
    EXPECT(is(given.threads[1], 1) && is(listed[0], 3) && is(listed[1], 4, 5) &&
           is(listed[2], 6, 7));
}

static int add(int a, int b = ROWS, int c = 100);
static int add(int a, int b, int c) {
    return a + b + c;
}

static void exchange(float *&a, float *&b) {
    float *kept = a;
    a = b;
    b = kept;
}

static void grow(Node &node, const int &by, int (&values)[3], int) {
    node.values[0] += by;
    values[sizeof values / sizeof values[0] - 1] = by;
}

// These share their names with functions of the C library.
static void random(int *values, int n) {
    for (int i = 0; i < n; i++)
        values[i] = int(random() % 1) + i;
}

static float max(const float *values, int n, float least) {
    return n ? max(values[0], max(values + 1, n - 1, least)) : least;
}

constexpr int square(int x) {
    return x * x;
}

static void functions() {
    float x = -2.5f, y = 2, *p = &x, *q = &y, list[] = {1, 7, 3};
    int values[3], calls = 0, &named = calls;
    Node node = {};
    EXPECT(add(1) == 105 && add(1, 2) == 103 && add(1, 2, 3) == 6 && square(3) == 9);
    exchange(p, q);
    grow(node, 2.0, values, 0);
    grow(node, ROWS, values, 0);
    EXPECT(p == &y && node.values[0] == 6 && values[2] == 4);
    random(values, 3);
    EXPECT(values[2] == 2 && max(list, 3, 0) == 7);

    EXPECT(abs(x) == 2.5f && std::abs(-3) == 3 && abs(-LARGE) == LARGE && fabs(x) == 2.5);
    EXPECT(umin(-1, 5) == 5 && ullmax(-1, 1) == ~0ULL && min(NAN, 1.0f) == 1 &&
           max(2.0f, NAN) == 2);
    EXPECT(min(x, y) == x && std::max(++named, 0) == 1 && calls == 1 && ::min(LARGE, 5LL) == 5);
    EXPECT(sizeof sqrt(y) == 4 && sizeof sqrt(2) == 8 && std::sqrt(y) == sqrtf(2) &&
           pow(y, 3) == 8);
    EXPECT(sizeof pow(y, y) == 4 && rsqrtf(4) == 0.5f && std::isnan(NAN) && FLT_MAX > 1e38);
    std::swap(x, y);
    EXPECT(x == 2 && ::strlen("four") == 4 && clock() >= 0 && rand() >= 0 && M_PI > 3);
    EXPECT(next_ticket() == 1 && ticket_elsewhere() == 2 && c_count_devices() > 0);
    assert(x == 2);
}

static void allocations() {
    int n = 3;
    float *values = new float[n](), **rows = new float *[n], (*grid)[COLS] = new float[n][COLS];
    int *one = new int(7), *some = new int[n]{4, 5};
    Shape *shape = new Shape;
    rows[2] = values;
    grid[2][COLS - 1] = 1;
    EXPECT(rows[2][2] == 0 && *one == 7 && some[1] == 5 && some[2] == 0 && is(shape->blocks, 1));
    delete[] values;
    delete[] rows;
    delete[] grid;
    delete[] some;
    delete one;
    delete shape;
}

__constant__ int weights[HALF] = {1, 2, 3, 4};
__device__ int launches;
__managed__ int last_size;

__host__ __device__ inline int side() {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
}

// One kernel serves every spelling of a launch. A parameter has its name, as has the C library.
extern "C" __global__ void __launch_bounds__(256) tally(int *tally, int, int scale = 1) {
    if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y == 0) {
        last_size = gridDim.x * gridDim.y * blockDim.x * blockDim.y * scale;
        *tally += last_size * weights[0] * side();
        launches++;
    }
}

#define LAUNCH(kernel, n, ...) kernel<<<((n) + 31) / 32, 32>>>(__VA_ARGS__)

static void launching() {
    int *total, n = 8, count = 0, host = 0;
    cudaStream_t stream;
    void (*pointer)(int *, int, int) = tally;
    cudaStreamCreate(&stream);
    cudaMalloc(&total, sizeof *total);
    cudaMemset(total, 0, sizeof *total);
    // clang-format off
    tally<<<n >> 2, n>>>(total, 0); // 16
    tally<<<dim3(2, 2), TILE, 0>>>(total, 0, 2); // 64
    tally << <1, n > 4 ? 3 : 5, 16, stream >> > (total, // 3
                                                0);
    // clang-format on
    if (n)
        LAUNCH(tally, 33, total, 0); // 64
    else
        tally<<<1, 1>>>(total, 0);
    for (int i = 1; i <= 2; i++)
        pointer<<<i, 1>>>(total, 0, 1); // 1 and 2
    EXPECT(cudaDeviceSynchronize() == cudaSuccess && last_size == 2 && side() == 0);
    cudaMemcpyFromSymbol(&count, launches, sizeof count);
    EXPECT(count == 6);
    cudaMemcpyToSymbol(weights, &n, sizeof n);
    tally<<<1, 1>>>(total, 0); // 8
    offset<<<1, 1>>>(total);   // 1000
    cudaMemcpy(&host, total, sizeof host, cudaMemcpyDeviceToHost);
    EXPECT(host == 1158 && cudaGetLastError() == cudaSuccess);
    cudaFree(total);
    cudaStreamDestroy(stream);
}

int main() {
    constants();
    types();
    extents();
    functions();
    allocations();
    launching();
    free(owned);
    return 0;
}
