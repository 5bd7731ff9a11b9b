/* flatten.c: runs through a kernel with the value of every variable in hand. Both sides of a branch
 * are taken, which is safe because operations are total, and selects join them. A path that leaves
 * by a break takes its values along, so on the path that stays a loop's counter is still constant.
 */
#include "plan/split/flattener.h"

#include "base/error.h"
#include "base/text.h"

/* About as many instructions may come of unrolling, and of selecting among an array's elements. */
enum { MOST_STEPS = 300000, MOST_CELLS = 1024 };

/* A loop is taken to have no constant trip count after this many trips in which no test was
 * constant. One such trip is too few, since `i < 8 && !hit` is constant only when it ends the loop.
 */
enum { MOST_IDLE_TRIPS = 256 };

static ir_inst *constant(br_flattener *f, ir_type type, uint64_t bits) {
    return br_ir_fold(&f->folder, &(ir_inst){.op = IR_CONST, .type = type, .bits = bits});
}

static bool is_constant(const ir_inst *value, bool truth) {
    return value->op == IR_CONST && value->bits == truth;
}

static ir_inst *logic(br_flattener *f, ir_op op, ir_inst *x, ir_inst *y) {
    return br_ir_fold(&f->folder, &(ir_inst){op, IR_BOOL, .arg_count = y ? 2 : 1, .args = {x, y}});
}

static ir_inst *choose(br_flattener *f, ir_inst *test, ir_inst *x, ir_inst *y) {
    f->steps_left--;
    return br_ir_fold(&f->folder,
                      &(ir_inst){IR_SELECT, x->type, .arg_count = 3, .args = {test, x, y}});
}

static ir_inst *operand(const br_flattener *f, const ir_inst *inst, int i) {
    return f->notes[inst->args[i]->id].value;
}

/* Storage */

void br_declare_cells(br_flattener *f, const ir_inst *storage, ir_inst *value) {
    br_flat_notes *notes = &f->notes[storage->id];
    if (!notes->cells)
        notes->cells = BR_NEW(f->b.arena, ir_inst *, br_cell_count(storage));
    if (!value)
        value = constant(f, storage->op == IR_VAR ? storage->type : storage->array.element, 0);
    for (int i = 0; i < br_cell_count(storage); i++)
        notes->cells[i] = value;
}

static ir_inst *access_array(br_flattener *f, const ir_inst *inst) {
    ir_inst **cells = f->notes[inst->ref->id].cells, *index = operand(f, inst, 0);
    int first = 0, end = inst->ref->array.count;
    if (index->op == IR_CONST && index->bits < (uint64_t)end)
        end = 1 + (first = (int)index->bits);
    ir_inst *loaded = cells[first];
    for (int i = first; i < end; i++) {
        ir_inst *is_chosen = logic(f, IR_EQ, index, constant(f, index->type, (uint64_t)i));
        if (inst->op == IR_STORE)
            cells[i] = choose(f, is_chosen, operand(f, inst, 1), cells[i]);
        else
            loaded = choose(f, is_chosen, cells[i], loaded);
    }
    return loaded;
}

static ir_inst *compute(br_flattener *f, const ir_inst *inst) {
    ir_inst model = *inst;
    for (int i = 0; i < inst->arg_count; i++)
        model.args[i] = operand(f, inst, i);
    if (inst->op == IR_LOAD) {
        const ir_array *table = &inst->ref->array;
        if (model.args[0]->op == IR_CONST && model.args[0]->bits < (uint64_t)table->count)
            return constant(f, inst->type, table->data[model.args[0]->bits]);
        model.ref = f->notes[inst->ref->id].value;
    }
    /* Or `check` would warn of a zero divisor that the kernel took care to avoid. */
    if ((inst->op == IR_DIV || inst->op == IR_REM) && ir_is_integer(inst->type) &&
        (model.args[1]->op != IR_CONST || model.args[1]->bits == 0))
        model.args[1] = choose(f, f->active, model.args[1], constant(f, inst->type, 1));
    return br_ir_fold(&f->folder, &model);
}

void br_flatten_plain(br_flattener *f, const ir_inst *inst) {
    ir_inst **value = &f->notes[inst->id].value;
    if (inst->op == IR_GET)
        *value = f->notes[inst->ref->id].cells[0];
    else if (inst->op == IR_LOAD && !br_is_table(inst->ref))
        *value = access_array(f, inst);
    else
        *value = br_is_table(inst) ? br_ir_emit(&f->b, inst) : compute(f, inst);
}

/* Paths */

typedef struct search {
    br_flattener *f;
    const ir_inst *region;
} search;

static void note_written(ir_inst *inst, void *data) {
    br_flattener *f = ((search *)data)->f;
    const ir_inst *region = ((search *)data)->region;
    if ((inst->op != IR_SET && inst->op != IR_STORE) || inst->ref->id > region->id)
        return;
    br_flat_notes *storage = &f->notes[inst->ref->id];
    for (int i = 0; storage->stamp != f->stamp && i < br_cell_count(inst->ref); i++)
        BR_PUSH(f->b.arena, &f->notes[region->id].written, &storage->cells[i]);
    storage->stamp = f->stamp;
}

static void enter(br_flattener *f, const ir_inst *region) {
    br_flat_notes *notes = &f->notes[region->id];
    notes->breaks.taken = NULL;
    if (notes->knows_written)
        return;
    notes->knows_written = true;
    f->stamp++;
    br_ir_visit(&region->body, note_written, &(search){f, region});
    br_ir_visit(&region->otherwise, note_written, &(search){f, region});
}

/* Adds the path at hand, which runs if `taken`. Of those that meet, `test` holds on it alone. */
static void arrive(br_flattener *f, const ir_inst *region, br_meeting *meeting, ir_inst *taken,
                   ir_inst *test) {
    const br_cells_list *written = &f->notes[region->id].written;
    if (is_constant(taken, false))
        return;
    f->steps_left -= (int64_t)written->count / 8;
    if (!meeting->taken)
        meeting->values = BR_NEW(f->b.arena, ir_inst *, written->count);
    for (size_t i = 0; i < written->count; i++) {
        ir_inst *value = *written->items[i], **met = &meeting->values[i];
        *met = meeting->taken && value != *met ? choose(f, test, value, *met) : value;
    }
    meeting->taken = meeting->taken ? logic(f, IR_OR, meeting->taken, taken) : taken;
}

static void go_on_from(br_flattener *f, const ir_inst *region, const br_meeting *meeting) {
    const br_cells_list *written = &f->notes[region->id].written;
    f->active = meeting->taken ? meeting->taken : constant(f, IR_BOOL, false);
    for (size_t i = 0; i < written->count && meeting->taken; i++)
        *written->items[i] = meeting->values[i];
}

void br_depart_if(br_flattener *f, const ir_inst *region, ir_inst *test) {
    ir_inst *taken = logic(f, IR_AND, f->active, test);
    arrive(f, region, &f->notes[region->id].breaks, taken, taken);
    f->active = logic(f, IR_AND, f->active, logic(f, IR_NOT, test, NULL));
    f->furthest_break = (int)br_min(f->furthest_break, region->id);
}

static br_status flatten_list(br_flattener *f, const ir_list *list);

static br_status flatten_branch(br_flattener *f, const ir_inst *branch) {
    ir_inst *test = operand(f, branch, 0), *active = f->active;
    if (test->op == IR_CONST) {
        f->settled_tests++;
        return flatten_list(f, test->bits ? &branch->body : &branch->otherwise);
    }
    br_meeting before = {0}, after = {0};
    arrive(f, branch, &before, active, active);
    f->active = logic(f, IR_AND, active, test);
    BR_TRY(flatten_list(f, &branch->body));
    arrive(f, branch, &after, f->active, test);
    go_on_from(f, branch, &before);
    test = logic(f, IR_NOT, test, NULL);
    f->active = logic(f, IR_AND, active, test);
    BR_TRY(flatten_list(f, &branch->otherwise));
    arrive(f, branch, &after, f->active, test);
    go_on_from(f, branch, &after);
    return BR_OK;
}

static br_status refuse(const br_flattener *f, const ir_inst *inst, const br_limits *needs,
                        const char *why) {
    const char *what = inst->op == IR_ARRAY  ? "the code that uses this local array"
                       : inst->op == IR_LOOP ? "this loop"
                                             : "this write";
    br_refuse_needs(needs, &f->job->limits,
                    inst->location.file ? inst->location : f->job->kernel->source->location, what);
    return BR_FAIL(BR_ERROR_LIMIT, "%s; it cannot be cut%s", br_error_message(), why);
}

static br_status unroll(br_flattener *f, const ir_inst *loop, const br_limits *needs) {
    int outer = f->unrolling;
    f->unrolling = loop->id;
    for (int idle_trips = 0;;) {
        int tests = f->settled_tests;
        BR_TRY(flatten_list(f, &loop->body));
        if (is_constant(f->active, false))
            break;
        idle_trips = tests == f->settled_tests ? idle_trips + 1 : 0;
        if (idle_trips > MOST_IDLE_TRIPS || f->steps_left < 0)
            return refuse(f, loop, needs, ", since its trip count is not a small constant");
    }
    f->unrolling = outer;
    return BR_OK;
}

static br_status flatten_region(br_flattener *f, const ir_inst *region) {
    br_limits needs;
    if (region->op == IR_LOOP && br_keep_as_parts(f, region, region, &needs))
        return BR_OK;
    ir_inst *active = f->active;
    int furthest = f->furthest_break;
    f->furthest_break = region->id;
    enter(f, region);
    if (region->op == IR_IF) {
        BR_TRY(flatten_branch(f, region));
    } else {
        BR_TRY(region->op == IR_LOOP ? unroll(f, region, &needs) : flatten_list(f, &region->body));
        br_meeting *meeting = &f->notes[region->id].breaks;
        arrive(f, region, meeting, f->active, f->active);
        go_on_from(f, region, meeting);
    }
    if (f->furthest_break == region->id) /* all that came in has come out here */
        f->active = active;
    f->furthest_break = (int)br_min(furthest, f->furthest_break);
    return BR_OK;
}

/* The last instruction of the list that must stay with `first`: the rest of a scatter or a push, or
 * the last use of an array. A LOCATE's scatters cannot be parted from it either. */
static const ir_inst *last_of_part(const br_flattener *f, const ir_inst *first) {
    const ir_inst *last = first;
    for (int end = first->id;; last = last->next) {
        if ((last->op == IR_ARRAY && !br_is_table(last)) || last->op == IR_LOCATE)
            end = (int)br_max(end, f->notes[last->id].last_use);
        bool goes_on = last->next && last->next->op == last->op &&
                       (last->op == IR_SCATTER || last->op == IR_PUSH) &&
                       last->next->field.param == last->field.param;
        if (!last->next || (f->notes[last->id].end >= end && !goes_on))
            return last;
    }
}

/* Moves `inst` on to the last instruction that it has dealt with. */
static br_status flatten_storage_or_write(br_flattener *f, const ir_inst **inst) {
    br_limits needs;
    const ir_inst *first = *inst, *last = last_of_part(f, first);
    if (br_keep_as_parts(f, first, last, &needs)) {
        *inst = last;
        return BR_OK;
    }
    if (first->op != IR_ARRAY)
        return refuse(f, first, &needs, "");
    if (first->array.count > MOST_CELLS)
        return refuse(f, first, &needs,
                      br_format(f->b.arena, ", since it has over %d elements", MOST_CELLS));
    br_declare_cells(f, first, NULL);
    return BR_OK;
}

static br_status flatten_list(br_flattener *f, const ir_list *list) {
    for (const ir_inst *inst = list->first; inst && !is_constant(f->active, false);
         inst = inst->next) {
        if (--f->steps_left < -MOST_STEPS)
            return BR_FAIL(BR_ERROR_LIMIT,
                           "the kernel exceeds the limits, and is too large to cut");
        if (ir_is_region(inst))
            BR_TRY(flatten_region(f, inst));
        else if (inst->op == IR_SCATTER || inst->op == IR_PUSH ||
                 (inst->op == IR_ARRAY && !br_is_table(inst)))
            BR_TRY(flatten_storage_or_write(f, &inst));
        else if (inst->op == IR_BREAK)
            br_depart_if(f, inst->ref, constant(f, IR_BOOL, true));
        else if (inst->op == IR_VAR)
            br_declare_cells(f, inst, operand(f, inst, 0));
        else if (inst->op == IR_SET)
            f->notes[inst->ref->id].cells[0] = operand(f, inst, 0);
        else if (inst->op == IR_STORE)
            access_array(f, inst);
        else if (inst->op != IR_RESULT)
            br_flatten_plain(f, inst);
    }
    return BR_OK;
}

/* Returns the last id in the list, or `last` if it is empty. Results count as coming last. */
static int note_uses(br_flat_notes *notes, const ir_list *list, int last) {
    IR_EACH (inst, list) {
        for (int i = 0; i < inst->arg_count; i++) {
            int *use = &notes[inst->args[i]->id].last_use;
            *use = (int)br_max(*use, inst->op == IR_RESULT ? INT32_MAX : inst->id);
        }
        if (inst->ref)
            notes[inst->ref->id].last_use = inst->id;
        last = note_uses(notes, &inst->otherwise, note_uses(notes, &inst->body, inst->id));
        notes[inst->id].end = last;
    }
    return last;
}

br_status br_flatten_kernel(br_arena *arena, const br_split_job *job, br_flat *flat) {
    const ir_function *source = &job->kernel->simplified.function;
    *flat = (br_flat){0};
    br_flattener f = {.job = job,
                      .flat = flat,
                      .b = br_ir_builder(arena, &flat->function),
                      .notes = BR_NEW(arena, br_flat_notes, source->id_count),
                      .unrolling = BR_NONE,
                      .steps_left = MOST_STEPS + source->id_count};
    f.folder = br_ir_folder(&f.b, (int)br_max(source->id_count, 1 << 14));
    f.active = constant(&f, IR_BOOL, true);
    note_uses(f.notes, &source->body, 0);
    BR_TRY(flatten_list(&f, &source->body));
    IR_EACH (inst, &source->body) {
        if (inst->op == IR_RESULT)
            br_ir_emit(&f.b, inst)->args[0] = operand(&f, inst, 0);
    }
    return BR_OK;
}
