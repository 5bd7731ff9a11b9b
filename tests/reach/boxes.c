/* boxes.c: the reach of users' kernels and of Brook's own is no wider than it need be. */
#include "support.h"

#include <stdio.h>

static br_box grid_box(int top, int left, int bottom, int right) {
    return (br_box){{left, top}, {{right - left, bottom - top, 1, 1}}};
}

static void check_reach(int line, br_stream *result, br_box positions, br_box expected) {
    br_box got = reach_of(result, &positions);
    if (memcmp(&got, &expected, sizeof got) != 0)
        test_fail(__FILE__, line, "the reach is %dx%d from row %d, column %d",
                  (int)got.shape.extent[1], (int)got.shape.extent[0], (int)got.origin[1],
                  (int)got.origin[0]);
}
#define CHECK_REACH(...) check_reach(__LINE__, __VA_ARGS__)

static br_stream *view_of(br_stream *parent, int top, int left, int bottom, int right) {
    br_stream *view;
    CHECK_OK(
        br_stream_domain(parent, 2, (int64_t[]){top, left}, (int64_t[]){bottom, right}, &view));
    return view;
}

static void copy(br_stream *from, br_stream *to) {
    br_kernel *kernel = kernel_from("kernel void k(float a<>, out float b<>) { b = a; }");
    CHECK_OK(br_call(kernel, (br_arg[]){br_arg_stream(from), br_arg_stream(to)}, 2));
}

TEST(each_form_reaches_its_rows) {
    br_context *context = open_device("cpu", "");
    for (const form *f = forms; f < forms + form_count; f++) {
        int height = f->is_flat ? 0 : HEIGHT, width = f->is_flat ? COUNT : WIDTH,
            axis = !f->is_flat;
        br_stream *g = numbered(context, height, width), *o = numbered(context, height, width);
        call_form(kernel_of(f), g, g, o);
        br_box slab = f->is_flat ? grid_box(0, f->from.first, 1, f->from.end)
                                 : grid_box(f->from.first, 0, f->from.end, WIDTH);
        br_box got = reach_of(o, &slab);
        int64_t first = got.origin[axis], end = first + got.shape.extent[axis];
        if (first != f->reached.first || end != f->reached.end)
            FAIL("%s reaches %d to %d", f->code, (int)first, (int)end);
        CHECK_OK(br_stream_release(o));
    }
    br_context_destroy(context);
}

TEST(a_part_of_a_row_and_a_transpose_reach_a_few_columns) {
    br_context *context = open_device("cpu", "");
    br_stream *g = numbered(context, HEIGHT, WIDTH), *o = numbered(context, HEIGHT, WIDTH);
    call_form(kernel_of(&(form){"o = g[y - 1][x] + g[y][(x + w - 2) % w];"}), g, g, o);
    CHECK_REACH(o, grid_box(7, 0, 8, 5), grid_box(6, -2, 8, 5));
    call_form(kernel_of(&(form){"o = g[x][y];"}), g, g, o);
    CHECK_REACH(o, grid_box(3, 0, 9, WIDTH), grid_box(0, 3, WIDTH, 9));
    br_context_destroy(context);
}

TEST(fused_steps_reach_the_sum_of_their_radii) {
    const form edges[] = {{"o = g[y - 1][x] + g[y + 2][x];", {0, 10}, {0, 14}},
                          {"o = g[y - 1][x] + g[y + 2][x];", {10, 20}, {8, 24}},
                          {"o = g[(y + h - 1) % h][x] + g[(y + 2) % h][x];", {0, 10}, {-2, 14}}};
    br_context *context = open_device("cpu", "size=large");
    for (const form *f = edges; f < edges + BR_COUNTOF(edges); f++) {
        br_stream *g = numbered(context, HEIGHT, WIDTH);
        br_kernel *step = kernel_of(f);
        call_form(step, g, g, g);
        call_form(step, g, g, g);
        CHECK_REACH(g, grid_box(f->from.first, 0, f->from.end, WIDTH),
                    grid_box(f->reached.first, 0, f->reached.end, WIDTH));
    }
    br_context_destroy(context);
}

TEST(views_and_resizing_reach_their_own_rows) {
    br_context *context = open_device("cpu", "");
    br_stream *small = numbered(context, 10, 10), *large = numbered(context, HEIGHT, WIDTH);
    br_stream *part = numbered(context, 10, 10), *whole = numbered(context, HEIGHT, WIDTH);
    copy(view_of(large, 5, 3, 15, 13), part);
    CHECK_REACH(part, grid_box(2, 0, 6, 10), grid_box(7, 3, 11, 13));
    copy(large, part);
    CHECK_REACH(part, grid_box(2, 0, 6, 10), grid_box(6, 0, 16, 19));
    copy(small, whole);
    CHECK_REACH(whole, grid_box(6, 0, 12, WIDTH), grid_box(2, 0, 4, 10));
    copy(numbered(context, HEIGHT, 1), whole);
    CHECK_REACH(whole, grid_box(6, 0, 12, WIDTH), grid_box(6, 0, 12, 1));
    copy(small, view_of(large, 5, 3, 15, 13));
    CHECK_REACH(large, grid_box(2, 0, 6, 10), grid_box(7, 3, 11, 13));
    br_context_destroy(context);
}

TEST(an_iterator_is_followed_into_the_call_that_reads_it) {
    br_context *context = open_device("cpu", "");
    br_stream *g = numbered(context, HEIGHT, WIDTH), *o = numbered(context, HEIGHT, WIDTH), *at;
    CHECK_OK(br_stream_iterator(context, &(br_stream_desc){"float2", .shape = {HEIGHT, WIDTH}},
                                (float[]){0, 1}, (float[]){WIDTH, HEIGHT + 1}, 2 * sizeof(float),
                                &at));
    br_kernel *kernel =
        kernel_from("kernel void k(iter float2 at<>, float g[][], out float o<>) { o = g[at]; }");
    CHECK_OK(br_call(kernel, (br_arg[]){br_arg_stream(at), br_arg_stream(g), br_arg_stream(o)}, 3));
    CHECK_REACH(o, grid_box(10, 0, 20, WIDTH), grid_box(11, 0, 21, WIDTH));
    br_context_destroy(context);
}

TEST(loops_too_deep_to_follow_reach_everything) {
    enum { DEPTH = 40 };
    char code[DEPTH * 32];
    int length = 0;
    for (int i = 0; i < DEPTH; i++)
        length += sprintf(code + length, "for(int t=0;t<r;t++)");
    sprintf(code + length, "o += g[y + t][x];");
    br_context *context = open_device("cpu", "");
    br_stream *g = numbered(context, HEIGHT, WIDTH), *o = numbered(context, HEIGHT, WIDTH);
    call_form(kernel_of(&(form){code}), g, g, o);
    CHECK_REACH(o, grid_box(10, 0, 20, WIDTH), grid_box(0, 0, HEIGHT, WIDTH));
    br_context_destroy(context);
}
