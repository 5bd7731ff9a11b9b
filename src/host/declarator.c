/* declarator.c: C's declarators, with one more suffix: `<extents>` makes a stream. */
#include "host/cuda.h"

static const c_type *suffixes(walker *w, const c_specifiers *specifiers, c_declarator *declarator,
                              const c_type *type);

c_field br_walk_typed_name(walker *w) {
    c_specifiers specifiers = br_walk_specifiers(w);
    c_declarator declarator = br_walk_declarator(w, &specifiers);
    if (declarator.open) {
        br_walk_drop_extents(w, &declarator);
        br_walk_respecify(w, &specifiers, &declarator, NULL);
    }
    return (c_field){.name = declarator.name,
                     .type = declarator.type,
                     .first = specifiers.span.first,
                     .place = declarator.place};
}

const char *br_walk_parameter_name(walker *w, const c_type *function, size_t index) {
    const c_field *parameter = &function->params.items[index];
    if (parameter->name)
        return text_of(w, parameter->name);
    const char *name = br_format(w->arena, "br_unnamed_%zu", index);
    br_edit_before(&w->edits, parameter->place, br_format(w->arena, " %s", name));
    br_edit_before(&w->edits, parameter->first, "__attribute__((unused)) ");
    return name;
}

/* Later parameters may use the names of earlier ones, so the list has a scope. */
static c_fields parameters(walker *w) {
    c_fields list = {0};
    size_t close = w->partner[w->at++];
    br_scope_enter(&w->scopes);
    while (w->at < close) {
        if (br_walk_starts_declaration(w)) {
            c_field parameter = br_walk_typed_name(w);
            if (parameter.type->kind == C_ARRAY)
                parameter.type = br_c_derive(w->arena, C_POINTER, parameter.type->target);
            if (is_cpp(w, w->at) && take(w, "="))
                br_cpp_default_argument(w, &parameter);
            if (parameter.name)
                br_walk_declare(w, SYMBOL_OBJECT, parameter.name, parameter.type);
            if (parameter.type->kind != C_VOID)
                BR_PUSH(w->arena, &list, parameter);
        } else if (token_at(w, w->at)->kind == TOKEN_NAME) {
            BR_PUSH(w->arena, &list, (c_field){.name = token_at(w, w->at), .type = &br_c_unknown});
        }
        while (w->at < close && !take(w, ","))
            w->at = after(w, w->at);
    }
    br_scope_leave(&w->scopes);
    w->at = close + 1;
    return list;
}

static int64_t array_count(walker *w) {
    w->wants_constant++;
    c_values size = br_walk_list(w);
    w->wants_constant--;
    if (size.count == 0)
        return C_COUNT_MISSING;
    const c_value *count = &size.items[0];
    return size.count == 1 && count->has_value && count->value >= 0 ? count->value
                                                                    : C_COUNT_UNKNOWN;
}

/* The `>` that closes the extents at the next token, or 0 after a report. */
static size_t find_close(walker *w) {
    size_t at = w->at + 1;
    while (token_at(w, at)->kind != TOKEN_END && !is_among(w, at, "> >= >> ; ) ] } {"))
        at = after(w, at);
    const br_token *next = token_at(w, at + 1);
    const c_symbol *word = symbol_at(w, at + 1);
    bool continues = next->kind == TOKEN_NUMBER || (word && word->kind <= SYMBOL_ENUMERATOR);
    if (is_at(w, at, ">") && !(continues && next->line == next[-1].line))
        return at;
    if (is_among(w, at, "> >= >>")) {
        WALK_ERROR(w, at, "an extent that contains '>' needs parentheses");
        br_hint(w->diagnostics, "write it like 'float s<(n >> 1)>'");
    } else {
        WALK_ERROR(w, w->at, "these extents have no closing '>'");
    }
    return 0;
}

/* extents = "<" (conditional ("," conditional)*)? ">" */
static bool extents(walker *w, c_declarator *declarator) {
    size_t open = w->at, close = find_close(w), outer = w->extents_end;
    if (!close)
        return false;
    w->extents_end = close;
    int rank = 0;
    int64_t count = 1;
    bool is_whole = true;
    for (w->at++; w->at < close && is_whole; rank++) {
        c_value extent = br_walk_assignment(w);
        is_whole = w->at > extent.span.first && (w->at == close || (take(w, ",") && w->at < close));
        br_walk_convert(w, &extent, &br_c_number);
        if (extent.has_value && extent.value < 0)
            WALK_ERROR(w, extent.span.first, "an extent cannot be negative");
        if (!extent.has_value || count < 0 || __builtin_mul_overflow(count, extent.value, &count))
            count = C_COUNT_UNKNOWN;
    }
    if (!is_whole && !w->gave_up)
        WALK_ERROR(w, (size_t)br_min((int64_t)w->at, (int64_t)close),
                   "expected extents with commas between them, as in '<rows, cols>'");
    if (rank > BR_MAX_RANK)
        WALK_ERROR(w, open, "a stream has at most %d extents, not %d", BR_MAX_RANK, rank);
    w->extents_end = outer;
    w->at = close + 1;
    declarator->open = open;
    declarator->close = close;
    declarator->rank = rank;
    declarator->count = count;
    return true;
}

static const c_type *suffix(walker *w, const c_specifiers *specifiers, c_declarator *declarator,
                            const c_type *type) {
    size_t open = w->at;
    if (next_is(w, "<")) {
        if (!extents(w, declarator))
            return &br_c_unknown;
        return br_walk_stream_type(w, specifiers, suffixes(w, specifiers, declarator, type), open);
    }
    c_type *derived = br_c_derive(w->arena, next_is(w, "[") ? C_ARRAY : C_FUNCTION, NULL);
    size_t runtime_uses = w->runtime_uses;
    if (derived->kind == C_ARRAY)
        derived->count = array_count(w);
    else
        derived->params = parameters(w);
    derived->target = suffixes(w, specifiers, declarator, type);
    derived->is_variable = derived->kind == C_ARRAY && w->runtime_uses > runtime_uses;
    if (derived->kind == C_FUNCTION && derived->target->kind == C_STREAM) {
        WALK_ERROR(w, open, "a function cannot return a stream");
        br_hint(w->diagnostics, "take the result as a parameter, and use streamAssign");
    }
    return derived;
}

/* suffixes = ("[" size? "]" | "(" parameters ")" | extents)* */
static const c_type *suffixes(walker *w, const c_specifiers *specifiers, c_declarator *declarator,
                              const c_type *type) {
    bool is_array = next_is(w, "[") && !is_at(w, w->at + 1, "[");
    bool is_function = next_is(w, "(") && !br_cpp_starts_initialiser(w, specifiers, declarator);
    if (w->is_cuda && next_is(w, "<"))
        br_cpp_outside(w, w->at, "templates are");
    if (!(is_array || is_function || next_is(w, "<")) || !br_walk_deeper(w))
        return type;
    type = suffix(w, specifiers, declarator, type);
    w->depth--;
    return type;
}

static const c_type *pointers(walker *w, const c_specifiers *specifiers, const c_type *type) {
    for (;;) {
        br_walk_attributes(w);
        const c_symbol *word = symbol_at(w, w->at);
        if (is_cpp(w, w->at) && is_among(w, w->at, "& &&"))
            return br_cpp_reference(w, specifiers, type);
        if (next_is(w, "*"))
            type = br_c_derive(w->arena, C_POINTER, type);
        else if (next_is(w, "const"))
            type = br_c_const(w->arena, type);
        else if (!word || word->kind != SYMBOL_QUALIFIER)
            return type;
        w->at++;
    }
}

/* Whether the next `(` holds a declarator, rather than the parameters of one with no name. */
static bool is_nested(const walker *w) {
    const c_symbol *word = symbol_at(w, w->at + 1);
    if (!next_is(w, "(") || is_at(w, w->at + 1, ")"))
        return false;
    return !br_walk_starts_type(w, w->at + 1) || (word && word->kind == SYMBOL_ATTRIBUTE);
}

/* declarator = "*"* (name | "(" declarator ")")? suffixes */
static const c_type *derive(walker *w, const c_specifiers *specifiers, c_declarator *declarator,
                            const c_type *type) {
    type = pointers(w, specifiers, type);
    if (!is_nested(w)) {
        declarator->place = w->at;
        if (token_at(w, w->at)->kind == TOKEN_NAME)
            declarator->name = token_at(w, w->at++);
        return suffixes(w, specifiers, declarator, type);
    }
    size_t open = w->at;
    w->at = after(w, open);
    type = suffixes(w, specifiers, declarator, type);
    size_t end = w->at;
    if (br_walk_deeper(w)) {
        w->at = open + 1;
        type = derive(w, specifiers, declarator, type);
        w->depth--;
    }
    w->at = end;
    return type;
}

c_declarator br_walk_declarator(walker *w, const c_specifiers *specifiers) {
    c_declarator declarator = {.span.first = w->at};
    declarator.type = derive(w, specifiers, &declarator, specifiers->type);
    if (!br_walk_attributes(w))
        declarator.type = &br_c_unknown;
    declarator.span.end = w->at;
    return declarator;
}
