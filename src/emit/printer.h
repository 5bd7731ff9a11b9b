/* printer.h: the one printer of schedules in the C family, and what a dialect tells it.
 * A varying value is printed as several variables, its parts, each of one register. */
#ifndef BR_EMIT_PRINTER_H
#define BR_EMIT_PRINTER_H

#include "emit/emit.h"
#include "ir/walk.h"

typedef struct br_printer br_printer;

typedef struct br_dialect {
    bool wraps_signed; /* signed overflow needs no helper */
    const char *thread_id, *block_id;
    const char *fences[3];            /* by ir_scope */
    const char *table;                /* how tables are declared */
    const char *before_aliased_store; /* keeps earlier loads of any type before it, or NULL */
    /* Prints what goes before a loop; may be NULL. */
    void (*before_loop)(br_printer *p, const ir_inst *loop);
    /* Prints an entry up to its first statement. */
    void (*open_entry)(br_printer *p);
    void (*declare_array)(br_printer *p, const ir_inst *array);
    void (*barrier)(br_printer *p, const ir_inst *barrier);
    /* Prints an effect of block kernels that the dialects do not share, and its value if it has
     * one. */
    void (*effect)(br_printer *p, const ir_inst *inst);

    /* The rest are for a language that is further from C, and may be NULL. */
    const char *long_suffix; /* of 64-bit literals, for "ll" */
    const char *exact;       /* before the declaration of a floating value */
    bool (*is_reserved)(const char *name);
    bool (*has_operator)(const ir_inst *inst);
    bool (*may_inline)(const ir_inst *value, const ir_inst *user);
    /* These are asked first, and give NULL or false for what is written as in C. */
    const char *(*own_expression)(br_printer *p, const ir_inst *inst);
    bool (*own_statement)(br_printer *p, const ir_inst *inst);
} br_dialect;

/* How a value is used. Positions count instructions in the order of printing. */
typedef struct br_uses {
    bool is_inline; /* printed within its users */
    bool outlives_barrier;
    int position, last_use;
} br_uses;

struct br_printer {
    const br_dialect *dialect;
    const br_target *target;
    br_arena *arena;
    br_text code, tables;
    BR_LIST(const uint64_t *) table_data; /* those printed so far */
    int64_t scratch_bytes;

    /* For the entry at hand: */
    const ir_program *program;
    const ir_function *function;
    const char **buffer_names, **scalar_names; /* by slot */
    const char **names;                        /* by id */
    const br_uses *uses;                       /* by id */
    BR_LIST(const ir_inst *) visible;          /* the declared values in scope */
    BR_LIST(const char *) macros;              /* to undefine at the entry's end */
    BR_LIST(const char *) printed;             /* the arguments for the next PRINT */
    const char **homes;                  /* by id: where a gang keeps the value over a barrier */
    int barrier_count, barriers_printed; /* yields too */
    bool has_yield;
    const ir_inst *loop; /* the innermost */
    int depth, serial;
    int64_t stack_bytes, entry_scratch_bytes;
};

/* roots.c: the CUDA dialect's own_expression. */
const char *br_cuda_root_text(br_printer *p, const ir_inst *inst);

/* statements.c */

/* Adds the programs, and before them the definitions and tables that they need. */
void br_print_programs(br_printer *p, br_text *out, const ir_program *const *programs,
                       size_t count);

/* Prints an entry of `p->program`, all but its closing brace. */
void br_print_statements(br_printer *p, const ir_function *function);
void br_print_line(br_printer *p, const char *format, ...) BR_PRINTF(2, 3);

/* Prints a list one level deeper. */
void br_print_nested(br_printer *p, const ir_list *list);

/* A name that is the user's with a number added, so that it clashes with nothing. */
const char *br_fresh_name(br_printer *p, const char *wish);

/* Declares the instruction's value, from an expression for each part. */
void br_print_declaration(br_printer *p, const ir_inst *inst, const char *const *parts);

const char *br_atomic_name(ir_atomic atomic);

/* Declares the arguments from `buffers` and `scalars`, which are arrays of 8-byte slots. */
void br_print_slot_loads(br_printer *p);

/* expressions.c */

enum { BR_MAX_PARTS = 16 };

int br_part_count(const br_printer *p, const ir_inst *value);
const char *br_type_text(const br_printer *p, const ir_inst *value);

/* A part of a value, safe to use as any operand; and the same without outer parentheses. */
const char *br_operand_text(br_printer *p, const ir_inst *value, int part);
const char *br_value_text(br_printer *p, const ir_inst *value, int part);

/* What computes a part of an operation or a uniform load. */
const char *br_expression_text(br_printer *p, const ir_inst *inst, int part);

const char *br_constant_text(br_printer *p, ir_type type, uint64_t bits);

/* Whether a constant can be written as a literal. */
bool br_has_literal(ir_type type, uint64_t bits);

/* memory.c */

static inline bool br_is_through_pointer(const ir_inst *access) {
    return access->ref->type != IR_VOID;
}

/* start + index * stride + offset, where `start` is a pointer to bytes and `index` may be NULL. */
const char *br_offset_text(br_printer *p, const char *start, const ir_inst *index, int stride,
                           int offset);

/* The address `offset` bytes after the uniform index, or after the start if the index varies. */
const char *br_address_text(br_printer *p, const ir_inst *access, int offset);

/* The lvalue of a uniform access. */
const char *br_place_text(br_printer *p, const ir_inst *access);

void br_print_prefetch(br_printer *p, const ir_inst *prefetch);
void br_print_transpose(br_printer *p, const ir_inst *transpose);

/* vector_memory.c */

/* A u64 with a bit for each lane of the mask, or for every lane if that is NULL. */
const char *br_lane_bits_text(br_printer *p, const ir_inst *mask);

/* Prints a varying LOAD or STORE, and any stores that go with it. Returns the last one. */
ir_inst *br_print_vector_access(br_printer *p, ir_inst *access);

/* inlining.c */

const br_uses *br_find_uses(br_arena *arena, const br_dialect *dialect,
                            const ir_function *function);

/* gangs.c */

/* An offset in scratch memory; and the address of the running gang's part of such a space. */
int64_t br_reserve_scratch(br_printer *p, int64_t bytes);
const char *br_reserve_for_gangs(br_printer *p, int64_t bytes);

void br_open_gangs(br_printer *p);
void br_close_gangs(br_printer *p);

/* Follows each declaration, and saves a value that is needed after a barrier. */
void br_keep_for_gang(br_printer *p, const ir_inst *value);
void br_print_gang_barrier(br_printer *p, const ir_inst *barrier);

#endif
