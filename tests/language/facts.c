/* facts.c: runs each kernel of facts.br, where element n checks what line n expects. */
#include "harness.h"

#include <stdio.h>

enum { MOST_LINES = 512 };

typedef struct outcome {
    double was_checked, got, expected;
} outcome;

static int count_failures(const outcome *outcomes, bool *is_open) {
    int failures = 0;
    for (int line = 0; line < MOST_LINES; line++) {
        const outcome *o = &outcomes[line];
        is_open[line] &= !o->was_checked;
        if (o->was_checked && !same_double(o->got, o->expected)) {
            fprintf(stderr, "facts.br:%d: got %.17g, not %.17g\n", line, o->got, o->expected);
            failures++;
        }
    }
    return failures;
}

TEST(every_fact_holds) {
    br_module *module = load_file(HERE "/facts.br");
    static int ones[MOST_LINES];
    for (int i = 0; i < MOST_LINES; i++)
        ones[i] = 1;
    br_stream *one = new_stream((br_stream_desc){.type = "int", .shape = {MOST_LINES}}, ones);
    br_stream *out = new_stream((br_stream_desc){.type = "double3", .shape = {MOST_LINES}}, NULL);

    bool is_open[MOST_LINES] = {0};
    char text[256], names[16][64];
    int kernels = 0, failures = 0;
    FILE *file = fopen(HERE "/facts.br", "r");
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
        CALL(module, names[k], br_arg_stream(one), br_arg_stream(out));
        download(out, outcomes);
        failures += count_failures(outcomes, is_open);
    }
    for (int line = 0; line < MOST_LINES; line++)
        if (is_open[line])
            FAIL("line %d of facts.br was never checked", line);
    CHECK_EQUAL(failures, 0);
}
