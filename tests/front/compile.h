/* compile.h: runs the front end alone, for its tests. */
#ifndef TESTS_FRONT_COMPILE_H
#define TESTS_FRONT_COMPILE_H

#include "base/text.h"
#include "front/front.h"
#include "test.h"

typedef struct compiled {
    br_tokens tokens;
    br_diagnostics *diagnostics;
    br_unit unit;
} compiled;

/* `result` may be NULL. If not, its unit says whether the dialect is the old one. */
br_status compile(br_arena *arena, br_source source, compiled *result);

/* Compile text in an arena of its own, as the file `path` or test.br. */
br_status compile_as(const char *path, const char *text);
br_status compile_text(const char *text);

/* The IR of all kernels, which must compile. */
const char *ir_of(br_arena *arena, br_source source);

#endif
