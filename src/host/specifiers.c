/* specifiers.c: the part of a declaration that all its declarators share. */
#include "host/brookgpu.h"
#include "host/cuda.h"

#include <string.h>

/* How often each of C's type keywords was seen. */
typedef struct type_words {
    int total, longs;
    bool is_unsigned, is_exotic;
    const char *base; /* "void", "char", "short", "float", "double" or "bool"; NULL for int */
} type_words;

/* `iter` is a keyword only before a type, or between a type and a stream's name. */
static bool is_iter_word(const walker *w, size_t index) {
    if (!is_at(w, index, "iter") || w->is_cuda || token_at(w, index + 1)->kind != TOKEN_NAME)
        return false;
    const c_symbol *own = symbol_at(w, index), *next = symbol_at(w, index + 1);
    if (own && own->kind == SYMBOL_TYPEDEF)
        return false;
    return is_at(w, index + 2, "<") ||
           (next && next->kind != SYMBOL_ATTRIBUTE && br_walk_starts_type(w, index + 1));
}

/* `unsigned int4` is another spelling of `uint4`, unless `int4` is the name being declared. */
static c_symbol *unsigned_vector_at(const walker *w, size_t index) {
    const c_symbol *vector = is_at(w, index, "unsigned") ? symbol_at(w, index + 1) : NULL;
    if (!vector || vector->depth != DEPTH_PROVIDED || vector->type->kind != C_RECORD ||
        (token_at(w, index + 2)->kind != TOKEN_NAME && !is_among(w, index + 2, "* ( )")))
        return NULL;
    c_symbol *symbol =
        br_scope_find_type(&w->scopes, br_format(w->arena, "u%s", vector->type->layout->name));
    return symbol && symbol->type->layout ? symbol : NULL;
}

bool br_walk_starts_type(const walker *w, size_t index) {
    index += unsigned_vector_at(w, index) != NULL;
    const c_symbol *symbol = symbol_at(w, index);
    if (is_iter_word(w, index))
        return true;
    if (br_cpp_is_conversion(w, index))
        return false;
    if (!symbol || symbol->kind != SYMBOL_TYPEDEF)
        return symbol && symbol->kind >= SYMBOL_STORAGE;
    /* float2(1, 2) is a constructor, and float2 (*f)(void) is a declaration. */
    if (!is_at(w, index + 1, "(") || symbol->type->kind != C_RECORD)
        return true;
    const c_symbol *inside = symbol_at(w, index + 2);
    bool names_value = inside && inside->kind <= SYMBOL_ENUMERATOR && symbol->type->layout;
    return !br_walk_has_comma(w, index + 1) && !names_value && !is_among(w, index + 2, "- + ! ~") &&
           !(is_at(w, index + 2, "(") && br_walk_starts_type(w, index + 3)) &&
           token_at(w, index + 2)->kind != TOKEN_NUMBER;
}

/* Two names in a row can only be a declaration, though the first is no type that we know. */
static bool is_unknown_type(const walker *w, size_t index) {
    if (is_among(w, index,
                 "sizeof asm __asm __asm__ __real__ __imag__ __real __imag __label__ "
                 "__extension__ __alignof__ _Alignof"))
        return false;
    if (w->is_cuda && is_among(w, index, "new delete"))
        return false;
    return token_at(w, index)->kind == TOKEN_NAME && !symbol_at(w, index) &&
           token_at(w, index + 1)->kind == TOKEN_NAME;
}

bool br_walk_starts_declaration(const walker *w) {
    size_t index = w->at;
    while (is_at(w, index, "__extension__"))
        index++;
    return br_walk_starts_type(w, index) || is_at(w, index, "_Static_assert") ||
           is_unknown_type(w, index);
}

static bool changes_type(const walker *w, size_t open) {
    for (size_t i = open; i < w->partner[open]; i++)
        if (is_among(w, i, "vector_size __vector_size__ ext_vector_type mode __mode__"))
            return true;
    return false;
}

bool br_walk_attributes(walker *w) {
    bool keeps_type = true;
    for (;;) {
        const c_symbol *symbol = symbol_at(w, w->at);
        bool is_word =
            symbol ? symbol->kind == SYMBOL_ATTRIBUTE : is_among(w, w->at, "asm __asm __asm__");
        if (is_word && is_at(w, w->at + 1, "("))
            w->at++;
        else if (!next_is(w, "[") || !is_at(w, w->at + 1, "["))
            return keeps_type;
        keeps_type &= !changes_type(w, w->at);
        size_t end = after(w, w->at);
        if (is_cpp(w, w->at) && is_among(w, w->at - 1, "__align__ alignas"))
            br_walk_constant(w);
        w->at = end;
    }
}

/* enumerators = name ("=" constant)? ("," ...)* */
static void enumerators(walker *w) {
    size_t close = w->partner[w->at++];
    c_value next = {.has_value = true};
    while (w->at < close) {
        const br_token *name = token_at(w, w->at);
        w->at = after(w, w->at);
        if (name->kind != TOKEN_NAME)
            continue;
        br_walk_attributes(w);
        if (take(w, "="))
            next = br_walk_constant(w);
        size_t at = (size_t)(name - w->tokens->items);
        const c_symbol *earlier = symbol_at(w, at);
        c_symbol *symbol = br_walk_declare(w, SYMBOL_ENUMERATOR, name, &br_c_number);
        br_brookgpu_name_apart(w, NULL, at, symbol, earlier);
        symbol->has_value = next.has_value;
        symbol->value = next.value;
        next.has_value = next.has_value && !__builtin_add_overflow(next.value, 1, &next.value);
    }
    w->at = close + 1;
}

static void members(walker *w, c_record *record) {
    size_t close = w->partner[w->at++];
    while (w->at < close && br_walk_deeper(w)) {
        size_t start = w->at;
        br_walk_members(w, record);
        w->depth--;
        if (w->at == start)
            w->at = after(w, w->at);
    }
    record->is_defined = true;
    w->at = close + 1;
}

static const c_type *new_tagged_type(walker *w, size_t keyword, size_t tag) {
    if (is_at(w, keyword, "enum"))
        return br_c_builtin(w->arena, "int");
    c_type *type = br_c_derive(w->arena, C_RECORD, NULL);
    type->record = BR_NEW(w->arena, c_record, 1);
    type->record->is_local = w->scopes.depth > DEPTH_FILE;
    if (tag) {
        type->record->name = br_format(w->arena, "%s %s", text_at(w, keyword), text_at(w, tag));
        type->record->spelling = (br_span){keyword, tag + 1};
    }
    return type;
}

/* In C++ a tag is a type's name too, unless the scope has something else of that name. */
static void declare_bare_tag(walker *w, size_t keyword, size_t tag, const c_type *type) {
    const c_symbol *other = symbol_at(w, tag);
    if (type->record && is_at(w, tag, "dim3") && token_at(w, tag)->in_system_header) {
        type->record->is_dim3 = true;
        w->dim3 = type;
    }
    if (!other || other->depth < w->scopes.depth)
        br_walk_declare(w, SYMBOL_TYPEDEF, token_at(w, tag), type)->c_name =
            br_format(w->arena, "%s %s", text_at(w, keyword), text_at(w, tag));
}

/* tagged = ("struct" | "union" | "enum") name? ("{" ... "}")? */
static const c_type *tagged_type(walker *w, c_specifiers *specifiers) {
    size_t keyword = w->at++;
    br_walk_attributes(w);
    const br_token *name = token_at(w, w->at);
    size_t tag = name->kind == TOKEN_NAME ? w->at++ : 0;
    bool has_body = next_is(w, "{");

    c_symbol *symbol = NULL;
    if (tag)
        symbol = br_scope_find(&w->scopes, name->text, (size_t)name->length, true, w->scopes.depth);
    if (symbol && has_body && symbol->depth != w->scopes.depth)
        symbol = NULL;
    const c_type *type = symbol ? symbol->type : new_tagged_type(w, keyword, tag);
    if (tag && !symbol) {
        symbol = br_walk_declare(w, SYMBOL_TAG, name, type);
        if (w->is_cuda || w->is_brookgpu)
            declare_bare_tag(w, keyword, tag, type);
    }
    if (symbol && has_body)
        symbol->declaration = w->declaration;

    specifiers->has_body = has_body;
    if (!has_body)
        specifiers->spelling = (br_span){keyword, w->at};
    else if (type->record && !type->record->is_defined)
        members(w, type->record);
    else
        enumerators(w);
    return type;
}

/* typeof(type), typeof(expression) or _Atomic(type) */
static const c_type *type_of(walker *w) {
    w->at++;
    if (!next_is(w, "("))
        return &br_c_unknown;
    size_t runtime_uses = w->runtime_uses;
    c_values items = br_walk_list(w);
    w->runtime_uses = runtime_uses;
    return items.count == 1 ? items.items[0].type : &br_c_unknown;
}

static const c_type *named_type(walker *w, c_specifiers *specifiers, c_symbol *symbol) {
    symbol->is_used = true;
    if (symbol->c_name)
        br_edit_replace(&w->edits, w->at, symbol->c_name);
    if (symbol->depth <= DEPTH_FILE)
        specifiers->spelling = symbol->c_name && symbol->type->record
                                   ? symbol->type->record->spelling
                                   : (br_span){w->at, w->at + 1};
    else if (symbol->storage) {
        /* Its only uses may be streams, where it does not reach the C compiler. */
        br_edit_replace(&w->edits, symbol->storage, "typedef __attribute__((unused))");
    }
    w->at++;
    return symbol->type;
}

static void note_storage(walker *w, c_specifiers *specifiers) {
    specifiers->is_typedef |= next_is(w, "typedef");
    specifiers->is_static |= next_is(w, "static");
    specifiers->is_extern |= next_is(w, "extern");
    if (is_among(w, w->at, "_Thread_local __thread thread_local"))
        specifiers->is_thread_local = true;
    else
        specifiers->storage = w->at;
    w->at++;
}

static void note_type_word(walker *w, c_specifiers *specifiers, type_words *words) {
    static const char *const bases[] = {"void", "char", "short", "float", "double"};
    for (size_t i = 0; i < BR_COUNTOF(bases); i++)
        if (next_is(w, bases[i]))
            words->base = bases[i];
    if (next_is(w, "_Bool"))
        words->base = "bool";
    words->longs += next_is(w, "long");
    words->is_unsigned |= next_is(w, "unsigned");
    specifiers->is_auto_type |= is_among(w, w->at, "__auto_type auto");
    words->is_exotic |=
        specifiers->is_auto_type || is_among(w, w->at, "_Complex __complex__ __int128");
    if (words->total++ == 0)
        specifiers->spelling.first = w->at;
    specifiers->spelling.end = ++w->at;
}

static const c_type *type_of_words(walker *w, const type_words *words) {
    const char *base = words->base ? words->base : words->longs ? "long" : "int";
    if (strcmp(base, "void") == 0)
        return &br_c_void;
    if (words->is_unsigned)
        base = br_format(w->arena, "u%s", base);
    if (words->is_exotic || (words->base && words->longs) || !br_ir_builtin_layout(base))
        return &br_c_unknown;
    return br_c_builtin(w->arena, base);
}

c_symbol *br_walk_unsigned_vector(walker *w) {
    c_symbol *symbol = unsigned_vector_at(w, w->at);
    if (symbol) {
        br_edit_replace(&w->edits, w->at++, "");
        br_edit_replace(&w->edits, w->at, symbol->type->layout->name);
    }
    return symbol;
}

/* Passes over a word that Brook reserves only where a type follows it. */
static bool misplaced_word(walker *w) {
    if (symbol_at(w, w->at) || !br_walk_starts_type(w, w->at + 1))
        return false;
    if (is_old(w, w->at) && next_is(w, "out")) {
        br_edit_replace(&w->edits, w->at, "");
    } else if (is_among(w, w->at, "kernel reduce out")) {
        WALK_ERROR(w, w->at, "'%s' cannot be used in host code", text_at(w, w->at));
        br_hint(w->diagnostics, "kernels are declared at file scope and start with 'kernel' or "
                                "'reduce'; a host function takes a stream as 'float s<>'");
    }
    w->at++;
    return true;
}

/* Reads one specifier that gives a type, if the next is one. */
static const c_type *type_specifier(walker *w, c_specifiers *specifiers) {
    c_symbol *symbol = br_walk_unsigned_vector(w);
    symbol = symbol ? symbol : symbol_at(w, w->at);
    if (!symbol && is_unknown_type(w, w->at)) {
        br_cpp_undeclared(w, w->at);
        specifiers->spelling = (br_span){w->at, w->at + 1};
        w->at++;
        return &br_c_unknown;
    }
    if (!symbol)
        return NULL;
    if (symbol->kind == SYMBOL_TYPEOF || (next_is(w, "_Atomic") && is_at(w, w->at + 1, "(")))
        return type_of(w);
    if (symbol->kind == SYMBOL_TAG_WORD)
        return tagged_type(w, specifiers);
    return symbol->kind == SYMBOL_TYPEDEF ? named_type(w, specifiers, symbol) : NULL;
}

c_specifiers br_walk_specifiers(walker *w) {
    while (take(w, "__extension__")) {
    }
    c_specifiers specifiers = {.span.first = w->at};
    type_words words = {0};
    const c_type *type = NULL;
    bool is_const = false, is_plain = true;
    for (;;) {
        is_plain &= br_walk_attributes(w);
        if (is_iter_word(w, w->at)) {
            specifiers.is_iterator = true;
            br_edit_replace(&w->edits, w->at++, "");
            continue;
        }
        if (!type && !words.total && (misplaced_word(w) || (type = type_specifier(w, &specifiers))))
            continue;
        const c_symbol *symbol = symbol_at(w, w->at);
        c_symbol_kind kind = symbol ? symbol->kind : SYMBOL_OBJECT;
        if (kind == SYMBOL_STORAGE) {
            note_storage(w, &specifiers);
        } else if (kind == SYMBOL_TYPE_WORD) {
            note_type_word(w, &specifiers, &words);
        } else if (kind == SYMBOL_QUALIFIER) {
            is_const |= next_is(w, "const");
            w->at++;
        } else if (words.is_exotic && symbol && symbol->depth == DEPTH_PROVIDED &&
                   symbol->name[0] == '_') {
            w->at++; /* _Complex _Float32 */
        } else {
            break;
        }
    }
    specifiers.span.end = w->at;
    type = !is_plain ? &br_c_unknown : type ? type : type_of_words(w, &words);
    specifiers.type = is_const ? br_c_const(w->arena, type) : type;
    return specifiers;
}
