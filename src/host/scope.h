/* scope.h: what each name in host code means at the place being read.
 * C's keywords and the names that Brook provides lie outside the file's scope, so that a program's
 * own declarations hide Brook's. */
#ifndef BR_HOST_SCOPE_H
#define BR_HOST_SCOPE_H

#include "host/types.h"

typedef enum c_symbol_kind {
    SYMBOL_OBJECT, /* a variable or a function */
    SYMBOL_ENUMERATOR,
    SYMBOL_TYPEDEF,
    SYMBOL_TAG,
    SYMBOL_KERNEL,
    SYMBOL_OPERATION,
    /* The rest are keywords that can start a declaration. */
    SYMBOL_STORAGE,
    SYMBOL_QUALIFIER,
    SYMBOL_TYPE_WORD,
    SYMBOL_TAG_WORD,
    SYMBOL_TYPEOF,
    SYMBOL_ATTRIBUTE
} c_symbol_kind;

enum { DEPTH_PROVIDED = 0, DEPTH_FILE = 1 };

typedef struct c_symbol {
    const char *name;
    size_t length;
    c_symbol_kind kind;
    int depth;
    const c_type *type;
    size_t declaration; /* the first token of the file-scope declaration that holds it */
    size_t storage;     /* its `typedef` or `register` keyword, or 0 */
    bool is_parameter, is_iterator;
    bool is_exchanged; /* a stream parameter that may come to hold another stream */
    bool is_used;      /* a provided type: named before the program declared its own */
    bool may_change;   /* a stream: something may give it another shape */
    bool has_value;
    int64_t value; /* of an enumerator; the element count of a stream; an operation's row */
    const br_kernel_decl *kernel;
    struct intermediate *intermediate; /* the uses of a stream that lives in a block */
    const char *c_name;                /* what stands for it in C, if not its name */
    const char *constant;              /* the value of a `const` number in a .cu file, as C */
    BR_LIST(const struct c_symbol *) mentions; /* the names in that value */
    bool is_renamed;         /* in the old dialect, since a system header has its name */
    bool is_internal;        /* a function that an earlier declaration made static */
    struct c_symbol *hidden; /* the library's function of the same name */
    struct c_symbol *next_in_bucket, *declared_before;
} c_symbol;

typedef struct c_scopes {
    br_arena *arena;
    c_symbol **buckets;
    size_t bucket_count;
    c_symbol *latest;
    int depth;
} c_scopes;

/* Declares the keywords, and Brook's types unless `is_cuda`. It stays outside the file's scope. */
void br_scopes_init(c_scopes *scopes, br_arena *arena, size_t token_count, bool is_cuda);

/* Declares each of the words, which have spaces between them. */
void br_scope_provide(c_scopes *scopes, c_symbol_kind kind, const char *words);

void br_scope_enter(c_scopes *scopes);
void br_scope_leave(c_scopes *scopes);

c_symbol *br_scope_add(c_scopes *scopes, c_symbol_kind kind, const char *name, size_t length);

/* The innermost meaning of a name, or of a tag, that is no deeper than `depth`; or NULL. */
c_symbol *br_scope_find(const c_scopes *scopes, const char *name, size_t length, bool is_tag,
                        int depth);

/* The file-scope symbol for the name of a layout: "float3", "Particle" or "struct cell". */
c_symbol *br_scope_find_type(const c_scopes *scopes, const char *name);

#endif
