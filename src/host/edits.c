#include "host/edits.h"

#include <string.h>

typedef struct br_edit {
    const char *before, *instead, *after;
    bool drops_pragmas; /* those just before the token */
} br_edit;

void br_edits_init(br_edits *edits, br_arena *arena, const br_tokens *tokens) {
    *edits = (br_edits){arena, tokens, BR_NEW(arena, br_edit, tokens->count + 1)};
}

static const char *join(br_arena *arena, const char *left, const char *right) {
    return !left ? right : !right ? left : br_format(arena, "%s%s", left, right);
}

void br_edit_before(br_edits *edits, size_t token, const char *text) {
    edits->items[token].before = join(edits->arena, text, edits->items[token].before);
}

void br_edit_after(br_edits *edits, size_t token, const char *text) {
    edits->items[token].after = join(edits->arena, edits->items[token].after, text);
}

void br_edit_wrap(br_edits *edits, br_span span, const char *before, const char *after) {
    br_edit_before(edits, span.first, before);
    br_edit_after(edits, span.end - 1, after);
}

void br_edit_replace(br_edits *edits, size_t token, const char *text) {
    edits->items[token].instead = text;
}

void br_edit_erase(br_edits *edits, br_span span) {
    for (size_t i = span.first; i < span.end; i++)
        edits->items[i] = (br_edit){.instead = "", .drops_pragmas = i > span.first};
}

void br_edit_replace_span(br_edits *edits, br_span span, const char *text) {
    br_edit_erase(edits, span);
    br_edit_replace(edits, span.first, text);
}

static void add_token(br_text *out, const br_token *token, const br_edit *edit) {
    if (edit->before)
        br_text_add(out, edit->before);
    if (edit->instead)
        br_text_add(out, edit->instead);
    else
        br_text_append(out, token->text, (size_t)token->length);
    if (edit->after)
        br_text_add(out, edit->after);
}

static void add_without_pragmas(br_text *out, const char *from, const char *end) {
    while (from < end) {
        const char *newline = memchr(from, '\n', (size_t)(end - from));
        const char *next = newline ? newline + 1 : end;
        const char *word = from + strspn(from, " \t");
        if (newline && strncmp(word, "#pragma", strlen("#pragma")) == 0)
            from = newline;
        br_text_append(out, from, (size_t)(next - from));
        from = next;
    }
}

/* After a change, the rest of the line goes on in its old column, for the compiler's carets. */
static void restore_column(br_text *out, const br_tokens *tokens, const br_token *token) {
    enum { WIDEST = 256 };
    const char *at = token->text;
    int column = 0;
    while (column < WIDEST && at - column > tokens->text.data && at[-column - 1] != '\n')
        column++;
    if (column < WIDEST)
        br_text_printf(out, "\n# %d\n%*s", token->line, column, "");
}

void br_edits_apply(const br_edits *edits, br_text *out) {
    const br_tokens *tokens = edits->tokens;
    const char *done = tokens->text.data;
    bool is_shifted = false;
    for (size_t i = 0; i < tokens->count; i++) {
        const br_token *token = &tokens->items[i];
        br_edit edit = edits->items[i];
        size_t gap = (size_t)(token->text - done);
        if (edit.drops_pragmas)
            add_without_pragmas(out, done, token->text);
        else
            br_text_append(out, done, gap);
        if (!edit.instead && (edit.before || (is_shifted && !memchr(done, '\n', gap)))) {
            br_text_add(out, edit.before ? edit.before : "");
            edit.before = NULL;
            restore_column(out, tokens, token);
        }
        add_token(out, token, &edit);
        is_shifted = edit.instead || edit.after;
        done = token->text + token->length;
    }
    br_text_append(out, done, (size_t)(tokens->text.data + tokens->text.size - done));
}

static const char *spell(const br_edits *edits, br_span span, bool is_edited) {
    br_text text = {.arena = edits->arena};
    for (size_t i = span.first; i < span.end; i++) {
        const br_token *token = &edits->tokens->items[i];
        if (i > span.first && token[-1].text + token[-1].length != token->text)
            br_text_add(&text, " ");
        add_token(&text, token, is_edited ? &edits->items[i] : &(br_edit){0});
    }
    return br_text_string(&text);
}

const char *br_span_written(const br_edits *edits, br_span span) {
    return spell(edits, span, false);
}

const char *br_span_edited(const br_edits *edits, br_span span) {
    return spell(edits, span, true);
}
