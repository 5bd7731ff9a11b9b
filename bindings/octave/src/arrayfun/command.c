/* command.c: binds arrayfun's inputs and what its function has captured to the parameters of a
 * kernel, and calls it. Ordinary scalars and all extents are constants, so other values of them
 * give the same text. */
#include "compiler.h"

enum { MAX_OPERANDS = 160 };

typedef struct launch {
    af_compiler compiler;
    af_place place;
    af_line parameters, *last_parameter;
    br_array *operands[MAX_OPERANDS + AF_MAX_ARGUMENTS + 1]; /* and after them, the results */
    int count;
} launch;

/* `form` is "" for a constant, "<>" for an input and "[]" for a gather. */
static af_value add_parameter(launch *l, br_array *array, const char *form) {
    if (l->count == MAX_OPERANDS)
        AF_REFUSE(l->place, "more than %d inputs, captured values and extents", MAX_OPERANDS);
    must(br_array_status(array));
    af_value made = {.text = af_format("a%d", l->count), .class = class_of_array(array)};
    af_emit_at(&l->last_parameter, af_format("%s %s%s,", made.class->type, made.text, form));
    l->operands[l->count++] = array;
    return made;
}

static value operand_of(const mxArray *given) {
    return operand_argument(&(request){.count = 1, .args = &given}, 0);
}

static af_value add_array(launch *l, value array) {
    int64_t count = element_count(&array.size);
    /* A gather needs an element, though every index of an empty array is an error. */
    br_array *flat = count ? br_array_reshape(array.array, 1, &count)
                           : br_array_full(current_context(), br_array_type(array.array), 1,
                                           &(int64_t){1}, br_array_scalar("double", &(double){0}));
    af_value made = add_parameter(l, flat, "[]");
    made.kind = AF_ARRAY;
    made.rank = array.size.count;
    made.first_extent = l->count;
    for (int dim = 0; dim < made.rank; dim++)
        add_parameter(l, br_array_scalar("double", &(double){(double)array.size.at[dim]}), "");
    return made;
}

static af_value add_numbers(launch *l, const mxArray *given) {
    value numbers = operand_of(given);
    if (element_count(&numbers.size) != 1)
        return add_array(l, numbers);
    return mxIsCell(given) ? add_parameter(l, shaped(numbers.array, &(layout){0}), "<>")
                           : add_parameter(l, numbers.array, "");
}

/* `described` is a struct of describe_value.m. */
static af_value add_described(launch *l, const mxArray *described) {
    const char *kind = text_of(mxGetField(described, 0, "kind"));
    const mxArray *contents = mxGetField(described, 0, "contents");
    if (af_is(kind, "numbers"))
        return add_numbers(l, contents);
    const char *text = text_of(contents), *path = text_of(mxGetField(described, 0, "file"));
    if (af_is(kind, "named"))
        return (af_value){AF_CALLABLE, .text = "",
                          .function = af_named_function(&l->compiler, text, path)};
    if (!af_is(kind, "anonymous"))
        return (af_value){af_is(kind, "text") ? AF_TEXT : AF_OTHER, .text = text};

    af_function *function = af_anonymous_function(&l->compiler, text, path);
    const mxArray *captures = mxGetField(described, 0, "captures");
    for (int i = 0; i < mxGetNumberOfFields(captures); i++) {
        af_binding *added = AF_NEW(af_binding);
        *added =
            (af_binding){mxGetFieldNameByNumber(captures, i),
                         add_described(l, mxGetFieldByNumber(captures, 0, i)), function->captures};
        function->captures = added;
    }
    return (af_value){AF_CALLABLE, .text = "", .function = function};
}

static dims add_inputs(launch *l, const mxArray *const *given, const af_call *call) {
    value *inputs = mxCalloc((size_t)call->count, sizeof *inputs);
    for (int i = 0; i < call->count; i++)
        inputs[i] = operand_of(given[i]);
    dims size = broadcast("arrayfun", inputs, call->count);
    for (int i = 0; i < call->count; i++) {
        bool is_constant = !mxIsCell(given[i]) && mxGetNumberOfElements(given[i]) == 1;
        call->args[i] = add_parameter(l, inputs[i].array, is_constant ? "" : "<>");
    }
    return size;
}

static const char *finish_kernel(launch *l, const af_call *call) {
    af_compiler *c = &l->compiler;
    for (int i = 0; i < call->wanted; i++) {
        if (!call->results[i].text)
            AF_REFUSE(call->place, "the function does not give %d values", call->wanted);
        af_value result = af_need_scalar(call->results[i], call->place);
        af_emit_at(&l->last_parameter,
                   af_format("%sout %s r%d<>", i ? ", " : "", result.class->type, i));
        AF_EMIT(c, "r%d = %s;", i, result.text);
    }
    if (c->has_fault) {
        af_emit_at(&l->last_parameter, ", out int fault<>");
        af_emit_at(&c->cursor, "fault = failure;");
    }
    af_line helpers = {""}, *last = &helpers;
    af_emit_helpers(c, &last);
    return af_format("%skernel void arrayfun(%s) {\nint failure = 0;%s}\n", af_join(&helpers),
                     af_join(&l->parameters), af_join(&c->first));
}

/* [results...] = arrayfun(@scalar_program, described_function, inputs...) */
void arrayfun_command(const request *r) {
    launch *l = AF_NEW(launch);
    af_compiler *c = &l->compiler;
    *c = (af_compiler){.first = {""}, .cursor = &c->first, .describe_operation = argument(r, 0)};
    af_emit_at(&c->cursor, ""); /* keeps the cursor behind what is declared at the top */
    l->parameters.text = "";
    l->last_parameter = &l->parameters;
    l->place.source = af_format("%.60s", text_of(mxGetField(argument(r, 1), 0, "contents")));

    af_value args[AF_MAX_ARGUMENTS + 1] = {0}, results[AF_MAX_ARGUMENTS] = {0};
    af_call call = {l->place, r->count - 2, r->wanted ? r->wanted : 1, args, results};
    if (call.count > AF_MAX_ARGUMENTS || call.wanted > AF_MAX_ARGUMENTS)
        AF_REFUSE(l->place, "more than %d inputs or outputs", AF_MAX_ARGUMENTS);
    dims size = add_inputs(l, r->args + 2, &call);
    af_invoke(c, add_described(l, argument(r, 1)).function, &call);

    br_kernel *kernel;
    must(br_module_kernel(module_of(finish_kernel(l, &call)), "arrayfun", &kernel));
    br_array **outputs = l->operands + l->count;
    must(br_array_call(kernel, l->operands, (size_t)l->count, outputs,
                       (size_t)call.wanted + c->has_fault));
    if (c->has_fault)
        add_fault_codes(outputs[call.wanted]);
    for (int i = 0; i < call.wanted; i++)
        r->results[i] = new_handle(outputs[i], size);
}
