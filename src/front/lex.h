/* lex.h: preprocessed text to tokens. It takes all of C, because host code passes through too. */
#ifndef BR_FRONT_LEX_H
#define BR_FRONT_LEX_H

#include "base/file.h"

typedef enum br_token_kind {
    TOKEN_END,
    TOKEN_NAME, /* keywords too: Brook's are contextual */
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR /* the longest match, as in C: `<>` is two tokens, `>>` is one */
} br_token_kind;

/* Comments, line markers and pragmas lie between tokens, and are not tokens. */
typedef struct br_token {
    br_token_kind kind;
    int length;
    const char *text; /* within the lexed text; not terminated */
    const char *file; /* as the line markers name it */
    int line;
    bool in_system_header; /* not a system header's macro that the user's file expands */
    uint8_t pack;          /* the alignment that `#pragma pack` imposes here, or 0 */
    int16_t unroll;        /* after `#pragma unroll`: its count, or -1 if it has none */
} br_token;

/* A name from a line marker. */
typedef struct br_marked_file {
    const char *name;
    bool is_system;
} br_marked_file;

typedef struct br_tokens {
    br_bytes text;
    const br_token *items; /* items[count] is TOKEN_END */
    size_t count;
    bool is_damaged;             /* bad characters were skipped */
    const br_marked_file *files; /* also those that gave no token */
    size_t file_count;
} br_tokens;

typedef struct br_diagnostics br_diagnostics;

/* `path` names the text before its first line marker. Bad characters are reported and skipped. */
br_tokens br_lex(br_arena *arena, const char *path, br_bytes text, br_diagnostics *diagnostics);

bool br_token_is(const br_token *token, const char *spelling);

/* Whether the token is one of these, which have single spaces between them. */
bool br_token_is_among(const br_token *token, const char *spellings);

bool br_tokens_alike(const br_token *a, const br_token *b);

/* Whether `word` is in a blank-separated list, where a final * stands for any ending. */
bool br_is_listed(const char *word, const char *list);

/* Reads the escape sequence or plain byte at *at in a literal, and moves past it. */
uint32_t br_read_escape(const char **at);

#endif
