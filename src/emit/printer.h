/* printer.h: the one printer of schedules in the C family, and what a dialect tells it.
 * A varying value is printed as several variables, its parts, each of one register. */
#ifndef BR_EMIT_PRINTER_H
#define BR_EMIT_PRINTER_H

#include "emit/emit.h"
#include "ir/walk.h"

typedef struct br_printer br_printer;

typedef struct br_dialect {
    bool wraps_signed; /* signed overflow needs no helper */
    const char *thread_id, *block_id, *barrier;
    const char *table;                /* how tables are declared */
    const char *unroll;               /* the pragma, or NULL */
    const char *before_aliased_store; /* keeps earlier loads of any type before it, or NULL */
    /* Prints an entry up to its first statement. */
    void (*open_entry)(br_printer *p);
    void (*declare_array)(br_printer *p, const ir_inst *array);
} br_dialect;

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
    const bool *is_inline;                     /* by id: printed within its users */
    const ir_inst *loop;                       /* the innermost */
    int depth, serial;
    int64_t stack_bytes, entry_scratch_bytes;
};

/* statements.c */

/* Adds the programs, and before them the definitions and tables that they need. */
void br_print_programs(br_printer *p, br_text *out, const ir_program *const *programs,
                       size_t count);
void br_print_line(br_printer *p, const char *format, ...) BR_PRINTF(2, 3);

/* A name that is the user's with a number added, so that it clashes with nothing. */
const char *br_fresh_name(br_printer *p, const char *wish);

/* Declares the instruction's value, from an expression for each part. */
void br_print_declaration(br_printer *p, const ir_inst *inst, const char *const *parts);

/* Declares buffers and scalars from arrays of 8-byte slots. */
void br_print_slot_loads(br_printer *p, const char *buffers, const char *scalars);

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

/* The lvalue of a uniform LOAD or STORE. */
const char *br_place_text(br_printer *p, const ir_inst *access);

/* Prints a varying LOAD or STORE, and any stores that go with it. Returns the last one. */
ir_inst *br_print_vector_access(br_printer *p, ir_inst *access);

/* inlining.c */

const bool *br_choose_inline(br_arena *arena, const ir_function *function);

#endif
