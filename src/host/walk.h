/* walk.h: one pass over host code, which follows declarations and types and records edits.
 *
 * It is not a judge of C. It reports only mistakes that involve streams and kernels, and passes
 * over whatever it does not understand, for the C compiler to take or refuse. Brackets are paired
 * beforehand, so it always finds its place again. */
#ifndef BR_HOST_WALK_H
#define BR_HOST_WALK_H

#include "host/edits.h"
#include "host/scope.h"

enum { WALK_MAX_DEPTH = 2000 };

/* A stream that is set up where it is declared, and the one that was in scope before it. */
typedef struct live_stream {
    const br_token *name;
    const struct live_stream *outer;
    int depth;
    const char *what; /* for messages: a stream, or a struct that holds some */
} live_stream;

/* A label or a goto. */
typedef struct jump_point {
    const br_token *token;
    const live_stream *live;
} jump_point;

typedef BR_LIST(jump_point) jump_points;

typedef struct function_jumps {
    const live_stream *live, *live_at_switch;
    jump_points labels, gotos, computed_gotos, taken_labels;
    int label_count; /* so far, with those of cases */
    int depth;       /* of the function's outermost scope */
} function_jumps;

/* A copy between a stream and an array that is too small for the stream's declared shape. */
typedef struct short_copy {
    size_t array;
    const c_symbol *stream;
    int64_t array_bytes, stream_bytes;
} short_copy;

typedef struct walker {
    br_arena *arena;
    const br_tokens *tokens;
    br_unit *unit;
    br_diagnostics *diagnostics;
    br_edits edits;
    c_scopes scopes;
    size_t *partner;    /* for each opening bracket, the closing one */
    size_t at;          /* the next token */
    size_t extents_end; /* the `>` that is no operator, while extents are read */
    size_t declaration; /* the start of the file-scope declaration being read */
    int depth;
    bool gave_up;
    bool kernels_failed;            /* the front end has reported errors */
    int constructor_count;          /* the functions that run before main */
    const br_token *first_function; /* the first host function defined outside system headers */
    function_jumps jumps;
    BR_LIST(short_copy) short_copies;
    BR_LIST(size_t) views; /* each `domain` whose call has not been read to its end */
    const c_type *dim3;
    const c_type *result; /* of the function being read */

    bool is_brookgpu;               /* the old dialect */
    bool is_cuda;                   /* a .cu file, which the rest is for */
    const br_kernel_decl *kernel;   /* the one whose heading is being read */
    bool in_device_variables;       /* their declaration is being read */
    int wants_constant;             /* above 0 where C cannot read a `const` variable */
    size_t runtime_uses;            /* counts what keeps an expression from being a constant */
    br_text registrations, startup; /* statements that run before main, in this order */
} walker;

typedef struct c_value {
    const c_type *type;
    br_span span;
    c_symbol *symbol; /* if the expression is just a name */
    bool is_lvalue;
    bool is_indirect; /* an lvalue that is reached through a pointer */
    bool is_malloc;   /* a call of malloc, which starts at span.first */
    bool has_value;   /* an integer constant */
    int64_t value;
    const struct c_list *list; /* if it is a list in braces */
} c_value;

typedef BR_LIST(c_value) c_values;

typedef struct c_list {
    c_values items;
    bool is_designated;
} c_list;

typedef struct c_specifiers {
    br_span span;
    br_span spelling; /* the type's own name among them; empty if it has none at file scope */
    const c_type *type;
    size_t storage; /* the storage class other than a thread's, or 0 */
    bool is_typedef, is_static, is_extern, is_thread_local, is_auto_type, is_iterator, has_body;
} c_specifiers;

typedef struct c_declarator {
    br_span span;
    const br_token *name; /* may be NULL */
    size_t place;         /* the name's token, or the one after where it would be */
    const c_type *type;
    size_t open, close; /* its `<` and `>`, or 0 */
    int rank;
    int64_t count; /* the product of the extents, or C_COUNT_UNKNOWN */
} c_declarator;

/* Tokens */

static inline const br_token *token_at(const walker *w, size_t index) {
    return &w->tokens->items[index < w->tokens->count && !w->gave_up ? index : w->tokens->count];
}

static inline bool is_at(const walker *w, size_t index, const char *spelling) {
    return br_token_is(token_at(w, index), spelling);
}

static inline bool is_among(const walker *w, size_t index, const char *spellings) {
    return br_token_is_among(token_at(w, index), spellings);
}

static inline bool next_is(const walker *w, const char *spelling) {
    return is_at(w, w->at, spelling);
}

static inline bool sees_assignment(const walker *w) {
    return is_among(w, w->at, "= += -= *= /= %= &= |= ^= <<= >>=");
}

static inline bool take(walker *w, const char *spelling) {
    bool found = next_is(w, spelling);
    w->at += found;
    return found;
}

static inline bool at_end(const walker *w) {
    return token_at(w, w->at)->kind == TOKEN_END;
}

/* The index after a token, or after the whole group that it opens. */
static inline size_t after(const walker *w, size_t index) {
    return (index < w->tokens->count && w->partner[index] ? w->partner[index] : index) + 1;
}

static inline const char *text_of(const walker *w, const br_token *token) {
    return br_arena_string(w->arena, token->text, (size_t)token->length);
}

static inline const char *text_at(const walker *w, size_t index) {
    return text_of(w, token_at(w, index));
}

static inline const char *name_of(const walker *w, const c_symbol *symbol) {
    return br_arena_string(w->arena, symbol->name, symbol->length);
}

/* Whether the compiler, Brook or a system header declares it. */
static inline bool is_from_system(const walker *w, const c_symbol *symbol) {
    return symbol->depth == DEPTH_PROVIDED || token_at(w, symbol->declaration)->in_system_header;
}

static inline c_symbol *symbol_at(const walker *w, size_t index) {
    const br_token *token = token_at(w, index);
    if (token->kind != TOKEN_NAME)
        return NULL;
    return br_scope_find(&w->scopes, token->text, (size_t)token->length, false, w->scopes.depth);
}

/* What stands in C for the variable that the token names. */
static inline const char *c_name_at(const walker *w, size_t index) {
    const c_symbol *symbol = symbol_at(w, index);
    return symbol && symbol->c_name ? symbol->c_name : text_at(w, index);
}

static inline const char *written(const walker *w, const c_value *value) {
    return br_span_written(&w->edits, value->span);
}

#define WALK_ERROR(w, index, ...)                                                                  \
    br_error_at((w)->diagnostics, &(w)->tokens->items[index], __VA_ARGS__)

/* walk.c */

/* Whether the brackets at `open` hold several items. */
bool br_walk_has_comma(const walker *w, size_t open);

/* Starts the edits and pairs the brackets. Returns a bracket that has no partner, or NULL. The
 * fields up to `diagnostics` and `is_cuda` are set, and the rest are zero. */
const br_token *br_walk_prepare(walker *w);

/* The same, and then walks the whole unit. */
void br_walk_unit(walker *w);

/* Counts a level of recursion, which the caller takes off again. False past the limit. */
bool br_walk_deeper(walker *w);

c_symbol *br_walk_declare(walker *w, c_symbol_kind kind, const br_token *name, const c_type *type);

/* The token's file and line, as two arguments in C. */
const char *br_walk_place(const walker *w, size_t token);

/* A C expression for a br_host_at. `name` and `element` may be NULL. */
const char *br_walk_site(walker *w, size_t token, const char *name, const ir_layout *element);

/* The site of an operation on this stream. */
const char *br_walk_stream_site(walker *w, size_t token, const c_value *stream);

/* The heading of a new function that runs before main. */
const char *br_walk_startup_heading(walker *w);

/* specifiers.c */

bool br_walk_starts_type(const walker *w, size_t index);
bool br_walk_starts_declaration(const walker *w);
c_specifiers br_walk_specifiers(walker *w);

/* At `unsigned int4` and its kin, moves to the second word and gives the type; else NULL. */
c_symbol *br_walk_unsigned_vector(walker *w);

/* Skips attributes and assembler names. Returns false if one of them changes the type. */
bool br_walk_attributes(walker *w);

/* declarator.c */

c_declarator br_walk_declarator(walker *w, const c_specifiers *specifiers);

/* A parameter or a type name: specifiers and one declarator. */
c_field br_walk_typed_name(walker *w);

/* The name of a parameter in a definition. One that has none is given one. */
const char *br_walk_parameter_name(walker *w, const c_type *function, size_t index);

/* declaration.c */

/* A declaration or function definition. Returns whether it became several declarations. */
bool br_walk_declaration(walker *w);

/* One declaration of members. */
void br_walk_members(walker *w, c_record *record);

/* stream_declaration.c */

/* The type for a declarator's `<...>`, which is at `open`. */
const c_type *br_walk_stream_type(walker *w, const c_specifiers *specifiers, const c_type *element,
                                  size_t open);

/* Gives a declarator the specifiers that it needs in C, in a declaration of its own unless it is
 * the first. */
void br_walk_respecify(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                       const char *written);

/* Sets up and releases a variable that is or holds streams. Returns whether that took a further
 * declaration. */
bool br_walk_stream_variable(walker *w, const c_specifiers *specifiers,
                             const c_declarator *declarator, bool has_initialiser);

void br_walk_drop_extents(walker *w, const c_declarator *declarator);

/* Follows the extents of a call to the runtime, up to its closing parenthesis. */
const char *br_walk_padding(int rank);

/* expression.c */

c_value br_walk_expression(walker *w);
c_value br_walk_assignment(walker *w);
c_value br_walk_unary(walker *w);

/* A conditional expression that C wants to be constant. */
c_value br_walk_constant(walker *w);

/* Undoes the replacement of a constant by its value, since its address is needed. */
void br_walk_keep_variable(walker *w, const c_value *value);

/* The comma-separated items in the brackets at the next token. */
c_values br_walk_list(walker *w);

/* postfix.c */

/* The first kernel or helper of this name, wherever it stands in the file; or NULL. */
const br_kernel_decl *br_walk_find_kernel(const walker *w, const char *name);

c_value br_walk_postfix(walker *w, c_value value);
c_value br_walk_primary(walker *w);

/* The lvalue that a pointer or an array leads to. */
c_value br_walk_dereference(const c_value *pointer);

/* statement.c */

void br_walk_block(walker *w);
void br_walk_function_body(walker *w, const c_type *function);

/* jumps.c */

void br_walk_mark(walker *w, jump_points *points, size_t token);
void br_walk_stream_begins(walker *w, const c_declarator *declarator);
void br_walk_check_case(walker *w, size_t token);
void br_walk_check_gotos(walker *w);

/* intermediates.c; `block` is an opening brace, and its scope is the current one. */

void br_walk_follow_stream(walker *w, const c_declarator *declarator);
void br_walk_note_statement(walker *w, size_t block, size_t first);
void br_walk_spend_streams(walker *w, size_t block);

/* calls.c */

/* Writes the first arguments of the call of the kernel at that token. `spent` is br_call_desc's. */
void br_walk_open_kernel_call(walker *w, size_t name, uint64_t spent);

/* These start at the `(` after the name, or after the function's expression. */
c_value br_walk_kernel_call(walker *w, const c_symbol *symbol);
c_value br_walk_host_call(walker *w, const c_value *function);

/* Checks and passes argument `index` of a host function, which wants a `parameter`. */
void br_walk_pass(walker *w, const c_value *function, size_t index, const c_value *argument,
                  const c_type *parameter);

/* What the call of a host function gives. */
c_value br_walk_call_result(const walker *w, const c_value *function, const c_type *type);

/* Checks the arguments of the kernel whose name is at that token. */
void br_walk_kernel_arguments(walker *w, size_t name, const br_kernel_decl *decl,
                              c_values arguments);

/* Adds the conversions to a `target` that C lacks. */
void br_walk_fit(walker *w, const c_value *value, const c_type *target);

/* Checks a value that is assigned or passed to a `target`. */
void br_walk_convert(walker *w, const c_value *value, const c_type *target);

/* Reports an argument that cannot be a value of that type. */
void br_walk_expect_constant(walker *w, const c_value *value, const ir_layout *layout,
                             const char *role);

/* Reports an iterator where a stream is to be written. */
void br_walk_expect_writable(walker *w, const c_value *value, const char *role);

/* Reports an argument that cannot be a stream of `element`, which may be NULL for any. */
bool br_walk_expect_stream(walker *w, const c_value *value, const ir_layout *element,
                           const char *role);

/* Whether this is the type that the front end calls `layout`. */
bool br_walk_is_type(const walker *w, const c_type *type, const ir_layout *layout);

/* vectors.c */

/* Starts at the `(` after the type's name. */
c_value br_walk_constructor(walker *w, const c_type *vector);

/* Whether these tokens may be written twice, as those of a static initialiser must be. */
bool br_walk_is_constant(const walker *w, br_span span);

/* Rewrites the swizzle whose letters were just read, with an assignment to it. `owner` is what
 * the `.` or `->` leads to. Returns its type, or NULL if it is no swizzle. */
const c_type *br_walk_swizzle(walker *w, const c_value *owner);

/* fixed.c */

/* These convert a value to `target`, and to a component of `vector`. They return false, having done
 * nothing, unless there is a `fixed` type on one side. */
bool br_walk_convert_fixed(walker *w, const c_value *value, const c_type *target);
bool br_walk_fixed_component(walker *w, const c_value *value, const c_type *vector);

/* Converts the items of a list, if it initialises an array of a `fixed` type. */
void br_walk_fit_fixed(walker *w, const c_value *list, const c_type *array);

/* domain.c */

/* These start after `.domain`, and after the name of a kernel that `.` follows. */
c_value br_walk_domain(walker *w, const c_value *stream);
c_value br_walk_range_setting(walker *w, const br_kernel_decl *decl);

/* Makes the call from `first` to the next token release the domains that were made in it. */
void br_walk_end_views(walker *w, size_t first);

/* Reports the domains since `first` that no call has taken. */
void br_walk_refuse_views(walker *w, size_t first);

/* operations.c */

void br_walk_provide_operations(walker *w);
c_value br_walk_operation(walker *w, const c_symbol *symbol);

/* Lets what receives the value change the stream, even if it is an empty handle. */
void br_walk_lend(walker *w, const c_value *value);

/* copies.c */

/* Checks the host's side of a streamRead or streamWrite, and gives a C expression for its size. */
const char *br_walk_check_copy(walker *w, const char *operation, const c_value *stream,
                               const c_value *memory);
void br_walk_report_short_copies(walker *w);

/* A C expression for the size of `array` or of `&variable`; -1 for other memory. */
const char *br_walk_available_size(walker *w, const c_value *memory);

/* stubs.c */

/* Replaces a kernel with the C functions that call it. */
void br_walk_kernel(walker *w, const br_kernel_decl *decl);

/* The function that .br code calls, and the one that C code calls. */
const char *br_kernel_entry_name(br_arena *arena, const char *kernel);
const char *br_kernel_plain_name(br_arena *arena, const char *kernel);

/* Its br_host_kernel. */
const char *br_kernel_state_name(br_arena *arena, const char *kernel);

/* Whether a block kernel's parameter is a pointer, which takes a stream. */
bool br_is_pointer_param(const ir_param *param);

/* Whether all that the kernel writes is scatter outputs, so that a call may say where it runs. */
bool br_takes_range(const ir_kernel *kernel);

bool br_is_c_library_name(const char *name);

#endif
