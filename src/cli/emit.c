/* emit.c: `brook emit`. */
#include "cli/cli.h"

#include "plan/show.h"

#include <stdio.h>
#include <string.h>

static br_status find_target(br_invocation *invocation, br_show_target *target) {
    static const char *const names[] = {
        [BR_SHOW_IR] = "ir", [BR_SHOW_C] = "c", [BR_SHOW_CUDA] = "cuda", [BR_SHOW_GLSL] = "glsl"};
    if (!invocation->target)
        return BR_MISUSE(invocation,
                         "choose the code to show with '--target=ir', 'c', 'cuda' or 'glsl'");
    for (size_t i = 0; i < BR_COUNTOF(names); i++) {
        if (strcmp(invocation->target, names[i]) == 0) {
            *target = (br_show_target)i;
            return BR_OK;
        }
    }
    return BR_MISUSE(invocation, "unknown target '%s'; the targets are ir, c, cuda and glsl",
                     invocation->target);
}

static br_status emit(br_arena *arena, br_invocation *invocation) {
    br_show_target target = BR_SHOW_IR;
    br_translation *translation = NULL;
    BR_TRY(find_target(invocation, &target));
    BR_TRY(br_cli_translate_operand(arena, invocation, &translation));

    BR_LIST(const ir_kernel *) kernels = {0};
    const br_unit *unit = &translation->device->unit;
    for (size_t i = 0; i < unit->kernels.count; i++) {
        const br_kernel_decl *decl = &unit->kernels.items[i];
        if (decl->kernel && decl->is_definition)
            BR_PUSH(arena, &kernels, decl->kernel);
    }
    if (kernels.count == 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "'%s' defines no kernel that the host can call",
                       translation->source.path);
    br_text text = {.arena = arena};
    BR_TRY(br_show_kernels(&text, kernels.items, kernels.count, target));
    fputs(br_text_string(&text), stdout);
    return BR_OK;
}

const br_subcommand br_cli_emit = {
    .name = "emit",
    .summary = "show the code that kernels become",
    .help = "usage: brook emit --target=TARGET [OPTION...] FILE\n\n"
            "Prints the code for each kernel of a .br or .cu file, as it runs alone.\n\n"
            "  --target=ir      Brook's intermediate form\n"
            "  --target=c       SIMD C for this machine's CPU\n"
            "  --target=cuda    CUDA C\n"
            "  --target=glsl    OpenGL compute shaders, one after another\n" BR_HELP_PREPROCESSOR,
    .takes = TAKES_PREPROCESSOR | TAKES_TARGET,
    .run = emit,
};
