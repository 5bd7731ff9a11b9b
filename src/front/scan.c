#include "front/scan.h"

#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

enum { BYTE_ORDER_MARK = 0xFEFF, END_OF_FILE_MARK = 0x1A };

uint32_t br_decode_character(const char *at, int *length) {
    const unsigned char *s = (const unsigned char *)at;
    int count = s[0] < 0xC2 || s[0] > 0xF4 ? 1 : s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;
    uint32_t code = s[0] & (0x7FU >> count);
    int valid = 1;
    for (; valid < count && (s[valid] & 0xC0) == 0x80; valid++)
        code = code << 6 | (s[valid] & 0x3F);
    *length = valid == count ? count : 1;
    if (*length > 1)
        return code;
    static const uint16_t quotes_and_dashes[] = {0x2018, 0x2019, 0x201C, 0x201D,
                                                 0x2022, 0x2013, 0x2014};
    return s[0] >= 0x91 && s[0] <= 0x97 ? quotes_and_dashes[s[0] - 0x91] : s[0];
}

int br_encode_utf8(uint32_t code, char bytes[4]) {
    int count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (int i = count - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(count == 1 ? code : 0xFF00U >> count | code);
    return count;
}

static bool is_wide_space(uint32_t code) {
    return code == 0xA0 || code == 0xAD || (code >= 0x2000 && code <= 0x200F) || code == 0x202F ||
           code == 0x205F || code == 0x2060 || code == 0x3000 || code == BYTE_ORDER_MARK;
}

/* Letters of other alphabets may be in names; punctuation and signs that look like C's may not. */
static bool is_wide_letter(uint32_t code) {
    return (code == 0xB5 || code >= 0xC0) && code != 0xD7 && code != 0xF7 &&
           !(code >= 0x2000 && code <= 0x206F) && !(code >= 0x2190 && code <= 0x2BFF) &&
           !(code >= 0x3000 && code <= 0x3003) && !(code >= 0xFE00 && code <= 0xFF65) &&
           code != 0xFFFD;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* The length of the letter or digit at `at`, or 0. */
static int name_character(const char *at) {
    char c = *at;
    if ((unsigned char)c < 0x80)
        return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
    int length;
    uint32_t code = br_decode_character(at, &length);
    return length > 1 && is_wide_letter(code) ? length : 0;
}

static br_piece token_piece(br_token_kind kind, const char *end) {
    return (br_piece){PIECE_TOKEN, kind, end};
}

static br_piece scan_literal(const char *at, const char *end) {
    char quote = *at++;
    for (; at < end && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at + 1 < end;
    if (at == end || *at != quote)
        return (br_piece){.kind = PIECE_UNCLOSED, .end = at};
    return token_piece(quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER, at + 1);
}

static br_piece scan_name(const char *start, const char *end) {
    const char *at = start;
    for (int length; (length = name_character(at)) != 0;)
        at += length;
    bool is_prefix = (at - start == 1 && strchr("LuU", *start)) ||
                     (at - start == 2 && start[0] == 'u' && start[1] == '8');
    if (is_prefix && (*at == '"' || *at == '\''))
        return scan_literal(at, end);
    return token_piece(TOKEN_NAME, at);
}

static br_piece scan_number(const char *at) {
    for (at++;;) {
        int length = name_character(at);
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        if (!length && !is_sign && *at != '.')
            return token_piece(TOKEN_NUMBER, at);
        at += length ? length : 1;
    }
}

static br_piece scan_comment(const char *at, const char *end) {
    if (at[1] == '*') {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return (br_piece){.kind = close ? PIECE_BLANK : PIECE_UNCLOSED,
                          .end = close ? close + 2 : end};
    }
    while (at < end && (*at != '\n' || at[-1] == '\\'))
        at++;
    return (br_piece){.kind = PIECE_BLANK, .end = at};
}

static int punctuator_length(const char *at) {
    switch (at[0]) {
    case '<':
    case '>': return at[1] == at[0] ? 2 + (at[2] == '=') : 1 + (at[1] == '=');
    case '-': return 1 + (at[1] == '-' || at[1] == '=' || at[1] == '>');
    case '+':
    case '&':
    case '|': return 1 + (at[1] == at[0] || at[1] == '=');
    case '*':
    case '/':
    case '%':
    case '^':
    case '!':
    case '=': return 1 + (at[1] == '=');
    case '#': return 1 + (at[1] == '#');
    case '.': return at[1] == '.' && at[2] == '.' ? 3 : 1;
    default: return at[0] && strchr("()[]{},;:?~", at[0]);
    }
}

br_piece br_scan(const char *at, const char *end) {
    size_t blanks = *at <= ' ' ? strspn(at, " \t\f\v\r") : 0;
    if (blanks)
        return (br_piece){.kind = PIECE_BLANK, .end = at + blanks};
    if (*at == '\n')
        return (br_piece){.kind = PIECE_NEWLINE, .end = at + 1};
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return scan_number(at);
    if (name_character(at))
        return scan_name(at, end);
    if (*at == '"' || *at == '\'')
        return scan_literal(at, end);
    if (*at == '/' && (at[1] == '/' || at[1] == '*'))
        return scan_comment(at, end);
    int length = punctuator_length(at);
    if (length)
        return token_piece(TOKEN_PUNCTUATOR, at + length);
    bool is_space = is_wide_space(br_decode_character(at, &length));
    return (br_piece){.kind = is_space ? PIECE_BLANK : PIECE_STRAY, .end = at + length};
}

/* The position of the high byte in each pair, or -1 if this is not UTF-16. */
static int utf16_high_byte(br_bytes saved) {
    const unsigned char *s = (const unsigned char *)saved.data;
    if (saved.size < 2)
        return -1;
    if (s[0] + s[1] == 0xFE + 0xFF)
        return s[0] == 0xFF;
    if (saved.size >= 4 && !s[0] != !s[1] && !s[0] == !s[2] && !s[1] == !s[3])
        return s[1] == 0;
    return -1;
}

static br_bytes from_utf16(br_arena *arena, br_bytes saved, int high) {
    const unsigned char *s = (const unsigned char *)saved.data;
    br_text text = {.arena = arena};
    uint32_t lead = 0;
    for (size_t i = 0; i + 1 < saved.size; i += 2) {
        uint32_t code = (uint32_t)s[i + high] << 8 | s[i + !high];
        if (code >= 0xD800 && code < 0xDC00) {
            lead = code - 0xD800;
            continue;
        }
        if (code >= 0xDC00 && code < 0xE000)
            code = 0x10000 + (lead << 10) + (code - 0xDC00);
        char bytes[4];
        br_text_append(&text, bytes, (size_t)br_encode_utf8(code, bytes));
    }
    return (br_bytes){br_text_string(&text), text.length};
}

br_bytes br_normalize_source(br_arena *arena, br_bytes saved) {
    int high = utf16_high_byte(saved);
    if (high >= 0)
        saved = from_utf16(arena, saved, high);
    const char *at = saved.data, *end = at + saved.size;
    if (saved.size >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    if (at < end && end[-1] == END_OF_FILE_MARK)
        end--;
    char *text = BR_NEW(arena, char, saved.size + 2);
    size_t size = 0;
    for (; at < end; at++)
        if (at[0] != '\r' || at[1] != '\n')
            text[size++] = (char)(*at == '\r' ? '\n' : *at);
    if (size > 0 && text[size - 1] != '\n')
        text[size++] = '\n';
    return (br_bytes){text, size};
}

br_bytes br_reread_source(br_arena *arena, const char *path) {
    br_bytes saved = {"", 0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        br_read_file(arena, path, BR_MAX_SOURCE_BYTES, &saved);
    return br_normalize_source(arena, saved);
}
