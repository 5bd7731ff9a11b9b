/* plain.c: the reference. Radix-4 passes with a table of roots, a row at a time. */
#include "fft.h"

#include "program.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef double complex number;

typedef struct plan {
    long length; /* a power of two */
    number *roots, *scratch;
} plan;

static number pair(double re, double im) {
    number z;
    memcpy(&z, (double[]){re, im}, sizeof z);
    return z;
}

/* C's own product also looks for infinities, which takes as long again. */
static number product(number a, number b) {
    return pair(creal(a) * creal(b) - cimag(a) * cimag(b),
                creal(a) * cimag(b) + cimag(a) * creal(b));
}

static number root(long k, long n) {
    double angle = -2 * M_PI * (double)k / (double)n;
    return pair(cos(angle), sin(angle));
}

static number quarter_turn(number z) {
    return pair(cimag(z), -creal(z));
}

static plan make_plan(long length) {
    plan p = {length, allocate(length, sizeof(number)), allocate(length, sizeof(number))};
    for (long k = 0; k < length / 4 * 3; k++)
        p.roots[k] = k < length / 4 ? root(k, length) : quarter_turn(p.roots[k - length / 4]);
    return p;
}

static void pass(const plan *p, long stride, const number *restrict x, number *restrict y) {
    long quarter = p->length / 4;
    for (long first = 0; first < quarter; first += stride) {
        number w1 = p->roots[first], w2 = p->roots[2 * first], w3 = p->roots[3 * first];
        const number *from = x + first;
        number *to = y + 4 * first;
        for (long k = 0; k < stride; k++) {
            number a = from[k], b = from[k + quarter];
            number c = from[k + 2 * quarter], d = from[k + 3 * quarter];
            to[k] = (a + c) + (b + d);
            to[k + stride] = product(w1, (a - c) + quarter_turn(b - d));
            to[k + 2 * stride] = product(w2, (a + c) - (b + d));
            to[k + 3 * stride] = product(w3, (a - c) - quarter_turn(b - d));
        }
    }
}

static void forward(const plan *p, number *row) {
    number *x = row, *y = p->scratch;
    long stride = 1;
    for (; 4 * stride <= p->length; stride *= 4) {
        pass(p, stride, x, y);
        number *old = x;
        x = y;
        y = old;
    }
    if (stride < p->length) {
        for (long k = 0; k < stride; k++) {
            number a = x[k], b = x[k + stride];
            row[k] = a + b;
            row[k + stride] = a - b;
        }
    } else if (x != row) {
        memcpy(row, x, p->length * sizeof *row);
    }
}

static void convolve_rows(const plan *p, long rows, long length, number *x) {
    long padded = p->length;
    number *chirp = allocate(length, sizeof(number)), *filter = allocate(padded, sizeof(number));
    number *work = allocate(padded, sizeof(number));
    for (long k = 0; k < length; k++) {
        chirp[k] = root(k * k % (2 * length), 2 * length);
        filter[k] = filter[(padded - k) % padded] = conj(chirp[k]) / (double)padded;
    }
    forward(p, filter);
    for (number *row = x; row < x + rows * length; row += length) {
        for (long k = 0; k < padded; k++)
            work[k] = k < length ? product(row[k], chirp[k]) : 0;
        forward(p, work);
        for (long k = 0; k < padded; k++)
            work[k] = conj(product(work[k], filter[k]));
        forward(p, work);
        for (long k = 0; k < length; k++)
            row[k] = product(conj(work[k]), chirp[k]);
    }
    free(chirp);
    free(filter);
    free(work);
}

void plain_fft(long rows, long length, bool inverse, double *numbers) {
    number *x = (number *)numbers;
    long padded = 1;
    while (padded != length && padded < 2 * length)
        padded *= 2;
    plan p = make_plan(padded);
    for (long i = 0; inverse && i < rows * length; i++)
        x[i] = conj(x[i]);
    if (padded != length)
        convolve_rows(&p, rows, length, x);
    else
        for (long row = 0; row < rows; row++)
            forward(&p, x + row * length);
    for (long i = 0; inverse && i < rows * length; i++)
        x[i] = conj(x[i]) / (double)length;
    free(p.roots);
    free(p.scratch);
}
