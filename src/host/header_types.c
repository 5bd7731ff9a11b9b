#include "host/header_types.h"

#include "base/hash.h"
#include "front/scan.h"

#include <inttypes.h>
#include <string.h>

bool br_is_cpp_keyword(const char *name) {
    return br_is_listed(name,
                        "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t "
                        "class co_await co_return co_yield compl concept const_cast consteval "
                        "constexpr constinit decltype delete dynamic_cast explicit export friend "
                        "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
                        "private protected public reinterpret_cast requires static_assert "
                        "static_cast template this thread_local throw try typeid typename using "
                        "virtual wchar_t xor xor_eq");
}

static bool is_standard(const char *name) {
    return br_is_listed(name, "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t "
                              "size_t ptrdiff_t intptr_t uintptr_t");
}

static const char *builtin_name(header_types *types, const ir_layout *layout) {
    types->needs_vectors |= layout->scalar_count > 1 || br_layout_is_fixed(layout);
    if (br_layout_is_fixed(layout))
        return br_format(types->host->arena, "br_%s", layout->name);
    return strcmp(layout->name, "bool") == 0 ? "bool" : br_layout_c_name(layout);
}

/* What the header calls a type that a system header or Brook declares, or NULL to keep its name. */
static const char *portable_name(header_types *types, const c_symbol *symbol) {
    bool is_dim3 = symbol->type == types->host->dim3;
    const ir_layout *layout = is_dim3 ? br_ir_builtin_layout("uint3") : symbol->type->layout;
    if (symbol->kind != SYMBOL_TYPEDEF || !layout || is_standard(name_of(types->host, symbol)))
        return NULL;
    return builtin_name(types, layout);
}

/* The declared type or constant that a token names, or NULL. */
static const c_symbol *meaning(const walker *w, size_t at) {
    const br_token *token = token_at(w, at);
    const c_symbol *before = symbol_at(w, at - 1);
    bool is_tag = before && before->kind == SYMBOL_TAG_WORD;
    if (token->kind != TOKEN_NAME)
        return NULL;
    const c_symbol *symbol =
        br_scope_find(&w->scopes, token->text, (size_t)token->length, is_tag, DEPTH_FILE);
    bool is_declared = symbol && (symbol->kind == SYMBOL_TAG || symbol->kind == SYMBOL_TYPEDEF ||
                                  symbol->kind == SYMBOL_ENUMERATOR);
    return is_declared ? symbol : NULL;
}

/* The end of the declaration at `first`, without the semicolon or any variables. */
static size_t end_of(const walker *w, size_t first) {
    bool is_typedef = false;
    size_t at = first;
    for (; at < w->tokens->count && !is_at(w, at, ";"); at = after(w, at)) {
        is_typedef |= is_at(w, at, "typedef");
        if (!is_typedef && is_at(w, at, "{"))
            return after(w, at);
    }
    return at;
}

static void want(header_types *types, const c_symbol *symbol) {
    walker *w = types->host;
    if (!types->is_wanted)
        types->is_wanted = BR_NEW(w->arena, bool, w->tokens->count);
    if (symbol->depth == DEPTH_PROVIDED ||
        (is_from_system(w, symbol) && symbol->kind == SYMBOL_TYPEDEF && symbol->type->layout)) {
        portable_name(types, symbol);
        return;
    }
    if (types->is_wanted[symbol->declaration])
        return;
    types->is_wanted[symbol->declaration] = true;
    for (size_t at = symbol->declaration, end = end_of(w, at); at < end; at++) {
        const c_symbol *needed = meaning(w, at);
        if (needed)
            want(types, needed);
    }
}

const char *br_header_type(header_types *types, const ir_layout *layout) {
    if (br_layout_is_fixed(layout))
        return builtin_name(types, layout);
    const char *name = strcmp(layout->name, "bool") == 0 ? "bool" : br_layout_c_name(layout);
    const c_symbol *symbol = br_scope_find_type(&types->host->scopes, layout->name);
    if (symbol && (layout->scalar_count > 1 || !br_layout_is_builtin(layout)))
        want(types, symbol);
    return name;
}

static const char *spell_token(header_types *types, size_t at) {
    const walker *w = types->host;
    const c_symbol *symbol = meaning(w, at);
    const char *name = symbol && is_from_system(w, symbol) ? portable_name(types, symbol) : NULL;
    if (name || is_at(w, at, "_Bool"))
        return name ? name : "bool";
    return br_span_edited(&w->edits, (br_span){at, at + 1});
}

/* One member to a line. */
static const char *spell_declaration(header_types *types, size_t first) {
    const walker *w = types->host;
    br_text text = {.arena = w->arena};
    int depth = 0;
    for (size_t at = first, end = end_of(w, first); at < end; at++) {
        const br_token *token = token_at(w, at);
        const c_symbol *word = symbol_at(w, at);
        if (depth == 0 && word && word->kind >= SYMBOL_STORAGE && word->kind <= SYMBOL_QUALIFIER &&
            !is_at(w, at, "typedef"))
            continue;
        depth -= is_at(w, at, "}");
        if (is_at(w, at, "}") || is_at(w, at - 1, "{") || (at > first && is_at(w, at - 1, ";")))
            br_text_printf(&text, "\n%*s", 4 * depth, "");
        else if (text.length > 0 && token[-1].text + token[-1].length != token->text)
            br_text_add(&text, " ");
        br_text_add(&text, spell_token(types, at));
        depth += is_at(w, at, "{");
    }
    return br_text_string(&text);
}

/* Equal for the same tokens, however they are spaced. */
static uint64_t fingerprint(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        if (*text != ' ' && *text != '\n')
            hash = br_hash_word(hash, (unsigned char)*text);
    return hash;
}

/* The macro of a header that starts its directives with `#ifndef X` and `#define X`, or NULL. */
static const char *include_guard(br_arena *arena, const char *path) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    const char *text = br_reread_source(arena, path).data;
    const char *test = *text == '#' ? text : strstr(text, "\n#");
    if (!test || strncmp(test += *test == '\n', "#ifndef ", strlen("#ifndef ")) != 0)
        return NULL;
    test += strlen("#ifndef ");
    const char *macro = br_arena_string(arena, test, strspn(test, letters));
    const char *next = test + strlen(macro) + strspn(test + strlen(macro), " \t\n");
    const char *definition = br_format(arena, "#define %s", macro);
    if (!*macro || strncmp(next, definition, strlen(definition)) != 0)
        return NULL;
    next += strlen(definition);
    return next[strspn(next, " \t1")] == '\n' ? macro : NULL;
}

/* Each declaration has a guard of its own, so that two headers can share it. It also gives way to
 * the header that it came from, if that was included first. */
void br_header_declarations(header_types *types, br_text *out) {
    const walker *w = types->host;
    for (size_t at = 0; types->is_wanted && at < w->tokens->count; at++) {
        if (!types->is_wanted[at])
            continue;
        const char *text = spell_declaration(types, at);
        const char *guard = br_format(w->arena, "BR_TYPE_%016" PRIX64, fingerprint(text));
        const char *origin = include_guard(w->arena, token_at(w, at)->file);
        br_text_printf(out, "#if !defined(%s)", guard);
        if (origin)
            br_text_printf(out, " && !defined(%s)", origin);
        br_text_printf(out, "\n#define %s\n%s;\n#endif\n\n", guard, text);
    }
}
