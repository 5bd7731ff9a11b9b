/* launches.c: launches that have only their reach give the reference's results. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

/* Pieces are cut across the longest axis, so these give slabs and columns. */
static const int shapes[][2] = {{HEIGHT, WIDTH}, {HEIGHT, 2 * HEIGHT + 7}};
enum { MOST_ELEMENTS = HEIGHT * (2 * HEIGHT + 7) };

typedef void runner(br_kernel *kernel, br_stream *g);

static void compare(br_context *const *contexts, br_kernel *kernel, const char *code, int height,
                    int width, runner *run) {
    static float results[2][MOST_ELEMENTS];
    int64_t bytes = 0;
    for (int i = 0; i < 2; i++) {
        br_stream *g = numbered(contexts[i], height, width);
        run(kernel, g);
        bytes = br_stream_bytes(g);
        CHECK_OK(br_stream_download(g, results[i], bytes));
        CHECK_OK(br_stream_release(g));
    }
    if (memcmp(results[0], results[1], (size_t)bytes) != 0)
        FAIL("%s differs from the reference at a width of %d", code, width);
}

static void open_both(br_context **contexts) {
    const char *own = getenv("BROOK_DEBUG");
    char debug[256];
    snprintf(debug, sizeof debug, "%s%spieces=3,size=large", own ? own : "",
             own && *own ? "," : "");
    contexts[0] = open_device("check", "pieces=1");
    contexts[1] = open_device(NULL, debug);
}

static void gather_once(br_kernel *kernel, br_stream *g) {
    call_form(kernel, g, g, g);
}

static void gather_twice(br_kernel *kernel, br_stream *g) {
    gather_once(kernel, g);
    gather_once(kernel, g);
}

TEST(each_form_runs_on_its_reach) {
    br_context *contexts[2];
    open_both(contexts);
    for (const form *f = forms; f < forms + form_count; f++) {
        br_kernel *kernel = kernel_of(f);
        compare(contexts, kernel, f->code, f->is_flat ? 0 : HEIGHT, f->is_flat ? COUNT : WIDTH,
                gather_once);
        if (f->reached.end - f->reached.first < HEIGHT && !f->is_flat)
            compare(contexts, kernel, f->code, shapes[1][0], shapes[1][1], gather_twice);
        if (f->reached.first < 0 && !f->is_flat)
            compare(contexts, kernel, f->code, HEIGHT, WIDTH, gather_twice);
    }
    br_context_destroy(contexts[0]);
    br_context_destroy(contexts[1]);
}

static void scatter_once(br_kernel *kernel, br_stream *g) {
    CHECK_OK(br_call(kernel, (br_arg[]){br_arg_stream(g), br_arg_stream(g)}, 2));
}

TEST(a_scatter_output_keeps_what_its_pieces_do_not_write) {
    static const char *const places[] = {"[(y + 29) % 30][x]",
                                         "[29 - y][(x + 3) % 20 + x / 20 * 20]"};
    br_context *contexts[2];
    open_both(contexts);
    for (size_t i = 0; i < 2 * BR_COUNTOF(places); i++) {
        char source[256];
        snprintf(
            source, sizeof source,
            "kernel void k(float a<>, out float s[][]) { int x = instance().x, y = instance().y;\n"
            "if (x %% 3 && x < 60) s%s = -a; }",
            places[i / 2]);
        compare(contexts, kernel_from(source), source, shapes[i % 2][0], shapes[i % 2][1],
                scatter_once);
    }
    br_context_destroy(contexts[0]);
    br_context_destroy(contexts[1]);
}
