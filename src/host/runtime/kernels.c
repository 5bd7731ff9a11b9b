/* kernels.c: loads the kernels of a .br file once, and calls them. */
#include "host/runtime/runtime.h"

#include "ir/ir.h"

#include <stdlib.h>
#include <unistd.h>

const char br_host_2_or_translate_the_br_file_again = 0;

br_module *br_host_module(br_host_at site, struct br_host_unit *unit) {
    if (!unit)
        return NULL;
    br_module *module = __atomic_load_n(&unit->br_loaded, __ATOMIC_ACQUIRE);
    if (module)
        return module;

    /* Threads that race here each load it, and all keep the first. A lock would not survive a
     * fork. */
    br_module_desc desc = {.source = unit->br_source,
                           .path = site->br_file,
                           .fast_math = unit->br_fast_math,
                           .std = unit->br_std};
    br_host_require(site, br_module_load(&desc, &module));
    br_module *first = NULL;
    if (__atomic_compare_exchange_n(&unit->br_loaded, &first, module, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return module;
    br_module_release(module);
    return first;
}

static br_arg convert(br_host_at site, const struct br_host_argument *argument) {
    if (argument->br_constant)
        return br_arg_data(argument->br_constant, argument->br_size);
    if (argument->br_result)
        return br_arg_result(argument->br_result, argument->br_size);
    if (!argument->br_is_replaced && br_host_lacks_stream(site, argument->br_handle))
        br_host_fail(site, "'%s' of '%s' was given an empty handle; call streamCreate first",
                     argument->br_name, site->br_name);
    return br_arg_stream(argument->br_handle);
}

br_kernel *br_host_find_kernel(br_host_at site, struct br_host_kernel *kernel) {
    br_kernel *found = __atomic_load_n(&kernel->br_found, __ATOMIC_ACQUIRE);
    if (found)
        return found;
    if (!kernel->br_unit)
        br_host_fail(site, "the operator is declared static, but its file does not define it");
    br_module *module = br_host_module(site, kernel->br_unit);
    br_host_require(site, br_module_kernel(module, kernel->br_name, &found));
    __atomic_store_n(&kernel->br_found, found, __ATOMIC_RELEASE);
    return found;
}

void br_host_call(br_host_at site, struct br_host_kernel *called,
                  const struct br_host_argument *arguments, int count, unsigned long spent) {
    br_kernel *kernel = br_host_find_kernel(site, called);
    br_arg args[IR_MAX_PARAMS];
    for (int i = 0; i < count; i++)
        args[i] = convert(site, &arguments[i]);
    br_call_desc desc = {.file = site->br_file, .line = site->br_line, .spent = spent};
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        desc.offset[axis] = called->br_offset.br_along[axis];
        desc.size[axis] = called->br_size.br_along[axis];
    }
    br_host_require(site, br_call_with(kernel, &desc, args, (size_t)count));
}

/* The first launch, which stands for them all in a failure that names no line. */
static struct br_host_site first_launch;
static pid_t launcher;

/* A block kernel may print, or fail, though nobody reads its streams. */
static void finish_launches(void) {
    if (getpid() == launcher)
        br_host_require(&first_launch, br_context_sync(br_host_context(&first_launch)));
}

static void finish_at_exit(br_host_at site) {
    static bool is_arranged;
    if (__atomic_exchange_n(&is_arranged, true, __ATOMIC_ACQ_REL))
        return;
    first_launch = *site;
    launcher = getpid();
    atexit(finish_launches);
}

/* br_grid_desc would take a zero for 1. */
static void check_extents(br_host_at site, const char *what, struct br_host_dim3 extents) {
    if (extents.x == 0 || extents.y == 0 || extents.z == 0)
        br_host_fail(site, "'%s' is launched with (%u, %u, %u) %s; each extent must be at least 1",
                     site->br_name, extents.x, extents.y, extents.z, what);
}

void br_host_launch(br_host_at site, struct br_host_kernel *launched,
                    const struct br_host_argument *arguments, int count, struct br_host_dim3 blocks,
                    struct br_host_dim3 threads, long shared_bytes) {
    br_kernel *kernel = br_host_find_kernel(site, launched);
    br_context *context = br_host_context(site);
    check_extents(site, "blocks", blocks);
    check_extents(site, "threads", threads);
    br_arg args[IR_MAX_PARAMS];
    for (int i = 0; i < count; i++)
        args[i] = convert(site, &arguments[i]);
    br_grid_desc grid = {.blocks = {blocks.x, blocks.y, blocks.z},
                         .threads = {threads.x, threads.y, threads.z},
                         .shared_bytes = shared_bytes,
                         .file = site->br_file,
                         .line = site->br_line};
    br_host_require(site, br_call_grid(context, kernel, &grid, args, (size_t)count));
    finish_at_exit(site);
}
