#include "front/parser.h"

#include "base/hash.h"
#include "base/text.h"
#include "front/outline.h"

#include <string.h>

static const char *const keywords[] = {
    [WORD_TYPE] = "void _Bool char short int long float double signed unsigned __signed__ __signed",
    [WORD_FOREIGN] = "_Complex __complex__ _Imaginary __int128 _Float16 _Float128 __float128 "
                     "__builtin_va_list __auto_type",
    [WORD_TAG] = "struct union enum",
    [WORD_QUALIFIER] = "const __const __const__ volatile __volatile__ restrict __restrict "
                       "__restrict__ typedef static extern register auto inline __inline "
                       "__inline__ _Noreturn _Thread_local __thread __extension__ "
                       "__global__ __device__ __host__ __shared__ __constant__ __managed__ "
                       "__forceinline__ __noinline__ __grid_constant__",
    [WORD_ATTRIBUTE] = "__attribute__ __attribute __asm__ __asm _Alignas _Atomic __typeof__ "
                       "__typeof _Static_assert __launch_bounds__ __align__",
    [WORD_RESERVED] = "if else for while do switch case default break continue return goto sizeof "
                      "_Alignof __alignof__ _Generic",
};

static br_name **bucket_of(const br_parser *p, const char *text, int length) {
    return &p->buckets[br_hash_bytes(0, text, (size_t)length) & (p->bucket_count - 1)];
}

static void grow_table(br_parser *p) {
    br_name **old = p->buckets;
    size_t old_count = p->bucket_count;
    p->bucket_count = old ? 4 * old_count : 256;
    p->buckets = BR_NEW(p->arena, br_name *, p->bucket_count);
    for (size_t i = 0; old && i < old_count; i++) {
        for (br_name *name = old[i], *next; name; name = next) {
            br_name **bucket = bucket_of(p, name->text, name->length);
            next = name->next;
            name->next = *bucket;
            *bucket = name;
        }
    }
}

br_name *br_name_of(br_parser *p, const br_token *token) {
    if (p->name_count == p->bucket_count)
        grow_table(p);
    br_name **bucket = bucket_of(p, token->text, token->length);
    for (br_name *name = *bucket; name; name = name->next)
        if (name->length == token->length &&
            memcmp(name->text, token->text, (size_t)token->length) == 0)
            return name;
    br_name *name = BR_NEW(p->arena, br_name, 1);
    name->text = br_arena_string(p->arena, token->text, (size_t)token->length);
    name->length = token->length;
    name->builtin_type = strchr("bcdfilpsu", name->text[0]) ? br_builtin_type(name->text) : NULL;
    if (p->is_cuda && name->builtin_type && name->builtin_type->has_fixed)
        name->builtin_type = NULL;
    name->next = *bucket;
    p->name_count++;
    return *bucket = name;
}

word_class br_word_of(br_parser *p, const br_token *token) {
    return token->kind == TOKEN_NAME ? br_name_of(p, token)->word : WORD_RESERVED;
}

const char *br_spelling(br_parser *p, const br_token *token) {
    return br_name_of(p, token)->text;
}

static void add_keywords(br_parser *p, word_class word, const char *list) {
    for (const char *at = list; *at; at += strspn(at, " ")) {
        br_token token = {.text = at, .length = (int)strcspn(at, " ")};
        br_name_of(p, &token)->word = word;
        at += token.length;
    }
}

br_parser *br_parser_create(br_arena *arena, const br_tokens *tokens, const br_unit *unit,
                            br_diagnostics *diagnostics) {
    br_parser *p = BR_NEW(arena, br_parser, 1);
    p->arena = arena;
    p->tokens = *tokens;
    p->is_cuda = unit->is_cuda;
    p->is_brookgpu = unit->is_brookgpu && !unit->is_cuda;
    p->now.errors = p->now.errors_when_found = diagnostics;
    for (word_class word = WORD_TYPE; word <= WORD_RESERVED; word++)
        add_keywords(p, word, keywords[word]);
    if (p->is_cuda) {
        add_keywords(p, WORD_TYPE, "auto");
        add_keywords(p, WORD_QUALIFIER, "constexpr");
        add_keywords(p, WORD_ATTRIBUTE, "alignas");
        add_keywords(p, WORD_RESERVED, "alignof static_assert");
    }
    return p;
}

void br_seek(br_parser *p, br_span span) {
    p->now.at = span.first;
    p->now.end = span.end;
    p->now.is_lost = p->now.is_too_deep = false;
    p->now.errors = p->now.errors_when_found;
}

const br_token *br_peek(br_parser *p, size_t ahead) {
    bool has_ended = p->now.is_lost || p->now.at + ahead >= p->now.end;
    return &p->tokens.items[has_ended ? p->tokens.count : p->now.at + ahead];
}

const br_token *br_next(br_parser *p) {
    const br_token *token = br_peek(p, 0);
    p->now.at += token->kind != TOKEN_END;
    return token;
}

bool br_sees(br_parser *p, const char *spelling) {
    return br_token_is(br_peek(p, 0), spelling);
}

bool br_accept(br_parser *p, const char *spelling) {
    return br_sees(p, spelling) && br_next(p);
}

void br_lose_track(br_parser *p) {
    p->now.is_lost = true;
    p->now.errors = NULL;
}

/* Points just past the last token that was read. */
static void report_missing(br_parser *p, const char *what) {
    const br_token *next = br_peek(p, 0);
    br_token gap = p->tokens.items[p->now.at ? p->now.at - 1 : 0];
    gap.text += gap.length;
    gap.length = 0;
    if (next->kind == TOKEN_END)
        br_reject(p, &gap, "expected %s", what);
    else
        br_reject(p, next->line == gap.line ? next : &gap, "expected %s before '%.*s'", what,
                  (int)br_min(next->length, 40), next->text);
}

void br_expected(br_parser *p, const char *what) {
    report_missing(p, what);
    br_lose_track(p);
}

void br_expect(br_parser *p, const char *spelling) {
    if (br_accept(p, spelling) || p->now.is_lost)
        return;
    report_missing(p, br_format(p->arena, "'%s'", spelling));
    const br_token *next = &p->tokens.items[p->now.at];
    bool ends_line = p->now.at > 0 && next->line != next[-1].line;
    if (spelling[0] != ';' || !ends_line)
        br_lose_track(p);
}

const br_token *br_expect_name(br_parser *p, const char *what) {
    if (br_word_of(p, br_peek(p, 0)) == WORD_PLAIN)
        return br_next(p);
    br_expected(p, what);
    return NULL;
}

size_t br_skip_group(const br_parser *p, size_t open, size_t end) {
    char opener = p->tokens.items[open].text[0];
    char closer = (char)(opener == '(' ? ')' : opener == '[' ? ']' : '}');
    size_t depth = 0;
    for (size_t i = open; i < end; i++) {
        char c = p->tokens.items[i].text[0];
        depth += c == opener;
        if (c == closer && --depth == 0)
            return i + 1;
    }
    return end;
}

ast_expr *br_bad_expr(br_parser *p, const br_token *at) {
    ast_expr *expr = BR_NEW(p->arena, ast_expr, 1);
    expr->type = &br_error_type;
    expr->at = at;
    return expr;
}

ast_expr *br_reject(br_parser *p, const br_token *at, const char *format, ...) {
    br_text message = {.arena = p->arena};
    va_list args;
    va_start(args, format);
    br_text_vprintf(&message, format, args);
    va_end(args);
    br_error_at(p->now.errors, at, "%s", message.data);
    return br_bad_expr(p, at);
}

void br_recover(br_parser *p, size_t start) {
    if (!p->now.is_lost || p->now.is_too_deep)
        return;
    int braces = 0, parentheses = 0;
    bool in_for = false;
    size_t i = start;
    for (; i < p->now.end; i++) {
        const br_token *token = &p->tokens.items[i];
        char c = token->text[0];
        if (c == '}' && braces == 0)
            break;
        braces += (c == '{') - (c == '}');
        parentheses += (c == '(') - (c == ')');
        in_for = br_token_is(token, "for") || (in_for && parentheses > 0 && c != '{');
        if (i < p->now.at)
            continue;
        if (token->kind == TOKEN_NAME) /* its declaration may be among what is skipped */
            br_name_of(p, token)->excused_in = p->now.function;
        bool ends = (c == ';' && !in_for) || (c == '}' && !strchr(",;()", token[1].text[0]));
        if (ends && braces == 0 && !br_token_is(&token[1], "else")) {
            i++;
            break;
        }
    }
    if (i < p->now.end)
        br_seek(p, (br_span){i, p->now.end});
}

void br_descend(br_parser *p) {
    if (++p->nesting <= MAX_NESTING || p->now.is_lost)
        return;
    br_reject(p, &p->tokens.items[p->now.at], "code is nested more than %d levels deep",
              MAX_NESTING);
    BR_HINT(p, "move the inner parts into variables or helpers");
    br_lose_track(p);
    p->now.is_too_deep = true;
}

size_t br_open_scope(br_parser *p) {
    p->scope_depth++;
    return p->hidden.count;
}

void br_close_scope(br_parser *p, size_t mark) {
    p->scope_depth--;
    while (p->hidden.count > mark) {
        hidden_name hidden = p->hidden.items[--p->hidden.count];
        *hidden.slot = hidden.before;
    }
}

ast_symbol *br_new_symbol(br_parser *p, symbol_kind kind, const br_token *at,
                          const ast_type *type) {
    ast_symbol *symbol = BR_NEW(p->arena, ast_symbol, 1);
    *symbol = (ast_symbol){.kind = kind, .name = br_spelling(p, at), .at = at, .type = type};
    return symbol;
}

void br_declare(br_parser *p, ast_symbol *symbol) {
    br_name *name = br_name_of(p, symbol->at);
    bool is_tag = symbol->kind == SYMBOL_TAG;
    if (!p->now.function) {
        file_name *global = is_tag ? name->global_tag : name->global;
        if (global && !global->symbol)
            global->symbol = symbol;
        return;
    }
    local_name *slot = is_tag ? &name->local_tag : &name->local;
    if (slot->symbol && slot->depth == p->scope_depth) {
        if (symbol->type->kind == TYPE_ERROR) /* it may not have been meant as a declaration */
            return;
        br_reject(p, symbol->at, "'%s' is already declared", symbol->name);
        BR_HINT(p, "the first declaration is on line %d", slot->symbol->at->line);
    }
    BR_PUSH(p->arena, &p->hidden, (hidden_name){slot, *slot});
    *slot = (local_name){symbol, p->scope_depth};
}

ast_symbol *br_find_local(br_parser *p, const br_name *name, bool is_tag) {
    return !p->now.function ? NULL : is_tag ? name->local_tag.symbol : name->local.symbol;
}
