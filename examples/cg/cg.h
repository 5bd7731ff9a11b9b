/* cg.h: solves A x = b by conjugate gradients, with the diagonal as the preconditioner. */
#ifndef CG_H
#define CG_H

#include "matrix.h"

enum { RUNNING, CONVERGED, OUT_OF_STEPS, INDEFINITE, SINGULAR, OVERFLOWED };

typedef struct problem {
    matrix a;
    const double *b;
    double tolerance; /* for |b - A x| / |b| */
    int most_steps;
} problem;

typedef struct outcome {
    int status, steps;
} outcome;

outcome brook_solve(const problem *system, double *x);
outcome plain_solve(const problem *system, double *x);

typedef struct residual {
    double size;     /* |b - A x| / |b| */
    double rounding; /* what one rounding of each term of A x may add to that */
} residual;

residual plain_residual(const problem *system, const double *x);

#endif
