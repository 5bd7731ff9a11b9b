/* diagnostics.c: the preprocessor keeps line numbers but not columns, so a token's column is found
 * by aligning the tokens of its line with those of the line that the user wrote. */
#include "front/diagnostics.h"

#include "base/error.h"
#include "base/text.h"
#include "front/scan.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 25, MOST_KEPT = 1000, MOST_ALIGNED = 1 << 20, SHOWN_EACH_SIDE = 100 };

typedef struct diagnostic {
    br_token token;
    br_text message, notes;
} diagnostic;

struct br_diagnostics {
    br_arena *arena;
    br_source source;
    br_tokens tokens;
    BR_LIST(diagnostic) errors;
    size_t count;
    bool dropped_last;
    const char *loaded_path;
    br_bytes loaded;
};

typedef BR_LIST(br_bytes) words;

/* A position in a line of some text. */
typedef struct caret {
    const char *line, *at;
} caret;

br_diagnostics *br_diagnostics_create(br_arena *arena, const br_source *source) {
    br_diagnostics *diagnostics = BR_NEW(arena, br_diagnostics, 1);
    diagnostics->arena = arena;
    if (source)
        diagnostics->source = *source;
    return diagnostics;
}

void br_diagnostics_use_tokens(br_diagnostics *diagnostics, br_tokens tokens) {
    if (!diagnostics->tokens.items)
        diagnostics->tokens = tokens;
}

size_t br_error_count(const br_diagnostics *diagnostics) {
    return diagnostics->count;
}

void br_error_at(br_diagnostics *diagnostics, const br_token *token, const char *format, ...) {
    if (!diagnostics)
        return;
    diagnostics->count++;
    diagnostics->dropped_last = diagnostics->errors.count == MOST_KEPT;
    for (size_t i = 0; i < diagnostics->errors.count && !diagnostics->dropped_last; i++)
        diagnostics->dropped_last = diagnostics->errors.items[i].token.text == token->text;
    if (diagnostics->dropped_last)
        return;
    diagnostic error = {*token, {.arena = diagnostics->arena}, {.arena = diagnostics->arena}};
    va_list args;
    va_start(args, format);
    br_text_vprintf(&error.message, format, args);
    va_end(args);
    BR_PUSH(diagnostics->arena, &diagnostics->errors, error);
}

void br_hint(br_diagnostics *diagnostics, const char *format, ...) {
    if (!diagnostics || diagnostics->dropped_last || diagnostics->errors.count == 0)
        return;
    br_text *notes = &diagnostics->errors.items[diagnostics->errors.count - 1].notes;
    br_text_add(notes, "\nnote: ");
    va_list args;
    va_start(args, format);
    br_text_vprintf(notes, format, args);
    va_end(args);
}

/* The user's text of a file; empty if it cannot be had again. */
static br_bytes original_text(br_diagnostics *d, const char *path) {
    if (d->loaded_path && strcmp(d->loaded_path, path) == 0)
        return d->loaded;
    const char *given = d->source.text;
    bool is_given = given && strcmp(path, d->source.path ? d->source.path : "<source>") == 0;
    d->loaded_path = path;
    d->loaded = is_given ? br_normalize_source(d->arena, (br_bytes){given, strlen(given)})
                         : br_reread_source(d->arena, path);
    return d->loaded;
}

static words written_words(br_arena *arena, br_bytes text, int line) {
    words found = {0};
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end && line > 0;) {
        br_piece piece = br_scan(at, end);
        if (line == 1 && piece.kind != PIECE_BLANK && piece.kind != PIECE_NEWLINE)
            BR_PUSH(arena, &found, (br_bytes){at, (size_t)(piece.end - at)});
        for (; at < piece.end; at++)
            line -= *at == '\n';
    }
    return found;
}

static bool on_same_line(const br_token *a, const br_token *b) {
    return a->line == b->line && a->file == b->file;
}

/* How many tokens start before `text`. */
static size_t tokens_before(const br_diagnostics *d, const char *text) {
    size_t count = 0;
    for (size_t high = d->tokens.count; count < high;) {
        size_t middle = (count + high) / 2;
        if ((uintptr_t)d->tokens.items[middle].text < (uintptr_t)text)
            count = middle + 1;
        else
            high = middle;
    }
    return count;
}

/* The lexed tokens of the token's line, itself included, and its index among them. */
static words lexed_words(const br_diagnostics *d, const br_token *token, size_t *index) {
    const br_token *items = d->tokens.items;
    size_t next = tokens_before(d, token->text);
    size_t first = next;
    while (first > 0 && on_same_line(&items[first - 1], token))
        first--;
    words found = {0};
    for (size_t i = first; i < next; i++)
        BR_PUSH(d->arena, &found, (br_bytes){items[i].text, (size_t)items[i].length});
    *index = found.count;
    BR_PUSH(d->arena, &found, (br_bytes){token->text, (size_t)token->length});
    for (size_t i = next; i < d->tokens.count && on_same_line(&items[i], token); i++)
        if (items[i].text != token->text)
            BR_PUSH(d->arena, &found, (br_bytes){items[i].text, (size_t)items[i].length});
    return found;
}

static bool same_word(br_bytes a, br_bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* The written word that lexed word `index` came from: its partner in a longest common
 * subsequence, else the name of the macro that produced it. */
static size_t align_middle(br_arena *arena, words lexed, words written, size_t index) {
    size_t width = written.count + 1;
    if (width * (lexed.count + 1) > MOST_ALIGNED)
        return 0;
    int *common = BR_NEW(arena, int, width *(lexed.count + 1));
    for (size_t i = lexed.count; i-- > 0;)
        for (size_t j = written.count; j-- > 0;)
            common[i * width + j] =
                same_word(lexed.items[i], written.items[j])
                    ? common[(i + 1) * width + j + 1] + 1
                    : (int)br_max(common[(i + 1) * width + j], common[i * width + j + 1]);
    size_t macro = 0;
    for (size_t i = 0, j = 0; i <= index && j < written.count;) {
        if (same_word(lexed.items[i], written.items[j])) {
            if (i == index)
                return j;
            i++, j++;
            continue;
        }
        const char *word = written.items[j].data;
        if (br_scan(word, word + written.items[j].size).token == TOKEN_NAME)
            macro = j;
        if (common[(i + 1) * width + j] >= common[i * width + j + 1])
            i++;
        else
            j++;
    }
    return macro;
}

static size_t align(br_arena *arena, words lexed, words written, size_t index) {
    size_t start = 0;
    while (start < written.count - 1 && start < index &&
           same_word(lexed.items[start], written.items[start]))
        start++;
    if (start == index && same_word(lexed.items[start], written.items[start]))
        return start;
    while (written.count > start + 1 &&
           same_word(lexed.items[lexed.count - 1], written.items[written.count - 1])) {
        written.count--;
        if (--lexed.count == index)
            return written.count;
    }
    lexed = (words){lexed.items + start, lexed.count - start, 0};
    written = (words){written.items + start, written.count - start, 0};
    return start + align_middle(arena, lexed, written, index - start);
}

static caret caret_in(br_bytes text, const char *at) {
    const char *line = at;
    while (line > text.data && line[-1] != '\n')
        line--;
    return (caret){line, at};
}

static caret find_caret(br_diagnostics *d, const br_token *token) {
    size_t before = tokens_before(d, token->text);
    bool at_end = token->length == 0 && before > 0;
    if (at_end)
        token = &d->tokens.items[before - 1];
    br_bytes text = original_text(d, token->file);
    words written = written_words(d->arena, text, token->line);
    if (written.count > 0 && written.items[0].data[0] != '#') {
        size_t index;
        words lexed = lexed_words(d, token, &index);
        br_bytes word = written.items[align(d->arena, lexed, written, index)];
        return caret_in(text, word.data + (at_end ? word.size : 0));
    }
    if ((uintptr_t)token->text - (uintptr_t)d->tokens.text.data > d->tokens.text.size)
        return caret_in(text, text.data + text.size);
    return caret_in(d->tokens.text, token->text + (at_end ? token->length : 0));
}

/* Writes the line as UTF-8 without control characters, cut down if it is very long. */
static void add_line(br_text *out, caret place, int column) {
    br_text pointer = {.arena = out->arena};
    if (column > SHOWN_EACH_SIDE + 1) {
        br_text_add(out, "...");
        br_text_add(&pointer, "   ");
    }
    const char *at = place.line;
    for (int i = 1, length; *at && *at != '\n'; i++, at += length) {
        uint32_t code = br_decode_character(at, &length);
        if (i > column + SHOWN_EACH_SIDE) {
            br_text_add(out, "...");
            break;
        }
        if (i < column - SHOWN_EACH_SIDE)
            continue;
        bool is_control = (code < ' ' && code != '\t') || (code >= 0x7F && code < 0xA0);
        char bytes[4];
        br_text_append(out, bytes, (size_t)br_encode_utf8(is_control ? ' ' : code, bytes));
        if (i < column)
            br_text_add(&pointer, code == '\t' ? "\t" : " ");
    }
    br_text_printf(out, "\n%s^", br_text_string(&pointer));
}

static void add_error(br_diagnostics *d, br_text *out, const diagnostic *error) {
    caret place = find_caret(d, &error->token);
    int column = 1;
    for (const char *at = place.line; at < place.at; column++) {
        int length;
        br_decode_character(at, &length);
        at += length;
    }
    br_text_printf(out, "%s:%d:%d: error: %s\n", error->token.file, error->token.line, column,
                   br_text_string(&error->message));
    add_line(out, place, column);
    br_text_add(out, br_text_string(&error->notes));
}

static int by_position(const void *a, const void *b) {
    uintptr_t x = (uintptr_t)((const diagnostic *)a)->token.text;
    uintptr_t y = (uintptr_t)((const diagnostic *)b)->token.text;
    return (x > y) - (x < y);
}

br_status br_diagnostics_status(br_diagnostics *diagnostics) {
    size_t count = diagnostics->errors.count;
    if (count == 0)
        return BR_OK;
    qsort(diagnostics->errors.items, count, sizeof(diagnostic), by_position);
    br_text out = {.arena = diagnostics->arena};
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        br_text_add(&out, i ? "\n" : "");
        add_error(diagnostics, &out, &diagnostics->errors.items[i]);
    }
    if (count > MOST_SHOWN)
        br_text_printf(&out, "\nnote: only the first %d errors are shown", MOST_SHOWN);
    return BR_FAIL(BR_ERROR_SOURCE, "%s", out.data);
}
