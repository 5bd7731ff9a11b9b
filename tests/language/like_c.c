/* like_c.c: the kernels of like_c.br give what the C compiler makes of the same text. */
#include "harness.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wsign-compare"
#define kernel static
#include "like_c.br"
#undef kernel
#pragma GCC diagnostic pop

TEST(kernels_agree_with_c) {
    enum { COUNT = 101 };
    static long (*const cases[])(int) = {loops,   choices, chains, operators,
                                         structs, sorting, macros};
    int numbers[COUNT];
    long first[COUNT][4], rest[COUNT][3];
    for (int n = 0; n < COUNT; n++)
        numbers[n] = n;
    br_module *module = load_file(HERE "/like_c.br");
    br_stream *in = new_stream((br_stream_desc){.type = "int", .shape = {COUNT}}, numbers);
    br_stream *a = new_stream((br_stream_desc){.type = "long4", .shape = {COUNT}}, NULL);
    br_stream *b = new_stream((br_stream_desc){.type = "long3", .shape = {COUNT}}, NULL);
    CALL(module, "all_cases", br_arg_stream(in), br_arg_stream(a), br_arg_stream(b));
    download(a, first);
    download(b, rest);
    for (int n = 0; n < COUNT; n++) {
        for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
            long got = i < 4 ? first[n][i] : rest[n][i - 4];
            if (got != cases[i](n))
                FAIL("case %zu gives %ld for %d, not %ld", i, got, n, cases[i](n));
        }
    }
}
