/* brook/brook2003.h: the interface of the 2003 prototype, for C and C++ files. It works on the
 * context of .br programs and, like them, ends the program with status 1 at an error.
 * Names that end in an underscore are internal. */
#ifndef BROOK_BROOK2003_H
#define BROOK_BROOK2003_H

#include "brook.h"
#include "vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct br_2003_stream_ *stream;
typedef struct br_2003_kernel_ *kernel;

enum {
    STREAM_SCATTER_ASSIGN = BR_OP_ASSIGN,
    STREAM_SCATTER_FLOAT_ASSIGN = BR_OP_ASSIGN,
    STREAM_SCATTER_INTEGER_ASSIGN = BR_OP_ASSIGN,
    STREAM_SCATTER_ADD = BR_OP_ADD,
    STREAM_SCATTER_FLOAT_ADD = BR_OP_ADD,
    STREAM_SCATTER_INTEGER_ADD = BR_OP_ADD,
    STREAM_SCATTER_MUL = BR_OP_MUL,
    STREAM_SCATTER_FLOAT_MUL = BR_OP_MUL,
    STREAM_SCATTER_INTEGER_MUL = BR_OP_MUL,
    STREAM_GATHER_FETCH = BR_OP_FETCH,
    STREAM_GATHER_FLOAT_FETCH = BR_OP_FETCH,
    STREAM_GATHER_INTEGER_FETCH = BR_OP_FETCH,
    STREAM_GATHER_INC = BR_OP_INC,
    STREAM_GATHER_FLOAT_INC = BR_OP_INC,
    STREAM_GATHER_INTEGER_INC = BR_OP_INC
};

/* With NULL for `data`, the elements are zeros. */
#define LoadStream(type, count, data)                                                              \
    br_2003_load_stream_(BR_2003_HERE_, BR_2003_TEXT_(type), sizeof(type), count, data)
#define StoreStream(s, data) br_2003_store_(BR_2003_HERE_, s, data)
#define FreeStream(s) br_2003_free_stream_(s)

/* The first kernel of a file or a text, or the one that a second argument names. */
#define LoadKernel(...)                                                                            \
    br_2003_load_kernel_(BR_2003_HERE_, false, BR_2003_TWO_(__VA_ARGS__, NULL, ))
#define LoadKernelText(...)                                                                        \
    br_2003_load_kernel_(BR_2003_HERE_, true, BR_2003_TWO_(__VA_ARGS__, NULL, ))
#define FreeKernel(k) br_2003_free_kernel_(k)

/* Arguments come in the order of the parameters: streams, constants, and for a reduction's result
 * a stream or the address of a variable. */
#define KernelMap(k, ...) BR_2003_CALL_(k, __VA_ARGS__)
#define KernelReduce(k, ...) BR_2003_CALL_(k, __VA_ARGS__)

/* `op` is one of the names above, or a reduce function. */
#define ScatterOp(values, index, target, op)                                                       \
    br_2003_indexed_(BR_2003_HERE_, br_stream_scatter, target, index, values, BR_2003_OP_(op))
#define GatherOp(result, index, source, op)                                                        \
    br_2003_indexed_(BR_2003_HERE_, br_stream_gather, result, index, source, BR_2003_OP_(op))

/* All that follows is internal. */

#define BR_2003_HERE_ br_2003_site_at_(__FILE__, __LINE__)
#define BR_2003_TEXT_(type) #type
#define BR_2003_TWO_(first, second, ...) first, second

struct br_2003_kernel_ {
    br_module *module;
    br_kernel *handle;
};

/* Only kernel source describes a struct. So a stream of one has no handle until it meets a kernel,
 * and its elements wait in host memory. */
struct br_2003_stream_ {
    br_stream *handle;
    br_stream_desc desc;
    void *waiting;
    size_t bytes;
};

typedef struct br_2003_site_ {
    const char *file;
    int line;
} br_2003_site_;

static inline br_2003_site_ br_2003_site_at_(const char *file, int line) {
    br_2003_site_ site = {file, line};
    return site;
}

__attribute__((noreturn)) static inline void br_2003_fail_(br_2003_site_ site, const char *text) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: error: %s\n", site.file, site.line, text);
    exit(1);
}

/* A message that starts with a place, such as that of an earlier call, keeps it. */
static inline void br_2003_require_(br_2003_site_ site, br_status status) {
    if (status == BR_OK)
        return;
    const char *text = br_last_error();
    int place = 0;
    if (sscanf(text, "%*[^:\n]:%*[0-9]:%n", &place) < 0 || place == 0)
        br_2003_fail_(site, text);
    fflush(stdout);
    bool is_worded = status == BR_ERROR_SOURCE || strncmp(text + place, " error:", 7) == 0;
    fprintf(stderr, "%.*s%s%s\n", place, text, is_worded ? "" : " error:", text + place);
    exit(1);
}

static inline void *br_2003_allocate_(br_2003_site_ site, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        br_2003_fail_(site, "out of memory");
    return memory;
}

static inline br_status br_2003_create_(stream s, const void *data) {
    br_context *context;
    br_status status = br_context_shared(&context);
    if (status == BR_OK)
        status = br_stream_create(context, &s->desc, &s->handle);
    return status == BR_OK && data ? br_stream_upload(s->handle, data, (int64_t)s->bytes) : status;
}

static inline stream br_2003_load_stream_(br_2003_site_ site, const char *type, size_t size,
                                          int64_t count, const void *data) {
    if (count < 0)
        br_2003_fail_(site, "a stream cannot have a negative number of elements");
    stream s = (stream)br_2003_allocate_(site, 1, sizeof *s);
    s->desc.type = strcmp(type, "_Bool") == 0 ? "bool" : type;
    s->desc.shape[0] = count;
    s->bytes = (size_t)count * size;
    br_status status = br_2003_create_(s, data);
    if (status != BR_ERROR_TYPE) {
        br_2003_require_(site, status);
        return s;
    }
    s->waiting = br_2003_allocate_(site, (size_t)count, size);
    if (data)
        memcpy(s->waiting, data, s->bytes);
    return s;
}

/* `module` may be NULL. */
static inline br_stream *br_2003_handle_(br_2003_site_ site, stream s, br_module *module) {
    if (!s)
        br_2003_fail_(site, "a stream is NULL");
    if (s->waiting) {
        s->desc.module = module;
        br_2003_require_(site, br_2003_create_(s, s->waiting));
        free(s->waiting);
        s->waiting = NULL;
    }
    return s->handle;
}

static inline void br_2003_store_(br_2003_site_ site, stream s, void *data) {
    if (s && s->waiting && !data)
        br_2003_fail_(site, "the host's data for the stream is NULL");
    if (s && s->waiting) {
        memcpy(data, s->waiting, s->bytes);
        return;
    }
    br_stream *handle = br_2003_handle_(site, s, NULL);
    br_2003_require_(site, br_stream_download(handle, data, br_stream_bytes(handle)));
}

static inline void br_2003_free_stream_(stream s) {
    if (!s)
        return;
    br_stream_release(s->handle);
    free(s->waiting);
    free(s);
}

static inline kernel br_2003_load_kernel_(br_2003_site_ site, bool is_text, const char *source,
                                          const char *name) {
    br_module_desc desc;
    memset(&desc, 0, sizeof desc);
    *(is_text ? &desc.source : &desc.path) = source;
    br_module *module;
    br_2003_require_(site, br_module_load(&desc, &module));
    if (!name && !(name = br_module_kernel_name(module, 0)))
        br_2003_fail_(site, "the source has no kernel that the host can call");
    kernel k = (kernel)br_2003_allocate_(site, 1, sizeof *k);
    k->module = module;
    br_2003_require_(site, br_module_kernel(module, name, &k->handle));
    return k;
}

static inline void br_2003_free_kernel_(kernel k) {
    if (k)
        br_module_release(k->module);
    free(k);
}

typedef struct br_2003_argument_ {
    bool is_stream;
    stream s;
    br_arg plain;
} br_2003_argument_;

static inline br_2003_argument_ br_2003_of_stream_(stream s) {
    br_2003_argument_ argument = {true, s, br_arg_stream(NULL)};
    return argument;
}

static inline br_2003_argument_ br_2003_of_plain_(br_arg plain) {
    br_2003_argument_ argument = {false, NULL, plain};
    return argument;
}

static inline void br_2003_call_(br_2003_site_ site, kernel k, const br_2003_argument_ *arguments,
                                 size_t count) {
    if (!k)
        br_2003_fail_(site, "the kernel is NULL");
    br_arg *args = (br_arg *)br_2003_allocate_(site, count, sizeof *args);
    for (size_t i = 0; i < count; i++)
        args[i] = arguments[i].is_stream
                      ? br_arg_stream(br_2003_handle_(site, arguments[i].s, k->module))
                      : arguments[i].plain;
    br_status status = br_call_at(k->handle, args, count, site.file, site.line);
    free(args);
    br_2003_require_(site, status);
}

typedef struct br_2003_op_ {
    kernel k;
    int builtin;
} br_2003_op_;

static inline br_2003_op_ br_2003_kernel_op_(kernel k) {
    br_2003_op_ op = {k, 0};
    return op;
}

static inline br_2003_op_ br_2003_builtin_op_(int builtin) {
    br_2003_op_ op = {NULL, builtin};
    return op;
}

typedef br_status br_2003_operation_(br_stream *, br_stream *, br_stream *, const br_op_desc *);

static inline void br_2003_indexed_(br_2003_site_ site, br_2003_operation_ *run, stream target,
                                    stream index, stream source, br_2003_op_ op) {
    br_op_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.kernel = op.k ? op.k->handle : NULL;
    desc.builtin = (br_builtin_op)op.builtin;
    desc.file = site.file;
    desc.line = site.line;
    br_module *module = op.k ? op.k->module : NULL;
    if (!module && target && source)
        module = target->desc.module ? target->desc.module : source->desc.module;
    br_stream *to = br_2003_handle_(site, target, module);
    br_stream *from = br_2003_handle_(site, source, module);
    br_2003_require_(site, run(to, br_2003_handle_(site, index, module), from, &desc));
}

#ifdef __cplusplus
#include <type_traits>

static inline br_2003_op_ br_2003_any_op_(kernel k) {
    return br_2003_kernel_op_(k);
}
static inline br_2003_op_ br_2003_any_op_(int builtin) {
    return br_2003_builtin_op_(builtin);
}
#define BR_2003_OP_(op) br_2003_any_op_(op)

template <class T> static br_arg br_2003_constant_(const T &value, std::true_type /* a class */) {
    return br_arg_data(&value, sizeof value);
}
template <class T> static br_arg br_2003_constant_(const T &value, std::false_type) {
    return std::is_floating_point<T>::value ? br_arg_real((double)value)
                                            : br_arg_int((int64_t)value);
}
static inline br_2003_argument_ br_2003_of_(stream s) {
    return br_2003_of_stream_(s);
}
template <class T> static br_2003_argument_ br_2003_of_(T *result) {
    return br_2003_of_plain_(br_arg_result(result, sizeof *result));
}
template <class T> static br_2003_argument_ br_2003_of_(const T &value) {
    return br_2003_of_plain_(br_2003_constant_(value, std::is_class<T>()));
}
template <class... T>
static void br_2003_call_with_(br_2003_site_ site, kernel k, const T &...all) {
    br_2003_argument_ arguments[] = {br_2003_of_(all)...};
    br_2003_call_(site, k, arguments, sizeof...(all));
}
#define BR_2003_CALL_(k, ...) br_2003_call_with_(BR_2003_HERE_, k, __VA_ARGS__)

#else
/* clang-format off */
#define BR_2003_OP_(op) _Generic((op), kernel: br_2003_kernel_op_, default: br_2003_builtin_op_)(op)

/* Every branch has to compile for any type, so each sees `x` only if it is the one to be taken.
 * The classes are 1 to 4 for integers, 5 for pointers and 8 for floating types. */
#define BR_2003_CLASS_(x, low, high) \
    (__builtin_classify_type(x) >= (low) && __builtin_classify_type(x) <= (high))
#define BR_2003_IF_(x, low, high, other) __builtin_choose_expr(BR_2003_CLASS_(x, low, high), (x), other)
#define BR_2003_POINTER_(x) BR_2003_IF_(x, 5, 5, (char *)NULL)
#define BR_2003_PLAIN_(x) \
    (BR_2003_CLASS_(x, 1, 4) ? br_arg_int((int64_t)BR_2003_IF_(x, 1, 4, 0)) \
     : BR_2003_CLASS_(x, 8, 8) ? br_arg_real((double)BR_2003_IF_(x, 8, 8, 0)) \
     : BR_2003_CLASS_(x, 5, 5) ? br_arg_result(BR_2003_POINTER_(x), sizeof *BR_2003_POINTER_(x)) \
     : br_arg_data((__typeof__((void)0, (x))[]){(x)}, sizeof(__typeof__(x))))
#define BR_2003_OF_(x) \
    _Generic((x), stream: br_2003_of_stream_(_Generic((x), stream: (x), default: NULL)), \
                  default: br_2003_of_plain_(BR_2003_PLAIN_(x)))

#define BR_2003_1_(x) BR_2003_OF_(x)
#define BR_2003_2_(x, ...) BR_2003_OF_(x), BR_2003_1_(__VA_ARGS__)
#define BR_2003_3_(x, ...) BR_2003_OF_(x), BR_2003_2_(__VA_ARGS__)
#define BR_2003_4_(x, ...) BR_2003_OF_(x), BR_2003_3_(__VA_ARGS__)
#define BR_2003_5_(x, ...) BR_2003_OF_(x), BR_2003_4_(__VA_ARGS__)
#define BR_2003_6_(x, ...) BR_2003_OF_(x), BR_2003_5_(__VA_ARGS__)
#define BR_2003_7_(x, ...) BR_2003_OF_(x), BR_2003_6_(__VA_ARGS__)
#define BR_2003_8_(x, ...) BR_2003_OF_(x), BR_2003_7_(__VA_ARGS__)
#define BR_2003_9_(x, ...) BR_2003_OF_(x), BR_2003_8_(__VA_ARGS__)
#define BR_2003_10_(x, ...) BR_2003_OF_(x), BR_2003_9_(__VA_ARGS__)
#define BR_2003_11_(x, ...) BR_2003_OF_(x), BR_2003_10_(__VA_ARGS__)
#define BR_2003_12_(x, ...) BR_2003_OF_(x), BR_2003_11_(__VA_ARGS__)
#define BR_2003_13_(x, ...) BR_2003_OF_(x), BR_2003_12_(__VA_ARGS__)
#define BR_2003_14_(x, ...) BR_2003_OF_(x), BR_2003_13_(__VA_ARGS__)
#define BR_2003_15_(x, ...) BR_2003_OF_(x), BR_2003_14_(__VA_ARGS__)
#define BR_2003_16_(x, ...) BR_2003_OF_(x), BR_2003_15_(__VA_ARGS__)
#define BR_2003_17TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define BR_2003_COUNT_(...) \
    BR_2003_17TH_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
#define BR_2003_PASTE_(count) BR_2003_##count##_
#define BR_2003_COUNTED_(k, count, ...) \
    br_2003_call_(BR_2003_HERE_, k, (br_2003_argument_[]){BR_2003_PASTE_(count)(__VA_ARGS__)}, count)
#define BR_2003_CALL_(k, ...) BR_2003_COUNTED_(k, BR_2003_COUNT_(__VA_ARGS__), __VA_ARGS__)
/* clang-format on */
#endif

#endif
