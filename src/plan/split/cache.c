/* Limits bind the user's code. Brook's own nodes are small enough for any device, and run as they
 * are; but an operator of the user's in one must keep the limits by itself. */
#include "plan/split/cache.h"

#include "base/error.h"

#include <string.h>

/* The bound matters because passes keep their parent's module alive. */
enum { MOST_KEPT = 256 };

/* It lives in the arena of its module. The list is in order of use. */
typedef struct br_split {
    struct br_split *next;
    br_module *module;
    uint64_t kernel;
    int buffers[IR_MAX_PARAMS];
    br_passes passes;
} br_split;

static br_limits needs_of(const br_kernel *kernel, const int *buffers) {
    br_limits needs = {.instructions = kernel->demand.instructions,
                       .registers = kernel->demand.registers};
    for (int i = 0; i < kernel->source->param_count; i++) {
        bool reads = br_reads_stream(kernel, i);
        bool writes = br_is_written(&kernel->source->params[i]);
        needs.inputs += reads;
        needs.outputs += writes;
        needs.buffers += buffers ? (reads + writes) * buffers[i] : 0;
    }
    return needs;
}

static br_status allocate_split(br_arena *arena, void *made) {
    *(br_split **)made = BR_NEW(arena, br_split, 1);
    return BR_OK;
}

static br_status create_split(const br_split_job *job, br_split **made) {
    br_module *module = br_module_create(job->kernel->module->fast_math, job->kernel->module);
    if (!module)
        return BR_FAIL_MEMORY();
    br_status status = br_arena_run(&module->arena, allocate_split, made);
    if (status != BR_OK || (status = br_split_kernel(job, module, &(*made)->passes)) != BR_OK) {
        br_module_drop(module);
        return status;
    }
    (*made)->module = module;
    (*made)->kernel = job->kernel->id;
    memcpy((*made)->buffers, job->buffers, (size_t)job->kernel->source->param_count * sizeof(int));
    return BR_OK;
}

static br_status find_or_split(br_graph *graph, const br_split_job *job, const br_passes **passes) {
    size_t size = (size_t)job->kernel->source->param_count * sizeof(int);
    br_split **link = &graph->splits, *found;
    for (int kept = 1; (found = *link); link = &found->next, kept++) {
        if (found->kernel == job->kernel->id && memcmp(found->buffers, job->buffers, size) == 0) {
            *link = found->next;
            break;
        }
        if (kept == MOST_KEPT) {
            br_module_drop(found->module);
            found = *link = NULL;
            break;
        }
    }
    if (!found)
        BR_TRY(create_split(job, &found));
    found->next = graph->splits;
    graph->splits = found;
    *passes = &found->passes;
    return BR_OK;
}

br_status br_find_passes(br_graph *graph, const br_kernel *kernel, const br_shape *shape,
                         const br_slot *slots, const br_passes **passes) {
    *passes = NULL;
    if (!graph->stations->has_limits || (kernel->is_derived && !kernel->parent))
        return BR_OK;
    const ir_kernel *source = kernel->source;
    int buffers[IR_MAX_PARAMS] = {0};
    for (int i = 0; i < source->param_count; i++)
        buffers[i] = br_buffers_for(&graph->stations->limits, &source->params[i],
                                    slots[i].read ? br_shape_count(&slots[i].read->shape) : 0,
                                    br_shape_count(shape));
    const br_kernel *own = kernel->parent ? kernel->parent : kernel;
    br_limits needs = own->source->is_reduction ? needs_of(own, own == kernel ? buffers : NULL)
                                                : needs_of(kernel, buffers);
    if (br_is_within(&needs, &graph->stations->limits))
        return BR_OK;
    if (own->source->is_reduction || source->group_size > 0)
        return br_refuse_needs(&needs, &graph->stations->limits, source->location,
                               source->group_size > 0
                                   ? "a kernel with a GroupSize cannot be cut, and this one"
                                   : "a reduction's operator cannot be cut, and this one");
    return find_or_split(graph, &(br_split_job){kernel, graph->stations->limits, buffers}, passes);
}

void br_splits_release(br_graph *graph) {
    for (br_split *next; graph->splits; graph->splits = next) {
        next = graph->splits->next;
        br_module_drop(graph->splits->module);
    }
}
