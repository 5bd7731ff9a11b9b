/* calls.c: calls of kernels and host functions, and their arguments. */
#include "host/brookgpu.h"
#include "host/cuda.h"

#include <inttypes.h>
#include <string.h>

bool br_walk_is_type(const walker *w, const c_type *type, const ir_layout *layout) {
    if (type->kind != C_NUMBER && type->kind != C_RECORD)
        return false;
    if (type->layout)
        return br_layouts_equal(type->layout, layout);
    const c_symbol *symbol = br_scope_find_type(&w->scopes, layout->name);
    return type->record && symbol && symbol->type->record == type->record;
}

bool br_walk_expect_stream(walker *w, const c_value *value, const ir_layout *element,
                           const char *role) {
    const c_type *type = value->type;
    bool is_stream = type->kind == C_STREAM;
    if (value->span.first == value->span.end) {
        WALK_ERROR(w, value->span.first, "%s is missing", role);
        return false;
    }
    if (is_stream ? !element || !type->layout || br_layouts_equal(type->layout, element)
                  : br_c_may_be_stream(type))
        return true;
    const char *wanted = element ? br_format(w->arena, " of '%s'", element->name) : "";
    WALK_ERROR(w, value->span.first, "%s must be a stream%s, but '%s' is %s", role, wanted,
               written(w, value), br_c_describe(w->arena, type));
    if (is_stream)
        br_hint(w->diagnostics, "streams do not convert; declare it with that element type, or "
                                "convert it in a kernel");
    else if (br_c_pointee(type) && br_c_pointee(type)->kind == C_STREAM)
        br_hint(w->diagnostics, "pick the stream itself, with '*' or '[]'");
    else
        br_hint(w->diagnostics, "declare a stream like '%s s<n>', and fill it with streamRead",
                element ? element->name : "float");
    return false;
}

void br_walk_fit(walker *w, const c_value *value, const c_type *target) {
    if (!br_walk_convert_fixed(w, value, target))
        br_fit_value(w, value, target);
}

void br_walk_convert(walker *w, const c_value *value, const c_type *target) {
    const c_type *from = value->type, *pointee = br_c_pointee(target);
    if (from->kind != C_STREAM)
        br_walk_fit(w, value, target);
    if (value->is_malloc && pointee && br_c_holds_streams(pointee))
        br_edit_replace(&w->edits, value->span.first, "br_host_zeroed");
    if (from->kind == C_STREAM && value->symbol)
        value->symbol->may_change = true;

    const c_type *held = br_c_pointee(from);
    bool mixes_elements = held && pointee && held->kind == C_STREAM && pointee->kind == C_STREAM &&
                          held->layout && pointee->layout &&
                          !br_layouts_equal(held->layout, pointee->layout);
    if (!mixes_elements && (from->kind != C_STREAM || br_c_may_be_stream(target)))
        return;
    WALK_ERROR(w, value->span.first, "'%s' is %s, where %s is needed", written(w, value),
               br_c_describe(w->arena, from), br_c_describe(w->arena, target));
    if (pointee && pointee->kind == C_STREAM && !mixes_elements)
        br_hint(w->diagnostics, "take its address with '&'");
    else if (!mixes_elements)
        br_hint(w->diagnostics, "streamWrite copies its elements out, and streamCount counts them");
}

/* Kernels */

void br_walk_expect_writable(walker *w, const c_value *value, const char *role) {
    if (!value->symbol || !value->symbol->is_iterator)
        return;
    WALK_ERROR(w, value->span.first, "%s is written to, but '%s' is an iterator", role,
               written(w, value));
    br_hint(w->diagnostics,
            "an iterator can only be read; copy it to another stream with a kernel");
}

void br_walk_expect_constant(walker *w, const c_value *value, const ir_layout *layout,
                             const char *role) {
    const c_type *type = value->type;
    bool is_scalar = br_layout_is_builtin(layout) && layout->scalar_count == 1;
    if (is_scalar && br_walk_convert_fixed(w, value, br_c_builtin(w->arena, layout->name)))
        return;
    if (type->kind == C_UNKNOWN || (is_scalar && type->kind == C_NUMBER) ||
        br_walk_is_type(w, type, layout))
        return;
    WALK_ERROR(w, value->span.first, "%s must be a value of type '%s', but '%s' is %s", role,
               layout->name, written(w, value), br_c_describe(w->arena, type));
    if (type->kind == C_STREAM)
        br_hint(w->diagnostics, "a parameter takes a stream if it is declared with '<>' or '[]'");
    else if (!is_scalar && br_layout_is_builtin(layout))
        br_hint(w->diagnostics, "make one with %s(...)", layout->name);
}

/* To kernels a dim3 is a uint3. Returns whether the parameter is written as one. */
static bool pass_dim3(walker *w, const c_value *value, const ir_layout *layout, br_span spelling) {
    bool is_written = false;
    for (size_t i = spelling.first; i < spelling.end; i++)
        is_written |= is_at(w, i, "dim3");
    if (strcmp(layout->name, "uint3") != 0 || !(is_written || is_dim3(value->type)))
        return false;
    br_walk_convert(w, value, w->dim3);
    br_edit_wrap(&w->edits, value->span, "__extension__({ struct br_host_dim3 br_given = ",
                 "; (uint3){br_given.x, br_given.y, br_given.z}; })");
    return true;
}

static bool check_target(walker *w, const c_value *value, const ir_layout *layout,
                         const char *role) {
    const c_type *type = value->type, *pointee = br_c_pointee(type);
    size_t at = value->span.first;
    if (type->kind != C_UNKNOWN && (value->is_lvalue || pointee) &&
        !br_walk_is_type(w, type, layout)) {
        WALK_ERROR(w, at, "%s must be a variable of type '%s', but '%s' is %s", role, layout->name,
                   written(w, value), br_c_describe(w->arena, type));
        if (is_at(w, at, "&"))
            br_hint(w->diagnostics, "pass the variable by name, without '&'");
        else if (pointee)
            br_hint(w->diagnostics, "pass the element itself, with '*' or '[]'");
        else
            br_hint(w->diagnostics, "reduce into a '%s', and convert that", layout->name);
        return false;
    }
    if ((!value->is_lvalue && type->kind != C_UNKNOWN) || type->is_const || at == value->span.end) {
        WALK_ERROR(w, at, "%s receives the result, but '%s' cannot be assigned to", role,
                   written(w, value));
        return false;
    }
    return true;
}

/* A reduction's entry takes its target as two arguments: a stream, and an address. */
static void pass_target(walker *w, const c_value *value, const ir_layout *layout,
                        const char *role) {
    if (value->type->kind != C_UNKNOWN && br_c_may_be_stream(value->type)) {
        br_walk_expect_writable(w, value, role);
        if (br_walk_expect_stream(w, value, layout, role))
            br_edit_after(&w->edits, value->span.end - 1, ", 0");
        return;
    }
    if (!check_target(w, value, layout, role))
        return;
    if (value->symbol && is_at(w, value->symbol->storage, "register"))
        br_edit_replace(&w->edits, value->symbol->storage, "");
    if (value->type->kind != C_UNKNOWN) {
        br_edit_wrap(&w->edits, value->span, "0, (void *)&(", ")");
        return;
    }
    br_edit_wrap(
        &w->edits, value->span, "0, __extension__({ __auto_type br_target = &(",
        br_format(w->arena,
                  "); _Static_assert(__builtin_types_compatible_p(__typeof__(*br_target), "
                  "%s), \"the target of this reduction must have type %s\"); br_target; })",
                  br_layout_c_name(layout), layout->name));
}

static void pass_stream(walker *w, const c_value *value, const ir_param *param, const char *role) {
    if (!br_walk_expect_stream(w, value, param->type, role))
        return;
    if (param->kind != IR_PARAM_INPUT && param->kind != IR_PARAM_GATHER)
        br_walk_expect_writable(w, value, role);
    if (param->kind == IR_PARAM_VOUT)
        br_walk_lend(w, value);
}

static void report_count(walker *w, size_t name, const ir_kernel *kernel, size_t count) {
    WALK_ERROR(w, name, "'%s' takes %d argument%s, not %zu", kernel->name, kernel->param_count,
               kernel->param_count == 1 ? "" : "s", count);
    br_text names = {.arena = w->arena};
    for (int i = 0; i < kernel->param_count; i++)
        br_text_printf(&names, "%s%s", i ? ", " : "", kernel->params[i].name);
    br_hint(w->diagnostics, "call it as %s(%s)", kernel->name, br_text_string(&names));
}

void br_walk_kernel_arguments(walker *w, size_t name, const br_kernel_decl *decl,
                              c_values arguments) {
    const ir_kernel *kernel = decl->kernel;
    if (arguments.count != (size_t)kernel->param_count) {
        report_count(w, name, kernel, arguments.count);
        return;
    }
    for (size_t i = 0; i < arguments.count; i++) {
        const ir_param *param = &kernel->params[i];
        const char *role = br_format(w->arena, "argument '%s' of '%s'", param->name, kernel->name);
        if (kernel->is_block &&
            pass_dim3(w, &arguments.items[i], param->type, decl->param_types[i]))
            continue;
        if (br_is_pointer_param(param))
            br_walk_expect_stream(w, &arguments.items[i], param->pointee, role);
        else if (param->kind == IR_PARAM_CONSTANT)
            br_walk_expect_constant(w, &arguments.items[i], param->type, role);
        else if (param->kind == IR_PARAM_ACCUMULATOR)
            pass_target(w, &arguments.items[i], param->type, role);
        else if (!br_brookgpu_pass_constant_array(w, &arguments.items[i], decl, i))
            pass_stream(w, &arguments.items[i], param, role);
    }
}

static bool may_have_streams(const c_values *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        if (br_c_may_be_stream(arguments->items[i].type))
            return true;
    return false;
}

void br_walk_open_kernel_call(walker *w, size_t name, uint64_t spent) {
    br_edit_replace(&w->edits, name + 1,
                    br_format(w->arena, "(%s, %#" PRIx64 ", ", br_walk_place(w, name), spent));
}

c_value br_walk_kernel_call(walker *w, const c_symbol *symbol) {
    const br_kernel_decl *decl = symbol->kernel;
    size_t name = w->at - 1;
    c_values arguments = br_walk_list(w);
    if (symbol->hidden && !may_have_streams(&arguments))
        return (c_value){.type = symbol->hidden->type->target};
    br_walk_kernel_arguments(w, name, decl, arguments);
    br_edit_replace(&w->edits, name, br_kernel_entry_name(w->arena, decl->kernel->name));
    br_walk_open_kernel_call(w, name, 0);
    br_walk_end_views(w, name);
    return (c_value){.type = &br_c_void};
}

/* Host functions */

void br_walk_pass(walker *w, const c_value *function, size_t index, const c_value *argument,
                  const c_type *parameter) {
    if (parameter->kind != C_STREAM) {
        br_walk_convert(w, argument, parameter);
        return;
    }
    const char *role = br_format(w->arena, "argument %zu of '%s'", index + 1, written(w, function));
    if (br_walk_expect_stream(w, argument, parameter->layout, role))
        br_walk_lend(w, argument);
}

c_value br_walk_call_result(const walker *w, const c_value *function, const c_type *type) {
    return (c_value){.type = type->kind == C_FUNCTION ? type->target : &br_c_unknown,
                     .is_malloc = function->symbol && is_at(w, function->span.first, "malloc")};
}

c_value br_walk_host_call(walker *w, const c_value *function) {
    const c_type *type =
        function->type->kind == C_POINTER ? function->type->target : function->type;
    size_t known = type->kind == C_FUNCTION ? type->params.count : 0;
    c_values arguments = br_walk_list(w);
    for (size_t i = 0; i < arguments.count; i++)
        br_walk_pass(w, function, i, &arguments.items[i],
                     i < known ? type->params.items[i].type : &br_c_unknown);
    return br_walk_call_result(w, function, type);
}
