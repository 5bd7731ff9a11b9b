#include "device/check/code.h"

#include "base/error.h"
#include "ir/eval.h"

enum { NO_STEP = -1 };

/* What an instruction has become. */
typedef union meaning {
    int reg;
    const br_region *region;
    int last_break; /* of an open BLOCK or LOOP; each break's target is the one before, for now */
} meaning;

typedef struct translator {
    br_arena *arena;
    const ir_program *program;
    bool has_fma;
    br_code *code;
    meaning *meanings; /* by id */
    const char *file, *file_copy;
    BR_LIST(br_print_argument) printed; /* for the next PRINT */
    const ir_inst *unsupported;
} translator;

static void translate_list(translator *t, const ir_list *list);

static const char *copy_name(translator *t, const char *name) {
    return name ? br_arena_string(t->arena, name, strlen(name)) : "(unnamed)";
}

static ir_location copy_location(translator *t, ir_location location) {
    if (location.file != t->file) {
        t->file = location.file;
        t->file_copy = location.file ? copy_name(t, location.file) : NULL;
    }
    return (ir_location){t->file_copy, location.line};
}

static bool is_double_width(ir_type type) {
    return type == IR_WORDS4 || type == IR_PTR;
}

static int define(translator *t, const ir_inst *inst) {
    t->meanings[inst->id].reg = t->code->register_count;
    t->code->register_count += 1 + is_double_width(inst->type);
    return t->meanings[inst->id].reg;
}

static int register_of(const translator *t, const ir_inst *inst) {
    return t->meanings[inst->id].reg;
}

/* The step that most instructions become. It gives the instruction its registers. */
static br_step step_for(translator *t, br_step_kind kind, const ir_inst *inst) {
    br_step step = {.kind = kind,
                    .op = inst->op,
                    .type = inst->type,
                    .operand_type = inst->arg_count > 0 ? inst->args[0]->type : IR_VOID,
                    .id = inst->id,
                    .location = copy_location(t, inst->location)};
    for (int i = 0; i < inst->arg_count; i++)
        step.args[i] = register_of(t, inst->args[i]);
    if (inst->type != IR_VOID)
        step.result = define(t, inst);
    return step;
}

static int next_index(const translator *t) {
    return (int)t->code->steps.count;
}

static int add(translator *t, br_step step) {
    BR_PUSH(t->arena, &t->code->steps, step);
    return next_index(t) - 1;
}

static int add_jump(translator *t, int target) {
    return add(t, (br_step){.kind = BR_STEP_JUMP, .target = target});
}

/* Points a chain of jumps at the next step. */
static void land(translator *t, int jump) {
    while (jump != NO_STEP) {
        br_step *step = &t->code->steps.items[jump];
        jump = step->target;
        step->target = next_index(t);
    }
}

static void add_move(translator *t, ir_type type, int to, int from) {
    for (int i = 0; i <= is_double_width(type); i++)
        add(t, (br_step){.kind = BR_STEP_MOVE, .result = to + i, .args = {from + i}});
}

static void translate_select(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, BR_STEP_SELECT, inst);
    add(t, step);
    if (is_double_width(inst->type)) {
        step.result++, step.args[1]++, step.args[2]++;
        add(t, step);
    }
}

static void translate_pack(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, BR_STEP_PACK, inst);
    add(t, step);
    if (inst->type == IR_WORDS4) {
        step.result++, step.args[0] = step.args[2], step.args[1] = step.args[3];
        add(t, step);
    }
}

static void translate_unpack(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, BR_STEP_UNPACK, inst);
    step.args[0] += inst->slot / 2;
    step.slot = inst->slot % 2;
    add(t, step);
}

static char *pack_table(translator *t, const ir_array *array) {
    int size = br_ir_type_size(array->element);
    char *table = br_arena_alloc(t->arena, (size_t)array->count + 1, (size_t)size);
    for (int64_t i = 0; i < array->count; i++)
        br_ir_write_scalar(array->element, table + i * size, array->data[i]);
    return table;
}

static br_region *add_region(translator *t, const ir_inst *inst, const char *name) {
    br_region *region = BR_NEW(t->arena, br_region, 1);
    *region = (br_region){.name = copy_name(t, name),
                          .location = copy_location(t, inst->location),
                          .object = BR_FIRST_REGION + (int)t->code->regions.count};
    BR_PUSH(t->arena, &t->code->regions, region);
    t->meanings[inst->id].region = region;
    return region;
}

static void place(br_region *region, int64_t *extent) {
    region->start = *extent;
    *extent += br_round_up(region->size + 1, BR_ARRAY_GAP);
}

static void translate_array(translator *t, const ir_inst *inst) {
    br_region *region = add_region(t, inst, inst->name);
    region->space = inst->array.space;
    region->is_unwritten = inst->array.is_unwritten;
    region->size = (int64_t)inst->array.count * br_ir_type_size(inst->array.element);
    if (region->space == IR_TABLE) {
        region->table = pack_table(t, &inst->array);
    } else if (region->space == IR_SHARED) {
        place(region, &t->code->shared_extent);
        t->code->shared_bytes += br_round_up(region->size, sizeof(uint64_t));
    } else if (region->space == IR_PRIVATE) {
        place(region, &t->code->local_extent);
        add(t, (br_step){.kind = BR_STEP_CLEAR, .region = region});
    }
}

static void translate_buffer(translator *t, const ir_inst *inst) {
    br_region *region = add_region(t, inst, t->program->buffers.items[inst->slot].name);
    region->is_buffer = true;
    region->slot = inst->slot;
}

static void translate_access(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, inst->op == IR_OFFSET ? BR_STEP_OFFSET : BR_STEP_ACCESS, inst);
    step.access = inst->access;
    /* Register 0 holds 0, and lets the parts of `*p` be seen to share their index. */
    if (inst->op != IR_OFFSET && inst->args[0]->op == IR_CONST && inst->args[0]->bits == 0)
        step.args[0] = 0;
    if (inst->op == IR_OFFSET)
        step.operand_type = inst->args[1]->type;
    else if (inst->ref->type == IR_PTR)
        step.pointer = register_of(t, inst->ref);
    else
        step.region = t->meanings[inst->ref->id].region;
    add(t, step);
}

static void translate_bitcast(translator *t, const ir_inst *inst) {
    if (inst->type == IR_PTR && inst->args[0]->type != IR_PTR)
        add(t, step_for(t, BR_STEP_POINTER, inst));
    else
        add_move(t, inst->type, define(t, inst), register_of(t, inst->args[0]));
}

static void translate_with_slot(translator *t, br_step_kind kind, const ir_inst *inst) {
    br_step step = step_for(t, kind, inst);
    step.slot = inst->slot;
    if (kind == BR_STEP_BARRIER || kind == BR_STEP_EXCHANGE)
        step.meeting = t->code->meeting_count++;
    add(t, step);
}

static void mark_strings(const char *format, br_print_argument *arguments, size_t count) {
    size_t next = 0;
    for (const char *at = format; (at = strchr(at, '%')) && at[1]; at++) {
        for (at++; at[1] && strchr("-+ #0123456789.hlLjzt", *at);)
            at++;
        if (*at == 's' && next < count)
            arguments[next].is_string = true;
        next += *at != '%';
    }
}

static void translate_print(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, BR_STEP_PRINT, inst);
    step.format = copy_name(t, inst->format);
    step.printed = t->printed.items;
    step.printed_count = (int)t->printed.count;
    mark_strings(step.format, t->printed.items, t->printed.count);
    memset(&t->printed, 0, sizeof t->printed);
    add(t, step);
}

static void translate_stream_access(translator *t, const ir_inst *inst) {
    br_step step = step_for(t, BR_STEP_STREAM, inst);
    step.field = inst->field;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        step.index_types[axis] = axis < inst->arg_count ? inst->args[axis]->type : IR_VOID;
    add(t, step);
}

static void translate_if(translator *t, const ir_inst *inst) {
    br_step test = step_for(t, BR_STEP_JUMP_UNLESS, inst);
    test.target = NO_STEP;
    int skip = add(t, test);
    translate_list(t, &inst->body);
    if (inst->otherwise.first) {
        int leave = add_jump(t, NO_STEP);
        land(t, skip);
        translate_list(t, &inst->otherwise);
        skip = leave;
    }
    land(t, skip);
}

static void translate_block(translator *t, const ir_inst *inst) {
    int top = next_index(t);
    t->meanings[inst->id].last_break = NO_STEP;
    translate_list(t, &inst->body);
    if (inst->op == IR_LOOP)
        add_jump(t, top);
    land(t, t->meanings[inst->id].last_break);
}

static void translate_break(translator *t, const ir_inst *inst) {
    int *last = &t->meanings[inst->ref->id].last_break;
    *last = add_jump(t, *last);
}

static void translate_terminal(translator *t, const ir_inst *inst) {
    br_terminal terminal = {.op = inst->op, .bits = inst->bits}; /* `slot` and `field` too */
    terminal.reg = inst->op == IR_RESULT ? register_of(t, inst->args[0]) : define(t, inst);
    if (inst->op == IR_ADDRESS)
        terminal.slot = t->meanings[inst->ref->id].region->object;
    if (inst->op == IR_RESULT)
        BR_PUSH(t->arena, &t->code->results, terminal);
    else if (inst->op == IR_CONST)
        BR_PUSH(t->arena, &t->code->constants, terminal);
    else
        BR_PUSH(t->arena, &t->code->inputs, terminal);
    if (inst->op == IR_CONST && inst->type == IR_PTR && inst->bits != 0)
        BR_PUSH(t->arena, &t->code->constants,
                (br_terminal){IR_CONST, terminal.reg + 1, .bits = BR_UNKNOWN_OBJECT});
}

static br_step_kind arithmetic_kind(const translator *t, const ir_inst *inst) {
    if (inst->op == IR_MULADD && !t->has_fma)
        return BR_STEP_UNFUSED_MULADD;
    bool divides = inst->op == IR_DIV || inst->op == IR_REM;
    return divides && ir_is_integer(inst->type) ? BR_STEP_DIVIDE : BR_STEP_EVAL;
}

static void translate(translator *t, const ir_inst *inst) {
    switch (inst->op) {
    case IR_CONST:
    case IR_RESULT: translate_terminal(t, inst); break;
    case IR_BITCAST: translate_bitcast(t, inst); break;
    case IR_VAR: add_move(t, inst->type, define(t, inst), register_of(t, inst->args[0])); break;
    case IR_GET: add_move(t, inst->type, define(t, inst), register_of(t, inst->ref)); break;
    case IR_SET:
        add_move(t, inst->ref->type, register_of(t, inst->ref), register_of(t, inst->args[0]));
        break;
    case IR_CONVERT: add(t, step_for(t, BR_STEP_CONVERT, inst)); break;
    case IR_SELECT: translate_select(t, inst); break;
    case IR_PACK: translate_pack(t, inst); break;
    case IR_UNPACK: translate_unpack(t, inst); break;
    case IR_ARRAY: translate_array(t, inst); break;
    case IR_BUFFER: translate_buffer(t, inst); break;
    case IR_OFFSET:
    case IR_ATOMIC:
    case IR_LOAD:
    case IR_STORE: translate_access(t, inst); break;
    case IR_GATHER:
    case IR_LOCATE:
    case IR_SCATTER:
    case IR_PUSH: translate_stream_access(t, inst); break;
    case IR_PREFETCH:
    case IR_YIELD: break; /* a warp that repeats itself gives way unasked */
    case IR_IF: translate_if(t, inst); break;
    case IR_BLOCK:
    case IR_LOOP: translate_block(t, inst); break;
    case IR_BREAK: translate_break(t, inst); break;
    case IR_BARRIER: translate_with_slot(t, BR_STEP_BARRIER, inst); break;
    case IR_SHUFFLE:
    case IR_BALLOT:
    case IR_SYNC_WARP: translate_with_slot(t, BR_STEP_EXCHANGE, inst); break;
    case IR_ACTIVE: translate_with_slot(t, BR_STEP_ACTIVE, inst); break;
    case IR_FENCE: translate_with_slot(t, BR_STEP_FENCE, inst); break;
    case IR_PRINT_ARG:
        BR_PUSH(t->arena, &t->printed, (br_print_argument){.reg = register_of(t, inst->args[0])});
        break;
    case IR_PRINT: translate_print(t, inst); break;
    default:
        if (br_ir_ops[inst->op].kind <= IR_CLASS_COMPARE)
            add(t, step_for(t, arithmetic_kind(t, inst), inst));
        else if (br_ir_ops[inst->op].kind == IR_CLASS_FIXED)
            translate_terminal(t, inst);
        else
            t->unsupported = inst;
    }
}

static void translate_list(translator *t, const ir_list *list) {
    IR_EACH (inst, list) {
        if (inst->varying)
            t->unsupported = inst;
        if (t->unsupported)
            return;
        translate(t, inst);
    }
}

br_status br_code_translate(br_arena *arena, const ir_function *function, const ir_program *program,
                            bool has_fma, br_code *code) {
    translator t = {.arena = arena, .program = program, .has_fma = has_fma, .code = code};
    t.meanings = BR_NEW(arena, meaning, function->id_count);
    *code = (br_code){.register_count = 1, .threads = function->threads};
    code->name = copy_name(&t, function->name);
    translate_list(&t, &function->body);
    add(&t, (br_step){.kind = BR_STEP_END});
    if (t.unsupported)
        return BR_FAIL(BR_ERROR_INTERNAL, "internal error in '%s': check cannot run %%%d (%s)",
                       code->name, t.unsupported->id, br_ir_ops[t.unsupported->op].name);
    br_code_annotate(arena, code);
    return BR_OK;
}
