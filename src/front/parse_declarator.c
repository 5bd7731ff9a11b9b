/* parse_declarator.c: declarators, and the attributes that may stand around them. */
#include "front/check.h"
#include "front/parse.h"
#include "ir/grid_limits.h"

#include <string.h>

enum { MAX_ALIGNMENT = 4096 };

static bool changes_layout(const br_token *token) {
    return br_token_is_among(token, "packed __packed__ aligned __aligned__ vector_size "
                                    "__vector_size__ mode __mode__ ext_vector_type "
                                    "scalar_storage_order");
}

/* alignment: '(' (integer | specifiers) ')' */
static void parse_alignment(br_parser *p) {
    br_expect(p, "(");
    const br_token *at = br_peek(p, 0);
    br_descend(p);
    int alignment = br_sees_type(p, 0)
                        ? br_type_alignment(br_parse_specifiers(p, false).type, p->is_cuda)
                        : br_parse_count(p, "an alignment", MAX_ALIGNMENT);
    p->nesting--;
    if (alignment & (alignment - 1))
        br_reject(p, at, "an alignment must be a power of two");
    else
        p->now.alignment = (int)br_max(p->now.alignment, alignment);
    br_expect(p, ")");
}

/* launch-bounds: '(' integer (',' integer)? ')' */
static void parse_launch_bounds(br_parser *p) {
    br_expect(p, "(");
    p->now.max_threads =
        br_parse_count(p, "the number of threads in a block", BR_MAX_BLOCK_THREADS);
    if (br_accept(p, ",")) {
        const ast_expr *blocks = br_parse_integer(p, "a number of blocks");
        if (!is_bad(blocks))
            p->now.min_blocks =
                (int)br_max(br_min(br_integer_value(blocks), BR_MAX_BLOCK_THREADS), 0);
    }
    br_expect(p, ")");
}

/* Reads the rest of an attribute that block code understands, if `word` begins one. */
static bool parse_block_attribute(br_parser *p, const br_token *word) {
    const char *spelling = br_spelling(p, word);
    if (br_token_is(word, "__launch_bounds__")) {
        parse_launch_bounds(p);
    } else if (br_is_listed(spelling, "__align__ alignas _Alignas")) {
        parse_alignment(p);
    } else if (br_is_listed(spelling, "__attr*") && br_token_is(br_peek(p, 3), "(") &&
               br_token_is_among(br_peek(p, 2), "aligned __aligned__")) {
        p->now.at += 3;
        parse_alignment(p);
        br_expect(p, ")");
        br_expect(p, ")");
    } else {
        return false;
    }
    return true;
}

/* attributes: (attribute-word '(' ... ')')* */
bool br_parse_attributes(br_parser *p) {
    bool harmless = true;
    while (br_word_of(p, br_peek(p, 0)) == WORD_ATTRIBUTE) {
        const br_token *word = br_next(p);
        if (p->now.is_block && parse_block_attribute(p, word))
            continue;
        const br_token *culprit = strncmp(word->text, "__attr", 6) == 0 ? NULL : word;
        size_t end = br_sees(p, "(") ? br_skip_group(p, p->now.at, p->now.end) : p->now.at;
        for (; p->now.at < end; p->now.at++)
            if (!culprit && changes_layout(br_peek(p, 0)))
                culprit = br_peek(p, 0);
        if (culprit) {
            br_reject(p, culprit, "'%s' is not supported in kernels or in their types",
                      br_spelling(p, culprit));
            harmless = false;
        }
    }
    return harmless;
}

bool br_reject_pointers(br_parser *p) {
    bool is_nested = br_sees(p, "(") && br_token_is(br_peek(p, 1), "*");
    if (!is_nested && !br_sees(p, "*") && !br_sees(p, "&"))
        return false;
    br_reject(p, br_peek(p, is_nested), "stream kernels cannot have %s",
              br_sees(p, "&") ? "references" : "pointers");
    BR_HINT(p, "read arrays through a gather, 'float g[]', and give results through 'out'");
    if (is_nested)
        br_lose_track(p);
    while (br_sees(p, "*") || br_sees(p, "&") || br_word_of(p, br_peek(p, 0)) == WORD_QUALIFIER)
        br_next(p);
    return true;
}

const ast_type *br_checked_local(br_parser *p, const br_token *at, const ast_type *type) {
    if (type->scalars <= MAX_ARRAY_SCALARS)
        return type;
    return br_reject(p, at, "a local array holds at most %d scalars", MAX_ARRAY_SCALARS)->type;
}

const ast_type *br_checked_array(br_parser *p, const br_token *at, const ast_type *element,
                                 int64_t count) {
    if (element->kind == TYPE_ERROR)
        return element;
    if (element->size == 0)
        return br_reject(p, at, "an array's elements cannot be %s, which has no size here",
                         element->name)
            ->type;
    if (count <= 0)
        return br_reject(p, at, "an array needs at least one element")->type;
    if (p->now.is_block && count > MAX_ARRAY_BYTES / element->size) {
        br_reject(p, at, "this array is larger than the limit of %d bytes", MAX_ARRAY_BYTES);
        BR_HINT(p, "allocate it on the host, and pass a pointer");
        return &br_error_type;
    }
    if (!p->now.is_block && count > MAX_ARRAY_SCALARS / element->scalars) {
        br_reject(p, at, "this array holds more than the limit of %d scalars", MAX_ARRAY_SCALARS);
        BR_HINT(p, "keep large data in a stream, and read it through a gather");
        return &br_error_type;
    }
    if (element->depth >= MAX_TYPE_DEPTH)
        return br_reject(p, at, "types are nested more than %d deep", MAX_TYPE_DEPTH)->type;
    return br_array_of_type(p->arena, element, (int)count);
}

/* dimensions: ('[' integer ']')* */
static const ast_type *parse_dimensions(br_parser *p, const ast_type *element) {
    if (!br_accept(p, "["))
        return element;
    br_descend(p);
    const ast_expr *count = br_parse_integer(p, "an array's size");
    br_expect(p, "]");
    element = parse_dimensions(p, element);
    p->nesting--;
    if (is_bad(count))
        return count->type;
    return br_checked_array(p, count->at, element, br_integer_value(count));
}

unsigned br_qualifier_of(br_parser *p, const br_token *token) {
    const char *word = br_spelling(p, token);
    if (br_is_listed(word, "const __const __const__ constexpr"))
        return QUALIFIER_CONST;
    if (br_is_listed(word, "volatile __volatile__"))
        return QUALIFIER_VOLATILE;
    return br_is_listed(word, "restrict __restrict __restrict__") ? QUALIFIER_RESTRICT : 0;
}

bool br_sees_nested_declarator(br_parser *p, size_t ahead) {
    const br_token *mark = br_peek(p, ahead + 1);
    if (!br_token_is(br_peek(p, ahead), "(") || !(br_token_is(mark, "*") || br_token_is(mark, "&")))
        return false;
    size_t end = br_skip_group(p, p->now.at + ahead, p->now.end);
    return br_token_is(&p->tokens.items[end], "[") || br_token_is(&p->tokens.items[end], "(");
}

/* pointers: ('*' qualifier*)* ('&' qualifier*)? */
static void parse_pointers(br_parser *p, declarator *d) {
    while (!d->is_reference && (br_sees(p, "*") || br_sees(p, "&"))) {
        const br_token *at = br_next(p);
        d->is_reference = at->text[0] == '&';
        if (d->type->depth >= MAX_TYPE_DEPTH)
            d->type = br_reject(p, at, "types are nested more than %d deep", MAX_TYPE_DEPTH)->type;
        if (d->is_reference && d->type->kind == TYPE_VOID)
            d->type = br_reject(p, at, "there are no references to void")->type;
        if (d->type->kind != TYPE_ERROR)
            d->type = br_pointer_type(p->arena, d->type, d->qualifiers);
        for (d->qualifiers = 0; br_word_of(p, br_peek(p, 0)) == WORD_QUALIFIER;)
            d->qualifiers |= br_qualifier_of(p, br_next(p));
    }
}

declarator br_parse_pointers(br_parser *p, const specifiers *s) {
    declarator d = {.type = s->type, .qualifiers = s->qualifiers};
    if (p->now.is_block || p->now.is_shared_with_host)
        parse_pointers(p, &d);
    else if (br_reject_pointers(p))
        d.type = &br_error_type;
    return d;
}

static void parse_direct(br_parser *p, declarator *d, const char *what);

/* What follows the parentheses applies first, so it is read first. */
static void parse_nested(br_parser *p, declarator *d, const char *what) {
    size_t open = p->now.at;
    p->now.at = br_skip_group(p, open, p->now.end);
    if (br_sees(p, "(")) {
        br_reject(p, &p->tokens.items[open + 1], "kernels cannot have pointers to functions");
        br_lose_track(p);
    }
    d->type = parse_dimensions(p, d->type);
    size_t end = p->now.at;
    p->now.at = open + 1;
    br_descend(p);
    parse_pointers(p, d);
    parse_direct(p, d, what);
    p->nesting--;
    br_expect(p, ")");
    p->now.at = end;
}

/* direct: '(' pointers direct ')' dimensions | name? ('[' ']')? dimensions */
static void parse_direct(br_parser *p, declarator *d, const char *what) {
    if (br_sees_nested_declarator(p, 0)) {
        parse_nested(p, d, what);
        return;
    }
    br_reject_cpp(p);
    if (what && (*what || br_word_of(p, br_peek(p, 0)) == WORD_PLAIN))
        d->name = br_expect_name(p, what);
    if (d->is_reference && br_sees(p, "["))
        d->type = br_reject(p, br_peek(p, 0), "there are no arrays of references")->type;
    d->is_unsized = br_sees(p, "[") && br_token_is(br_peek(p, 1), "]");
    p->now.at += d->is_unsized ? 2 : 0;
    d->type = parse_dimensions(p, d->type);
}

/* `int n(4)`, as opposed to a function or a constructor's arguments. */
static bool sees_value_in_parentheses(br_parser *p, const specifiers *s, declarator d) {
    return (type_is_scalar(d.type) || type_is_pointer(d.type) || s->is_dim3) && !d.is_reference &&
           !d.is_unsized && !br_token_is(br_peek(p, 1), ")") && !br_sees_type(p, 1);
}

/* declarator: pointers direct attributes */
declarator br_parse_declarator(br_parser *p, const specifiers *s, const char *what) {
    declarator d = br_parse_pointers(p, s);
    parse_direct(p, &d, what);
    if (d.name && br_sees(p, "(") && p->is_cuda) {
        if (sees_value_in_parentheses(p, s, d))
            return d;
        br_reject_feature(p, d.name, "constructors, member functions and local functions",
                          "give a variable its value with '=', and define functions at file scope");
        br_lose_track(p);
    } else if (d.name && (br_sees(p, "(") || br_sees(p, "<"))) {
        br_reject(p, d.name, "a %s cannot be declared in a %s",
                  br_sees(p, "(") ? "function" : "stream",
                  p->now.is_block ? "block kernel or in its parameters" : "kernel or in its types");
        if (p->now.is_block && br_sees(p, "<"))
            BR_HINT(p, "a pointer parameter takes a stream");
        br_lose_track(p);
    }
    if (!br_parse_attributes(p) || p->now.is_lost)
        d.type = &br_error_type;
    return d;
}
