/* folds.c: reductions and cumulative operations along an axis. */
#include "array/map.h"

typedef struct fold {
    const char *combine; /* the earlier `a` with the later `b` */
    int identity;        /* or NONE */
} fold;

enum { NONE = -1 };

static const fold adding = {"a + b", 0}, multiplying = {"a * b", 1}, least = {"min(a, b)", NONE},
                  greatest = {"max(a, b)", NONE}, either = {"a | b", 0}, both = {"a & b", 1};

static br_array *widened(br_array *a) {
    BR_ARRAY_TRY(br_array_check(a));
    return br_array_convert(a, br_sum_type(a->type));
}

static br_status find_operator(const fold *op, ir_type type, br_kernel **kernel) {
    br_line source = {""};
    const char *name = br_element_name(type);
    br_line_add(&source, "reduce void %s(%s b<>, reduce %s a) { a = %s; }",
                br_array_operation() + sizeof "br", name, name, op->combine);
    return br_array_kernel(source.text, kernel);
}

/* Reductions */

static br_axes without_axis(br_axes axes, int axis) {
    for (axes.rank--; axis < axes.rank; axis++)
        axes.extent[axis] = axes.extent[axis + 1];
    return axes;
}

static br_array *fold_nothing(const fold *op, br_array *a, const br_axes *axes) {
    if (op->identity == NONE)
        return BR_ARRAY_FAIL(BR_ERROR_SHAPE, "there is no element to choose along the axis of %s",
                             br_axes_phrase((br_axes[]){br_array_axes(a)}).text);
    return br_array_spread(a->stream->context, br_array_int(op->identity), a->type, axes);
}

/* The result's stream keeps the axis, so it broadcasts back without being arranged. */
static br_array *reduce(const fold *op, br_array *a, int axis) {
    BR_ARRAY_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a), kept = {0}, left = {0};
    int64_t length = br_axes_count(&axes);
    if (axis != BR_ALL_AXES) {
        BR_ARRAY_TRY(br_read_axis(&axes, &axis));
        length = axes.extent[axis];
        left = without_axis(kept = axes, axis);
        kept.extent[axis] = 1;
    }
    if (length == 0)
        return fold_nothing(op, a, &left);
    if (length == 1 || br_axes_count(&left) == 0)
        return br_array_relabel(a, &left);
    br_array *source = br_axes_count(&left) == 1 ? a : br_array_arrange(a, &axes);
    br_array *result = br_array_create(a->stream->context, a->type, &kept);
    BR_ARRAY_TRY(br_array_check(source));
    BR_ARRAY_TRY(br_array_check(result));
    br_kernel *kernel;
    BR_ARRAY_TRY(find_operator(op, a->type, &kernel));
    br_status status = br_call(
        kernel, (br_arg[]){br_arg_stream(source->stream), br_arg_stream(result->stream)}, 2);
    br_module_drop(kernel->module);
    BR_ARRAY_TRY(status);
    result->axes = left;
    return result;
}

static br_array *mean(br_array *a, int axis) {
    BR_ARRAY_TRY(br_array_check(a));
    br_array *total = reduce(&adding, ir_is_float(a->type) ? a : br_array_convert(a, IR_F64), axis);
    int64_t length = axis == BR_ALL_AXES ? br_array_count(a) : br_array_extent(a, axis);
    return br_array_div(total, br_array_int(length));
}

/* The least position that holds the extreme. Two plain reductions, which commute, take less time
 * than one of pairs in order. */
static br_array *find_extreme(const fold *op, br_array *a, int axis) {
    br_array *extreme = reduce(op, a, axis);
    BR_ARRAY_TRY(br_array_check(extreme));
    br_axes axes = br_array_axes(a);
    br_line position = {"a == extreme || extreme != extreme ? "};
    int64_t length = br_axes_count(&axes);
    if (axis == BR_ALL_AXES) {
        axes = br_array_stream_axes(a, &(bool){false});
        a = br_array_relabel(a, &axes);
        br_line_add(&position, "(T)instance_index() : length");
    } else {
        BR_ARRAY_TRY(br_read_axis(&axes, &axis));
        length = axes.extent[axis];
        extreme = br_array_expand(extreme, axis);
        br_line_add(&position, "%s : length", br_place_phrase(&axes, axis).text);
    }
    ir_type type = br_index_type(length);
    br_array *positions = br_array_map(&(br_map){
        BR_TERMS({"a", a}, {"extreme", extreme}, {"length", br_array_index(length, length)}),
        .common = type, .expression = position.text, .type = type});
    return br_array_convert(reduce(&least, positions, axis), IR_I64);
}

/* Cumulative operations */

static br_array *scan_all(const fold *op, br_array *a) {
    br_axes axes = br_array_stream_axes(a, &(bool){false});
    br_array *result = br_array_create(a->stream->context, a->type, &axes);
    BR_ARRAY_TRY(br_array_check(result));
    br_op_desc desc = {0};
    BR_ARRAY_TRY(find_operator(op, a->type, &desc.kernel));
    br_status status = br_stream_scan(result->stream, a->stream, &desc);
    br_module_drop(desc.kernel->module);
    BR_ARRAY_TRY(status);
    return result;
}

static const char rows_source[] =
    "typedef %s T;\n"
    "typedef struct { T value; bool starts; } run;\n"
    "kernel void mark_rows(T a<>, out run r<>) { r.value = a; r.starts = %s == 0; }\n"
    "reduce void scan_rows(run later<>, reduce run r) {\n"
    "    T a = r.value, b = later.value;\n"
    "    r.value = later.starts ? b : %s;\n"
    "    r.starts |= later.starts;\n"
    "}\n"
    "kernel void unmark_rows(run r<>, out T a<>) { a = r.value; }";

static br_status scan_runs(br_module *module, br_array *rows) {
    br_kernel *kernels = module->kernels.items;
    br_stream_desc desc = {.type = "run", .module = module, .rank = rows->axes.rank};
    for (int axis = 0; axis < desc.rank; axis++)
        desc.shape[axis] = rows->axes.extent[axis];
    br_stream *runs;
    BR_TRY(br_stream_create(rows->stream->context, &desc, &runs));
    br_arg plain = br_arg_stream(rows->stream), marked = br_arg_stream(runs);
    br_status status = br_call(&kernels[0], (br_arg[]){plain, marked}, 2);
    if (status == BR_OK)
        status = br_stream_scan(runs, runs, &(br_op_desc){.kernel = &kernels[1]});
    if (status == BR_OK)
        status = br_call(&kernels[2], (br_arg[]){marked, plain}, 2);
    br_stream_release(runs);
    return status;
}

/* One scan of all elements, which starts again at each row. */
static br_array *scan_rows(const fold *op, br_array *a) {
    BR_ARRAY_TRY(br_array_check(a));
    br_axes axes = br_array_axes(a);
    br_array *rows = br_array_arrange(a, &axes);
    BR_ARRAY_TRY(br_array_check(rows));
    br_line source = {""};
    br_line_add(&source, rows_source, br_element_name(a->type),
                br_place_phrase(&axes, axes.rank - 1).text, op->combine);
    br_kernel *last;
    BR_ARRAY_TRY(br_array_kernel(source.text, &last));
    br_status status = scan_runs(last->module, rows);
    br_module_drop(last->module);
    BR_ARRAY_TRY(status);
    return rows;
}

/* Each line is walked by one element of the call. */
static br_array *scan_columns(const fold *op, br_array *a, br_segments s) {
    br_axes axes = {3, {s.outer, s.length, s.inner}}, lines = {2, {s.outer, s.inner}};
    br_line walk = {""};
    br_line_add(&walk,
                "int y = instance().y, x = instance().x;\n"
                "T a = source[y][0][x];\n"
                "totals[y][0][x] = a;\n"
                "for (int i = 1; i < length; i++) {\n"
                "    T b = source[y][i][x];\n"
                "    a = %s;\n"
                "    totals[y][i][x] = a;\n"
                "}",
                op->combine);
    br_array *totals = br_array_create(a->stream->context, a->type, &axes);
    return br_array_map(
        &(br_map){BR_TERMS({"source", br_array_relabel(a, &axes), .use = BR_GATHERED},
                           {"totals", totals, .use = BR_SCATTERED},
                           {"length", br_array_index(s.length, s.length)}),
                  .common = a->type, .statements = walk.text, .axes = &lines});
}

/* Whether there are enough neighbouring lines to occupy a device. The shape alone decides, since
 * the two ways round differently. */
static bool suits_walking(br_segments s) {
    enum { LEAST_INNER = 16, LONGEST = 1 << 14 };
    return s.inner >= LEAST_INNER && s.length <= br_min(LONGEST, 4 * s.outer * s.inner) &&
           br_max(s.outer, s.inner) <= INT32_MAX;
}

static br_array *scan(const fold *op, br_array *a, int axis) {
    BR_ARRAY_TRY(br_array_along(&a, &axis));
    br_axes axes = br_array_axes(a);
    br_segments s = br_axes_segments(&axes, axis);
    if (s.length == 1 || br_axes_count(&axes) == 0)
        return br_array_copy(a);
    br_array *scanned;
    if (s.outer * s.inner == 1)
        scanned = scan_all(op, a);
    else if (axis == axes.rank - 1)
        scanned = scan_rows(op, a);
    else if (suits_walking(s))
        scanned = scan_columns(op, a, s);
    else
        scanned = br_array_turn(scan_rows(op, br_array_turn(a, s)),
                                (br_segments){s.length, s.inner, s.outer});
    return br_array_relabel(scanned, &axes);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE(name, result)                                                                       \
    br_array *br_array_##name(br_array *a, int axis) {                                             \
        return BR_OPERATION(result);                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE(sum, reduce(&adding, widened(a), axis))
DEFINE(prod, reduce(&multiplying, widened(a), axis))
DEFINE(mean, mean(a, axis))
DEFINE(any, reduce(&either, br_array_convert(a, IR_BOOL), axis))
DEFINE(all, reduce(&both, br_array_convert(a, IR_BOOL), axis))
DEFINE(min, reduce(&least, a, axis))
DEFINE(max, reduce(&greatest, a, axis))
DEFINE(argmin, find_extreme(&least, a, axis))
DEFINE(argmax, find_extreme(&greatest, a, axis))
DEFINE(cumsum, scan(&adding, widened(a), axis))
DEFINE(cumprod, scan(&multiplying, widened(a), axis))
DEFINE(cummin, scan(&least, a, axis))
DEFINE(cummax, scan(&greatest, a, axis))
