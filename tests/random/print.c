/* print.c: a program as its source, with its actions as comments. */
#include "program.h"

#include <inttypes.h>
#include <stdio.h>

static void print_type(const type *t, const shape *extent) {
    printf("%s", t->name);
    for (int axis = 0; axis < extent->rank; axis++)
        printf("[%" PRId64 "]", extent->extents[axis]);
}

static void print_operand(const action *a, int index) {
    const guise *g = &a->guises[index];
    if (g->kind == ITERATOR) {
        printf("iter ");
        print_type(g->type, g->shape);
        return;
    }
    printf("s%d", a->streams[index]);
    for (int axis = 0; g->kind == VIEW && axis < g->shape->rank; axis++)
        printf("[%" PRId64 ":%" PRId64 "]", g->begin[axis],
               g->begin[axis] + g->shape->extents[axis]);
}

static void print_call(const action *a) {
    printf("%s", a->kernel->name);
    if (a->verb == LAUNCH)
        printf("<<<(%u, %u, %u), (%u, %u, %u)>>>", a->blocks[0], a->blocks[1], a->blocks[2],
               a->threads[0], a->threads[1], a->threads[2]);
    for (int i = 0; i < a->kernel->parameter_count; i++) {
        printf("%s%s", i ? ", " : "(", a->spent >> i & 1 ? "spent " : "");
        if (a->kernel->parameters[i].is_given)
            printf("%d", a->kernel->parameters[i].value);
        else if (!passes_stream(a, i))
            printf("%s", a->kernel->parameters[i].role == RESULT ? "result" : "constant");
        else
            print_operand(a, i);
    }
    printf(")");
}

static void print_operands(const action *a) {
    static const char *const builtins[] = {"",    "add",    "mul",   "min",
                                           "max", "assign", "fetch", "inc"};
    int count = a->verb >= SCAN ? a->operand_count : a->verb == SWAP || a->verb == ASSIGN ? 2 : 1;
    for (int i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        print_operand(a, i);
    }
    if (a->kernel || a->builtin)
        printf(" by %s", a->kernel ? a->kernel->name : builtins[a->builtin]);
    if (a->type) {
        printf(": ");
        print_type(a->type, a->shape);
    }
    if (a->verb == WRAP)
        printf(" at offset %d", a->misalignment);
}

void print_program(const program *p) {
    static const char *const verbs[] = {"create",   "wrap",   "upload", "download",       "sync",
                                        "sync all", "swap",   "assign", "release",        "call",
                                        "launch",   "repeat", "scan",   "exclusive scan", "scatter",
                                        "gather",   "sort"};
    printf("%s\n", br_text_string(&p->source));
    for (size_t i = 0; i < p->actions.count; i++) {
        const action *a = &p->actions.items[i];
        printf("// %2zu: %s ", i, verbs[a->verb]);
        if (a->verb == CALL || a->verb == LAUNCH)
            print_call(a);
        else if (a->verb == REPEAT)
            printf("the next %d, %d times", a->length, a->times);
        else if (a->verb != SYNC_ALL)
            print_operands(a);
        printf("\n");
    }
}
