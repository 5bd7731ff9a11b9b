/* objects.c: a pointer remembers its object through arithmetic, so an access that lands in a
 * neighbour is still out of bounds. One that comes from a parameter, from memory or from an integer
 * belongs to the object that it points into then. */
#include "device/check/run.h"

#include <inttypes.h>

static br_object region_object(const br_execution *run, const br_region *region) {
    br_object object = {.place = region->start, .size = region->size, .region = region};
    if (region->is_buffer) {
        const br_binding *binding = &run->schedule->buffers[region->slot];
        object.start = binding->memory, object.size = binding->size;
        object.origin = binding->offset;
    } else if (region->space == IR_TABLE) {
        object.memory = BR_CONSTANT, object.start = region->table;
    } else {
        object.memory = region->space == IR_PRIVATE ? BR_LOCAL : BR_SHARED;
        if (region->space == IR_DYNAMIC)
            object.place = run->code->shared_extent, object.size = run->dims.shared_bytes;
    }
    return object;
}

static br_object allocation_object(const br_plain_grid *grid, const br_allocation *allocation) {
    br_object object = {.start = allocation->start,
                        .written = allocation->written,
                        .size = allocation->size,
                        .allocation = allocation};
    for (int i = 0; allocation->kind == BR_ALLOCATION_SYMBOL && i < grid->kernel->symbol_count; i++)
        if (grid->symbols[i] == allocation->start && grid->kernel->symbols[i].is_constant)
            object.memory = BR_CONSTANT;
    return object;
}

void br_list_objects(br_execution *run) {
    size_t allocations = run->grid ? run->grid->allocation_count : 0;
    run->first_allocation = BR_FIRST_REGION + (int)run->code->regions.count;
    run->objects = BR_NEW(run->arena, br_object, (size_t)run->first_allocation + allocations);
    run->objects[BR_NULL_OBJECT].memory = run->objects[BR_UNKNOWN_OBJECT].memory = BR_NOWHERE;
    for (size_t i = 0; i < run->code->regions.count; i++)
        run->objects[BR_FIRST_REGION + i] = region_object(run, run->code->regions.items[i]);
    for (size_t i = 0; i < allocations; i++)
        run->objects[run->first_allocation + i] =
            allocation_object(run->grid, &run->grid->allocations[i]);
}

char *br_object_start(const br_warp *warp, uint32_t lane, const br_object *object) {
    if (object->memory == BR_SHARED)
        return warp->block->shared + object->place;
    if (object->memory == BR_LOCAL)
        return warp->frame->locals + lane * warp->frame->code->local_extent + object->place;
    return object->start;
}

uint8_t *br_object_written(const br_warp *warp, uint32_t lane, const br_object *object) {
    if (object->memory == BR_SHARED)
        return warp->block->written + object->place;
    if (object->memory == BR_LOCAL)
        return warp->frame->written + lane * warp->frame->code->local_extent + object->place;
    return object->written;
}

static bool reaches(const char *start, int64_t size, uint64_t address) {
    return address - (uintptr_t)start <= (uint64_t)size;
}

int br_find_object(const br_warp *warp, uint32_t lane, uint64_t address) {
    const br_execution *run = warp->block->run;
    if (address == 0)
        return BR_NULL_OBJECT;
    const br_object *allocations = &run->objects[run->first_allocation];
    size_t low = 0, high = run->grid ? run->grid->allocation_count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)allocations[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* Arrays come first, since they may lie where a freed allocation was. */
    for (int i = BR_FIRST_REGION; i < run->first_allocation; i++)
        if (reaches(br_object_start(warp, lane, &run->objects[i]), run->objects[i].size, address))
            return i;
    if (low > 0 && reaches(allocations[low - 1].start, allocations[low - 1].size, address))
        return run->first_allocation + (int)low - 1;
    return BR_UNKNOWN_OBJECT;
}

void br_adopt_pointer(br_warp *warp, uint32_t lane, int reg) {
    uint64_t address = br_register(warp->frame, reg)[lane];
    br_register(warp->frame, reg + 1)[lane] = (uint64_t)br_find_object(warp, lane, address);
}

/* Descriptions */

const char *br_memory_name(br_memory memory) {
    static const char *const names[] = {"global", "shared", "constant", "local", "unknown"};
    return names[memory];
}

/* The kernel's name for an allocation: that of the first parameter that points into it. */
static const char *parameter_for(const br_execution *run, const br_allocation *allocation) {
    const ir_kernel *kernel = run->grid->kernel;
    for (int p = 0; p < kernel->param_count; p++) {
        const ir_param *param = &kernel->params[p];
        for (int i = 0; param->name && i < param->type->scalar_count; i++) {
            const ir_scalar *scalar = &param->type->scalars[i];
            const char *bytes = (const char *)run->grid->arguments[p] + scalar->offset;
            if (scalar->memory == IR_PTR &&
                reaches(allocation->start, allocation->size, br_ir_read_scalar(IR_PTR, bytes)))
                return br_format(run->arena, "%s%s", param->name, scalar->path ? scalar->path : "");
        }
    }
    return NULL;
}

const char *br_describe_object(const br_execution *run, const br_object *object) {
    const br_allocation *allocation = object->allocation;
    const char *name = allocation ? allocation->name : object->region->name;
    ir_location site = allocation ? allocation->site : object->region->location;
    bool is_declared = !allocation || allocation->kind == BR_ALLOCATION_SYMBOL;
    bool is_dynamic = !allocation && object->region->space == IR_DYNAMIC;
    if (!name && allocation)
        name = parameter_for(run, allocation);

    br_text text = {.arena = run->arena};
    if (name)
        br_text_printf(&text, "'%s'", name);
    else
        br_text_add(&text, "an allocation");
    br_text_printf(&text, " (%" PRId64 " bytes", object->size);
    if (is_dynamic)
        br_text_add(&text, ", as the launch asked");
    else if (site.file)
        br_text_printf(&text, ", %s at %s:%d", is_declared ? "declared" : "allocated", site.file,
                       site.line);
    br_text_add(&text, ")");
    return br_text_string(&text);
}
