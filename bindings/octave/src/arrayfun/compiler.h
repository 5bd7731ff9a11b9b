/* compiler.h: an Octave function of scalars, as the text of one kernel.
 *
 * One walk over the tree finds classes and writes statements. Calls are expanded in place, so an
 * array, a string or a function that is passed on is known wherever it is used. Every operation
 * gets a statement of its own, which keeps Brook from fusing a product with a sum. No text of the
 * user's reaches the kernel: names are numbered, numbers are printed anew, messages are codes. */
#ifndef ARRAYFUN_COMPILER_H
#define ARRAYFUN_COMPILER_H

#include "../package.h"
#include "syntax.h"

enum {
    AF_MAX_VARIABLES = 256, /* of one function */
    AF_MAX_ARGUMENTS = 64,
    AF_MAX_CALL_DEPTH = 32,
    AF_MAX_DEPTH = 1000, /* of the tree, with calls expanded */
    AF_MAX_STEPS = 50000,
};

typedef enum { AF_SCALAR, AF_ARRAY, AF_TEXT, AF_CALLABLE, AF_OTHER } af_value_kind;

typedef struct af_value {
    af_value_kind kind;
    bool is_known; /* a scalar that always equals `number` */
    /* A scalar's or an array's text in the kernel, a string's characters, or what another is. */
    const char *text;
    const element_class *class;
    double number;
    int rank, first_extent; /* an array's extents are consecutive operands */
    const struct af_function *function;
} af_value;

typedef struct af_binding {
    const char *name;
    af_value value;
    const struct af_binding *next;
} af_binding;

/* A file, or the text of a command-line function. */
typedef struct af_unit {
    const char *source; /* its path or its name */
    af_token *tokens;
    af_definition *functions;
    struct af_unit *next;
} af_unit;

typedef struct af_function {
    const char *name;
    const af_node *definition; /* a function or a lambda; NULL for one of Octave's own */
    const af_unit *unit;       /* whose subfunctions it sees; may be NULL */
    const af_binding *captures;
} af_function;

/* What a variable may hold at some point: a bit for each class, and those of variables.c. */
typedef struct af_holding {
    unsigned possible;
    const af_value *fixed; /* if that is no scalar */
    const af_value *known; /* if it is the same constant on every path */
} af_holding;

/* What is known at a point of a function. NULL stands for a point that is never reached. */
typedef af_holding *af_flow;

typedef struct af_line {
    const char *text;
    struct af_line *next;
} af_line;

typedef struct af_loop {
    af_flow broken, continued;
    bool has_return;
} af_loop;

/* One expansion of a function. */
typedef struct af_frame {
    const af_function *function;
    struct af_frame *caller;
    int id, depth, given, wanted;
    struct af_variable *variables;
    int variable_count;
    af_line *declarations;
    af_flow flow, returned;
    af_loop *loop;
    const af_node *unassigned; /* read in a loop, where a later pass may yet assign it */
    const char *end;           /* the value of `end` in the index at hand */
} af_frame;

typedef struct af_compiler {
    af_line first, *cursor; /* lines are inserted after the cursor */
    af_frame *frame;
    af_unit *units;
    const mxArray *describe_operation; /* a handle to scalar_program.m */
    struct af_helper *helpers;
    int names, steps, depth, blocks;
    bool has_fault;
} af_compiler;

typedef struct af_call {
    af_place place;
    int count, wanted;
    af_value *args;
    af_value *results; /* room for at least one; a result that is not given has no text */
} af_call;

/* emit.c */

void af_emit_at(af_line **cursor, const char *text);
#define AF_EMIT(c, ...) af_emit_at(&(c)->cursor, af_format(__VA_ARGS__))
/* Bracket a block that starts with `head`, such as "if (t1)". */
void af_open(af_compiler *c, af_place place, const char *head);
void af_close(af_compiler *c);
/* A new variable of the kernel, which starts as `text`. */
af_value af_temporary(af_compiler *c, const char *class, const char *text);
af_value af_number(const char *class, double number);
/* The element fails with this message if `condition` holds and it has not failed before. */
void af_fault(af_compiler *c, af_place place, const char *condition, const char *message);
char *af_join(const af_line *lines);
/* Bracket the work on a node, to bound its total and its depth. */
void af_enter(af_compiler *c, const af_node *node);
void af_leave(af_compiler *c);

/* variables.c */

/* Finds the variables of the frame's function. All are unassigned. */
void af_start_variables(af_frame *frame);
bool af_is_variable(const af_frame *frame, const char *name);
bool af_may_be_assigned(const af_frame *frame, const char *name);
void af_assign(af_compiler *c, const char *name, af_value given);
void af_unassign(af_compiler *c, const char *name);
af_value af_read(af_compiler *c, const af_node *name);
af_flow af_copy_flow(const af_frame *frame, af_flow flow);
/* Adds the paths of `other` to `flow`, and returns whether that changed it. */
bool af_merge(const af_frame *frame, af_flow *flow, af_flow other);

/* expressions.c */

af_value af_evaluate(af_compiler *c, const af_node *node);
void af_evaluate_into(af_compiler *c, const af_node *node, int wanted, af_value *results);
af_value af_need_scalar(af_value given, af_place place);
af_value af_scalar(af_compiler *c, const af_node *node);
/* The logical value of a condition. In that of `if` and `while`, | and & short-circuit too. */
af_value af_condition(af_compiler *c, const af_node *node, bool is_lazy);

/* literals.c */

af_value af_literal(const af_node *node);
/* A string or a real scalar of Octave's as a constant. */
af_value af_constant(const mxArray *host);

/* indexing.c */

af_value af_index(af_compiler *c, af_value array, const af_node *apply);
/* numel, size and the like. Returns false for any other name. */
bool af_measure(af_compiler *c, const char *name, const af_call *call);

/* statements.c and loops.c */

void af_run(af_compiler *c, const af_node *statements);
void af_run_loop(af_compiler *c, const af_node *node);

/* functions.c */

const af_function *af_find_function(af_compiler *c, const af_unit *from, const char *name,
                                    af_place place);
/* The function of a handle. `path` is the file that it was made in or refers to, or "". */
const af_function *af_named_function(af_compiler *c, const char *name, const char *path);
af_function *af_anonymous_function(af_compiler *c, const char *text, const char *path);

/* calls.c */

af_value af_close_over(af_compiler *c, const af_node *lambda);
void af_invoke(af_compiler *c, const af_function *function, const af_call *call);

/* builtins.c */

bool af_is_builtin(const char *name);
bool af_is_constant(const char *name);
void af_call_builtin(af_compiler *c, const char *name, const af_call *call);

/* operations.c */

/* An element-wise function by its name in Octave, such as "plus". */
af_value af_operate(af_compiler *c, const char *name, const af_value *args, int count,
                    af_place place);
/* The definitions that the operations so far need. */
void af_emit_helpers(const af_compiler *c, af_line **cursor);

#endif
