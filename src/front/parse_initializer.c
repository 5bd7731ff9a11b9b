/* parse_initializer.c: C's brace initializers, with designators and omitted braces. A vector
 * takes them as a struct of x, y, z and w would, which is what it is on the host. */
#include "front/check.h"
#include "front/parse.h"

#include <string.h>

typedef struct filling {
    BR_LIST(ast_expr *) values;
    BR_LIST(int) offsets;
    int end;           /* past the last scalar that has been given */
    ast_expr *pending; /* read, but not yet placed */
    bool is_bad;
} filling;

/* A part of the object, and the number of its first scalar. */
typedef struct part {
    const ast_type *type;
    int offset;
} part;

static void fill_braces(br_parser *p, filling *f, part whole);

static part part_of(part whole, int index) {
    const ast_type *type = whole.type;
    if (type->kind == TYPE_STRUCT)
        return (part){type->members[index].type, whole.offset + type->members[index].first_scalar};
    if (type->kind == TYPE_ARRAY)
        return (part){type->element, whole.offset + index * type->element->scalars};
    if (type_is_pointer(type))
        return whole;
    return (part){br_number_type(type->scalar, 1), whole.offset + index};
}

static void place_value(br_parser *p, filling *f, part target, ast_expr *value) {
    value = br_convert(p, value, target.type);
    f->is_bad |= is_bad(value);
    BR_PUSH(p->arena, &f->values, value);
    BR_PUSH(p->arena, &f->offsets, target.offset);
    f->end = (int)br_max(f->end, target.offset + target.type->scalars);
}

static bool sees_text_for(br_parser *p, const ast_type *element) {
    return p->now.is_block && br_peek(p, 0)->kind == TOKEN_STRING && type_is_scalar(element) &&
           element->scalar == IR_I8;
}

/* A string gives an array of char its first elements. */
static void fill_text(br_parser *p, filling *f, part target) {
    ast_expr *text = br_parse_string(p);
    if (!is_bad(text) && text->type->count > target.type->count)
        text = br_reject(p, text->at, "this string does not fit in '%s'", target.type->name);
    place_value(p, f, (part){text->type, target.offset}, text);
}

static bool is_designator(const br_token *token) {
    return br_token_is(token, ".") || br_token_is(token, "[");
}

/* Takes the comma, if a value without a designator follows it. */
static bool accept_plain_value(br_parser *p) {
    const br_token *next = br_peek(p, 1);
    return !is_designator(next) && !br_token_is(next, "}") && br_accept(p, ",");
}

/* Its parts are raw words, which only zeros can fill as C would. */
static void refuse_union_values(br_parser *p, const ast_type *type, const br_token *at) {
    if (!type->variants)
        return;
    br_reject_feature(p, at, "initializers of unions, other than {} and {0},",
                      "assign to a member");
    br_lose_track(p);
}

static void fill(br_parser *p, filling *f, part target) {
    if (!f->pending && br_sees(p, "{")) {
        if (target.offset < f->end) /* braces start their part from zero again */
            place_value(p, f, target,
                        br_new_expr(p, EXPR_AGGREGATE, br_peek(p, 0), target.type, 0));
        fill_braces(p, f, target);
        f->end = (int)br_max(f->end, target.offset + target.type->scalars);
        return;
    }
    if (!f->pending && target.type->kind == TYPE_ARRAY && sees_text_for(p, target.type->element)) {
        fill_text(p, f, target);
        return;
    }
    if (!f->pending)
        f->pending = br_parse_assignment(p);
    const ast_type *given = f->pending->type;
    if (type_is_scalar(target.type) || type_is_pointer(target.type) || given == target.type ||
        given->kind == TYPE_ERROR || (type_is_vector(target.type) && type_is_vector(given))) {
        place_value(p, f, target, f->pending);
        f->pending = NULL;
        return;
    }
    if (!f->pending->is_constant || f->pending->bits != 0 || !br_sees(p, "}"))
        refuse_union_values(p, target.type, f->pending->at);
    for (int i = 0; i < target.type->count && (i == 0 || accept_plain_value(p)); i++)
        fill(p, f, part_of(target, i));
}

/* designator: '.' name | '[' integer ']'
 * Returns the index of the part, or -1. */
static int parse_designator(br_parser *p, const ast_type *type) {
    const br_token *at = br_next(p);
    if (at->text[0] == '.') {
        const br_token *name = br_expect_name(p, "a member's name");
        const char *axis = name && name->length == 1 ? strchr("xyzw", name->text[0]) : NULL;
        int component = axis ? 4 - (int)strlen(axis) : 4;
        if (type_is_vector(type) && component < type->count)
            return component;
        const ast_member *member = name ? br_find_member(p, type, name) : NULL;
        return member ? (int)(member - type->members) : -1;
    }
    const ast_expr *index = br_parse_integer(p, "a designator");
    br_expect(p, "]");
    int64_t value = br_integer_value(index);
    if (!is_bad(index) && (type->kind != TYPE_ARRAY || value < 0 || value >= type->count))
        index = br_reject(p, index->at, "'%s' has no element %lld", type->name, (long long)value);
    return is_bad(index) ? -1 : (int)value;
}

/* designation: designator+ '='
 * Also reads the value, and returns the index of the part of `whole` that it is in. */
static int fill_designated(br_parser *p, filling *f, part whole) {
    refuse_union_values(p, whole.type, br_peek(p, 0));
    int index = p->now.is_lost ? -1 : parse_designator(p, whole.type);
    if (index < 0) {
        br_lose_track(p);
        return 0;
    }
    part inner = part_of(whole, index);
    if (is_designator(br_peek(p, 0))) {
        for (int i = fill_designated(p, f, inner) + 1;
             i < inner.type->count && accept_plain_value(p); i++)
            fill(p, f, part_of(inner, i));
    } else {
        br_expect(p, "=");
        fill(p, f, inner);
    }
    return index;
}

/* braces: '{' (designation? (braces | assignment) ','?)* '}' */
static void fill_braces(br_parser *p, filling *f, part whole) {
    br_descend(p);
    br_expect(p, "{");
    if (!br_token_is(br_peek(p, br_sees(p, "0")), "}"))
        refuse_union_values(p, whole.type, br_peek(p, 0));
    for (int index = 0; !br_sees(p, "}") && !p->now.is_lost; index++) {
        if (is_designator(br_peek(p, 0))) {
            index = fill_designated(p, f, whole);
        } else if (index < whole.type->count) {
            fill(p, f, part_of(whole, index));
        } else {
            br_reject(p, br_peek(p, 0), "too many values for '%s'", whole.type->name);
            br_lose_track(p);
        }
        if (!br_accept(p, ","))
            break;
    }
    br_expect(p, "}");
    p->nesting--;
}

/* dim3-value: ('(' list? ')' | '='? '{' list? '}' | '=' assignment)? */
ast_expr *br_parse_dim3(br_parser *p, const br_token *at) {
    const ast_type *type = br_number_type(IR_U32, 3);
    bool is_assigned = br_accept(p, "=");
    if (br_sees(p, "{") && is_designator(br_peek(p, 1)))
        return br_parse_initializer(p, (declarator){.type = type});
    const char *close = br_accept(p, "{") ? "}" : !is_assigned && br_accept(p, "(") ? ")" : NULL;
    expr_list extents = {0};
    for (bool more = close || is_assigned; more && !(close && br_sees(p, close));
         more = close && br_accept(p, ",")) {
        ast_expr *extent = br_parse_assignment(p);
        BR_PUSH(p->arena, &extents, extent);
    }
    if (close)
        br_expect(p, close);
    if (extents.count == 1 && !type_is_scalar(extents.items[0]->type))
        return br_convert(p, extents.items[0], type);
    while (extents.count < 3)
        BR_PUSH(p->arena, &extents, br_constant(p, at, IR_U32, 1));
    return br_check_constructor(p, at, type, extents);
}

/* initializer: braces | assignment */
ast_expr *br_parse_initializer(br_parser *p, declarator target) {
    const br_token *at = br_peek(p, 0);
    const ast_type *type = target.type;
    bool is_text = target.is_unsized ? sees_text_for(p, type)
                                     : type->kind == TYPE_ARRAY && sees_text_for(p, type->element);
    if (!br_sees(p, "{") && !is_text) {
        ast_expr *value = br_parse_assignment(p);
        if (!is_bad(value) && (target.is_unsized || type->kind == TYPE_ARRAY))
            return br_reject(p, at, "an array's first value is a list in braces");
        return br_convert(p, value, type);
    }
    if (target.is_unsized) /* as long as it may be, until the values are known */
        type = br_checked_array(p, at, type, MAX_ARRAY_SCALARS / br_max(type->scalars, 1));
    if (type->size == 0) {
        p->now.at = br_skip_group(p, p->now.at, p->now.end);
        return type->kind != TYPE_ERROR ? br_reject(p, at, "%s has no values", type->name)
                                        : br_bad_expr(p, at);
    }
    filling f = {0};
    (is_text ? fill_text : fill_braces)(p, &f, (part){type, 0});
    if (f.is_bad || p->now.is_lost)
        return br_bad_expr(p, at);
    if (target.is_unsized)
        type = br_checked_array(p, at, target.type, br_ceil_div(f.end, target.type->scalars));
    ast_expr *value = br_new_expr(p, EXPR_AGGREGATE, at, type, (int)f.values.count);
    for (size_t i = 0; i < f.values.count; i++)
        value->operands[i] = f.values.items[i];
    value->offsets = f.offsets.items;
    return value;
}
