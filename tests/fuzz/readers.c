/* readers.c: targets for the readers that end their program at the first error: those of the
 * examples, and the parser of Octave's functions. Their memory comes from the target's arena here,
 * and an error returns to the target. */
#include "fuzz.h"

#include "arrayfun/syntax.h"
#include "automata/automata.h"
#include "base/text.h"
#include "cg/market.h"
#include "files.h"
#include "mjpeg/video.h"
#include "molecules/atoms.h"
#include "nonce/nonce.h"
#include "program.h"
#include "raytracer/mesh.h"

#include <stdarg.h>

enum { MOST_BYTES = 1 << 22 };

static br_arena *memory;
static jmp_buf *on_refusal;
static FILE *opened;

/* The examples' sources are compiled with these in place of free and fclose. */
void fuzz_free(void *unused);
int fuzz_close(FILE *unused);

void fuzz_free(void *unused) {
    (void)unused;
}

int fuzz_close(FILE *unused) {
    (void)unused;
    return 0;
}

static char *format_list(const char *format, va_list args) {
    char text[1024];
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): both callers start it */
    vsnprintf(text, sizeof text, format, args);
    return br_format(memory, "%s", text);
}

void fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    format_list(format, args);
    va_end(args);
    longjmp(*on_refusal, 1);
}

void *allocate(size_t count, size_t size) {
    if (size > 0 && count > MOST_BYTES / size)
        fail("not enough memory");
    return br_arena_alloc(memory, count, size);
}

void *make_room(void *items, size_t count, size_t size) {
    if (items && (count & (count - 1)))
        return items;
    void *moved = allocate(2 * count + 1, size);
    return items ? memcpy(moved, items, count * size) : moved;
}

FILE *open_input(const char *path) {
    return opened = fopen(path, "rb");
}

FILE *open_output(const char *path) {
    fuzz_finding(br_format(memory, "a reader writes to '%s'", path));
}

void close_output(FILE *file) {
    fclose(file);
}

void *mxCalloc(size_t count, size_t size) {
    return br_arena_alloc(memory, count, size);
}

char *af_format(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = format_list(format, args);
    va_end(args);
    return text;
}

void af_raise(af_place place, const char *message) {
    fail("%s:%d: %s", place.source, place.line, message);
}

static bool accepts(void (*reader)(br_bytes), br_bytes input) {
    jmp_buf here;
    if (setjmp(here) != 0)
        return false;
    on_refusal = &here;
    reader(input);
    return true;
}

static br_status try_reader(br_arena *arena, void (*reader)(br_bytes), br_bytes input) {
    memory = arena;
    bool is_accepted = accepts(reader, input);
    if (opened)
        fclose(opened);
    opened = NULL;
    on_refusal = NULL;
    return is_accepted ? BR_OK : BR_ERROR_FILE;
}

#define READER(name)                                                                               \
    static void try_##name(br_bytes input);                                                        \
    br_status fuzz_##name(br_arena *arena, br_bytes input) {                                       \
        return try_reader(arena, try_##name, input);                                               \
    }                                                                                              \
    static void try_##name(br_bytes input)

/* A function file, or else an anonymous function. */
READER(octave) {
    af_token *tokens = af_lex(input.data, input.size, (af_place){"input.m", 1});
    af_definition *definition = af_outline(tokens);
    if (!definition)
        af_parse_expression(&(af_parser){tokens});
    for (; definition; definition = definition->next)
        af_parse_definition(definition);
}

READER(obj) {
    read_obj(fuzz_file(input));
}

READER(rle) {
    read_rle(open_lines(fuzz_file(input)), NULL);
}

READER(market) {
    compress(read_market(fuzz_file(input)), 0);
}

READER(xyz) {
    read_xyz(fuzz_file(input));
}

READER(y4m) {
    video clip = open_y4m(fuzz_file(input));
    while (read_frame(&clip))
        continue;
}

READER(block_header) {
    parse_header(input.data);
}
