#include "front/outline.h"

#include <string.h>

static bool is(const br_parser *p, size_t i, const char *spelling) {
    return i < p->tokens.count && br_token_is(&p->tokens.items[i], spelling);
}

/* The character of a one-character punctuator, else 0. */
static char mark(const br_parser *p, size_t i) {
    const br_token *token = &p->tokens.items[i];
    return (char)(token->kind == TOKEN_PUNCTUATOR && token->length == 1 ? token->text[0] : 0);
}

static word_class word_at(br_parser *p, size_t i) {
    return br_word_of(p, &p->tokens.items[i]);
}

static size_t skip_attributes(br_parser *p, size_t i) {
    while (p->tokens.items[i].kind == TOKEN_NAME && mark(p, i + 1) == '(' &&
           (word_at(p, i) == WORD_ATTRIBUTE || is(p, i, "asm") || is(p, i, "typeof")))
        i = br_skip_group(p, i + 1, p->tokens.count);
    return i;
}

/* From `struct`, `union` or `enum` to the token after the tag, which may open a body. */
static size_t skip_tag(br_parser *p, size_t i) {
    i = skip_attributes(p, i + 1);
    return i + (word_at(p, i) == WORD_PLAIN);
}

static bool is_typedef_name(br_parser *p, size_t i) {
    const file_name *global = br_name_of(p, &p->tokens.items[i])->global;
    return global && global->kind == GLOBAL_TYPEDEF;
}

static bool is_kernel_word(const br_parser *p, size_t i) {
    return is(p, i, "kernel") || is(p, i, "reduce") || is(p, i, "reducekernel");
}

/* Whether the words from `i` on begin a kernel. In plain C `kernel` and `reduce` can be only the
 * last word, which is the declared name, or a type's name. */
static bool starts_kernel(br_parser *p, size_t i) {
    size_t keyword = SIZE_MAX, last = i;
    int words = 0;
    for (; p->tokens.items[i = skip_attributes(p, i)].kind == TOKEN_NAME; i++) {
        word_class word = word_at(p, i);
        if (is(p, i, "typedef"))
            return false;
        if (keyword == SIZE_MAX && is_kernel_word(p, i))
            keyword = i;
        if (word == WORD_TAG)
            i = skip_tag(p, i) - 1;
        words += word != WORD_QUALIFIER;
        last = i;
    }
    return keyword < last && words >= (is_typedef_name(p, keyword) ? 3 : 2);
}

cuda_declaration br_cuda_declaration(br_parser *p, size_t first) {
    bool is_device = false;
    size_t i = first;
    for (;; i++) {
        const br_token *token = &p->tokens.items[i = skip_attributes(p, i)];
        if (token->kind == TOKEN_NAME) {
            if (p->is_cuda && br_token_is_among(token, "template operator"))
                return CUDA_NONE;
            is_device |= br_is_device_word(token);
            size_t body = word_at(p, i) == WORD_TAG ? skip_tag(p, i) : i;
            if (mark(p, body) == '{')
                i = br_skip_group(p, body, p->tokens.count) - 1;
        } else if (token->kind != TOKEN_STRING && mark(p, i) != '*' && mark(p, i) != '&') {
            break;
        }
    }
    if (!is_device || mark(p, i) == ':' || mark(p, i) == '<')
        return CUDA_NONE;
    return mark(p, i) == '(' && mark(p, i + 1) != '*' ? CUDA_FUNCTION : CUDA_VARIABLE;
}

/* Whether `kernel T name(` or __global__ stands here, which no kernel can contain. */
static bool next_kernel_begins(br_parser *p, size_t i) {
    if (is(p, i, "__global__"))
        return strchr(";{}", p->tokens.items[i - 1].text[0]) != NULL;
    if (p->is_cuda || !is_kernel_word(p, i) || !strchr(";{}", p->tokens.items[i - 1].text[0]))
        return false;
    size_t end = i;
    while (p->tokens.items[end].kind == TOKEN_NAME)
        end++;
    return end >= i + 3 && mark(p, end) == '(';
}

/* A kernel with a brace missing ends where the next one begins. */
static size_t skip_kernel(br_parser *p, size_t first) {
    int depth = 0;
    for (size_t i = first; i < p->tokens.count; i++) {
        char c = mark(p, i);
        if (c == '{' && depth == 0 && mark(p, i - 1) == '=') { /* a default argument */
            i = br_skip_group(p, i, p->tokens.count) - 1;
            continue;
        }
        depth += (c == '{') - (c == '}');
        if ((c == '}' || c == ';') && depth <= 0)
            return i + 1;
        if (i > first && next_kernel_begins(p, i))
            return i;
    }
    return p->tokens.count;
}

static file_name *add_name(br_parser *p, file_decl *decl, global_kind kind, size_t at) {
    br_name *name = br_name_of(p, &p->tokens.items[at]);
    file_name **slot = kind == GLOBAL_TAG ? &name->global_tag : &name->global;
    /* Old programs get headers that they did not ask for, and may use the same names. */
    bool replaces = p->is_brookgpu && *slot && (*slot)->at->in_system_header &&
                    !p->tokens.items[at].in_system_header;
    if (*slot && !replaces && ((*slot)->kind >= GLOBAL_TYPEDEF || kind < GLOBAL_TYPEDEF)) {
        if (kind == GLOBAL_DEVICE && !is(p, decl->span.first, "extern"))
            br_reject(p, &p->tokens.items[at], "'%s' is already declared", name->text);
        return NULL;
    }
    *slot = BR_NEW(p->arena, file_name, 1);
    **slot = (file_name){.kind = kind, .decl = decl, .at = &p->tokens.items[at]};
    if ((kind == GLOBAL_TYPEDEF || kind == GLOBAL_TAG) && !(*slot)->at->in_system_header)
        BR_PUSH(p->arena, &p->type_names, *slot);
    if (kind == GLOBAL_DEVICE)
        BR_PUSH(p->arena, &p->device_names, *slot);
    return *slot;
}

static void note_enumerators(br_parser *p, file_decl *decl, size_t open) {
    size_t end = br_skip_group(p, open, p->tokens.count);
    for (size_t i = open; i < end; i = mark(p, i) == '(' ? br_skip_group(p, i, end) : i + 1)
        if ((i == open || mark(p, i) == ',') && word_at(p, i + 1) == WORD_PLAIN)
            add_name(p, decl, GLOBAL_ENUMERATOR, i + 1);
}

/* A bracket that is never closed would hide all the kernels after it. */
static size_t skip_brackets(br_parser *p, size_t open) {
    size_t end = br_skip_group(p, open, p->tokens.count + 1);
    if (end <= p->tokens.count)
        return end;
    br_reject(p, &p->tokens.items[open], "this '%c' is never closed", mark(p, open));
    return p->tokens.count;
}

/* Notes the tags and enumerators that a struct, union or enum defines, and returns its end. */
static size_t note_tagged(br_parser *p, file_decl *decl, size_t first) {
    size_t end = skip_tag(p, first);
    if (mark(p, end) != '{')
        return end;
    end = skip_brackets(p, end);
    for (size_t i = first; i < end; i++) {
        size_t open = word_at(p, i) == WORD_TAG ? skip_tag(p, i) : i;
        if (open == i || mark(p, open) != '{')
            continue;
        if (word_at(p, open - 1) == WORD_PLAIN)
            add_name(p, decl, GLOBAL_TAG, open - 1);
        if (is(p, i, "enum"))
            note_enumerators(p, decl, open);
    }
    return end;
}

/* What has been seen of a declaration, and of its current declarator. */
typedef struct sketch {
    file_decl *decl;
    bool is_typedef, is_const;
    size_t name; /* plus 1, or 0 */
    const br_token *pointer;
    bool name_is_known, is_function, has_value;
} sketch;

static void end_declarator(br_parser *p, sketch *s) {
    global_kind kind = s->is_typedef                                ? GLOBAL_TYPEDEF
                       : s->decl->is_device                         ? GLOBAL_DEVICE
                       : s->is_const && s->has_value && !s->pointer ? GLOBAL_CONSTANT
                       : s->is_function                             ? GLOBAL_FUNCTION
                                                                    : GLOBAL_VARIABLE;
    file_name *global = s->name ? add_name(p, s->decl, kind, s->name - 1) : NULL;
    if (global)
        global->pointer = s->pointer;
    *s = (sketch){.decl = s->decl, .is_typedef = s->is_typedef, .is_const = s->is_const};
}

static size_t note_word(br_parser *p, sketch *s, size_t i) {
    size_t after = skip_attributes(p, i);
    if (after > i)
        return after;
    br_name *name = br_name_of(p, &p->tokens.items[i]);
    if (name->word == WORD_TAG)
        return note_tagged(p, s->decl, i);
    bool is_const_type =
        name->global && name->global->kind == GLOBAL_TYPEDEF && name->global->decl->is_const;
    s->is_typedef |= is(p, i, "typedef");
    s->is_const |= br_qualifier_of(p, &p->tokens.items[i]) == QUALIFIER_CONST || is_const_type;
    s->decl->is_const = s->is_const;
    if (name->word == WORD_PLAIN && !s->name_is_known)
        s->name = i + 1;
    return i + 1;
}

/* `out T name<>` is no C, so a function that has it was meant as a kernel. */
static void check_host_parameters(br_parser *p, const sketch *s, size_t open, size_t end) {
    for (size_t i = open + 1; i < end && s->name; i++) {
        size_t after = i;
        while (is(p, i, "out") && p->tokens.items[after].kind == TOKEN_NAME)
            after++;
        if (after >= i + 3 && mark(p, after) == '<') {
            const br_token *name = &p->tokens.items[s->name - 1];
            br_reject(p, name, "'%s' has an 'out' stream but is not a kernel",
                      br_spelling(p, name));
            BR_HINT(p, "start it with 'kernel void', or leave out 'out' if it is a host function");
            return;
        }
    }
}

static size_t note_parenthesis(br_parser *p, sketch *s, size_t i) {
    if (!s->name_is_known && mark(p, i + 1) == '*') {
        s->pointer = s->pointer ? s->pointer : &p->tokens.items[i];
        return i + 1;
    }
    size_t end = skip_brackets(p, i);
    if (!s->name_is_known && !p->is_cuda && !p->is_brookgpu && end < p->tokens.count)
        check_host_parameters(p, s, i, end);
    s->is_function |= !s->name_is_known;
    s->name_is_known = true;
    return end;
}

static size_t note_declaration(br_parser *p, file_decl *decl, size_t i) {
    sketch s = {.decl = decl};
    while (i < p->tokens.count) {
        char c = mark(p, i);
        if (p->tokens.items[i].kind == TOKEN_NAME && !s.has_value) {
            if (i > decl->span.first && next_kernel_begins(p, i)) {
                br_seek(p, (br_span){i, p->tokens.count});
                br_expect(p, ";");
                br_seek(p, (br_span){i, p->tokens.count});
                break;
            }
            i = note_word(p, &s, i);
        } else if (c == '(') {
            i = note_parenthesis(p, &s, i);
        } else if (c == '{') {
            i = skip_brackets(p, i);
            if (!s.has_value)
                break;
        } else if (c == ';' || c == '}') {
            if (c == '}')
                br_reject(p, &p->tokens.items[i], "this '}' closes nothing");
            i++;
            break;
        } else {
            if (c == ',')
                end_declarator(p, &s);
            else if (c == '*' && !s.name_is_known)
                s.pointer = s.pointer ? s.pointer : &p->tokens.items[i];
            else if (p->tokens.items[i].kind != TOKEN_STRING)
                s.name_is_known = true;
            s.has_value |= c == '=';
            i = c == '[' ? skip_brackets(p, i) : i + 1;
        }
    }
    end_declarator(p, &s);
    return i;
}

static size_t note_item(br_parser *p, size_t i) {
    bool has_attribute = !p->is_cuda && is(p, i, "Attribute") && mark(p, i + 1) == '[';
    size_t words = has_attribute ? skip_brackets(p, i + 1) : i;
    cuda_declaration kind = br_cuda_declaration(p, i);
    if (kind == CUDA_FUNCTION || (kind == CUDA_NONE && !p->is_cuda && starts_kernel(p, words))) {
        br_span span = {i, skip_kernel(p, words)};
        BR_PUSH(p->arena, &p->kernel_spans, span);
        return span.end;
    }
    if (has_attribute) {
        br_reject(p, &p->tokens.items[i], "this attribute stands before no stream kernel");
        BR_HINT(p, "'kernel void' follows it directly");
        return words;
    }
    file_decl *decl = BR_NEW(p->arena, file_decl, 1);
    decl->is_device = kind == CUDA_VARIABLE;
    decl->span.first = i;
    decl->span.end = note_declaration(p, decl, i);
    BR_PUSH(p->arena, &p->declarations, decl);
    if (!decl->is_device)
        br_reject_hidden_device_code(p, decl->span);
    return decl->span.end;
}

void br_outline(br_parser *p) {
    int open_linkages = 0;
    for (size_t i = 0; i < p->tokens.count;) {
        if (is(p, i, "extern") && is(p, i + 1, "\"C\"") && mark(p, i + 2) == '{') {
            open_linkages++;
            i += 3;
        } else if (open_linkages > 0 && mark(p, i) == '}') {
            open_linkages--;
            i++;
        } else {
            i = note_item(p, i);
        }
    }
}
