/* parser.h: the state that the parser and the checker share: a cursor, names and scopes.
 *
 * C cannot be parsed without its types, so the parser hands each construct to the checker as soon
 * as it has read it. After a syntax error the parser is lost: the cursor shows only TOKEN_END and
 * errors are dropped, until a statement loop finds its feet again. */
#ifndef BR_FRONT_PARSER_H
#define BR_FRONT_PARSER_H

#include "front/ast.h"

enum {
    MAX_NESTING = 200,             /* of statements, expressions and declarations together */
    MAX_CONSTANT_SCALARS = 4 << 20 /* in all the constant data of a unit */
};

typedef enum word_class {
    WORD_PLAIN,
    WORD_TYPE,      /* int, unsigned, ... */
    WORD_FOREIGN,   /* a type of C or GNU C that kernels lack */
    WORD_TAG,       /* struct, union, enum */
    WORD_QUALIFIER, /* storage classes too */
    WORD_ATTRIBUTE, /* takes a list in parentheses */
    WORD_RESERVED   /* the other keywords */
} word_class;

typedef struct br_name br_name;

typedef struct local_name {
    ast_symbol *symbol;
    int depth;
} local_name;

/* Each spelling has one of these, with all that it may stand for. */
struct br_name {
    const char *text;
    int length;
    word_class word;
    br_name *next;
    const ast_type *builtin_type;
    local_name local, local_tag;
    struct file_name *global, *global_tag;
    ast_function *function;
    const ast_function *excused_in; /* where it has been reported as undeclared */
    const void *member_of;          /* the struct being read, if that has such a member */
    ast_type *opaque;               /* the struct with this tag, if it is not yet or never read */
    bool is_refused;                /* its declaration has been reported as C++ */
};

typedef struct hidden_name {
    local_name *slot, before;
} hidden_name;

/* What reading a file-scope declaration in the middle of a kernel must set aside. */
typedef struct parse_state {
    size_t at, end;
    br_diagnostics *errors; /* NULL while lost */
    br_diagnostics *errors_when_found;
    bool is_lost, is_too_deep;
    bool needs_constant;
    bool is_in_members;       /* of a struct */
    bool may_deduce;          /* the next specifiers are a variable's, and may have `auto` */
    bool is_block;            /* the code is CUDA C, with C's typing */
    bool is_shared_with_host; /* a file-scope declaration, which may have pointers in any file */
    ast_function *function;   /* NULL at file scope */

    /* What attributes have asked for, until the declaration takes it. */
    int alignment, max_threads, min_blocks;
} parse_state;

typedef struct br_parser {
    br_arena *arena;
    br_tokens tokens;
    bool is_cuda, is_brookgpu;
    parse_state now;
    int nesting;
    int64_t constant_scalars;

    br_name **buckets;
    size_t bucket_count, name_count;
    BR_LIST(hidden_name) hidden;
    int scope_depth;

    BR_LIST(struct file_decl *) declarations;
    BR_LIST(struct file_name *) type_names;
    BR_LIST(struct file_name *) device_names;
    BR_LIST(br_span) kernel_spans;
    BR_LIST(struct file_name *) postponed_tags; /* to be read once `open_globals` is 0 */
    int open_globals;

    ast_stmt *loop;
    int breakables, returns;
    BR_LIST(const ast_expr *) scattered; /* the elements of scatter outputs in this statement */
} br_parser;

/* `unit` gives the dialect. */
br_parser *br_parser_create(br_arena *arena, const br_tokens *tokens, const br_unit *unit,
                            br_diagnostics *diagnostics);

/* Whether the code at the cursor follows the rules of --std=brookgpu. */
static inline bool br_in_old_dialect(const br_parser *p) {
    return p->is_brookgpu && !p->now.is_block;
}

/* The cursor */

void br_seek(br_parser *p, br_span span);
const br_token *br_peek(br_parser *p, size_t ahead);
const br_token *br_next(br_parser *p);
bool br_sees(br_parser *p, const char *spelling);
bool br_accept(br_parser *p, const char *spelling);
void br_expect(br_parser *p, const char *spelling);

/* A name that is not a keyword; NULL after reporting that `what` was expected. */
const br_token *br_expect_name(br_parser *p, const char *what);

/* The index after the bracket that closes the one at `open`, or `end`. */
size_t br_skip_group(const br_parser *p, size_t open, size_t end);

/* Errors */

/* An expression of the error type. */
ast_expr *br_bad_expr(br_parser *p, const br_token *at);

/* Reports an error, and gives such an expression. */
ast_expr *br_reject(br_parser *p, const br_token *at, const char *format, ...) BR_PRINTF(3, 4);
#define BR_HINT(p, ...) br_hint((p)->now.errors, __VA_ARGS__)

/* Reports "expected `what`" at the cursor, and is lost. */
void br_expected(br_parser *p, const char *what);
void br_lose_track(br_parser *p);

/* Skips the rest of the statement that starts at token `start`, if the parser is lost. */
void br_recover(br_parser *p, size_t start);

/* Counts a level of nesting; the caller takes it off again. Past the limit the parser is lost. */
void br_descend(br_parser *p);

/* Names */

br_name *br_name_of(br_parser *p, const br_token *token);
word_class br_word_of(br_parser *p, const br_token *token);
const char *br_spelling(br_parser *p, const br_token *token);

/* Returns what br_close_scope needs. */
size_t br_open_scope(br_parser *p);
void br_close_scope(br_parser *p, size_t mark);

ast_symbol *br_new_symbol(br_parser *p, symbol_kind kind, const br_token *at, const ast_type *type);

/* Makes the symbol visible in the current scope, or at file scope. */
void br_declare(br_parser *p, ast_symbol *symbol);

/* The local symbol that a name stands for, or NULL. */
ast_symbol *br_find_local(br_parser *p, const br_name *name, bool is_tag);

/* Suggestions */

/* The candidate nearest to a misspelt word. Starts as {.word = word}. */
typedef struct suggestion {
    const char *word, *best;
    int distance;
} suggestion;

void br_consider(suggestion *s, const char *candidate);

/* Adds "did you mean" to the last error, and says whether there was a candidate. */
bool br_suggest(br_parser *p, const suggestion *s);

typedef enum name_use { USE_VALUE, USE_FUNCTION, USE_TYPE } name_use;

/* Reports a name that kernel code cannot use in this way, with the likely reason. */
ast_expr *br_reject_name(br_parser *p, const br_token *at, name_use use);

/* What CUDA has and Brook does not (subset.c) */

/* `what` is a plural: "templates". `hint` may be NULL. */
ast_expr *br_reject_feature(br_parser *p, const br_token *at, const char *what, const char *hint);

/* Reports the feature that an undeclared name belongs to, if it is known. */
bool br_reject_cuda_name(br_parser *p, const br_token *at);

/* In block code, reports C++ that starts at the cursor, and is then lost. */
bool br_reject_cpp(br_parser *p);

#endif
