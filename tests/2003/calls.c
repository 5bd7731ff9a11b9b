/* calls.c: the 2003 interface. It is built as C and as C++. With an argument, it makes the mistake
 * of that name. */
#include <brook/brook2003.h>

typedef struct {
    float position, speed;
    int steps;
} particle;

#define CHECK(condition) check(condition, __LINE__)

static void check(bool holds, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: the check failed\n", __FILE__, line);
        exit(2);
    }
}

static bool holds(stream s, float a, float b, float c, float d) {
    float got[4];
    StoreStream(s, got);
    return got[0] == a && got[1] == b && got[2] == c && got[3] == d;
}

static const float ramp[] = {1, 2, 3, 4}, tens[] = {10, 20, 30, 40};

static void maps_take_streams_and_numbers(void) {
    stream x = LoadStream(float, 4, ramp), y = LoadStream(float, 4, tens);
    stream r = LoadStream(float, 4, NULL), outputs[] = {r, y}, *next = outputs;
    kernel saxpy = LoadKernel(KERNELS);
    CHECK(holds(r, 0, 0, 0, 0));
    KernelMap(saxpy, 0.5f, x, y, r);
    CHECK(holds(r, 10.5f, 21, 31.5f, 42));
    int factor = 2;
    KernelMap(saxpy, factor++, x, r, *next++);
    CHECK(factor == 3 && next == outputs + 1);
    FreeKernel(saxpy);
    FreeStream(x);
    CHECK(holds(r, 12.5f, 25, 37.5f, 50));
    FreeStream(y);
    FreeStream(r);
}

static void reductions_give_a_variable_or_a_stream(void) {
    stream x = LoadStream(float, 4, ramp), halves = LoadStream(float, 2, NULL);
    kernel sum = LoadKernel(KERNELS, "sum");
    float total = -1, parts[2];
    KernelReduce(sum, x, &total);
    CHECK(total == 10);
    KernelReduce(sum, x, halves);
    StoreStream(halves, parts);
    CHECK(parts[0] == 3 && parts[1] == 7);
    FreeKernel(sum);
    FreeStream(x);
    FreeStream(halves);
}

static void vectors_are_elements_and_constants(void) {
    float4 points[] = {float4(1, 2, 3, 4), float4(5, 6, 7, 8)}, total;
    stream s = LoadStream(float4, 2, points);
    kernel shift = LoadKernel(KERNELS, "shift"), sum = LoadKernel(KERNELS, "sum4");
    bool backwards = true;
    KernelMap(shift, float4(1, 0, 0, 2), (short)3, backwards, s, s);
    KernelReduce(sum, s, &total);
    CHECK(total.x == 0 && total.y == 8 && total.z == 10 && total.w == 0);
    FreeKernel(shift);
    FreeKernel(sum);
    FreeStream(s);
}

static void structs_may_be_loaded_before_their_kernel(void) {
    particle start[] = {{1, 2, 0}, {5, -1, 7}}, push = {0, 10, 0}, got[2];
    int order[] = {1, 0};
    stream s = LoadStream(particle, 2, start), swapped = LoadStream(particle, 2, NULL);
    stream index = LoadStream(int, 2, order);
    start[1].steps = -1;
    StoreStream(s, got);
    CHECK(got[1].steps == 7);
    kernel advance = LoadKernel(KERNELS, "advance");
    KernelMap(advance, push, s, s);
    FreeKernel(advance);
    GatherOp(swapped, index, s, STREAM_GATHER_FETCH);
    StoreStream(swapped, got);
    CHECK(got[0].position == 4 && got[0].speed == 9 && got[0].steps == 8);
    CHECK(got[1].position == 3 && got[1].speed == 12 && got[1].steps == 1);
    FreeStream(s);
    FreeStream(swapped);
    FreeStream(index);
}

static void scatters_and_gathers_take_names_and_kernels(void) {
    float places[] = {2, 0, 2, 3};
    stream values = LoadStream(float, 4, tens), index = LoadStream(float, 4, places);
    stream target = LoadStream(float, 4, ramp);
    kernel greatest = LoadKernel(KERNELS, "greatest");
    ScatterOp(values, index, target, STREAM_SCATTER_ADD);
    CHECK(holds(target, 21, 2, 43, 44));
    ScatterOp(values, index, target, STREAM_SCATTER_ASSIGN);
    CHECK(holds(target, 20, 2, 30, 40));
    GatherOp(values, index, target, STREAM_GATHER_INC);
    CHECK(holds(values, 30, 20, 31, 40) && holds(target, 21, 2, 32, 41));
    ScatterOp(index, index, values, STREAM_SCATTER_FLOAT_MUL);
    CHECK(holds(values, 0, 20, 124, 120));
    ScatterOp(values, index, target, greatest);
    CHECK(holds(target, 21, 2, 124, 120));
    FreeKernel(greatest);
    FreeStream(values);
    FreeStream(index);
    FreeStream(target);
}

static void text_is_a_source_too(void) {
    bool flags[] = {true, false, false, true};
    stream s = LoadStream(bool, 4, flags), r = LoadStream(float, 4, NULL);
    kernel pick = LoadKernelText("kernel void pick(bool b<>, out float r<>) { r = b ? 5 : 6; }");
    KernelMap(pick, s, r);
    CHECK(holds(r, 5, 6, 6, 5));
    FreeKernel(pick);
    FreeStream(s);
    FreeStream(r);
}

static void make_mistake(const char *name) {
    static stream floats, other;
    static kernel k;
    floats = LoadStream(float, 4, ramp);
    double wide;
#line 1000 "mistakes.c"
    if (strcmp(name, "file") == 0)
        k = LoadKernel("no such file.br");
    if (strcmp(name, "name") == 0)
        k = LoadKernel(KERNELS, "product");
    if (strcmp(name, "source") == 0)
        k = LoadKernelText("kernel void f(out float r<>) { r = q; }");
    if (strcmp(name, "empty") == 0)
        k = LoadKernelText("kernel float f(float x) { return x; }");
    if (strcmp(name, "count") == 0)
        KernelMap(k = LoadKernel(KERNELS), floats, floats);
    if (strcmp(name, "result") == 0)
        KernelReduce(k = LoadKernel(KERNELS, "sum"), floats, &wide);
    if (strcmp(name, "type") == 0)
        KernelMap(k = LoadKernel(KERNELS), 1, other = LoadStream(FILE *, 4, NULL), floats, floats);
    if (strcmp(name, "null") == 0)
        StoreStream(other, &wide);
    if (strcmp(name, "negative") == 0)
        other = LoadStream(particle, -1, NULL);
}

int main(int argc, char **argv) {
    br_context *context;
    if (br_context_shared(&context) == BR_ERROR_UNAVAILABLE) {
        printf("SKIPPED: %s\n", br_last_error());
        return 77;
    }
    if (argc > 1) {
        make_mistake(argv[1]);
        return 0;
    }
    maps_take_streams_and_numbers();
    reductions_give_a_variable_or_a_stream();
    vectors_are_elements_and_constants();
    structs_may_be_loaded_before_their_kernel();
    scatters_and_gathers_take_names_and_kernels();
    text_is_a_source_too();
    return 0;
}
