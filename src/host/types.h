/* types.h: as much of C's types as it takes to follow streams through host code.
 * What the rewriter cannot work out is C_UNKNOWN, and is left for the C compiler to judge. */
#ifndef BR_HOST_TYPES_H
#define BR_HOST_TYPES_H

#include "front/front.h"

typedef enum c_kind {
    C_UNKNOWN,
    C_VOID,
    C_NUMBER,
    C_RECORD,
    C_POINTER,
    C_ARRAY,
    C_FUNCTION,
    C_STREAM
} c_kind;

typedef struct c_type c_type;

/* A member or a parameter. `name` may be NULL. */
typedef struct c_field {
    const br_token *name;
    const c_type *type;
    size_t first, place;       /* a parameter's first token, and where its name is or would be */
    const char *default_value; /* of a parameter, as C; or NULL */
    br_span default_span;
} c_field;

typedef BR_LIST(c_field) c_fields;

/* A struct, a union or a vector. */
typedef struct c_record {
    const char *name; /* "struct cell", or its first typedef; NULL while it has neither */
    br_span spelling; /* the tokens of that name */
    bool is_local, is_defined, holds_streams, is_dim3, holds_dim3;
    c_fields members;
} c_record;

enum { C_COUNT_UNKNOWN = -1, C_COUNT_MISSING = -2 };

struct c_type {
    c_kind kind;
    bool is_const;
    bool is_variable;        /* an array whose length is computed */
    const ir_layout *layout; /* of a vector, a stream's element or a number; NULL if not known */
    const c_type *target;    /* what is pointed to, held or returned */
    int64_t count;           /* of an array */
    c_record *record;
    c_fields params;
    const char *referent; /* a pointer that stands for a reference: its target, as C */
};

extern const c_type br_c_unknown, br_c_void, br_c_number;

/* Brook's scalars, and how C spells each. */
typedef struct c_scalar_name {
    const char *brook, *c;
} c_scalar_name;

enum { C_SCALAR_COUNT = 11, C_FIXED_COUNT = 2 };
extern const c_scalar_name br_c_scalars[C_SCALAR_COUNT];

/* The `fixed` types, and what C stores in each component. */
extern const c_scalar_name br_c_fixed[C_FIXED_COUNT];

c_type *br_c_derive(br_arena *arena, c_kind kind, const c_type *target);
const c_type *br_c_const(br_arena *arena, const c_type *type);

/* A scalar or vector, by Brook's name for it. */
const c_type *br_c_builtin(br_arena *arena, const char *name);

/* What arrays of any rank hold; any other type itself. */
const c_type *br_c_innermost(const c_type *type);

/* What a pointer or an array leads to, or NULL. */
const c_type *br_c_pointee(const c_type *type);

/* The type of a member, also within anonymous members, or NULL. */
const c_type *br_c_member(const c_record *record, const br_token *name);

bool br_c_holds_streams(const c_type *type);

/* Whether a value may be a stream: it is one, a `br_stream *`, a `void *` or of unknown type. */
bool br_c_may_be_stream(const c_type *type);

/* For messages: "a stream of 'float'", "a pointer to 'double'", "'int'". */
const char *br_c_describe(br_arena *arena, const c_type *type);

/* Of a number or a vector. */
static inline bool br_layout_is_real(const ir_layout *layout) {
    return ir_is_float(layout->scalars[0].memory);
}

bool br_layout_is_builtin(const ir_layout *layout);
bool br_layout_is_fixed(const ir_layout *layout);
bool br_layouts_equal(const ir_layout *a, const ir_layout *b);

/* The type's name in C: "unsigned int" for uint. */
const char *br_layout_c_name(const ir_layout *layout);

#endif
