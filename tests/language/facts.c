/* facts.c: runs each kernel of a file of facts, where element n checks what line n expects. */
#include "harness.h"

#include <stdio.h>

enum { MOST_LINES = 512 };

typedef struct outcome {
    double was_checked, got, expected;
} outcome;

static int count_failures(const char *path, const outcome *outcomes, bool *is_open) {
    int failures = 0;
    for (int line = 0; line < MOST_LINES; line++) {
        const outcome *o = &outcomes[line];
        is_open[line] &= !o->was_checked;
        if (o->was_checked && !same_double(o->got, o->expected)) {
            fprintf(stderr, "%s:%d: got %.17g, not %.17g\n", path, line, o->got, o->expected);
            failures++;
        }
    }
    return failures;
}

static void check_facts(const char *path, const char *std) {
    br_module *module = load((br_module_desc){.path = path, .std = std});
    static const float numbers[3][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}};
    br_stream *tens = STREAM("float", numbers, 3, 4);
    static int ones[MOST_LINES];
    for (int i = 0; i < MOST_LINES; i++)
        ones[i] = 1;
    br_stream *one = STREAM("int", ones, MOST_LINES);
    br_stream *out = STREAM("double3", NULL, MOST_LINES);

    bool is_open[MOST_LINES] = {0};
    char text[256], names[16][64];
    int kernels = 0, failures = 0;
    FILE *file = fopen(path, "r");
    CHECK(file);
    for (int line = 1; fgets(text, sizeof text, file); line++) {
        CHECK(line < MOST_LINES && kernels < (int)BR_COUNTOF(names));
        is_open[line] = strstr(text, "EXPECT(") && text[0] == ' ';
        kernels += sscanf(text, "FACTS(%63[a-z_])", names[kernels]) == 1;
    }
    fclose(file);
    CHECK(kernels > 0);
    for (int k = 0; k < kernels; k++) {
        static outcome outcomes[MOST_LINES];
        CALL(module, names[k], br_arg_stream(one), br_arg_stream(tens), br_arg_stream(out));
        download(out, outcomes);
        failures += count_failures(path, outcomes, is_open);
    }
    for (int line = 0; line < MOST_LINES; line++)
        if (is_open[line])
            FAIL("line %d of %s was never checked", line, path);
    CHECK_EQUAL(failures, 0);
}

TEST(every_fact_holds) {
    check_facts(HERE "/facts.br", NULL);
}

TEST(every_fact_of_the_old_dialect_holds) {
    check_facts(HERE "/old_facts.br", "brookgpu");
}
