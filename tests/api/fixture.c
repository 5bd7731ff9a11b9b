#include "fixture.h"

#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

br_context *context;
br_module *module;
static br_module *old_module;

static struct allocation {
    struct allocation *next;
    max_align_t memory[];
} * allocations;

static void close_context(void) {
    br_context_destroy(context);
    context = NULL;
    while (allocations) {
        struct allocation *next = allocations->next;
        free(allocations);
        allocations = next;
    }
}

/* It keeps CUDA's primary context alive between cases, since a new one takes seconds. */
static br_context *keeper;

static void close_all(void) {
    close_context();
    br_context_destroy(keeper);
    br_module_release(module);
    br_module_release(old_module);
}

void open_context(br_context_desc desc) {
    close_context();
    br_status status = test_create_context(&desc, &context);
    if (status == BR_ERROR_UNAVAILABLE)
        test_skip("%s", br_last_error());
    CHECK_OK(status);
    if (!keeper && device_is("cuda"))
        CHECK_OK(br_context_create(&desc, &keeper));
    if (!module) {
        CHECK_OK(br_module_load(&(br_module_desc){.path = KERNELS_PATH}, &module));
        atexit(close_all);
    }
}

bool device_is(const char *prefix) {
    return strncmp(br_context_device(context), prefix, strlen(prefix)) == 0;
}

br_stats stats(void) {
    br_stats now;
    CHECK_OK(br_context_stats(context, &now));
    return now;
}

void *host_memory(int64_t count, size_t size) {
    struct allocation *allocation = calloc(1, sizeof *allocation + (size_t)count * size);
    CHECK(allocation);
    allocation->next = allocations;
    allocations = allocation;
    return allocation->memory;
}

static size_t bytes_of_pages(int count) {
    return (size_t)count * (size_t)sysconf(_SC_PAGESIZE);
}

char *map_guards(int count) {
    char *pages =
        mmap(NULL, bytes_of_pages(2 * count + 1), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

void unmap_guards(char *pages, int count) {
    munmap(pages, bytes_of_pages(2 * count + 1));
}

void *guarded(char *pages, int index, size_t size, bool at_end) {
    char *start = pages + bytes_of_pages(2 * index + 1);
    CHECK(mprotect(start, bytes_of_pages(1), PROT_READ | PROT_WRITE) == 0);
    return at_end ? start + bytes_of_pages(1) - size : start;
}

br_stream *new_stream(const br_stream_desc *desc, const void *data) {
    br_stream *stream;
    CHECK_OK(br_stream_create(context, desc, &stream));
    if (data)
        CHECK_OK(br_stream_upload(stream, data, br_stream_bytes(stream)));
    return stream;
}

br_stream *wrap_host(const br_stream_desc *desc, void *memory) {
    br_stream *stream;
    CHECK_OK(br_stream_wrap(context, desc, BR_MEMORY_HOST, memory, &stream));
    return stream;
}

br_stream *zeros(int64_t count) {
    return new_stream(SHAPED("float", count), NULL);
}

float *ramp(int64_t count) {
    float *values = host_memory(count, sizeof(float));
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)i;
    return values;
}

br_stream *counting(const br_stream_desc *desc) {
    br_stream *stream = new_stream(desc, NULL);
    CHECK_OK(br_stream_upload(stream, ramp(br_stream_count(stream)), br_stream_bytes(stream)));
    return stream;
}

br_stream *labelled(const char *label, br_stream_desc *desc) {
    desc->label = label;
    return new_stream(desc, NULL);
}

br_stream *span(br_stream *parent, int64_t begin, int64_t end) {
    br_stream *view;
    CHECK_OK(br_stream_domain(parent, 1, &begin, &end, &view));
    return view;
}

br_stream *window(br_stream *parent, int64_t top, int64_t left, int64_t bottom, int64_t right) {
    br_stream *view;
    CHECK_OK(
        br_stream_domain(parent, 2, (int64_t[]){top, left}, (int64_t[]){bottom, right}, &view));
    return view;
}

void *elements(br_stream *stream) {
    void *data = host_memory(br_stream_bytes(stream), 1);
    CHECK_OK(br_stream_download(stream, data, br_stream_bytes(stream)));
    return data;
}

static void check_element(const char *file, int line, size_t index, double got, double expected) {
    if (got != expected)
        test_fail(file, line, "element %zu is %.9g, not %.9g", index, got, expected);
}

void check_floats(const char *file, int line, const float *got, const float *expected,
                  size_t count) {
    for (size_t i = 0; i < count; i++)
        check_element(file, line, i, got[i], expected[i]);
}

void check_bytes(const char *file, int line, br_stream *stream, const void *expected, size_t size) {
    if (br_stream_bytes(stream) != (int64_t)size)
        test_fail(file, line, "the stream has %ld bytes, not %zu", (long)br_stream_bytes(stream),
                  size);
    const char *got = elements(stream);
    for (size_t i = 0; i < size; i++)
        if (got[i] != ((const char *)expected)[i])
            test_fail(file, line, "element %zu differs",
                      i / (size / (size_t)br_stream_count(stream)));
}

void check_line(const char *file, int line, br_stream *stream, double scale, double offset) {
    const float *got = elements(stream);
    for (size_t i = 0, count = (size_t)br_stream_count(stream); i < count; i++)
        check_element(file, line, i, got[i], scale * (double)i + offset);
}

br_kernel *kernel_named(const char *name) {
    br_kernel *kernel;
    CHECK_OK(br_module_kernel(module, name, &kernel));
    return kernel;
}

br_kernel *old_kernel_named(const char *name) {
    br_kernel *kernel;
    if (!old_module)
        CHECK_OK(br_module_load(&(br_module_desc){.path = KERNELS_PATH, .std = "brookgpu"},
                                &old_module));
    CHECK_OK(br_module_kernel(old_module, name, &kernel));
    return kernel;
}

br_stream *affine(float scale, float offset, br_stream *x) {
    br_stream_desc desc = {.rank = br_stream_rank(x)};
    for (int axis = 0; axis < desc.rank; axis++)
        desc.shape[axis] = br_stream_extent(x, axis);
    br_stream *y = new_stream(&desc, NULL);
    CALL("affine", R(scale), R(offset), S(x), S(y));
    return y;
}

float sum(br_stream *x) {
    float total = -1;
    CALL("sum", S(x), INTO(total));
    return total;
}

void check_context_works(void) {
    br_stream *y = affine(2, 1, FLOATS(1, 2, 3));
    CHECK_STREAM(y, 3, 5, 7);
}

int start_child(void (*work)(void)) {
    fflush(NULL);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        alarm(300); /* a deadlock must not outlive the test */
        work();
        _exit(0);
    }
    return pid;
}

int wait_for_child(int pid) {
    int status;
    CHECK(waitpid(pid, &status, 0) == pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
