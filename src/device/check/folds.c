#include "device/check/folds.h"

enum { MAX_RUNS = 64, THIRD_PARAM = 2 };

/* Folds of adjacent runs of the input, earliest first. Like the bits of a counter, their lengths
 * are falling powers of two, which makes every fold pairwise. */
typedef struct runs {
    br_interpreter *in;
    char *values;
    size_t size;
    int count;
    int64_t taken;
} runs;

static runs create_runs(br_interpreter *in) {
    size_t size = (size_t)in->call->kernel->params[in->input].type->size;
    return (runs){in, br_arena_alloc(in->arena, MAX_RUNS, size), .size = size};
}

static char *run_at(const runs *r, int index) {
    return r->values + (size_t)index * r->size;
}

static br_status merge_down_to(runs *r, int count) {
    for (; r->count > count; r->count--) {
        char *earlier = run_at(r, r->count - 2);
        BR_TRY(br_combine(r->in, earlier, earlier, earlier + r->size));
    }
    return BR_OK;
}

static br_status take(runs *r, const char *element) {
    memcpy(run_at(r, r->count++), element, r->size);
    return merge_down_to(r, __builtin_popcountll((uint64_t)++r->taken));
}

static br_status reduce(br_interpreter *in, const br_segments *s) {
    runs r = create_runs(in);
    for (int64_t result = 0; result < s->outer * s->inner; result++) {
        int64_t first = result / s->inner * s->length * s->inner + result % s->inner;
        r.count = 0, r.taken = 0;
        for (int64_t i = 0; i < s->length; i++) {
            in->ordinal = first + i * s->inner;
            BR_TRY(take(&r, br_argument_at(in, in->input, in->ordinal)));
        }
        BR_TRY(merge_down_to(&r, 1));
        memcpy(br_argument_at(in, in->accumulator, result), r.values, r.size);
    }
    return BR_OK;
}

/* Each result is the fold of the runs so far, and only the last of those is new. */
static br_status scan(br_interpreter *in, int64_t count) {
    runs r = create_runs(in), prefixes = create_runs(in);
    int64_t lag = in->call->kernel->pattern == IR_SCAN_EXCLUSIVE;
    for (; in->ordinal < count; in->ordinal++) {
        BR_TRY(take(&r, in->ordinal < lag ? br_argument_at(in, THIRD_PARAM, 0)
                                          : br_argument_at(in, in->input, in->ordinal - lag)));
        int last = r.count - 1;
        char *prefix = run_at(&prefixes, last);
        if (last == 0)
            memcpy(prefix, r.values, r.size);
        else
            BR_TRY(br_combine(in, prefix, prefix - r.size, run_at(&r, last)));
        memcpy(br_argument_at(in, in->accumulator, in->ordinal), prefix, r.size);
    }
    return BR_OK;
}

static br_status scatter(br_interpreter *in, int64_t count) {
    ir_type type = in->call->kernel->params[THIRD_PARAM].type->scalars[0].memory;
    int64_t bins = br_shape_count(&in->call->arguments[in->accumulator].shape);
    for (; in->ordinal < count; in->ordinal++) {
        int64_t index =
            ir_to_int(type, br_ir_read_scalar(type, br_argument_at(in, THIRD_PARAM, in->ordinal)));
        if (index < 0 || index >= bins) {
            BR_TRY(br_warn_of_drop(in, in->call->site, in->accumulator));
            continue;
        }
        char *bin = br_argument_at(in, in->accumulator, index);
        BR_TRY(br_combine(in, bin, bin, br_argument_at(in, in->input, in->ordinal)));
    }
    return BR_OK;
}

br_status br_run_fold(br_interpreter *in) {
    const br_plain_call *call = in->call;
    ir_pattern pattern = call->kernel->pattern;
    br_segments segments = {1, br_shape_count(&call->shape), 1};
    if (pattern == IR_REDUCE)
        br_first_fold(&call->shape, &call->arguments[in->accumulator].shape, &segments);
    BR_TRY(br_try_operator(in, &segments));
    if (pattern == IR_REDUCE)
        return reduce(in, &segments);
    return pattern == IR_SCATTER_FOLD ? scatter(in, segments.length) : scan(in, segments.length);
}
