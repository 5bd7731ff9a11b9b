/* blocks.c: runs the block kernels of blocks.cu and blocks.br, which check themselves. */
#include "harness.h"

#include <stdio.h>

enum { MOST_LINES = 512, THREADS = 64 };
enum { NOT_REACHED, HELD, BROKEN }; /* what a kernel records for each line */

/* On gl the kernel with the warp operations must be refused instead. */
static bool runs(br_module *module, const char *name, const br_grid_desc *grid, br_arg args[2]) {
    if (strncmp(br_context_device(context()), "gl", 2) != 0 || strcmp(name, "threads") != 0) {
        call_block(module, name, *grid, args, 2);
        return true;
    }
    br_kernel *kernel;
    CHECK_OK(br_module_kernel(module, name, &kernel));
    CHECK_ERROR(br_call_grid(context(), kernel, grid, args, 2), BR_ERROR_UNAVAILABLE, "warp");
    return false;
}

static void check_facts(const char *path) {
    br_module *module = load_file(path);
    br_stream *record = new_stream((br_stream_desc){.type = "int", .shape = {MOST_LINES}}, NULL);
    br_arg args[] = {br_arg_stream(record), br_arg_int(1)};
    br_grid_desc grid = {.threads = {THREADS}, .shared_bytes = THREADS * sizeof(int)};

    bool has_check[MOST_LINES] = {0}, has_run = true;
    char text[256], name[64];
    int checks = 0, failures = 0, outcomes[MOST_LINES];
    FILE *file = fopen(path, "r");
    CHECK(file);
    for (int line = 1; fgets(text, sizeof text, file); line++) {
        CHECK(line < MOST_LINES);
        has_check[line] = has_run && strstr(text, "EXPECT(") && text[0] == ' ';
        if (sscanf(text, "FACTS(%63[a-z_])", name) == 1)
            has_run = runs(module, name, &grid, args);
    }
    fclose(file);
    download(record, outcomes);
    for (int line = 0; line < MOST_LINES; line++) {
        checks += has_check[line];
        if (has_check[line] && outcomes[line] != HELD) {
            fprintf(stderr, "%s:%d: %s\n", path, line,
                    outcomes[line] == NOT_REACHED ? "not reached" : "does not hold");
            failures++;
        }
    }
    CHECK(checks > 0);
    CHECK_EQUAL(failures, 0);
}

TEST(cuda_facts_hold) {
    check_facts(HERE "/blocks.cu");
}

TEST(block_kernels_have_brooks_vectors_and_helpers_in_a_br_file) {
    check_facts(HERE "/blocks.br");
}
