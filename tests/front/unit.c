/* unit.c: what the host side learns from a unit: declarations, layouts and reduced source. */
#include "compile.h"

#include <stddef.h>

static const br_source program = {
    .path = "dir/my \"program\".br",
    .text = "#include <math.h>\n#include <pthread.h>\n#include <signal.h>\n#include <stdint.h>\n"
            "#include <stdio.h>\n#include <stdlib.h>\n"
            "enum { CORNERS = 2 };\n"
            "typedef struct cell { float3 a; uint8_t b; double c; short2 d[CORNERS]; } Cell;\n"
            "typedef union { int i; } Choice;\n"
            "typedef double real;\n"
            "const float unused = 1, weights[] = {1, 2};\n"
            "static kernel void k(Cell, out float<>);\n"
            "kernel float h(float x) { return isnan(x) ? NAN : x * weights[x]; }\n"
            "int main(void) { real hostly; }\n"
            "kernel void k(const Cell c, out float r<>) {\n"
            "    if (c.b) discard;\n"
            "    r = h(c.c) - -1;\n"
            "}\n"};

static br_span find(const compiled *c, const char *spelling) {
    size_t i = c->tokens.count;
    while (!br_token_is(&c->tokens.items[--i], spelling))
        CHECK(i > 0);
    return (br_span){i, i + 1};
}

TEST_WITH_ARENA(declarations_are_described) {
    compiled c = {0};
    CHECK_OK(compile(arena, program, &c));
    CHECK_EQUAL(c.unit.kernels.count, 3);
    const br_kernel_decl *prototype = c.unit.kernels.items, *helper = prototype + 1,
                         *k = helper + 1;
    CHECK(prototype->kernel && !prototype->is_definition && !helper->kernel);
    CHECK(k->is_definition && k->is_static && k->name->line == 15);
    CHECK(k->kernel->params[0].kind == IR_PARAM_CONSTANT && k->kernel->params[1].reads_previous);
    CHECK_EQUAL(k->param_types[0].end - k->param_types[0].first, 2);
}

TEST_WITH_ARENA(structs_have_the_hosts_layout) {
    struct cell {
        float a[3];
        uint8_t b;
        double c;
        short d[2][2];
    };
    compiled c = {0};
    CHECK_OK(compile(arena, program, &c));
    const ir_layout *cell = br_unit_type(&c.unit, find(&c, "Cell"));
    CHECK(cell && cell->scalar_count == 9);
    CHECK_EQUAL(cell->size, sizeof(struct cell));
    CHECK_EQUAL(cell->alignment, _Alignof(struct cell));
    CHECK_EQUAL(cell->scalars[3].offset, offsetof(struct cell, b));
    CHECK_EQUAL(cell->scalars[4].offset, offsetof(struct cell, c));
    CHECK_EQUAL(cell->scalars[7].offset, offsetof(struct cell, d[1][0]));
    CHECK_CONTAINS(cell->scalars[7].path, ".d[1].x");
}

static const char *signature_of(br_arena *arena, const char *declaration) {
    compiled c = {0};
    const char *text = br_format(arena, "%s; kernel void k(out T r<>) {}", declaration);
    CHECK_OK(compile(arena, (br_source){.path = "t.br", .text = text}, &c));
    return c.unit.kernels.items[0].kernel->params[0].type->signature;
}

TEST_WITH_ARENA(signatures_tell_types_apart) {
    const char *plain = signature_of(arena, "typedef struct s { uint a; } T");
    CHECK(!strcmp(plain, signature_of(arena, "struct s { unsigned a; }; typedef struct s T")));
    CHECK(strcmp(plain, signature_of(arena, "typedef struct t { uint a; } T")) != 0);
    CHECK(strcmp(plain, signature_of(arena, "typedef struct s { uint b; } T")) != 0);
    CHECK(strcmp(plain, signature_of(arena, "typedef struct s { int a; } T")) != 0);
    CHECK(!strcmp("ulong", signature_of(arena, "typedef long long unsigned int T")));
}

TEST_WITH_ARENA(only_usable_types_are_listed) {
    compiled c = {0};
    CHECK_OK(compile(arena, program, &c));
    size_t count;
    const br_named_type *types = br_unit_types(&c.unit, &count);
    br_text names = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        br_text_printf(&names, "%s=%s;", types[i].name, types[i].layout->name);
    CHECK(!strcmp(br_text_string(&names), "struct cell=Cell;Cell=Cell;real=double;"));
    CHECK_OK(br_diagnostics_status(c.diagnostics));
    CHECK(!br_unit_type(&c.unit, find(&c, "Choice")));
    CHECK_ERROR(br_diagnostics_status(c.diagnostics), BR_ERROR_SOURCE, "unions");
}

TEST_WITH_ARENA(reduced_source_gives_the_same_kernels_without_a_compiler) {
    compiled c = {0}, again = {0};
    CHECK_OK(compile(arena, program, &c));
    br_source reduced = {.path = "other", .text = br_unit_source(&c.unit), .compiler = "/none"};
    CHECK(!strstr(reduced.text, "real") && !strstr(reduced.text, "main"));
    CHECK(!strcmp(ir_of(arena, program), ir_of(arena, reduced)));
    CHECK_OK(compile(arena, reduced, &again));
    const ir_kernel *kernel = again.unit.kernels.items[2].kernel;
    CHECK(kernel->location.line == 15 && !strcmp(kernel->location.file, program.path));

    CHECK(br_unit_type(&c.unit, find(&c, "real")));
    CHECK_CONTAINS(br_unit_source(&c.unit), "typedef double real;");
}
