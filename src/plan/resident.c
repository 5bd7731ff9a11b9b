#include "plan/resident.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "device/nvrtc.h"
#include "plan/general.h"

#include <stdlib.h>
#include <string.h>

/* GAP bytes on each side of a symbol belong to nothing, so a small overrun is seen as one. */
enum { GAP = 256, MAX_SHAPES = 64, NVRTC_ARCHITECTURE = 90 };

/* The block form of a kernel with a GroupSize is not among the module's kernels. */
static size_t list_count(const br_module *module) {
    return 2 * module->kernels.count + 1;
}

static void release_plans(br_device *device, br_grid_plan *plan) {
    for (br_grid_plan *next; plan; plan = next) {
        next = plan->next;
        if (plan->code)
            device->driver->unload(device, plan->code);
        free(plan);
    }
}

static void release_symbol(br_graph *graph, br_resident *resident, int index) {
    br_allocation *listed =
        br_allocation_near(&graph->here->allocations, resident->addresses[index], 0);
    if (listed)
        br_allocations_remove(&graph->here->allocations, listed);
    if (resident->buffers[index])
        br_pool_give(&graph->here->pool, resident->buffers[index]);
    else
        graph->here->device.driver->release(&graph->here->device, resident->addresses[index],
                                            resident->module->symbols[index].size);
}

static void release_resident(br_graph *graph, br_resident *resident) {
    for (size_t i = 0; i < list_count(resident->module); i++)
        release_plans(&graph->here->device, resident->plans[i]);
    for (int i = 0; i < resident->module->symbol_count && resident->addresses[i]; i++)
        release_symbol(graph, resident, i);
    br_module_drop(resident->module);
    free(resident);
}

/* Without `all`, only those whose module nobody else holds, and so nobody can launch. */
static void release_residents(br_graph *graph, bool all) {
    for (br_resident **link = &graph->here->residents; *link;) {
        br_resident *resident = *link;
        if (all || resident->module->references == 1) {
            *link = resident->next;
            release_resident(graph, resident);
        } else {
            link = &resident->next;
        }
    }
}

void br_residents_release(br_graph *graph) {
    release_residents(graph, true);
}

static br_status place_symbol(br_graph *graph, br_resident *resident, int index) {
    br_device *device = &graph->here->device;
    const ir_symbol *symbol = &resident->module->symbols[index];
    void *memory;
    if (symbol->is_managed && device->driver->allocate_managed) {
        BR_TRY(device->driver->allocate_managed(device, symbol->size, &memory));
    } else {
        BR_TRY(br_pool_take(&graph->here->pool, symbol->size + 3 * GAP, &resident->buffers[index]));
        char *start = resident->buffers[index]->memory;
        memory = start + GAP + -(uintptr_t)start % GAP;
    }
    resident->addresses[index] = memory;
    resident->constants[index].memory = memory;
    return br_allocations_add(
        &graph->here->allocations,
        &(br_allocation){.start = memory,
                         .size = symbol->size,
                         .kind = symbol->is_managed ? BR_ALLOCATION_MANAGED : BR_ALLOCATION_SYMBOL,
                         .name = symbol->name,
                         .site = symbol->location});
}

/* It waits, since the host and other queues may use them next. */
static br_status initialise_symbols(br_device *device, br_resident *resident) {
    const br_driver *driver = device->driver;
    for (int i = 0; i < resident->module->symbol_count; i++) {
        const ir_symbol *symbol = &resident->module->symbols[i];
        void *memory = resident->addresses[i];
        resident->constants[i].version++;
        BR_TRY(symbol->initial
                   ? driver->copy(device, BR_TO_DEVICE, memory, symbol->initial, symbol->size)
                   : driver->zero(device, memory, symbol->size));
    }
    return resident->module->symbol_count > 0 && driver->wait ? driver->wait(device) : BR_OK;
}

static br_status create_resident(br_graph *graph, br_module *module) {
    size_t lists = list_count(module), symbols = (size_t)module->symbol_count;
    br_resident *made = calloc(1, sizeof *made + (lists + 2 * symbols) * sizeof(void *) +
                                      symbols * sizeof(br_constant));
    if (!made)
        return BR_FAIL_MEMORY();
    br_module_hold(module);
    made->module = module;
    made->plans = (br_grid_plan **)(made + 1);
    made->addresses = (void **)(made->plans + lists);
    made->buffers = (br_buffer **)(made->addresses + symbols);
    made->constants = (br_constant *)(made->buffers + symbols);
    br_status status = BR_OK;
    for (int i = 0; i < module->symbol_count && status == BR_OK; i++)
        status = place_symbol(graph, made, i);
    if (status != BR_OK || (status = initialise_symbols(&graph->here->device, made)) != BR_OK) {
        release_resident(graph, made);
        return status;
    }
    made->next = graph->here->residents;
    graph->here->residents = made;
    return BR_OK;
}

br_status br_resident_for(br_graph *graph, br_module *module, br_resident **resident) {
    for (*resident = graph->here->residents; *resident; *resident = (*resident)->next)
        if ((*resident)->module == module)
            return BR_OK;
    release_residents(graph, false);
    BR_TRY(create_resident(graph, module));
    *resident = graph->here->residents;
    return BR_OK;
}

br_status br_residents_reset(br_graph *graph) {
    for (br_resident *resident = graph->here->residents; resident; resident = resident->next)
        BR_TRY(initialise_symbols(&graph->here->device, resident));
    return BR_OK;
}

void br_symbol_changed(br_graph *graph, const void *address) {
    for (br_resident *resident = graph->here->residents; resident; resident = resident->next)
        for (int i = 0; i < resident->module->symbol_count; i++)
            resident->constants[i].version += resident->addresses[i] == address;
}

typedef struct request {
    br_device *device;
    const br_kernel *kernel;
    const uint32_t *threads;
    br_grid_plan *made;
} request;

static br_status lower(br_arena *arena, const request *job, const br_target *target,
                       br_schedule *schedule) {
    return br_lower_block_kernel(arena, target, &job->kernel->simplified, job->threads,
                                 job->kernel->module->fast_math, schedule);
}

/* With nvrtc=1 the interpreter also proves that a GPU's compiler accepts the kernel, and with
 * compiler=none that its code came with a module. */
static br_status try_nvrtc(br_arena *arena, const request *job) {
    static const br_target gpu = {.kind = BR_TARGET_GPU, .has_fma = true};
    br_schedule schedule;
    int64_t cache_misses = 0;
    br_bytes image;
    BR_TRY(lower(arena, job, &gpu, &schedule));
    if (*job->device->missing)
        return br_precompiled_find(job->device, arena, br_nvrtc_generate(arena, &schedule.program),
                                   &image);
    return br_nvrtc_build(arena, &schedule.program, NVRTC_ARCHITECTURE,
                          job->device->settings->cache_dir, &cache_misses, &image);
}

static br_status compile(br_arena *arena, void *data) {
    request *job = data;
    br_device *device = job->device;
    br_schedule schedule = {0};
    void *code = NULL;
    if (!device->driver->interpret_grid) {
        BR_TRY(lower(arena, job, &device->target, &schedule));
        BR_TRY(br_device_compile(device, arena, &schedule.program, &code));
    } else if (device->settings->debug.nvrtc || *device->missing) {
        BR_TRY(try_nvrtc(arena, job));
    }
    size_t count = schedule.sources.count;
    br_grid_plan *plan =
        malloc(sizeof *plan + count * (sizeof(uint64_t) + sizeof(br_scalar_source)));
    if (!plan) {
        if (code)
            device->driver->unload(device, code);
        return BR_FAIL_MEMORY();
    }
    *plan = (br_grid_plan){.kernel = job->kernel->id,
                           .code = code,
                           .grain = br_max(schedule.tiling.task, 1),
                           .scalar_count = count};
    memcpy(plan->threads, job->threads, sizeof plan->threads);
    if (count > 0)
        plan->sources =
            memcpy(plan->scalars + count, schedule.sources.items, count * sizeof(br_scalar_source));
    job->made = plan;
    return BR_OK;
}

/* Takes the plan for this shape out of the list. If there is none, makes room for one. */
static br_grid_plan *take_plan(br_device *device, br_grid_plan **link, uint64_t kernel,
                               const uint32_t threads[3]) {
    bool any_shape = device->target.kind == BR_TARGET_GPU || device->driver->interpret_grid;
    for (int seen = 1; *link; link = &(*link)->next, seen++) {
        br_grid_plan *plan = *link;
        if (plan->kernel == kernel &&
            (any_shape || memcmp(plan->threads, threads, sizeof plan->threads) == 0)) {
            *link = plan->next;
            return plan;
        }
        if (seen == MAX_SHAPES) {
            *link = NULL;
            release_plans(device, plan);
            break;
        }
    }
    return NULL;
}

br_status br_grid_plan_for(br_graph *graph, br_resident *resident, const br_kernel *kernel,
                           const uint32_t threads[3], br_grid_plan **plan) {
    static const uint32_t any_shape[3] = {0};
    br_follow_precompiled(graph);
    if (br_is_general(graph))
        threads = any_shape;
    br_grid_plan **list = &resident->plans[kernel->id % list_count(resident->module)];
    request job = {&graph->here->device, kernel, threads,
                   take_plan(&graph->here->device, list, kernel->id, threads)};
    if (!job.made) {
        int64_t start = br_clock_nanoseconds();
        br_float_mode hosts = br_enter_ieee_mode();
        br_status status = br_with_arena(compile, &job);
        br_leave_ieee_mode(&hosts);
        graph->here->compile_nanoseconds += br_clock_nanoseconds() - start;
        if (!job.made)
            return status;
    }
    job.made->next = *list;
    *plan = *list = job.made;
    return BR_OK;
}
