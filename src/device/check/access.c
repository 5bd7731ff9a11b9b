/* access.c: every load, store and atomic of a launch passes through here, lane by lane. */
#include "device/check/run.h"
#include "device/output.h"

#include <inttypes.h>

enum { MAX_ACCESS_BYTES = 16 };

/* Reports */

static const char *noun_for(const br_step *step) {
    return step->op == IR_STORE ? "write" : step->op == IR_ATOMIC ? "atomic update" : "read";
}

const char *br_describe_touch(const br_touch *t) {
    const br_execution *run = t->warp->block->run;
    ir_op op = t->step->op;
    br_text text = {.arena = run->arena};
    br_text_printf(&text, "%s %d byte%s at ",
                   op == IR_STORE    ? "writes"
                   : op == IR_ATOMIC ? "updates"
                                     : "reads",
                   t->size, t->size == 1 ? "" : "s");
    int64_t stride = op == IR_PRINT ? 1 : br_max(t->step->access.stride, t->size);
    if (t->at == INT64_MAX)
        br_text_add(&text, "an offset that overflows");
    else
        br_text_printf(&text, "index %" PRId64 " (byte %" PRId64 ")",
                       t->at / stride - (t->at % stride < 0), t->at);
    if (t->object->memory != BR_NOWHERE)
        br_text_printf(&text, " of %s", br_describe_object(run, t->object));
    return br_text_string(&text);
}

static void report(const br_touch *t, br_fault_kind kind, const char *title, const char *hint) {
    br_execution *run = t->warp->block->run;
    br_fault *fault = br_count_fault(run, kind, t->step, NULL);
    if (!fault)
        return;
    br_fault_title(run, fault, t->step, (br_who){t->warp->id, t->lane}, "%s", title);
    if (t->object != &run->objects[BR_UNKNOWN_OBJECT])
        br_fault_detail(fault, "it %s", br_describe_touch(t));
    br_fault_detail(fault, "hint: %s", hint);
}

static bool is_freed(const br_object *object) {
    return object->allocation && object->allocation->kind == BR_ALLOCATION_FREED;
}

static const char *bounds_hint(const br_object *object) {
    if (object->region && object->region->space == IR_DYNAMIC)
        return "the third value in <<<...>>> is the size of extern __shared__ memory, in bytes";
    if (object->memory == BR_GLOBAL)
        return "test the index first, since a grid may have more threads than there are elements";
    return "compare the array's size with the largest index that any thread uses";
}

static void report_address(const br_touch *t) {
    const br_execution *run = t->warp->block->run;
    const char *noun = noun_for(t->step), *title, *hint;
    if (t->object == &run->objects[BR_NULL_OBJECT]) {
        title = br_format(run->arena, "%s through a NULL pointer", noun);
        hint = "check that the memory was allocated, and that this succeeded";
    } else if (t->object->memory == BR_NOWHERE) {
        title = br_format(run->arena, "%s through a host pointer or a stray one", noun);
        hint = "a kernel reaches only memory from cudaMalloc, cudaMallocManaged or cudaMallocHost";
    } else if (is_freed(t->object)) {
        title = br_format(run->arena, "%s of freed memory", noun);
        hint = "free memory only after the last launch that uses it";
    } else if (t->at < 0 || t->at > t->object->size - t->size) {
        title = br_format(run->arena, "out-of-bounds %s of %s memory", noun,
                          br_memory_name(t->object->memory));
        hint = bounds_hint(t->object);
    } else {
        title = br_format(run->arena, "%s to constant memory", noun);
        hint = "only the host can change it, with cudaMemcpyToSymbol";
    }
    report(t, BR_FAULT_ADDRESS, title, hint);
}

static void report_alignment(const br_touch *t, int alignment) {
    br_arena *arena = t->warp->block->run->arena;
    report(t, BR_FAULT_ALIGNMENT,
           br_format(arena, "misaligned %s of %s memory", noun_for(t->step),
                     br_memory_name(t->object->memory)),
           br_format(arena, "this type must lie at a multiple of %d bytes", alignment));
}

static void report_unwritten(const br_touch *t) {
    static const char *const titles[] = {
        "read of unwritten global memory", "read of unwritten shared memory",
        "read of unwritten constant memory", "read of unwritten local memory"};
    static const char *const hints[] = {
        "new memory holds anything; fill it with cudaMemcpy, cudaMemset or a kernel",
        "shared memory holds anything when a block starts; write it, then call __syncthreads()",
        "fill it with cudaMemcpyToSymbol", "give the array an initialiser, such as {0}"};
    report(t, BR_FAULT_UNWRITTEN, titles[t->object->memory], hints[t->object->memory]);
}

/* Addresses */

/* Finds the object and the offset from a pointer's two registers and a displacement. */
static void follow(br_touch *t, int reg, int64_t displacement) {
    const br_frame *frame = t->warp->frame;
    uint64_t address = br_register(frame, reg)[t->lane];
    uint64_t number = br_register(frame, reg + 1)[t->lane];
    if (number == BR_UNKNOWN_OBJECT)
        number = (uint64_t)br_find_object(t->warp, t->lane, address + (uint64_t)displacement);
    t->object = &t->warp->block->run->objects[number];
    int64_t origin = (int64_t)(address - (uintptr_t)br_object_start(t->warp, t->lane, t->object));
    if (displacement == INT64_MAX || __builtin_add_overflow(origin, displacement, &t->at))
        t->at = INT64_MAX;
}

static bool is_reachable(const br_touch *t) {
    return t->at >= 0 && t->at <= t->object->size - t->size && !is_freed(t->object);
}

/* Returns NULL after a report. */
static char *locate(br_touch *t) {
    const br_step *step = t->step;
    if (step->region) {
        t->object = &t->warp->block->run->objects[step->region->object];
        t->at = br_frame_offset(t->warp->frame, t->lane, step, t->object->origin);
    } else {
        follow(t, step->pointer, br_frame_offset(t->warp->frame, t->lane, step, 0));
    }
    if (!is_reachable(t) || (t->object->memory == BR_CONSTANT && step->op != IR_LOAD)) {
        report_address(t);
        return NULL;
    }
    char *address = br_object_start(t->warp, t->lane, t->object) + t->at;
    /* A GPU takes one member of a vector as a scalar. */
    int alignment = step->is_copy ? step->access.alignment : 0;
    uintptr_t element = (uintptr_t)address - (uintptr_t)step->access.offset;
    if (((uintptr_t)address & (uintptr_t)(t->size - 1)) ||
        (alignment && (element & (uintptr_t)(alignment - 1)))) {
        report_alignment(t, (int)br_max(alignment, t->size));
        return NULL;
    }
    return address;
}

/* Values that are not defined */

static bool any_is(const uint8_t *flags, int64_t count, bool value) {
    for (int64_t i = 0; i < count; i++)
        if (flags[i] == value)
            return true;
    return false;
}

static void check_use(const br_touch *t, int reg) {
    uint64_t doubt = br_doubt_of(t->warp, t->lane, reg);
    if (doubt)
        br_report_doubt(t->warp, t->lane, doubt, t->step);
}

/* A copy of a struct may carry members that have no value, as long as some have one. */
static void load_unwritten(const br_touch *t, const uint8_t *written) {
    const br_step *step = t->step;
    const br_execution *run = t->warp->block->run;
    /* A local array of structs may be one array for each member, which hides their copies. */
    bool is_member = step->region && strchr(step->region->name, '.');
    int64_t span = is_member ? 0 : br_min(step->span, t->object->size - t->at);
    if (span > 0 && !any_is(written, span, true))
        report_unwritten(t);
    else
        br_doubt(t->warp, t->lane, step->result, step, (int)(t->object - run->objects));
    br_register(t->warp->frame, step->result)[t->lane] = 0;
}

/* Whether a store leaves its bytes with a value. */
static bool stores_value(const br_touch *t) {
    uint64_t doubt = br_doubt_of(t->warp, t->lane, t->step->args[1]);
    if (!doubt)
        return true;
    bool is_local = t->object->memory == BR_LOCAL;
    if (br_doubt_source(t->warp->block->run, doubt)->op == IR_SHUFFLE) {
        if (is_local)
            return true;
    } else if (!(doubt & BR_DOUBT_COMPUTED) && (t->step->is_copy || is_local)) {
        return false;
    }
    br_report_doubt(t->warp, t->lane, doubt, t->step);
    return true;
}

/* Accesses */

static void check_order(const br_touch *t, bool rewrites) {
    br_memory memory = t->object->memory;
    const br_plain_grid *grid = t->warp->block->run->grid;
    bool may_collide = grid && grid->kernel->group_size > 0; /* as writes to scatter outputs may */
    if (memory == BR_SHARED || (memory == BR_GLOBAL && t->object->allocation && !may_collide))
        br_check_order(t, rewrites);
}

static void load(const br_touch *t, char *address, const uint8_t *written) {
    br_frame_transfer(t->warp->frame, t->lane, t->step, address);
    if (written && !any_is(written, t->size, true))
        load_unwritten(t, written);
    if (t->step->type == IR_PTR)
        br_adopt_pointer(t->warp, t->lane, t->step->result);
    check_order(t, false);
}

static void update(const br_touch *t, char *address, uint8_t *written) {
    bool has_value = stores_value(t), had_value = !written || any_is(written, t->size, true);
    if (t->step->op == IR_ATOMIC && !had_value) {
        report_unwritten(t);
        memset(address, 0, (size_t)t->size);
    }
    char before[MAX_ACCESS_BYTES];
    memcpy(before, address, (size_t)t->size);
    br_frame_transfer(t->warp->frame, t->lane, t->step, address);
    bool is_same = (had_value || !has_value) && memcmp(before, address, (size_t)t->size) == 0;
    if (written)
        memset(written, has_value, (size_t)t->size);
    t->warp->block->run->changes += !is_same && t->object->memory != BR_LOCAL;
    check_order(t, is_same && t->step->op == IR_STORE);
}

/* As if each object began far from the others, at an address with a GPU's alignment. */
static void tally(br_execution *run, const br_step *step, const uint32_t *lanes,
                  const uint64_t *places) {
    br_step_tallies *tallies = &run->profile.tallies[br_step_index(run, step)];
    if (lanes[BR_GLOBAL])
        br_tally_global(&tallies->global, lanes[BR_GLOBAL], places, step->width);
    if (lanes[BR_SHARED])
        br_tally_shared(&tallies->shared, lanes[BR_SHARED], places, step->width);
}

void br_access(br_warp *warp, uint32_t lanes, const br_step *step) {
    br_execution *run = warp->block->run;
    br_touch t = {.warp = warp, .step = step, .size = br_ir_type_size(step->access.memory)};
    uint32_t lanes_in[BR_NOWHERE] = {0};
    uint64_t places[BR_WARP];
    br_trust(warp, lanes, step->result);
    BR_EACH_LANE (lane, lanes) {
        t.lane = lane;
        check_use(&t, step->args[0]);
        check_use(&t, step->pointer);
        char *address = locate(&t);
        if (!address)
            return;
        uint8_t *written = br_object_written(warp, lane, t.object);
        if (step->op == IR_LOAD)
            load(&t, address, written ? written + t.at : NULL);
        else
            update(&t, address, written ? written + t.at : NULL);
        lanes_in[t.object->memory] |= br_lane_bit(lane);
        places[lane] = ((uint64_t)(t.object - run->objects) << 40) + (uint64_t)t.at;
    }
    if (step->op == IR_ATOMIC || step->access.is_volatile) {
        warp->has_polled |= step->is_used;
        run->now += step->op != IR_LOAD;
    }
    if (run->profile.tallies && step->width > 0)
        tally(run, step, lanes_in, places);
}

/* printf */

/* NULL is printed as such. Any other string must end within its object. */
static bool check_string(br_touch *t, int reg) {
    if (br_register(t->warp->frame, reg)[t->lane] == 0)
        return true;
    follow(t, reg, 0);
    const char *start = br_object_start(t->warp, t->lane, t->object);
    while (is_reachable(t) && start[t->at])
        t->at++;
    if (is_reachable(t))
        return true;
    report_address(t);
    return false;
}

void br_print(br_warp *warp, uint32_t lanes, const br_step *step) {
    br_execution *run = warp->block->run;
    BR_EACH_LANE (lane, run->device ? lanes : 0) {
        br_touch t = {.warp = warp, .lane = lane, .step = step, .size = 1};
        for (int i = 0; i < step->printed_count; i++) {
            int reg = step->printed[i].reg;
            check_use(&t, reg);
            if (step->printed[i].is_string && !check_string(&t, reg))
                return;
            run->printed[i] = br_register(warp->frame, reg)[lane];
        }
        br_device_print(run->device, step->format, run->printed);
    }
}
