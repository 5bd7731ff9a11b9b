/* gpu.h: the state of an open `gl` device, and what the driver's files share. Functions that take a
 * br_gl_gpu run on its thread, and those that take a br_device on the caller's. */
#ifndef BR_DEVICE_GL_GPU_H
#define BR_DEVICE_GL_GPU_H

#include "device/device.h"
#include "device/gl/displays.h"
#include "device/gl/thread.h"
#include "emit/glsl.h"

enum {
    BR_GL_MOST_BLOCKS = 64,  /* of storage, whatever the driver allows */
    BR_GL_LOOP_LIMIT = 65535 /* llvmpipe's, for all the loops of one thread */
};

typedef struct br_gl_features {
    char renderer[256], vendor[128], version[128];
    bool is_software, ends_long_loops;
    bool has_int64, has_fma, has_buffer_storage, has_binaries, reports_resets;
    int storage_blocks, alignment;
    int64_t block_bytes, bank_bytes, shared_bytes, memory_bytes;
    int most_threads, most_extent[3], most_groups[3];
} br_gl_features;

/* A buffer object. Its made-up address tells its place in the table. */
typedef struct br_gl_object {
    unsigned name;
    int next_free; /* one more than its place */
    int64_t size;  /* a multiple of 16; 0 if the place is free */
} br_gl_object;

/* A buffer in host memory. */
typedef struct br_gl_mapped {
    unsigned name;
    char *memory;
} br_gl_mapped;

typedef struct br_gl_gpu {
    br_gl_thread *thread;
    br_gl_context context;
    br_gl_features features;
    bool is_lost;

    br_gl_object *objects;
    int object_count, object_capacity, first_free;
    br_gl_mapped staging, outbox; /* for reading, and for small writes */
    int64_t outbox_used;

    unsigned nothing, faults; /* bound for an empty buffer, and as the shaders' counters */
    unsigned words;           /* for a shader whose words are in storage */
    int64_t word_bytes;
    int64_t clock_offset; /* from its timestamps to the host's; 0 until it is needed */
} br_gl_gpu;

/* features.c */
void br_gl_read_features(br_gl_gpu *gpu, int64_t block_bytes);
br_status br_gl_probe_fma(br_gl_gpu *gpu, int index);
void br_gl_describe(br_device *device, br_arena *arena, br_properties *properties);

/* memory.c */
br_status br_gl_allocate(br_device *device, int64_t size, void **memory);
void br_gl_release(br_device *device, void *memory, int64_t size);
br_status br_gl_zero(br_device *device, void *memory, int64_t size);
br_status br_gl_copy(br_device *device, br_direction direction, void *to, const void *from,
                     int64_t size);

/* The object that holds an address, or NULL. Any thread may ask. */
const br_gl_object *br_gl_object_at(const br_gl_gpu *gpu, uint64_t address, int64_t *offset);

/* buffers.c. The outbox comes first. */
br_status br_gl_create_outbox(br_gl_gpu *gpu);
/* Its first 16 bytes are zero. */
br_status br_gl_create_buffer(br_gl_gpu *gpu, int64_t size, unsigned *name);
void br_gl_clear(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size);
void br_gl_write(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size, const void *from);
void br_gl_copy_between(unsigned to, int64_t to_offset, unsigned from, int64_t from_offset,
                        int64_t size);
br_status br_gl_read(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size, void *to);

/* Waits for all work. Once the context is lost, this always fails. */
br_status br_gl_finish(br_gl_gpu *gpu);

/* programs.c */

/* One variant of a shader, ready to run. */
typedef struct br_gl_program {
    struct br_gl_program *next;
    br_glsl_variant variant;
    uint8_t banks[BR_GL_MOST_BLOCKS];
    unsigned name;
    int words_location;
    bool was_cached;
} br_gl_program;

typedef struct br_gl_entry {
    br_glsl_shader *shader;
    br_gl_program *programs; /* the last used comes first */
    uint32_t words[];
} br_gl_entry;

typedef struct br_gl_code {
    br_gl_entry *entries[IR_MAX_ENTRIES];
    bool is_counted; /* among the device's compiles, which it is once, whatever its variants */
} br_gl_code;

br_status br_gl_compile(br_device *device, br_arena *arena, const ir_program *program, void **code);
void br_gl_unload(br_device *device, void *code);

/* `banks` has a count for each of the shader's buffers. `dims` is NULL but for a block kernel. */
br_status br_gl_program_for(br_device *device, br_gl_code *code, int entry, const uint8_t *banks,
                            const br_dims *dims, const br_gl_program **program);

/* How many storage blocks a shader's buffers may take together. */
static inline int br_gl_blocks_for_buffers(const br_gl_gpu *gpu, const br_glsl_shader *shader) {
    return gpu->features.storage_blocks - br_glsl_words_in_storage(shader);
}

/* compiler.c */

/* On the device's thread. A failure's message has the driver's log and the lines that it names. */
br_status br_gl_link(const char *source, unsigned *name);

/* The same through the disk cache. */
br_status br_gl_build(br_device *device, br_arena *arena, const char *source,
                      br_gl_program *program);

/* marks.c */
br_mark br_gl_mark(br_device *device, void *queue);
bool br_gl_read_mark(br_device *device, br_mark mark, bool waits, int64_t *time);

/* launch.c */
br_status br_gl_launch(br_device *device, void *code, const br_launch *work);

#endif
