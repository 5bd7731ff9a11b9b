/* operations.c: streamRead and its kin. Each becomes a call to the runtime. */
#include "host/operations.h"

#include <string.h>

/* Whether the value is a handle of the program's own, rather than a parameter or a pointer. */
static bool is_handle(const c_value *value) {
    return value->type->kind == C_STREAM && value->is_lvalue &&
           !(value->symbol && value->symbol->is_parameter);
}

static void pass_through(walker *w, const c_value *stream, const char *function) {
    if (stream->symbol)
        stream->symbol->may_change = true;
    if (is_handle(stream))
        br_edit_wrap(&w->edits, stream->span,
                     br_format(w->arena, "%s(%s, &(", function,
                               br_walk_stream_site(w, stream->span.first, stream)),
                     "))");
}

void br_walk_lend(walker *w, const c_value *value) {
    pass_through(w, value, "br_host_lend");
}

void br_walk_call_runtime(walker *w, const operation_call *call, const char *function,
                          size_t subject) {
    const char *site = br_walk_stream_site(w, call->name, &call->arguments.items[subject]);
    br_edit_replace(&w->edits, call->name, function);
    br_edit_replace(&w->edits, call->name + 1, br_format(w->arena, "(%s, ", site));
}

/* These two need the type of the elements, which only a declaration with `<>` gives. */
static bool require_declared(walker *w, const operation_call *call) {
    const c_value *stream = &call->arguments.items[0];
    if (stream->type->kind == C_STREAM && stream->is_lvalue)
        return true;
    WALK_ERROR(w, stream->span.first, "%s needs a stream that was declared with '<>'",
               call->operation->name);
    br_hint(w->diagnostics, "name the variable, member or element itself; for a 'br_stream *', "
                            "use the C API");
    return false;
}

static const c_type *rewrite_plain(walker *w, const operation_call *call) {
    br_walk_call_runtime(w, call, call->operation->function, 0);
    return &br_c_void;
}

static const c_type *rewrite_copy(walker *w, const operation_call *call) {
    const c_value *arguments = call->arguments.items;
    const char *size = br_walk_check_copy(w, call->operation->name, &arguments[0], &arguments[1]);
    br_walk_call_runtime(w, call, call->operation->function, 0);
    br_edit_replace(&w->edits, w->at - 1, br_format(w->arena, ", %s)", size));
    return &br_c_void;
}

static void check_path(walker *w, const operation_call *call) {
    const c_value *path = &call->arguments.items[1];
    const c_type *pointee = br_c_pointee(path->type);
    bool is_text =
        path->type->kind == C_UNKNOWN ||
        (pointee &&
         (pointee->kind == C_UNKNOWN || pointee->kind == C_VOID ||
          (pointee->kind == C_NUMBER && (!pointee->layout || pointee->layout->size == 1))));
    if (is_text)
        return;
    WALK_ERROR(w, path->span.first, "%s needs the path of a file, but '%s' is %s",
               call->operation->name, written(w, path), br_c_describe(w->arena, path->type));
    br_hint(w->diagnostics, "streamRead and streamWrite copy from and to memory");
}

static const c_type *rewrite_save(walker *w, const operation_call *call) {
    check_path(w, call);
    return rewrite_plain(w, call);
}

static const c_type *rewrite_load(walker *w, const operation_call *call) {
    br_walk_lend(w, &call->arguments.items[0]);
    return rewrite_save(w, call);
}

static const c_type *rewrite_create(walker *w, const operation_call *call) {
    const c_value *arguments = call->arguments.items;
    int rank = (int)call->arguments.count - 1;
    if (!require_declared(w, call))
        return &br_c_void;
    for (int i = 1; i <= rank; i++)
        br_walk_convert(w, &arguments[i], &br_c_number);
    pass_through(w, &arguments[0], arguments[0].is_indirect ? "br_host_claim" : "br_host_lend");
    br_edit_after(&w->edits, arguments[0].span.end - 1, br_format(w->arena, ", %d", rank));
    br_walk_call_runtime(w, call, call->operation->function, 0);
    br_edit_replace(&w->edits, w->at - 1, br_format(w->arena, "%s)", br_walk_padding(rank)));
    return &br_c_void;
}

static const c_type *rewrite_release(walker *w, const operation_call *call) {
    const c_value *stream = &call->arguments.items[0];
    if (!require_declared(w, call))
        return &br_c_void;
    if (stream->symbol)
        stream->symbol->may_change = true;
    if (is_handle(stream))
        br_edit_wrap(&w->edits, stream->span, "&(", ")");
    br_walk_call_runtime(w, call, is_handle(stream) ? "br_host_drop" : "br_host_clear", 0);
    return &br_c_void;
}

static const c_type *rewrite_assign(walker *w, const operation_call *call) {
    br_walk_lend(w, &call->arguments.items[0]);
    br_walk_call_runtime(w, call, call->operation->function, 1);
    return &br_c_void;
}

/* In the old dialect, swapping a parameter leaves the caller's handle as it was. */
static bool exchange_handles(walker *w, const operation_call *call) {
    const c_value *pair = call->arguments.items;
    for (int i = 0; i < 2; i++)
        if (pair[i].type->kind != C_STREAM || !pair[i].is_lvalue)
            return false;
    if (!w->is_brookgpu || (is_handle(&pair[0]) && is_handle(&pair[1])))
        return false;
    for (int i = 0; i < 2; i++) {
        if (pair[i].symbol)
            pair[i].symbol->may_change = pair[i].symbol->is_exchanged = true;
        br_edit_wrap(&w->edits, pair[i].span, "&(", ")");
    }
    br_edit_replace(&w->edits, call->name, "br_host_exchange");
    return true;
}

static const c_type *rewrite_swap(walker *w, const operation_call *call) {
    if (exchange_handles(w, call))
        return &br_c_void;
    br_walk_lend(w, &call->arguments.items[1]);
    return rewrite_assign(w, call);
}

static const c_type *rewrite_count(walker *w, const operation_call *call) {
    br_walk_call_runtime(w, call, call->operation->function, 0);
    return br_c_builtin(w->arena, "long");
}

static const c_type *rewrite_size(walker *w, const operation_call *call) {
    br_walk_call_runtime(w, call, call->operation->function, 0);
    br_edit_replace(&w->edits, w->at - 1, ", (float[4]){0})");
    br_edit_wrap(&w->edits, (br_span){call->name, w->at},
                 "(__extension__({ const float *br_along = ",
                 "; (float4){br_along[0], br_along[1], br_along[2], br_along[3]}; }))");
    c_symbol *vector = br_scope_find_type(&w->scopes, "float4");
    vector->is_used = true;
    return vector->type;
}

static const c_type *rewrite_print(walker *w, const operation_call *call) {
    if (call->arguments.count == 1)
        br_edit_replace(&w->edits, w->at - 1, ", 0)");
    else
        br_walk_convert(w, &call->arguments.items[1], &br_c_number);
    return rewrite_plain(w, call);
}

static const c_type *pointer_to(walker *w, const char *name) {
    const c_symbol *tag = br_scope_find_type(&w->scopes, name);
    return tag ? br_c_derive(w->arena, C_POINTER, tag->type) : &br_c_unknown;
}

static const c_type *rewrite_handle(walker *w, const operation_call *call) {
    br_walk_convert(w, &call->arguments.items[0], &br_c_unknown);
    br_edit_replace(&w->edits, call->name, call->operation->function);
    return pointer_to(w, "struct br_stream");
}

static void call_with_site_alone(walker *w, const operation_call *call) {
    br_edit_replace(&w->edits, call->name, call->operation->function);
    br_edit_after(&w->edits, call->name + 1, br_walk_site(w, call->name, NULL, NULL));
}

static const c_type *rewrite_process(walker *w, const operation_call *call) {
    call_with_site_alone(w, call);
    return br_c_builtin(w->arena, "int");
}

static const c_type *rewrite_context(walker *w, const operation_call *call) {
    call_with_site_alone(w, call);
    return pointer_to(w, "struct br_context");
}

static const operation operations[] = {
    {"streamRead", rewrite_copy, "br_host_read", "s", 2, 2, "stream, pointer"},
    {"streamWrite", rewrite_copy, "br_host_write", "s", 2, 2, "stream, pointer"},
    {"streamLoad", rewrite_load, "br_host_load", "s", 2, 2, "stream, path"},
    {"streamSave", rewrite_save, "br_host_save", "s", 2, 2, "stream, path"},
    {"streamCreate", rewrite_create, "br_host_create", "s", 2, 5, "stream, 1 to 4 extents"},
    {"streamRelease", rewrite_release, NULL, "s", 1, 1, "stream"},
    {"streamAssign", rewrite_assign, "br_host_assign", "ss", 2, 2, "dst, src"},
    {"streamSwap", rewrite_swap, "br_host_swap", "ss", 2, 2, "a, b"},
    {"streamSync", rewrite_plain, "br_host_sync", "s", 1, 1, "stream"},
    {"streamCount", rewrite_count, "br_host_count", "s", 1, 1, "stream"},
    {"streamSize", rewrite_size, "br_host_size", "s", 1, 1, "stream"},
    {"streamPrint", rewrite_print, "br_host_print", "s", 1, 2, "stream"},
    {"streamHandle", rewrite_handle, "br_host_handle", "s", 1, 1, "stream"},
    {"streamContext", rewrite_context, "br_host_context", "", 0, 0, ""},
    {"streamProcessRank", rewrite_process, "br_host_process_rank", "", 0, 0, ""},
    {"streamProcessCount", rewrite_process, "br_host_process_count", "", 0, 0, ""},
    {"streamLocalFirst", rewrite_count, "br_host_local_first", "s", 1, 1, "stream"},
    {"streamLocalCount", rewrite_count, "br_host_local_count", "s", 1, 1, "stream"},
    {"streamReadLocal", rewrite_copy, "br_host_read_local", "s", 2, 2, "stream, pointer"},
    {"streamWriteLocal", rewrite_copy, "br_host_write_local", "s", 2, 2, "stream, pointer"},
    {"streamScan", br_rewrite_scan, "br_host_scan", "ss", 3, 3, "dst, src, op"},
    {"streamScanExclusive", br_rewrite_scan, "br_host_scan_exclusive", "ss", 4, 4,
     "dst, src, op, first"},
    {"streamSort", br_rewrite_sort, "br_host_sort", "s", 1, 1, "keys"},
    {"streamSortByKey", br_rewrite_sort, "br_host_sort", "sa", 2, 2, "keys, values"},
    {"streamScatterOp", br_rewrite_scatter, "br_host_scatter", "sas", 4, 4, "dst, index, src, op"},
    {"streamGatherOp", br_rewrite_gather, "br_host_gather", "sas", 4, 4, "dst, index, src, op"},
};

void br_walk_provide_operations(walker *w) {
    for (size_t i = 0; i < BR_COUNTOF(operations); i++) {
        const char *name = operations[i].name;
        br_scope_add(&w->scopes, SYMBOL_OPERATION, name, strlen(name))->value = (int64_t)i;
    }
    br_walk_provide_operators(w);
}

/* As in streamWrite(data, s), after the order of memcpy. */
static bool has_stream_second(const operation_call *call) {
    const c_value *pair = call->arguments.items;
    return strcmp(call->operation->streams, "s") == 0 && call->arguments.count == 2 &&
           !br_c_may_be_stream(pair[0].type) && pair[1].type->kind == C_STREAM;
}

static bool check_arguments(walker *w, operation_call *call) {
    const operation *op = call->operation;
    const c_values *arguments = &call->arguments;
    bool fits = arguments->count >= op->least && arguments->count <= op->most;
    for (size_t i = 0; i < arguments->count; i++)
        fits &= arguments->items[i].span.first < arguments->items[i].span.end;
    if (!fits || has_stream_second(call)) {
        WALK_ERROR(w, call->name,
                   fits ? "the stream comes first in %s" : "wrong number of arguments to %s",
                   op->name);
        br_hint(w->diagnostics, "call it as %s(%s)", op->name, op->usage);
        return false;
    }
    for (size_t i = 0; op->streams[i]; i++) {
        const c_value *stream = &arguments->items[i];
        const char *role = br_format(w->arena, "argument %zu of %s", i + 1, op->name);
        bool shares = op->streams[i] == 's';
        if (!br_walk_expect_stream(w, stream, shares ? call->element : NULL, role))
            return false;
        if (shares && !call->element && stream->type->kind == C_STREAM)
            call->element = stream->type->layout;
    }
    return true;
}

c_value br_walk_operation(walker *w, const c_symbol *symbol) {
    operation_call call = {.operation = &operations[symbol->value], .name = w->at - 1};
    const operation *op = call.operation;
    c_value value = {.type = &br_c_unknown};
    if (!next_is(w, "(")) {
        WALK_ERROR(w, call.name, "%s can only be called", op->name);
        return value;
    }
    call.arguments = br_walk_list(w);
    if (check_arguments(w, &call))
        value.type = op->rewrite(w, &call);
    /* The handle of a domain is for the call around this one. */
    if (op->rewrite != rewrite_handle)
        br_walk_end_views(w, call.name);
    return value;
}
