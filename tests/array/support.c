#include "support.h"

#include "ranks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

br_context *context;
static double *downloaded;

/* It keeps CUDA's primary context alive between cases, since a new one takes seconds. */
static br_context *keeper;

static void close_context(void) {
    br_scope_end(NULL);
    br_context_destroy(context);
}

static void close_all(void) {
    close_context();
    br_context_destroy(keeper);
    free(downloaded);
}

void open_context(br_context_desc desc) {
    bool is_first = !context;
    close_context();
    br_status status = test_create_context(&desc, &context);
    if (status == BR_ERROR_UNAVAILABLE)
        test_skip("%s", br_last_error());
    CHECK_OK(status);
    br_scope_begin();
    if (is_first && strncmp(br_context_device(context), "cuda", 4) == 0)
        CHECK_OK(br_context_create(NULL, &keeper));
    if (is_first)
        atexit(close_all);
}

br_stats stats(void) {
    br_stats now;
    CHECK_OK(br_context_stats(context, &now));
    return now;
}

bool is_lazy(void) {
    const char *debug = getenv("BROOK_DEBUG");
    return strcmp(br_context_device(context), "check") != 0 || (debug && strstr(debug, "schedule"));
}

bool fuses(void) {
    const char *fuse = getenv("BROOK_FUSE");
    return is_lazy() && !(fuse && strcmp(fuse, "0") == 0);
}

br_array *ramp(int rank, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    float *values = malloc((size_t)count * sizeof *values + 1);
    CHECK(values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)i;
    br_array *a = br_array_upload(context, "float", rank, shape, values);
    free(values);
    return a;
}

/* The host converts, so that looking at an array compiles nothing more. */
const double *elements(br_array *a) {
    CHECK_OK(br_array_status(a));
    int64_t count = br_array_count(a), bytes = br_array_bytes(a);
    char *raw = malloc((size_t)bytes + 1);
    free(downloaded);
    downloaded = malloc((size_t)count * sizeof *downloaded + 1);
    CHECK(raw && downloaded);
    CHECK_OK(br_array_download(a, raw, bytes));
    for (int64_t i = 0; i < count; i++) {
        br_array *element = br_array_scalar(br_array_type(a), raw + i * (bytes / count));
        CHECK_OK(br_array_to_real(element, &downloaded[i]));
        br_array_release(element);
    }
    free(raw);
    return downloaded;
}

const char *text_of(br_array *a) {
    static char text[1024];
    const double *values = elements(a);
    CHECK(br_array_count(a) <= 32);
    char *end = text + sprintf(text, "%s<", br_array_type(a));
    for (int axis = 0; axis < br_array_rank(a); axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", br_array_extent(a, axis));
    end += sprintf(end, ">:");
    for (int64_t i = 0; i < br_array_count(a); i++)
        end += isnan(values[i]) ? sprintf(end, " nan") : sprintf(end, " %.10g", values[i]);
    return text;
}
