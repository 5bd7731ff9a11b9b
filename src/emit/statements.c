/* statements.c: entries, control and declarations as text. */
#include "emit/printer.h"

#include "emit/library.h"

enum { MAX_NAME = 40, MAX_INDENT = 24, TABLE_ROW = 8 };

void br_print_line(br_printer *p, const char *format, ...) {
    br_text_printf(&p->code, "%*s", 4 * (int)br_min(p->depth, MAX_INDENT), "");
    va_list args;
    va_start(args, format);
    br_text_vprintf(&p->code, format, args);
    va_end(args);
    br_text_add(&p->code, "\n");
}

/* Only ASCII letters and digits survive, with one underscore for each run of anything else. */
static const char *plain_name(br_printer *p, const char *wish) {
    char *name = BR_NEW(p->arena, char, MAX_NAME + 2);
    size_t length = 0;
    for (; *wish && length < MAX_NAME; wish++) {
        bool is_letter = (*wish >= 'a' && *wish <= 'z') || (*wish >= 'A' && *wish <= 'Z');
        if (is_letter || (length > 0 && *wish >= '0' && *wish <= '9'))
            name[length++] = *wish;
        else if (length > 0 && name[length - 1] != '_')
            name[length++] = '_';
    }
    if (length > 0 && name[length - 1] == '_')
        name[--length] = '\0';
    return length > 0 ? name : "t";
}

const char *br_fresh_name(br_printer *p, const char *wish) {
    const char *name = br_format(p->arena, "%s_%d", plain_name(p, wish ? wish : ""), ++p->serial);
    bool is_reserved = p->dialect->is_reserved && p->dialect->is_reserved(name);
    return is_reserved ? br_format(p->arena, "my_%s", name) : name;
}

void br_print_declaration(br_printer *p, const ir_inst *inst, const char *const *parts) {
    p->names[inst->id] = br_fresh_name(p, inst->name);
    int count = inst->op == IR_SPLAT ? 1 : br_part_count(p, inst);
    const char *exact = p->dialect->exact && ir_is_float(inst->type) ? p->dialect->exact : "";
    for (int part = 0; part < count; part++)
        br_print_line(p, "%s%s %s = %s;", exact, br_type_text(p, inst),
                      br_value_text(p, inst, part), parts[part]);
    BR_PUSH(p->arena, &p->visible, inst);
    br_keep_for_gang(p, inst);
}

/* Copies of a kernel share their tables. One with an entry that has no literal is printed as bits.
 */
static void print_table(br_printer *p, const ir_inst *inst) {
    const ir_array *table = &inst->array;
    size_t number = 0;
    while (number < p->table_data.count && p->table_data.items[number] != table->data)
        number++;
    p->names[inst->id] =
        br_format(p->arena, "%s_table%zu", plain_name(p, inst->name ? inst->name : ""), number);
    if (number < p->table_data.count)
        return;
    BR_PUSH(p->arena, &p->table_data, table->data);
    ir_type type = table->element;
    for (int i = 0; i < table->count; i++)
        if (!br_has_literal(table->element, table->data[i]))
            type = table->element == IR_F32 ? IR_U32 : IR_U64;
    br_text_printf(&p->tables, "\n%s %s %s[%d] __attribute__((aligned(16))) = {", p->dialect->table,
                   br_ir_type_name(type), p->names[inst->id], table->count);
    for (int i = 0; i < table->count; i++)
        br_text_printf(&p->tables, "%s%s,", i % TABLE_ROW ? " " : "\n    ",
                       br_constant_text(p, type, table->data[i]));
    br_text_add(&p->tables, "\n};\n");
}

static void print_list(br_printer *p, const ir_list *list);

void br_print_nested(br_printer *p, const ir_list *list) {
    size_t visible = p->visible.count;
    p->depth++;
    print_list(p, list);
    p->depth--;
    p->visible.count = visible;
}

static void print_branch(br_printer *p, const ir_inst *branch) {
    if (!branch->body.first) {
        br_print_line(p, "if (!%s) {", br_operand_text(p, branch->args[0], 0));
    } else {
        br_print_line(p, "if (%s) {", br_value_text(p, branch->args[0], 0));
        br_print_nested(p, &branch->body);
        if (branch->otherwise.first)
            br_print_line(p, "} else {");
    }
    br_print_nested(p, &branch->otherwise);
    br_print_line(p, "}");
}

static void print_region(br_printer *p, const ir_inst *region) {
    const ir_inst *outer = p->loop;
    if (region->op == IR_LOOP) {
        p->loop = region;
        if (p->dialect->before_loop)
            p->dialect->before_loop(p, region);
    }
    br_print_line(p, region->op == IR_LOOP ? "for (;;) {" : "{");
    br_print_nested(p, &region->body);
    br_print_line(p, "}");
    p->loop = outer;
    if (p->names[region->id])
        br_print_line(p, "%s:;", p->names[region->id]);
}

static void print_break(br_printer *p, const ir_inst *target) {
    if (target == p->loop) {
        br_print_line(p, "break;");
        return;
    }
    if (!p->names[target->id])
        p->names[target->id] = br_fresh_name(p, "after");
    br_print_line(p, "goto %s;", p->names[target->id]);
}

static void print_store(br_printer *p, const ir_inst *store) {
    const ir_inst *memory = store->ref;
    if (memory->op == IR_BUFFER && p->program->buffers.items[memory->slot].may_alias &&
        p->dialect->before_aliased_store)
        br_print_line(p, "%s", p->dialect->before_aliased_store);
    br_print_line(p, "%s = %s;", br_place_text(p, store), br_value_text(p, store->args[1], 0));
}

const char *br_atomic_name(ir_atomic atomic) {
    static const char *const names[] = {
        [IR_ATOMIC_ADD] = "add", [IR_ATOMIC_EXCHANGE] = "exchange", [IR_ATOMIC_MIN] = "min",
        [IR_ATOMIC_MAX] = "max", [IR_ATOMIC_AND] = "and",           [IR_ATOMIC_OR] = "or",
        [IR_ATOMIC_XOR] = "xor", [IR_ATOMIC_INC] = "inc",           [IR_ATOMIC_DEC] = "dec",
        [IR_ATOMIC_CAS] = "cas"};
    return names[atomic];
}

static void print_atomic(br_printer *p, const ir_inst *atomic) {
    const char *call = br_format(
        p->arena, "%s_%s_%s(&%s, %s, %s)", atomic->access.is_exclusive ? "exclusive" : "atomic",
        br_atomic_name(atomic->access.atomic), br_type_text(p, atomic), br_place_text(p, atomic),
        br_value_text(p, atomic->args[1], 0),
        atomic->arg_count > 2 ? br_value_text(p, atomic->args[2], 0) : "0");
    br_print_declaration(p, atomic, &call);
}

static void print_value(br_printer *p, const ir_inst *inst) {
    const char *parts[BR_MAX_PARTS] = {0};
    for (int part = 0; part < br_part_count(p, inst); part++)
        parts[part] = br_expression_text(p, inst, part);
    br_print_declaration(p, inst, parts);
}

static void print_statement(br_printer *p, const ir_inst *inst) {
    if (p->dialect->own_statement && p->dialect->own_statement(p, inst))
        return;
    switch (inst->op) {
    case IR_BUFFER: break;
    case IR_IF: print_branch(p, inst); break;
    case IR_BLOCK:
    case IR_LOOP: print_region(p, inst); break;
    case IR_BREAK: print_break(p, inst->ref); break;
    case IR_STORE: print_store(p, inst); break;
    case IR_PREFETCH: br_print_prefetch(p, inst); break;
    case IR_TRANSPOSE: br_print_transpose(p, inst); break;
    case IR_YIELD:
    case IR_BARRIER: p->dialect->barrier(p, inst); break;
    case IR_FENCE: br_print_line(p, "%s", p->dialect->fences[inst->slot]); break;
    case IR_ATOMIC: print_atomic(p, inst); break;
    case IR_PRINT_ARG: BR_PUSH(p->arena, &p->printed, br_value_text(p, inst->args[0], 0)); break;
    case IR_SHUFFLE:
    case IR_BALLOT:
    case IR_ACTIVE:
    case IR_SYNC_WARP:
    case IR_PRINT:
        p->dialect->effect(p, inst);
        p->printed.count = 0;
        break;
    case IR_SET:
        for (int part = 0; part < br_part_count(p, inst->ref); part++)
            br_print_line(p, "%s = %s;", br_value_text(p, inst->ref, part),
                          br_value_text(p, inst->args[0], part));
        break;
    case IR_ARRAY:
        if (inst->array.space == IR_TABLE) {
            print_table(p, inst);
        } else {
            p->names[inst->id] = br_fresh_name(p, inst->name);
            p->dialect->declare_array(p, inst);
        }
        break;
    default: print_value(p, inst);
    }
}

static void print_list(br_printer *p, const ir_list *list) {
    IR_EACH (inst, list) {
        if (inst->varying && (inst->op == IR_LOAD || inst->op == IR_STORE))
            inst = br_print_vector_access(p, inst);
        else if (!p->uses[inst->id].is_inline)
            print_statement(p, inst);
    }
}

void br_print_slot_loads(br_printer *p) {
    const ir_program *program = p->program;
    for (size_t i = 0; i < program->buffers.count; i++)
        br_print_line(p, "%schar *%s = (char *)buffers[%zu];",
                      program->buffers.items[i].writable ? "" : "const ", p->buffer_names[i], i);
    for (size_t i = 0; i < program->scalars.count; i++) {
        const char *type = br_ir_type_name(program->scalars.items[i].type);
        br_print_line(p, "%s %s = *(const %s *)&scalars[%zu];", type, p->scalar_names[i], type, i);
    }
}

void br_print_statements(br_printer *p, const ir_function *function) {
    const ir_program *program = p->program;
    p->function = function;
    p->serial = 0;
    p->stack_bytes = p->entry_scratch_bytes = 0;
    p->names = BR_NEW(p->arena, const char *, function->id_count);
    p->uses = br_find_uses(p->arena, p->dialect, function);
    p->buffer_names = BR_NEW(p->arena, const char *, program->buffers.count);
    p->scalar_names = BR_NEW(p->arena, const char *, program->scalars.count);
    for (size_t i = 0; i < program->buffers.count; i++)
        p->buffer_names[i] = br_fresh_name(p, program->buffers.items[i].name);
    for (size_t i = 0; i < program->scalars.count; i++)
        p->scalar_names[i] = br_fresh_name(p, program->scalars.items[i].name);

    p->dialect->open_entry(p);
    p->visible.count = 0;
    p->barrier_count = 0;
    if (function->gangs)
        br_open_gangs(p);
    print_list(p, &function->body);
    if (function->gangs)
        br_close_gangs(p);
}

static void print_entry(br_printer *p, const ir_function *function) {
    br_print_statements(p, function);
    p->depth = 0;
    br_print_line(p, "}");
    while (p->macros.count > 0)
        br_print_line(p, "#undef %s", p->macros.items[--p->macros.count]);
    p->scratch_bytes = br_max(p->scratch_bytes, p->entry_scratch_bytes);
}

void br_print_programs(br_printer *p, br_text *out, const ir_program *const *programs,
                       size_t count) {
    p->arena = out->arena;
    p->code = p->tables = (br_text){.arena = out->arena};
    for (size_t i = 0; i < count; i++) {
        p->program = programs[i];
        for (int entry = 0; entry < programs[i]->entry_count; entry++) {
            br_text_add(&p->code, "\n");
            print_entry(p, &programs[i]->entries[entry]);
        }
    }
    br_text_add(&p->tables, br_text_string(&p->code));
    br_add_definitions(out, p->target, br_text_string(&p->tables));
    br_text_add(out, br_text_string(&p->tables));
}
