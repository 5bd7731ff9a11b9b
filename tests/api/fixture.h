/* fixture.h: the context and the module kernels.br that the API tests work on, and short ways to
 * make, call and read. A function that returns no status checks it. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "brook/brook.h"
#include "test.h"

extern br_context *context;
extern br_module *module;

/* Replaces the context, and so frees its streams. Skips the program if the device is missing. */
void open_context(br_context_desc desc);

/* The same with the test configuration's settings alone. */
#define FRESH_CONTEXT() open_context((br_context_desc){0})

bool device_is(const char *prefix);
br_stats stats(void);

/* Zeroed memory that lasts as long as the context. */
void *host_memory(int64_t count, size_t size);

/* Inaccessible pages, with room for `count` between them that `guarded` opens. */
char *map_guards(int count);
void unmap_guards(char *pages, int count);

/* `size` bytes at the start or the end of one of those, next to a page that may not be used. */
void *guarded(char *pages, int index, size_t size, bool at_end);

/* A description of this type with these extents, slowest first. */
#define SHAPED(name, ...)                                                                          \
    (&(br_stream_desc){.type = (name),                                                             \
                       .module = module,                                                           \
                       .rank = sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t),                 \
                       .shape = {__VA_ARGS__}})

/* `data` may be NULL, for zeros. */
br_stream *new_stream(const br_stream_desc *desc, const void *data);
br_stream *wrap_host(const br_stream_desc *desc, void *memory);
br_stream *zeros(int64_t count);

/* 0, 1, 2, ... as floats. */
float *ramp(int64_t count);

#define FLOATS(...)                                                                                \
    new_stream(SHAPED("float", sizeof((float[]){__VA_ARGS__}) / sizeof(float)),                    \
               (float[]){__VA_ARGS__})

#define INTS(...)                                                                                  \
    new_stream(SHAPED("int", sizeof((int[]){__VA_ARGS__}) / sizeof(int)), (int[]){__VA_ARGS__})

/* 0, 1, 2, ... as floats, with these extents. */
br_stream *counting(const br_stream_desc *desc);
#define COUNTING(...) counting(SHAPED("float", __VA_ARGS__))

/* Zeros with a label. */
br_stream *labelled(const char *label, br_stream_desc *desc);

/* Views of rank 1 and 2. */
br_stream *span(br_stream *parent, int64_t begin, int64_t end);
br_stream *window(br_stream *parent, int64_t top, int64_t left, int64_t bottom, int64_t right);

/* The stream's elements, in host_memory. */
void *elements(br_stream *stream);

void check_floats(const char *file, int line, const float *got, const float *expected,
                  size_t count);
#define CHECK_ARRAY(got, ...)                                                                      \
    check_floats(__FILE__, __LINE__, got, (float[]){__VA_ARGS__},                                  \
                 sizeof((float[]){__VA_ARGS__}) / sizeof(float))
#define CHECK_STREAM(stream, ...)                                                                  \
    (CHECK(br_stream_bytes(stream) == sizeof((float[]){__VA_ARGS__})),                             \
     CHECK_ARRAY(elements(stream), __VA_ARGS__))

/* The stream holds exactly these values of a C type, bit for bit. */
void check_bytes(const char *file, int line, br_stream *stream, const void *expected, size_t size);
#define CHECK_HOLDS(stream, type, ...)                                                             \
    check_bytes(__FILE__, __LINE__, stream, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define CHECK_BYTES(stream, expected, size) check_bytes(__FILE__, __LINE__, stream, expected, size)

/* Every element i of a float stream is scale * i + offset. */
void check_line(const char *file, int line, br_stream *stream, double scale, double offset);
#define CHECK_LINE(stream, scale, offset) check_line(__FILE__, __LINE__, stream, scale, offset)

br_kernel *kernel_named(const char *name);

/* The same kernels in the old dialect. */
br_kernel *old_kernel_named(const char *name);

#define BUILTIN(op) (&(br_op_desc){.builtin = BR_OP_##op, .file = __FILE__, .line = __LINE__})
#define USING(name)                                                                                \
    (&(br_op_desc){.kernel = kernel_named(name), .file = __FILE__, .line = __LINE__})

#define S(stream) br_arg_stream(stream)
#define I(value) br_arg_int(value)
#define R(value) br_arg_real(value)
#define INTO(variable) br_arg_result(&(variable), sizeof(variable))

#define ARGS(...) (br_arg[]){__VA_ARGS__}, sizeof((br_arg[]){__VA_ARGS__}) / sizeof(br_arg)
#define CALL_AT(file, line, name, ...) br_call_at(kernel_named(name), ARGS(__VA_ARGS__), file, line)
#define CALL_OLD(name, ...) CHECK_OK(br_call(old_kernel_named(name), ARGS(__VA_ARGS__)))
#define TRY_CALL(name, ...) CALL_AT(__FILE__, __LINE__, name, __VA_ARGS__)
#define CALL(name, ...) CHECK_OK(TRY_CALL(name, __VA_ARGS__))

/* A new stream of x's shape that holds scale * x + offset. */
br_stream *affine(float scale, float offset, br_stream *x);
float sum(br_stream *x);

/* Runs one small map and checks its result. */
void check_context_works(void);

/* Starts a process that runs `work` and then ends with status 0. */
int start_child(void (*work)(void));

/* Its exit status, or 128 + the signal that ended it. */
int wait_for_child(int pid);

#endif
