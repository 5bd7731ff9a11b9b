/* syntax.h: Octave's text as tokens, and as a tree.
 * All memory is mxCalloc's, which Octave frees when the call ends, and errors unwind to Octave. */
#ifndef ARRAYFUN_SYNTAX_H
#define ARRAYFUN_SYNTAX_H

#include <mex.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define AF_NEW(type) ((type *)mxCalloc(1, sizeof(type)))

enum { AF_MAX_BYTES = 1 << 20, AF_MAX_NESTING = 64 };

typedef struct af_place {
    const char *source; /* a path, or what stands for one in messages */
    int line;           /* 0 in an anonymous function */
} af_place;

char *af_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *af_where(af_place place);
_Noreturn void af_raise(af_place place, const char *message);
#define AF_REFUSE(place, ...) af_raise(place, af_format(__VA_ARGS__))

static inline bool af_is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* `spaced` has a blank before and after each of its words. */
static inline bool af_is_among(const char *word, const char *spaced) {
    size_t length = strlen(word);
    for (const char *at = spaced; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

typedef enum { AF_T_END, AF_T_NAME, AF_T_NUMBER, AF_T_STRING, AF_T_SYMBOL, AF_T_BAD } af_token_kind;

/* Keywords are symbols. Each operator has one spelling, and a line ends with the symbol "\n".
 * The text of a bad token is an error, which is raised only if the parser gets there. */
typedef struct af_token {
    af_token_kind kind;
    const char *text;
    af_place place;
    struct af_token *next;
} af_token;

af_token *af_lex(const char *text, size_t size, af_place start);

typedef enum {
    AF_NUMBER,      /* text */
    AF_STRING,      /* text */
    AF_NAME,        /* text; also "end" in an index, and "~" for what is ignored */
    AF_HANDLE,      /* @text */
    AF_LAMBDA,      /* @(list) a */
    AF_UNARY,       /* text a */
    AF_BINARY,      /* a text b */
    AF_RANGE,       /* a : b : c, where b may be absent */
    AF_APPLY,       /* a(list) */
    AF_COLON,       /* alone, as an index */
    AF_CELL,        /* {list} */
    AF_MATRIX,      /* [list] */
    AF_UNSUPPORTED, /* text says what it is: an error only if it is reached */
    AF_ASSIGN,      /* [list] = a; with no list, a alone */
    AF_IF,          /* list of arms, else b */
    AF_SWITCH,      /* a, list of arms, otherwise b */
    AF_ARM,         /* the condition or label a, and the statements b */
    AF_FOR,         /* text = a, b */
    AF_WHILE,       /* a, b */
    AF_UNTIL,       /* b, a */
    AF_BREAK,
    AF_CONTINUE,
    AF_RETURN,
    AF_FUNCTION, /* [a] = text(list), b */
} af_node_kind;

typedef struct af_node {
    af_node_kind kind;
    const char *text;
    af_place place;
    struct af_node *a, *b, *c, *list, *next;
} af_node;

typedef struct af_parser {
    af_token *token;
    int nesting, loops;
} af_parser;

/* A function of a file. The others may hold any code, so it is parsed only when it is called. */
typedef struct af_definition {
    const char *name;
    af_token *start;
    bool must_end; /* the file's functions have an `end` */
    af_node *tree;
    struct af_definition *next;
} af_definition;

/* NULL for a script. */
af_definition *af_outline(af_token *tokens);
const af_node *af_parse_definition(af_definition *definition);
af_node *af_parse_expression(af_parser *p);

/* For the two halves of the parser. */
af_node *af_node_at(const af_parser *p, af_node_kind kind);
bool af_at(const af_parser *p, const char *symbol);
bool af_accept(af_parser *p, const char *symbol);
void af_expect(af_parser *p, const char *symbol);
_Noreturn void af_unexpected(const af_parser *p);
void af_nest(af_parser *p);
af_node *af_parse_name(af_parser *p);
af_node *af_parse_names(af_parser *p, const char *closer);

static inline int af_count(const af_node *list) {
    int count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

#endif
