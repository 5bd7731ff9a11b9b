/* block.c: a block kernel as a schedule. For a GPU it nearly is one. For a CPU the block is cut
 * into gangs of SIMD lanes, pointers become integers, and a gang that needs to is a warp. */
#include "ir/grid_limits.h"
#include "ir/summary.h"
#include "lower/schedules.h"
#include "lower/waiting.h"

enum { USUAL_THREADS = 256 };

typedef struct block_lowering {
    br_lowering l;
    const ir_kernel *kernel;
    const uint32_t *threads;
    bool is_cpu, is_printing;
    bool has_warp_operation, has_volatile, waits;
    int lanes;
    ir_inst *thread_idx[3];
    BR_LIST(const ir_inst *) shared; /* pointers that are known to be into shared memory */
} block_lowering;

static ir_inst *argument(block_lowering *k, br_scalar_kind kind, int item, ir_type type,
                         const char *name) {
    return br_scalar_argument(&k->l, (br_scalar_source){.kind = kind, .item = item}, type, name,
                              "");
}

static ir_inst *parameter(block_lowering *k, const ir_inst *inst) {
    const ir_param *param = &k->kernel->params[inst->field.param];
    br_scalar_source source = {BR_SCALAR_CONSTANT, 0, inst->field.param, inst->field.scalar};
    ir_inst *value = br_scalar_argument(&k->l, source, inst->type, param->name,
                                        param->type->scalars[inst->field.scalar].path);
    k->l.schedule->program.scalars.items[value->slot].is_restrict = param->is_restrict;
    return value;
}

/* A GPU reads constant memory fastest from a copy that the program declares itself. */
static ir_inst *symbol(block_lowering *k, const ir_inst *inst) {
    ir_program *program = &k->l.schedule->program;
    const ir_symbol *named_symbol = &k->kernel->symbols[inst->slot];
    if (k->is_cpu || k->l.target->is_portable || !named_symbol->is_constant)
        return argument(k, BR_SCALAR_SYMBOL, inst->slot, inst->type, named_symbol->name);
    size_t known = 0;
    while (known < program->constants.count && program->constants.items[known] != inst->slot)
        known++;
    if (known == program->constants.count)
        BR_PUSH(k->l.arena, &program->constants, inst->slot);
    return br_ir_emit(&k->l.b, inst);
}

static ir_inst *bind_for_gpu(ir_builder *b, const ir_inst *inst, void *data) {
    return inst->op == IR_PARAM    ? parameter(data, inst)
           : inst->op == IR_SYMBOL ? symbol(data, inst)
                                   : br_ir_emit(b, inst);
}

static ir_inst *block_extent(block_lowering *k, int axis) {
    return k->threads[axis] ? br_ir_int(&k->l.b, IR_U32, k->threads[axis])
                            : argument(k, BR_SCALAR_GRID_THREADS, axis, IR_U32, "threads");
}

static ir_inst *grid_value(block_lowering *k, int slot) {
    br_lowering *l = &k->l;
    int axis = slot % 3;
    if (slot - axis == IR_THREAD_IDX)
        return k->thread_idx[axis];
    if (slot - axis == IR_BLOCK_DIM)
        return block_extent(k, axis);
    ir_inst *extent = argument(k, BR_SCALAR_GRID_BLOCKS, axis, IR_U32, "blocks");
    if (slot - axis == IR_GRID_DIM)
        return extent;
    ir_inst *rest = br_ir_convert(&l->b, IR_U32, block_id(l));
    for (int faster = 0; faster < axis; faster++)
        rest = op2(l, IR_DIV, rest, argument(k, BR_SCALAR_GRID_BLOCKS, faster, IR_U32, "blocks"));
    return op2(l, IR_REM, rest, extent);
}

static bool is_shared(const block_lowering *k, const ir_inst *pointer) {
    for (size_t i = 0; i < k->shared.count; i++)
        if (k->shared.items[i] == pointer)
            return true;
    return false;
}

/* Each lane's copy of a raw private array follows the last lane's. */
static int lane_bytes(int size) {
    return size <= 8 ? (int)br_round_up(size, 4) : (int)br_round_up(size, 16);
}

static ir_inst *address(block_lowering *k, const ir_inst *inst) {
    br_lowering *l = &k->l;
    ir_inst *start = br_ir_emit(&l->b, inst);
    const ir_array *array = &inst->ref->array;
    if (array->space == IR_SHARED || array->space == IR_DYNAMIC)
        BR_PUSH(l->arena, &k->shared, start);
    if (array->space != IR_PRIVATE)
        return start;
    return op2(
        l, IR_ADD, start,
        op_int(l, IR_MUL, br_ir_convert(&l->b, IR_U64, thread_id(l)), array->count / k->lanes));
}

static ir_inst *offset(block_lowering *k, const ir_inst *inst) {
    br_lowering *l = &k->l;
    ir_inst *bytes =
        op_int(l, IR_MUL, br_ir_convert(&l->b, IR_I64, inst->args[1]), inst->access.stride);
    ir_inst *moved = op_int(l, IR_ADD, op2(l, IR_ADD, inst->args[0], bytes), inst->access.offset);
    if (is_shared(k, inst->args[0]))
        BR_PUSH(l->arena, &k->shared, moved);
    return moved;
}

/* A lane that would read outside its group of `width` lanes keeps its own value, except that an
 * exclusive or may reach into an earlier group. */
static ir_inst *shuffle(block_lowering *k, const ir_inst *inst) {
    br_lowering *l = &k->l;
    ir_inst *lane = thread_id(l), *operand = op_int(l, IR_AND, inst->args[2], BR_WARP - 1);
    ir_inst *within = op_int(l, IR_AND, op_int(l, IR_SUB, inst->args[3], 1), BR_WARP - 1);
    ir_inst *last = op2(l, IR_OR, lane, within), *first = op2(l, IR_SUB, last, within);
    ir_inst *source = inst->slot == IR_FROM_LANE
                          ? op2(l, IR_ADD, first, op2(l, IR_AND, operand, within))
                          : op2(l,
                                inst->slot == IR_FROM_XOR     ? IR_XOR
                                : inst->slot == IR_FROM_ABOVE ? IR_ADD
                                                              : IR_SUB,
                                lane, operand);
    ir_inst *exists =
        inst->slot == IR_FROM_BELOW ? op2(l, IR_LE, first, source) : op2(l, IR_LE, source, last);
    ir_inst *values = br_ir_array(
        &l->b, "lanes", (ir_array){.space = IR_SHARED, .element = inst->type, .count = BR_WARP});
    br_ir_array_set(&l->b, values, lane, inst->args[1]);
    return br_ir_array_get(&l->b, values, br_ir_ternary(&l->b, IR_SELECT, exists, source, lane));
}

static void print_argument(block_lowering *k, ir_inst *value) {
    ir_builder *b = &k->l.b;
    value = br_ir_type_size(value->type) == 8
                ? br_ir_bitcast(b, IR_U64, value)
                : br_ir_convert(b, IR_U64, br_ir_bitcast(b, IR_U32, value));
    br_ir_emit(b, &(ir_inst){.op = IR_PRINT_ARG, .arg_count = 1, .args = {value}});
}

/* On a CPU the first two arguments are the function that prints and its device. */
static void print(block_lowering *k, const ir_inst *inst) {
    if (!k->is_printing) {
        print_argument(k, argument(k, BR_SCALAR_PRINT, 0, IR_U64, "print"));
        print_argument(k, argument(k, BR_SCALAR_DEVICE, 0, IR_U64, "device"));
    }
    k->is_printing = inst->op == IR_PRINT_ARG;
    if (k->is_printing)
        print_argument(k, inst->args[0]);
    else
        br_ir_emit(&k->l.b, inst);
}

static ir_type without_pointer(ir_type type) {
    return type == IR_PTR ? IR_U64 : type;
}

static ir_inst *bind_for_cpu(ir_builder *b, const ir_inst *inst, void *data) {
    block_lowering *k = data;
    ir_inst model = *inst;
    model.type = without_pointer(inst->type);
    switch (inst->op) {
    case IR_PARAM: return parameter(k, &model);
    case IR_SYMBOL: return symbol(k, &model);
    case IR_GRID: return grid_value(k, inst->slot);
    case IR_ADDRESS: return address(k, &model);
    case IR_OFFSET: return offset(k, inst);
    case IR_SHUFFLE: return shuffle(k, inst);
    case IR_SYNC_WARP: return NULL;
    case IR_PRINT_ARG:
    case IR_PRINT: print(k, inst); return NULL;
    case IR_ACTIVE:
        model = (ir_inst){.op = IR_BALLOT,
                          .type = IR_U32,
                          .arg_count = 2,
                          .args = {br_ir_int(b, IR_U32, UINT32_MAX), br_ir_int(b, IR_BOOL, true)}};
        break;
    case IR_ARRAY:
        model.array.element = without_pointer(inst->array.element);
        if (inst->array.space == IR_PRIVATE && inst->array.element == IR_U8)
            model.array.count = lane_bytes(inst->array.count) * k->lanes;
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        model.access.memory = without_pointer(inst->access.memory);
        model.access.is_exclusive = inst->op == IR_ATOMIC && is_shared(k, inst->ref);
        break;
    default: break;
    }
    return br_ir_emit(b, &model);
}

static void survey(ir_inst *inst, void *data) {
    block_lowering *k = data;
    k->has_volatile |= (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->access.is_volatile;
    k->has_warp_operation |= inst->op >= IR_SHUFFLE && inst->op <= IR_SYNC_WARP;
}

static void set_thread_idx(block_lowering *k, ir_inst *x, ir_inst *row) {
    k->thread_idx[0] = named("thread.x", x);
    k->thread_idx[1] = named("thread.y", op2(&k->l, IR_REM, row, block_extent(k, 1)));
    k->thread_idx[2] = named("thread.z", op2(&k->l, IR_DIV, row, block_extent(k, 1)));
}

/* Lanes in step would wait for each other for ever, so each thread runs alone. */
static ir_inst *place_single_threads(block_lowering *k, ir_function *function) {
    br_lowering *l = &k->l;
    k->lanes = function->threads = br_simd_lanes(l->target->simd);
    function->gangs = (int)(k->threads[0] * k->threads[1] * k->threads[2]);
    ir_inst *thread = br_ir_leaf(&l->b, IR_GANG_ID, IR_U32, 0),
            *x = op_int(l, IR_REM, thread, k->threads[0]);
    set_thread_idx(k, x, op_int(l, IR_DIV, thread, k->threads[0]));
    return op_int(l, IR_LT, thread_id(l), 1);
}

/* There are gangs for the largest block, and those past this one's end return at once. */
static ir_inst *place_in_any_block(block_lowering *k, ir_function *function, bool needs_warps) {
    br_lowering *l = &k->l;
    bool is_alone = k->waits && !k->has_warp_operation;
    k->lanes = function->threads =
        needs_warps && !is_alone ? BR_WARP : br_simd_lanes(l->target->simd);
    int each = is_alone ? 1 : k->lanes;
    function->gangs = (int)br_ceil_div(
        k->kernel->max_threads ? k->kernel->max_threads : BR_MAX_BLOCK_THREADS, each);
    ir_inst *width = block_extent(k, 0);
    ir_inst *count = op2(l, IR_MUL, width, op2(l, IR_MUL, block_extent(k, 1), block_extent(k, 2)));
    ir_inst *first = op_int(l, IR_MUL, br_ir_leaf(&l->b, IR_GANG_ID, IR_U32, 0), each);
    br_ir_if(&l->b, op2(l, IR_LT, first, count));
    ir_inst *thread = is_alone ? first : op2(l, IR_ADD, first, thread_id(l));
    ir_inst *row = op2(l, IR_DIV, thread, width);
    set_thread_idx(k, op2(l, IR_SUB, thread, op2(l, IR_MUL, row, width)), row);
    return is_alone ? op_int(l, IR_LT, thread_id(l), 1) : op2(l, IR_LT, thread, count);
}

/* Where it can, a gang lies within one row of the block: then x counts up across its lanes, y and
 * z are uniform, and most accesses are whole vectors or single values. Returns which lanes exist.
 */
static ir_inst *place_gangs(block_lowering *k, ir_function *function) {
    br_lowering *l = &k->l;
    br_ir_visit(&k->kernel->function.body, survey, k);
    /* Old code leans on volatile, and on a warp's lanes moving in step. */
    bool needs_warps = k->has_warp_operation || k->has_volatile;
    if (k->threads[0] == 0)
        return place_in_any_block(k, function, needs_warps);
    if (k->waits && !k->has_warp_operation)
        return place_single_threads(k, function);
    int native = br_simd_lanes(l->target->simd);
    int width = (int)k->threads[0], rows = (int)(k->threads[1] * k->threads[2]);
    bool by_rows = rows == 1 || (needs_warps ? width % BR_WARP == 0 : 2 * width >= native);
    bool is_narrow = by_rows && br_round_up(width, native) < br_round_up(width, 2 * native) &&
                     width < 8 * native;
    k->lanes = function->threads = needs_warps ? BR_WARP : is_narrow ? native : 2 * native;
    int span = by_rows ? width : width * rows, gangs = (int)br_ceil_div(span, k->lanes);
    function->gangs = by_rows ? gangs * rows : gangs;

    ir_inst *gang = br_ir_leaf(&l->b, IR_GANG_ID, IR_U32, 0);
    ir_inst *along =
        op2(l, IR_ADD, op_int(l, IR_MUL, op_int(l, IR_REM, gang, gangs), k->lanes), thread_id(l));
    ir_inst *x = by_rows ? along : op_int(l, IR_REM, along, width);
    set_thread_idx(k, x,
                   by_rows ? op_int(l, IR_DIV, gang, gangs) : op_int(l, IR_DIV, along, width));
    return span % k->lanes == 0 ? br_ir_int(&l->b, IR_BOOL, true) : op_int(l, IR_LT, along, span);
}

br_status br_lower_block_kernel(br_arena *arena, const br_target *target, const ir_kernel *kernel,
                                const uint32_t threads[3], bool fast_math, br_schedule *schedule) {
    *schedule = (br_schedule){
        .program = {.entry_count = 1, .fast_math = fast_math, .block_kernel = kernel}};
    ir_function *function = &schedule->program.entries[0];
    function->name = br_entry_name(arena, "run_", kernel->name);
    block_lowering k = {.l = {.arena = arena,
                              .target = target,
                              .schedule = schedule,
                              .index = IR_I32,
                              .b = br_ir_builder(arena, function)},
                        .kernel = kernel,
                        .threads = threads,
                        .is_cpu = target->kind == BR_TARGET_CPU};
    if (k.is_cpu) {
        k.l.maps = br_ir_summarise(arena, kernel);
        uint32_t count = threads[0] ? threads[0] * threads[1] * threads[2] : USUAL_THREADS;
        schedule->tiling.task = br_max(br_cpu_task(&k.l) / count, 1);

        ir_function body = kernel->function;
        k.waits = br_yield_while_waiting(arena, &body);
        br_ir_if(&k.l.b, place_gangs(&k, function));
        br_ir_rewrite(&k.l.b, &body, bind_for_cpu, &k);
    } else {
        function->threads = kernel->max_threads;
        br_ir_rewrite(&k.l.b, &kernel->function, bind_for_gpu, &k);
    }
    return br_finish_program(arena, target, &schedule->program);
}
