/* array.h: what arrays are, and what their operations are made of.
 *
 * An array's stream has its elements in row-major order, in whichever shape they were made. So a
 * reshape changes only the axes, and br_array_arrange gives a kernel the shape that it needs. */
#ifndef BR_ARRAY_ARRAY_H
#define BR_ARRAY_ARRAY_H

#include "api/handles.h"
#include "brook/array.h"

/* Slowest first, unlike a br_shape. */
typedef struct br_axes {
    int rank;
    int64_t extent[BR_MAX_RANK];
} br_axes;

typedef struct br_link {
    struct br_link *previous, *next;
} br_link;

/* It has a failure, a stream, or else the bits of a scalar. */
struct br_array {
    br_link link; /* in its scope, if it has one */
    br_status status;
    char *message;
    ir_type type; /* as in memory */
    br_axes axes; /* read them with br_array_axes */
    br_stream *stream;
    bool is_lent; /* the user has the stream, and may change its shape */
    bool is_weak; /* a scalar that takes its type from other operands */
    uint64_t bits;
};

/* scopes.c */

typedef struct br_scope {
    br_link arrays;
    struct br_scope *outer;
    const char *operation;
    int unopened; /* scopes within it for which there was no memory */
} br_scope;

/* The body of a public function. Its temporaries are released, and failures get its name. `result`
 * must be a new array. */
#define BR_OPERATION(result) (br_array_enter(&(br_scope){0}, __func__), br_array_leave(result))
void br_array_enter(br_scope *scope, const char *operation);
br_array *br_array_leave(br_array *result);

/* The outermost public function that this thread is in, or NULL. */
const char *br_array_operation(void);

void br_array_join_scope(br_array *a);

/* Over the lists of scopes and the cache of kernels. Take no other lock under it. */
void br_array_lock(void);
void br_array_unlock(void);

/* handle.c. All that give an array give NULL if the host has no memory. */

/* A failed array with the thread's error. */
br_array *br_array_failure(br_status status);
#define BR_ARRAY_FAIL(status, ...) br_array_failure(BR_FAIL(status, __VA_ARGS__))

/* Returns a failed array from the enclosing function if `call` gives a failure. */
#define BR_ARRAY_TRY(call)                                                                         \
    do {                                                                                           \
        br_status tried_ = (call);                                                                 \
        if (tried_ != BR_OK)                                                                       \
            return br_array_failure(tried_);                                                       \
    } while (0)

/* The failure of an operation that was refused, as the thread's error. The second refuses a scalar
 * too. */
br_status br_array_check(const br_array *a);
br_status br_array_check_stream(const br_array *a);

/* Takes over a stream with as many elements as `axes`, even if it fails. */
br_array *br_array_adopt(br_stream *stream, const br_axes *axes);

/* Zeros. */
br_array *br_array_create(br_context *context, ir_type type, const br_axes *axes);

br_array *br_array_from_bits(ir_type type, uint64_t bits);

br_axes br_array_axes(const br_array *a);

/* arrange.c */

/* The same elements under other axes of the same count. Nothing runs. */
br_array *br_array_relabel(br_array *a, const br_axes *axes);

/* The same, and the stream has that shape too. If it had another, the elements are computed now
 * and their memory is shared. */
br_array *br_array_arrange(br_array *a, const br_axes *axes);

/* The shape of the array's stream, and whether its elements are yet to be computed. */
br_axes br_array_stream_axes(const br_array *a, bool *is_pending);

/* axes.c */

int64_t br_axes_count(const br_axes *axes);
br_shape br_axes_shape(const br_axes *axes);
bool br_axes_equal(const br_axes *a, const br_axes *b);

static inline br_axes br_flat_axes(int64_t count) {
    return (br_axes){1, {count}};
}

/* "<480, 640>", or "<>" */
br_phrase br_axes_phrase(const br_axes *axes);

/* Checks what a user gives. */
br_status br_read_axes(int rank, const int64_t *shape, br_axes *axes);

/* Makes a user's axis one from 0 to the rank. */
br_status br_read_axis(const br_axes *axes, int *axis);

br_status br_axes_broadcast(br_axes *joint, const br_axes *other);
br_status br_axes_check_broadcast(const br_axes *from, const br_axes *to);

/* The elements before, along and after an axis. */
br_segments br_axes_segments(const br_axes *axes, int axis);

/* types.c */

const char *br_element_name(ir_type type);

/* NULL means "float". */
br_status br_read_element(const char *name, ir_type *type);

static inline bool br_is_whole_type(ir_type type) {
    return type != IR_BOOL && !ir_is_float(type);
}

/* int if that holds numbers up to `count`, and else long. */
static inline ir_type br_index_type(int64_t count) {
    return count > INT32_MAX ? IR_I64 : IR_I32;
}

ir_type br_promote(ir_type a, ir_type b);

/* Of operands that have not failed. */
ir_type br_joint_type(br_array *const *operands, size_t count);

/* That in which sums are made. */
ir_type br_sum_type(ir_type type);

bool br_type_holds(ir_type type, int64_t value);

/* A scalar's bits as another type. The second refuses a weak integer that would wrap. */
uint64_t br_scalar_bits(const br_array *scalar, ir_type type);
br_status br_check_scalar_fits(const br_array *scalar, ir_type type);

/* kernels.c */

/* The last kernel of this source, which is compiled only if it has not been lately. The caller
 * must drop the kernel's module. */
br_status br_array_kernel(const char *source, br_kernel **kernel);

#endif
