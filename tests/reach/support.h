/* support.h: kernels from a few lines of text, and what their pending calls reach. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "brook/brook.h"
#include "plan/reach.h"
#include "test.h"

enum { HEIGHT = 30, WIDTH = 20, COUNT = HEIGHT * WIDTH, RADIUS = 2 };

/* Positions from `first` up to `end` on the slowest axis. */
typedef struct rows {
    int first, end;
} rows;

/* A way to read g. Its code sets o, and has the position as x and y, or as i if it is flat; the
 * constants h, w and r; and an input d. */
typedef struct form {
    const char *code;
    rows from, reached;
    bool is_flat;
} form;

extern const form forms[];
extern const int form_count;

/* Skips the program if the device is missing. NULL is that of the test's configuration. */
br_context *open_device(const char *device, const char *debug);

/* The kernel k of this text. It lasts until the next call. */
br_kernel *kernel_from(const char *source);
br_kernel *kernel_of(const form *f);

/* Of rank 1 if `height` is 0. Element i is i. */
br_stream *numbered(br_context *context, int height, int width);

void call_form(br_kernel *kernel, br_stream *d, br_stream *g, br_stream *o);

/* What the group that would compute `result` reaches of its first gather or scatter output. */
br_box reach_of(br_stream *result, const br_box *positions);

#endif
