/* patterns.c: scans, scatters and sorts at run time. */
#include "host/runtime/runtime.h"

static br_op_desc operator_at(br_host_at site, struct br_host_kernel *kernel, int builtin) {
    return (br_op_desc){.kernel = kernel ? br_host_find_kernel(site, kernel) : NULL,
                        .builtin = (br_builtin_op)builtin,
                        .file = site->br_file,
                        .line = site->br_line};
}

void br_host_scan(br_host_at site, br_host_stream target, br_host_stream source,
                  struct br_host_kernel *kernel) {
    br_op_desc op = operator_at(site, kernel, 0);
    br_host_require(site, br_stream_scan(target, source, &op));
}

void br_host_scan_exclusive(br_host_at site, br_host_stream target, br_host_stream source,
                            struct br_host_kernel *kernel, const void *first, unsigned long size) {
    br_op_desc op = operator_at(site, kernel, 0);
    br_host_require(site, br_stream_scan_exclusive(target, source, &op, first, size));
}

void br_host_scatter(br_host_at site, br_host_stream target, br_host_stream index,
                     br_host_stream source, struct br_host_kernel *kernel, int builtin) {
    br_op_desc op = operator_at(site, kernel, builtin);
    br_host_require(site, br_stream_scatter(target, index, source, &op));
}

void br_host_scatter_from(br_host_at site, br_host_stream source, br_host_stream index,
                          br_host_stream target, struct br_host_kernel *kernel, int builtin) {
    br_host_scatter(site, target, index, source, kernel, builtin);
}

void br_host_gather(br_host_at site, br_host_stream target, br_host_stream index,
                    br_host_stream source, struct br_host_kernel *kernel, int builtin) {
    br_op_desc op = operator_at(site, kernel, builtin);
    br_host_require(site, br_stream_gather(target, index, source, &op));
}

void br_host_sort(br_host_at site, br_host_stream keys, br_host_stream values) {
    br_sort_desc desc = {.values = values, .file = site->br_file, .line = site->br_line};
    br_host_require(site, br_stream_sort(keys, &desc));
}
