/* options.c: --target, --operations and --types. */
#include "cli/module/module.h"

#include "device/cpu/features.h"

#include <stdlib.h>
#include <string.h>

static br_words split(br_arena *arena, const char *list) {
    br_words words = {0};
    while (list && *(list += strspn(list, ", "))) {
        BR_PUSH(arena, &words, br_arena_string(arena, list, strcspn(list, ", ")));
        list += strcspn(list, ", ");
    }
    return words;
}

static int architecture_in(const char *name) {
    if (strncmp(name, "sm_", 3) != 0 || name[3] == '0')
        return 0;
    size_t digits = strspn(name + 3, "0123456789");
    return digits >= 2 && digits <= 3 && !name[3 + digits] ? (int)strtol(name + 3, NULL, 10) : 0;
}

static br_status find_target(br_invocation *invocation, br_ahead_target *found) {
    int architecture = architecture_in(found->name);
    if (architecture) {
        *found = br_ahead_gpu(found->name, architecture);
        return BR_OK;
    }
    for (br_simd simd = BR_SIMD_PORTABLE; simd <= BR_SIMD_AVX512; simd++) {
        if (strcmp(found->name, br_simd_name(simd)) != 0)
            continue;
        if (br_cpu_target_ahead(simd, &found->target))
            return BR_OK;
        return BR_MISUSE(invocation,
                         "the target '%s' is for another family of processors than "
                         "this machine's, which takes %s",
                         found->name,
                         simd == BR_SIMD_PORTABLE ? "sse2, avx2 and avx512" : "portable");
    }
    return BR_MISUSE(invocation,
                     "unknown target '%s'; the targets are sse2, avx2, avx512, and GPUs such as "
                     "sm_90, as 'brook devices' shows them",
                     found->name);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static br_status read_targets(br_arena *arena, br_invocation *invocation, br_ahead *ahead) {
    br_words names = split(arena, invocation->target);
    if (names.count == 0)
        return invocation->target ? BR_MISUSE(invocation, "'--target' needs a value") : BR_OK;
    qsort(names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 0; i < names.count; i++) {
        br_ahead_target target = {names.items[i]};
        /* OpenGL's driver has its own compiler. */
        if (strcmp(target.name, "gl") == 0 || (i > 0 && !strcmp(target.name, names.items[i - 1])))
            continue;
        BR_TRY(find_target(invocation, &target));
        BR_PUSH(arena, &ahead->targets, target);
    }
    return BR_OK;
}

static br_status read_operation(br_invocation *invocation, const char *name, unsigned *chosen) {
    static const struct {
        const char *name;
        unsigned bit;
    } known[] = {{"none", 0},
                 {"views", BR_VIEWS},
                 {"scans", BR_SCANS},
                 {"scatters", BR_SCATTERS},
                 {"gathers", BR_GATHERS},
                 {"sorts", BR_SORTS}};
    for (size_t i = 0; i < BR_COUNTOF(known); i++) {
        if (strcmp(name, known[i].name) == 0) {
            *chosen |= known[i].bit;
            return BR_OK;
        }
    }
    return BR_MISUSE(invocation,
                     "unknown operation '%s'; '--operations' takes views, scans, "
                     "scatters, gathers and sorts, or none",
                     name);
}

br_status br_read_ahead_options(br_arena *arena, br_invocation *invocation, br_ahead *ahead) {
    const char *operations = invocation->own_values[BR_OPERATIONS_OPTION];
    *ahead = (br_ahead){.operations = operations ? 0 : ~0U,
                        .is_for_ranks = invocation->mpi,
                        .types = split(arena, invocation->own_values[BR_TYPES_OPTION])};
    if (!invocation->target && (operations || ahead->types.count > 0))
        return BR_MISUSE(invocation,
                         "'%s' is about code that is compiled ahead, and needs '--target'",
                         operations ? "--operations" : "--types");
    BR_TRY(read_targets(arena, invocation, ahead));
    br_words names = split(arena, operations);
    for (size_t i = 0; i < names.count; i++)
        BR_TRY(read_operation(invocation, names.items[i], &ahead->operations));
    return invocation->target ? br_settings_resolve(arena, &ahead->settings, true, true, "")
                              : BR_OK;
}

static bool declares_type(br_translation *translation, const char *name) {
    size_t count;
    const br_named_type *types = br_unit_types(&translation->device->unit, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(types[i].name, name) == 0)
            return true;
    return false;
}

br_status br_check_ahead_types(const br_ahead *ahead, br_translation *const *translations,
                               size_t count) {
    for (size_t i = 0; i < ahead->types.count; i++) {
        const char *name = ahead->types.items[i];
        bool is_known = br_ir_builtin_layout(name) != NULL;
        for (size_t t = 0; t < count && !is_known; t++)
            is_known = declares_type(translations[t], name);
        if (!is_known)
            return BR_FAIL(
                BR_ERROR_ARGUMENT,
                "'--types' has '%s', which is neither built in nor declared in the source", name);
    }
    return BR_OK;
}
