/* operations.c: element-wise operations. Their classes and code are those of gpuArray's own
 * operators, whose kernels are called as helpers. */
#include "compiler.h"

#include <math.h>

typedef struct af_helper {
    const char *key, *name, *source, *class;
    const char *message; /* if some operands are errors */
    struct af_helper *next;
} af_helper;

static const char *field_text(const mxArray *fields, const char *name) {
    return text_of(mxGetField(fields, 0, name));
}

static const af_helper *find_helper(af_compiler *c, const char *name, const af_value *args,
                                    int count, af_place place) {
    const char *first = args[0].class->name, *second = count > 1 ? args[1].class->name : "";
    double exponent = af_is(name, "power") && args[1].is_known ? args[1].number : NAN;
    const char *key = af_format("%s %s %s %a", name, first, second, exponent);
    for (const af_helper *known = c->helpers; known; known = known->next)
        if (af_is(known->key, key))
            return known;

    const char *kernel = af_format("%s_%d", name, c->names++);
    mxArray *program,
        *question[] = {
            (mxArray *)c->describe_operation, mxCreateString(kernel), mxCreateString(name),
            mxCreateDoubleScalar(exponent),   mxCreateString(first),  mxCreateString(second)};
    mexCallMATLAB(1, &program, 4 + count, question, "feval");
    if (mxIsChar(program))
        af_raise(place, text_of(program));
    int code = (int)mxGetScalar(mxGetField(program, 0, "fault"));
    af_helper *made = AF_NEW(af_helper);
    *made = (af_helper){key,
                        kernel,
                        field_text(program, "source"),
                        field_text(program, "result"),
                        code ? fault_message(code) : NULL,
                        c->helpers};
    return c->helpers = made;
}

/* Enough to decide tests of nargin and of classes, and to know literal bounds and exponents. */
static bool fold(const char *name, double x, double y, af_value *result) {
    const struct {
        const char *name, *class;
        double value;
    } rules[] = {{"uminus", "double", -x},
                 {"plus", "double", x + y},
                 {"minus", "double", x - y},
                 {"times", "double", x * y},
                 {"rdivide", "double", x / y},
                 {"not", "logical", x == 0},
                 {"eq", "logical", x == y},
                 {"ne", "logical", x != y},
                 {"lt", "logical", x < y},
                 {"le", "logical", x <= y},
                 {"gt", "logical", x > y},
                 {"ge", "logical", x >= y},
                 {"or", "logical", x != 0 || y != 0},
                 {"and", "logical", x != 0 && y != 0}};
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (af_is(name, rules[i].name)) {
            *result = af_number(rules[i].class, rules[i].value);
            return true;
        }
    }
    return false;
}

static bool is_plain_number(af_value given) {
    return given.is_known && !isnan(given.number) &&
           af_is_among(given.class->name, " double logical ");
}

af_value af_operate(af_compiler *c, const char *name, const af_value *args, int count,
                    af_place place) {
    af_value first = af_need_scalar(args[0], place), last = af_need_scalar(args[count - 1], place);
    af_value result = first;
    if (af_is(name, first.class->name) || (is_plain_number(first) && is_plain_number(last) &&
                                           fold(name, first.number, last.number, &result)))
        return result;
    const af_helper *helper = find_helper(c, name, args, count, place);
    const char *operands = count > 1 ? af_format("%s, %s", first.text, last.text) : first.text;
    result = af_temporary(c, helper->class, "0");
    if (!helper->message) {
        AF_EMIT(c, "%s(%s, %s);", helper->name, operands, result.text);
        return result;
    }
    const char *code = af_temporary(c, "int32", "0").text;
    AF_EMIT(c, "%s(%s, %s, %s);", helper->name, operands, result.text, code);
    af_fault(c, place, af_format("%s != 0", code), helper->message);
    return result;
}

void af_emit_helpers(const af_compiler *c, af_line **cursor) {
    for (const af_helper *helper = c->helpers; helper; helper = helper->next)
        af_emit_at(cursor, helper->source);
}
