/* glsl.h: one entry of a program as an OpenGL 4.3 compute shader. Its body is printed once. What is
 * known only at a launch, the variant, becomes a prelude before it.
 *
 * A shader reaches each of its buffers through a window: a run of bytes that starts at a multiple
 * of 16 and is bound as one or more storage blocks, its banks. All else that it needs is in an
 * array of 32-bit words. */
#ifndef BR_EMIT_GLSL_H
#define BR_EMIT_GLSL_H

#include "base/text.h"
#include "lower/target.h"

/* Memory that the shader uses. A slot that the entry leaves alone is not listed. */
typedef struct br_glsl_buffer {
    const char *name;
    bool is_pointer; /* `slot` is a scalar of a block kernel, which holds an address or 0 */
    int slot;        /* else one of the program's buffers */
    unsigned uses;   /* the printer's own notes */
} br_glsl_buffer;

typedef struct br_glsl_shader {
    const char *name, *body;
    const br_glsl_buffer *buffers;
    int buffer_count, scalar_count;
    int word_count;       /* a multiple of 4 */
    int threads;          /* of a block; 0 in a block kernel, where the variant says */
    int64_t shared_bytes; /* static */
    bool has_dynamic_shared;
    bool needs_int64; /* GL_ARB_gpu_shader_int64 */
    bool has_pointers;
    bool has_loop;  /* without one, guards_loops changes nothing */
    bool may_stray; /* it may count BR_GLSL_STRAY_POINTER */
} br_glsl_shader;

/* The result is one allocation, for free(). What GLSL cannot do is an error that names the feature
 * and its line. */
br_status br_glsl_print(br_arena *arena, const ir_program *program, int entry,
                        br_glsl_shader **shader);

/* The same, with all that the result points to in the arena. */
br_status br_glsl_describe(br_arena *arena, const ir_program *program, int entry,
                           br_glsl_shader *shader);

/* Binding points count up from 0: the first buffer's banks, then the second's, and so on, and last
 * the words if they are in storage. Blocks that are left over within `most_blocks` give wide views
 * of the same binding points. */
typedef struct br_glsl_variant {
    const uint8_t *banks; /* for each of the shader's buffers, at least 1; NULL if all are 1 */
    int bank_shift;       /* each bank but a window's last has 1 << bank_shift bytes; 4 to 31 */
    int most_blocks;      /* GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS */
    uint32_t threads[3];  /* of a block kernel */
    int64_t shared_bytes; /* dynamic */
    bool guards_loops;    /* the driver ends long loops early, as llvmpipe does */
    bool has_fma;         /* its fma() rounds once, as br_glsl_fma_probe finds out */
} br_glsl_variant;

/* Adds the whole text, from #version on. */
void br_glsl_source(br_text *out, const br_glsl_shader *shader, const br_glsl_variant *variant);

/* A shader for one thread. It sets the first word of storage binding 0, which has 16 zeroed bytes,
 * to 1 if fma() is fused for both float and double. */
extern const char br_glsl_fma_probe[];

/* With guards_loops or may_stray, atomic counter binding 0 has these words. They only grow, and one
 * that is not 0 means that results are wrong. */
enum {
    BR_GLSL_LOOP_ENDED_EARLY,
    BR_GLSL_STRAY_POINTER, /* to memory that is not among the kernel's arguments and variables */
    BR_GLSL_FAULT_COUNT
};

/* The words are the `uniform uvec4` array of this name, or else a storage block. */
#define BR_GLSL_WORDS "launch"

static inline bool br_glsl_words_in_storage(const br_glsl_shader *shader) {
    return shader->word_count > 448;
}

/* In the device's addresses. A bound range must be rounded up to a multiple of 16 bytes. */
typedef struct br_glsl_window {
    uint64_t start;
    int64_t size;    /* 0 for a null pointer */
    uint64_t origin; /* of the buffer's index 0, which may lie outside; unused for a pointer */
} br_glsl_window;

/* One glDispatchCompute. A schedule's blocks lie along x. */
typedef struct br_glsl_dispatch {
    uint32_t first_block[3];       /* added to gl_WorkGroupID */
    uint32_t blocks[3];            /* a block kernel's whole grid */
    const br_glsl_window *windows; /* for each of the shader's buffers */
    const uint64_t *scalars;       /* as in br_launch */
} br_glsl_dispatch;

/* Fills in the shader's `word_count` words. */
void br_glsl_words(const br_glsl_shader *shader, const br_glsl_dispatch *dispatch, uint32_t *words);

#endif
