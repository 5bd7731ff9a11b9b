/* dialect.h: what the parts of the GLSL dialect share.
 *
 * All memory but typed private arrays is words, which small functions reach by a byte address. An
 * address is a uvec2, low half first, and so is a block kernel's pointer. GLSL must name the
 * variable that it accesses, so each access knows the objects that its address may lie in. */
#ifndef BR_EMIT_GLSL_DIALECT_H
#define BR_EMIT_GLSL_DIALECT_H

#include "emit/glsl.h"
#include "emit/printer.h"

/* The launch's words, in fours: the first block and a zero that the compiler cannot see; the grid;
 * for each buffer an address and its window's size; and the scalars, two words each. The address is
 * a pointer's window, or else the distance from the window to index 0. */
enum { GLSL_FIRST_BLOCK, GLSL_GRID, GLSL_BUFFERS };

/* The functions that an object needs, and what its declaration must allow for. */
enum {
    GLSL_LOAD = 1 << 0, /* shifted by 1 for two words, and by 2 for four */
    GLSL_STORE = 1 << 3,
    GLSL_STORE_BITS = 1 << 6,
    GLSL_HOLDS = 1 << 7,
    GLSL_COHERENT = 1 << 8,
    GLSL_VOLATILE = 1 << 9,
    GLSL_ALIASED = 1 << 10,
    GLSL_ATOMIC = 1 << 11, /* shifted by an ir_atomic */
    GLSL_ATOMICS = GLSL_ATOMIC * ((2 << IR_ATOMIC_CAS) - 1),
    GLSL_WRITES = 7 * GLSL_STORE | GLSL_STORE_BITS | GLSL_ATOMICS
};

typedef struct glsl_object {
    const ir_inst *origin; /* a BUFFER, an ARRAY, or the ARGUMENT of a pointer */
    const char *name;
    unsigned uses;
} glsl_object;

/* Where a pointer may point: a bit for each object, and one more for memory that is none. */
typedef uint64_t *glsl_targets;

typedef struct glsl_objects {
    BR_LIST(glsl_object) list;
    glsl_targets *targets; /* by id, for whatever an access may name as its `ref` */
} glsl_objects;

static inline bool glsl_has_target(const uint64_t *targets, size_t object) {
    return targets[object / 64] >> object % 64 & 1;
}

static inline bool glsl_is_array(const glsl_object *object, ir_space space) {
    return object->origin->op == IR_ARRAY && object->origin->array.space == space;
}

static inline bool glsl_is_typed_private(const ir_inst *inst) {
    return inst->op == IR_ARRAY && inst->array.space == IR_PRIVATE && inst->array.element != IR_U8;
}

typedef struct glsl_printer {
    br_printer p; /* first, so that the dialect's functions can find the rest */
    glsl_objects objects;
    bool *has_flag;                   /* by id: a region that is left from a deeper one */
    BR_LIST(const ir_inst *) leaving; /* such regions, for the breaks printed so far */
    bool orders_buffers;              /* barriers must, as well as shared memory */
    bool may_stray;
} glsl_printer;

/* control.c */

extern const br_dialect br_glsl_dialect;

/* objects.c */

glsl_objects br_glsl_find_objects(br_arena *arena, const ir_function *function);

/* The object that a BUFFER, an ARRAY or an ARGUMENT stands for. */
glsl_object *br_glsl_object_of(const glsl_objects *objects, const ir_inst *origin);

/* features.c */

br_status br_glsl_check_features(const ir_function *function, const glsl_objects *objects);

/* narrowing.c */

/* Makes a copy without the 64-bit integers that only carry an index, an address or a double. */
void br_glsl_narrow(br_arena *arena, ir_function *function);

/* barriers.c */

/* Brings all of a block's threads to each barrier, those that have returned too. */
void br_glsl_gather_at_barriers(br_arena *arena, ir_function *function);

/* values.c */

bool br_glsl_has_operator(const ir_inst *inst);
bool br_glsl_may_inline(const ir_inst *value, const ir_inst *user);
const char *br_glsl_expression(br_printer *p, const ir_inst *inst);

/* Between a value and the uint, uvec2 or uvec4 that holds its bits. */
const char *br_glsl_to_words(br_printer *p, ir_type type, const char *value);
const char *br_glsl_from_words(br_printer *p, ir_type type, const char *words);

/* accesses.c */

const char *br_glsl_address_text(br_printer *p, const char *start, const ir_inst *index, int stride,
                                 int offset);
void br_glsl_print_access(glsl_printer *g, const ir_inst *access);
void br_glsl_print_array(glsl_printer *g, const ir_inst *inst);

/* storage.c */

/* An object's words, as one or more arrays of uint, uvec2 or uvec4 in each bank. */
typedef struct glsl_storage {
    const char *name;
    unsigned uses, views; /* a bit for each of the three widths */
    int banks, bank_shift;
    const char *window; /* a pointer's uvec4 among the launch's words, or NULL */
    bool is_private;
} glsl_storage;

/* A bit for each width that the object is accessed in. */
unsigned br_glsl_widths(unsigned uses);

void br_glsl_declare_buffer(br_text *out, const glsl_storage *storage, int binding);
void br_glsl_declare_array(br_text *out, const glsl_object *object, size_t number);

#endif
