/* brook/host.h: what the rewritten host code of a .br file calls. INTERNAL: nothing here is for
 * people to use, and any of it may change. The output of `brook compile` does not depend on it.
 *
 * It is read before the first line of every .br file. So it includes no system header, which
 * would settle the feature-test macros too early, and every name in it has the prefix, which
 * keeps it clear of -D options. The functions are in libbrook_host.a. Unlike those of libbrook,
 * they print a failure and end the program with status 1. */
#ifndef BROOK_HOST_H
#define BROOK_HOST_H

#ifdef __BROOK__
#pragma GCC system_header
/* The compiler keeps these quiet by looking at macros and comments, which it no longer sees. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wparentheses-equality"
#pragma clang diagnostic ignored "-Wself-assign"
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wunused-value"
#else
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#endif
#endif

/* Objects and the output of brcc outlive a release. A change here that would break them renames
 * this variable, so that they fail to link, with its name as the message. */
extern const char br_host_2_or_translate_the_br_file_again;

/* System headers, once preprocessed, suit only the compiler that read them. */
#ifdef __clang__
struct br_host_read_by_clang;
#endif

struct br_kernel;

/* A handle. It is null while empty. */
typedef struct br_stream *br_host_stream;

/* The kernels of one .br file, loaded when first needed. */
struct br_host_unit {
    const char *br_source;
    const char *br_std;
    int br_fast_math;
    struct br_module *br_loaded;
    const char *br_interface;
};

/* A place in the program, and the stream or kernel that is named there. */
struct br_host_site {
    const char *br_file;
    int br_line;
    const char *br_name;
    const char *br_type;          /* of the stream's elements, if it is known */
    struct br_host_unit *br_unit; /* declares that type, if it is not built in */
};
typedef const struct br_host_site *br_host_at;

/* A place in a stream, fastest axis first. */
struct br_host_position {
    long br_along[4];
};

/* Declarations. These take a rank and four extents, and an iterator also its two bounds and the
 * size of each. */

br_host_stream br_host_new(br_host_at, br_host_stream *, int, long, long, long, long);
br_host_stream br_host_new_iterator(br_host_at, br_host_stream *, int, long, long, long, long,
                                    const void *, unsigned long);

/* Gives a static handle its stream, unless another thread was first. */
int br_host_keep(br_host_stream *, br_host_stream);
void br_host_leave(br_host_stream *);

struct br_host_array {
    br_host_stream *br_handles;
    unsigned long br_count;
};
struct br_host_array br_host_enter_array(void *, unsigned long);
void br_host_leave_array(struct br_host_array *);

/* Stands in for a malloc of memory that holds handles. */
void *br_host_zeroed(unsigned long);

/* Handles. These give an empty one a stream without elements, so that it can be changed through
 * a copy. br_host_claim also takes a handle that was never initialised. */

br_host_stream br_host_lend(br_host_at, const br_host_stream *);
br_host_stream br_host_claim(br_host_at, br_host_stream *);

/* Gives the address of a parameter, having noted that it does not own its stream. */
br_host_stream *br_host_borrow(br_host_at, br_host_stream *);

/* In the old dialect a parameter is a handle of its own, which br_host_exchange may change. These
 * make it one more owner of its stream, and end that. */
br_host_stream *br_host_share(br_host_at, br_host_stream *);
void br_host_leave_shared(br_host_stream **);
void br_host_exchange(br_host_stream *, br_host_stream *);

/* Gives the stream back, unless the handle is empty. */
br_host_stream br_host_given(br_host_at, br_host_stream);

/* Puts a view of the stream in the handle, in place of an earlier one. The number is the rank. */
br_host_stream br_host_domain(br_host_at, br_host_stream *, br_host_stream, int,
                              struct br_host_position, struct br_host_position);

/* The stream operations */

void br_host_create(br_host_at, br_host_stream, int, long, long, long, long);
void br_host_drop(br_host_at, br_host_stream *);
void br_host_clear(br_host_at, br_host_stream);
void br_host_assign(br_host_at, br_host_stream, br_host_stream);
void br_host_swap(br_host_at, br_host_stream, br_host_stream);
void br_host_sync(br_host_at, br_host_stream);
long br_host_count(br_host_at, br_host_stream);
const float *br_host_size(br_host_at, br_host_stream, float *);
void br_host_print(br_host_at, br_host_stream, int);
br_host_stream br_host_handle(br_host_stream);
struct br_context *br_host_context(br_host_at);

/* The last parameter is the size of the host's array, or -1. */
void br_host_read(br_host_at, br_host_stream, const void *, long);
void br_host_write(br_host_at, br_host_stream, void *, long);

void br_host_load(br_host_at, br_host_stream, const char *);
void br_host_save(br_host_at, br_host_stream, const char *);

/* A process's own part of a stream. */
int br_host_process_rank(br_host_at);
int br_host_process_count(br_host_at);
long br_host_local_first(br_host_at, br_host_stream);
long br_host_local_count(br_host_at, br_host_stream);
void br_host_read_local(br_host_at, br_host_stream, const void *, long);
void br_host_write_local(br_host_at, br_host_stream, void *, long);

/* br_host_new and then br_host_read, in place of the handle's earlier stream. */
br_host_stream br_host_constant_array(br_host_at, br_host_stream *, int, long, long, long, long,
                                      const void *, long);

/* Kernel calls */

struct br_host_argument {
    const char *br_name;
    br_host_stream br_handle;
    const void *br_constant;
    void *br_result;
    unsigned long br_size;
    int br_is_replaced; /* so the handle may be empty */
};

/* There is one of these for each kernel. */
struct br_host_kernel {
    const char *br_name;
    struct br_host_unit *br_unit;
    struct br_kernel *br_found;
    struct br_host_position br_offset, br_size; /* from domainOffset and domainSize */
};
void br_host_call(br_host_at, struct br_host_kernel *, const struct br_host_argument *, int,
                  unsigned long);

/* dim3. The last parameters of a launch are the blocks, the threads and the shared bytes. */
struct br_host_dim3 {
    unsigned x, y, z;
};
void br_host_launch(br_host_at, struct br_host_kernel *, const struct br_host_argument *, int,
                    struct br_host_dim3, struct br_host_dim3, long);

/* Scans, scatters and sorts. An operator is a reduction, or else a br_builtin_op. */

void br_host_scan(br_host_at, br_host_stream, br_host_stream, struct br_host_kernel *);
void br_host_scan_exclusive(br_host_at, br_host_stream, br_host_stream, struct br_host_kernel *,
                            const void *, unsigned long);
void br_host_scatter(br_host_at, br_host_stream, br_host_stream, br_host_stream,
                     struct br_host_kernel *, int);
void br_host_gather(br_host_at, br_host_stream, br_host_stream, br_host_stream,
                    struct br_host_kernel *, int);
void br_host_sort(br_host_at, br_host_stream, br_host_stream);

/* br_host_scatter with the source first and the target third. */
void br_host_scatter_from(br_host_at, br_host_stream, br_host_stream, br_host_stream,
                          struct br_host_kernel *, int);

/* For a file that uses the C API without including it. The file may have a bool of its own, and
 * feature-test macros, so the headers that deal with those are left to be read again. */
#ifdef BR_HOST_WITH_API
#include "brook.h"
#undef bool
#undef true
#undef false
#undef _STDBOOL_H
#undef __STDBOOL_H
#undef _FEATURES_H
#endif

#endif
