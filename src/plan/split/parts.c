/* parts.c: instructions that stay together, as a function of flat values. They are copied whole,
 * with all that they change as results, and then sliced until each slice fits a pass. */
#include "plan/split/flattener.h"

/* Something that the instructions leave behind. */
typedef struct yield {
    ir_inst *storage; /* in the part */
    int index;
    ir_inst **place;       /* where its flat value goes; or NULL, and */
    const ir_inst *region; /* it says whether a break left for the end of this */
} yield;

typedef struct copier {
    br_flattener *f;
    br_flat_part whole;
    ir_builder prologue, b;
    ir_list code;
    int first, end;                    /* the ids that are copied */
    ir_inst *escape;                   /* the block around the copy */
    BR_LIST(const ir_inst *) borrowed; /* storage that is declared outside the copy */
    BR_LIST(yield) yields;
    bool has_effect[IR_MAX_PARAMS];
} copier;

/* A LOCATE is repeated, since its scatters must see it. */
static ir_inst *import(copier *c, ir_inst *value) {
    ir_inst model = *value;
    if (value->op == IR_CONST || value->op == IR_LOCATE || br_is_table(value)) {
        for (int i = 0; i < value->arg_count; i++)
            model.args[i] = import(c, value->args[i]);
        return br_ir_emit(&c->prologue, &model);
    }
    BR_PUSH(c->b.arena, &c->whole.operands, value);
    return br_ir_leaf(&c->prologue, IR_ARGUMENT, value->type, (int)c->whole.operands.count - 1);
}

static ir_inst *add_yield(copier *c, ir_type type, ir_inst **place, const ir_inst *region) {
    ir_inst *var = br_ir_var(&c->prologue, NULL, br_ir_bits(&c->prologue, type, 0));
    BR_PUSH(c->b.arena, &c->yields, (yield){var, 0, place, region});
    return var;
}

static ir_inst *borrow(copier *c, const ir_inst *storage) {
    ir_builder *b = &c->prologue;
    ir_inst *const *cells = c->f->notes[storage->id].cells;
    BR_PUSH(b->arena, &c->borrowed, storage);
    if (storage->op == IR_VAR)
        return br_ir_var(b, storage->name, import(c, cells[0]));
    ir_inst *array = br_ir_emit(b, storage);
    array->array.is_unwritten = false;
    for (int i = 0; i < storage->array.count; i++)
        if (cells[i]->op != IR_CONST || cells[i]->bits != 0)
            br_ir_array_set(b, array, br_ir_int(b, IR_I32, i), import(c, cells[i]));
    return array;
}

static ir_inst *set_copy(copier *c, const ir_inst *inst, ir_inst *copy) {
    br_flat_notes *notes = &c->f->notes[inst->id];
    notes->stamp = c->f->stamp;
    notes->is_changed = false;
    return notes->copy = copy;
}

static ir_inst *copy_of(copier *c, const ir_inst *inst) {
    const br_flat_notes *notes = &c->f->notes[inst->id];
    if (notes->stamp == c->f->stamp)
        return notes->copy;
    if (ir_is_region(inst))
        return set_copy(c, inst, add_yield(c, IR_BOOL, NULL, inst));
    bool has_cells = inst->op == IR_VAR || (inst->op == IR_ARRAY && !br_is_table(inst));
    return set_copy(c, inst, has_cells ? borrow(c, inst) : import(c, notes->value));
}

static void copy(copier *c, const ir_inst *inst) {
    ir_inst model = *inst;
    c->f->steps_left--;
    for (int i = 0; i < inst->arg_count; i++)
        model.args[i] = copy_of(c, inst->args[i]);
    if (inst->ref)
        model.ref = copy_of(c, inst->ref);
    if (inst->ref && inst->op == IR_BREAK && inst->ref->id < c->first) {
        br_ir_set(&c->b, model.ref, br_ir_int(&c->b, IR_BOOL, true));
        model.ref = c->escape;
    }
    if (inst->ref && (inst->op == IR_SET || inst->op == IR_STORE))
        c->f->notes[inst->ref->id].is_changed = true;
    if (inst->op == IR_SCATTER || inst->op == IR_PUSH)
        c->has_effect[inst->field.param] = true;
    c->f->notes[inst->id].value = NULL;
    if (!ir_is_region(inst)) {
        set_copy(c, inst, br_ir_emit(&c->b, &model));
        return;
    }
    ir_inst *region = set_copy(c, inst, br_ir_open_like(&c->b, &model));
    IR_EACH (inner, &inst->body)
        copy(c, inner);
    if (inst->op == IR_IF)
        br_ir_else(&c->b, region);
    IR_EACH (inner, &inst->otherwise)
        copy(c, inner);
    br_ir_end(&c->b);
}

/* Whether the instruction owes nothing to the part, and can be flat. */
static bool is_independent(const copier *c, const ir_inst *inst) {
    const br_flat_notes *notes = c->f->notes;
    if (inst->op == IR_GET)
        return notes[inst->ref->id].stamp != c->f->stamp || !notes[inst->ref->id].is_changed;
    for (int i = 0; i < inst->arg_count; i++)
        if (!notes[inst->args[i]->id].value)
            return false;
    return ir_is_pure(inst->op) || br_is_table(inst->ref ? inst->ref : inst);
}

/* What is declared at the top of the copy may be used after it. */
static void copy_outermost(copier *c, const ir_inst *inst) {
    br_flat_notes *notes = &c->f->notes[inst->id];
    if (inst->op == IR_VAR) {
        ir_inst *first = c->f->notes[inst->args[0]->id].value;
        br_declare_cells(c->f, inst, first);
        if (!first) {
            br_ir_set(&c->b, copy_of(c, inst), copy_of(c, inst->args[0]));
            notes->is_changed = true;
        }
    } else if (is_independent(c, inst)) {
        br_flatten_plain(c->f, inst);
    } else if (inst->op != IR_RESULT) {
        copy(c, inst);
        if (notes->last_use > c->end)
            br_ir_set(&c->b, add_yield(c, inst->type, &notes->value, NULL), notes->copy);
    }
}

static void add_results(copier *c) {
    ir_builder *b = &c->b;
    for (size_t i = 0; i < c->borrowed.count; i++) {
        const ir_inst *storage = c->borrowed.items[i];
        br_flat_notes *notes = &c->f->notes[storage->id];
        if (notes->is_changed && (notes->last_use > c->end || storage->id < c->f->unrolling))
            for (int cell = 0; cell < br_cell_count(storage); cell++)
                BR_PUSH(b->arena, &c->yields, (yield){notes->copy, cell, &notes->cells[cell]});
    }
    for (size_t i = 0; i < c->yields.count; i++) {
        const yield *y = &c->yields.items[i];
        ir_inst *value = y->storage->op == IR_VAR
                             ? br_ir_get(b, y->storage)
                             : br_ir_array_get(b, y->storage, br_ir_int(b, IR_I32, y->index));
        br_ir_emit(b,
                   &(ir_inst){IR_RESULT, .arg_count = 1, .args = {value}, .field.scalar = (int)i});
    }
}

static void copy_whole(copier *c, const ir_inst *first, const ir_inst *last) {
    c->f->stamp++;
    c->prologue = c->b = br_ir_builder(c->f->b.arena, &c->whole.function);
    c->b.list = &c->code;
    c->escape = br_ir_block(&c->b);
    if (c->f->active->op != IR_CONST)
        br_ir_if(&c->b, import(c, c->f->active));
    for (const ir_inst *inst = first; inst != last->next; inst = inst->next)
        copy_outermost(c, inst);
    while (c->b.open.count > 0)
        br_ir_end(&c->b);
    add_results(c);
    for (ir_inst *inst = c->code.first, *next; inst; inst = next) {
        next = inst->next;
        br_ir_append(&c->whole.function.body, inst);
    }
}

/* Slices */

/* The yields from `first` to before `end`, or one effect. */
typedef struct slice {
    int first, end;
    br_flat_part part;
    const br_flat_part *whole;
} slice;

static ir_inst *bind_wanted(ir_builder *b, const ir_inst *inst, void *data) {
    const slice *s = data;
    bool is_wanted = inst->op == IR_RESULT
                         ? inst->field.scalar >= s->first && inst->field.scalar < s->end
                         : (inst->op != IR_SCATTER && inst->op != IR_PUSH) ||
                               inst->field.param == s->part.effect;
    return is_wanted ? br_ir_emit(b, inst) : NULL;
}

static void note_operand(ir_inst *inst, void *data) {
    slice *s = data;
    if (inst->op == IR_ARGUMENT)
        s->part.operands.items[inst->slot] = s->whole->operands.items[inst->slot];
}

static slice cut_slice(const copier *c, int first, int end, int effect) {
    br_arena *arena = c->b.arena;
    slice s = {first, end, c->whole, &c->whole};
    s.part.effect = effect;
    s.part.function = (ir_function){0};
    ir_builder b = br_ir_builder(arena, &s.part.function);
    br_ir_rewrite(&b, &c->whole.function, bind_wanted, &s);
    br_ir_sweep(arena, &s.part.function);
    s.part.operands.items = BR_NEW(arena, ir_inst *, s.part.operands.count);
    br_ir_visit(&s.part.function.body, note_operand, &s);
    const ir_kernel *source = c->f->job->kernel->source;
    s.part.summary =
        br_ir_summarise(arena, &(ir_kernel){.params = source->params, .function = s.part.function});
    s.part.demand = br_ir_demand(arena, &s.part.function);
    c->f->steps_left -= s.part.function.id_count / 4;
    return s;
}

static bool any_reads_stream(const br_flattener *f, ir_inst *const *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] && f->reads_stream.items[values[i]->id])
            return true;
    return false;
}

/* A value that depends on no stream can be computed anywhere, without an input. */
static void find_stream_readers(br_flattener *f) {
    for (const ir_inst *inst = f->last_asked ? f->last_asked->next : f->flat->function.body.first;
         inst; inst = inst->next) {
        bool reads = any_reads_stream(f, inst->args, (size_t)inst->arg_count) ||
                     inst->op == IR_GATHER || inst->op == IR_PREVIOUS ||
                     (inst->op == IR_PARAM &&
                      f->job->kernel->source->params[inst->field.param].kind == IR_PARAM_INPUT);
        if (inst->op == IR_GET) {
            const br_flat_part *part = &f->flat->parts.items[inst->ref->slot];
            reads = part->summary.gathers > 0 ||
                    any_reads_stream(f, part->operands.items, part->operands.count);
        }
        BR_PUSH(f->b.arena, &f->reads_stream, reads);
        f->last_asked = inst;
    }
}

/* Its operands can be brought together in one stream first. */
static bool fits(br_flattener *f, const br_flat_part *part, br_limits *needs) {
    const br_split_job *job = f->job;
    find_stream_readers(f);
    int inputs = any_reads_stream(f, part->operands.items, part->operands.count);
    *needs = (br_limits){inputs, 1, part->demand.instructions, part->demand.registers,
                         inputs + (part->effect == BR_NONE ? 1 : job->buffers[part->effect])};
    for (int param = 0; param < job->kernel->source->param_count; param++) {
        if (ir_gathers_from(&part->summary, param)) {
            needs->inputs++;
            needs->buffers += job->buffers[param];
        }
    }
    return br_is_within(needs, &job->limits);
}

typedef BR_LIST(slice) slices;

static bool slice_yields(const copier *c, int first, int end, slices *made, br_limits *needs) {
    slice all = cut_slice(c, first, end, BR_NONE);
    if (fits(c->f, &all.part, needs)) {
        BR_PUSH(c->b.arena, made, all);
        return true;
    }
    int middle = (first + end) / 2;
    return middle > first && slice_yields(c, first, middle, made, needs) &&
           slice_yields(c, middle, end, made, needs);
}

static bool slice_all(const copier *c, slices *made, br_limits *needs) {
    for (int param = 0; param < c->f->job->kernel->source->param_count; param++) {
        if (!c->has_effect[param])
            continue;
        BR_PUSH(c->b.arena, made, cut_slice(c, 0, 0, param));
        if (!fits(c->f, &made->items[made->count - 1].part, needs))
            return false;
    }
    return c->yields.count == 0 || slice_yields(c, 0, (int)c->yields.count, made, needs);
}

bool br_keep_as_parts(br_flattener *f, const ir_inst *first, const ir_inst *last,
                      br_limits *needs) {
    copier c = {f, .whole.location = first->location, .first = first->id,
                .end = f->notes[last->id].end};
    slices made = {0};
    copy_whole(&c, first, last);
    if (!slice_all(&c, &made, needs))
        return false;
    ir_inst **values = BR_NEW(f->b.arena, ir_inst *, c.yields.count);
    for (const slice *s = made.items; s < made.items + made.count; s++) {
        ir_inst *marker = br_ir_leaf(&f->b, IR_BLOCK, IR_VOID, (int)f->flat->parts.count);
        BR_PUSH(f->b.arena, &f->flat->parts, s->part);
        for (int i = s->first; i < s->end; i++) {
            const yield *y = &c.yields.items[i];
            ir_type type = y->storage->op == IR_VAR ? y->storage->type : y->storage->array.element;
            values[i] = br_ir_emit(&f->b, &(ir_inst){IR_GET, type, .ref = marker, .slot = i,
                                                     .name = y->storage->name});
            if (y->place)
                *y->place = values[i];
        }
    }
    for (size_t i = 0; i < c.yields.count; i++)
        if (c.yields.items[i].region)
            br_depart_if(f, c.yields.items[i].region, values[i]);
    return true;
}
