#include "base/python_literal.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

/* A struct within a struct takes two levels. */
enum { MAX_DEPTH = 80, MAX_PARTS = 1 << 16, EXCERPT_BYTES = 200 };

typedef struct parser {
    br_arena *arena;
    const char *at;
    int parts;
} parser;

const char *br_excerpt(br_arena *arena, const char *start, const char *end) {
    br_text text = {.arena = arena};
    while (end > start && strchr(" \n", end[-1]))
        end--;
    while (start < end && text.length < EXCERPT_BYTES) {
        const unsigned char *bytes = (const unsigned char *)start;
        size_t length = *bytes < ' ' || *bytes == 0x7f ? 0 : br_utf8_length(bytes);
        br_text_append(&text, length ? start : "?", length ? length : 1);
        start += length ? length : 1;
    }
    br_text_add(&text, start < end ? "..." : "");
    return br_text_string(&text);
}

static br_status expected(const parser *p, const char *what) {
    if (!*p->at)
        return BR_FAIL(BR_ERROR_FILE, "expected %s at its end", what);
    return BR_FAIL(BR_ERROR_FILE, "expected %s before `%s`", what,
                   br_excerpt(p->arena, p->at, p->at + strlen(p->at)));
}

static void skip_blanks(parser *p) {
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *word) {
    skip_blanks(p);
    bool is_next = strncmp(p->at, word, strlen(word)) == 0;
    p->at += is_next ? strlen(word) : 0;
    return is_next;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

/* integer = ["-"] digit... ["L"], the last from Python 2 */
static void parse_integer(parser *p, br_literal *literal) {
    bool is_negative = take(p, "-");
    int64_t value = 0;
    for (; is_digit(*p->at); p->at++)
        value = value > (INT64_MAX - 9) / 10 ? INT64_MAX : value * 10 + (*p->at - '0');
    p->at += *p->at == 'L';
    literal->kind = BR_LITERAL_INTEGER;
    literal->integer = is_negative ? -value : value;
}

/* string = ["u" | "b"] quote character... quote */
static br_status parse_string(parser *p, br_literal *literal) {
    p->at += !is_quote(*p->at);
    char quote = *p->at++;
    const char *first = p->at;
    while (*p->at && *p->at != quote)
        p->at += *p->at == '\\' && p->at[1] ? 2 : 1;
    if (!*p->at)
        return expected(p, "a closing quote");
    literal->kind = BR_LITERAL_STRING;
    literal->string = br_arena_string(p->arena, first, (size_t)(p->at++ - first));
    return BR_OK;
}

static br_status parse(parser *p, int depth, br_literal *literal);

static br_status parse_part(parser *p, int depth, br_literal *whole) {
    br_literal part;
    BR_TRY(parse(p, depth + 1, &part));
    BR_PUSH(p->arena, &whole->parts, part);
    return BR_OK;
}

/* parts = [part {"," part} [","]] closer, where a dict's part is literal ":" literal */
static br_status parse_parts(parser *p, int depth, br_literal_kind kind, const char *closer,
                             br_literal *literal) {
    literal->kind = kind;
    for (bool may_go_on = true; !take(p, closer); may_go_on = take(p, ",")) {
        if (!may_go_on)
            return expected(p, br_format(p->arena, "',' or '%s'", closer));
        BR_TRY(parse_part(p, depth, literal));
        if (kind == BR_LITERAL_DICT)
            BR_TRY(take(p, ":") ? parse_part(p, depth, literal) : expected(p, "':'"));
    }
    return BR_OK;
}

static br_status parse_any_kind(parser *p, int depth, br_literal *literal) {
    const char *at = p->at;
    if (take(p, "("))
        return parse_parts(p, depth, BR_LITERAL_TUPLE, ")", literal);
    if (take(p, "["))
        return parse_parts(p, depth, BR_LITERAL_LIST, "]", literal);
    if (take(p, "{"))
        return parse_parts(p, depth, BR_LITERAL_DICT, "}", literal);
    if (is_quote(at[*at == 'u' || *at == 'b']))
        return parse_string(p, literal);
    if (is_digit(at[*at == '-'])) {
        parse_integer(p, literal);
    } else if (take(p, "True") || take(p, "False")) {
        literal->kind = BR_LITERAL_BOOL;
        literal->integer = *at == 'T';
    } else if (!take(p, "None")) {
        return expected(p, "a value");
    }
    return BR_OK;
}

static br_status parse(parser *p, int depth, br_literal *literal) {
    if (depth > MAX_DEPTH || ++p->parts > MAX_PARTS)
        return BR_FAIL(BR_ERROR_FILE, "it has more than %d levels or %d values", MAX_DEPTH,
                       MAX_PARTS);
    skip_blanks(p);
    *literal = (br_literal){.start = p->at};
    BR_TRY(parse_any_kind(p, depth, literal));
    literal->end = p->at;
    return BR_OK;
}

br_status br_parse_literal(br_arena *arena, const char *text, br_literal *literal) {
    parser p = {arena, text};
    BR_TRY(parse(&p, 0, literal));
    skip_blanks(&p);
    return *p.at ? expected(&p, "the end") : BR_OK;
}
