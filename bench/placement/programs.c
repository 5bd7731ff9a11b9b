#include "programs.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BATCHES = 20, SOLVER_STEPS = 200, HEAT_STEPS = 500, ESCAPE_LIMIT = 256 };

void require(br_status status) {
    if (status == BR_OK)
        return;
    fprintf(stderr, "%s\n", br_last_error());
    _exit(1);
}

static void call(const trial *work, const char *name, const br_arg *args, size_t count) {
    br_kernel *kernel;
    require(br_module_kernel(work->module, name, &kernel));
    require(br_call(kernel, args, count));
}

#define CALL(name, ...)                                                                            \
    call(work, name, (br_arg[]){__VA_ARGS__}, sizeof((br_arg[]){__VA_ARGS__}) / sizeof(br_arg))
#define S(stream) br_arg_stream(stream)

static void give(br_stream *stream, const float *data) {
    require(br_stream_upload(stream, data, br_stream_bytes(stream)));
}

static void take(const trial *work, br_stream *stream) {
    require(br_stream_download(stream, work->result, br_stream_bytes(stream)));
}

/* `data` may be NULL. */
static br_stream *create(const trial *work, br_stream_desc desc, const float *data) {
    br_stream *stream;
    require(br_stream_create(work->context, &desc, &stream));
    if (data)
        give(stream, data);
    return stream;
}

static br_stream *line(const trial *work, const float *data) {
    return create(work, (br_stream_desc){.shape = {work->size}}, data);
}

static int64_t side_of(const trial *work) {
    return (int64_t)sqrt((double)work->size);
}

static br_stream *square(const trial *work, const float *data) {
    return create(work, (br_stream_desc){.shape = {side_of(work), side_of(work)}}, data);
}

static void run_saxpy(const trial *work) {
    br_stream *x = line(work, work->x), *y = line(work, work->y);
    CALL("saxpy", br_arg_real(2), S(x), S(y), S(y));
    take(work, y);
}

static void run_chain(const trial *work) {
    br_stream *x = line(work, work->x);
    CALL("chain", S(x), S(x));
    take(work, x);
}

static void run_sum(const trial *work) {
    CALL("sum", S(line(work, work->x)), br_arg_result(work->result, sizeof(float)));
}

static void price_batches(const trial *work, int batches) {
    br_stream *x = line(work, NULL), *y = line(work, NULL), *prices = line(work, NULL);
    for (int i = 0; i < batches; i++) {
        give(x, work->x);
        give(y, work->y);
        CALL("black_scholes", S(x), S(y), S(prices));
        take(work, prices);
    }
}

static void run_black_scholes(const trial *work) {
    price_batches(work, 1);
}

static void run_batches(const trial *work) {
    price_batches(work, BATCHES);
}

/* The host needs a number at each step, so no round sees the next. */
static void run_solver(const trial *work) {
    br_stream *x = line(work, work->x), *y = line(work, work->y);
    float total = 0;
    for (int i = 0; i < SOLVER_STEPS; i++) {
        CALL("relax", br_arg_real(total / (double)work->size), S(x), S(y), S(x));
        CALL("sum", S(x), br_arg_result(&total, sizeof total));
    }
    take(work, x);
}

static void run_heat(const trial *work) {
    br_stream *u = square(work, work->x);
    for (int i = 0; i < HEAT_STEPS; i++)
        CALL("heat", S(u), S(u));
    take(work, u);
}

static void run_mandelbrot(const trial *work) {
    br_stream *escape = square(work, NULL);
    CALL("mandelbrot", br_arg_real(1.0 / (double)side_of(work)), br_arg_int(ESCAPE_LIMIT),
         S(escape));
    take(work, escape);
}

static void run_n_body(const trial *work) {
    br_stream *bodies =
        create(work, (br_stream_desc){.type = "float4", .shape = {work->size}}, work->x);
    br_stream *pull = create(work, (br_stream_desc){.type = "float3", .shape = {work->size}}, NULL);
    CALL("attract", br_arg_int(work->size), S(bodies), S(bodies), S(pull));
    take(work, pull);
}

static void run_product(const trial *work) {
    br_stream *a = square(work, work->x), *b = square(work, work->y), *c = square(work, NULL);
    CALL("product", br_arg_int(side_of(work)), S(a), S(b), S(c));
    take(work, c);
}

const whole_program programs[] = {
    {"saxpy", run_saxpy, 1000000000},    {"chain", run_chain, 1000000000},
    {"sum", run_sum, 1000000000},        {"black-scholes", run_black_scholes, 1000000000},
    {"batches", run_batches, 100000000}, {"solver", run_solver, 1000000000},
    {"heat", run_heat, 1000000000},      {"mandelbrot", run_mandelbrot, 1000000000},
    {"n-body", run_n_body, 1000000},     {"product", run_product, 1000000000},
};
const int program_count = sizeof programs / sizeof *programs;
