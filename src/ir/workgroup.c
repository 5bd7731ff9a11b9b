#include "ir/workgroup.h"

#include "ir/walk.h"

/* Both layouts are a pointer or a count, and then a shape. */
enum { HEAD, FIRST_EXTENT, SCALAR_COUNT = FIRST_EXTENT + BR_MAX_RANK };
#define EXTENTS                                                                                    \
    {IR_I64, 8, ".width"}, {IR_I64, 16, ".height"}, {IR_I64, 24, ".depth"}, {                      \
        IR_I64, 32, ".layers"                                                                      \
    }

static const ir_scalar stream_scalars[SCALAR_COUNT] = {{IR_PTR, 0, ""}, EXTENTS};
static const ir_scalar range_scalars[SCALAR_COUNT] = {{IR_I64, 0, ".count"}, EXTENTS};
static const ir_layout stream_layout = {"stream", "stream",     sizeof(ir_workgroup_stream),
                                        8,        SCALAR_COUNT, stream_scalars};
static const ir_layout range_layout = {"range", "range",      sizeof(ir_workgroup_range),
                                       8,       SCALAR_COUNT, range_scalars};

typedef struct conversion {
    ir_builder b;
    const ir_kernel *kernel;
    ir_inst *thread, *ordinal, *is_real, *last, *position[BR_MAX_RANK];
} conversion;

/* The slowest axis has no end, so that the extra threads count on along it. */
ir_workgroup_range br_ir_workgroup_range(const br_shape *shape) {
    ir_workgroup_range range = {br_shape_count(shape), *shape};
    range.shape.extent[br_shape_rank(shape) - 1] = INT64_MAX / 2;
    return range;
}

static ir_inst *argument(conversion *c, int param, int scalar) {
    bool is_pointer = scalar == HEAD && param < c->kernel->param_count;
    return br_ir_emit(
        &c->b,
        &(ir_inst){.op = IR_PARAM, .type = is_pointer ? IR_PTR : IR_I64, .field = {param, scalar}});
}

static ir_inst *range(conversion *c, int scalar) {
    return argument(c, c->kernel->param_count, scalar);
}

static void take_apart(conversion *c, ir_inst *ordinal, ir_inst *position[BR_MAX_RANK]) {
    for (int axis = 0; axis < BR_MAX_RANK - 1; axis++) {
        position[axis] = br_ir_binary(&c->b, IR_REM, ordinal, range(c, FIRST_EXTENT + axis));
        ordinal = br_ir_binary(&c->b, IR_DIV, ordinal, range(c, FIRST_EXTENT + axis));
    }
    position[BR_MAX_RANK - 1] = ordinal;
}

/* Each thread divides only in a group that reaches into another row. */
static void find_position(conversion *c, ir_inst *first) {
    static const char *const names[BR_MAX_RANK] = {"x", "y", "z", "w"};
    ir_builder *b = &c->b;
    ir_inst *position[BR_MAX_RANK], *variables[BR_MAX_RANK];
    take_apart(c, first, position);
    ir_inst *end = br_ir_with_int(b, IR_ADD, position[0], c->kernel->group_size);
    position[0] = br_ir_binary(b, IR_ADD, position[0], br_ir_convert(b, IR_I64, c->thread));
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        variables[axis] = br_ir_var(b, names[axis], position[axis]);
    br_ir_if(b, br_ir_binary(b, IR_LT, range(c, FIRST_EXTENT), end));
    take_apart(c, c->ordinal, position);
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        br_ir_set(b, variables[axis], position[axis]);
    br_ir_end(b);
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        c->position[axis] = br_ir_get(b, variables[axis]);
}

static void place_thread(conversion *c) {
    ir_builder *b = &c->b;
    ir_inst *group = br_ir_convert(b, IR_I64, br_ir_leaf(b, IR_GRID, IR_U32, IR_BLOCK_IDX));
    ir_inst *first = br_ir_with_int(b, IR_MUL, group, c->kernel->group_size);
    c->thread = br_ir_convert(b, IR_I32, br_ir_leaf(b, IR_GRID, IR_U32, IR_THREAD_IDX));
    c->ordinal = br_ir_binary(b, IR_ADD, first, br_ir_convert(b, IR_I64, c->thread));
    c->last = br_ir_with_int(b, IR_SUB, range(c, HEAD), 1);
    c->is_real = br_ir_binary(b, IR_LE, c->ordinal, c->last);
    find_position(c, first);
}

static ir_access access_of(const conversion *c, ir_field field) {
    const ir_layout *type = c->kernel->params[field.param].type;
    const ir_scalar *scalar = &type->scalars[field.scalar];
    return (ir_access){.memory = scalar->memory == IR_BOOL ? IR_U8 : scalar->memory,
                       .stride = type->size,
                       .offset = scalar->offset};
}

static ir_inst *load(conversion *c, const ir_inst *inst, ir_inst *index) {
    ir_inst *elements = argument(c, inst->field.param, HEAD);
    return br_ir_convert(&c->b, inst->type,
                         br_ir_load(&c->b, elements, index, access_of(c, inst->field)));
}

static ir_inst *input(conversion *c, const ir_inst *inst) {
    ir_inst *value = load(c, inst, br_ir_binary(&c->b, IR_MIN, c->ordinal, c->last));
    return br_ir_ternary(&c->b, IR_SELECT, c->is_real, value, br_ir_int(&c->b, inst->type, 0));
}

/* The row-major index that a GATHER clamps to, or that of a LOCATE. */
static ir_inst *element_index(conversion *c, const ir_inst *inst) {
    ir_builder *b = &c->b;
    ir_inst *index = br_ir_int(b, IR_I64, 0), *is_inside = br_ir_int(b, IR_BOOL, true);
    for (int axis = inst->arg_count - 1; axis >= 0; axis--) {
        ir_inst *extent = argument(c, inst->field.param, FIRST_EXTENT + axis), *along;
        if (inst->op == IR_GATHER) {
            along = br_ir_clamp_index(b, inst->args[axis], extent);
        } else {
            along = br_ir_convert(b, IR_I64, inst->args[axis]);
            ir_inst *fits = br_ir_binary(b, IR_LT, br_ir_convert(b, IR_U64, along),
                                         br_ir_convert(b, IR_U64, extent));
            is_inside = br_ir_binary(b, IR_AND, is_inside, fits);
        }
        index = br_ir_binary(b, IR_ADD, br_ir_binary(b, IR_MUL, index, extent), along);
    }
    return br_ir_ternary(b, IR_SELECT, is_inside, index, br_ir_int(b, IR_I64, -1));
}

static void scatter(conversion *c, const ir_inst *inst) {
    ir_builder *b = &c->b;
    ir_access access = access_of(c, inst->field);
    ir_inst *index = inst->args[0];
    ir_inst *is_inside = br_ir_binary(b, IR_LE, br_ir_int(b, IR_I64, 0), index);
    br_ir_if(b, br_ir_binary(b, IR_AND, c->is_real, is_inside));
    br_ir_store(b, argument(c, inst->field.param, HEAD), index,
                br_ir_convert(b, ir_value_type(access.memory), inst->args[1]), access);
    br_ir_end(b);
}

/* Shared arrays stand outside all control, so every thread comes to this barrier. */
static void zero_shared(conversion *c, ir_inst *array) {
    ir_builder *b = &c->b;
    ir_type unit = array->array.count % 4 == 0 ? IR_I32 : IR_U8;
    int size = br_ir_type_size(unit);
    ir_inst *start = br_ir_emit(b, &(ir_inst){.op = IR_ADDRESS, .type = IR_PTR, .ref = array});
    ir_for loop = br_ir_for(b, "unit", c->thread, br_ir_int(b, IR_I32, array->array.count / size));
    br_ir_store(b, start, loop.index, br_ir_int(b, IR_I32, 0),
                (ir_access){.memory = unit, .stride = size});
    br_ir_end_for(b, loop, c->kernel->group_size);
    br_ir_emit(b, &(ir_inst){.op = IR_BARRIER});
}

static ir_inst *bind(ir_builder *b, const ir_inst *inst, void *data) {
    conversion *c = data;
    switch (inst->op) {
    case IR_POSITION: return c->position[inst->slot];
    case IR_INPUT_POSITION: return c->position[inst->field.scalar];
    case IR_ORDINAL: return c->ordinal;
    case IR_GATHER: return load(c, inst, element_index(c, inst));
    case IR_LOCATE: return element_index(c, inst);
    case IR_SCATTER: scatter(c, inst); return NULL;
    default: break;
    }
    if (inst->op == IR_PARAM && c->kernel->params[inst->field.param].kind == IR_PARAM_INPUT)
        return input(c, inst);
    ir_inst *copy = br_ir_emit(b, inst);
    if (inst->op == IR_ARRAY && inst->array.space == IR_SHARED)
        zero_shared(c, copy);
    return copy;
}

static const ir_param *block_params(br_arena *arena, const ir_kernel *kernel) {
    ir_param *params = BR_NEW(arena, ir_param, kernel->param_count + 1);
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *own = &kernel->params[i];
        params[i] = (ir_param){.name = own->name,
                               .kind = IR_PARAM_CONSTANT,
                               .type = own->kind == IR_PARAM_CONSTANT ? own->type : &stream_layout};
    }
    params[kernel->param_count] =
        (ir_param){.name = "range", .kind = IR_PARAM_CONSTANT, .type = &range_layout};
    return params;
}

const ir_kernel *br_ir_workgroup_as_block(br_arena *arena, const ir_kernel *kernel) {
    ir_kernel *block = BR_NEW(arena, ir_kernel, 1);
    *block = (ir_kernel){.name = kernel->name,
                         .location = kernel->location,
                         .group_size = kernel->group_size,
                         .param_count = kernel->param_count + 1,
                         .params = block_params(arena, kernel),
                         .function = {.name = kernel->function.name},
                         .is_block = true,
                         .max_threads = kernel->group_size,
                         .shared_bytes = kernel->shared_bytes};
    conversion c = {.b = br_ir_builder(arena, &block->function), .kernel = kernel};
    c.b.location = kernel->location;
    place_thread(&c);
    br_ir_rewrite(&c.b, &kernel->function, bind, &c);
    return block;
}
