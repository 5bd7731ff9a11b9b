/* matmul.c: the matrix product. A device's library takes large ones of floats. The rest are a plain
 * loop over two gathers, which the planner gives to its tiles. */
#include "array/map.h"
#include "plan/product.h"

#include <string.h>

enum { LEFT, RIGHT };

/* A vector has only the axis that is summed over. */
typedef struct factor {
    br_array *array;
    br_axes axes;
    bool is_transposed;
    int depth_axis, outer_axis; /* the second is -1 for a vector */
} factor;

typedef struct product {
    factor factors[2];
    ir_type type;
    int64_t depth;
    br_axes batch, axes; /* of the result, which starts with the batch */
} product;

static int64_t outer_extent(const factor *f) {
    return f->outer_axis < 0 ? 1 : f->axes.extent[f->outer_axis];
}

static br_axes batch_of(const factor *f) {
    br_axes batch = f->axes;
    batch.rank = (int)br_max(batch.rank - 2, 0);
    return batch;
}

static br_status read_factor(br_array *a, bool is_transposed, int side, factor *f) {
    BR_TRY(br_array_check_stream(a));
    br_axes axes = br_array_axes(a);
    if (axes.rank == 0)
        return BR_FAIL(BR_ERROR_SHAPE, "a factor has no axes; br_array_mul scales by a number");
    int last = axes.rank - 1;
    if (axes.rank == 1)
        *f = (factor){a, axes, false, 0, -1};
    else if (is_transposed == (side == RIGHT))
        *f = (factor){a, axes, is_transposed, last, last - 1};
    else
        *f = (factor){a, axes, is_transposed, last - 1, last};
    return BR_OK;
}

static br_status find_axes(product *p) {
    const factor *left = &p->factors[LEFT], *right = &p->factors[RIGHT];
    int64_t other_depth = right->axes.extent[right->depth_axis];
    p->depth = left->axes.extent[left->depth_axis];
    if (p->depth != other_depth)
        return BR_FAIL(BR_ERROR_SHAPE, "the inner extents of %s%s and %s%s differ",
                       br_axes_phrase(&left->axes).text, left->is_transposed ? " transposed" : "",
                       br_axes_phrase(&right->axes).text,
                       right->is_transposed ? " transposed" : "");
    p->batch = batch_of(left);
    br_axes other_batch = batch_of(right);
    if (br_axes_broadcast(&p->batch, &other_batch) != BR_OK)
        return BR_FAIL(BR_ERROR_SHAPE, "the batches of %s and %s do not broadcast",
                       br_axes_phrase(&left->axes).text, br_axes_phrase(&right->axes).text);
    p->axes = p->batch;
    for (const factor *f = left; f <= right; f++)
        if (f->outer_axis >= 0)
            p->axes.extent[p->axes.rank++] = outer_extent(f);
    return BR_OK;
}

/* A batch of one broadcasts because gathers clamp. */
static void add_element(br_line *line, const product *p, int side) {
    const factor *f = &p->factors[side];
    int outer = side == LEFT ? p->batch.rank : p->axes.rank - 1;
    br_line_add(line, side == LEFT ? "a" : "b");
    for (int axis = 0; axis < f->axes.rank; axis++) {
        int position = axis == f->outer_axis ? outer : axis + p->batch.rank - batch_of(f).rank;
        br_line_add(line, "[%s]",
                    axis == f->depth_axis ? "k" : br_place_phrase(&p->axes, position).text);
    }
}

static br_array *multiply_by_kernel(const product *p) {
    bool is_logic = p->type == IR_BOOL;
    br_line loop = {""};
    br_line_add(&loop, "%s total = 0;\nfor (%s k = 0; k < depth; k++)\ntotal %s ",
                br_ir_type_size(p->type) < 4 ? "uint" : "T",
                br_element_name(br_index_type(p->depth)), is_logic ? "|=" : "+=");
    add_element(&loop, p, LEFT);
    br_line_add(&loop, is_logic ? " & " : " * ");
    add_element(&loop, p, RIGHT);
    br_line_add(&loop, ";");
    return br_array_map(&(br_map){BR_TERMS({"depth", br_array_index(p->depth, p->depth)},
                                           {"a", p->factors[LEFT].array, .use = BR_GATHERED},
                                           {"b", p->factors[RIGHT].array, .use = BR_GATHERED}),
                                  .common = p->type, .statements = loop.text, .expression = "total",
                                  .type = p->type, .axes = &p->axes});
}

/* One element would keep one thread busy. A sum uses them all, and is more accurate. */
static br_array *multiply_vectors(const product *p) {
    br_axes flat = br_flat_axes(p->depth);
    br_array *terms = br_array_mul(br_array_relabel(p->factors[LEFT].array, &flat),
                                   br_array_relabel(p->factors[RIGHT].array, &flat));
    br_array *total = br_array_sum(terms, BR_ALL_AXES);
    return br_array_relabel(br_array_convert(total, p->type), &p->axes);
}

static br_factor describe_factor(const product *p, const factor *f) {
    br_axes axes = batch_of(f);
    br_shape batch = br_axes_shape(&axes);
    int64_t size = outer_extent(f) * p->depth;
    return (br_factor){.is_transposed = f->is_transposed,
                       .steps = {batch.extent[0] > 1 ? size : 0,
                                 batch.extent[1] > 1 ? size * batch.extent[0] : 0}};
}

/* A library is quicker with one long batch than with many short ones. */
static void merge_batch_axes(br_product_job *job) {
    br_factor *left = &job->left, *right = &job->right;
    if (job->batch[0] == 1) {
        left->steps[0] = left->steps[1];
        right->steps[0] = right->steps[1];
    } else if (left->steps[1] != left->steps[0] * job->batch[0] ||
               right->steps[1] != right->steps[0] * job->batch[0]) {
        return;
    }
    job->batch[0] *= job->batch[1];
    job->batch[1] = 1;
}

static br_product_job describe_job(const product *p) {
    br_shape batch = br_axes_shape(&p->batch);
    br_product_job job = {.element_size = br_ir_type_size(p->type),
                          .rows = outer_extent(&p->factors[LEFT]),
                          .columns = outer_extent(&p->factors[RIGHT]),
                          .depth = p->depth,
                          .batch = {batch.extent[0], batch.extent[1]},
                          .left = describe_factor(p, &p->factors[LEFT]),
                          .right = describe_factor(p, &p->factors[RIGHT])};
    merge_batch_axes(&job);
    return job;
}

/* The result's stream is new, so nothing else has seen the value that this fills. */
static bool multiply_by_library(const product *p, br_stream *result) {
    br_product_call call = {describe_job(p), .name = br_array_operation() + strlen("br_")};
    pthread_mutex_lock(&result->context->lock);
    call.left = p->factors[LEFT].array->stream->contents.value;
    call.right = p->factors[RIGHT].array->stream->contents.value;
    call.result = result->contents.value;
    bool is_done = br_multiply_values(&result->context->graph, &call);
    pthread_mutex_unlock(&result->context->lock);
    return is_done;
}

static br_status prepare(br_array *a, br_array *b, const br_matmul_desc *desc, product *p) {
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_matmul_desc"));
    BR_TRY(read_factor(a, desc->transpose_a, LEFT, &p->factors[LEFT]));
    BR_TRY(read_factor(b, desc->transpose_b, RIGHT, &p->factors[RIGHT]));
    if (br_array_context(a) != br_array_context(b))
        return BR_FAIL(BR_ERROR_ARGUMENT, "the arrays belong to different contexts");
    BR_TRY(find_axes(p));
    p->type = br_promote(a->type, b->type);
    for (factor *f = p->factors; f < p->factors + 2; f++)
        if (f->array->type != p->type)
            BR_TRY(br_array_check(f->array = br_array_convert(f->array, p->type)));
    return BR_OK;
}

static br_array *multiply(br_array *a, br_array *b, const br_matmul_desc *desc) {
    product p;
    BR_ARRAY_TRY(prepare(a, b, desc, &p));
    br_array *zeros = br_array_create(br_array_context(a), p.type, &p.axes);
    if (br_array_check(zeros) != BR_OK || p.depth == 0 || br_axes_count(&p.axes) == 0)
        return zeros;
    if (br_axes_count(&p.axes) == 1)
        return multiply_vectors(&p);
    if (ir_is_float(p.type) && multiply_by_library(&p, zeros->stream))
        return zeros;
    return multiply_by_kernel(&p);
}

br_array *br_array_matmul(br_array *a, br_array *b) {
    return BR_OPERATION(multiply(a, b, &(br_matmul_desc){0}));
}

br_array *br_array_matmul_with(br_array *a, br_array *b, const br_matmul_desc *desc) {
    return BR_OPERATION(multiply(a, b, desc ? desc : &(br_matmul_desc){0}));
}
