/* main.c: sets up the system, has it solved twice, and judges Brook's solution. */
#include "cg.h"
#include "market.h"

#include "files.h"
#include "program.h"
#include "report.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static entry_list poisson_cube(long side) {
    long n = side * side * side;
    entry_list list = {.name = "Poisson's equation", .rows = n, .columns = n, .is_symmetric = true};
    for (long i = 0; i < n; i++) {
        add_entry(&list, i, i, 6);
        for (long stride = 1; stride < n; stride *= side)
            if (i / stride % side > 0)
                add_entry(&list, i, i - stride, -1);
    }
    return list;
}

/* Noise has a part along every eigenvector, so the solver meets any negative eigenvalue. */
static double *random_column(long rows) {
    unsigned short seed[3] = {1, 2, 3};
    double *b = allocate(rows, sizeof(double));
    for (long i = 0; i < rows; i++)
        b[i] = 2 * erand48(seed) - 1;
    return b;
}

static double *read_column(const char *path, long rows) {
    entry_list list = read_market(path);
    if (list.rows != rows || list.columns != 1)
        fail("the right-hand side must be %ld x 1, but %s is %ld x %ld", rows, path, list.rows,
             list.columns);
    double *b = allocate(rows, sizeof(double));
    for (long i = 0; i < list.count; i++)
        b[list.entries[i].row] += list.entries[i].value;
    free(list.entries);
    return b;
}

/* Brings the largest number near 1, since the solvers square them. Returns the power of two. */
static int normalise(double *b, long rows) {
    double largest = 0;
    for (long i = 0; i < rows; i++)
        largest = fmax(largest, fabs(b[i]));
    int exponent;
    frexp(largest, &exponent);
    for (long i = 0; i < rows; i++)
        b[i] = ldexp(b[i], -exponent);
    return exponent;
}

static void save_solution(const char *path, double *x, long rows, int exponent) {
    for (long i = 0; i < rows; i++) {
        x[i] = ldexp(x[i], exponent);
        if (isinf(x[i]))
            fail("row %ld of the solution overflows", i + 1);
    }
    write_market_column(path, rows, x);
}

static void require_convergence(const char *name, outcome result) {
    if (result.status == INDEFINITE)
        fail("%s is not positive definite: step %d found a vector p with p'Ap < 0", name,
             result.steps + 1);
    if (result.status == SINGULAR)
        fail("%s is not positive definite to double precision: step %d found it singular", name,
             result.steps + 1);
    if (result.status == OVERFLOWED)
        fail("the sums overflow after %d steps; scale the system nearer to 1", result.steps);
    if (result.status == OUT_OF_STEPS)
        fail("no convergence in %d steps: %s is ill-conditioned or singular; try more --steps or a "
             "larger --tolerance",
             result.steps, name);
}

int main(int argc, char **argv) {
    const char *matrix_path = NULL, *column_path = NULL, *output = NULL;
    long side = 64, steps = 100000;
    double tolerance = 1e-10, shift = 0;
    parse_arguments(
        argc, argv, "Solves A x = b for a sparse, symmetric, positive definite A.",
        (argument[]){
            {"A.mtx", "a Matrix Market file; else Poisson's equation in a cube",
             .text = &matrix_path},
            {"B.mtx", "one column; else random numbers", .text = &column_path},
            {"-o X.mtx", "where to save the solution", .text = &output},
            {"--size N", "the points on the cube's side", .integer = &side, .low = 1, .high = 500},
            {"--shift S", "is added to the diagonal", .real = &shift, .low = -1e100, .high = 1e100},
            {"--tolerance T", "for |b - A x| / |b|", .real = &tolerance, .low = 1e-16, .high = 0.1},
            {"--steps N", "the most to take", .integer = &steps, .low = 1, .high = INT_MAX},
            {0}});
    entry_list list = matrix_path ? read_market(matrix_path) : poisson_cube(side);
    matrix a = compress(list, shift);
    double *b = column_path ? read_column(column_path, a.rows) : random_column(a.rows);
    double *x = allocate(a.rows, sizeof(double)), *plain_x = allocate(a.rows, sizeof(double));
    int exponent = normalise(b, a.rows);
    problem system = {a, b, tolerance, (int)steps};
    if (output)
        check_output(output);
    report("matrix", "%d rows, %d entries", a.rows, a.start[a.rows]);
    report_device();

    stopwatch brook = {0}, plain = {0};
    start_watch(&brook);
    outcome result = brook_solve(&system, x);
    stop_watch(&brook);
    require_convergence(list.name, result);
    start_watch(&plain);
    outcome reference = plain_solve(&system, plain_x);
    stop_watch(&plain);
    report("steps", "%d, and %d in plain C", result.steps, reference.steps);

    /* The solver updates its residual, which drifts from the true one by a rounding a step. */
    residual found = plain_residual(&system, x);
    double bound = tolerance + (4 + sqrt(result.steps)) * plain_residual(&system, plain_x).rounding;
    bool passed = found.size <= bound && bound < 1;
    if (output && passed)
        save_solution(output, x, a.rows, exponent);
    report_check(passed, "|b - A x| / |b| is %.3g by plain C; the tolerance with rounding is %.3g",
                 found.size, bound);
    free_matrix(a);
    free(b);
    free(x);
    free(plain_x);
    return report_times(brook, plain);
}
