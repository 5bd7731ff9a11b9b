/* create.c: arrays that are made from nothing. They take no memory until they must be stored. */
#include "array/map.h"

#include <inttypes.h>

static br_array *zeros(br_context *context, const char *name, int rank, const int64_t *shape) {
    ir_type type;
    br_axes axes;
    BR_ARRAY_TRY(br_read_element(name, &type));
    BR_ARRAY_TRY(br_read_axes(rank, shape, &axes));
    return br_array_create(context, type, &axes);
}

br_array *br_array_zeros(br_context *context, const char *type, int rank, const int64_t *shape) {
    return BR_OPERATION(zeros(context, type, rank, shape));
}

br_array *br_array_spread(br_context *context, br_array *value, ir_type type, const br_axes *axes) {
    BR_ARRAY_TRY(br_array_check(value));
    br_axes own = br_array_axes(value);
    BR_ARRAY_TRY(br_axes_check_broadcast(&own, axes));
    if (br_array_context(value) == context && value->type == type &&
        br_axes_count(&own) == br_axes_count(axes))
        return br_array_relabel(value, axes);
    return br_array_map(&(br_map){BR_TERMS({"a", value, type}), .expression = "a", .type = type,
                                  .context = context, .axes = axes});
}

static br_array *fill(br_array *blank, br_array *value) {
    BR_ARRAY_TRY(br_array_check(blank));
    return br_array_spread(blank->stream->context, value, blank->type, &blank->axes);
}

br_array *br_array_full(br_context *context, const char *type, int rank, const int64_t *shape,
                        br_array *value) {
    return BR_OPERATION(fill(zeros(context, type, rank, shape), value));
}

static br_array *range(br_context *context, const char *name, int64_t begin, int64_t end,
                       int64_t step) {
    if (step == 0)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the step is 0");
    /* The distance between two int64_t may need all 64 bits. */
    uint64_t count = 0, stride = step > 0 ? (uint64_t)step : -(uint64_t)step;
    if (step > 0 ? begin < end : begin > end)
        count = ((uint64_t)br_max(begin, end) - (uint64_t)br_min(begin, end) - 1) / stride + 1;
    br_array *blank = zeros(context, name, 1, &(int64_t){count > INT64_MAX ? INT64_MAX : count});
    BR_ARRAY_TRY(br_array_check(blank));
    if (count == 0)
        return blank;
    int64_t last = (int64_t)((uint64_t)begin + (count - 1) * (uint64_t)step);
    if (!br_type_holds(blank->type, begin) || !br_type_holds(blank->type, last))
        return BR_ARRAY_FAIL(BR_ERROR_TYPE,
                             "the numbers from %" PRId64 " to %" PRId64 " do not fit '%s'", begin,
                             last, br_element_name(blank->type));
    /* Vector units convert 32-bit integers faster, and sums that wrap still come out right. */
    int64_t most = br_type_holds(IR_I32, begin) && br_type_holds(IR_I32, last) ? 0 : INT64_MAX;
    return br_array_map(&(br_map){
        BR_TERMS({"begin", br_array_index(begin, most)}, {"stride", br_array_index(step, most)}),
        .common = br_index_type(most), .expression = "begin + (T)instance_index() * stride",
        .type = blank->type, .context = context, .axes = &blank->axes});
}

br_array *br_array_range(br_context *context, const char *type, int64_t begin, int64_t end,
                         int64_t step) {
    return BR_OPERATION(range(context, type, begin, end, step));
}

/* Halves keep the width finite. The casts keep products from fusing, which not all CPUs can do. */
static br_array *linspace(br_array *blank, double first, double last) {
    BR_ARRAY_TRY(br_array_check(blank));
    int64_t count = blank->axes.extent[0];
    return br_array_map(&(br_map){
        BR_TERMS({"first", br_array_real(first)}, {"last", br_array_real(last)},
                 {"steps", br_array_index(count - 1, count)}),
        .common = br_index_type(count),
        .statements = "T i = instance_index();\n"
                      "double scale = isinf(last - first) ? 2 : 1;\n"
                      "double start = first / scale, gap = (last / scale - start) / steps;",
        .expression = "i == 0 ? first : i == steps ? last : (start + (double)(i * gap)) * scale",
        .type = blank->type, .context = blank->stream->context, .axes = &blank->axes});
}

br_array *br_array_linspace(br_context *context, const char *type, double first, double last,
                            int64_t count) {
    return BR_OPERATION(linspace(zeros(context, type, 1, &count), first, last));
}
