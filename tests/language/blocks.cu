/* blocks.cu: the device language, with results worked out from the rules of C and CUDA.
 * Each kernel runs as one block of 64 threads, with an int of dynamic shared memory for each.
 * `one` is 1, but the compiler cannot know that. There is one check on a line. */
// clang-format off
#define FACTS(name) extern "C" __global__ void name(int *record, int one)
#define EXPECT(holds) atomicMax(&record[__LINE__], (holds) ? 1 : 2)
#define ALL 0xffffffffu

const int THREADS = 64;
constexpr int SIDE = THREADS / 8;

struct Padded { char tag; float4 at; float2 by; };
struct __align__(16) Aligned { float x, y; };
typedef struct Node Node;
struct Node { int value; Node *next; };
struct View { int *data; int count; bool is_set; };

__constant__ short weights[2][3] = {{1, -2, 3}, {4}};
__device__ Padded origin = {'o', {1, 2, 3, 4}};
__device__ const float table[] = {0.5f, 1.5f, 2.5f};

__device__ int kind(int) { return 1; }
__device__ int kind(double) { return 2; }
__device__ int kind(int *) { return 3; }
__device__ int kind(const int *) { return 4; }
static __device__ __forceinline__ int scaled(int x, int by = 10);
static __device__ __forceinline__ int scaled(int x, int by) { return x * by; }
__host__ __device__ inline float2 flipped(const float2 &v) { return {v.y, v.x}; }

FACTS(typing) {
    float f = one;
    EXPECT(sizeof(f * 0.5) == 8 && f * 0.1 == 0.1 && f * 0.1f != 0.1);
    EXPECT(sizeof(sqrt(f)) == 4 && sizeof(sqrt(one)) == 8 && sizeof(sqrtf(2.0)) == 4);
    EXPECT(sizeof(max(f, 2.0)) == 8 && min(-one, 1u) == 1 && abs(-f) == 1 && abs(-one) == 1);
    EXPECT(threadIdx.x - 64 > 0 && blockDim.x == THREADS && gridDim.y == 1 && warpSize == 32);
    EXPECT(sizeof(Padded) == 48 && sizeof(Aligned) == 16 && alignof(float2) == 8);
    EXPECT(sizeof(float3) == 12 && sizeof(longlong2) == 16 && sizeof(dim3) == 12);
    EXPECT(kind('c') == 1 && kind(f) == 2 && kind(record) == 3 && kind((const int *)record) == 4);
    EXPECT(scaled(one) == 10 && scaled(one, 3) == 3);
    EXPECT(flipped(make_float2(f, 2)).x == 2 && float(one) / 2 == 0.5f && static_cast<int>(2.9f * f) == 2);
    EXPECT(weights[0][one] == -2 && weights[one][0] == 4 && weights[one][one] == 0);
    EXPECT(origin.tag == 'o' && origin.at.w == 4 && origin.by.y == 0);
    Aligned a{f, 2};
    a = {a.y, 5};
    EXPECT(a.x == 2 && a.y == 5);

    EXPECT(__popc(0xf0f0 * one) == 8 && __popcll(-one) == 64 && __clz(one) == 31 && __clzll(one) == 63);
    EXPECT(__ffs(one - 1) == 0 && __ffs(40 * one) == 4 && __ffsll((long long)one << 40) == 41);
    EXPECT(__brev(0x12345678 * one) == 0x1e6a2c48 && __brevll(6 * one) == 0x6000000000000000);
    EXPECT(__mul24(0xffffff * one, 3) == -3 && __umul24(0x1000002 * one, 3) == 6);
    EXPECT(__mulhi(-one, 1 << 30) == -1 && __umulhi(-one, 16) == 15);
    EXPECT(__umul64hi(-one, -1) == 0xfffffffffffffffe && __mul64hi(-one, -1) == 0);
    EXPECT(__mul64hi(-3LL * one << 40, 5LL << 40) == -15 * 65536);
    EXPECT(__sad(-one, 4, 10) == 15 && __funnelshift_l(0x80000000, one, 33) == 3);
    EXPECT(__float_as_int(f) == 0x3f800000 && __uint_as_float(0x40000000 * one) == 2);
    EXPECT(__double_as_longlong(f) == 0x3ff0000000000000 && __double2hiint(f) == 0x3ff00000);
    EXPECT(__hiloint2double(0x3ff00000, one) == 1 + 0x1p-52);
    EXPECT(__float2int_rn(2.5f * f) == 2 && __float2int_rz(-2.7f * f) == -2);
    EXPECT(__float2int_rd(-2.5f * f) == -3 && __float2int_ru(2.1f * f) == 3);
    EXPECT(__saturatef(2 * f) == 1 && __frcp_rn(4 * f) == 0.25f && __fsqrt_rn(9 * f) == 3);
    EXPECT(__fmaf_rn(f + 0x1p-23f, f - 0x1p-23f, -1) == -0x1p-46f && __int2float_rn(one) == 1);
    EXPECT(fabsf(__expf(f) - 2.7182818f) < 1e-5f && fabsf(__fdividef(f, 3) - 0.3333333f) < 1e-6f);
    EXPECT(sinpif(101 * f) == 0 && sinpif(-0.5f * f) == -1 && cospif(3 * f) == -1);
    float sine, cosine, whole;
    sincosf(f, &sine, &cosine);
    EXPECT(fabsf(sine - 0.841471f) < 1e-6f && fabsf(cosine - 0.5403023f) < 1e-6f);
    EXPECT(modff(2.5f * f, &whole) == 0.5f && whole == 2);
}

__device__ void exchange(int &a, int &b) { int old = a; a = b; b = old; }
__device__ void advance(int **p, int by) { *p += by; }
__device__ int next(int *counter) { return ++*counter; }
__device__ int corner(int m[][3], int row) { return m[row][2]; }
__device__ int *largest(int *first, int *end) {
    int *best = NULL;
    for (; first != end; ++first)
        if (!best || *first > *best)
            best = first;
    return best;
}
__device__ int length(const char *s) {
    const char *start = s;
    while (*s++) {}
    return s - start - 1;
}
__device__ View views[THREADS];

FACTS(pointers) {
    int a[5] = {3, 9, 4, one}, x = 1, y = 2;
    int *p = a + one;
    EXPECT(p[-1] == 3 && *(1 + p) == 4 && a[4] == 0 && *(p - one) == 3 && &a[3] - p == 2);
    EXPECT(p > a && p != nullptr && p <= &a[1] && (one ? p : 0) == a + 1 && (bool)p);
    EXPECT(largest(a, a + 5) == p && largest(a, a + one - 1) == NULL);
    advance(&p, 2);
    *p-- += 5;
    EXPECT(a[3] == 6 && *p == 4);
    exchange(x, y);
    exchange(x, a[one]);
    int &same = y;
    same += 10;
    EXPECT(x == 9 && y == 11 && a[1] == 2);

    int order[2] = {0, 0}, k = 0;
    order[k] += next(&k) * 7;
    k += next(&k);
    order[k - 5] = next(&k);
    EXPECT(order[0] == 5 && order[1] == 7 && k == 5);

    int m[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int(*row)[3] = m;
    EXPECT(corner(m, one) == 6 && (*++row)[one] == 5 && sizeof *row == 12 && row - m == 1);
    float f = one;
    void *raw = &f;
    EXPECT(*(unsigned *)raw == 0x3f800000 && reinterpret_cast<unsigned char *>(raw)[3] == 0x3f);
    EXPECT(((signed char *)&f)[2] == -128 && (size_t)raw % 4 == 0 && (void *)(size_t)raw == raw);

    Node last = {5, NULL}, first = {one, &last};
    int total = 0;
    for (const Node *n = &first; n; n = n->next)
        total = 10 * total + n->value;
    EXPECT(total == 15);
    View *mine = &views[threadIdx.x];
    *mine = View{a, 5, true};
    View copy = *mine;
    EXPECT(copy.is_set && copy.data[copy.count - 3] == 4 && !views[threadIdx.x].is_set == false);

    const float *entry = table;
    char word[8] = "ab";
    const char *names[] = {"x", "thr" "ee\n"};
    EXPECT(entry[one] == 1.5f && table[2 * one] == 2.5f && __ldg(&origin.at).y == 2);
    EXPECT(length(word) == 2 && word[7] == 0 && length(names[one]) == 6 && "\xff"[one - 1] != 0);
}

extern __shared__ int pool[];
__device__ unsigned wrapping, falling;
__device__ float peak;
__device__ double sum;
__device__ unsigned long long wide;

/* The user's own stands beside the built-in ones. */
__device__ float atomicMax(float *at, float value) {
    return __int_as_float(atomicMax((int *)at, __float_as_int(value)));
}

/* There is one `last` for all calls. */
__device__ int relay(int value, bool writes) {
    __shared__ int last;
    if (writes && threadIdx.x == 5)
        last = value;
    __syncthreads();
    return last;
}

FACTS(threads) {
    __shared__ float tile[SIDE][SIDE + 1];
    __shared__ struct { int low, bits, swapped; } s;
    __shared__ float4 quads[THREADS / 4];
    extern __shared__ unsigned char bytes[];
    int t = threadIdx.x, lane = t % warpSize;
    tile[t / SIDE][t % SIDE] = t;
    ((float *)quads)[t] = t;
    pool[t] = t << 8;
    if (t == 0)
        s = {100, 0, 0};
    __syncthreads();
    EXPECT(tile[t % SIDE][t / SIDE] == t % SIDE * SIDE + t / SIDE && *tile[one] == SIDE);
    EXPECT(bytes[4 * (63 - t) + 1] == 63 - t && ((volatile int *)pool)[one] == 256);
    float4 quad = quads[t / 4];
    EXPECT(quad.x == (t & ~3) && quad.w == (t | 3));
    int relayed = relay(t + 2, true);
    EXPECT(relayed + relay(0, false) == 14);

    EXPECT(__shfl_sync(ALL, t, 3) == t - lane + 3);
    EXPECT(__shfl_up_sync(ALL, t * 0.5, 1) == (lane ? t - 1 : t) * 0.5);
    EXPECT(__shfl_down_sync(ALL, t, 2, 8) == (t % 8 < 6 ? t + 2 : t));
    EXPECT(__shfl_xor_sync(ALL, (long long)t << 40, 1) == (long long)(t ^ 1) << 40);
    EXPECT(__ballot_sync(ALL, lane % 4 == 0) == 0x11111111);
    EXPECT(!!__any_sync(ALL, t == 40) == (t >= 32));
    EXPECT(!!__all_sync(ALL, t != 40) == (t < 32));
    __syncwarp();
    EXPECT(__activemask() >> lane & 1);
    EXPECT(__syncthreads_count(t % 3 == 0) == 22);
    EXPECT(__syncthreads_and(t < 64) && !__syncthreads_and(t));
    EXPECT(__syncthreads_or(t == 63) && !__syncthreads_or(t < 0));

    atomicSub(&s.low, 2);
    atomicOr_block(&s.bits, 1 << t % 8);
    int winners = __syncthreads_count(atomicCAS(&s.swapped, 0, t + 1) == 0);
    atomicInc(&wrapping, 9);
    atomicDec(&falling, 9);
    atomicMax(&peak, t * 0.5f);
    atomicAdd(&sum, 0.25);
    atomicAdd(&wide, 1ull << 33);
    __threadfence();
    __syncthreads();
    EXPECT(s.low == -28 && s.bits == 255 && winners == 1 && s.swapped > 0);
    EXPECT(wrapping == 4 && falling == 6 && peak == 31.5f && sum == 16 && wide == 1ull << 39);
}

constexpr auto PAIRS = THREADS / 2;

FACTS(spellings) {
    auto t = threadIdx.x;
    const auto half = 0.5f * one, whole = 2 * half;
    EXPECT(t - 64 > 0 && sizeof half == 4 && whole == 1 && PAIRS == 32);
    int values[4] = {1, 2, 3, 4}, count(3), *end(values + count);
    auto first = values;
    const auto *last = end;
    auto &second = values[one];
    second = 7;
    EXPECT(first[1] == 7 && *last == 4 && sizeof first == 8);
    EXPECT(std::abs(-one) == 1 && ::min(one, 2) == 1 && std::sqrt(4.0f * one) == 2);
    EXPECT(sizeof __func__ == 10 && __func__[one] == 'p');

    int sum = 0;
    while (int left = count--) {
        if (left == 2)
            continue;
        sum += left;
    }
    if (int none = one - 1)
        sum = 0;
    else if (auto more = none + 10)
        sum += more;
    EXPECT(sum == 14);

    __shared__ double rows[THREADS][3];
    double row[3] = {0.5 * t, 2, 3}, back[3];
    EXPECT(memcpy(rows[t], row, sizeof row) == rows[t]);
    memset(back, 0, sizeof back);
    memcpy(back, rows[t], 2 * one * sizeof(double));
    EXPECT(back[0] == 0.5 * t && back[1] == 2 && back[2] == 0);
    memset(values, 0x181 * one, 3 * sizeof(int));
    memset(values, 0, one);
    EXPECT(values[0] == 0x81818100 && values[2] == 0x81818181 && values[3] == 4);
    memcpy(&sum, &whole, sizeof sum);
    EXPECT(sum == 0x3f800000);
}

union Bits { float f; unsigned u; unsigned char bytes[4]; };
struct Tagged { char kind; union { double real; int *where; short parts[5]; } as; };

__device__ Bits bits_of(float f) {
    Bits b;
    b.f = f;
    return b;
}

FACTS(unions_and_extents) {
    EXPECT(sizeof(Bits) == 4 && sizeof(Tagged) == 24 && bits_of(one).u == 0x3f800000);
    __shared__ Bits all[THREADS];
    Bits *mine = &all[threadIdx.x], zero = {0};
    *mine = bits_of(-2 * one);
    mine->bytes[3] &= 0x7f;
    EXPECT(mine->f == 2 && zero.f == 0);
    Tagged tagged = Tagged();
    tagged.as.where = &one;
    Tagged copy = tagged;
    EXPECT(*copy.as.where == 1 && copy.as.parts[4] == 0 && float() == 0);

    dim3 plain, flat(2 * one, 3), listed = {5, 6}, single = 7, same = blockDim;
    EXPECT(plain.x == 1 && flat.x == 2 && flat.z == 1 && listed.y == 6 && listed.z == 1);
    EXPECT(single.x == 7 && single.y == 1 && same.x == THREADS && dim3(4).y == 1);
}

struct Branch;
struct Children { Branch *first; struct Branch *last; };
struct Branch { int value; Children children; };

FACTS(structs_that_need_each_other) {
    Children top;
    Branch leaf = {one}, branch = {2, {&leaf, &leaf}};
    top.first = &branch;
    EXPECT(top.first->children.last->value == 1 && sizeof(Branch) == 24);
}
