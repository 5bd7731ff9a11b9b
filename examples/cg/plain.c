/* plain.c: the reference solver, and the residual by which a solution is judged. */
#include "cg.h"

#include "program.h"
#include "report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Sets q to A p, and returns p'q. */
static double multiply(const matrix *a, const double *restrict p, double *restrict q) {
    double pq = 0;
    for (int row = 0; row < a->rows; row++) {
        double total = 0;
        for (int i = a->start[row]; i < a->start[row + 1]; i++)
            total += a->value[i] * p[a->column[i]];
        q[row] = total;
        pq += p[row] * total;
    }
    return pq;
}

outcome plain_solve(const problem *system, double *x) {
    int n = system->a.rows, steps = 0;
    const double *weight = system->a.inverse_diagonal;
    double *r = allocate(3L * n, sizeof(double)), *p = r + n, *q = p + n, rz = 0, rr = 0;
    for (int i = 0; i < n; i++) {
        x[i] = 0;
        r[i] = system->b[i];
        p[i] = weight[i] * r[i];
        rz += r[i] * p[i];
        rr += r[i] * r[i];
    }
    double first = rr, goal = system->tolerance * system->tolerance * rr;
    for (; rr > goal && steps < system->most_steps; steps++) {
        show_progress("plain C", fmax(0, log(first / rr)), log(first / goal));
        double alpha = rz / multiply(&system->a, p, q), old_rz = rz;
        rz = rr = 0;
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            rz += weight[i] * r[i] * r[i];
            rr += r[i] * r[i];
        }
        for (int i = 0; i < n; i++)
            p[i] = weight[i] * r[i] + rz / old_rz * p[i];
    }
    free(r);
    return (outcome){rr <= goal ? CONVERGED : OUT_OF_STEPS, steps};
}

residual plain_residual(const problem *system, const double *x) {
    const matrix *a = &system->a;
    long double rr = 0, bb = 0, magnitudes = 0;
    for (int row = 0; row < a->rows; row++) {
        long double r = system->b[row], magnitude = 0;
        bb += r * r;
        for (int i = a->start[row]; i < a->start[row + 1]; i++) {
            long double term = (long double)a->value[i] * x[a->column[i]];
            r -= term;
            magnitude += fabsl(term);
        }
        rr += r * r;
        magnitudes += magnitude * magnitude;
    }
    bb = bb > 0 ? bb : 1;
    return (residual){(double)sqrtl(rr / bb), DBL_EPSILON * (double)sqrtl(magnitudes / bb)};
}
