/* lex.c: Octave's tokens. Comments and continuations vanish, and in brackets the blanks that
 * separate elements become commas. */
#include "syntax.h"

typedef struct lexer {
    const char *at, *end;
    af_place place;
    af_token *last;
    char open[AF_MAX_NESTING + 1]; /* the brackets around `at`, from index 1 */
    int depth;
    bool starts_line;
} lexer;

static const char keywords[] =
    " break case catch classdef continue do else elseif end end_try_catch end_unwind_protect endfor"
    " endfunction endif endparfor endswitch endwhile for function global if otherwise parfor"
    " persistent return switch try until unwind_protect unwind_protect_cleanup while ";

/* Longer ones first, each with its usual spelling if it has another. */
static const char *const symbols[][2] = {
    {".**=", ".^="}, {".**", ".^"}, {"**=", "^="}, {".^="}, {".*="}, {"./="}, {".\\="},
    {"**", "^"},     {"~=", "!="},  {".^"},        {".*"},  {"./"},  {".\\"}, {".'", "'"},
    {"=="},          {"!="},        {"<="},        {">="},  {"&&"},  {"||"},  {"++"},
    {"--"},          {"+="},        {"-="},        {"*="},  {"/="},  {"\\="}, {"^="},
    {"&="},          {"|="},        {"~", "!"}};

static bool among(char c, const char *set) {
    return c && strchr(set, c);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static void add(lexer *l, af_token_kind kind, const char *text) {
    l->last = l->last->next = AF_NEW(af_token);
    *l->last = (af_token){kind, text, l->place, NULL};
    l->starts_line = false;
}

static const char *take(lexer *l, const char *end) {
    const char *text = af_format("%.*s", (int)(end - l->at), l->at);
    l->at = end;
    return text;
}

static void skip_to_line_end(lexer *l) {
    while (l->at < l->end && !among(*l->at, "\r\n"))
        l->at++;
}

static void next_line(lexer *l) {
    skip_to_line_end(l);
    if (l->at < l->end)
        l->at += l->at[0] == '\r' && l->at[1] == '\n' ? 2 : 1;
    l->place.line += l->place.line > 0;
    l->starts_line = true;
}

/* 1 for a line that opens a block comment, and -1 for one that closes it. */
static int block_marker(const char *at) {
    at += strspn(at, " \t");
    if (!among(at[0], "%#") || !among(at[1], "{}"))
        return 0;
    char after = at[2 + strspn(at + 2, " \t")];
    return after && !among(after, "\r\n") ? 0 : at[1] == '{' ? 1 : -1;
}

static void skip_comment(lexer *l) {
    if (!l->starts_line) {
        skip_to_line_end(l);
        return;
    }
    int depth = 0;
    do {
        depth += block_marker(l->at);
        next_line(l);
    } while (depth > 0 && l->at < l->end);
}

/* Returns whether there was anything to skip. */
static bool skip_blanks(lexer *l) {
    for (const char *start = l->at;;) {
        if (among(*l->at, " \t"))
            l->at++;
        else if (among(*l->at, "%#"))
            skip_comment(l);
        else if (strncmp(l->at, "...", 3) == 0 ||
                 (among(*l->at, "\r\n") && l->open[l->depth] == '('))
            next_line(l);
        else
            return l->at != start;
    }
}

static bool follows_value(const lexer *l) {
    const af_token *t = l->last;
    return t->kind == AF_T_SYMBOL ? among(t->text[0], ")]}'") : t->kind != AF_T_END;
}

static bool starts_element(const char *at) {
    return is_letter(at[0]) || is_digit(at[0]) || among(at[0], "([{'\"@") ||
           (at[0] == '.' && is_digit(at[1])) || (among(at[0], "!~") && at[1] != '=') ||
           (among(at[0], "+-") && !among(at[1], " \t"));
}

static const char *skip_word(const char *at) {
    while (is_letter(*at) || is_digit(*at))
        at++;
    return at;
}

static void lex_word(lexer *l) {
    const char *word = take(l, skip_word(l->at));
    bool is_field = l->last->kind == AF_T_SYMBOL && af_is(l->last->text, ".");
    bool is_keyword = !l->depth && !is_field && af_is_among(word, keywords);
    add(l, is_keyword ? AF_T_SYMBOL : AF_T_NAME, word);
}

/* Takes any letters too. Whether they make sense is decided when the number is used. */
static void lex_number(lexer *l) {
    const char *at = skip_word(l->at);
    bool is_hex = among(l->at[1], "xX");
    if (at[0] == '.' && !among(at[1], "*/\\^'") && strncmp(at, "...", 3) != 0)
        at = skip_word(at + 1);
    if (!is_hex && among(at[-1], "eEdD") && among(at[0], "+-") && is_digit(at[1]))
        at = skip_word(at + 1);
    add(l, AF_T_NUMBER, take(l, at));
}

static char unescape(char c) {
    static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
    return among(c, letters) ? codes[strchr(letters, c) - letters] : c;
}

static void lex_string(lexer *l) {
    char quote = *l->at++;
    const char *end = l->at;
    for (; *end != quote || end[1] == quote; end++) {
        end += *end == quote || (quote == '"' && *end == '\\');
        if (!*end || among(*end, "\r\n")) {
            add(l, AF_T_BAD, "a string is not closed on its line");
            l->at = end;
            return;
        }
    }
    char *text = mxCalloc((size_t)(end - l->at) + 1, 1);
    for (char *to = text; l->at < end; l->at++) {
        bool is_escape = quote == '"' && *l->at == '\\';
        l->at += is_escape || *l->at == quote;
        *to++ = is_escape ? unescape(*l->at) : *l->at;
    }
    l->at++;
    add(l, AF_T_STRING, text);
}

static void lex_symbol(lexer *l) {
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        size_t length = strlen(symbols[i][0]);
        if (strncmp(l->at, symbols[i][0], length) == 0) {
            l->at += length;
            add(l, AF_T_SYMBOL, symbols[i][symbols[i][1] != NULL]);
            return;
        }
    }
    char c = *l->at;
    if (!among(c, "+-*/\\^<>=!&|:,;()[]{}@.'")) {
        add(l, AF_T_BAD,
            af_format("the byte 0x%02X is allowed only in comments and strings", (unsigned char)c));
        l->at++;
        return;
    }
    if (among(c, "([{")) {
        if (l->depth == AF_MAX_NESTING)
            AF_REFUSE(l->place, "more than %d levels of nesting", AF_MAX_NESTING);
        l->open[++l->depth] = c;
    }
    l->depth -= l->depth && among(c, ")]}");
    add(l, AF_T_SYMBOL, take(l, l->at + 1));
}

static void lex_token(lexer *l) {
    char c = *l->at;
    if (among(c, "\r\n")) {
        add(l, AF_T_SYMBOL, "\n");
        next_line(l);
    } else if (is_letter(c)) {
        lex_word(l);
    } else if (is_digit(c) || (c == '.' && is_digit(l->at[1]))) {
        lex_number(l);
    } else if (c == '"' || (c == '\'' && !follows_value(l))) {
        lex_string(l);
    } else {
        lex_symbol(l);
    }
}

/* A zero byte follows the text. */
af_token *af_lex(const char *text, size_t size, af_place start) {
    if (size > AF_MAX_BYTES)
        AF_REFUSE(start, "the text is longer than %d bytes", AF_MAX_BYTES);
    af_token head = {0};
    lexer l = {.at = text, .end = text + size, .place = start, .last = &head, .starts_line = true};
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        l.at += 3;
    for (;;) {
        bool is_apart = skip_blanks(&l);
        if (l.at == l.end)
            break;
        if (is_apart && among(l.open[l.depth], "[{") && follows_value(&l) && starts_element(l.at))
            add(&l, AF_T_SYMBOL, ",");
        lex_token(&l);
    }
    add(&l, AF_T_END, "");
    return head.next;
}
