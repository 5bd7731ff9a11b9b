/* parse_tagged.c: structs and enums. */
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
    } else if (d.name && d.type->kind != TYPE_ERROR &&
               (d.is_unsized || d.type->kind == TYPE_VOID)) {
        d.type = br_reject(p, d.name, "member '%s' has no size", br_spelling(p, d.name))->type;
    }
    body->is_bad |= !d.name || d.type->kind == TYPE_ERROR;
    if (!d.name)
        return;
    br_name *name = br_name_of(p, d.name);
    if (name->member_of == body)
        br_reject(p, d.name, "the struct already has a member '%s'", name->text);
    name->member_of = body;
    body->scalars += d.type->scalars;
    BR_PUSH(p->arena, &body->members, (ast_member){.name = name->text, .type = d.type});
}

/* members: '{' (specifiers declarator (',' declarator)* ';')* '}' */
static void parse_members(br_parser *p, struct_body *body) {
    br_expect(p, "{");
    while (!br_sees(p, "}") && br_peek(p, 0)->kind != TOKEN_END) {
        if (br_accept(p, ";"))
            continue;
        const ast_type *base = br_parse_specifiers(p, false).type;
        if (br_sees(p, ";") && base->kind == TYPE_ERROR) {
            body->is_bad = true;
            continue;
        }
        do
            add_member(p, body,
                       br_parse_declarator(p, base, br_sees(p, ":") ? NULL : "a member's name"));
        while (br_accept(p, ","));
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

static const ast_type *parse_struct(br_parser *p, const br_token *keyword, const br_token *tag,
                                    bool in_typedef) {
    struct_body *body = BR_NEW(p->arena, struct_body, 1);
    parse_members(p, body);
    if (!br_parse_attributes(p) || body->is_bad || p->now.is_lost)
        return &br_error_type;
    if (body->members.count == 0)
        return br_reject(p, keyword, "a struct needs at least one member")->type;
    if (body->scalars > MAX_STRUCT_SCALARS)
        return br_reject(p, keyword, "this struct holds more than the limit of %d scalars",
                         MAX_STRUCT_SCALARS)
            ->type;
    ast_type *type = br_struct_type(p->arena, body->members.items, (int)body->members.count);
    if (type->depth > MAX_TYPE_DEPTH)
        return br_reject(p, keyword, "types are nested more than %d deep", MAX_TYPE_DEPTH)->type;
    if (keyword->pack && keyword->pack < type->alignment) {
        br_reject(p, keyword, "kernels cannot use a packed struct");
        BR_HINT(p, "declare it outside '#pragma pack'");
        return &br_error_type;
    }
    const char *alias = in_typedef ? typedef_name(p) : NULL;
    type->tag = tag ? br_spelling(p, tag) : alias;
    type->name = alias ? alias : br_format(p->arena, "struct %s", tag ? type->tag : "{...}");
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
    if (br_sees(p, "*")) /* which is the error to report */
        return &br_error_type;
    if (!symbol && name->global_tag)
        symbol = br_resolve(p, name->global_tag, tag);
    if (!symbol)
        return br_reject(p, tag, "'%s %s' is not defined", br_spelling(p, keyword), name->text)
            ->type;
    if (symbol->type->kind == (br_token_is(keyword, "enum") ? TYPE_STRUCT : TYPE_NUMBER))
        return br_reject(p, tag, "'%s' is not the tag of this kind of type", name->text)->type;
    return symbol->type;
}

/* tagged-type: ('struct' | 'enum') attributes (name | name? (members | enumerators)) */
const ast_type *br_parse_tagged(br_parser *p, bool in_typedef) {
    const br_token *keyword = br_next(p);
    bool is_usable = br_parse_attributes(p);
    const br_token *tag = br_sees(p, "{") ? NULL : br_expect_name(p, "a tag or '{'");
    const ast_type *type = &br_error_type;
    bool defines = br_sees(p, "{");
    br_descend(p);
    if (br_token_is(keyword, "union")) {
        br_reject(p, keyword, "kernels cannot use unions");
        BR_HINT(p, "as_float, as_int and their kin reinterpret bits");
        p->now.at = defines ? br_skip_group(p, p->now.at, p->now.end) : p->now.at;
    } else if (defines) {
        type = keyword->text[0] == 'e' ? parse_enum(p) : parse_struct(p, keyword, tag, in_typedef);
    } else if (tag) {
        type = find_tagged(p, keyword, tag);
    }
    p->nesting--;
    type = is_usable ? type : &br_error_type;
    if (tag && defines)
        br_declare(p, br_new_symbol(p, SYMBOL_TAG, tag, type));
    return type;
}
