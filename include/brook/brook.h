/* brook/brook.h: the C API.
 *
 * A function that can fail returns a status, and br_last_error then says why. In a descriptor
 * zero means the default, so start from {0}; `reserved` is room for later fields and stays zero.
 * Any thread may use any handle. */
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library in use, which may be newer than BR_VERSION. */
BR_API const char *br_version(void);

/* The message of the calling thread's last failure, valid until its next call into Brook. */
BR_API const char *br_last_error(void);

/* Contexts */

typedef enum br_switch { BR_DEFAULT = 0, BR_ON = 1, BR_OFF = 2 } br_switch;

/* A field left zero comes from the environment variable beside it. */
typedef struct br_context_desc {
    const char *device;    /* BROOK_DEVICE: "auto", "cpu", "cuda[:N]", "gl[:N]" or "check" */
    const char *cache_dir; /* BROOK_CACHE_DIR */
    const char *compiler;  /* BROOK_CC */
    const char *debug;     /* BROOK_DEBUG: for testing Brook itself; its words may change */
    int64_t memory_limit;  /* BROOK_MEMORY, in bytes */
    int threads;           /* BROOK_THREADS */
    br_switch fuse;        /* BROOK_FUSE */
    br_switch stats;       /* BROOK_STATS */
    const char *limits;    /* BROOK_LIMITS: such as "inputs=4,outputs=1"; "" for none */
    const char *trace;     /* BROOK_TRACE: the path of a file */
    uint64_t reserved[15];
} br_context_desc;

typedef struct br_stats {
    int64_t calls;      /* kernel calls, scans, scatters, gathers and sorts recorded */
    int64_t launches;   /* fused groups and passes of split calls that ran */
    int64_t compiles;   /* groups that were in neither the memory nor the disk cache */
    int64_t bytes;      /* device memory held now, idle buffers included */
    int64_t peak_bytes; /* the most that `bytes` has been */
    int64_t sent_bytes; /* under MPI, the elements that this process has sent to others */
    uint64_t reserved[15];
} br_stats;

/* `desc` may be NULL. */
BR_API br_status br_context_create(const br_context_desc *desc, br_context **context);

/* Releases the context's remaining streams, then the context. Accepts NULL. */
BR_API void br_context_destroy(br_context *context);

/* The context of .br programs, made from the environment on first use. It lasts until exit. */
BR_API br_status br_context_shared(br_context **context);

/* The device in use, as BROOK_DEVICE would name it: "cpu", "cuda:0" or "check". Under "auto" it is
 * where the latest work ran. */
BR_API const char *br_context_device(const br_context *context);

/* Computes every stream of the context, syncs the wrapped ones, and waits. */
BR_API br_status br_context_sync(br_context *context);

BR_API br_status br_context_stats(br_context *context, br_stats *stats);

/* Modules and kernels */

typedef struct br_module_desc {
    const char *source;              /* kernel text; if NULL, `path` is a source or module file */
    const char *path;                /* with `source` or `data`, only the name that messages show */
    const char *const *defines;      /* "NAME" or "NAME=VALUE"; the list ends with NULL */
    const char *const *include_dirs; /* the list ends with NULL */
    const char *compiler;            /* the preprocessor's command; default as BROOK_CC */
    bool fast_math;                  /* trade exact results for speed */
    const char *std;                 /* the dialect: "brook" (the default) or "brookgpu" */
    const void *data;                /* in place of `source`, the bytes of a module file */
    size_t size;                     /* of `data` */
    uint64_t reserved[14];
} br_module_desc;

/* Checks the source. On BR_ERROR_SOURCE, br_last_error holds all the diagnostics. */
BR_API br_status br_module_load(const br_module_desc *desc, br_module **module);

/* Pending calls and streams keep what they need, so this is safe at any time. Accepts NULL. */
BR_API void br_module_release(br_module *module);

/* Finds a kernel or reduction. The handle is valid until its module is released. */
BR_API br_status br_module_kernel(br_module *module, const char *name, br_kernel **kernel);

/* The names that br_module_kernel finds, in the order of the source. NULL past the last. */
BR_API const char *br_module_kernel_name(const br_module *module, size_t index);

/* Streams */

typedef struct br_stream_desc {
    const char *type;           /* "float" (the default), "uchar4", ..., or a type of `module` */
    br_module *module;          /* declares `type`, if that is a struct or a typedef */
    int rank;                   /* default: up to the last extent that is not zero, at least 1 */
    int64_t shape[BR_MAX_RANK]; /* slowest axis first, as in a C array */
    const char *label;          /* the stream's name in messages */
    uint64_t reserved[16];
} br_stream_desc;

typedef enum br_memory { BR_MEMORY_HOST = 0, BR_MEMORY_CUDA = 1 } br_memory;

/* A new stream of zeros. It takes no memory until it is used. */
BR_API br_status br_stream_create(br_context *context, const br_stream_desc *desc,
                                  br_stream **stream);

/* A stream that lives in the caller's memory, packed and row-major. The memory is Brook's from
 * a call that uses the stream until br_stream_sync or br_stream_release of that stream. */
BR_API br_status br_stream_wrap(br_context *context, const br_stream_desc *desc, br_memory kind,
                                void *memory, br_stream **stream);

/* A view of the positions from `begin` up to `end` on each of the `rank` axes, slowest first. It
 * stands for that part of whatever the parent holds, and writes to it show in the parent. */
BR_API br_status br_stream_domain(br_stream *parent, int rank, const int64_t *begin,
                                  const int64_t *end, br_stream **view);

/* A read-only stream of float or double, or a vector of them, that counts from `low` up to `high`,
 * which are elements of `size` bytes. */
BR_API br_status br_stream_iterator(br_context *context, const br_stream_desc *desc,
                                    const void *low, const void *high, size_t size,
                                    br_stream **stream);

/* Pending calls that use the stream still run. A wrapped stream is synced first, and the status
 * is that of the sync; the handle is gone either way. Accepts NULL. */
BR_API br_status br_stream_release(br_stream *stream);

/* Copy all elements from or to packed host memory. `size` must equal br_stream_bytes. */
BR_API br_status br_stream_upload(br_stream *stream, const void *data, int64_t size);
BR_API br_status br_stream_download(br_stream *stream, void *data, int64_t size);

/* Computes the stream and waits. Wrapped memory then holds its elements, and is the caller's. */
BR_API br_status br_stream_sync(br_stream *stream);

/* The failure that the stream is known to hold, such as a vout's overflow. It computes nothing. */
BR_API br_status br_stream_status(br_stream *stream);

/* Writes the elements as streamPrint does, in pieces of `size` bytes of text. */
typedef void br_text_writer(void *data, const char *text, size_t size);
BR_API br_status br_stream_print(br_stream *stream, br_text_writer *write, void *data);

/* Exchanges elements, shapes and wrapped memory, without copying. The types must be equal. */
BR_API br_status br_stream_swap(br_stream *a, br_stream *b);

/* Gives `target` the elements and shape of `source`, without copying. The types must be equal. */
BR_API br_status br_stream_assign(br_stream *target, br_stream *source);

/* These give 0 or NULL for a NULL stream. Axis 0 is the slowest; an axis past the rank gives 0. */
BR_API br_context *br_stream_context(const br_stream *stream);
BR_API const char *br_stream_type(const br_stream *stream);
BR_API int br_stream_rank(const br_stream *stream);
BR_API int64_t br_stream_extent(const br_stream *stream, int axis);
BR_API int64_t br_stream_count(const br_stream *stream);
BR_API int64_t br_stream_bytes(const br_stream *stream);

/* Files */

typedef enum br_file_format {
    BR_FILE_BY_NAME = 0, /* .npy if the path ends so, or a file to load starts as one; else raw */
    BR_FILE_NPY = 1,
    BR_FILE_RAW = 2 /* packed row-major elements, and nothing else */
} br_file_format;

typedef enum br_byte_order {
    BR_HOST_ENDIAN = 0,
    BR_LITTLE_ENDIAN = 1,
    BR_BIG_ENDIAN = 2
} br_byte_order;

typedef struct br_file_desc {
    br_file_format format;
    br_byte_order byte_order; /* a .npy file that is loaded states its own */
    int64_t offset;           /* for loading: the bytes to skip at the start of the file */
    bool as_complex;          /* for saving: float2 or double2 elements are complex numbers */
    uint64_t reserved[15];
} br_file_desc;

/* Gives the stream the file's elements, which are read when they are needed. Type and shape must
 * match, but a stream without elements takes the file's shape. The file may then be replaced or
 * removed; changing it in place makes reading fail. `desc` may be NULL. */
BR_API br_status br_stream_load(br_stream *stream, const char *path, const br_file_desc *desc);

/* Loads a .npy file into a new stream of the file's type and shape. Complex numbers give float2 or
 * double2, and structured dtypes are refused. */
BR_API br_status br_stream_from_file(br_context *context, const char *path,
                                     const br_file_desc *desc, br_stream **stream);

/* Computes the stream and writes it. An existing file is replaced only by a complete one. */
BR_API br_status br_stream_save(br_stream *stream, const char *path, const br_file_desc *desc);

/* Processes. Under MPI (brook/mpi.h) each holds a part of every stream; one alone holds all. */

/* This process's number from 0, and how many there are. They give 0 for NULL. */
BR_API int br_context_process_rank(const br_context *context);
BR_API int br_context_process_count(const br_context *context);

/* This process's part is the `count` elements from `first` on, in row-major order. It is whole
 * slices of the slowest axis whose extent is not 1, and may be empty. They give 0 for NULL. */
BR_API int64_t br_stream_local_first(const br_stream *stream);
BR_API int64_t br_stream_local_count(const br_stream *stream);

/* Copy only that part, which has `size` bytes. All processes call them together. */
BR_API br_status br_stream_upload_local(br_stream *stream, const void *data, int64_t size);
BR_API br_status br_stream_download_local(br_stream *stream, void *data, int64_t size);

/* Calls */

/* One argument of a call. Make it with the br_arg_ functions; the fields are private. */
typedef struct br_arg {
    int kind;
    size_t size;
    union {
        br_stream *stream;
        const void *data;
        void *result;
        int64_t integer;
        double real;
    } as;
} br_arg;

/* Any stream parameter, or the stream that a reduction folds into. */
BR_API br_arg br_arg_stream(br_stream *stream);

/* A scalar constant, converted to the parameter's type. br_arg_real needs a floating one. */
BR_API br_arg br_arg_int(int64_t value);
BR_API br_arg br_arg_real(double value);

/* A constant of any type, as the bytes of that type. They are copied during the call. */
BR_API br_arg br_arg_data(const void *data, size_t size);

/* Where a reduction puts its result, before the call returns. */
BR_API br_arg br_arg_result(void *result, size_t size);

/* Calls a kernel, with arguments in the order of its parameters, on the context of its streams.
 * Types and shapes are checked now. The work runs when a result is needed. */
BR_API br_status br_call(br_kernel *kernel, const br_arg *args, size_t count);

/* The same, and messages about this call, now or later, start with "file:line: ". */
BR_API br_status br_call_at(br_kernel *kernel, const br_arg *args, size_t count, const char *file,
                            int line);

typedef struct br_call_desc {
    const char *file; /* as for br_call_at */
    int line;
    /* For a kernel whose outputs are all scatter outputs: the positions to run, x first. If all of
     * `size` is zero, the streams give it; otherwise a zero means 1. Inputs must cover them. */
    int64_t offset[BR_MAX_RANK], size[BR_MAX_RANK];
    /* Bit i says that argument i is a stream whose elements are not needed after this call, so they
     * need never be stored. It then holds zeros, unless the call writes it. */
    uint64_t spent;
    uint64_t reserved[15];
} br_call_desc;

BR_API br_status br_call_with(br_kernel *kernel, const br_call_desc *desc, const br_arg *args,
                              size_t count);

/* Scans, scatters and sorts */

typedef enum br_builtin_op {
    BR_OP_ADD = 1, /* these four work on each component */
    BR_OP_MUL = 2,
    BR_OP_MIN = 3,
    BR_OP_MAX = 4,
    BR_OP_ASSIGN = 5, /* for br_stream_scatter: the last position wins */
    BR_OP_FETCH = 6,  /* for br_stream_gather: leaves the source as it is */
    BR_OP_INC = 7     /* for br_stream_gather: adds 1 to each component */
} br_builtin_op;

/* An operator: set one of the first two fields. */
typedef struct br_op_desc {
    br_kernel *kernel; /* a reduce function with no other parameters than its two operands */
    br_builtin_op builtin;
    const char *file; /* as for br_call_at */
    int line;
    uint64_t reserved[16];
} br_op_desc;

/* target[i] is the fold of source[0] to source[i], in row-major order. */
BR_API br_status br_stream_scan(br_stream *target, br_stream *source, const br_op_desc *op);

/* target[0] is `first`, an element of `size` bytes.
 * After it, target[i] is op(target[i - 1], source[i - 1]). */
BR_API br_status br_stream_scan_exclusive(br_stream *target, br_stream *source,
                                          const br_op_desc *op, const void *first, size_t size);

/* Folds source[p] into target[index[p]], unless that is outside. The operator must commute. An
 * index has a component for each axis of the target, x first. */
BR_API br_status br_stream_scatter(br_stream *target, br_stream *index, br_stream *source,
                                   const br_op_desc *op);

/* For each p in order: target[p] = source[index[p]], and then op updates source[index[p]]. Indices
 * are clamped. */
BR_API br_status br_stream_gather(br_stream *target, br_stream *index, br_stream *source,
                                  const br_op_desc *op);

typedef struct br_sort_desc {
    br_stream *values; /* if set, its elements move with the keys */
    const char *file;  /* as for br_call_at */
    int line;
    uint64_t reserved[16];
} br_sort_desc;

/* Ascending and stable, in row-major order. The zeros are equal and NaNs come last. `desc` may be
 * NULL. */
BR_API br_status br_stream_sort(br_stream *keys, const br_sort_desc *desc);

/* Block kernels */

/* What CUDA writes between <<< and >>>, x first. A zero extent means 1. */
typedef struct br_grid_desc {
    uint32_t blocks[3], threads[3];
    int64_t shared_bytes; /* for `extern __shared__` */
    const char *file;     /* as for br_call_at */
    int line;
    uint64_t reserved[16];
} br_grid_desc;

/* Launches a __global__ kernel. A pointer parameter takes a stream, which it may write in place. */
BR_API br_status br_call_grid(br_context *context, br_kernel *kernel, const br_grid_desc *grid,
                              const br_arg *args, size_t count);

#ifdef __cplusplus
}
#endif

#endif
