/* passes.c: the kernels of a cut. They are not simplified again, which might break the limits. */
#include "plan/split/passes.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/text.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "plan/split/vertices.h"

typedef struct writer {
    const br_split_job *job;
    br_module *module;
    br_passes *passes;
    br_arena *scratch;
    br_flat flat;
    br_flat_graph graph;
    br_cut cut;
    const ir_layout **layouts; /* of the temporaries */
    br_numbers *held;          /* the vertices in each, in the order of its scalars */
    int *last_readers;

    /* Of the pass at hand: */
    int number;
    ir_builder b;
    BR_LIST(ir_param) params;
    br_numbers streams;
    ir_inst **values; /* by flat id */
    int *made_in;     /* the pass, from 1, for which each holds */
    const br_flat_part *part;
    ir_inst **yields;
} writer;

static const ir_inst *content_of(const writer *w, int vertex) {
    return w->graph.contents[vertex].items[0];
}

/* Temporaries */

static void lay_out(writer *w, const br_cut_pass *pass, int temporary) {
    br_arena *arena = &w->module->arena;
    BR_LIST(ir_scalar) scalars = {0};
    ir_layout *layout = BR_NEW(arena, ir_layout, 1);
    br_text signature = {.arena = arena};
    br_text_add(&signature, "temporary");
    for (int size = 8; size > 0; size /= 2) {
        for (size_t i = 0; i < pass->stores.count; i++) {
            const br_carried *store = &pass->stores.items[i];
            ir_type type = content_of(w, store->vertex)->type;
            if (store->temporary != temporary || br_ir_type_size(type) != size)
                continue;
            const char *path = br_format(arena, ".s%zu", scalars.count);
            BR_PUSH(arena, &scalars, (ir_scalar){type, layout->size, path});
            BR_PUSH(w->scratch, &w->held[temporary], store->vertex);
            br_text_printf(&signature, " %s", br_ir_type_name(type));
            layout->size += size;
            layout->alignment = (int)br_max(layout->alignment, size);
        }
    }
    layout->name = layout->signature = br_text_string(&signature);
    layout->size = (int)br_round_up(layout->size, layout->alignment);
    layout->scalars = scalars.items;
    layout->scalar_count = (int)scalars.count;
    w->layouts[temporary] = layout;
}

/* Parameters */

/* The pass's parameter for a stream. An output's previous value is an input. */
static int param_for(writer *w, int stream, bool is_written) {
    const ir_kernel *source = w->job->kernel->source;
    int temporary = stream - source->param_count;
    ir_param param = temporary < 0 ? source->params[stream]
                                   : (ir_param){NULL, IR_PARAM_OUTPUT, w->layouts[temporary]};
    param.reads_previous &= param.kind != IR_PARAM_OUTPUT;
    if (param.kind == IR_PARAM_OUTPUT && !is_written)
        param.kind = IR_PARAM_INPUT;
    for (size_t i = 0; i < w->params.count; i++)
        if (w->streams.items[i] == stream && w->params.items[i].kind == param.kind)
            return (int)i;
    if (temporary >= 0) {
        param.name = br_format(w->b.arena, "temporary%d", temporary + 1);
        w->last_readers[stream] = w->number;
    }
    BR_PUSH(w->b.arena, &w->params, param);
    BR_PUSH(w->b.arena, &w->streams, stream);
    return (int)w->params.count - 1;
}

static ir_field field_for(writer *w, br_carried carried, bool is_written) {
    int scalar = 0;
    while (w->held[carried.temporary].items[scalar] != carried.vertex)
        scalar++;
    int stream = w->job->kernel->source->param_count + carried.temporary;
    return (ir_field){param_for(w, stream, is_written), scalar};
}

/* Instructions */

static ir_inst *emit(writer *w, ir_inst model) {
    bool has_field = model.op >= IR_PARAM && model.op <= IR_RESULT && model.op != IR_POSITION &&
                     model.op != IR_ORDINAL;
    if (has_field)
        model.field.param = param_for(w, model.field.param, model.op == IR_RESULT);
    if (model.op == IR_PREVIOUS)
        model.op = IR_PARAM;
    return br_ir_emit(&w->b, &model);
}

static ir_inst *define(writer *w, const ir_inst *flat, ir_inst *value) {
    w->made_in[flat->id] = w->number + 1;
    return w->values[flat->id] = value;
}

/* What has no vertex, and a load, is made when it is first asked for. */
static ir_inst *value_of(writer *w, const ir_inst *flat) {
    if (w->made_in[flat->id] == w->number + 1)
        return w->values[flat->id];
    if (flat->op == IR_GET)
        return define(w, flat, w->yields[flat->slot]);
    ir_inst model = *flat;
    for (int i = 0; i < flat->arg_count; i++)
        model.args[i] = value_of(w, flat->args[i]);
    if (flat->ref)
        model.ref = value_of(w, flat->ref);
    return define(w, flat, emit(w, model));
}

static ir_inst *bind_part(ir_builder *b, const ir_inst *inst, void *data) {
    (void)b;
    writer *w = data;
    if (inst->op == IR_ARGUMENT)
        return value_of(w, w->part->operands.items[inst->slot]);
    if (inst->op == IR_RESULT)
        return w->yields[inst->field.scalar] = inst->args[0];
    return emit(w, *inst);
}

static void run_vertex(writer *w, int vertex) {
    const br_instructions *contents = &w->graph.contents[vertex];
    for (size_t i = 0; i < contents->count; i++) {
        const ir_inst *inst = contents->items[i];
        if (inst->op != IR_BLOCK) {
            value_of(w, inst);
            continue;
        }
        w->part = &w->flat.parts.items[inst->slot];
        const ir_inst *last = w->part->function.body.last;
        if (last && last->op == IR_RESULT)
            w->yields = BR_NEW(w->scratch, ir_inst *, last->field.scalar + 1);
        br_ir_rewrite(&w->b, &w->part->function, bind_part, w);
    }
}

static void write_body(writer *w, const br_cut_pass *pass) {
    for (size_t i = 0; i < pass->loads.count; i++) {
        const ir_inst *flat = content_of(w, pass->loads.items[i].vertex);
        ir_inst load = {IR_PARAM, flat->type, .field = field_for(w, pass->loads.items[i], false),
                        .name = flat->name};
        define(w, flat, br_ir_emit(&w->b, &load));
    }
    for (size_t i = 0; i < pass->vertices.count; i++)
        run_vertex(w, pass->vertices.items[i]);
    for (size_t i = 0; i < pass->stores.count; i++) {
        br_carried store = pass->stores.items[i];
        if (!w->layouts[store.temporary])
            lay_out(w, pass, store.temporary);
        ir_inst *value = value_of(w, content_of(w, store.vertex));
        br_ir_emit(&w->b, &(ir_inst){IR_RESULT, .arg_count = 1, .args = {value},
                                     .field = field_for(w, store, true)});
    }
}

static br_status write_pass(writer *w, br_pass *made) {
    br_arena *arena = &w->module->arena;
    const ir_kernel *source = w->job->kernel->source;
    ir_kernel *kernel = BR_NEW(arena, ir_kernel, 1);
    *kernel = (ir_kernel){source->name, source->location, .is_brookgpu = source->is_brookgpu};
    kernel->function.name =
        br_format(arena, "%s_pass%d", w->job->kernel->simplified.name, w->number + 1);
    w->b = br_ir_builder(arena, &kernel->function);
    w->params.items = NULL;
    w->params.count = w->params.capacity = 0;
    w->streams = (br_numbers){0};
    write_body(w, &w->cut.passes.items[w->number]);
    br_ir_sweep(w->scratch, &kernel->function);
    kernel->params = w->params.items;
    kernel->param_count = (int)w->params.count;
    BR_TRY(br_ir_verify_kernel(w->scratch, kernel, "splitting"));
    br_kernel_adopt(arena, kernel, &made->kernel);
    made->kernel.simplified.name = kernel->function.name;
    made->kernel.module = w->module;
    made->streams = w->streams.items;
    return BR_OK;
}

static br_status write_passes(br_arena *arena, void *data) {
    writer *w = data;
    int streams = w->job->kernel->source->param_count + w->cut.temporary_count;
    w->last_readers = BR_NEW(arena, int, streams);
    *w->passes = (br_passes){BR_NEW(arena, br_pass, w->cut.passes.count), (int)w->cut.passes.count,
                             streams, w->last_readers, w->cut.cost};
    for (; w->number < w->passes->count; w->number++)
        BR_TRY(write_pass(w, &w->passes->items[w->number]));
    return BR_OK;
}

static br_status refuse_cut(const writer *w) {
    const ir_kernel *source = w->job->kernel->source;
    if (w->cut.culprit == BR_NONE)
        return BR_FAIL(BR_ERROR_LIMIT, "the kernel needs more than %d passes to keep the limits",
                       BR_MAX_PASSES);
    const ir_inst *inst = content_of(w, w->cut.culprit);
    const br_vertex *vertex = &w->graph.dag.vertices[w->cut.culprit];
    ir_location location =
        inst->op == IR_BLOCK ? w->flat.parts.items[inst->slot].location : inst->location;
    const char *what = br_is_sink(vertex) ? br_format(w->scratch, "writing '%s'",
                                                      source->params[vertex->output / 2].name)
                       : inst->op == IR_BLOCK
                           ? "this loop"
                           : br_format(w->scratch, "the operation '%s'", br_ir_ops[inst->op].name);
    br_refuse_needs(&w->cut.needs, &w->graph.dag.limits,
                    location.file ? location : source->location, what);
    return BR_FAIL(BR_ERROR_LIMIT, "%s; it cannot be cut", br_error_message());
}

static br_status split(br_arena *scratch, void *data) {
    writer *w = data;
    w->scratch = scratch;
    BR_TRY(br_flatten_kernel(scratch, w->job, &w->flat));
    w->graph = br_graph_of_flat(scratch, w->job, &w->flat);
    if (!br_cut_dag(scratch, &w->graph.dag, &w->cut))
        return refuse_cut(w);
    w->layouts = BR_NEW(scratch, const ir_layout *, w->cut.temporary_count);
    w->held = BR_NEW(scratch, br_numbers, w->cut.temporary_count);
    w->values = BR_NEW(scratch, ir_inst *, w->flat.function.id_count);
    w->made_in = BR_NEW(scratch, int, w->flat.function.id_count);
    return br_arena_run(&w->module->arena, write_passes, w);
}

br_status br_split_kernel(const br_split_job *job, br_module *module, br_passes *passes) {
    br_float_mode hosts = br_enter_ieee_mode();
    br_status status = br_with_arena(split, &(writer){job, module, passes});
    br_leave_ieee_mode(&hosts);
    return status;
}
