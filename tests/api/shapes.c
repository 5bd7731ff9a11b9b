/* shapes.c: every element is reached and nothing beyond them is, whatever the shape. */
#include "fixture.h"

#include <limits.h>

TEST(empty_streams_run_nothing) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("float", 3, 0), NULL), *y = affine(2, 1, x);
    CALL("add_transpose", S(y), S(x), S(y));
    CHECK_OK(br_stream_upload(x, NULL, 0));
    CHECK_OK(br_stream_download(y, NULL, 0));
    CHECK_OK(br_context_sync(context));
    CHECK(br_stream_count(y) == 0 && br_stream_rank(y) == 2 && br_stream_extent(y, 0) == 3);
    CHECK_EQUAL(stats().launches, 0);
}

TEST(needing_an_element_of_an_empty_stream_is_an_error) {
    FRESH_CONTEXT();
    br_stream *y = FLOATS(4, 5);
    float total = 6;
    CHECK_ERROR(TRY_CALL("shift", br_arg_int(0), S(zeros(0)), S(y)), BR_ERROR_SHAPE, "empty");
    CHECK_ERROR(TRY_CALL("sum", S(zeros(0)), INTO(total)), BR_ERROR_SHAPE, "empty");
    CHECK_EQUAL(total, 6);
    CHECK_STREAM(y, 4, 5);
}

TEST(long_axes_are_covered_wherever_they_stand) {
    static const int64_t shapes[][4] = {
        {1, 1, 70000, 1}, {1, 1, 1, 70000}, {1, 3, 70000, 2}, {70000, 1, 1, 2}, {3, 5, 7, 11}};
    for (size_t s = 0; s < BR_COUNTOF(shapes); s++) {
        FRESH_CONTEXT();
        const int64_t *n = shapes[s];
        br_stream *position = new_stream(SHAPED("int4", n[0], n[1], n[2], n[3]), NULL);
        br_stream *index = new_stream(SHAPED("long", n[0], n[1], n[2], n[3]), NULL);
        CALL("locate", S(position), S(index));
        const int *p = elements(position);
        const int64_t *got = elements(index);
        for (int64_t i = 0, count = br_stream_count(index); i < count; i++, p += 4)
            CHECK(got[i] == i && p[0] == i % n[3] && p[1] == i / n[3] % n[2] &&
                  p[2] == i / n[3] / n[2] % n[1] && p[3] == i / n[3] / n[2] / n[1]);
    }
}

TEST(leading_extents_of_one_do_not_count) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("float", 1, 1, 3), NULL);
    CALL("affine", R(2), R(0), S(FLOATS(1, 2, 3)), S(y));
    CHECK_STREAM(y, 2, 4, 6);
    CHECK_EQUAL(br_stream_rank(y), 3);
}

static int64_t clamped(int64_t index, int64_t extent) {
    return br_max(0, br_min(index, extent - 1));
}

TEST(a_stencil_clamps_at_every_border) {
    static const int sizes[][2] = {{1, 1}, {1, 9}, {9, 1}, {2, 2}, {5, 33}, {40, 3}, {19, 300}};
    FRESH_CONTEXT();
    for (size_t s = 0; s < BR_COUNTOF(sizes); s++) {
        int rows = sizes[s][0], columns = sizes[s][1];
        br_stream *x = new_stream(SHAPED("float", rows, columns), ramp(rows * columns));
        CALL("cross_sum", S(x), S(x));
        const float *got = elements(x);
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < columns; c++)
                CHECK_EQUAL(got[r * columns + c],
                            (clamped(r - 1, rows) + clamped(r + 1, rows) + 2 * r) * columns +
                                clamped(c - 1, columns) + clamped(c + 1, columns) + 2 * c);
    }
}

TEST(gathers_clamp_each_axis_and_take_lower_ranks) {
    FRESH_CONTEXT();
    const int64_t far = (INT64_C(1) << 32) + 1;
    const int64_t at[][4] = {
        {1, 2, 1, 1}, {-1, 9, 0, 0}, {far, 0, -far, far}, {INT64_MAX, INT64_MIN, INT64_MAX, 0}};
    br_stream *indices = new_stream(SHAPED("long4", 4), at), *y = zeros(4);
    CALL("look_up", S(indices), S(new_stream(SHAPED("float", 2, 3, 4, 5), ramp(120))), S(y));
    CHECK_STREAM(y, 91, 15, 64, 44);
    CALL("look_up", S(indices), S(new_stream(SHAPED("float", 4, 5), ramp(20))), S(y));
    CHECK_STREAM(y, 11, 15, 4, 4);
}

TEST(idle_lanes_do_not_trap) {
    FRESH_CONTEXT();
    br_stream *a = new_stream(SHAPED("int", 3), (int[]){9, 9, INT_MIN});
    CALL("divide", S(a), S(new_stream(SHAPED("int", 3), (int[]){3, 0, -1})), S(a));
    CHECK(memcmp(elements(a), (int[]){3, -1, INT_MIN}, 3 * sizeof(int)) == 0);
}

TEST(structs_have_the_hosts_layout) {
    FRESH_CONTEXT();
    struct {
        float a[3];
        unsigned char b;
        double c;
    } values[37];
    memset(values, 0xff, sizeof values);
    for (int i = 0; i < 37; i++) {
        values[i].a[0] = 1, values[i].a[1] = (float)i, values[i].a[2] = 3;
        values[i].b = 250 + i, values[i].c = i;
    }
    br_stream *x = new_stream(SHAPED("Padded", 37), values);
    CALL("turn", S(x), S(x));
    CHECK_OK(br_stream_download(x, values, sizeof values));
    for (int i = 0; i < 37; i++) {
        CHECK_ARRAY(values[i].a, i, 3, 1);
        CHECK(values[i].b == (251 + i) % 256 && values[i].c == i / 2.0);
    }
}

/* Pages that may be used, each between two that may not. */
enum { GUARDED_PAGES = 6 };

static void run_between_guards(char *pages, int n, bool at_end) {
    uint8_t *a = guarded(pages, 0, n * sizeof *a, at_end);
    float(*b)[3] = guarded(pages, 1, n * sizeof *b, at_end);
    double *g = guarded(pages, 2, n * sizeof *g, at_end);
    int16_t *c = guarded(pages, 3, n * sizeof *c, at_end);
    float(*d)[3] = guarded(pages, 4, n * sizeof *d, at_end);
    float *terms = guarded(pages, 5, n * sizeof *terms, at_end);
    for (int i = 0; i < n; i++) {
        a[i] = i, g[i] = 3 * i, terms[i] = (float)i;
        b[i][0] = 1, b[i][1] = 2, b[i][2] = (float)n;
    }
    br_stream *s[] = {wrap_host(SHAPED("uchar", n), a),  wrap_host(SHAPED("float3", n), b),
                      wrap_host(SHAPED("double", n), g), wrap_host(SHAPED("short", n), c),
                      wrap_host(SHAPED("float3", n), d), wrap_host(SHAPED("float", n), terms)};
    CALL("mixed_widths", S(s[0]), S(s[1]), S(s[2]), S(s[3]), S(s[4]));
    CHECK_OK(br_context_sync(context));
    if (n > 0)
        CHECK_EQUAL(2 * sum(s[5]), n * (n - 1));
    for (size_t i = 0; i < BR_COUNTOF(s); i++)
        CHECK_OK(br_stream_release(s[i]));
    for (int i = 0; i < n; i++) {
        CHECK_EQUAL(c[i], i - 3 * clamped(i + 1, n));
        CHECK_ARRAY(d[i], n + i, 1 + i, 2 + i);
    }
}

/* A CPU serves these gathers with loads that are wider than what they ask for. */
static void gather_between_guards(char *pages, int n, bool at_end) {
    uint8_t *a = guarded(pages, 0, n * sizeof *a, at_end);
    int16_t *b = guarded(pages, 1, n * sizeof *b, at_end);
    float *c = guarded(pages, 2, n * sizeof *c, at_end);
    int(*d)[5] = guarded(pages, 3, n * sizeof *d, at_end);
    for (int i = 0; i < n; i++) {
        a[i] = 255 - i, b[i] = (int16_t)-i, c[i] = (float)i;
        for (int k = 0; k < 5; k++)
            d[i][k] = (5 * i + k) % 64;
    }
    br_stream *s[] = {wrap_host(SHAPED("uchar", n), a), wrap_host(SHAPED("short", n), b),
                      wrap_host(SHAPED("float", n), c), wrap_host(SHAPED("five_ints", n), d),
                      new_stream(SHAPED("int4", 70), NULL)};
    CALL("close_gathers", S(s[0]), S(s[1]), S(s[2]), S(s[3]), S(s[4]));
    int(*r)[4] = elements(s[4]);
    for (size_t i = 0; i < BR_COUNTOF(s); i++)
        CHECK_OK(br_stream_release(s[i]));
    for (int x = 0; x < 70; x++) {
        const int *e = d[clamped(x * 7 % 11, n)];
        CHECK_EQUAL(r[x][0], a[clamped(x / 2, n)] + 256 * a[clamped(x % 8, n)]);
        CHECK_EQUAL(r[x][1], b[clamped(x / 4 * 4 + 3, n)] + 256 * b[clamped(9 - x / 2, n)]);
        CHECK_EQUAL(r[x][2], clamped(x / 3 * 5, n));
        CHECK_EQUAL(r[x][3], e[0] << 24 | e[1] << 18 | e[2] << 12 | e[3] << 6 | e[4]);
    }
}

/* Gathers and scatters of whole elements, with loops that leave no local array when unrolled. */
TEST(fields_of_an_element_move_together) {
    FRESH_CONTEXT();
    enum { COUNT = 37 };
    double from[COUNT][3];
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 3; k++)
            from[i][k] = 3 * i + k;
    br_stream *turned = new_stream(SHAPED("double3", COUNT), from);
    br_stream *small = new_stream(SHAPED("uchar3", COUNT), NULL);
    CALL("turn_fields", S(zeros(COUNT)), S(new_stream(SHAPED("double3", COUNT), from)), S(turned),
         S(small));
    double(*found)[3] = elements(turned);
    for (int x = 0; x < COUNT; x++)
        for (int k = 0; k < 3; k++)
            CHECK_EQUAL(found[x * 5 % COUNT][k],
                        x % 7 ? from[x * 3 % COUNT][(k + 1) % 3] + k : from[x * 5 % COUNT][k]);
    uint8_t(*bytes)[3] = elements(small);
    for (int x = 0; x < COUNT; x++)
        for (int k = 0; k < 3; k++)
            CHECK_EQUAL(bytes[COUNT - 1 - x][k], x + 100 * k);
}

/* A short loop over an array that must stay one, gathers eight apart, and a large element. */
TEST(runs_of_a_stream_become_elements) {
    FRESH_CONTEXT();
    enum { COUNT = 70, LENGTH = 8 * 64 - 3 };
    int from[LENGTH], limits[2] = {7, 11};
    for (int i = 0; i < LENGTH; i++)
        from[i] = i * i / 3;
    br_stream *runs = new_stream(SHAPED("Run", COUNT), NULL);
    CALL("take_runs", br_arg_data(limits, sizeof limits),
         S(new_stream(SHAPED("int", LENGTH), from)), S(runs));
    int(*found)[10] = elements(runs);
    for (int x = 0; x < COUNT; x++) {
        int odd = 0;
        for (int k = 0; k < 8; k++) {
            CHECK_EQUAL(found[x][k], from[clamped(8 * x + k, LENGTH)]);
            odd += k < x && k < 6 && found[x][k] % 2;
        }
        CHECK_EQUAL(found[x][8], odd);
        CHECK_EQUAL(found[x][9], found[x][x % 8]);
    }
}

TEST(tails_stop_at_guard_pages) {
    FRESH_CONTEXT();
    char *pages = map_guards(GUARDED_PAGES);
    for (int n = 0; n <= 65; n++) {
        run_between_guards(pages, n, true);
        run_between_guards(pages, n, false);
        if (n % 7 == 1) {
            gather_between_guards(pages, n, true);
            gather_between_guards(pages, n, false);
        }
    }
    unmap_guards(pages, GUARDED_PAGES);
}
