/* saxpy.c: the C API alone, with the kernel in a string.
 *
 *     cc -Iinclude examples/saxpy.c build/libbrook.a -lm -pthread -o build/saxpy && build/saxpy
 */
#include <brook/brook.h>

#include <stdio.h>
#include <stdlib.h>

static const char source[] = "kernel void saxpy(float a, float x<>, float y<>, out float r<>) {\n"
                             "    r = a * x + y;\n"
                             "}\n";

static void check(br_status status) {
    if (status != BR_OK) {
        fprintf(stderr, "%s\n", br_last_error());
        exit(1);
    }
}

int main(void) {
    float xs[4] = {1, 2, 3, 4}, ys[4] = {10, 20, 30, 40};
    br_context *context;
    br_module *module;
    br_kernel *saxpy;
    check(br_context_create(NULL, &context));
    check(br_module_load(&(br_module_desc){.source = source}, &module));
    check(br_module_kernel(module, "saxpy", &saxpy));

    br_stream *x, *y;
    br_stream_desc floats = {.type = "float", .shape = {4}};
    check(br_stream_create(context, &floats, &x));
    check(br_stream_create(context, &floats, &y));
    check(br_stream_upload(x, xs, sizeof xs));
    check(br_stream_upload(y, ys, sizeof ys));

    br_arg args[] = {br_arg_real(2), br_arg_stream(x), br_arg_stream(y), br_arg_stream(y)};
    check(br_call(saxpy, args, 4));
    check(br_stream_download(y, ys, sizeof ys));
    printf("%g %g %g %g\n", ys[0], ys[1], ys[2], ys[3]);

    br_module_release(module);
    br_context_destroy(context);
    return 0;
}
