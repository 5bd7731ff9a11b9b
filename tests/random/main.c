/* main.c: the random-program test. Each seed's program runs on the reference and on the named
 * variants, and all must see the same. */
#include "api/handles.h"

#include "ahead.h"
#include "limited.h"
#include "ranks.h"
#include "test.h"

#include "base/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct variant {
    const char *name;
    const char *model; /* variants of one model agree in every bit, inexact results included */
    br_context_desc desc;
    bool is_limited, is_capped, is_on_ranks;
} variant;

#define AHEAD "schedule=gpu,compiler=none"
#define PIECES "pieces=3,size=large,index=64"

static const variant variants[] = {
    {"cpu", "cpu", {.device = "cpu", .debug = "", .threads = 1}},
    {"cpu-threads", "cpu", {.device = "cpu", .debug = "", .threads = 5}},
    {"cpu-unfused", "cpu", {.device = "cpu", .debug = "", .fuse = BR_OFF}},
    {"cpu-large", "cpu", {.device = "cpu", .debug = "size=large", .threads = 3}},
    {"cpu-pieces", "cpu", {.device = "cpu", .debug = PIECES}},
    {"cpu-general", "cpu", {.device = "cpu", .debug = "general=1"}},
    {"cpu-general-pieces", "cpu", {.device = "cpu", .debug = "general=1," PIECES}},
    {"ahead", "schedule", {.device = "check", .debug = AHEAD}},
    {"ahead-pieces", "schedule", {.device = "check", .debug = AHEAD "," PIECES}},
    {"ahead-capped", "schedule", {.device = "check", .debug = AHEAD}, .is_capped = true},
    {"cuda-general", "cuda", {.device = "cuda", .debug = "general=1"}},
    {"clang", "cpu", {.device = "cpu", .debug = "", .compiler = "clang"}},
    {"avx2", "avx2", {.device = "cpu", .debug = "simd=avx2"}},
    {"avx2-pieces", "avx2", {.device = "cpu", .debug = "simd=avx2," PIECES}},
    {"sse2", "sse2", {.device = "cpu", .debug = "simd=sse2"}},
    {"portable", "portable", {.device = "cpu", .debug = "simd=portable"}},
    {"clang-large", "cpu", {.device = "cpu", .debug = "size=large", .compiler = "clang"}},
    {"avx2-large", "avx2", {.device = "cpu", .debug = "simd=avx2,size=large"}},
    {"sse2-large", "sse2", {.device = "cpu", .debug = "simd=sse2,size=large"}},
    {"portable-large", "portable", {.device = "cpu", .debug = "simd=portable,size=large"}},
    {"schedule", "schedule", {.device = "check", .debug = "schedule=gpu"}},
    {"schedule-unfused", "schedule", {.device = "check", .debug = "schedule=gpu", .fuse = BR_OFF}},
    {"schedule-large", "schedule", {.device = "check", .debug = "schedule=gpu,size=large"}},
    {"schedule-pieces", "schedule", {.device = "check", .debug = "schedule=gpu," PIECES}},
    {"schedule-mixed", "schedule", {.device = "check", .debug = "schedule=gpu,order=mixed"}},
    {"schedule-portable",
     "schedule-portable",
     {.device = "check", .debug = "schedule=gpu,portable=1,order=mixed,size=large"}},
    {"schedule-portable-pieces",
     "schedule-portable",
     {.device = "check", .debug = "schedule=gpu,portable=1,pieces=7,size=large"}},
    {"nvrtc", "schedule", {.device = "check", .debug = "schedule=gpu,size=large,nvrtc=1"}},
    {"check-limits", "check", {.device = "check", .debug = ""}, true},
    {"schedule-limits", "schedule", {.device = "check", .debug = "schedule=gpu"}, true},
    {"cpu-limits", "cpu", {.device = "cpu", .debug = ""}, true},
    {"schedule-large-limits",
     "schedule",
     {.device = "check", .debug = "schedule=gpu,size=large"},
     true},
    {"cpu-large-limits", "cpu", {.device = "cpu", .debug = "size=large"}, true},
    {"cpu-unfused-limits", "cpu", {.device = "cpu", .debug = PIECES, .fuse = BR_OFF}, true},
    {"cpu-capped", "cpu", {.device = "cpu", .debug = ""}, .is_capped = true},
    {"cpu-large-capped", "cpu", {.device = "cpu", .debug = "size=large"}, .is_capped = true},
    {"check-capped", "check", {.device = "check", .debug = ""}, .is_capped = true},
    {"schedule-capped",
     "schedule",
     {.device = "check", .debug = "schedule=gpu"},
     .is_capped = true},
    {"schedule-large-capped",
     "schedule",
     {.device = "check", .debug = "schedule=gpu,size=large"},
     .is_capped = true},
    {"cuda-capped", "cuda", {.device = "cuda", .debug = "size=large"}, .is_capped = true},
    {"gl-capped", "gl", {.device = "gl", .debug = ""}, .is_capped = true},
    /* They draw their moves from the seed, and so have a model each. */
    {"auto-schedule", "auto-schedule", {.device = "auto", .debug = "gpu=check"}},
    {"auto-pieces", "auto-pieces", {.device = "auto", .debug = "gpu=check," PIECES}},
    {"auto-limits", "auto-limits", {.device = "auto", .debug = "gpu=check"}, true},
    {"auto-capped", "auto-capped", {.device = "auto", .debug = "gpu=check"}, .is_capped = true},
    {"auto-cuda", "auto-cuda", {.device = "auto", .debug = "gpu=cuda"}},
    {"cuda-limits", "cuda", {.device = "cuda", .debug = ""}, true},
    {"gl-limits", "gl", {.device = "gl", .debug = ""}, true},
    {"cuda", "cuda", {.device = "cuda", .debug = ""}},
    {"cuda-unfused", "cuda", {.device = "cuda", .debug = "", .fuse = BR_OFF}},
    {"cuda-large", "cuda", {.device = "cuda", .debug = "size=large"}},
    {"cuda-pieces", "cuda", {.device = "cuda", .debug = PIECES}},
    {"gl", "gl", {.device = "gl", .debug = ""}},
    {"gl-unfused", "gl", {.device = "gl", .debug = "", .fuse = BR_OFF}},
    {"gl-large", "gl", {.device = "gl", .debug = "size=large"}},
    {"gl-pieces", "gl", {.device = "gl", .debug = PIECES}},
};

static const struct {
    const char *name;
    program *(*generate)(br_arena *, uint64_t seed);
} modes[] = {
    {"operations", random_operation_program}, {"stencils", random_stencil_program},
    {"loops", random_loop_program},           {"blocks", random_block_program},
    {"warpless", random_warpless_program},
};

enum { MAX_CHOSEN = BR_COUNTOF(variants) };

typedef struct trial {
    program *(*generate)(br_arena *, uint64_t seed);
    uint64_t seed, rank, ranks;
    variant chosen[MAX_CHOSEN];
    int chosen_count;
    bool failed;
} trial;

static br_context_desc describe(const variant *v) {
    br_context_desc desc = v->desc;
    desc.limits = "";
    if (desc.fuse == BR_DEFAULT)
        desc.fuse = BR_ON;
    return desc;
}

static bool is_auto(const br_context_desc *desc) {
    return strcmp(desc->device, "auto") == 0;
}

static bool gl_has_fma, gl_is_hardware;

/* Whether a*b + c is one operation on this variant. */
static bool has_fma(const variant *v) {
    if (strcmp(v->model, "gl") == 0)
        return gl_has_fma;
#ifdef __x86_64__
    if (strcmp(v->desc.device, "cpu") == 0 || is_auto(&v->desc))
        return strcmp(v->model, "sse2") != 0 && __builtin_cpu_supports("avx2") &&
               __builtin_cpu_supports("fma");
#endif
    return strcmp(v->model, "sse2") != 0;
}

/* `v` is NULL for the reference. */
static const char *run_variant(const trial *t, const program *p, br_module *module,
                               const variant *v, bool fma, transcript *seen) {
    br_context_desc reference = {.device = "check", .debug = fma ? "" : "simd=sse2", .limits = ""};
    br_context_desc desc = v ? describe(v) : reference;
    if (is_auto(&desc))
        desc.debug = br_format(p->arena, "%s,moves=%d", desc.debug, (int)(t->seed % 1000000) + 1);
    /* Random code divides by zero all the time, and the warnings would bury a failure. */
    FILE *loud = stderr,
         *quiet = strcmp(desc.device, "check") == 0 ? fopen("/dev/null", "w") : NULL;
    stderr = quiet ? quiet : loud;
    test_set_on_ranks(v && v->is_on_ranks);
    const char *problem = v && v->is_limited  ? run_under_limits(p, t->seed, module, desc, seen)
                          : v && v->is_capped ? run_under_cap(p, t->seed, module, desc, seen)
                                              : run_program(p, module, &desc, !v, seen);
    stderr = loud;
    if (quiet)
        fclose(quiet);
    return problem;
}

static void report(trial *t, const program *p, const char *who, const char *problem) {
    if (!t->failed)
        print_program(p);
    printf("FAILED: seed %" PRIu64 ", %s: %s\n", t->seed, who, problem);
    t->failed = true;
}

static void try_variants(trial *t, const program *p, br_module *module) {
    transcript references[2] = {0}, seen[MAX_CHOSEN] = {0};
    bool have_reference[2] = {0}, passed[MAX_CHOSEN] = {0};
    for (int i = 0; i < t->chosen_count; i++) {
        const variant *v = &t->chosen[i];
        bool fma = has_fma(v);
        const char *problem =
            have_reference[fma] ? NULL : run_variant(t, p, module, NULL, fma, &references[fma]);
        if (problem) {
            report(t, p, "the reference", problem);
            return;
        }
        have_reference[fma] = true;

        const char *who = v->name;
        problem = run_variant(t, p, module, v, fma, &seen[i]);
        seen[i].may_flush = gl_is_hardware && strcmp(v->model, "gl") == 0;
        if (!problem)
            problem = compare_transcripts(p->arena, &seen[i], &references[fma], NONE_INEXACT);
        for (int k = 0; k < i && !problem; k++)
            if (passed[k] && strcmp(t->chosen[k].model, v->model) == 0) {
                who = br_format(p->arena, "%s against %s", v->name, t->chosen[k].name);
                bool is_cut_alike = t->chosen[k].is_on_ranks == v->is_on_ranks;
                problem = compare_transcripts(p->arena, &seen[i], &seen[k],
                                              is_cut_alike ? ALL_INEXACT : ALL_BUT_FOLDS);
            }
        passed[i] = !problem;
        if (problem)
            report(t, p, who, problem);
    }
}

/* For a rank that leaves this seed's comparisons to another. */
static void take_part(trial *t, const program *p, br_module *module) {
    for (const variant *v = t->chosen; v < t->chosen + t->chosen_count; v++) {
        const char *problem =
            v->is_on_ranks ? run_variant(t, p, module, v, has_fma(v), &(transcript){0}) : NULL;
        if (problem)
            report(t, p, v->name, problem);
    }
}

static br_status try_seed(br_arena *arena, void *data) {
    trial *t = data;
    program *p = t->generate(arena, t->seed);
    choose_spent_streams(p);
    if (t->chosen_count == 0) {
        print_program(p);
        return BR_OK;
    }
    br_module *module;
    br_module_desc desc = {.source = br_text_string(&p->source), .path = "random.br"};
    if (br_module_load(&desc, &module) != BR_OK) {
        report(t, p, "the front end", br_last_error());
        return BR_OK;
    }
    bool is_ahead = false;
    for (int i = 0; i < t->chosen_count; i++)
        is_ahead |= strstr(t->chosen[i].desc.debug, AHEAD) != NULL;
    if (is_ahead && pretend_to_compile_ahead(p, module) != BR_OK)
        report(t, p, "compiling ahead", br_last_error());
    else
        (t->seed % t->ranks == t->rank ? try_variants : take_part)(t, p, module);
    br_module_release(module);
    return BR_OK;
}

static br_status find_compiler(br_arena *arena, void *name) {
    return br_compiler_command(arena, name, &(br_command){.arena = arena});
}

static bool is_missing(const variant *v) {
    if (v->desc.compiler && br_with_arena(find_compiler, (void *)v->desc.compiler) != BR_OK)
        return true;
    br_context *context = NULL;
    br_context_desc desc = v->desc;
    if (is_auto(&desc) && strstr(desc.debug, "gpu=cuda"))
        desc.device = "cuda";
    br_status status = br_context_create(&desc, &context);
    if (context && strcmp(v->model, "gl") == 0) {
        gl_has_fma = context->graph.here->device.target.has_fma;
        gl_is_hardware = !context->graph.here->device.is_emulated;
    }
    br_context_destroy(context);
    return status == BR_ERROR_UNAVAILABLE;
}

static bool find_variant(const char *name, variant *found) {
    for (size_t i = 0; i < BR_COUNTOF(variants); i++) {
        size_t length = strlen(variants[i].name);
        if (strncmp(name, variants[i].name, length) != 0 ||
            (name[length] && strcmp(name + length, "-ranks") != 0))
            continue;
        *found = variants[i];
        found->name = name;
        found->is_on_ranks = name[length] != '\0';
        return true;
    }
    return false;
}

static void find_own_rank(trial *t) {
    br_context *context;
    if (!test_is_on_ranks() ||
        test_create_context(&(br_context_desc){.device = "check"}, &context) != BR_OK)
        return;
    t->rank = (uint64_t)br_context_process_rank(context);
    t->ranks = (uint64_t)br_context_process_count(context);
    br_context_destroy(context);
}

static int usage(void) {
    printf("usage: test_random [operations|stencils|loops|blocks|warpless] FIRST_SEED COUNT "
           "[VARIANT...]\n"
           "With no variant it prints the programs. A variant with the suffix -ranks is\n"
           "spread over the ranks of mpiexec. The variants are:\n");
    for (size_t i = 0; i < BR_COUNTOF(variants); i++)
        printf("  %s\n", variants[i].name);
    return 2;
}

static bool parse_number(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0';
}

int main(int argc, char **argv) {
    trial t = {random_program, .ranks = 1};
    for (size_t i = 0; i < BR_COUNTOF(modes) && argc > 1; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            t.generate = modes[i].generate;
    if (t.generate != random_program)
        argc--, argv++;
    uint64_t first, count, failures = 0;
    if (argc < 3 || argc - 3 > MAX_CHOSEN || !parse_number(argv[1], &first) ||
        !parse_number(argv[2], &count) || count == 0)
        return usage();
    for (int a = 3; a < argc; a++) {
        variant *v = &t.chosen[t.chosen_count++];
        if (!find_variant(argv[a], v))
            return usage();
        if (is_missing(v)) {
            printf("SKIPPED: %s: %s\n", v->name, br_last_error());
            return TEST_SKIPPED;
        }
    }

    if (gl_is_hardware)
        keep_tiny_floats_out_of_data();
    find_own_rank(&t);
    for (t.seed = first; t.seed - first < count; t.seed++) {
        /* Said first, so that a crash leaves its seed behind. */
        printf("// seed %" PRIu64 "\n", t.seed);
        fflush(stdout);
        t.failed = false;
        if (br_with_arena(try_seed, &t) != BR_OK || t.failed)
            failures++;
    }
    if (t.chosen_count > 0)
        printf("%" PRIu64 " of %" PRIu64 " programs failed\n", failures, count);
    return failures > 0;
}
