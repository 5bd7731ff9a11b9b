/* arguments.h: what calls of stream kernels and of block kernels ask of their arguments. */
#ifndef BR_API_ARGUMENTS_H
#define BR_API_ARGUMENTS_H

#include "api/handles.h"

/* Programs that were compiled earlier hold these numbers. */
enum { ARG_STREAM = 1, ARG_INT = 2, ARG_REAL = 3, ARG_DATA = 4, ARG_RESULT = 5 };

br_status br_check_count(const br_kernel *kernel, size_t count);
br_status br_check_bytes(const ir_param *param, const br_arg *arg);
br_status br_check_constant(const ir_param *param, const br_arg *arg);

/* A NULL `type` admits any. `context` is that of the call's other streams, or NULL so far. */
br_status br_check_stream(const char *name, const ir_layout *type, const br_arg *arg,
                          br_context **context);

/* Writes a checked constant as its parameter's type. */
void br_copy_constant(const ir_param *param, const br_arg *arg, char *place);

/* The caller's string need not outlive the call, so the context keeps each file's name once. */
br_status br_keep_site(br_context *context, ir_location *site);

#endif
