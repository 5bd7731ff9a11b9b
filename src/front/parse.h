/* parse.h: the grammar of kernels, by recursive descent. Each rule stands above its function. */
#ifndef BR_FRONT_PARSE_H
#define BR_FRONT_PARSE_H

#include "front/parser.h"

/* Types (parse_type.c) */

typedef struct specifiers {
    const ast_type *type;
    unsigned qualifiers;
    bool is_typedef, is_constexpr;
    bool is_dim3;    /* spelt so; it is a uint3 but for the 1 in what is left out */
    bool is_deduced; /* C++'s `auto`; `type` then only holds its place */
    const br_token *static_word, *extern_word;
    const br_token *kernel_word, *reduce_word, *out_word, *vout_word, *iter_word, *stream_word;
    int most_pushes; /* from the brackets of `vout`, or 0 */
    const br_token *global_word, *device_word, *host_word;
    const br_token *shared_word, *constant_word, *managed_word;
} specifiers;

/* `in_signature` makes keywords of kernel, reduce, out and Brook's other words. */
specifiers br_parse_specifiers(br_parser *p, bool in_signature);

/* Whether the token is a type's name, or a keyword that begins a type. */
bool br_starts_type(br_parser *p, const br_token *token);

/* Whether the name is a vector's, for which a typedef can only be the host's definition of it. */
bool br_is_vector_name(const br_name *name);

/* Whether a type begins `ahead` tokens on, and is not that of a constructor: `float2(x, y)`. */
bool br_sees_type(br_parser *p, size_t ahead);

/* Whether the type can be that of a stream's elements, or in block code of a kernel's parameter; if
 * not, the reason is reported. */
bool br_check_element(br_parser *p, const br_token *at, const ast_type *type);

/* Declarators and attributes (parse_declarator.c) */

typedef struct declarator {
    const br_token *name;
    const ast_type *type;
    unsigned qualifiers;
    bool is_unsized;   /* it is an array of `type`, as long as its initializer */
    bool is_reference; /* `type` is the pointer that stands for it */
} declarator;

/* The name is NULL if `what` is, which means that none is wanted, or if the parser is lost. If
 * `what` is empty, the name may be left out. */
declarator br_parse_declarator(br_parser *p, const specifiers *s, const char *what);

/* Only the `*` and `&` that start a declarator. */
declarator br_parse_pointers(br_parser *p, const specifiers *s);

/* The qualifier that a token spells, or 0. */
unsigned br_qualifier_of(br_parser *p, const br_token *token);

/* Whether `(*name)[` or the like stands `ahead` tokens on. */
bool br_sees_nested_declarator(br_parser *p, size_t ahead);

/* Reports each `*` that stands next, and says whether there was one. */
bool br_reject_pointers(br_parser *p);

/* Says whether all are harmless; those that change a layout are reported. */
bool br_parse_attributes(br_parser *p);

/* The error type, after a report, if the array passes a limit. */
const ast_type *br_checked_array(br_parser *p, const br_token *at, const ast_type *element,
                                 int64_t count);

/* The error type, after a report, if an array is too large to be a local variable. */
const ast_type *br_checked_local(br_parser *p, const br_token *at, const ast_type *type);

/* Structs and enums (parse_tagged.c) */

const ast_type *br_parse_tagged(br_parser *p, bool in_typedef);

/* Declarations (parse_declaration.c, parse_initializer.c) */

/* Adds a statement to `list` for each variable. */
void br_parse_declaration(br_parser *p, ast_list *list);

/* The same for the one variable of `if (int n = ...)`, which is the result. */
ast_expr *br_parse_tested_variable(br_parser *p, ast_list *list);

/* A variable or a parameter, not yet declared. */
ast_symbol *br_declared_symbol(br_parser *p, symbol_kind kind, const br_token *at, declarator d);

/* The value has the declarator's type, made complete. */
ast_expr *br_parse_initializer(br_parser *p, declarator target);

/* The value of a dim3 that is made of up to 3 numbers in brackets, if there are any. */
ast_expr *br_parse_dim3(br_parser *p, const br_token *at);

/* Expressions (parse_expression.c, literal.c) */

ast_expr *br_parse_expression(br_parser *p);
ast_expr *br_parse_assignment(br_parser *p);

/* An integer constant; `what` names it in messages. */
ast_expr *br_parse_integer(br_parser *p, const char *what);

/* The same, which must be from 1 to `most`; 0 after a report. */
int br_parse_count(br_parser *p, const char *what, int most);

ast_expr *br_literal(br_parser *p, const br_token *token);

/* Adjacent string literals, as a constant array of char. */
ast_expr *br_parse_string(br_parser *p);

/* What `__func__` stands for, in a function. */
ast_expr *br_function_name(br_parser *p, const br_token *at);

/* INFINITY, M_PI, INT_MAX and the like, for code with no headers. NULL for other names. */
ast_expr *br_named_constant(br_parser *p, const br_token *token);

/* Statements and kernels (parse_statement.c, parse_kernel.c) */

ast_stmt *br_add_statement(br_parser *p, ast_list *list, stmt_kind kind, const br_token *at);

/* The statements between braces, in the current scope. */
void br_parse_block(br_parser *p, ast_list *list);

/* Reads up to the body, and fills `decl` but for its span and kernel. NULL if no name was found. */
ast_function *br_parse_signature(br_parser *p, br_span span, br_kernel_decl *decl);

/* The same for a __global__ or __device__ function (parse_block_kernel.c). */
ast_function *br_parse_block_signature(br_parser *p, br_span span, br_kernel_decl *decl);

/* What the two have in common: the parameters, each read by `parse_one`, and what follows them. */
typedef br_span parameter_parser(br_parser *p, ast_function *function);
void br_finish_signature(br_parser *p, ast_function *function, parameter_parser *parse_one,
                         br_kernel_decl *decl);

void br_parse_body(br_parser *p, ast_function *function, br_span span);

#endif
