/* front.h: the kernels of a translation unit, from tokens to verified IR.
 * The unit may hold any host code. A file-scope typedef, struct, enum or constant is parsed only
 * when a kernel or br_unit_type needs it, and the rest is passed over. */
#ifndef BR_FRONT_FRONT_H
#define BR_FRONT_FRONT_H

#include "front/diagnostics.h"
#include "ir/ir.h"

/* A half-open range of token indices. */
typedef struct br_span {
    size_t first, end;
} br_span;

/* A definition or prototype of a kernel, reduction or helper. */
typedef struct br_kernel_decl {
    br_span span; /* all of it, to the closing brace or semicolon */
    const br_token *name;
    bool is_static, is_definition;
    bool is_host_too;           /* __host__ __device__: the host keeps it as a C function */
    const ir_kernel *kernel;    /* NULL if the host cannot call it; a prototype's has no function */
    const br_span *param_types; /* each parameter's type as written, qualifiers perhaps included */
} br_kernel_decl;

typedef struct br_named_type {
    const char *name; /* "real", "Particle", "struct cell" */
    const ir_layout *layout;
} br_named_type;

/* A declaration of __device__ or __constant__ variables at file scope, or of `extern __shared__`
 * ones. */
typedef struct br_symbol_decl {
    br_span span;
    int first, count; /* its variables among the unit's symbols; none for __shared__ */
} br_symbol_decl;

/* Starts as {0}, but for the dialect. __global__ functions are kernels, __device__ ones helpers. */
typedef struct br_unit {
    bool is_cuda;     /* a .cu file: Brook's keywords are plain names; vectors align as CUDA's */
    bool is_brookgpu; /* --std=brookgpu */
    BR_LIST(br_symbol_decl) symbol_decls;
    BR_LIST(ir_symbol) symbols;
    BR_LIST(br_kernel_decl) kernels; /* in source order */
    struct br_parser *parser;
} br_unit;

/* Errors go to `diagnostics`, and once it has any, no kernel gets a function. The status is a
 * failure only for a fault of Brook's own. */
br_status br_unit_compile(br_arena *arena, const br_tokens *tokens, br_diagnostics *diagnostics,
                          br_unit *unit);

/* The element type that these tokens spell at file scope, ignoring qualifiers and storage
 * classes, or NULL after reporting why not. Its `name` is a builtin's, or one that br_unit_types
 * lists for br_unit_source. */
const ir_layout *br_unit_type(br_unit *unit, br_span spelling);

/* Every file-scope struct and typedef outside system headers that can be an element. It reports
 * nothing about those that cannot. */
const br_named_type *br_unit_types(br_unit *unit, size_t *count);

/* The file-scope declarations that the kernels and br_unit_type have needed so far, in source
 * order. Kernels and symbol_decls are not among them. */
const br_span *br_unit_needed(br_unit *unit, size_t *count);

/* Those declarations, the symbol_decls and the kernels, with line markers: source that compiles to
 * the same kernels and types without a preprocessor. */
const char *br_unit_source(br_unit *unit);

#endif
