/* device.h: the one interface to every device. Checking, fusion and pooling happen above it.
 * A device is used by one thread at a time, and runs its work in the order given. */
#ifndef BR_DEVICE_DEVICE_H
#define BR_DEVICE_DEVICE_H

#include "base/box.h"
#include "device/settings.h"

typedef struct br_device br_device;
typedef struct br_properties br_properties;
typedef struct br_sort_job br_sort_job;
typedef struct br_product_job br_product_job;
typedef struct br_allocation br_allocation;

/* Index 0 of a buffer slot lies at memory + offset, which may be outside the `size` bytes. */
typedef struct br_binding {
    void *memory;
    int64_t size, offset;
    /* If `per_block` is not 0, block b keeps to that many bytes from first + b * per_block on,
     * counted from index 0. So a device need not reach all of a large buffer at once. */
    int64_t first, per_block;
} br_binding;

/* A block kernel's launch, in CUDA's terms and within its limits. */
typedef struct br_dims {
    uint32_t blocks[3], threads[3];
    int64_t shared_bytes; /* dynamic */
} br_dims;

/* The master copy of a __constant__ variable. */
typedef struct br_constant {
    const void *memory;
    uint64_t version; /* from 1; it grows whenever the memory is written */
} br_constant;

typedef struct br_launch {
    int entry;
    int64_t blocks; /* 1 to INT32_MAX */
    const br_binding *buffers;
    const uint64_t *scalars; /* as constants' bits */
    int64_t grain;           /* on a CPU, how many blocks are worth handing to a thread */
    bool in_order;           /* blocks wait for earlier ones */

    /* Block kernels only. A GPU goes by `dims` and ignores `blocks`. */
    const br_dims *dims;
    const br_constant *constants;   /* GPU: by symbol number */
    void *queue;                    /* GPU: a stream of its driver, or NULL for the default one */
    const br_allocation *reachable; /* all that it may use */
    size_t reachable_count;
} br_launch;

/* One argument of a call, whole and packed in host memory. An output holds its previous elements
 * if the kernel reads them, and shares no memory with another argument. */
typedef struct br_plain_argument {
    void *data;
    br_shape shape;
} br_plain_argument;

/* `shape` is that of the inputs and outputs, and is not empty. */
typedef struct br_plain_call {
    const ir_kernel *kernel;
    const br_plain_argument *arguments;
    br_shape shape;
    ir_location site;
    bool is_adapter; /* Brook made the kernel, so warnings are about the site */

    /* A vout has no argument. Its elements go to take_pushed, unless the element at `index` pushes
     * too often; refuse_push then gives the call's failure. */
    void *owner;
    br_status (*take_pushed)(void *owner, int param, const void *elements, int64_t count);
    br_status (*refuse_push)(void *owner, int param, int64_t index);
} br_plain_call;

typedef enum br_allocation_kind {
    BR_ALLOCATION_DEVICE,
    BR_ALLOCATION_PINNED,
    BR_ALLOCATION_MANAGED,
    BR_ALLOCATION_SYMBOL,
    BR_ALLOCATION_STREAM,
    BR_ALLOCATION_FREED /* kept for a while, to name it in reports */
} br_allocation_kind;

/* Memory that block kernels may reach. */
struct br_allocation {
    char *start;
    int64_t size;
    br_allocation_kind kind;
    const char *name; /* of a symbol or stream, or NULL */
    ir_location site; /* where it was allocated, if that is known */
    uint8_t *written; /* on `check`, 1 for each byte that has a value; NULL if all have */
    ir_location freed_site;
    struct br_backing *backing; /* the CUDA runtime's notes, if it made the allocation */
};

typedef struct br_plain_grid {
    const ir_kernel *kernel; /* as the front end made it */
    br_dims dims;
    const void *const *arguments; /* each parameter's bytes, with real addresses in its pointers */
    void *const *symbols;         /* the address of each of the kernel's */
    const br_allocation *allocations; /* in order of address */
    size_t allocation_count;
    ir_location site;
} br_plain_grid;

typedef enum br_direction { BR_TO_DEVICE, BR_TO_HOST, BR_WITHIN_DEVICE } br_direction;

/* A point in a device's work; 0 for none. */
typedef union br_mark {
    uintptr_t number;
    void *event;
} br_mark;

typedef struct br_driver {
    const char *name;
    bool compiles_at_launch; /* so it traces its compiles itself */

    /* Sets the device's target, name and state. BR_ERROR_UNAVAILABLE says what is missing. */
    br_status (*open)(br_device *device, int index);
    void (*close)(br_device *device);
    void (*describe)(br_device *device, br_arena *arena, br_properties *properties);

    br_status (*allocate)(br_device *device, int64_t size, void **memory);
    void (*release)(br_device *device, void *memory, int64_t size);
    br_status (*zero)(br_device *device, void *memory, int64_t size);
    /* The host's side is done with when it returns. */
    br_status (*copy)(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size);

    /* The result must not point into `arena`, which also holds the program. */
    br_status (*compile)(br_device *device, br_arena *arena, const ir_program *program,
                         void **code);
    void (*unload)(br_device *device, void *code);
    br_status (*launch)(br_device *device, void *code, const br_launch *launch);

    /* The rest are optional. */
    /* How many indices are worth trying, where one may fail to open and a later one open. */
    int (*count)(bool only_hardware);
    br_status (*wait)(br_device *device);
    /* How many blocks of a schedule's main entry run at once. */
    int64_t (*resident_blocks)(br_device *device, void *code);
    /* For a device that works on after a call has returned. Reading a mark gives the host's time at
     * which the device passed it, if that can be told, and ends it. False means "not yet". */
    br_mark (*mark)(br_device *device, void *queue);
    bool (*read_mark)(br_device *device, br_mark mark, bool waits, int64_t *time);
    /* Memory that the host can reach too, on a device whose own it cannot. `release` frees it. */
    br_status (*allocate_managed)(br_device *device, int64_t size, void **memory);
    /* How much more it could allocate now, or -1 if it cannot tell. It may be slow. */
    int64_t (*free_bytes)(br_device *device);
    /* These four go together. `copy_beside` is between the device and host memory that is pinned.
     * It starts after all earlier work, and runs beside what follows until `join_copies`. Work
     * after that comes after the copies, and so does the host if it `waits`. */
    bool (*pin)(br_device *device, void *memory, int64_t size);
    void (*unpin)(br_device *device, void *memory);
    br_status (*copy_beside)(br_device *device, br_direction direction, void *to, const void *from,
                             int64_t size);
    br_status (*join_copies)(br_device *device, bool waits);
    /* Whether the caller's memory is this device's, and holds `size` bytes. */
    br_status (*check_foreign)(br_device *device, const void *memory, int64_t size);
    /* Runs a call at once from its unoptimised IR, when the device `is_reference`. */
    br_status (*interpret)(br_device *device, const br_plain_call *call);
    /* Runs a block kernel at once; `check` has this in place of compiling them. If it finds faults
     * it gives BR_ERROR_DEVICE, with their reports as the message. `cuda_error` is then what a GPU
     * would have failed with (700 for an illegal address), or 0 if a GPU would have passed over
     * them. */
    br_status (*interpret_grid)(br_device *device, const br_plain_grid *grid, int *cuda_error);
    /* For a device that is not a GPU. Those sort with block kernels. */
    br_status (*sort)(br_device *device, const br_sort_job *job);
    /* The name of a library that is present and worth using for the job, or NULL. It may load that,
     * and `multiply` then calls it. */
    const char *(*product_library)(br_device *device, const br_product_job *job);
    br_status (*multiply)(br_device *device, const br_product_job *job);
    /* Prints what the device has gathered, when its context or the program ends. */
    void (*report)(br_device *device);
    /* Called in the child of a fork. */
    void (*forked)(br_device *device);
} br_driver;

struct br_device {
    const br_driver *driver;
    const br_settings *settings;
    char name[24]; /* "cuda:0" */
    br_target target;
    char target_name[16]; /* as `--target` takes it: "avx2", "sm_90" */
    char missing[400];    /* why it has no compiler, and what to do; else "" */
    br_limits limits;     /* its own; the settings may have tighter ones */
    bool shares_host_memory;
    bool is_reference;
    bool is_emulated;         /* a GPU in software, which "auto" passes over */
    int64_t compiles;         /* programs that were not in the disk cache */
    int64_t max_shared_bytes; /* of a block, static and dynamic together */
    void *state;
    struct br_output *output; /* what kernels have printed since the last flush */
    struct br_trace *trace;   /* NULL unless the settings ask for one */
};

/* `text` is NULL for a number. */
typedef struct br_property {
    const char *key, *text;
    int64_t number;
} br_property;

struct br_properties {
    BR_LIST(br_property) list;
};

void br_add_text(br_arena *arena, br_properties *properties, const char *key, const char *text);
void br_add_number(br_arena *arena, br_properties *properties, const char *key, int64_t number);

/* All of the device's memory, in bytes, or 0 if it does not say. */
int64_t br_device_memory(br_arena *arena, br_device *device);

extern const br_driver br_cpu_driver, br_cuda_driver, br_gl_driver, br_check_driver;

/* Set before main in a program that has the CUDA runtime. Its pointers tie it to one device, which
 * cannot be `gl`. */
extern bool br_has_cuda_runtime;

/* Opens the device that `name` stands for; "auto" is the GPU below, or else the CPU. The settings
 * must outlive it. */
br_status br_device_open(br_device *device, const char *name, const br_settings *settings);

/* The first CUDA device, or else the first OpenGL one that is real hardware. */
br_status br_device_open_gpu(br_device *device, const br_settings *settings);

void br_device_close(br_device *device);

/* The driver's `compile`, as an event of the trace. */
br_status br_device_compile(br_device *device, br_arena *arena, const ir_program *program,
                            void **code);

/* For a driver's `open`, with the outcome of looking for its compiler. */
void br_note_compiler(br_device *device, br_status status);

/* Waits for the device's work, and writes out what its kernels have printed. */
br_status br_device_wait(br_device *device);

typedef struct br_device_report {
    const char *name;
    const char *problem; /* why it is unavailable, or NULL */
    bool is_auto;        /* the GPU that "auto" may use, or else the CPU */
    br_properties properties;
} br_device_report;

/* Every device, available or not. */
const br_device_report *br_device_survey(br_arena *arena, const br_settings *settings,
                                         size_t *count);

#endif
