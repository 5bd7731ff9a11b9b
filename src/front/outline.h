/* outline.h: one quick pass over a unit that finds its kernels, and notes where each file-scope
 * name is declared. It understands little beyond brackets, so any host code passes. */
#ifndef BR_FRONT_OUTLINE_H
#define BR_FRONT_OUTLINE_H

#include "front/parse.h"

typedef struct file_decl {
    br_span span;
    visit_state state; /* of reading `specifiers` */
    specifiers specifiers;
    bool is_const;
    bool is_device; /* it declares __device__, __constant__ or __shared__ variables */
} file_decl;

typedef enum global_kind {
    GLOBAL_FUNCTION, /* the first two are the host's alone */
    GLOBAL_VARIABLE,
    GLOBAL_TYPEDEF,
    GLOBAL_CONSTANT,
    GLOBAL_DEVICE,
    GLOBAL_ENUMERATOR,
    GLOBAL_TAG
} global_kind;

typedef struct file_name {
    global_kind kind;
    file_decl *decl;
    const br_token *at;
    const br_token *pointer; /* the `*` or `(*` that starts its declarator, or NULL */
    bool is_being_read;
    ast_symbol *symbol; /* once it has been read */
} file_name;

/* Fills the parser's `declarations`, `type_names`, `device_names` and `kernel_spans`. */
void br_outline(br_parser *p);

typedef enum cuda_declaration { CUDA_NONE, CUDA_FUNCTION, CUDA_VARIABLE } cuda_declaration;

/* __global__, __device__, __shared__ and the like. */
bool br_is_device_word(const br_token *token);

/* What the declaration at token `first` gives to block kernels. */
cuda_declaration br_cuda_declaration(br_parser *p, size_t first);

/* Reports device code in a declaration that is otherwise the host's: in a template, a class, ... */
void br_reject_hidden_device_code(br_parser *p, br_span span);

/* Reads the __device__ and __constant__ variables, and lists them in the unit (symbols.c). */
void br_collect_symbols(br_parser *p, br_unit *unit);

/* After a tag: the type of a struct that is only pointed to, and may itself hold the struct that is
 * being read. It is completed later. NULL if this is not the case. */
const ast_type *br_postpone_struct(br_parser *p, const br_token *tag);

/* Reads the declaration of a name that kernels may use, unless that has been done. The symbol has
 * the error type if it is of no use; `use` is where it is needed. */
ast_symbol *br_resolve(br_parser *p, file_name *global, const br_token *use);

#endif
