/* support.h: random matrices that are both in host memory and in a stream. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "fixture.h"

typedef struct matrix {
    int rows, columns;
    float *values;
    br_stream *stream;
} matrix;

/* A new context. It also finds out whether the device fuses a product with a sum. */
void start_case(void);

/* a * b + c as the device has it. */
float muladd(float a, float b, float c);
double muladd_doubles(double a, double b, double c);

/* Compiled code gets larger streams than the interpreters and software OpenGL. */
int sized(int small, int large);

/* From -1 to 1. */
float *random_floats(int count);

matrix matrix_of(int rows, int columns, float *values);
matrix random_matrix(int rows, int columns);

/* With no stream. */
matrix blank_matrix(int rows, int columns);

int clamped(int index, int extent);

/* Clamps as a gather does. */
float *at(matrix m, int row, int column);

/* Bit for bit, but for NaNs' payloads and OpenGL's rounding. */
void check_matches(const char *file, int line, br_stream *stream, const float *expected);
#define CHECK_MATCHES(stream, expected) check_matches(__FILE__, __LINE__, stream, expected)

#endif
