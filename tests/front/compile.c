#include "compile.h"

#include "ir/print.h"

br_status compile(br_arena *arena, br_source source, compiled *result) {
    result = result ? result : BR_NEW(arena, compiled, 1);
    br_bytes text;
    BR_TRY(br_preprocess(arena, &source, &text));
    result->diagnostics = br_diagnostics_create(arena, &source);
    result->tokens = br_lex(arena, source.path, text, result->diagnostics);
    const char *ending = strrchr(source.path, '.');
    result->unit.is_cuda = ending && strcmp(ending, ".cu") == 0;
    BR_TRY(br_unit_compile(arena, &result->tokens, result->diagnostics, &result->unit));
    return br_diagnostics_status(result->diagnostics);
}

static br_status compile_source(br_arena *arena, void *source) {
    return compile(arena, *(br_source *)source, NULL);
}

br_status compile_as(const char *path, const char *text) {
    return br_with_arena(compile_source, &(br_source){.path = path, .text = text});
}

br_status compile_text(const char *text) {
    return compile_as("test.br", text);
}

const char *ir_of(br_arena *arena, br_source source) {
    compiled result = {0};
    CHECK_OK(compile(arena, source, &result));
    br_text text = {.arena = arena};
    for (size_t i = 0; i < result.unit.kernels.count; i++) {
        const br_kernel_decl *decl = &result.unit.kernels.items[i];
        if (decl->kernel && decl->is_definition)
            br_ir_print_kernel(&text, decl->kernel);
    }
    CHECK(text.length > 0);
    return br_text_string(&text);
}
