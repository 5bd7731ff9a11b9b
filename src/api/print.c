/* print.c: a stream as text, in BrookGPU's format. */
#include "api/operation.h"
#include "base/float_mode.h"
#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The largest double has 309 digits. */
enum { MAX_NUMBER = 352, PIECE = 4096 };

typedef struct printer {
    const ir_layout *type;
    bool is_fixed[IR_MAX_SCALARS];
    char *elements;
    br_shape shape;
    br_text_writer *write;
    void *data;
    size_t length;
    char text[PIECE];
} printer;

/* Only a signature says which scalars are fixed: "[3]float2", "Tag{name@0:fixed4;}". Marks those of
 * the type that starts at `text`, and returns where that ends. */
static const char *mark_fixed(const char *text, bool **next) {
    if (*text == '[') {
        char *element;
        for (long left = strtol(text + 1, &element, 10); left > 0; left--)
            text = mark_fixed(element + 1, next);
        return text;
    }
    const char *end = text + strcspn(text, "{;");
    if (*end == '{') {
        while (end[1] != '}')
            end = mark_fixed(strchr(end, ':') + 1, next);
        return end + 2;
    }
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)(end - text), text);
    const ir_layout *builtin = br_ir_builtin_layout(name);
    for (int i = 0; i < (builtin ? builtin->scalar_count : 1); i++)
        *(*next)++ = builtin && br_is_fixed(builtin);
    return end;
}

static void flush(printer *p) {
    if (p->length > 0)
        p->write(p->data, p->text, p->length);
    p->length = 0;
}

static void add(printer *p, const char *text) {
    size_t length = strlen(text);
    if (p->length + length > sizeof p->text)
        flush(p);
    memcpy(p->text + p->length, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
    p->length += length;
}

static void format_real(char text[MAX_NUMBER], double value) {
    if (!isfinite(value)) {
        snprintf(text, MAX_NUMBER, "%s", isnan(value) ? "NaN" : "inf");
        return;
    }
    int length = snprintf(text, MAX_NUMBER, "%.2f", fabs(value) < 1e-6 ? 0 : value);
    char *point = text + strspn(text, "-0123456789"); /* as the locale writes it */
    *point = '.';
    memmove(point + 1, text + length - 2, sizeof "00");
}

static void format_scalar(char text[MAX_NUMBER], ir_type memory, bool is_fixed, uint64_t bits) {
    if (is_fixed)
        format_real(text, (double)bits / (double)br_fixed_one(memory));
    else if (ir_is_float(memory))
        format_real(text, memory == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits));
    else if (ir_is_signed(memory))
        snprintf(text, MAX_NUMBER, "%" PRId64 ".00", ir_to_int(ir_value_type(memory), bits));
    else
        snprintf(text, MAX_NUMBER, "%" PRIu64 ".00", bits);
}

static void add_element(printer *p, const char *element) {
    bool is_number = !*p->type->scalars->path;
    for (int i = 0; i < p->type->scalar_count; i++) {
        const ir_scalar *scalar = &p->type->scalars[i];
        char number[MAX_NUMBER];
        br_float_mode hosts = br_enter_ieee_mode();
        format_scalar(number, scalar->memory, p->is_fixed[i],
                      br_ir_read_scalar(scalar->memory, element + scalar->offset));
        br_leave_ieee_mode(&hosts);
        add(p, is_number ? "" : i == 0 ? "{" : ", ");
        add(p, number);
    }
    add(p, is_number ? " " : "}");
}

static void print_elements(printer *p) {
    mark_fixed(p->type->signature, &(bool *){p->is_fixed});
    for (int64_t i = 0; i < br_shape_count(&p->shape); i++) {
        add_element(p, p->elements + i * p->type->size);
        if ((i + 1) % p->shape.extent[0] == 0)
            add(p, "\n");
    }
    flush(p);
}

static br_status copy_elements(printer *p, br_stream *stream) {
    int64_t size = br_value_bytes(stream->contents.value);
    p->shape = *br_stream_shape(stream);
    if (!(p->elements = malloc((size_t)size + 1)))
        return BR_FAIL_MEMORY();
    return br_stream_download_locked(stream, p->elements, size);
}

/* The writer runs outside the lock, so it may call Brook. */
br_status br_stream_print(br_stream *stream, br_text_writer *write, void *data) {
    BR_REQUIRE(stream);
    BR_REQUIRE(write);
    printer p = {.type = stream->type, .write = write, .data = data};
    pthread_mutex_lock(&stream->context->lock);
    br_status status = copy_elements(&p, stream);
    pthread_mutex_unlock(&stream->context->lock);
    if (status == BR_OK)
        print_elements(&p);
    free(p.elements);
    return status;
}
