/* check_block.c: the names that block kernels get without declaring them, and the choice among
 * functions that share a name. */
#include "front/builtins.h"
#include "front/check.h"

#include <string.h>

enum { WARP_SIZE = 32 };

ast_expr *br_check_block_name(br_parser *p, const br_token *at) {
    static const char *const grid_names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (int i = 0; i < 4; i++) {
        if (br_token_is(at, grid_names[i])) {
            ast_expr *expr = br_new_expr(p, EXPR_GRID, at, br_number_type(IR_U32, 3), 0);
            expr->grid = (ir_grid_value)(IR_THREAD_IDX + 3 * i);
            return expr;
        }
    }
    if (br_token_is(at, "NULL") || br_token_is(at, "nullptr"))
        return br_null_pointer(p, at);
    return br_token_is(at, "warpSize") ? br_constant(p, at, IR_I32, WARP_SIZE) : NULL;
}

ast_expr *br_reject_device_launch(br_parser *p, const br_token *at) {
    return br_reject_feature(p, at, "launches from the device",
                             "launch it from the host, or make it a __device__ function");
}

/* Atomic functions */

enum {
    TAKES_INTEGERS = 1 << IR_I32 | 1 << IR_U32 | 1 << IR_I64 | 1 << IR_U64,
    TAKES_NUMBERS = TAKES_INTEGERS | 1 << IR_F32 | 1 << IR_F64
};

typedef struct atomic_function {
    const char *name;
    ir_atomic atomic;
    unsigned takes;
} atomic_function;

/* The forms for one block and for the whole system are the plain one. */
static const atomic_function *find_atomic(const char *name) {
    static const atomic_function atomics[] = {{"atomicAdd", IR_ATOMIC_ADD, TAKES_NUMBERS},
                                              {"atomicSub", IR_ATOMIC_ADD, TAKES_INTEGERS},
                                              {"atomicExch", IR_ATOMIC_EXCHANGE, TAKES_NUMBERS},
                                              {"atomicMin", IR_ATOMIC_MIN, TAKES_INTEGERS},
                                              {"atomicMax", IR_ATOMIC_MAX, TAKES_INTEGERS},
                                              {"atomicAnd", IR_ATOMIC_AND, TAKES_INTEGERS},
                                              {"atomicOr", IR_ATOMIC_OR, TAKES_INTEGERS},
                                              {"atomicXor", IR_ATOMIC_XOR, TAKES_INTEGERS},
                                              {"atomicCAS", IR_ATOMIC_CAS, TAKES_INTEGERS},
                                              {"atomicInc", IR_ATOMIC_INC, 1 << IR_U32},
                                              {"atomicDec", IR_ATOMIC_DEC, 1 << IR_U32}};
    for (size_t i = 0; i < BR_COUNTOF(atomics); i++) {
        size_t length = strlen(atomics[i].name);
        if (strncmp(name, atomics[i].name, length) == 0 &&
            (!name[length] || br_is_listed(name + length, "_block _system")))
            return &atomics[i];
    }
    return NULL;
}

static bool check_atomic_target(br_parser *p, const br_token *at, const atomic_function *function,
                                const ast_expr *pointer) {
    const ast_type *type = pointer->type;
    if (is_bad(pointer))
        return false;
    if (type_is_pointer(type) && type_is_scalar(type->element) &&
        function->takes >> type->element->scalar & 1 && !(type->qualifiers & QUALIFIER_CONST))
        return true;
    br_reject(p, pointer->at, "'%s' cannot work on a '%s'", br_spelling(p, at), type->name);
    if (!type_is_pointer(type))
        BR_HINT(p, "its first argument is an address, as in &total");
    else if (!(type->qualifiers & QUALIFIER_CONST))
        BR_HINT(p, "it takes a pointer to %s",
                function->takes == TAKES_NUMBERS ? "an integer or a floating number of 4 or 8 bytes"
                : function->takes == TAKES_INTEGERS ? "an integer of 4 or 8 bytes"
                                                    : "an unsigned int");
    return false;
}

static ast_expr *check_atomic(br_parser *p, const br_token *at, expr_list args) {
    const atomic_function *function = find_atomic(br_spelling(p, at));
    if (!br_check_argument_count(p, at, function->atomic == IR_ATOMIC_CAS ? 3 : 2, args.count))
        return br_bad_expr(p, at);
    args.items[0] = br_decay(p, args.items[0]);
    if (!check_atomic_target(p, at, function, args.items[0]))
        return br_bad_expr(p, at);
    const ast_type *type = args.items[0]->type->element;
    for (size_t i = 1; i < args.count; i++)
        args.items[i] = br_convert(p, args.items[i], type);
    ast_expr *expr = br_with_operands(p, EXPR_ATOMIC, at, type, args);
    expr->atomic = function->atomic;
    expr->op = strcmp(function->name, "atomicSub") == 0 ? IR_SUB : IR_ADD;
    return expr;
}

/* Other functions that no signature of a builtin can describe */

static const ast_type *made_type(const char *name) {
    const ast_type *type = strncmp(name, "make_", 5) == 0 ? br_builtin_type(name + 5) : NULL;
    return type && type_is_vector(type) ? type : NULL;
}

static ast_expr *check_make(br_parser *p, const br_token *at, expr_list args) {
    const ast_type *type = made_type(br_spelling(p, at));
    if (!br_check_argument_count(p, at, (size_t)type->count, args.count))
        return br_bad_expr(p, at);
    return br_check_constructor(p, at, type, args);
}

static ast_expr *check_cached_load(br_parser *p, const br_token *at, expr_list args) {
    if (!br_check_argument_count(p, at, 1, args.count))
        return br_bad_expr(p, at);
    ast_expr *value = br_check_dereference(p, at, args.items[0]);
    return br_check_cast(p, at, value->type, value);
}

static ast_expr *check_counting_barrier(br_parser *p, const br_token *at, expr_list args) {
    if (!br_check_argument_count(p, at, 1, args.count))
        return br_bad_expr(p, at);
    const ast_type *integer = br_number_type(IR_I32, 1);
    args.items[0] = br_convert(p, args.items[0], integer);
    ast_expr *expr = br_with_operands(p, EXPR_BARRIER_COUNT, at, integer, args);
    expr->op = br_token_is(at, "__syncthreads_and")  ? IR_AND
               : br_token_is(at, "__syncthreads_or") ? IR_OR
                                                     : IR_ADD;
    return expr;
}

/* The widest step, of at most `most` bytes, that the pointer's type promises to be aligned. */
static uint64_t aligned_step(const ast_expr *pointer, uint64_t most) {
    const ast_type *type = pointer->type;
    return (uint64_t)br_min((int64_t)most,
                            type_is_pointer(type) ? br_max(type->element->alignment, 1) : 1);
}

/* The largest of 8, 4, 2 and 1 that is known to divide a size, such as `n * sizeof(float)`. */
static uint64_t size_step(const ast_expr *size) {
    bool is_product = size->kind == EXPR_BINARY && size->op == IR_MUL;
    uint64_t bits = 8;
    if (size->is_constant)
        bits |= size->bits;
    else if (is_product && (size->operands[0]->is_constant || size->operands[1]->is_constant))
        bits |= size->operands[size->operands[1]->is_constant]->bits;
    else
        bits = 1;
    return bits & -bits;
}

static ast_expr *check_fill(br_parser *p, const br_token *at, expr_list args) {
    if (!br_check_argument_count(p, at, 3, args.count))
        return br_bad_expr(p, at);
    bool copies = br_token_is(at, "memcpy");
    const ast_type *types[] = {br_pointer_type(p->arena, &br_void_type, 0),
                               copies ? br_pointer_type(p->arena, &br_void_type, QUALIFIER_CONST)
                                      : br_number_type(IR_U8, 1),
                               br_number_type(IR_U64, 1)};
    args.items[2] = br_convert(p, args.items[2], types[2]);
    uint64_t step = size_step(args.items[2]);
    for (int i = 0; i < 2; i++) {
        ast_expr *arg = br_decay(p, args.items[i]);
        step = type_is_pointer(types[i]) ? aligned_step(arg, step) : step;
        args.items[i] = br_convert(p, arg, types[i]);
    }
    ast_expr *expr = br_with_operands(p, EXPR_FILL, at, types[0], args);
    expr->bits = step;
    return expr;
}

typedef ast_expr *call_checker(br_parser *p, const br_token *at, expr_list args);

static call_checker *find_checker(const char *name) {
    if (find_atomic(name))
        return check_atomic;
    if (made_type(name))
        return check_make;
    if (br_is_listed(name, "__ldg __ldca __ldcg __ldcs"))
        return check_cached_load;
    if (br_is_listed(name, "__syncthreads_count __syncthreads_and __syncthreads_or"))
        return check_counting_barrier;
    if (br_is_listed(name, "memcpy memset"))
        return check_fill;
    return strcmp(name, "printf") == 0 ? br_check_print : NULL;
}

/* A .cu file has none of the builtins that are Brook's alone. */
static const builtin *find_builtin(const br_parser *p, const char *name, bool *as_float) {
    *as_float = false;
    const builtin *function = br_find_cuda_builtin(name);
    if (function)
        return function;
    function = br_find_builtin(name, as_float);
    bool is_in_cuda = function && (br_is_math_builtin(function) ||
                                   br_is_listed(name, "abs labs llabs min max __builtin_*"));
    return is_in_cuda || !p->is_cuda ? function : NULL;
}

bool br_is_block_function(br_parser *p, const br_name *name) {
    return name->function || find_checker(name->text) ||
           find_builtin(p, name->text, &(bool){false});
}

/* Overloads */

enum { COST_QUALIFIER = 1, COST_PROMOTION = 1 << 9, COST_CONVERSION = 1 << 18, NO_FIT = 1 << 28 };

static int pointer_cost(br_parser *p, const ast_expr *arg, const ast_type *type) {
    ast_expr decayed = {.type = arg->type, .is_constant = arg->is_constant, .bits = arg->bits};
    if (arg->type->kind == TYPE_ARRAY)
        decayed.type = br_pointer_type(p->arena, arg->type->element, arg->qualifiers);
    if (!br_fits_pointer(&decayed, type))
        return NO_FIT;
    if (!type_is_pointer(decayed.type) || !br_same_type(decayed.type->element, type->element))
        return COST_CONVERSION;
    return decayed.type->qualifiers == type->qualifiers ? 0 : COST_QUALIFIER;
}

static int argument_cost(br_parser *p, const ast_expr *arg, const ast_symbol *param) {
    const ast_type *from = arg->type, *to = param->type;
    if (param->is_reference) {
        if (br_same_type(from, to->element))
            return arg->qualifiers == to->qualifiers ? 0 : COST_QUALIFIER;
        if (!(to->qualifiers & QUALIFIER_CONST))
            return NO_FIT;
        to = to->element;
    }
    if (type_is_pointer(to))
        return pointer_cost(p, arg, to);
    if (from == to)
        return 0;
    if (!type_is_scalar(from) || !type_is_scalar(to))
        return NO_FIT;
    ir_type wider = from->scalar == IR_F32 ? IR_F64 : promoted(from->scalar);
    return to->scalar == wider ? COST_PROMOTION : COST_CONVERSION;
}

static int call_cost(br_parser *p, const ast_function *function, expr_list args) {
    if (function->has_bad_signature)
        return 0;
    if (args.count > function->params.count ||
        (args.count < function->params.count && !function->params.items[args.count]->default_value))
        return NO_FIT;
    int cost = 0;
    for (size_t i = 0; i < args.count && cost < NO_FIT; i++)
        cost += argument_cost(p, args.items[i], function->params.items[i]);
    return (int)br_min(cost, NO_FIT);
}

typedef struct choice {
    ast_function *function;
    int cost;
    bool is_tied;
} choice;

static choice choose(br_parser *p, ast_function *first, expr_list args) {
    choice best = {first, NO_FIT, false};
    for (ast_function *function = first; function; function = function->overload) {
        int cost = call_cost(p, function, args);
        best.is_tied |= cost == best.cost;
        if (cost < best.cost)
            best = (choice){function, cost, false};
    }
    return best;
}

static ast_expr *check_overloaded(br_parser *p, const br_token *at, choice best, expr_list args) {
    if (!best.is_tied || !br_name_of(p, at)->function->overload)
        return br_check_call(p, at, best.function, args);
    ast_expr *bad = br_reject(p, at, "%s function named '%s' fits these arguments",
                              best.cost == NO_FIT ? "no" : "more than one", best.function->name);
    BR_HINT(p, "cast them to the types of its parameters");
    return bad;
}

ast_expr *br_check_block_call(br_parser *p, const br_token *at, expr_list args) {
    const br_name *name = br_name_of(p, at);
    bool as_float, all_scalars = true;
    for (size_t i = 0; i < args.count; i++) {
        if (is_bad(args.items[i]))
            return args.items[i];
        all_scalars &= type_is_scalar(args.items[i]->type);
    }
    call_checker *checker = find_checker(name->text);
    const builtin *function = find_builtin(p, name->text, &as_float);
    if (name->function) {
        /* The user's functions stand beside CUDA's own, and hide those that are Brook's. */
        choice best = choose(p, name->function, args);
        bool builtin_fits_better =
            checker ? best.cost == NO_FIT
                    : function && p->is_cuda && all_scalars && best.cost >= COST_PROMOTION;
        if (!builtin_fits_better)
            return check_overloaded(p, at, best, args);
    }
    if (checker)
        return checker(p, at, args);
    if (function->last_default && args.count + 1 == strlen(strchr(function->signature, ':') + 1))
        BR_PUSH(p->arena, &args, br_constant(p, at, IR_U32, function->last_default));
    return br_check_builtin(p, at, function, as_float, args);
}
