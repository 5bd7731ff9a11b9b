/* parse_tagged.c: structs, unions and enums. */
#include "base/text.h"
#include "front/check.h"
#include "front/outline.h"

typedef struct struct_body {
    BR_LIST(ast_member) members;
    int64_t scalars;
    bool is_bad;
} struct_body;

static void add_member(br_parser *p, struct_body *body, declarator d) {
    if (br_sees(p, ":")) {
        d.type = br_reject(p, br_next(p), "kernels cannot use bit-fields")->type;
        BR_HINT(p, "use a whole integer, with shifts and masks");
        br_parse_integer(p, "a width");
    } else if (d.name && d.type->kind != TYPE_ERROR && (d.is_unsized || d.type->size == 0)) {
        d.type = br_reject(p, d.name, "member '%s' has no size", br_spelling(p, d.name))->type;
        if (!d.is_unsized)
            BR_HINT(p, "its type is void, or is used before its definition is complete");
    } else if (d.name && (d.is_reference || br_sees(p, "="))) {
        br_reject_feature(p, d.name, "members that are references or have default values", NULL);
        br_lose_track(p);
    }
    body->is_bad |= !d.name || d.type->kind == TYPE_ERROR;
    if (!d.name)
        return;
    br_name *name = br_name_of(p, d.name);
    if (name->member_of == body)
        br_reject(p, d.name, "the struct already has a member '%s'", name->text);
    name->member_of = body;
    body->scalars += d.type->scalars;
    BR_PUSH(p->arena, &body->members,
            (ast_member){.name = name->text,
                         .type = d.type,
                         .alignment =
                             (int)br_max(br_type_alignment(d.type, p->is_cuda), p->now.alignment),
                         .qualifiers = d.qualifiers});
}

/* members: '{' (specifiers declarator (',' declarator)* ';')* '}' */
static void parse_members(br_parser *p, struct_body *body) {
    br_expect(p, "{");
    while (!br_sees(p, "}") && br_peek(p, 0)->kind != TOKEN_END) {
        if (br_accept(p, ";"))
            continue;
        p->now.alignment = 0;
        specifiers s = br_parse_specifiers(p, false);
        if (br_sees(p, ";") && s.type->kind == TYPE_ERROR) {
            body->is_bad = true;
            continue;
        }
        if (p->is_cuda && br_sees(p, ";") && s.type->kind == TYPE_STRUCT) {
            br_reject_feature(p, br_peek(p, 0), "members without a name", "give it one");
            br_lose_track(p);
        }
        if (p->is_cuda &&
            (s.static_word || (br_sees(p, "(") && !br_sees_nested_declarator(p, 0)))) {
            br_reject_feature(p, br_peek(p, 0), "constructors and static members", NULL);
            br_lose_track(p);
        }
        int alignment = p->now.alignment;
        do {
            add_member(p, body,
                       br_parse_declarator(p, &s, br_sees(p, ":") ? NULL : "a member's name"));
            p->now.alignment = alignment;
        } while (br_accept(p, ","));
        br_expect(p, ";");
    }
    br_expect(p, "}");
}

/* The first name that the rest of a typedef gives to the struct itself, or NULL. */
static const char *typedef_name(br_parser *p) {
    for (size_t i = 0; br_peek(p, i)->kind != TOKEN_END && !br_token_is(br_peek(p, i), ";"); i++) {
        const br_token *at = br_peek(p, i);
        if (br_word_of(p, at) == WORD_PLAIN && (i == 0 || br_token_is(&at[-1], ",")) &&
            !br_token_is(&at[1], "["))
            return br_spelling(p, at);
    }
    return NULL;
}

/* A union is an array of words, which its members reinterpret. */
static void complete_union(br_parser *p, ast_type *type, const struct_body *body) {
    static const ir_type words[] = {[1] = IR_U8, [2] = IR_U16, [4] = IR_U32, [8] = IR_U64};
    int64_t size = 0, alignment = br_max(p->now.alignment, 1);
    for (size_t i = 0; i < body->members.count; i++) {
        size = br_max(size, body->members.items[i].type->size);
        alignment = br_max(alignment, body->members.items[i].alignment);
    }
    ast_type *variants = BR_NEW(p->arena, ast_type, 1);
    *variants = *type;
    br_complete_struct(variants, body->members.items, (int)body->members.count, 0);
    const ast_type *word = br_number_type(words[br_min(alignment, 8)], 1);
    ast_member *raw = BR_NEW(p->arena, ast_member, 1);
    *raw =
        (ast_member){.name = "words",
                     .type = br_array_of_type(p->arena, word, (int)br_ceil_div(size, word->size)),
                     .alignment = (int)alignment};
    br_complete_struct(type, raw, 1, 0);
    type->variants = variants;
}

/* Says whether the struct can be used. */
static bool define_struct(br_parser *p, const br_token *keyword, ast_type *type) {
    struct_body *body = BR_NEW(p->arena, struct_body, 1);
    int alignment = p->now.alignment;
    bool was_in_members = p->now.is_in_members;
    p->now.is_in_members = true;
    parse_members(p, body);
    p->now.is_in_members = was_in_members;
    p->now.alignment = alignment;
    if (!br_parse_attributes(p) || body->is_bad || p->now.is_lost)
        return false;
    if (body->members.count == 0) {
        br_reject(p, keyword, "a struct needs at least one member");
        return false;
    }
    if (body->scalars > MAX_STRUCT_SCALARS) {
        br_reject(p, keyword, "this struct holds more than the limit of %d scalars",
                  MAX_STRUCT_SCALARS);
        return false;
    }
    if (br_token_is(keyword, "union"))
        complete_union(p, type, body);
    else
        br_complete_struct(type, body->members.items, (int)body->members.count, p->now.alignment);
    if (type->depth > MAX_TYPE_DEPTH) {
        br_reject(p, keyword, "types are nested more than %d deep", MAX_TYPE_DEPTH);
        return false;
    }
    if (keyword->pack && keyword->pack < type->alignment) {
        br_reject(p, keyword, "kernels cannot use a packed struct");
        BR_HINT(p, "declare it outside '#pragma pack'");
        return false;
    }
    return true;
}

static ast_type *incomplete_struct(br_parser *p, const br_token *keyword, const br_token *tag) {
    ast_type *type = BR_NEW(p->arena, ast_type, 1);
    const char *spelling = tag ? br_spelling(p, tag) : NULL;
    *type = (ast_type){
        .kind = TYPE_STRUCT,
        .name = br_format(p->arena, "%s %s", br_spelling(p, keyword), tag ? spelling : "{...}"),
        .alignment = 1,
        .tag = spelling};
    return type;
}

const ast_type *br_postpone_struct(br_parser *p, const br_token *tag) {
    br_name *name = br_name_of(p, tag);
    file_name *global = name->global_tag;
    if (!p->now.is_in_members || p->open_globals == 0 || !br_sees(p, "*") || !global ||
        global->decl->state != VISIT_NEW || !br_token_is(&global->at[-1], "struct"))
        return NULL;
    if (!name->opaque) {
        name->opaque = incomplete_struct(p, &global->at[-1], tag);
        BR_PUSH(p->arena, &p->postponed_tags, global);
    }
    return name->opaque;
}

/* The tag is declared first, so that members can point to their own struct. */
static const ast_type *parse_struct(br_parser *p, const br_token *keyword, const br_token *tag,
                                    bool in_typedef, bool is_usable) {
    ast_type *type = tag && p->open_globals > 0 ? br_name_of(p, tag)->opaque : NULL;
    type = type ? type : incomplete_struct(p, keyword, tag);
    if (tag)
        br_declare(p, br_new_symbol(p, SYMBOL_TAG, tag, type));
    if (!define_struct(p, keyword, type) || !is_usable) {
        *type = br_error_type;
        return type;
    }
    const char *alias = in_typedef ? typedef_name(p) : NULL;
    type->tag = tag ? type->tag : alias;
    type->name = alias ? alias : type->name;
    return type;
}

static ir_type smallest_holding(int64_t low, int64_t high) {
    if (low >= INT32_MIN && high <= INT32_MAX)
        return IR_I32;
    return low < 0 ? IR_I64 : high <= UINT32_MAX ? IR_U32 : IR_U64;
}

/* enumerators: '{' (name ('=' integer)? ','?)* '}' */
static const ast_type *parse_enum(br_parser *p) {
    int64_t value = -1, low = 0, high = 0;
    br_expect(p, "{");
    do {
        const br_token *name = br_sees(p, "}") ? NULL : br_expect_name(p, "an enumerator");
        if (!name)
            break;
        br_parse_attributes(p);
        const ast_expr *given = br_accept(p, "=") ? br_parse_integer(p, "an enumerator") : NULL;
        value = given ? br_integer_value(given) : value + (value < INT64_MAX);
        low = br_min(low, value);
        high = br_max(high, value);
        ir_type scalar = smallest_holding(value, value);
        ast_symbol *symbol = br_new_symbol(p, SYMBOL_ENUMERATOR, name, br_number_type(scalar, 1));
        uint64_t *bits = BR_NEW(p->arena, uint64_t, 1);
        *bits = br_convert_bits(scalar, IR_I64, (uint64_t)value);
        if (given && is_bad(given))
            symbol->type = given->type;
        else if (given && value == INT64_MAX)
            *bits = given->bits;
        symbol->data = bits;
        br_declare(p, symbol);
    } while (br_accept(p, ","));
    br_expect(p, "}");
    if (!br_parse_attributes(p) || p->now.is_lost)
        return &br_error_type;
    return br_number_type(smallest_holding(low, high), 1);
}

static const ast_type *find_tagged(br_parser *p, const br_token *keyword, const br_token *tag) {
    br_name *name = br_name_of(p, tag);
    const ast_symbol *symbol = br_find_local(p, name, true);
    if (br_sees(p, "*") && !p->now.is_block && !p->now.is_shared_with_host)
        return &br_error_type; /* the pointer is the error to report */
    if (!symbol && p->is_cuda && name->builtin_type && name->builtin_type->count > 1)
        return name->builtin_type;
    if (!symbol && br_postpone_struct(p, tag))
        return name->opaque;
    if (!symbol && name->global_tag)
        symbol = br_resolve(p, name->global_tag, tag);
    if (!symbol && br_sees(p, "*")) {
        name->opaque = name->opaque ? name->opaque : incomplete_struct(p, keyword, tag);
        return name->opaque;
    }
    if (!symbol)
        return br_reject(p, tag, "'%s %s' is not defined", br_spelling(p, keyword), name->text)
            ->type;
    if (symbol->type->kind == (br_token_is(keyword, "enum") ? TYPE_STRUCT : TYPE_NUMBER))
        return br_reject(p, tag, "'%s' is not the tag of this kind of type", name->text)->type;
    return symbol->type;
}

/* tagged-type: ('struct' | 'union' | 'enum') attributes (name | name? (members | enumerators)) */
const ast_type *br_parse_tagged(br_parser *p, bool in_typedef) {
    const br_token *keyword = br_next(p);
    int outer_alignment = p->now.alignment;
    p->now.alignment = 0;
    bool is_usable = br_parse_attributes(p) && !br_reject_cpp(p);
    const br_token *tag = br_sees(p, "{") ? NULL : br_expect_name(p, "a tag or '{'");
    bool is_struct = !br_token_is(keyword, "enum");
    const ast_type *type = &br_error_type;
    bool defines = br_sees(p, "{");
    br_descend(p);
    if (br_token_is(keyword, "union") && !p->is_cuda) {
        br_reject(p, keyword, "kernels cannot use unions, except in a .cu file");
        BR_HINT(p, "%s and their kin reinterpret bits",
                p->now.is_block ? "__int_as_float, __float_as_int" : "as_float, as_int");
        p->now.at = defines ? br_skip_group(p, p->now.at, p->now.end) : p->now.at;
    } else if (defines) {
        type = is_struct ? parse_struct(p, keyword, tag, in_typedef, is_usable) : parse_enum(p);
    } else if (tag) {
        type = find_tagged(p, keyword, tag);
    }
    p->nesting--;
    type = is_usable ? type : &br_error_type;
    p->now.alignment = outer_alignment;
    if (tag && defines && !is_struct)
        br_declare(p, br_new_symbol(p, SYMBOL_TAG, tag, type));
    return type;
}
