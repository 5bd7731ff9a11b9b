/* cpp_calls.c: calls in a .cu file. Arguments may be left out or bound to references, the math
 * library is overloaded, and the runtime is told where each of its calls stands. */
#include "host/cuda.h"

#include <inttypes.h>
#include <string.h>

static const char extremes[] = "min max umin umax llmin llmax ullmin ullmax";
static const char extra_math[] = "rsqrt rsqrtf normcdf normcdff";

/* These have a version for float and one for long double, and take and give only that type. */
static const char overloaded_math[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs fdim floor fma fmax fmin fmod hypot lgamma log log10 log1p log2 logb nearbyint nextafter "
    "pow remainder rint round sin sinh sqrt tan tanh tgamma trunc";

void br_cpp_provide_functions(walker *w) {
    br_scope_provide(&w->scopes, SYMBOL_OBJECT, extremes);
    if (!w->is_cuda)
        return;
    br_scope_provide(&w->scopes, SYMBOL_OBJECT, extra_math);
    br_scope_provide(&w->scopes, SYMBOL_OBJECT, "swap");
}

void br_cpp_bind(walker *w, const c_value *value, const c_type *reference) {
    const c_type *target = reference->target, *type = value->type;
    bool converts = (target->kind == C_NUMBER && type->layout != target->layout) ||
                    (is_dim3(target) && !is_dim3(type));
    bool is_object = value->is_lvalue && !(value->symbol && value->symbol->constant);
    bool is_const = br_c_innermost(target)->is_const;
    if (is_const && target->kind != C_ARRAY && target->kind != C_UNKNOWN &&
        (converts || !is_object)) {
        br_fit_value(w, value, target);
        br_edit_wrap(&w->edits, value->span, br_format(w->arena, "(%s[1]){", reference->referent),
                     "}");
        return;
    }
    if (converts && type->kind != C_UNKNOWN && type->layout)
        WALK_ERROR(w, value->span.first, "a reference to %s cannot name '%s', which is %s",
                   br_c_describe(w->arena, target), written(w, value),
                   br_c_describe(w->arena, type));
    br_walk_keep_variable(w, value);
    br_edit_wrap(&w->edits, value->span, "&(", ")");
}

/* Turns `f(a, b)` into a block that evaluates each argument once, as br_0_N and br_1_N for a call
 * at token N, and then gives `result`. In that, `$0` and `$1` stand for them. */
static void evaluate_once(walker *w, size_t name, const c_values *arguments, const char *sign,
                          const char *result) {
    br_edit_replace(&w->edits, name, "(__extension__");
    for (size_t i = 0; i < arguments->count; i++)
        br_edit_replace(
            &w->edits, arguments->items[i].span.first - 1,
            br_format(w->arena, "%s __auto_type br_%zu_%zu = %s(", i ? ");" : "({", i, name, sign));
    br_text end = {.arena = w->arena};
    br_text_add(&end, "); ");
    for (const char *at = result; *at; at++) {
        if (*at == '$')
            br_text_printf(&end, "br_%c_%zu", *++at, name);
        else
            br_text_append(&end, at, 1);
    }
    br_text_add(&end, "; }))");
    br_edit_replace(&w->edits, w->at - 1, end.data);
}

/* The type that umin and its kin work in; NULL for min and max. */
static const char *type_of_extreme(const char *word) {
    return strncmp(word, "ull", 3) == 0 ? "unsigned long long"
           : word[0] == 'u'             ? "unsigned"
           : word[0] == 'l'             ? "long long"
                                        : NULL;
}

static c_value constant_extreme(walker *w, size_t name, const c_value *pair, const char *type,
                                char sign) {
    const char *texts[2];
    for (int i = 0; i < 2; i++) {
        const char *text = br_span_edited(&w->edits, pair[i].span);
        texts[i] = type ? br_format(w->arena, "(%s)(%s)", type, text) : text;
    }
    bool swaps = strstr(texts[0], "__builtin_nan") != NULL; /* only a second NaN is skipped */
    const char *left = texts[swaps], *right = texts[!swaps];
    br_edit_replace_span(
        &w->edits, (br_span){name, w->at},
        br_format(w->arena, "((%s) %c (%s) ? (%s) : (%s))", right, sign, left, right, left));
    int64_t least = br_min(pair[0].value, pair[1].value);
    return (c_value){.type = &br_c_number,
                     .has_value = pair[0].has_value && pair[1].has_value && (!type || least >= 0),
                     .value = sign == '<' ? least : br_max(pair[0].value, pair[1].value)};
}

/* As CUDA's, these skip a NaN. Of constants they give a constant. */
static c_value extreme(walker *w, size_t name, const c_values *arguments, bool is_constant) {
    const char *word = text_at(w, name), *type = type_of_extreme(word);
    char sign = strstr(word, "min") ? '<' : '>';
    if (is_constant)
        return constant_extreme(w, name, arguments->items, type, sign);
    evaluate_once(w, name, arguments, "+",
                  br_format(w->arena, "%s $2 = $0, $3 = $1; $3 %c $2 || $2 != $2 ? $3 : $2",
                            type ? type : "__typeof__($0 + $1)", sign));
    return (c_value){.type = &br_c_number};
}

/* An integer among the arguments counts as a double. */
static void overload(walker *w, size_t name, const c_values *arguments) {
    const char *word = text_at(w, name);
    br_text chooser = {.arena = w->arena}, list = {.arena = w->arena};
    for (size_t i = 0; i < arguments->count; i++) {
        br_text_printf(&chooser, "%s_Generic($%zu, float: 0.0f, long double: 0.0L, default: 0.0)",
                       i ? " + " : "", i);
        br_text_printf(&list, "%s$%zu", i ? ", " : "", i);
    }
    evaluate_once(w, name, arguments, "+",
                  br_format(w->arena, "_Generic(%s, float: %sf, long double: %sl, default: %s)(%s)",
                            chooser.data, word, word, word, list.data));
}

/* Rewrites a call of a function that C lacks, or has for one type only. The old dialect keeps C's
 * math functions, which are the more precise. */
static bool library_call(walker *w, size_t name, const c_values *arguments) {
    if (!w->is_cuda && !is_at(w, name, "abs"))
        return false;
    if (is_at(w, name, "swap") && arguments->count == 2) {
        evaluate_once(w, name, arguments, "&",
                      "__auto_type $2 = *$0; *$0 = *$1; *$1 = $2; (void)0");
    } else if (is_at(w, name, "abs") && arguments->count == 1) {
        evaluate_once(w, name, arguments, "+",
                      "_Generic($0, float: fabsf, double: fabs, long double: fabsl, long: labs, "
                      "long long: llabs, default: abs)($0)");
    } else if (is_among(w, name, overloaded_math) && arguments->count > 0 && arguments->count < 4) {
        overload(w, name, arguments);
    } else if (is_among(w, name, extra_math)) {
        br_edit_replace(&w->edits, name, br_format(w->arena, "br_cuda_%s", text_at(w, name)));
    } else {
        return false;
    }
    return true;
}

static bool takes(const c_type *function, const c_values *arguments) {
    const c_fields *params = &function->params;
    if (arguments->count > params->count ||
        (arguments->count < params->count && !params->items[arguments->count].default_value))
        return false;
    for (size_t i = 0; i < arguments->count; i++) {
        const c_type *wanted = params->items[i].type, *given = arguments->items[i].type;
        wanted = wanted->referent ? wanted->target : wanted;
        if (given->kind == C_NUMBER && wanted->kind != C_NUMBER && wanted->kind != C_UNKNOWN &&
            !is_dim3(wanted) && !arguments->items[i].has_value)
            return false;
        if (wanted->kind == C_NUMBER && given->kind != C_NUMBER && given->kind != C_UNKNOWN)
            return false;
    }
    return true;
}

/* A default argument is copied to the call, where a local might hide a name that it uses. */
static void check_not_hidden(walker *w, size_t call, br_span value) {
    for (size_t i = value.first; i < value.end; i++) {
        const br_token *token = token_at(w, i);
        const c_symbol *here = symbol_at(w, i);
        const c_symbol *meant =
            br_scope_find(&w->scopes, token->text, (size_t)token->length, false, DEPTH_FILE);
        if (here && meant && here != meant && !br_walk_can_spell(w, meant) &&
            !is_among(w, i - 1, ". ->")) {
            WALK_ERROR(w, call, "a default argument uses '%s', which a local name hides here",
                       text_of(w, token));
            br_hint(w->diagnostics, "pass the argument, or rename the local");
        }
    }
}

/* C would only warn of an `int *` for a `float *`, and the kernel would read nonsense. */
static void check_pointer(walker *w, const c_value *value, const c_type *parameter) {
    const c_type *given = br_c_pointee(value->type), *wanted = br_c_pointee(parameter);
    if (!w->is_cuda || !given || !wanted || !given->layout || !wanted->layout)
        return;
    if (given->layout->size != wanted->layout->size ||
        br_layout_is_real(given->layout) != br_layout_is_real(wanted->layout))
        WALK_ERROR(w, value->span.first, "'%s' is %s, where %s is needed", written(w, value),
                   br_c_describe(w->arena, value->type), br_c_describe(w->arena, parameter));
}

static void pass_arguments(walker *w, const c_value *callee, size_t open, const c_type *function,
                           const c_values *arguments) {
    br_text rest = {.arena = w->arena};
    for (size_t i = function->params.count; i < arguments->count; i++)
        br_walk_pass(w, callee, i, &arguments->items[i], &br_c_unknown);
    for (size_t i = 0; i < function->params.count; i++) {
        const c_field *parameter = &function->params.items[i];
        if (i < arguments->count && parameter->type->referent) {
            br_cpp_bind(w, &arguments->items[i], parameter->type);
        } else if (i < arguments->count) {
            check_pointer(w, &arguments->items[i], parameter->type);
            br_walk_pass(w, callee, i, &arguments->items[i], parameter->type);
        } else if (parameter->default_value) {
            check_not_hidden(w, open, parameter->default_span);
            br_text_printf(&rest, "%s%s", i ? ", " : "", parameter->default_value);
        } else {
            WALK_ERROR(w, w->at - 1, "too few arguments: the function has %zu parameter%s",
                       function->params.count, function->params.count == 1 ? "" : "s");
            break;
        }
    }
    if (rest.length > 0)
        br_edit_before(&w->edits, w->at - 1, rest.data);
}

c_value br_cpp_call(walker *w, const c_value *function) {
    size_t name = function->span.first, open = w->at, runtime_uses = w->runtime_uses;
    c_values arguments = br_walk_list(w);
    const c_symbol *symbol = function->symbol;
    const c_type *type = function->type;
    if (symbol && symbol->hidden && name + 1 == open && !takes(type, &arguments)) {
        symbol = symbol->hidden;
        type = symbol->type;
        br_edit_replace(&w->edits, name, NULL);
    }
    bool is_library = symbol && is_from_system(w, symbol);
    bool is_extreme = is_library && is_among(w, name, extremes) && arguments.count == 2;
    if (is_extreme)
        return extreme(w, name, &arguments, w->runtime_uses == runtime_uses);
    w->runtime_uses += strncmp(token_at(w, name)->text, "__builtin_", strlen("__builtin_")) != 0;
    if (is_library && name + 1 == open && library_call(w, name, &arguments))
        return (c_value){.type = &br_c_number};

    type = type->kind == C_POINTER ? type->target : type;
    pass_arguments(w, function, open, type, &arguments);
    if (w->is_cuda && is_library && strncmp(symbol->name, "cuda", strlen("cuda")) == 0)
        br_edit_wrap(&w->edits, (br_span){name, w->at},
                     br_format(w->arena, "(br_cudart_at(%s), ", br_walk_place(w, name)), ")");
    return br_walk_call_result(w, function, type);
}
