/* errors.c: runs the cases of errors.txt, whose first lines describe them, and of the files like
 * it. */
#include "compile.h"

#include "base/error.h"

#include <stdio.h>

typedef struct case_file {
    const char *path, *compiled_as, *body_start;
} case_file;

static const case_file stream_cases = {
    TESTS "/front/errors.txt", "test.br",
    "typedef struct { float mass; float2 at[2]; } Body;\n"
    "kernel void k(float c, int i<>, float x<>, float3 v<>, Body b<>, "
    "float g[], float m[][], out float r<>) {\n"};

static const case_file output_cases = {
    TESTS "/front/stream_errors.txt", "test.br",
    "kernel void k(int i<>, float x<>, out float r<>, vout[] float kept<>, out float dst[], "
    "out float2 plane[][]) {\n"};

static const case_file cuda_cases = {
    TESTS "/front/cuda_errors.txt", "test.cu",
    "struct Body { float mass; const int id; };\n"
    "__global__ void k(int i, float x, float4 v, const float *in, float *out, void *raw, "
    "volatile int *flag, Body *b) {\n"};

typedef struct error_case {
    const char *path;
    br_text source;
    BR_LIST(const char *) places, messages, hints;
    int line, column;
} error_case;

static void add_source(error_case *c, const char *text, size_t length) {
    br_arena *arena = c->source.arena;
    for (const char *at = text; at < text + length; at++) {
        if (*at == '@') {
            BR_PUSH(arena, &c->places,
                    br_format(arena, "%s:%d:%d: error: ", c->path, c->line + 1, c->column + 1));
            continue;
        }
        br_text_append(&c->source, at, 1);
        c->line += *at == '\n';
        c->column = *at == '\n' ? 0 : c->column + ((*at & 0xC0) != 0x80);
    }
}

static bool matches(const error_case *c, const char *report) {
    size_t count = 0;
    for (const char *at = report; (at = strstr(at, ": error: ")); at++)
        count++;
    const char *at = report;
    for (size_t i = 0; i < c->places.count && i < c->messages.count && at; i++) {
        at = strstr(at, c->places.items[i]);
        const char *message = at ? strstr(at, c->messages.items[i]) : NULL;
        at = message && message < strchr(at, '\n') ? message : NULL;
    }
    for (size_t i = 0; i < c->hints.count; i++)
        if (!strstr(report, c->hints.items[i]))
            return false;
    return at && count == c->places.count && count == c->messages.count;
}

/* Reads and runs the case at *text, and says whether it passed. */
static bool run_case(br_arena *arena, const case_file *file, const char **text) {
    error_case c = {.path = file->compiled_as, .source = {.arena = arena}};
    const char *start = *text, *at = start;
    bool is_body = *at == '>';
    if (is_body)
        add_source(&c, file->body_start, strlen(file->body_start));
    for (size_t length; (length = strcspn(at, "\n")) > 0; at += length + 1) {
        if (*at == '!')
            BR_PUSH(arena, &c.messages, br_arena_string(arena, at + 2, length - 2));
        else if (*at == '?')
            BR_PUSH(arena, &c.hints, br_arena_string(arena, at + 2, length - 2));
        else
            add_source(&c, at + is_body, length + 1 - is_body);
    }
    br_text_add(&c.source, is_body ? "}\n" : "");
    *text = at + strspn(at, "\n");
    br_status status = compile_as(c.path, br_text_string(&c.source));
    const char *report = status == BR_OK ? "" : br_error_message();
    if (status == (c.places.count ? BR_ERROR_SOURCE : BR_OK) && matches(&c, report))
        return true;
    fprintf(stderr, "%.*s--- gave:\n%s\n\n", (int)(at - start), start, report);
    return false;
}

static void run_cases(br_arena *arena, const case_file *file) {
    br_bytes text;
    CHECK_OK(br_read_file(arena, file->path, 1 << 20, &text));
    int cases = 0, failures = 0;
    for (const char *at = text.data; *at; cases++)
        failures += !run_case(arena, file, &at);
    CHECK_EQUAL(failures, 0);
    CHECK(cases > 20);
}

TEST_WITH_ARENA(each_case_gives_exactly_its_errors) {
    run_cases(arena, &stream_cases);
}

TEST_WITH_ARENA(each_stream_case_gives_exactly_its_errors) {
    run_cases(arena, &output_cases);
}

TEST_WITH_ARENA(each_cuda_case_gives_exactly_its_errors) {
    run_cases(arena, &cuda_cases);
}

TEST(a_report_has_the_line_a_caret_and_a_hint) {
    CHECK(compile_text("kernel void scale(float x<>, out float y<>) {\n\tx  = 2; // caf\xE9\n}") ==
          BR_ERROR_SOURCE);
    const char *expected = "test.br:2:2: error: cannot assign to input stream 'x'\n"
                           "\tx  = 2; // caf\xC3\xA9\n"
                           "\t^\n"
                           "note: declare it 'out float x<>' to write to it, or copy it to a "
                           "variable";
    if (strcmp(br_error_message(), expected) != 0)
        FAIL("the report is:\n%s", br_error_message());
}

TEST_WITH_ARENA(many_errors_and_long_lines_are_cut_short) {
    br_text source = {.arena = arena};
    br_text_add(&source, "kernel void k(out float r<>) {");
    for (int i = 0; i < 5000; i++)
        br_text_printf(&source, " r = unknown%d;", i);
    br_text_add(&source, "}");
    CHECK_ERROR(compile_text(source.data), BR_ERROR_SOURCE, "only the first 25 errors");
    CHECK(strlen(br_error_message()) < 20000);
}
