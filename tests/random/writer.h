/* writer.h: writing random kernel code. Most of it comes from tables of patterns, so that a new
 * operator or statement is a new row. A pattern is source text with holes:
 *
 *   $v  a value of the type in hand      $T  that type's name
 *   $s  a scalar of its kind             $c  a literal of its kind
 *   $m  a bool vector of its width       $w  a vector of its kind, the same type at each $w
 *   $n  a scalar of any kind             $o  a value of its width, the same kind at each $o
 *   $b  a condition                      $i  a small integer
 *   $u  a uniform small integer          $f  a float or double
 *   $z  an integer of any size and kind
 *   $p  a stream parameter of the call's shape */
#ifndef WRITER_H
#define WRITER_H

#include "types.h"

typedef struct variable {
    const char *name;
    const type *type;
    int length;      /* of an array, or 0 */
    int gather_rank; /* or 0 */
    bool writable, uniform;
} variable;

/* kernel RESULT NAME(INPUT a, out OUTPUT b) */
typedef struct helper {
    const char *name;
    const type *result, *input, *output;
} helper;

typedef struct writer {
    br_arena *arena;
    dice *dice;
    br_text *out;
    BR_LIST(variable) scope;
    BR_LIST(helper) helpers;
    const char *last_used; /* a variable */
    int names;             /* given out so far */
    int depth;             /* how much deeper an expression may nest */
    bool uniform;          /* only values that all elements share may be used */
    bool inexact;          /* library functions may be used */
    bool discards;         /* a discard has been written */

    bool asks_for_inputs_place; /* with indexof */
    const char *placed;         /* for $p */
    const char *effect;         /* a statement that pushes or scatters, or NULL */
    const type *effect_type;

    /* Where the code stands. */
    const type *result; /* in a helper, or NULL in a kernel */
    int indent, loops;
    bool can_break;
} writer;

/* expression.c */

void write_pattern(writer *w, const char *pattern, const type *t);
void write_value(writer *w, const type *t);
const char *random_literal(writer *w, scalar kind);

/* Part of a variable, as a pattern. */
typedef struct place {
    const char *pattern;
    const type *type;
} place;

/* A scalar or vector within `v`, or a swizzle of one that can be assigned. */
place random_part(writer *w, const variable *v);

/* One must be in scope. */
const variable *random_variable(writer *w, bool writable);

/* statement.c */

const char *new_name(writer *w, const char *prefix);
void write_line(writer *w, const char *pattern, const type *t);

/* Writes statements that hold about `size` simple ones. Their variables stay in scope. */
void write_statements(writer *w, int size);

/* Writes a statement that makes `target` depend on `source`, so that neither is dead code. */
void write_dependence(writer *w, const variable *target, const variable *source);

#endif
