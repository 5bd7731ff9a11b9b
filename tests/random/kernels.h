/* kernels.h: what the writers of kernels share. */
#ifndef KERNELS_H
#define KERNELS_H

#include "program.h"
#include "writer.h"

const type *from_palette(program *p);

void add_parameter(kernel *k, role r, const type *t, int rank);
void add_gather(program *p, kernel *k, const type *t, bool any_rank);

const char *declaration_of(br_arena *arena, parameter param, const char *name);

/* Brings the parameters into scope. Each role numbers its own: k0, x0, x1, g0, o0. */
void write_signature(writer *w, const kernel *k);

/* The signature too. `ending` is the pattern of a last statement, or NULL. */
void write_map_body(writer *w, kernel *k, int size, const char *ending);

/* What an operator may be, besides associative. */
enum { TAKES_CONSTANT = 1, ORDERED = 2, ROUNDS = 4 };

kernel write_reduction(writer *w, const type *t, unsigned allowed);

/* `rounding` is ROUNDS if scans may be inexact, or else 0. */
void write_operation_kernels(program *p, writer *w, unsigned rounding);

#endif
