/* loader.c: loads the module of small.br that its argument names, or the one that is built in,
 * and calls it in the way that needs the most from general code: with one stream twice, in place,
 * and with an output that nobody reads. A second argument adds a scan. */
#include <brook/brook.h>
#include <stdio.h>

#ifdef BUILT_IN
br_status small_module(br_module **module);
#endif

static br_status load(const char *path, br_module **module) {
#ifdef BUILT_IN
    (void)path;
    return small_module(module);
#else
    return br_module_load(&(br_module_desc){.path = path}, module);
#endif
}

static br_status run(br_context *context, br_module *module, bool scans) {
    int values[] = {1, 2, 3, 4, 5, 6};
    br_stream_desc desc = {.type = "int", .shape = {2, 3}};
    br_kernel *advance;
    br_stream *s, *unread;
    if (br_module_kernel(module, "advance", &advance) || br_stream_create(context, &desc, &s) ||
        br_stream_create(context, &desc, &unread) || br_stream_upload(s, values, sizeof values))
        return BR_ERROR_ARGUMENT;
    br_arg args[] = {br_arg_stream(s), br_arg_stream(s), br_arg_stream(s), br_arg_stream(unread)};
    for (int i = 0; i < 2; i++)
        if (br_call(advance, args, 4))
            return BR_ERROR_ARGUMENT;
    if ((scans && br_stream_scan(s, s, &(br_op_desc){.builtin = BR_OP_ADD})) ||
        br_stream_download(s, values, sizeof values))
        return BR_ERROR_ARGUMENT;
    br_stats stats = {0};
    br_status status = br_context_stats(context, &stats);
    for (int i = 0; i < 6; i++)
        printf("%d ", values[i]);
    printf("in %d\n", (int)stats.launches);
    return status;
}

int main(int argc, char **argv) {
    br_context *context = NULL;
    br_module *module = NULL;
    bool has_failed = br_context_create(NULL, &context) || load(argv[1], &module) ||
                      run(context, module, argc > 2);
    if (has_failed)
        fprintf(stderr, "%s\n", br_last_error());
    br_context_destroy(context);
#ifndef BUILT_IN
    br_module_release(module);
#endif
    return has_failed;
}
