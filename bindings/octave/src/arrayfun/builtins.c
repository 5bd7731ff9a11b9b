/* builtins.c: calls of Octave's own functions. Those that are written in Octave and not listed
 * here, such as sec and deg2rad, are compiled from their files like the user's. */
#include "compiler.h"

static const char of_one[] =
    " signbit arg angle"
    " uminus uplus not abs sign floor ceil round fix real imag conj isnan isinf isfinite sqrt cbrt"
    " exp expm1 log log2 log10 log1p erf erfc gamma lgamma gammaln sin cos tan asin acos atan sinh"
    " cosh tanh asinh acosh atanh double single logical int8 uint8 int16 uint16 int32 uint32 int64"
    " uint64 ";
static const char of_two[] = " plus minus times rdivide ldivide power mod rem atan2 hypot eq ne lt"
                             " le gt ge and or xor bitand bitor bitxor bitshift min max ";
static const char of_many[] = " plus times and or xor hypot ";
static const char constants[] =
    " pi e Inf inf NaN nan eps realmax realmin flintmax intmax intmin true false zeros ones ";
static const char of_classes[] = " class isa isnumeric isfloat isinteger islogical isbool isreal"
                                 " iscomplex ischar is_function_handle strcmp strcmpi ";
static const char measures[] = " size numel length rows columns isempty isscalar ";

static const char *const synonyms[][2] = {
    {"mtimes", "times"}, {"mrdivide", "rdivide"}, {"mldivide", "ldivide"}, {"mpower", "power"}};

static void need_arguments(const char *name, const af_call *call, int least, int most) {
    if (call->count < least || call->count > most)
        AF_REFUSE(call->place, "'%s' with %d argument%s is not supported", name, call->count,
                  call->count == 1 ? "" : "s");
}

static mxArray *sample_of(af_value given, af_place place) {
    if (given.kind == AF_TEXT)
        return mxCreateString(given.text);
    mxArray *sample;
    if (given.kind == AF_CALLABLE) {
        mexCallMATLAB(1, &sample, 1, (mxArray *[]){mxCreateString("sin")}, "str2func");
        return sample;
    }
    if (given.kind != AF_ARRAY)
        af_need_scalar(given, place);
    mxArray *number = mxCreateDoubleScalar(given.is_known ? given.number : 1);
    mexCallMATLAB(1, &sample, 1, &number, given.class->name);
    return sample;
}

/* For a function whose result no element can change. */
static af_value ask_octave(const char *name, const af_call *call) {
    mxArray *args[AF_MAX_ARGUMENTS], *answer;
    for (int i = 0; i < call->count; i++)
        args[i] = sample_of(call->args[i], call->place);
    if (mexCallMATLABWithTrap(1, &answer, call->count, args, name))
        AF_REFUSE(call->place, "'%s' does not take these arguments", name);
    return af_constant(answer);
}

static bool follows_like(const af_call *call, int i) {
    return i > 0 && call->args[i - 1].kind == AF_TEXT && af_is(call->args[i - 1].text, "like");
}

/* The distance to the next larger magnitude, which at the largest is that to the one below. */
static af_value spacing(af_compiler *c, af_value x, af_place place) {
    const char *class = af_need_scalar(x, place).class->name, *type = x.class->type;
    if (!af_is_among(class, " double single "))
        AF_REFUSE(place, "'eps' needs a single or a double");
    const char *a = af_temporary(c, class, af_format("fabs(%s)", x.text)).text;
    const char *up = af_temporary(c, class, af_format("nextafter(%s, (%s)INFINITY)", a, type)).text;
    return af_temporary(c, class,
                        af_format("isinf(%s) & !isinf(%s) ? %s - nextafter(%s, (%s)0) : %s - %s",
                                  up, a, a, a, type, up, a));
}

static af_value constant(af_compiler *c, const char *name, const af_call *call) {
    if (af_is(name, "eps") && call->count == 1 && call->args[0].kind != AF_TEXT)
        return spacing(c, call->args[0], call->place);
    bool takes_class = af_is_among(name, " intmax intmin flintmax ");
    for (int i = 0; i < call->count; i++) {
        af_value arg = call->args[i];
        if (arg.kind != AF_TEXT && !takes_class && !follows_like(call, i) &&
            !(arg.is_known && arg.number == 1))
            AF_REFUSE(call->place, "'%s' is supported only for one element", name);
    }
    return ask_octave(name, call);
}

static void run_cast(af_compiler *c, const af_call *call) {
    need_arguments("cast", call, 2, 3);
    af_value target = call->args[call->count - 1];
    const char *class = follows_like(call, call->count - 1) && target.class ? target.class->name
                        : call->count == 2 && target.kind == AF_TEXT        ? target.text
                                                                            : "";
    if (!af_is_among(class, strstr(of_one, " double ")))
        AF_REFUSE(call->place, "'cast' needs a numeric or logical class");
    call->results[0] = af_operate(c, class, call->args, 1, call->place);
}

static void run_deal(af_compiler *c, const af_call *call) {
    (void)c;
    if (call->count != 1 && call->count != call->wanted)
        AF_REFUSE(call->place, "'deal' needs one input, or one for each output");
    for (int i = 0; i < call->wanted; i++)
        call->results[i] = call->args[call->count == 1 ? 0 : i];
}

static void run_merge(af_compiler *c, const af_call *call) {
    need_arguments("merge", call, 3, 3);
    af_value mask = af_operate(c, "logical", call->args, 1, call->place);
    af_value yes = af_need_scalar(call->args[1], call->place);
    af_value no = af_need_scalar(call->args[2], call->place);
    if (yes.class != no.class)
        AF_REFUSE(call->place, "the class of 'merge' depends on the path: it is %s or %s",
                  yes.class->name, no.class->name);
    call->results[0] =
        af_temporary(c, yes.class->name, af_format("%s ? %s : %s", mask.text, yes.text, no.text));
}

static void run_feval(af_compiler *c, const af_call *call) {
    af_value first = call->args[0];
    if (call->count == 0 || (first.kind != AF_TEXT && first.kind != AF_CALLABLE))
        AF_REFUSE(call->place, "'feval' needs a function or its name");
    af_call rest = *call;
    rest.args++;
    rest.count--;
    const af_unit *unit = c->frame ? c->frame->function->unit : NULL;
    af_invoke(c,
              first.function ? first.function : af_find_function(c, unit, first.text, call->place),
              &rest);
}

/* The message is the template as it stands, since elements do not come back to fill it in. */
static void run_error(af_compiler *c, const af_call *call) {
    const af_value *text = call->args;
    if (call->count == 0 || text->kind != AF_TEXT || !*text->text || !c->frame)
        AF_REFUSE(call->place, "'error' needs a message");
    bool has_identifier = call->count > 1 && text[1].kind == AF_TEXT && strchr(text->text, ':') &&
                          !strpbrk(text->text, " %");
    af_fault(c, call->place, "true", text[has_identifier].text);
    c->frame->flow = NULL;
}

static void run_any(af_compiler *c, const af_call *call) {
    if (call->count != 1)
        AF_REFUSE(call->place, "'any' and 'all' are supported only for one scalar");
    af_value pair[] = {call->args[0], af_number("double", 0)};
    call->results[0] = af_operate(c, "ne", pair, 2, call->place);
}

static void run_nargin(af_compiler *c, const af_call *call) {
    need_arguments("nargin", call, 0, 0);
    call->results[0] = af_number("double", c->frame->given);
}

static void run_nargout(af_compiler *c, const af_call *call) {
    need_arguments("nargout", call, 0, 0);
    call->results[0] = af_number("double", c->frame->wanted);
}

static void run_print_usage(af_compiler *c, const af_call *call) {
    run_error(c, &(af_call){call->place, 1, 0, &(af_value){AF_TEXT, .text = "invalid call"}});
}

typedef void special_form(af_compiler *c, const af_call *call);

static special_form *find_special(const char *name) {
    static const struct {
        const char *name;
        special_form *run;
    } specials[] = {
        {"cast", run_cast},     {"deal", run_deal},       {"merge", run_merge},
        {"ifelse", run_merge},  {"feval", run_feval},     {"error", run_error},
        {"nargin", run_nargin}, {"nargout", run_nargout}, {"print_usage", run_print_usage},
        {"any", run_any},       {"all", run_any}};
    for (size_t i = 0; i < sizeof specials / sizeof *specials; i++)
        if (af_is(name, specials[i].name))
            return specials[i].run;
    return NULL;
}

bool af_is_builtin(const char *name) {
    return af_is_among(name, of_one) || af_is_among(name, of_two) || af_is_constant(name) ||
           af_is_among(name, of_classes) || af_is_among(name, measures) || find_special(name);
}

bool af_is_constant(const char *name) {
    return af_is_among(name, constants);
}

static af_value combine(af_compiler *c, const char *name, const af_call *call) {
    need_arguments(name, call, 2, af_is_among(name, of_many) ? AF_MAX_ARGUMENTS : 2);
    af_value result = call->args[0];
    /* Of 0 and -0 Octave takes the first in arrays, but the second of two scalars. */
    if (af_is_among(name, " min max "))
        return af_operate(c, name, (af_value[]){call->args[1], result}, 2, call->place);
    for (int i = 1; i < call->count; i++)
        result = af_operate(c, name, (af_value[]){result, call->args[i]}, 2, call->place);
    return result;
}

void af_call_builtin(af_compiler *c, const char *name, const af_call *call) {
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
        name = af_is(name, synonyms[i][0]) ? synonyms[i][1] : name;
    special_form *special = find_special(name);
    if (special) {
        special(c, call);
    } else if (af_is_among(name, of_one)) {
        need_arguments(name, call, 1, 1);
        call->results[0] = af_operate(c, name, call->args, 1, call->place);
    } else if (af_is_among(name, of_two)) {
        call->results[0] = combine(c, name, call);
    } else if (af_is_constant(name)) {
        call->results[0] = constant(c, name, call);
    } else if (af_is_among(name, of_classes)) {
        call->results[0] = ask_octave(name, call);
    } else if (af_is_among(name, " i j I J complex ")) {
        AF_REFUSE(call->place, "complex numbers are not supported ('%s')", name);
    } else if (!af_measure(c, name, call)) {
        AF_REFUSE(call->place, "'%s' is not supported%s", name,
                  af_is_builtin(name) ? " with these arguments" : "");
    }
}
