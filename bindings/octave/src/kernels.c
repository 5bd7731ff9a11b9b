/* kernels.c: runs kernel text on broadcast operands. Each text is checked once. */
#include "package.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_MODULES = 512 };

static struct program {
    char *source;
    size_t length;
    br_module *module;
} programs[KEPT_MODULES];
static size_t oldest;

static void release_program(struct program *p) {
    free(p->source);
    br_module_release(p->module);
    *p = (struct program){0};
}

void release_kernels(void) {
    for (size_t i = 0; i < KEPT_MODULES; i++)
        release_program(&programs[i]);
}

br_module *module_of(const char *source) {
    size_t length = strlen(source);
    for (size_t i = 0; i < KEPT_MODULES; i++)
        if (programs[i].source && programs[i].length == length &&
            memcmp(programs[i].source, source, length) == 0)
            return programs[i].module;
    struct program *p = &programs[oldest];
    oldest = (oldest + 1) % KEPT_MODULES;
    release_program(p);
    must(br_module_load(&(br_module_desc){.source = source, .path = "gpuArray"}, &p->module));
    p->source = strdup(source);
    p->length = length;
    return p->module;
}

value operand_argument(const request *r, int index) {
    const mxArray *given = argument(r, index);
    if (mxIsCell(given) || mxGetNumberOfElements(given) != 1)
        return value_argument(r, index);
    const char *type = class_of_host(given)->type;
    return (value){br_array_scalar(type, mxGetData(given))};
}

/* [results...] = call(operation, source, kernel, has_fault, operands...)
 * With `has_fault` the kernel has one more output than there are results: an int, which is 0 or a
 * fault code. `operation` is for messages. */
void call_command(const request *r) {
    enum { FIRST_OPERAND = 4 };
    br_kernel *kernel;
    must(br_module_kernel(module_of(text_argument(r, 1)), text_argument(r, 2), &kernel));
    bool has_fault = integer_argument(r, 3) != 0;
    int count = r->count - FIRST_OPERAND, wanted = r->wanted ? r->wanted : 1;

    value *operands = mxCalloc(count + 1, sizeof *operands);
    for (int i = 0; i < count; i++)
        operands[i] = operand_argument(r, FIRST_OPERAND + i);
    dims size = broadcast(text_argument(r, 0), operands, count);

    br_array **inputs = mxCalloc(count + wanted + 1, sizeof *inputs), **outputs = inputs + count;
    for (int i = 0; i < count; i++)
        inputs[i] = operands[i].array;
    must(br_array_call(kernel, inputs, count, outputs, wanted + has_fault));
    if (has_fault)
        add_fault_codes(outputs[wanted]);
    for (int i = 0; i < wanted; i++)
        r->results[i] = new_handle(outputs[i], size);
}
