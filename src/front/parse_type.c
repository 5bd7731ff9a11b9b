/* parse_type.c: specifiers. */
#include "front/check.h"
#include "front/outline.h"

#include <string.h>

bool br_is_vector_name(const br_name *name) {
    const ast_type *type = name->builtin_type;
    return type && type->count > 1 && !type->has_fixed && br_ir_builtin_layout(name->text);
}

/* Brook's own definition of a vector stands in for the struct that the host's header has. */
static bool means_builtin(const br_name *name) {
    const file_name *global = name->global;
    if (!name->builtin_type || !global || global->kind < GLOBAL_TYPEDEF)
        return name->builtin_type != NULL;
    return global->at->in_system_header || br_is_vector_name(name);
}

/* In block code and in the old dialect, which were C++, a tag is a type's name too, unless the name
 * means something else. */
static bool is_bare_tag(br_parser *p, const br_name *name) {
    return (p->now.is_block || p->is_brookgpu) &&
           (br_find_local(p, name, true) ||
            (name->global_tag && !name->global && !name->builtin_type));
}

static bool is_type_name(br_parser *p, const br_name *name) {
    const ast_symbol *local = br_find_local(p, name, false);
    if (local)
        return local->kind == SYMBOL_TYPEDEF;
    return !name->function && (means_builtin(name) || is_bare_tag(p, name) ||
                               (name->global && name->global->kind == GLOBAL_TYPEDEF));
}

bool br_starts_type(br_parser *p, const br_token *token) {
    word_class word = br_word_of(p, token);
    if (word == WORD_PLAIN)
        return is_type_name(p, br_name_of(p, token));
    return word != WORD_RESERVED;
}

bool br_sees_type(br_parser *p, size_t ahead) {
    size_t after = ahead;
    for (; br_starts_type(p, br_peek(p, after)); after++) {
        word_class word = br_word_of(p, br_peek(p, after));
        if (word != WORD_PLAIN && word != WORD_TYPE)
            return true;
    }
    if (after == ahead || (p->now.is_block && br_token_is(br_peek(p, after), "{")))
        return false;
    return !br_token_is(br_peek(p, after), "(") || br_sees_nested_declarator(p, after);
}

/* The words of a type such as `unsigned long int`. */
typedef struct type_words {
    const br_token *sign;
    int shorts, longs;
    const ast_type *base;
    bool is_named, is_bad; /* named: the base is a typedef's or a tag's, and takes no modifier */
} type_words;

static bool has_type(const type_words *w) {
    return w->base || w->sign || w->shorts || w->longs;
}

static void set_base(br_parser *p, type_words *w, const br_token *at, const ast_type *type) {
    if (w->base && w->base->kind != TYPE_ERROR) {
        br_reject(p, at, "'%s' follows another type", br_spelling(p, at));
        BR_HINT(p, "a name or a ';' may be missing before it");
    }
    w->is_bad |= w->base != NULL;
    w->base = type;
}

static void read_type_word(br_parser *p, type_words *w) {
    const br_token *at = br_next(p);
    const br_name *name = br_name_of(p, at);
    if (strstr(name->text, "signed"))
        w->sign = at;
    else if (br_token_is(at, "short"))
        w->shorts++;
    else if (br_token_is(at, "long"))
        w->longs++;
    else if (br_token_is(at, "void"))
        set_base(p, w, at, &br_void_type);
    else
        set_base(p, w, at, name->builtin_type ? name->builtin_type : br_number_type(IR_BOOL, 1));
}

static ir_type without_sign(ir_type scalar) {
    switch (scalar) {
    case IR_I8: return IR_U8;
    case IR_I16: return IR_U16;
    case IR_I32: return IR_U32;
    default: return IR_U64;
    }
}

static const ast_type *combine(br_parser *p, const type_words *w, const br_token *at) {
    const ast_type *base = w->base ? w->base : br_number_type(IR_I32, 1);
    if (w->is_bad || base->kind == TYPE_ERROR)
        return &br_error_type;
    if (!w->sign && !w->shorts && !w->longs)
        return base;
    ir_type scalar = base->scalar;
    if (scalar == IR_F64 && w->longs) {
        br_reject(p, at, "'long double' is not supported in kernels");
        BR_HINT(p, "use double");
        return &br_error_type;
    }
    bool resizes = w->shorts || w->longs;
    if (w->is_named || !ir_is_signed(scalar) || (resizes && scalar != IR_I32) ||
        2 * w->shorts + w->longs > 2)
        return br_reject(p, at, "these words do not make a type")->type;
    scalar = w->shorts ? IR_I16 : w->longs ? IR_I64 : scalar;
    bool is_unsigned = w->sign && w->sign->text[0] == 'u';
    return br_number_type(is_unsigned ? without_sign(scalar) : scalar, base->count);
}

static void read_qualifier(br_parser *p, specifiers *s) {
    const struct {
        const char *spelling;
        const br_token **word;
    } words[] = {{"static", &s->static_word},         {"extern", &s->extern_word},
                 {"__global__", &s->global_word},     {"__device__", &s->device_word},
                 {"__host__", &s->host_word},         {"__shared__", &s->shared_word},
                 {"__constant__", &s->constant_word}, {"__managed__", &s->managed_word}};
    const br_token *at = br_next(p);
    s->qualifiers |= br_qualifier_of(p, at);
    s->is_typedef |= br_token_is(at, "typedef");
    s->is_constexpr |= br_token_is(at, "constexpr");
    for (size_t i = 0; i < BR_COUNTOF(words); i++)
        if (br_token_is(at, words[i].spelling))
            *words[i].word = at;
    if (at == s->extern_word && br_accept(p, "\"C\""))
        s->extern_word = NULL;
}

static void read_auto(br_parser *p, specifiers *s, type_words *w, bool may_deduce) {
    const br_token *at = br_next(p);
    if (!may_deduce) {
        br_reject_feature(p, at, "deduced types, other than those of variables,", "write the type");
        w->is_bad = true;
    }
    set_base(p, w, at, br_number_type(IR_I32, 1));
    s->is_deduced = w->is_named = true;
}

/* bound: '[' integer? ']' */
static int parse_bound(br_parser *p, const br_token *vout) {
    if (!br_accept(p, "[")) {
        br_reject(p, vout, "'vout' needs brackets");
        BR_HINT(p,
                "write vout[N] for at most N pushes from each element, or vout[] for any number");
        return 0;
    }
    int bound = br_sees(p, "]") ? 0 : br_parse_count(p, "the bound of a vout", INT32_MAX);
    br_expect(p, "]");
    return bound;
}

/* Brook's words are keywords only where C could not have them: before more of the declaration. */
static bool stands_as_keyword(br_parser *p, const br_token *at, const type_words *w) {
    if (br_token_is(at, "vout") && br_token_is(&at[1], "["))
        return !has_type(w) ||
               br_word_of(p, &p->tokens.items[br_skip_group(p, p->now.at + 1, p->now.end)]) ==
                   WORD_PLAIN;
    if (at[1].kind != TOKEN_NAME)
        return false;
    return has_type(w) || !br_starts_type(p, at) || br_starts_type(p, &at[1]) ||
           (br_token_is(at, "stream") && at[2].kind == TOKEN_NAME);
}

static bool read_brook_word(br_parser *p, specifiers *s, const type_words *w) {
    const struct {
        const char *spelling;
        const br_token **word;
    } words[] = {
        {"kernel", &s->kernel_word},      {"reduce", &s->reduce_word}, {"out", &s->out_word},
        {"vout", &s->vout_word},          {"iter", &s->iter_word},     {"stream", &s->stream_word},
        {"reducekernel", &s->reduce_word}};
    const br_token *at = br_peek(p, 0);
    for (size_t i = 0; i < BR_COUNTOF(words); i++) {
        if (br_token_is(at, words[i].spelling) && stands_as_keyword(p, at, w)) {
            *words[i].word = br_next(p);
            if (at == s->vout_word)
                s->most_pushes = parse_bound(p, at);
            return true;
        }
    }
    return false;
}

static void read_type_name(br_parser *p, specifiers *s, type_words *w) {
    const br_token *at = br_next(p);
    br_name *name = br_name_of(p, at);
    w->is_named = true;
    if (!is_type_name(p, name)) {
        w->base = br_reject_name(p, at, USE_TYPE)->type;
        /* It may have been meant as a qualifier. */
        while (br_starts_type(p, br_peek(p, 0)) && br_peek(p, 1)->kind == TOKEN_NAME)
            br_next(p);
        return;
    }
    const ast_symbol *symbol = br_find_local(p, name, false);
    if (!symbol && is_bare_tag(p, name))
        symbol = br_find_local(p, name, true);
    if (!symbol && is_bare_tag(p, name) && br_postpone_struct(p, at)) {
        w->base = name->opaque;
        return;
    }
    if (!symbol && !means_builtin(name))
        symbol = br_resolve(p, is_bare_tag(p, name) ? name->global_tag : name->global, at);
    w->base = symbol ? symbol->type : name->builtin_type;
    s->is_dim3 = !symbol && p->now.is_block && br_token_is(at, "dim3");
    s->qualifiers |= symbol ? br_symbol_qualifiers(symbol) : 0;
}

/* Reads a word that is no keyword of C, if it belongs to the specifiers. */
static bool read_plain_word(br_parser *p, specifiers *s, type_words *w, bool in_signature) {
    const ast_type *builtin = br_name_of(p, br_peek(p, 0))->builtin_type;
    if (in_signature && read_brook_word(p, s, w))
        return true;
    if (w->sign && !w->base && builtin && builtin->count > 1 && ir_is_signed(builtin->scalar)) {
        br_next(p); /* unsigned int4 */
        w->base = builtin;
        return true;
    }
    if (has_type(w))
        return false;
    read_type_name(p, s, w);
    return true;
}

/* specifiers: (qualifier | attributes | type-word | tagged-type | type-name)+ */
specifiers br_parse_specifiers(br_parser *p, bool in_signature) {
    specifiers s = {0};
    type_words w = {0};
    const br_token *first = br_peek(p, 0);
    bool may_deduce = p->now.may_deduce;
    p->now.may_deduce = false;
    for (bool more = true; more;) {
        w.is_bad |= br_reject_cpp(p);
        const br_token *at = br_peek(p, 0);
        switch (br_word_of(p, at)) {
        case WORD_QUALIFIER: read_qualifier(p, &s); break;
        case WORD_ATTRIBUTE: w.is_bad |= !br_parse_attributes(p); break;
        case WORD_TYPE:
            if (br_token_is(at, "auto"))
                read_auto(p, &s, &w, may_deduce && !s.is_typedef);
            else
                read_type_word(p, &w);
            break;
        case WORD_TAG:
            set_base(p, &w, at, br_parse_tagged(p, s.is_typedef));
            w.is_named = true;
            break;
        case WORD_FOREIGN:
            br_next(p);
            w.base = br_reject(p, at, "'%s' is not supported in kernels", br_spelling(p, at))->type;
            w.is_bad = true;
            break;
        case WORD_PLAIN:
            if (s.kernel_word || s.reduce_word) /* the kernel's name, if the type is missing */
                more = !br_token_is(&at[1], "(");
            more = more && read_plain_word(p, &s, &w, in_signature);
            break;
        default: more = false;
        }
    }
    if (!has_type(&w) && s.reduce_word && br_token_is(s.reduce_word, "reducekernel"))
        w.base = &br_void_type;
    if (!has_type(&w) && !w.is_bad) {
        br_reject(p, br_peek(p, 0)->kind == TOKEN_END ? first : br_peek(p, 0), "expected a type");
        if (s.kernel_word)
            BR_HINT(p, "a kernel starts with 'kernel void'");
        if (br_word_of(p, br_peek(p, 0)) != WORD_PLAIN)
            br_lose_track(p);
        w.is_bad = true;
    }
    s.type = combine(p, &w, first);
    if (s.type->has_pointer && !p->now.is_block && !p->now.is_shared_with_host)
        s.type = br_reject_stream_pointer(p, first, s.type)->type;
    if (s.type->has_fixed && p->now.is_block)
        s.type = br_reject_fixed(p, first, s.type, "block kernels");
    return s;
}

bool br_check_element(br_parser *p, const br_token *at, const ast_type *type) {
    if (type->kind == TYPE_ERROR)
        return false;
    if (type->has_pointer && !p->now.is_block) {
        br_reject_stream_pointer(p, at, type);
        return false;
    }
    if (type->kind == TYPE_ARRAY || type->size == 0) {
        br_reject(p, at, "'%s' cannot be the type of an element or a parameter", type->name);
        if (type->kind == TYPE_ARRAY)
            BR_HINT(p, "put the array in a struct");
        return false;
    }
    if (type->kind == TYPE_STRUCT && !type->tag) {
        br_reject(p, at, "a struct needs a name to be the type of an element or a parameter");
        BR_HINT(p, "declare it at file scope, with a tag or a typedef");
        return false;
    }
    if (type->scalars > IR_MAX_SCALARS)
        br_reject(p, at, "'%s' has %d scalars, and an element may have at most %d", type->name,
                  type->scalars, IR_MAX_SCALARS);
    return type->scalars <= IR_MAX_SCALARS;
}
