/* limits.c: long code compiles on a small stack, and what passes a limit is refused by name. */
#include "compile.h"

#include <pthread.h>

#if defined(__SANITIZE_ADDRESS__)
#define HAS_LARGE_FRAMES 1
#elif defined(__has_feature)
#define HAS_LARGE_FRAMES __has_feature(address_sanitizer)
#else
#define HAS_LARGE_FRAMES 0
#endif

/* `opening` and `closing` are repeated; in them # is the repetition's number and $ the next. */
typedef struct pattern {
    const char *start, *opening, *middle, *closing, *end;
    int count;
    const char *error; /* NULL if it compiles */
} pattern;

#define KERNEL "kernel void k(int i<>, float x<>, out float r<>) { "
#define TOO_DEEP "nested more than 200 levels"

static const pattern patterns[] = {
    {KERNEL "r = x", " + x", "", "", "; }", 50000, NULL},
    {KERNEL "r = x", " + x * #", "", "", "; }", 20000, NULL},
    {KERNEL "r = sin(1.0)", " + sin(#.0)", "", "", "; }", 10000, NULL},
    {KERNEL "r = i", " && i < #", "", "", "; }", 10000, NULL},
    {KERNEL "r = 0", ", r += #", "", "", "; }", 10000, NULL},
    {KERNEL, "if (i == #) r = $; else ", "r = 0;", "", "}", 10000, NULL},
    {KERNEL "switch (i) {", "case #: r = $; break;", "default: r = 1;", "", "}}", 10000, NULL},
    {KERNEL "switch (i) {", "case #: r += 1;", "", "", "}}", 10000, NULL},
    {"const float t[] = {", "#.5,", "};", "", KERNEL "r = t[i]; }", 100000, NULL},
    {"enum {", "E#,", "};", "", KERNEL "r = E9999; }", 10000, NULL},
    {KERNEL "r = ", "(", "x", ")", "; }", 190, NULL},
    {KERNEL "r = ", "sqrt(", "x", ")", "; }", 190, NULL},
    {KERNEL "r = ", "i == # ? x : ", "x", "", "; }", 190, NULL},
    {KERNEL, "for (int j = 0; j < i; j++) ", "r++;", "", "}", 190, NULL},
    {"", "kernel float f#(float x) { return f$(x); }", "kernel float f90(float x) { return x; }",
     "", KERNEL "r = f0(x); }", 90, NULL},
    {KERNEL "float a[65536]; a[i] = x; r = a[0]; }", "", "", "", "", 0, NULL},

    {KERNEL "r = ", "(", "x", ")", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "sqrt(", "x", ")", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "float(", "x", ")", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "(float){", "x", "}", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "sizeof(int[", "1", "])", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "- ", "x", "", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "r = ", "x", "", "; }", 20000, TOO_DEEP},
    {KERNEL "r = ", "i ? x : ", "x", "", "; }", 20000, TOO_DEEP},
    {KERNEL "r = x", ".x", "", "", "; }", 20000, TOO_DEEP},
    {KERNEL, "{", "", "}", "}", 20000, TOO_DEEP},
    {KERNEL, "switch (i) { case 0: ", "", "}", "}", 20000, TOO_DEEP},
    {KERNEL "float a", "[1]", "", "", "; }", 20000, TOO_DEEP},
    {KERNEL, "struct {", "int a;", "} a;", "}", 20000, TOO_DEEP},
    {"", "const int c# = c$;", "const int c5000 = 1;", "", KERNEL "r = c0; }", 5000, TOO_DEEP},
    {"", "typedef t$ t#;", "typedef int t5000;", "", KERNEL "t0 a; }", 5000, TOO_DEEP},
    {KERNEL "typedef int t0;", "typedef struct { t# a; } t$;", "", "", "}", 40,
     "more than 32 deep"},
    {KERNEL "typedef int t0;", "typedef struct { t# a, b; } t$;", "", "", "}", 30, "65536 scalars"},
    {"", "kernel float f#(float x) { return f$(x); }", "kernel float f5000(float x) { return x; }",
     "", KERNEL "r = f0(x); }", 5000, "calls are nested more than 100 deep"},
    {"", "kernel float f#(float x) { {{{{{{{{{{ return f$(x); }}}}}}}}}} }",
     "kernel float f90(float x) { return x; }", "", KERNEL "r = f0(x); }", 90,
     "once its helpers are expanded"},
    {"", "kernel float f#(float x) { return f$(x) + f$(x); }",
     "kernel float f60(float x) { return x; }", "", KERNEL "r = f0(x); }", 60, "500000 operations"},
    {"", "kernel int f#() { f$(); f$(); }", "kernel int f60() {}", "", KERNEL "f0(); }", 60,
     "500000 operations"},
    {"kernel void k(", "float p#, ", "out float r<>) {}", "", "", 256, "at most 256 parameters"},
    {KERNEL "float a[65537]; a[i] = x; }", "", "", "", "", 0, "256 KiB"},
    {KERNEL "float a[1L << 40][1L << 20]; }", "", "", "", "", 0, "1048576 scalars"},
    {KERNEL, "const int t#[1 << 20] = {1};", "", "", "}", 50, "constant data passes the limit"},
};

static void add_repeated(br_text *text, const char *piece, int count) {
    for (int i = 0; i < count; i++) {
        for (const char *at = piece; *at; at++) {
            if (*at == '#' || *at == '$')
                br_text_printf(text, "%d", i + (*at == '$'));
            else
                br_text_append(text, at, 1);
        }
    }
}

static void try_patterns(br_arena *arena) {
    for (const pattern *p = patterns; p < patterns + BR_COUNTOF(patterns); p++) {
        br_text source = {.arena = arena};
        br_text_add(&source, p->start);
        add_repeated(&source, p->opening, p->count);
        br_text_add(&source, p->middle);
        add_repeated(&source, p->closing, p->count);
        br_text_add(&source, p->end);
        test_check_status(__FILE__, __LINE__, br_format(arena, "%.150s", source.data),
                          compile_text(source.data), p->error ? BR_ERROR_SOURCE : BR_OK, p->error);
    }
}

static void *on_thread(void *unused) {
    test_with_arena(try_patterns);
    return unused;
}

TEST(long_and_deep_code_fits_a_small_stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, HAS_LARGE_FRAMES ? 4 << 20 : 256 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, on_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

TEST_WITH_ARENA(source_past_the_size_limit_is_refused) {
    enum { SIZE = (16 << 20) + 1 };
    char *blanks = BR_NEW(arena, char, SIZE + 1);
    memset(blanks, ' ', SIZE);
    CHECK_ERROR(compile_text(blanks), BR_ERROR_LIMIT, "larger than the limit");
    CHECK_OK(compile_text(blanks + 1));
}
