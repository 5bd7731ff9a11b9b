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

struct br_kernel;

/* A handle. It is null while empty. */
typedef struct br_stream *br_host_stream;

/* The kernels of one .br file, loaded when first needed. */
struct br_host_unit {
    const char *br_source;
    int br_fast_math;
    struct br_module *br_loaded;
};

/* A place in the program, and the stream or kernel that is named there. */
struct br_host_site {
    const char *br_file;
    int br_line;
    const char *br_name;
    const char *br_type;          /* of the stream's elements, if it is known */
    struct br_host_unit *br_unit; /* declares the kernel, or a type that is not built in */
};
typedef const struct br_host_site *br_host_at;

/* Declarations. The last parameters are a rank and four extents. */

br_host_stream br_host_new(br_host_at, br_host_stream *, int, long, long, long, long);
int br_host_new_static(br_host_at, br_host_stream *, int, long, long, long, long);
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

/* The stream operations */

void br_host_create(br_host_at, br_host_stream, int, long, long, long, long);
void br_host_drop(br_host_at, br_host_stream *);
void br_host_clear(br_host_at, br_host_stream);
void br_host_assign(br_host_at, br_host_stream, br_host_stream);
void br_host_swap(br_host_at, br_host_stream, br_host_stream);
void br_host_sync(br_host_at, br_host_stream);
long br_host_count(br_host_stream);
br_host_stream br_host_handle(br_host_stream);
struct br_context *br_host_context(br_host_at);

/* The last parameter is the size of the host's array, or -1. */
void br_host_read(br_host_at, br_host_stream, const void *, long);
void br_host_write(br_host_at, br_host_stream, void *, long);

/* Kernel calls */

struct br_host_argument {
    const char *br_name;
    br_host_stream br_handle;
    const void *br_constant;
    void *br_result;
    unsigned long br_size;
};
void br_host_call(br_host_at, struct br_kernel **, const struct br_host_argument *, int);

/* dim3. The last parameters of a launch are the blocks, the threads and the shared bytes. */
struct br_host_dim3 {
    unsigned x, y, z;
};
void br_host_launch(br_host_at, struct br_kernel **, const struct br_host_argument *, int,
                    struct br_host_dim3, struct br_host_dim3, long);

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
