/* brook/array.h: arrays that need no kernels, on the streams of brook.h.
 *
 * An array has 0 to 4 axes, slowest first, and holds "bool", "char", "uchar", "short", "ushort",
 * "int", "uint", "long", "ulong", "float" or "double". An operation leaves its operands as they
 * are and returns a new array. Its work runs when a result is needed, fused with its neighbours.
 *
 * An operation that is refused returns a failed array, and so does every operation on that one.
 * Calls therefore nest, and the first function that returns a status reports the cause. NULL counts
 * as a failed array. Any thread may use any array, but not while another changes or releases it. */
#ifndef BROOK_ARRAY_H
#define BROOK_ARRAY_H

#include "brook.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct br_array br_array;

/* Axis 0 is the slowest and -1 the fastest. This one takes all elements in row-major order. */
enum { BR_ALL_AXES = 0x7fff };

/* Lifetimes */

/* Release every array, failed ones too, before its context is destroyed. Accepts NULL. */
BR_API void br_array_release(br_array *a);

/* Until the matching end, the arrays that this thread makes belong to the scope. Scopes nest. */
BR_API void br_scope_begin(void);

/* Releases the scope's arrays, but for `result`, which passes to the scope around it or else to
 * the caller. Returns `result`, which may be NULL. */
BR_API br_array *br_scope_end(br_array *result);

/* Takes the array out of all scopes, so that it lasts until it is released. Returns it. */
BR_API br_array *br_array_keep(br_array *a);

/* Another array with the same elements, which are not copied. */
BR_API br_array *br_array_copy(br_array *a);

/* Gives `target` the type, shape and elements of `source`, or its failure, which it returns. */
BR_API br_status br_array_assign(br_array *target, br_array *source);

/* Making arrays. A NULL type means "float", and `shape` has `rank` extents. */

/* Scalars stay on the host and belong to no context, so an operation needs one other operand.
 * The first two take their type from the operands that they meet. */
BR_API br_array *br_array_int(int64_t value);
BR_API br_array *br_array_real(double value);
BR_API br_array *br_array_scalar(const char *type, const void *value);

/* Copies packed row-major elements. */
BR_API br_array *br_array_upload(br_context *context, const char *type, int rank,
                                 const int64_t *shape, const void *data);

/* The type, shape and elements of a .npy file, on the terms of br_stream_load. */
BR_API br_array *br_array_load(br_context *context, const char *path);

BR_API br_array *br_array_zeros(br_context *context, const char *type, int rank,
                                const int64_t *shape);

/* `value` is cast to the type and broadcast to the shape. */
BR_API br_array *br_array_full(br_context *context, const char *type, int rank,
                               const int64_t *shape, br_array *value);

/* begin, begin + step, ... while before `end`. */
BR_API br_array *br_array_range(br_context *context, const char *type, int64_t begin, int64_t end,
                                int64_t step);

/* `count` evenly spaced numbers, with both ends. */
BR_API br_array *br_array_linspace(br_context *context, const char *type, double first, double last,
                                   int64_t count);

/* Random numbers. An element depends on the seed and its row-major index alone, and is the same on
 * every device. They are from 0 to just under 1; of mean 0 and variance 1; from `low` to `high`,
 * both included. */
BR_API br_array *br_array_random_uniform(br_context *context, const char *type, int rank,
                                         const int64_t *shape, uint64_t seed);
BR_API br_array *br_array_random_normal(br_context *context, const char *type, int rank,
                                        const int64_t *shape, uint64_t seed);
BR_API br_array *br_array_random_integers(br_context *context, const char *type, int rank,
                                          const int64_t *shape, uint64_t seed, int64_t low,
                                          int64_t high);

/* Streams and kernels. None of these copies elements. */

/* What the stream holds now. Later writes to the stream do not show in the array. */
BR_API br_array *br_array_of(br_stream *stream);

/* Does br_stream_assign from the array, whose type must be the stream's. */
BR_API br_status br_array_store(br_array *a, br_stream *target);

/* The array's own stream, to pass to kernels; what they write changes this array alone. It lasts
 * until the array is released or assigned to. Rank 0 has the shape <1>. NULL for a scalar or a
 * failed array, and br_last_error says why. For threads, this counts as changing the array. */
BR_API br_stream *br_array_stream(br_array *a);

/* Calls a kernel with an operand for each constant, input and gather, in order, each cast to its
 * parameter's type. Constants take scalars. Inputs are broadcast to one shape, which is that of the
 * new arrays in `results`, one for each `out T s<>`. After a failure those are failed arrays. */
BR_API br_status br_array_call(br_kernel *kernel, br_array *const *operands, size_t count,
                               br_array **results, size_t result_count);

/* Reading */

/* The failure that the array is known to hold. It computes nothing. */
BR_API br_status br_array_status(br_array *a);

/* Computes the array and waits. */
BR_API br_status br_array_sync(br_array *a);

/* Copies all elements to packed host memory. `size` must equal br_array_bytes. */
BR_API br_status br_array_download(br_array *a, void *data, int64_t size);

/* Writes a .npy file, on the terms of br_stream_save. */
BR_API br_status br_array_save(br_array *a, const char *path);

/* The only element, converted. */
BR_API br_status br_array_to_int(br_array *a, int64_t *value);
BR_API br_status br_array_to_real(br_array *a, double *value);

/* These give 0 or NULL for a failed array, and an axis that it lacks gives 0. */
BR_API br_context *br_array_context(const br_array *a);
BR_API const char *br_array_type(const br_array *a);
BR_API int br_array_rank(const br_array *a);
BR_API int64_t br_array_extent(const br_array *a, int axis);
BR_API int64_t br_array_count(const br_array *a);
BR_API int64_t br_array_bytes(const br_array *a);

/* Element by element. Shapes broadcast and types are promoted as in NumPy 2. */

/* As a kernel converts: integers wrap, floats are truncated and saturate, and NaN gives 0. */
BR_API br_array *br_array_cast(br_array *a, const char *type);

BR_API br_array *br_array_add(br_array *a, br_array *b);
BR_API br_array *br_array_sub(br_array *a, br_array *b);
BR_API br_array *br_array_mul(br_array *a, br_array *b);
BR_API br_array *br_array_div(br_array *a, br_array *b); /* of integers, a double */
BR_API br_array *br_array_floor_div(br_array *a, br_array *b);
BR_API br_array *br_array_mod(br_array *a, br_array *b); /* has the sign of b */
BR_API br_array *br_array_pow(br_array *a, br_array *b);
BR_API br_array *br_array_minimum(br_array *a, br_array *b); /* these two skip a NaN */
BR_API br_array *br_array_maximum(br_array *a, br_array *b);
BR_API br_array *br_array_atan2(br_array *a, br_array *b);
BR_API br_array *br_array_hypot(br_array *a, br_array *b);

BR_API br_array *br_array_neg(br_array *a);
BR_API br_array *br_array_abs(br_array *a);
BR_API br_array *br_array_sign(br_array *a);
BR_API br_array *br_array_floor(br_array *a);
BR_API br_array *br_array_ceil(br_array *a);
BR_API br_array *br_array_trunc(br_array *a);
BR_API br_array *br_array_round(br_array *a); /* halves away from zero */
BR_API br_array *br_array_rint(br_array *a);  /* halves to even */

BR_API br_array *br_array_sqrt(br_array *a);
BR_API br_array *br_array_cbrt(br_array *a);
BR_API br_array *br_array_exp(br_array *a);
BR_API br_array *br_array_exp2(br_array *a);
BR_API br_array *br_array_expm1(br_array *a);
BR_API br_array *br_array_log(br_array *a);
BR_API br_array *br_array_log2(br_array *a);
BR_API br_array *br_array_log10(br_array *a);
BR_API br_array *br_array_log1p(br_array *a);
BR_API br_array *br_array_sin(br_array *a);
BR_API br_array *br_array_cos(br_array *a);
BR_API br_array *br_array_tan(br_array *a);
BR_API br_array *br_array_asin(br_array *a);
BR_API br_array *br_array_acos(br_array *a);
BR_API br_array *br_array_atan(br_array *a);
BR_API br_array *br_array_sinh(br_array *a);
BR_API br_array *br_array_cosh(br_array *a);
BR_API br_array *br_array_tanh(br_array *a);
BR_API br_array *br_array_asinh(br_array *a);
BR_API br_array *br_array_acosh(br_array *a);
BR_API br_array *br_array_atanh(br_array *a);
BR_API br_array *br_array_erf(br_array *a);
BR_API br_array *br_array_erfc(br_array *a);

/* These give "bool". In logic, whatever is not zero is true. */
BR_API br_array *br_array_eq(br_array *a, br_array *b);
BR_API br_array *br_array_ne(br_array *a, br_array *b);
BR_API br_array *br_array_lt(br_array *a, br_array *b);
BR_API br_array *br_array_le(br_array *a, br_array *b);
BR_API br_array *br_array_gt(br_array *a, br_array *b);
BR_API br_array *br_array_ge(br_array *a, br_array *b);
BR_API br_array *br_array_and(br_array *a, br_array *b);
BR_API br_array *br_array_or(br_array *a, br_array *b);
BR_API br_array *br_array_xor(br_array *a, br_array *b);
BR_API br_array *br_array_not(br_array *a);
BR_API br_array *br_array_isnan(br_array *a);
BR_API br_array *br_array_isinf(br_array *a);
BR_API br_array *br_array_isfinite(br_array *a);

/* `a` where the condition holds, and `b` elsewhere. */
BR_API br_array *br_array_select(br_array *condition, br_array *a, br_array *b);

/* An expression of the kernel language over broadcast operands, such as "a * sin(x) + 1" with the
 * names "a, x". Each operand keeps its type, and the result has their promoted type. The text is
 * compiled once for each set of types. */
BR_API br_array *br_array_formula(const char *text, const char *names, br_array *const *operands,
                                  size_t count);

typedef struct br_formula_desc {
    const char *text, *names; /* as for br_array_formula */
    const char *type;         /* that the result is converted to */
    const char *helpers;      /* kernel source, without directives, that the text may call */
    uint64_t reserved[16];
} br_formula_desc;

BR_API br_array *br_array_formula_with(const br_formula_desc *desc, br_array *const *operands,
                                       size_t count);

/* Reductions. The result lacks the axis, and br_array_expand puts it back. */

/* Sums and products of integers are "long" or "ulong", and their means "double". */
BR_API br_array *br_array_sum(br_array *a, int axis);
BR_API br_array *br_array_prod(br_array *a, int axis);
BR_API br_array *br_array_mean(br_array *a, int axis);
BR_API br_array *br_array_any(br_array *a, int axis);
BR_API br_array *br_array_all(br_array *a, int axis);

/* These skip NaNs, unless there is nothing else, and refuse an empty axis. An index is a "long",
 * and the first of equal elements wins. */
BR_API br_array *br_array_min(br_array *a, int axis);
BR_API br_array *br_array_max(br_array *a, int axis);
BR_API br_array *br_array_argmin(br_array *a, int axis);
BR_API br_array *br_array_argmax(br_array *a, int axis);

/* Along an axis. The result has the shape of `a`, or rank 1 with BR_ALL_AXES. */

/* Types and NaNs are as in the reductions. */
BR_API br_array *br_array_cumsum(br_array *a, int axis);
BR_API br_array *br_array_cumprod(br_array *a, int axis);
BR_API br_array *br_array_cummin(br_array *a, int axis);
BR_API br_array *br_array_cummax(br_array *a, int axis);

typedef enum br_sort_order { BR_ASCENDING = 0, BR_DESCENDING = 1 } br_sort_order;

/* Stable in both orders. The zeros are equal, and NaN is the largest. */
BR_API br_array *br_array_sort(br_array *a, int axis, br_sort_order order);
BR_API br_array *br_array_argsort(br_array *a, int axis, br_sort_order order);

/* Shapes */

/* The same elements in row-major order. One extent may be -1, for whatever is left. */
BR_API br_array *br_array_reshape(br_array *a, int rank, const int64_t *shape);

/* Adds an axis of extent 1, which is `axis` of the result. */
BR_API br_array *br_array_expand(br_array *a, int axis);

BR_API br_array *br_array_broadcast(br_array *a, int rank, const int64_t *shape);

/* Reverses the order of the axes. */
BR_API br_array *br_array_transpose(br_array *a);

/* Axis i of the result is axes[i] of `a`, whose rank is `rank`. */
BR_API br_array *br_array_permute(br_array *a, int rank, const int *axes);

/* The parts have one rank, and the same extents on the other axes. */
BR_API br_array *br_array_concat(br_array *const *parts, size_t count, int axis);

/* Parts. Each br_array_with_ function gives `a` with a part replaced by `values`, which are cast to
 * its type and broadcast to the part's shape. That is done in place if `a` is released first. */

/* As Python's begin:end:step, where negative bounds count from the end. A step of 0 means 1. */
typedef struct br_slice {
    int64_t begin, end, step;
} br_slice;

/* As an `end`: as far as the axis goes in the direction of the step. */
#define BR_END INT64_MAX

/* One slice for each of the first `count` axes. */
BR_API br_array *br_array_slice(br_array *a, int count, const br_slice *slices);
BR_API br_array *br_array_with_slice(br_array *a, int count, const br_slice *slices,
                                     br_array *values);

/* The axes of `indices` take the place of `axis`. Indices are integers, and negative ones count
 * from the end. One that is still outside is clamped when reading and dropped when writing. Of
 * several writes to one element the last stays. */
BR_API br_array *br_array_take(br_array *a, br_array *indices, int axis);
BR_API br_array *br_array_with_indices(br_array *a, br_array *indices, int axis, br_array *values);

/* Each line along the axis has its own indices, such as those of br_array_argsort. */
BR_API br_array *br_array_take_along(br_array *a, br_array *indices, int axis);

/* The elements where the mask, broadcast to the shape of `a`, is not zero: a part of rank 1, in
 * row-major order. Whatever needs the length of that part computes the mask at once. */
BR_API br_array *br_array_mask(br_array *a, br_array *mask);
BR_API br_array *br_array_with_mask(br_array *a, br_array *mask, br_array *values);

/* The row-major indices of the elements that are not zero, as "long". It runs at once. */
BR_API br_array *br_array_nonzero(br_array *a);

/* The matrix product, as NumPy's matmul. */
BR_API br_array *br_array_matmul(br_array *a, br_array *b);

typedef struct br_matmul_desc {
    bool transpose_a, transpose_b; /* exchange its last two axes, without a copy */
    uint64_t reserved[16];
} br_matmul_desc;

/* `desc` may be NULL. */
BR_API br_array *br_array_matmul_with(br_array *a, br_array *b, const br_matmul_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
