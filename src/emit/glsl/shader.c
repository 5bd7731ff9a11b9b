/* shader.c: from an entry to a shader's body and the facts that a driver needs about it. */
#include "emit/glsl/dialect.h"

#include "base/error.h"
#include "emit/library.h"

#include <stdlib.h>
#include <string.h>

static const br_target target = {.kind = BR_TARGET_GPU, .is_portable = true};

typedef struct survey {
    bool *uses_scalar;
    bool communicates, has_mutable_load;
} survey;

static void note(ir_inst *inst, void *data) {
    survey *s = data;
    if (inst->op == IR_ARGUMENT)
        s->uses_scalar[inst->slot] = true;
    s->communicates |= inst->op == IR_BARRIER || inst->op == IR_FENCE || inst->op == IR_ATOMIC;
    s->has_mutable_load |= inst->op == IR_LOAD && inst->access.is_mutable;
}

/* A block kernel's pointers may all be to the same memory, unless they say that they are not. */
static br_glsl_buffer describe(const ir_program *program, const glsl_object *object,
                               const survey *s, bool any_is_written) {
    int slot = object->origin->slot;
    br_glsl_buffer buffer = {.name = object->name,
                             .is_pointer = object->origin->op == IR_ARGUMENT,
                             .slot = slot,
                             .uses = object->uses};
    if (buffer.is_pointer ? any_is_written && !program->scalars.items[slot].is_restrict
                          : program->buffers.items[slot].may_alias)
        buffer.uses |= GLSL_ALIASED;
    if (buffer.is_pointer && s->communicates && buffer.uses & (GLSL_WRITES | GLSL_ALIASED))
        buffer.uses |= GLSL_COHERENT;
    return buffer;
}

static void list_objects(glsl_printer *g, const survey *s, br_glsl_shader *shader,
                         br_text *arrays) {
    const glsl_object *objects = g->objects.list.items;
    size_t count = g->objects.list.count;
    br_glsl_buffer *buffers = BR_NEW(g->p.arena, br_glsl_buffer, count);
    bool any_is_written = false;
    for (size_t i = 0; i < count; i++)
        any_is_written |= objects[i].origin->op != IR_ARRAY && objects[i].uses & GLSL_WRITES;
    for (size_t i = 0; i < count; i++) {
        const ir_array *array = &objects[i].origin->array;
        if (objects[i].origin->op == IR_ARRAY)
            br_glsl_declare_array(arrays, &objects[i], i);
        else if (objects[i].uses)
            buffers[shader->buffer_count++] =
                describe(g->p.program, &objects[i], s, any_is_written);
        if (glsl_is_array(&objects[i], IR_SHARED))
            shader->shared_bytes +=
                br_round_up((int64_t)array->count * br_ir_type_size(array->element), 4);
        shader->has_dynamic_shared |= glsl_is_array(&objects[i], IR_DYNAMIC);
    }
    shader->buffers = buffers;
}

static void add_arguments(br_text *out, br_printer *p, const br_glsl_shader *shader,
                          const survey *s) {
    for (int i = 0; i < shader->buffer_count; i++)
        if (!shader->buffers[i].is_pointer)
            br_text_printf(out, "    ptr %s = launch[%d].xy;\n", shader->buffers[i].name,
                           GLSL_BUFFERS + i);
    for (int i = 0; i < shader->scalar_count; i++) {
        if (!s->uses_scalar[i])
            continue;
        ir_type type = p->program->scalars.items[i].type;
        const char *words =
            br_format(p->arena, "launch[%d].%.*s", GLSL_BUFFERS + shader->buffer_count + i / 2,
                      br_ir_type_size(type) == 8 ? 2 : 1, i % 2 ? "zw" : "xy");
        br_text_printf(out, "    %s %s = %s%s;\n", br_ir_type_name(type), p->scalar_names[i],
                       br_glsl_from_words(p, type, words), type == IR_BOOL ? " != 0u" : "");
    }
}

static void print_body(glsl_printer *g, const ir_function *function, const survey *s,
                       br_glsl_shader *shader) {
    br_printer *p = &g->p;
    br_text code = {.arena = p->arena}, body = {.arena = p->arena};
    br_print_statements(p, function);
    list_objects(g, s, shader, &code);
    br_text_add(&code, "\nvoid main() {\n");
    add_arguments(&code, p, shader, s);
    br_text_printf(&code, "%s    check_loops();\n}\n", br_text_string(&p->code));

    br_add_definitions(&body, &target, code.data);
    shader->needs_int64 = strstr(br_text_string(&body), "int64_t") != NULL;
    br_text_add(&body, code.data);
    shader->body = body.data;
    shader->has_loop =
        strstr(body.data, "for (") || strstr(body.data, "while (") || strstr(body.data, "_bits(");
    shader->may_stray = g->may_stray;
    shader->word_count = 4 * (GLSL_BUFFERS + shader->buffer_count + (shader->scalar_count + 1) / 2);
}

static const char *keep_text(char **room, const char *text) {
    size_t size = strlen(text) + 1;
    *room += size;
    return memcpy(*room - size, text, size);
}

static br_status keep(const br_glsl_shader *shader, br_glsl_shader **kept) {
    size_t size = sizeof *shader + strlen(shader->name) + strlen(shader->body) + 2;
    for (int i = 0; i < shader->buffer_count; i++)
        size += sizeof(br_glsl_buffer) + strlen(shader->buffers[i].name) + 1;
    br_glsl_shader *copy = *kept = malloc(size);
    if (!copy)
        return BR_FAIL_MEMORY();
    br_glsl_buffer *buffers = (br_glsl_buffer *)(copy + 1);
    char *room = (char *)(buffers + shader->buffer_count);
    *copy = *shader;
    copy->name = keep_text(&room, shader->name);
    copy->body = keep_text(&room, shader->body);
    copy->buffers = buffers;
    for (int i = 0; i < shader->buffer_count; i++) {
        buffers[i] = shader->buffers[i];
        buffers[i].name = keep_text(&room, buffers[i].name);
    }
    return BR_OK;
}

br_status br_glsl_describe(br_arena *arena, const ir_program *program, int entry,
                           br_glsl_shader *shader) {
    ir_function function = program->entries[entry];
    br_glsl_narrow(arena, &function);
    if (program->block_kernel)
        br_glsl_gather_at_barriers(arena, &function);
    glsl_printer g = {.p = {.dialect = &br_glsl_dialect,
                            .target = &target,
                            .arena = arena,
                            .code.arena = arena,
                            .program = program},
                      .objects = br_glsl_find_objects(arena, &function)};
    BR_TRY(br_glsl_check_features(&function, &g.objects));
    survey s = {.uses_scalar = BR_NEW(arena, bool, program->scalars.count)};
    br_ir_visit(&function.body, note, &s);
    g.orders_buffers = program->block_kernel || s.has_mutable_load;
    *shader = (br_glsl_shader){.name = function.name,
                               .scalar_count = (int)program->scalars.count,
                               .threads = program->block_kernel ? 0 : function.threads,
                               .has_pointers = program->block_kernel != NULL};
    print_body(&g, &function, &s, shader);
    return BR_OK;
}

br_status br_glsl_print(br_arena *arena, const ir_program *program, int entry,
                        br_glsl_shader **shader) {
    br_glsl_shader made;
    BR_TRY(br_glsl_describe(arena, program, entry, &made));
    return keep(&made, shader);
}
