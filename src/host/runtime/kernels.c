/* kernels.c: loads the kernels of a .br file once, and calls them. */
#include "host/runtime/runtime.h"

#include "ir/ir.h"

br_module *br_host_module(br_host_at site) {
    struct br_host_unit *unit = site->br_unit;
    if (!unit)
        return NULL;
    br_module *module = __atomic_load_n(&unit->br_loaded, __ATOMIC_ACQUIRE);
    if (module)
        return module;

    /* Threads that race here each load it, and all keep the first. A lock would not survive a
     * fork. */
    br_module_desc desc = {
        .source = unit->br_source, .path = site->br_file, .fast_math = unit->br_fast_math};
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
    if (br_host_is_empty(argument->br_handle))
        br_host_fail(site, "'%s' of '%s' was given an empty handle; call streamCreate first",
                     argument->br_name, site->br_name);
    return br_arg_stream(argument->br_handle);
}

void br_host_call(br_host_at site, br_kernel **cached, const struct br_host_argument *arguments,
                  int count) {
    br_kernel *kernel = __atomic_load_n(cached, __ATOMIC_ACQUIRE);
    if (!kernel) {
        br_host_require(site, br_module_kernel(br_host_module(site), site->br_name, &kernel));
        __atomic_store_n(cached, kernel, __ATOMIC_RELEASE);
    }
    br_arg args[IR_MAX_PARAMS];
    for (int i = 0; i < count; i++)
        args[i] = convert(site, &arguments[i]);
    br_host_require(site, br_call_at(kernel, args, (size_t)count, site->br_file, site->br_line));
}
