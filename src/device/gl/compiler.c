/* compiler.c: GLSL text to a program object, through the driver's compiler or the disk cache. */
#include "base/error.h"
#include "device/cache.h"
#include "device/gl/gpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LOG_BYTES = 2000, MOST_QUOTES = 6, QUOTE_BYTES = 300, FORMAT_BYTES = sizeof(unsigned) };

/* The line that an entry of a log is about, or 0. Drivers write "0(12)", "0:12(5)" or "0:12:". */
static long line_named_in(const char *entry) {
    const char *zero = entry + strcspn(entry, "0\n");
    return *zero == '0' && (zero[1] == '(' || zero[1] == ':') && isdigit((unsigned char)zero[2])
               ? strtol(zero + 2, NULL, 10)
               : 0;
}

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text != '\0');
}

static br_status refusal(const char *source, const char *log) {
    br_set_error("OpenGL's compiler refused the kernel:\n%s", log);
    long last = 0;
    for (int quotes = 0; *log && quotes < MOST_QUOTES; log = next_line(log)) {
        long number = line_named_in(log);
        if (number == 0 || number == last)
            continue;
        const char *line = source;
        for (long i = 1; i < number && *line; i++)
            line = next_line(line);
        br_set_error("%s\n%5ld | %.*s", br_error_message(), number,
                     (int)br_min((int64_t)strcspn(line, "\n"), QUOTE_BYTES), line);
        last = number;
        quotes++;
    }
    return BR_ERROR_COMPILER;
}

static bool is_linked(unsigned program) {
    int linked = 0;
    br_gl.program_integer(program, GL_LINK_STATUS, &linked);
    return linked != 0;
}

br_status br_gl_link(const char *source, unsigned *name) {
    char log[LOG_BYTES] = "";
    int compiled = 0;
    unsigned shader = br_gl.create_shader(GL_COMPUTE_SHADER), program = br_gl.create_program();
    br_gl.shader_source(shader, 1, &source, NULL);
    br_gl.compile(shader);
    br_gl.shader_integer(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        br_gl.program_set(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, 1);
        br_gl.attach(program, shader);
        br_gl.link(program);
        br_gl.program_log(program, sizeof log, NULL, log);
    } else {
        br_gl.shader_log(shader, sizeof log, NULL, log);
    }
    br_gl.delete_shader(shader);
    br_status status = br_gl_status("compile the kernel");
    if (status == BR_OK && !is_linked(program))
        status = refusal(source, log);
    if (status != BR_OK)
        br_gl.delete_program(program);
    *name = status == BR_OK ? program : 0;
    return status;
}

/* A binary is its format, and then the driver's bytes. */
typedef struct build {
    br_device *device;
    const char *source;
    br_bytes key, cached;
    bool wants_binary, has_compiled;
    char *binary; /* from malloc, or NULL */
    int binary_size;
    unsigned name;
    int words_location;
} build;

/* A driver may turn down any binary, and the source is then compiled again. */
static bool load_binary(build *job) {
    unsigned format;
    if (job->cached.size <= FORMAT_BYTES)
        return false;
    memcpy(&format, job->cached.data, FORMAT_BYTES);
    job->name = br_gl.create_program();
    br_gl.load_binary(job->name, format, job->cached.data + FORMAT_BYTES,
                      (int)(job->cached.size - FORMAT_BYTES));
    if (br_gl_status("load the kernel") == BR_OK && is_linked(job->name))
        return true;
    br_gl.delete_program(job->name);
    return false;
}

static void fetch_binary(build *job) {
    int room = 0, length = 0;
    unsigned format = 0;
    br_gl.program_integer(job->name, GL_PROGRAM_BINARY_LENGTH, &room);
    if (room <= 0 || !(job->binary = malloc((size_t)room + FORMAT_BYTES)))
        return;
    br_gl.get_binary(job->name, room, &length, &format, job->binary + FORMAT_BYTES);
    memcpy(job->binary, &format, FORMAT_BYTES);
    if (br_gl_status("keep the kernel") == BR_OK && length > 0)
        job->binary_size = length + FORMAT_BYTES;
}

static br_status build_task(void *data) {
    build *job = data;
    if (!load_binary(job)) {
        BR_TRY(br_gl_link(job->source, &job->name));
        job->has_compiled = true;
        if (job->wants_binary)
            fetch_binary(job);
    }
    job->words_location = br_gl.uniform_location(job->name, BR_GLSL_WORDS);
    return BR_OK;
}

static br_status store(br_arena *arena, void *data) {
    const build *job = data;
    br_cache_store(arena, job->device->settings->cache_dir, job->key,
                   (br_bytes){job->binary, (size_t)job->binary_size});
    return BR_OK;
}

br_status br_gl_build(br_device *device, br_arena *arena, const char *source,
                      br_gl_program *program) {
    const br_gl_gpu *gpu = device->state;
    const br_gl_features *features = &gpu->features;
    const char *key = br_format(arena, "OpenGL\n%s\n%s\n%s\n%s", features->vendor,
                                features->renderer, features->version, source);
    build job = {device,
                 source,
                 {key, strlen(key)},
                 .wants_binary = features->has_binaries && device->settings->cache_dir};
    if (job.wants_binary)
        br_cache_load(arena, device->settings->cache_dir, job.key, &job.cached);
    BR_TRY(br_gl_thread_run(gpu->thread, build_task, &job));
    if (job.binary_size > 0)
        br_arena_run(arena, store, &job);
    free(job.binary);
    program->name = job.name;
    program->words_location = job.words_location;
    program->was_cached = !job.has_compiled;
    return BR_OK;
}
