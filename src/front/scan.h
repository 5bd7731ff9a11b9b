/* scan.h: the shape of C text, one piece at a time, and source text as people save it. */
#ifndef BR_FRONT_SCAN_H
#define BR_FRONT_SCAN_H

#include "front/lex.h"

enum { BR_MAX_SOURCE_BYTES = 16 << 20 };

typedef enum br_piece_kind {
    PIECE_TOKEN,
    PIECE_BLANK, /* spaces, or a comment, which may hold newlines */
    PIECE_NEWLINE,
    PIECE_STRAY,   /* one character that C has no use for */
    PIECE_UNCLOSED /* a literal without its quote, or a comment without its end */
} br_piece_kind;

typedef struct br_piece {
    br_piece_kind kind;
    br_token_kind token;
    const char *end;
} br_piece;

/* The piece that starts at `at`, which is before `end`. The text is terminated. */
br_piece br_scan(const char *at, const char *end);

/* Gives the character at `at` and its length. A byte that is not UTF-8 is read as Windows-1252. */
uint32_t br_decode_character(const char *at, int *length);

/* Returns the number of bytes. */
int br_encode_utf8(uint32_t code, char bytes[4]);

/* Gives UTF-8 for UTF-16, no byte-order mark, and \n at the end of every line. */
br_bytes br_normalize_source(br_arena *arena, br_bytes saved);

/* The same for a file that is read a second time. Empty if it cannot be, as with a pipe. */
br_bytes br_reread_source(br_arena *arena, const char *path);

#endif
