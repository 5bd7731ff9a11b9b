/* faults.c: errors that depend on elements, raised when a result is read. */
#include "package.h"

#include <stdlib.h>
#include <string.h>

struct fault {
    br_array *code; /* one int; NULL once it is known to be 0 */
    size_t references;
};

typedef struct known_message {
    struct known_message *next;
    int code;
    char text[];
} known_message;

static known_message *messages;
static fault *collected;

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        fail("Octave:out-of-memory", "gpuArray: out of memory");
    return memory;
}

const char *fault_message(int64_t code) {
    for (const known_message *m = messages; m; m = m->next)
        if (m->code == code)
            return m->text;
    return NULL;
}

/* The code is a hash, so that the kernels that hold it are found in the cache by the next run. */
int fault_code(const char *message) {
    uint32_t hash = 2166136261u;
    for (const char *c = message; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619u;
    int code = (int)(hash >> 2) + 1;
    for (const char *taken; (taken = fault_message(code)); code++)
        if (strcmp(taken, message) == 0)
            return code;
    size_t size = strlen(message) + 1;
    known_message *added = allocate(sizeof *added + size);
    added->next = messages;
    added->code = code;
    memcpy(added->text, message, size);
    messages = added;
    return code;
}

/* code = fault_code(message) */
void fault_code_command(const request *r) {
    r->results[0] = mxCreateDoubleScalar(fault_code(text_argument(r, 0)));
}

void release_fault(fault *f) {
    if (f && --f->references == 0) {
        br_array_release(f->code);
        free(f);
    }
}

fault *exchange_faults(fault *replacement) {
    fault *before = collected;
    collected = replacement;
    return before;
}

fault *share_fault(void) {
    if (collected)
        collected->references++;
    return collected;
}

static void collect(br_array *code) {
    if (collected)
        code = br_array_maximum(collected->code, code);
    must(br_array_status(code));
    fault *merged = allocate(sizeof *merged);
    *merged = (fault){br_array_keep(code), 1};
    release_fault(collected);
    collected = merged;
}

void add_fault_codes(br_array *codes) {
    must(br_array_status(codes));
    if (br_array_count(codes) > 0)
        collect(br_array_max(codes, BR_ALL_AXES));
}

void inherit_fault(fault *earlier) {
    if (!earlier || !earlier->code || earlier == collected)
        return;
    if (collected) {
        collect(earlier->code);
    } else {
        collected = earlier;
        earlier->references++;
    }
}

void raise_faults(void) {
    if (!collected)
        return;
    int64_t code;
    must(br_array_to_int(collected->code, &code));
    if (code != 0) {
        const char *message = fault_message(code);
        fail("brook:element", "%s", message ? message : "gpuArray: a kernel failed");
    }
    br_array_release(collected->code);
    collected->code = NULL;
    release_fault(exchange_faults(NULL));
}
