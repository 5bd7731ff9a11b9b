/* check.h: the typing rules. Each function takes checked operands and gives a checked expression,
 * which has the error type if it or an operand is at fault. Scalar constants are folded. */
#ifndef BR_FRONT_CHECK_H
#define BR_FRONT_CHECK_H

#include "front/parser.h"

static inline bool is_bad(const ast_expr *expr) {
    return expr->type->kind == TYPE_ERROR;
}

typedef BR_LIST(ast_expr *) expr_list;

/* Constants and conversions (check_convert.c) */

/* The caller fills in its `count` operands. */
ast_expr *br_new_expr(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                      int count);
ast_expr *br_constant(br_parser *p, const br_token *at, ir_type scalar, uint64_t bits);
uint64_t br_convert_bits(ir_type to, ir_type from, uint64_t bits);

/* Of an integer constant; INT64_MAX for anything larger. */
int64_t br_integer_value(const ast_expr *constant);

/* The scalars of a constant value. Otherwise NULL, and *culprit, if given, is the reason. */
const uint64_t *br_constant_data(br_parser *p, const ast_expr *value, const ast_expr **culprit);

/* Converts a scalar or a vector, keeping its width. */
ast_expr *br_to_scalar_type(br_parser *p, ast_expr *number, ir_type scalar);

/* For a place that offers no floating type: a flexible expression becomes a float. */
ast_expr *br_settle(br_parser *p, ast_expr *expr);

/* As in an assignment. */
ast_expr *br_convert(br_parser *p, ast_expr *expr, const ast_type *type);

/* The type in which an operation on these numbers is done. */
typedef struct common_type {
    ir_type scalar;
    bool is_flexible;
} common_type;

common_type br_common_type(ast_expr *const *numbers, int count);
ast_expr *br_to_common_type(br_parser *p, ast_expr *number, common_type common);

/* The width of an operation on these, or 0 after reporting any that is not a number or whose
 * width differs; the old dialect takes the narrowest vector's. `at` is the operator. */
int br_common_width(br_parser *p, const br_token *at, ast_expr *const *operands, int count);

/* The old dialect's integer literals (check_numeral.c) */

/* Marks a literal. */
void br_start_numeral(const br_parser *p, ast_expr *literal);

/* Whether arithmetic on these gives a numeral. Ask before they are converted. */
bool br_are_numerals(const br_parser *p, ast_expr *const *numbers, int count);

/* Marks the result of such arithmetic. */
void br_continue_numeral(ast_expr *result);

/* Has all its arithmetic done in a floating type. */
void br_make_real(br_parser *p, ast_expr *numeral, ir_type real);

/* Operators (check_operator.c). `at` is the operator's token. */

ast_expr *br_check_unary(br_parser *p, const br_token *at, ast_expr *operand);

/* `at` may also be the matching compound assignment, ++ or --. */
ast_expr *br_check_binary(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right);
ast_expr *br_check_logical(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right);
ast_expr *br_check_comma(br_parser *p, const br_token *at, ast_expr *left, ast_expr *right);
ast_expr *br_check_conditional(br_parser *p, const br_token *at, ast_expr *condition,
                               ast_expr *then, ast_expr *otherwise);
ast_expr *br_check_assignment(br_parser *p, const br_token *at, ast_expr *target, ast_expr *value);
ast_expr *br_check_increment(br_parser *p, const br_token *at, ast_expr *target, bool gives_old);
ast_expr *br_check_cast(br_parser *p, const br_token *at, const ast_type *type, ast_expr *operand);

/* The scalar bool that a statement tests. */
ast_expr *br_check_condition(br_parser *p, ast_expr *condition);

/* Variables and their parts (check_access.c) */

ast_expr *br_check_symbol(br_parser *p, const br_token *at, ast_symbol *symbol);

/* NULL after reporting that there is none. */
const ast_member *br_find_member(br_parser *p, const ast_type *type, const br_token *name);

/* A member or a swizzle. */
ast_expr *br_check_member(br_parser *p, ast_expr *base, const br_token *name);
ast_expr *br_check_element_of(br_parser *p, const br_token *at, ast_expr *base, ast_expr *index);
ast_expr *br_check_gather(br_parser *p, const br_token *at, ast_expr *gather, expr_list indices);

/* Whether the expression may be written to; if not, the reason is reported. */
bool br_check_target(br_parser *p, const ast_expr *target);

static inline uint8_t br_symbol_qualifiers(const ast_symbol *symbol) {
    return (symbol->is_const ? QUALIFIER_CONST : 0) |
           (symbol->is_volatile ? QUALIFIER_VOLATILE : 0);
}

/* Reports, in a stream kernel, a word or a name that belongs to block kernels. */
ast_expr *br_reject_block_feature(br_parser *p, const br_token *at);
ast_expr *br_reject_stream_pointer(br_parser *p, const br_token *at, const ast_type *type);

/* Reports a type with `fixed` in it; `where` has none. The result is the error type. */
const ast_type *br_reject_fixed(br_parser *p, const br_token *at, const ast_type *type,
                                const char *where);

/* Positions, vouts, scatter outputs and groups (check_stream.c) */

/* Keeps the first use of a word that not every kernel may have. */
static inline void br_note_use(const br_token **first, const br_token *at) {
    *first = *first ? *first : at;
}

/* instance, push, syncGroup and their kin. */
bool br_is_stream_function(br_parser *p, const br_token *name);
ast_expr *br_check_stream_call(br_parser *p, const br_token *at, expr_list args);
ast_expr *br_check_indexof(br_parser *p, const br_token *at, const br_token *name);

/* The element of a scatter output that `target` is, or is a part of; or NULL. */
ast_expr *br_scattered_element(ast_expr *target);

/* Reports each such element of a statement that has not become the target of a '=', unless other
 * errors may be the reason. */
void br_check_scatters_unread(br_parser *p, bool has_errors);

/* Pointers (check_pointer.c) */

/* In block code an array becomes a pointer to its first element. Anything else stays as it is. */
ast_expr *br_decay(br_parser *p, ast_expr *expr);

/* Likewise a pointer or an array becomes a bool. */
ast_expr *br_pointer_truth(br_parser *p, ast_expr *expr);

ast_expr *br_null_pointer(br_parser *p, const br_token *at);
ast_expr *br_check_address(br_parser *p, const br_token *at, ast_expr *object);
ast_expr *br_check_dereference(br_parser *p, const br_token *at, ast_expr *pointer);

/* The start of an object's bytes, as another type. */
ast_expr *br_reinterpret(br_parser *p, const br_token *at, ast_expr *object, const ast_type *type,
                         unsigned qualifiers);

/* The pointer, of the given type, that stands for a reference to `object`. */
ast_expr *br_bind_reference(br_parser *p, ast_expr *object, const ast_type *type);

/* Whether `expr`, which has decayed, becomes this pointer type without a cast. */
bool br_fits_pointer(const ast_expr *expr, const ast_type *type);

/* For these, at least one of the two sides is a pointer, and arrays have decayed. */
ast_expr *br_convert_pointer(br_parser *p, ast_expr *expr, const ast_type *type, bool is_cast);
ast_expr *br_check_pointer_operator(br_parser *p, const br_token *at, ir_op op, ast_expr *left,
                                    ast_expr *right);

/* The type that both become in `?:`, or NULL. */
const ast_type *br_common_pointer(br_parser *p, const ast_expr *a, const ast_expr *b);

/* What only block kernels have (check_block.c, check_print.c) */

/* threadIdx, warpSize, nullptr and so on; NULL for other names. */
ast_expr *br_check_block_name(br_parser *p, const br_token *at);

/* Whether block code can call something of this name, which br_check_block_call then chooses. */
bool br_is_block_function(br_parser *p, const br_name *name);
ast_expr *br_check_block_call(br_parser *p, const br_token *at, expr_list args);
ast_expr *br_check_print(br_parser *p, const br_token *at, expr_list args);
ast_expr *br_reject_device_launch(br_parser *p, const br_token *at);

/* Calls (check_call.c) */

/* The expression is bad if any operand is. */
ast_expr *br_with_operands(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                           expr_list args);

/* Reports a wrong number of arguments. */
bool br_check_argument_count(br_parser *p, const br_token *at, size_t wanted, size_t given);

ast_expr *br_check_constructor(br_parser *p, const br_token *at, const ast_type *type,
                               expr_list args);
ast_expr *br_check_call(br_parser *p, const br_token *at, ast_function *function, expr_list args);

/* `as_float`: it was spelt with the suffix f. */
ast_expr *br_check_builtin(br_parser *p, const br_token *at, const struct builtin *function,
                           bool as_float, expr_list args);

/* Follows the calls of a function that has been parsed: finds recursion, missing definitions, and
 * what a reduction or a block kernel may not do. */
void br_check_calls(br_parser *p, ast_function *function);

#endif
