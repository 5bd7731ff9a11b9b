/* movie.c: writes AVI 1.0 with one stream and an index, or bare pictures. */
#include "movie.h"

#include "files.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HEADER_BYTES = 224, HAS_INDEX = 0x10, IS_KEY_FRAME = 0x10 };

static void put_numbers(FILE *file, const char *names, const long *numbers, size_t count) {
    fputs(names, file);
    for (size_t i = 0; i < 4 * count; i++)
        putc((int)(numbers[i / 4] >> i % 4 * 8 & 0xff), file);
}

/* Codes of four letters, and then numbers of four bytes. */
#define PUT(file, names, ...)                                                                      \
    put_numbers(file, names, (long[]){__VA_ARGS__}, sizeof((long[]){__VA_ARGS__}) / sizeof(long))

static long padded(long size) {
    return size + size % 2;
}

static void put_header(const movie *m, const video *v) {
    long chunks = 0, largest = 0, w = v->width, h = v->height;
    for (long i = 0; i < m->frames; i++) {
        chunks += 8 + padded(m->sizes[i]);
        largest = m->sizes[i] > largest ? m->sizes[i] : largest;
    }
    long microseconds = 1000000 * v->rate[1] / v->rate[0];
    PUT(m->file, "RIFF", HEADER_BYTES + chunks + 16 * m->frames);
    PUT(m->file, "AVI LIST", 192);
    PUT(m->file, "hdrlavih", 56, microseconds, 0, 0, HAS_INDEX, m->frames, 0, 1, largest, w, h, 0,
        0, 0, 0);
    PUT(m->file, "LIST", 116);
    PUT(m->file, "strlstrh", 56);
    PUT(m->file, "vidsMJPG", 0, 0, 0, v->rate[1], v->rate[0], 0, m->frames, largest, -1, 0, 0,
        h << 16 | w);
    PUT(m->file, "strf", 40, 40, w, h, 24 << 16 | 1);
    PUT(m->file, "MJPG", 3 * w * h, 0, 0, 0, 0);
    PUT(m->file, "LIST", 4 + chunks);
    fputs("movi", m->file);
}

movie open_movie(const char *path, const video *v) {
    const char *ending = strrchr(path, '.');
    movie m = {open_output(path), ending && strcasecmp(ending, ".avi") == 0};
    if (m.is_avi && ftell(m.file) < 0)
        fail("an AVI file cannot go into the pipe '%s'; name it .mjpeg", path);
    if (m.is_avi)
        put_header(&m, v);
    return m;
}

void add_frame(movie *m, const video *v, const settings *s, const spectrum spectra[3]) {
    char *bytes;
    size_t size;
    FILE *memory = open_memstream(&bytes, &size);
    if (memory)
        write_jpeg(memory, v, s, spectra);
    if (!memory || ferror(memory) || fclose(memory) != 0)
        fail("not enough memory for a frame");
    m->sizes = make_room(m->sizes, m->frames, sizeof *m->sizes);
    m->sizes[m->frames++] = size;
    m->bytes += (long)size;
    if (m->is_avi && HEADER_BYTES + m->bytes + 25 * m->frames > INT32_MAX)
        fail("frame %ld passes an AVI file's limit of 2 GiB; name the output .mjpeg", m->frames);
    if (m->is_avi)
        PUT(m->file, "00dc", (long)size);
    fwrite(bytes, 1, m->is_avi ? (size_t)padded((long)size) : size, m->file); /* A zero follows. */
    free(bytes);
    if (ferror(m->file))
        close_output(m->file); /* It fails, with the reason. */
}

void close_movie(movie *m, const video *v) {
    if (m->is_avi) {
        PUT(m->file, "idx1", 16 * m->frames);
        for (long i = 0, offset = 4; i < m->frames; offset += 8 + padded(m->sizes[i++]))
            PUT(m->file, "00dc", IS_KEY_FRAME, offset, m->sizes[i]);
        if (fseek(m->file, 0, SEEK_SET) == 0)
            put_header(m, v);
    }
    close_output(m->file);
    free(m->sizes);
}
