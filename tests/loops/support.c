#include "support.h"

#include <math.h>

static bool fuses;
static uint64_t random_state;

void start_case(void) {
    FRESH_CONTEXT();
    random_state = 1;
    br_stream *rest = zeros(1);
    CALL("multiply_add", R(4097), R(4097), S(FLOATS(-16785408)), S(rest));
    fuses = *(float *)elements(rest) == 1;
}

float muladd(float a, float b, float c) {
    volatile float product = a * b;
    return fuses ? fmaf(a, b, c) : product + c;
}

double muladd_doubles(double a, double b, double c) {
    volatile double product = a * b;
    return fuses ? fma(a, b, c) : product + c;
}

int sized(int small, int large) {
    return device_is("cpu") || device_is("cuda") ? large : small;
}

float *random_floats(int count) {
    float *values = host_memory(count, sizeof(float));
    for (int i = 0; i < count; i++) {
        random_state = random_state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)(random_state >> 40) * 0x1p-23F - 1;
    }
    return values;
}

matrix matrix_of(int rows, int columns, float *values) {
    return (matrix){rows, columns, values, new_stream(SHAPED("float", rows, columns), values)};
}

matrix random_matrix(int rows, int columns) {
    return matrix_of(rows, columns, random_floats(rows * columns));
}

matrix blank_matrix(int rows, int columns) {
    return (matrix){rows, columns, host_memory((int64_t)rows * columns, sizeof(float))};
}

int clamped(int index, int extent) {
    return (int)br_min(br_max(index, 0), extent - 1);
}

float *at(matrix m, int row, int column) {
    return &m.values[clamped(row, m.rows) * m.columns + clamped(column, m.columns)];
}

static bool matches(float got, float expected) {
    if (isnan(got) || isnan(expected))
        return isnan(got) && isnan(expected);
    if (got != expected && device_is("gl"))
        return fabsf(got - expected) <= 1e-3F * (1 + fabsf(expected));
    return got == expected && signbit(got) == signbit(expected);
}

void check_matches(const char *file, int line, br_stream *stream, const float *expected) {
    const float *got = elements(stream);
    for (int64_t i = 0, count = br_stream_bytes(stream) / (int64_t)sizeof(float); i < count; i++)
        if (!matches(got[i], expected[i]))
            test_fail(file, line, "float %ld is %.9g, not %.9g", (long)i, got[i], expected[i]);
}
