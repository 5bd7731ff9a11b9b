/* operators.c: the calls that take an operator: scans, scatters and gathers. */
#include "api/operation.h"

typedef struct job job;

/* One of the calls. */
typedef struct form {
    const char *name;  /* as the language has it */
    unsigned builtins; /* a bit for each br_builtin_op that it takes */
    const char *builtin_names;
    br_status (*record)(job *j);
} form;

struct job {
    br_stream *target, *index, *source; /* a scan has no index */
    const br_op_desc *desc;
    const void *first;
    size_t first_size;
    br_operator op;
    br_operation *operation;
};

enum { ARITHMETIC = 1 << BR_OP_ADD | 1 << BR_OP_MUL | 1 << BR_OP_MIN | 1 << BR_OP_MAX };

static br_status check_kernel(const ir_kernel *kernel, const br_stream *source) {
    if (!kernel->is_reduction)
        return BR_FAIL(BR_ERROR_TYPE, "the operator '%s' is not a reduce function", kernel->name);
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        if (param->kind != IR_PARAM_INPUT && param->kind != IR_PARAM_ACCUMULATOR)
            return BR_FAIL(BR_ERROR_TYPE,
                           "the operator '%s' has the parameter '%s' besides its two operands",
                           kernel->name, param->name);
    }
    if (!br_same_layout(kernel->params->type, source->type))
        return BR_FAIL(BR_ERROR_TYPE, "the operator '%s' takes '%s', but %s holds '%s'",
                       kernel->name, kernel->params->type->name, br_stream_phrase(source).text,
                       source->type->name);
    return BR_OK;
}

static br_status find_operator(job *j, const form *called) {
    static const ir_op ops[BR_OP_INC + 1] = {
        [BR_OP_ADD] = IR_ADD, [BR_OP_MUL] = IR_MUL, [BR_OP_MIN] = IR_MIN, [BR_OP_MAX] = IR_MAX};
    unsigned builtin = j->desc->builtin;
    j->op = (br_operator){j->source->type, j->desc->kernel};
    if (!j->desc->kernel == !builtin)
        return BR_FAIL(BR_ERROR_ARGUMENT, "br_op_desc must have either a kernel or a builtin");
    if (j->desc->kernel)
        return check_kernel(j->desc->kernel->source, j->source);
    if (builtin >= BR_COUNTOF(ops) || !(called->builtins >> builtin & 1))
        return BR_FAIL(BR_ERROR_ARGUMENT, "the operator must be a reduce function, or %s",
                       called->builtin_names);
    if (builtin != BR_OP_ASSIGN && builtin != BR_OP_FETCH && !br_is_numeric(j->op.type) &&
        !br_is_fixed(j->op.type))
        return BR_FAIL(BR_ERROR_TYPE,
                       "the built-in operator takes numbers and vectors of them, but %s holds "
                       "'%s'; give a reduce function",
                       br_stream_phrase(j->source).text, j->source->type->name);
    j->op.op = ops[builtin];
    return BR_OK;
}

static br_status check_streams(const job *j) {
    br_context *context = j->target->context;
    if (j->source->context != context || (j->index && j->index->context != context))
        return BR_FAIL(BR_ERROR_ARGUMENT, "the streams belong to different contexts");
    if (!br_same_layout(j->target->type, j->source->type))
        return BR_FAIL(BR_ERROR_TYPE,
                       "the types differ: %s for the target holds '%s', but %s for the source "
                       "holds '%s'",
                       br_stream_phrase(j->target).text, j->target->type->name,
                       br_stream_phrase(j->source).text, j->source->type->name);
    BR_TRY(br_check_writable(j->target));
    BR_TRY(br_check_readable(j->source));
    return j->index ? br_check_readable(j->index) : BR_OK;
}

static const char *role_of(const job *j, br_stream *const *stream) {
    return stream == &j->target ? "target" : stream == &j->index ? "index" : "source";
}

/* `a` and `b` point into the job. */
static br_status refuse_shapes(const job *j, br_stream *const *a, br_stream *const *b) {
    return BR_FAIL(BR_ERROR_SHAPE,
                   "the shapes differ: %s for the %s is %s, but %s for the %s is %s",
                   br_stream_phrase(*a).text, role_of(j, a), br_shape_phrase(*a).text,
                   br_stream_phrase(*b).text, role_of(j, b), br_shape_phrase(*b).text);
}

static int64_t count_of(const br_stream *stream) {
    return br_shape_count(br_stream_shape(stream));
}

static br_status read_whole(const job *j, br_stream *stream, br_value **value) {
    return br_operation_read(j->operation, stream, br_stream_shape(stream), value);
}

static br_status record_scan(job *j) {
    br_recording *recording = &j->operation->recording;
    if (j->first && j->first_size != (size_t)j->op.type->size)
        return BR_FAIL(BR_ERROR_TYPE, "%s holds '%s' of %d bytes, but the first element has %zu",
                       br_stream_phrase(j->source).text, j->op.type->name, j->op.type->size,
                       j->first_size);
    if (count_of(j->target) != count_of(j->source))
        return refuse_shapes(j, &j->target, &j->source);
    if (count_of(j->source) == 0)
        return BR_OK;
    br_value *value;
    BR_TRY(read_whole(j, j->source, &value));
    BR_TRY(br_reshape(recording, j->op.type, &value, br_stream_shape(j->target)));
    BR_TRY(br_add_scan(recording, BR_MAIN_NODE, &j->op, j->first, &value));
    return br_operation_write(j->operation, j->target, value);
}

/* An index may leave out leading axes of extent 1. The old dialect also ignores components that
 * it has too many. */
static br_status read_indices(const job *j, const br_stream *indexed, br_indices *indices) {
    const ir_layout *type = j->index->type;
    int width = type->scalar_count, rank = indexed->contents.rank;
    bool is_lenient = j->op.kernel && j->op.kernel->source->is_brookgpu;
    if (!br_is_numeric(type) || width < br_shape_rank(br_stream_shape(indexed)) ||
        (width > rank && !is_lenient))
        return BR_FAIL(BR_ERROR_TYPE,
                       "%s for the index holds '%s', but %s is %s, and needs %d number%s for each "
                       "element",
                       br_stream_phrase(j->index).text, type->name, br_stream_phrase(indexed).text,
                       br_shape_phrase(indexed).text, rank, rank == 1 ? "" : "s");
    indices->type = br_ir_builtin_layout(type->signature);
    indices->rank = (int)br_min(width, rank);
    return read_whole(j, j->index, &indices->value);
}

/* For what reads source[index[p]] for each p of the target. */
static br_status begin_gather(const job *j, br_indices *indices, br_value **source) {
    if (!br_shape_equal(br_stream_shape(j->index), br_stream_shape(j->target)))
        return refuse_shapes(j, &j->index, &j->target);
    if (count_of(j->source) == 0 && count_of(j->target) > 0)
        return BR_FAIL(BR_ERROR_SHAPE, "it gathers from %s, which is empty",
                       br_stream_phrase(j->source).text);
    BR_TRY(read_indices(j, j->source, indices));
    return read_whole(j, j->source, source);
}

/* As BrookGPU shipped it, this folds source[index[p]] into target[p]. */
static br_status record_old_scatter(job *j) {
    br_indices indices;
    br_value *source, *target;
    BR_TRY(begin_gather(j, &indices, &source));
    if (count_of(j->target) == 0)
        return BR_OK;
    BR_TRY(read_whole(j, j->target, &target));
    BR_TRY(br_fetch(&j->operation->recording, BR_ADAPTER, j->op.type, &indices, &source));
    BR_TRY(br_fold_each(&j->operation->recording, &j->op, &target, source));
    return br_operation_write(j->operation, j->target, target);
}

static br_status record_scatter(job *j) {
    br_recording *recording = &j->operation->recording;
    const br_shape *shape = br_stream_shape(j->index);
    if (j->op.kernel && j->op.kernel->source->is_brookgpu)
        return record_old_scatter(j);
    if (!br_shape_equal(shape, br_stream_shape(j->source)) && count_of(j->source) != 1)
        return refuse_shapes(j, &j->index, &j->source);
    br_indices indices;
    br_value *source, *target;
    BR_TRY(read_indices(j, j->target, &indices));
    if (count_of(j->index) == 0 || count_of(j->target) == 0)
        return BR_OK;
    BR_TRY(read_whole(j, j->target, &target));
    BR_TRY(br_operation_read(j->operation, j->source, shape, &source));
    BR_TRY(j->desc->builtin == BR_OP_ASSIGN
               ? br_scatter_assign(recording, j->op.type, &target, &indices, source)
               : br_scatter(recording, &j->op, &target, &indices, source));
    return br_operation_write(j->operation, j->target, target);
}

static br_status record_gather(job *j) {
    br_recording *recording = &j->operation->recording;
    bool updates = j->desc->builtin != BR_OP_FETCH;
    if (updates)
        BR_TRY(br_check_writable(j->source));
    if (updates && br_streams_overlap(j->target, j->source))
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "%s is given as both the target and the source, and both are written",
                       br_stream_phrase(br_stream_owner(j->source)).text);
    br_indices indices;
    br_value *source, *fetched;
    BR_TRY(begin_gather(j, &indices, &source));
    if (count_of(j->target) == 0)
        return BR_OK;
    if (!updates) {
        BR_TRY(br_fetch(recording, BR_MAIN_NODE, j->op.type, &indices, &source));
        return br_operation_write(j->operation, j->target, source);
    }
    BR_TRY(br_fetch_and_update(recording, &j->op, &indices, &source, &fetched));
    BR_TRY(br_operation_write(j->operation, j->source, source));
    return br_operation_write(j->operation, j->target, fetched);
}

static br_status check_and_record(job *j, const form *called, ir_location site) {
    BR_TRY(check_streams(j));
    BR_TRY(find_operator(j, called));
    BR_TRY(br_operation_locate(j->operation, site, j->op.kernel));
    return called->record(j);
}

static br_status run_locked(job j, const form *called) {
    ir_location site = {j.desc->file, j.desc->line};
    br_operation operation;
    j.operation = &operation;
    br_operation_begin(&operation, j.target->context, called->name);
    br_status status = br_operation_end(&operation, check_and_record(&j, called, site));
    if (status == BR_OK) {
        j.target->context->graph.calls++;
        return BR_OK;
    }
    br_stream *streams[] = {j.source, j.target, j.index};
    for (size_t i = 0; i < BR_COUNTOF(streams) && streams[i] && status == BR_ERROR_SHAPE; i++)
        BR_TRY(br_stream_failure(streams[i]));
    return br_blame_call(status, called->name, site);
}

static br_status run(job j, const form *called) {
    BR_TRY(BR_CHECK_RESERVED(j.desc->reserved, "br_op_desc"));
    BR_RETURN_LOCKED(j.target->context, run_locked(j, called));
}

#define REQUIRE_OPERANDS()                                                                         \
    do {                                                                                           \
        BR_REQUIRE(target);                                                                        \
        BR_REQUIRE(source);                                                                        \
        BR_REQUIRE(op);                                                                            \
    } while (0)

br_status br_stream_scan(br_stream *target, br_stream *source, const br_op_desc *op) {
    static const form scan = {"streamScan", ARITHMETIC, "ADD, MUL, MIN or MAX", record_scan};
    REQUIRE_OPERANDS();
    return run((job){target, NULL, source, op}, &scan);
}

br_status br_stream_scan_exclusive(br_stream *target, br_stream *source, const br_op_desc *op,
                                   const void *first, size_t size) {
    static const form scan = {"streamScanExclusive", ARITHMETIC, "ADD, MUL, MIN or MAX",
                              record_scan};
    REQUIRE_OPERANDS();
    BR_REQUIRE(first);
    return run((job){target, NULL, source, op, first, size}, &scan);
}

br_status br_stream_scatter(br_stream *target, br_stream *index, br_stream *source,
                            const br_op_desc *op) {
    static const form scatter = {"streamScatterOp", ARITHMETIC | 1 << BR_OP_ASSIGN,
                                 "ASSIGN, ADD, MUL, MIN or MAX", record_scatter};
    REQUIRE_OPERANDS();
    BR_REQUIRE(index);
    return run((job){target, index, source, op}, &scatter);
}

br_status br_stream_gather(br_stream *target, br_stream *index, br_stream *source,
                           const br_op_desc *op) {
    static const form gather = {"streamGatherOp", 1 << BR_OP_FETCH | 1 << BR_OP_INC, "FETCH or INC",
                                record_gather};
    REQUIRE_OPERANDS();
    BR_REQUIRE(index);
    return run((job){target, index, source, op}, &gather);
}
