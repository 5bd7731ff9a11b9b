/* element.h: running a stream kernel's body once, for the reference's maps and folds. */
#ifndef BR_DEVICE_CHECK_ELEMENT_H
#define BR_DEVICE_CHECK_ELEMENT_H

#include "base/text.h"
#include "device/check/machine.h"
#include "device/check/warnings.h"
#include "device/device.h"

/* What a vout has been given. */
typedef struct br_pushed {
    br_text bytes;
    int64_t ordinal, count; /* the last element that pushed, and how often */
} br_pushed;

typedef struct br_interpreter {
    const br_plain_call *call;
    bool has_fma;
    br_warned_lines *warned;
    br_arena *arena;
    br_code code;
    br_frame frame;
    char **elements;   /* by parameter: what the kernel sees of it now */
    br_pushed *pushed; /* by parameter */
    int64_t ordinal;   /* the row-major index of the element */
    int64_t position[BR_MAX_RANK];
    int input, accumulator; /* a reduction's parameters */
    bool is_trial;          /* the operands are not the call's, so nothing is worth a warning */
} br_interpreter;

static inline char *br_argument_at(const br_interpreter *in, int param, int64_t index) {
    int64_t size = in->call->kernel->params[param].type->size;
    return (char *)in->call->arguments[param].data + index * size;
}

br_status br_run_element(br_interpreter *in);

/* result = op(earlier, later), for a reduction. `result` may be `earlier`. */
br_status br_combine(br_interpreter *in, char *result, const char *earlier, const char *later);

/* Prints a warning, unless that line has had one on the topic. */
br_status br_warn_of_call(br_interpreter *in, br_topic topic, ir_location line, const char *format,
                          ...) BR_PRINTF(4, 5);

/* A scatter of the current element is out of range. */
br_status br_warn_of_drop(br_interpreter *in, ir_location line, int param);

#endif
