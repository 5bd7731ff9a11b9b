#include "front/lex.h"

#include "front/diagnostics.h"
#include "front/scan.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES_REMEMBERED = 4096 }; /* they are searched one by one */

typedef struct lexer {
    br_arena *arena;
    br_diagnostics *diagnostics;
    const char *at, *end;
    br_token place; /* the file, line and packing of the next token */
    int last_stray_line;
    BR_LIST(br_token) tokens;
    BR_LIST(br_marked_file) files;
    BR_LIST(uint8_t) pushed_packs;
} lexer;

bool br_token_is(const br_token *token, const char *spelling) {
    return token->length > 0 && token->text[0] == spelling[0] &&
           strncmp(token->text, spelling, (size_t)token->length) == 0 && !spelling[token->length];
}

bool br_token_is_among(const br_token *token, const char *spellings) {
    for (const char *word = spellings; *word; word += *word == ' ') {
        size_t length = strcspn(word, " ");
        if (length == (size_t)token->length && memcmp(word, token->text, length) == 0)
            return true;
        word += length;
    }
    return false;
}

bool br_tokens_alike(const br_token *a, const br_token *b) {
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}

bool br_is_listed(const char *word, const char *list) {
    for (const char *at = list; *at; at += strspn(at, "* ")) {
        size_t length = strcspn(at, "* ");
        if (strncmp(word, at, length) == 0 && (at[length] == '*' || !word[length]))
            return true;
        at += length;
    }
    return false;
}

static int digit_value(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : 16;
}

uint32_t br_read_escape(const char **at) {
    const char *s = *at;
    uint32_t code = (unsigned char)*s++;
    if (code == '\\') {
        int base = *s == 'x' ? 16 : 8, most = *s == 'x' ? 8 : 3;
        if (base == 16 || digit_value(*s) < base) {
            s += base == 16;
            for (code = 0; most-- > 0 && digit_value(*s) < base; s++)
                code = code * (uint32_t)base + (uint32_t)digit_value(*s);
        } else {
            static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
            const char *letter = *s ? strchr(letters, *s) : NULL;
            code = (unsigned char)(letter ? meanings[letter - letters] : *s);
            s++;
        }
    }
    *at = s;
    return code;
}

static br_token take(lexer *l, br_piece piece) {
    br_token token = l->place;
    token.kind = piece.token;
    token.text = l->at;
    token.length = (int)(piece.end - l->at);
    if (piece.kind != PIECE_TOKEN || piece.token == TOKEN_STRING)
        for (const char *s = l->at; s < piece.end; s++)
            l->place.line += *s == '\n' && l->place.line < INT_MAX;
    l->at = piece.end;
    return token;
}

/* The next token of a directive, or TOKEN_END at the end of its line. */
static br_token directive_word(lexer *l) {
    while (l->at < l->end && *l->at != '\n') {
        br_piece piece = br_scan(l->at, l->end);
        br_token token = take(l, piece);
        if (piece.kind == PIECE_TOKEN)
            return token;
    }
    return (br_token){.kind = TOKEN_END};
}

/* A file is a system header if its first marker says so: GCC also flags the expansions of such a
 * header's macros, under the name of the user's file. */
static void enter_file(lexer *l, const br_token *literal, bool flagged) {
    char *name = BR_NEW(l->arena, char, literal->length);
    const char *s = literal->text + 1, *end = literal->text + literal->length - 1;
    for (char *out = name; s < end;)
        *out++ = (char)br_read_escape(&s);
    size_t i = l->files.count;
    while (i > 0 && strcmp(l->files.items[i - 1].name, name) != 0)
        i--;
    if (i == 0) {
        if (l->files.count == MOST_FILES_REMEMBERED)
            l->files.count = 1;
        BR_PUSH(l->arena, &l->files, (br_marked_file){name, flagged});
        i = l->files.count;
    }
    l->place.file = l->files.items[i - 1].name;
    l->place.in_system_header = l->files.items[i - 1].is_system;
}

/* line-marker: '#' 'line'? number (string flag*)? */
static void read_line_marker(lexer *l, const br_token *number) {
    br_token name = directive_word(l);
    bool flagged = false;
    for (br_token flag; (flag = directive_word(l)).kind != TOKEN_END;)
        flagged |= br_token_is(&flag, "3");
    if (name.kind == TOKEN_STRING)
        enter_file(l, &name, flagged);
    l->place.line = (int)br_min(strtoll(number->text, NULL, 10), INT_MAX) - 1;
}

static void read_pack_pragma(lexer *l) {
    uint8_t pack = 0;
    for (br_token word; (word = directive_word(l)).kind != TOKEN_END;) {
        if (br_token_is(&word, "push")) {
            BR_PUSH(l->arena, &l->pushed_packs, l->place.pack);
            pack = l->place.pack;
        } else if (br_token_is(&word, "pop") && l->pushed_packs.count > 0) {
            pack = l->pushed_packs.items[--l->pushed_packs.count];
        } else if (word.kind == TOKEN_NUMBER) {
            pack = (uint8_t)br_min(strtoll(word.text, NULL, 0), 16);
        }
    }
    l->place.pack = pack;
}

/* The preprocessor leaves a macro in a pragma as it is, so a count that is no number is ignored. */
static void read_unroll_pragma(lexer *l) {
    br_token word = directive_word(l);
    if (br_token_is(&word, "("))
        word = directive_word(l);
    int64_t count = word.kind == TOKEN_NUMBER ? strtoll(word.text, NULL, 0) : 0;
    l->place.unroll = (int16_t)(word.kind == TOKEN_END ? -1 : br_min(count, INT16_MAX));
}

static void read_directive(lexer *l) {
    br_token word = directive_word(l);
    if (br_token_is(&word, "line"))
        word = directive_word(l);
    if (word.kind == TOKEN_NUMBER) {
        read_line_marker(l, &word);
    } else if (br_token_is(&word, "pragma")) {
        word = directive_word(l);
        if (br_token_is(&word, "pack"))
            read_pack_pragma(l);
        else if (br_token_is(&word, "unroll"))
            read_unroll_pragma(l);
    }
    while (directive_word(l).kind != TOKEN_END) {
    }
}

static void report_stray(lexer *l, const br_token *token) {
    static const struct {
        uint32_t first, last;
        const char *name, *instead;
    } known[] = {
        {0x2018, 0x201B, "curly quote", "'"},
        {0x201C, 0x201F, "curly quote", "\""},
        {0x2212, 0x2212, "Unicode minus", "-"},
        {0x2010, 0x2015, "dash", "-"},
        {0xD7, 0xD7, "multiplication sign", "*"},
        {0x2217, 0x2217, "Unicode asterisk", "*"},
        {0xF7, 0xF7, "division sign", "/"},
        {0x2026, 0x2026, "ellipsis", "..."},
        {0x2264, 0x2264, "less-or-equal sign", "<="},
        {0x2265, 0x2265, "greater-or-equal sign", ">="},
        {0x2260, 0x2260, "not-equal sign", "!="},
    };
    if (l->last_stray_line == token->line)
        return;
    l->last_stray_line = token->line;
    int length;
    uint32_t code = br_decode_character(token->text, &length);
    for (size_t i = 0; i < BR_COUNTOF(known); i++) {
        if (code >= known[i].first && code <= known[i].last) {
            br_error_at(l->diagnostics, token, "unexpected %s (U+%04X)", known[i].name, code);
            br_hint(l->diagnostics, "write a plain %s instead", known[i].instead);
            return;
        }
    }
    if (code > ' ' && code <= '~')
        br_error_at(l->diagnostics, token, "unexpected character '%c'", (char)code);
    else
        br_error_at(l->diagnostics, token, "unexpected character U+%04X", code);
    if (code == 0)
        br_hint(l->diagnostics, "source must be a text file");
}

static void report_unclosed(lexer *l, br_token token) {
    bool is_comment = token.text[0] == '/';
    br_error_at(l->diagnostics, &token, "this %s never ends", is_comment ? "comment" : "literal");
    br_hint(l->diagnostics, "close it with %s", is_comment ? "*/" : "a quote on the same line");
}

br_tokens br_lex(br_arena *arena, const char *path, br_bytes text, br_diagnostics *diagnostics) {
    path = path ? path : "<source>";
    lexer l = {.arena = arena,
               .diagnostics = diagnostics,
               .at = text.data,
               .end = text.data + text.size,
               .place = {.file = path, .line = 1}};
    BR_PUSH(arena, &l.files, (br_marked_file){path, false});
    bool starts_line = true, is_damaged = false;
    while (l.at < l.end) {
        br_piece piece = br_scan(l.at, l.end);
        br_token token = take(&l, piece);
        if (piece.kind == PIECE_STRAY)
            report_stray(&l, &token);
        else if (piece.kind == PIECE_UNCLOSED)
            report_unclosed(&l, token);
        else if (piece.kind == PIECE_TOKEN && starts_line && br_token_is(&token, "#"))
            read_directive(&l);
        else if (piece.kind == PIECE_TOKEN)
            BR_PUSH(arena, &l.tokens, token);
        if (piece.kind == PIECE_TOKEN && !br_token_is(&token, "#"))
            l.place.unroll = 0;
        is_damaged |= piece.kind == PIECE_STRAY || piece.kind == PIECE_UNCLOSED;
        starts_line = piece.kind == PIECE_NEWLINE || (starts_line && piece.kind == PIECE_BLANK);
    }
    br_token last = l.tokens.count ? l.tokens.items[l.tokens.count - 1] : l.place;
    BR_PUSH(arena, &l.tokens, (br_token){.text = l.end, .file = last.file, .line = last.line});
    br_tokens tokens = {text,       l.tokens.items, l.tokens.count - 1,
                        is_damaged, l.files.items,  l.files.count};
    br_diagnostics_use_tokens(diagnostics, tokens);
    return tokens;
}
