/* expression.c: C's operators. It finds types and small constants, and refuses arithmetic on
 * streams, which C would take for arithmetic on pointers. */
#include "host/cuda.h"

static c_value result(const walker *w, size_t first, const c_type *type) {
    return (c_value){.type = type, .span = {first, w->at}};
}

static void refuse_stream(walker *w, size_t sign, const c_value *operand) {
    if (operand->type->kind != C_STREAM)
        return;
    WALK_ERROR(w, sign, "'%s' cannot be applied to a stream in host code", text_at(w, sign));
    br_hint(w->diagnostics, "compute with streams in a kernel, or copy one out with streamWrite");
}

void br_walk_keep_variable(walker *w, const c_value *value) {
    if (!value->symbol || !value->symbol->constant)
        return;
    for (size_t i = value->span.first; i < value->span.end; i++)
        br_edit_replace(&w->edits, i, NULL);
}

static c_value address_of(walker *w, size_t first, const c_value *operand) {
    c_value address = result(w, first, br_c_derive(w->arena, C_POINTER, operand->type));
    br_walk_keep_variable(w, operand);
    if (operand->type->kind != C_STREAM || !operand->symbol)
        return address;
    operand->symbol->may_change = operand->symbol->is_exchanged = true;
    if (operand->symbol->is_parameter)
        br_edit_wrap(
            &w->edits, address.span,
            br_format(w->arena, " br_host_borrow(%s, ", br_walk_site(w, first, NULL, NULL)), ")");
    return address;
}

/* "(" type ")" followed by an operand or by an initialiser list */
static c_value cast(walker *w) {
    size_t first = w->at++;
    const c_type *type = br_walk_typed_name(w).type;
    w->at = after(w, first);
    if (next_is(w, "{")) {
        br_walk_braces(w);
        c_value literal = result(w, first, type);
        literal.is_lvalue = true;
        return br_walk_postfix(w, literal);
    }
    c_value operand = br_walk_unary(w);
    if (operand.type->kind == C_UNKNOWN && type->layout && br_layout_is_fixed(type->layout))
        operand.type = &br_c_number;
    if (operand.is_malloc || is_dim3(type))
        br_walk_convert(w, &operand, type);
    else if (br_walk_convert_fixed(w, &operand, type))
        br_edit_erase(&w->edits, (br_span){first, after(w, first)});
    return result(w, first, type);
}

static c_value size_of(walker *w) {
    size_t first = w->at++, runtime_uses = w->runtime_uses;
    if (next_is(w, "(") && br_walk_starts_type(w, w->at + 1) && !is_at(w, after(w, w->at), "{"))
        br_walk_list(w);
    else
        br_walk_unary(w);
    w->runtime_uses = runtime_uses;
    return result(w, first, &br_c_number);
}

static c_value prefixed(walker *w) {
    size_t first = w->at++;
    c_value operand = br_walk_unary(w);
    if (is_at(w, first, "&"))
        return address_of(w, first, &operand);
    if (is_at(w, first, "!"))
        return result(w, first, &br_c_number);
    refuse_stream(w, first, &operand);
    c_value value = result(w, first, operand.type->kind == C_STREAM ? &br_c_unknown : operand.type);
    if (is_at(w, first, "*")) {
        w->runtime_uses++;
        value = br_walk_dereference(&operand);
        value.span = (br_span){first, w->at};
    } else if (is_at(w, first, "-") && operand.has_value) {
        value.has_value = !__builtin_sub_overflow(0, operand.value, &value.value);
    }
    return value;
}

static c_value unary_within_limit(walker *w) {
    size_t first = w->at;
    if (is_among(w, first, "& * + - ~ ! ++ --"))
        return prefixed(w);
    if (is_among(w, first, "sizeof _Alignof __alignof__ __alignof") ||
        (w->is_cuda && next_is(w, "alignof")))
        return size_of(w);
    if (is_among(w, first, "__real__ __imag__ __real __imag")) {
        w->at++;
        return br_walk_dereference(
            &(c_value){.type = &br_c_unknown, .span = {first, br_walk_unary(w).span.end}});
    }
    if (take(w, "__extension__"))
        return br_walk_unary(w);
    if (next_is(w, "&&") && token_at(w, first + 1)->kind == TOKEN_NAME) {
        br_walk_mark(w, &w->jumps.taken_labels, first + 1);
        w->at += 2;
        return result(w, first, &br_c_unknown);
    }
    if (next_is(w, "(") && br_walk_starts_type(w, first + 1))
        return cast(w);
    return br_walk_postfix(w, br_walk_primary(w));
}

c_value br_walk_unary(walker *w) {
    if (!br_walk_deeper(w))
        return result(w, w->at, &br_c_unknown);
    c_value value = unary_within_limit(w);
    w->depth--;
    return value;
}

typedef struct binary_operator {
    const char *sign;
    int precedence;
    bool takes_streams; /* a handle can be compared and tested, as a pointer can */
} binary_operator;

static const binary_operator *next_operator(const walker *w) {
    static const binary_operator operators[] = {
        {"||", 1, true},  {"&&", 2, true},  {"|", 3, false},  {"^", 4, false}, {"&", 5, false},
        {"==", 6, true},  {"!=", 6, true},  {"<", 7, false},  {">", 7, false}, {"<=", 7, false},
        {">=", 7, false}, {"<<", 8, false}, {">>", 8, false}, {"+", 9, false}, {"-", 9, false},
        {"*", 10, false}, {"/", 10, false}, {"%", 10, false},
    };
    if (w->at == w->extents_end || token_at(w, w->at)->kind != TOKEN_PUNCTUATOR)
        return NULL;
    for (size_t i = 0; i < BR_COUNTOF(operators); i++)
        if (next_is(w, operators[i].sign))
            return &operators[i];
    return NULL;
}

/* Only where every integer type of 32 bits or more would give the same value. */
static bool fold(const char *sign, int64_t a, int64_t b, int64_t *value) {
    if (a < 0 || b < 0 || a > INT32_MAX || b > INT32_MAX)
        return false;
    if (sign[0] == '+' || sign[0] == '-')
        *value = sign[0] == '+' ? a + b : a - b;
    else if (sign[0] == '*')
        *value = a * b;
    else if (sign[0] == '/' && b > 0)
        *value = a / b;
    else if (sign[0] == '<' && sign[1] == '<' && b < 31)
        *value = a << b;
    else
        return false;
    return *value >= 0 && *value <= INT32_MAX;
}

static const c_type *binary_type(walker *w, const binary_operator *op, const c_type *left,
                                 const c_type *right) {
    const c_type *a = br_c_pointee(left), *b = br_c_pointee(right);
    bool adds = op->sign[0] == '+', subtracts = op->sign[0] == '-';
    if ((adds && (a || b)) || (subtracts && a && right->kind == C_NUMBER))
        return br_c_derive(w->arena, C_POINTER, a ? a : b);
    bool is_known = left->kind != C_UNKNOWN && right->kind != C_UNKNOWN && left->kind != C_STREAM &&
                    right->kind != C_STREAM;
    return is_known || op->takes_streams ? &br_c_number : &br_c_unknown;
}

static c_value binary(walker *w, int lowest) {
    c_value left = br_walk_unary(w);
    for (const binary_operator *op; (op = next_operator(w)) && op->precedence >= lowest;) {
        size_t sign = w->at++;
        c_value right = binary(w, op->precedence + 1);
        if (!op->takes_streams)
            refuse_stream(w, sign, left.type->kind == C_STREAM ? &left : &right);
        c_value value = result(w, left.span.first, binary_type(w, op, left.type, right.type));
        value.has_value = left.has_value && right.has_value &&
                          fold(op->sign, left.value, right.value, &value.value);
        left = value;
    }
    return left;
}

static const c_type *common_type(walker *w, const c_type *a, const c_type *b) {
    const c_type *left = br_c_pointee(a), *right = br_c_pointee(b);
    if (left && right && left->kind == right->kind && left->layout == right->layout &&
        left->record == right->record)
        return br_c_derive(w->arena, C_POINTER, left);
    if (a->kind == C_NUMBER && b->kind == C_NUMBER)
        return &br_c_number;
    if (a->kind == C_STREAM && b->kind == C_STREAM && a->layout != b->layout)
        return br_c_derive(w->arena, C_STREAM, &br_c_unknown);
    return a->kind == b->kind && !left ? a : &br_c_unknown;
}

static void let_escape(const c_value *value) {
    if (value->symbol)
        value->symbol->may_change = true;
}

static c_value conditional(walker *w) {
    c_value condition = binary(w, 1);
    if (!take(w, "?") || !br_walk_deeper(w))
        return condition;
    c_value chosen = next_is(w, ":") ? condition : br_walk_expression(w);
    take(w, ":");
    c_value other = conditional(w);
    w->depth--;
    let_escape(&chosen);
    let_escape(&other);
    if (is_dim3(chosen.type) || is_dim3(other.type)) {
        br_fit_value(w, &chosen, w->dim3);
        br_fit_value(w, &other, w->dim3);
        return result(w, condition.span.first, w->dim3);
    }
    return result(w, condition.span.first, common_type(w, chosen.type, other.type));
}

c_value br_walk_constant(walker *w) {
    w->wants_constant++;
    c_value value = conditional(w);
    w->wants_constant--;
    return value;
}

c_value br_walk_assignment(walker *w) {
    c_value target = conditional(w);
    if (!sees_assignment(w) || !br_walk_deeper(w))
        return target;
    size_t sign = w->at++;
    c_value value = br_walk_assignment(w);
    w->depth--;
    if (target.type->kind != C_STREAM) {
        br_walk_convert(w, &value, target.type);
    } else if (is_at(w, sign, "=")) {
        WALK_ERROR(w, sign, "'=' cannot assign to a stream");
        br_hint(w->diagnostics,
                "streamAssign(dst, src) copies a stream, streamSwap(a, b) exchanges "
                "two, and streamRead(s, data) fills one");
    } else {
        refuse_stream(w, sign, &target);
    }
    return result(w, target.span.first, target.type);
}

c_value br_walk_expression(walker *w) {
    c_value value = br_walk_assignment(w);
    while (take(w, ",")) {
        c_value last = br_walk_assignment(w);
        let_escape(&last);
        value = result(w, value.span.first, last.type);
    }
    return value;
}

/* Built-in functions take types too, and _Generic and designators have signs of their own. */
static c_value list_item(walker *w, size_t close) {
    size_t first = w->at;
    c_value value = {.type = &br_c_unknown};
    for (int pieces = 0; w->at < close && !next_is(w, ","); pieces++) {
        size_t start = w->at;
        const c_symbol *word = symbol_at(w, start);
        if (word && word->kind == SYMBOL_STORAGE)
            w->at++; /* float a[static 4] */
        else if (br_walk_starts_type(w, start) && br_walk_deeper(w)) {
            value = (c_value){.type = br_walk_typed_name(w).type};
            w->depth--;
        } else {
            value = br_walk_assignment(w);
        }
        if (w->at == start)
            w->at = after(w, start);
        if (pieces > 0)
            value = (c_value){.type = &br_c_unknown};
    }
    value.span = (br_span){first, w->at};
    return value;
}

c_values br_walk_list(walker *w) {
    c_values items = {0};
    size_t close = w->partner[w->at++];
    if (w->at < close) {
        do {
            c_value item = list_item(w, close);
            BR_PUSH(w->arena, &items, item);
        } while (take(w, ","));
    }
    w->at = close + 1;
    return items;
}
