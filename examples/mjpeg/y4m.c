/* y4m.c: reads YUV4MPEG2, with all the layouts and depths that ffmpeg writes. */
#include "video.h"

#include "files.h"
#include "program.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_HEADER = 4096, MAX_SIDE = 65500, MAX_PIXELS = 1 << 28 };

/* The first whose name starts the tag's value counts. Anything after that is a depth. */
static const struct layout {
    const char *name;
    int across, down, planes;
} layouts[] = {{"420jpeg", 2, 2, 3},  {"420mpeg2", 2, 2, 3}, {"420paldv", 2, 2, 3},
               {"420", 2, 2, 3},      {"411", 4, 1, 3},      {"422", 2, 1, 3},
               {"444alpha", 1, 1, 4}, {"444", 1, 1, 3},      {"mono", 2, 2, 1}};

static void check_reading(const video *v) {
    if (ferror(v->file))
        fail("cannot read '%s': %s", v->name, strerror(errno));
}

/* Returns whether the line was whole. It leaves out the newline. */
static bool read_header_line(const video *v, char *line) {
    size_t length = 0;
    int c;
    while ((c = getc(v->file)) != EOF && c != '\n' && length < MAX_HEADER)
        line[length++] = isprint(c) ? (char)c : '?';
    line[length] = '\0';
    check_reading(v);
    return c == '\n';
}

static void read_layout(video *v, const char *text) {
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        const struct layout *l = &layouts[i];
        if (strncmp(text, l->name, strlen(l->name)) != 0)
            continue;
        const char *depth = text + strlen(l->name);
        char *end = NULL;
        long bits = *depth ? strtol(depth + (*depth == 'p'), &end, 10) : 8;
        if (bits < 8 || bits > 16 || (end && *end))
            break;
        v->across = l->across, v->down = l->down, v->stored_planes = l->planes, v->bits = (int)bits;
        return;
    }
    fail("'%s' has the layout '%.40s'; known are 420, 411, 422, 444 and mono, of 8 to 16 bits",
         v->name, text);
}

static int read_side(const video *v, const char *tag) {
    char *end;
    long side = strtol(tag + 1, &end, 10);
    if (*end || side < 1 || side > MAX_SIDE)
        fail("'%s' has the tag '%.40s', but a side must be from 1 to %d", v->name, tag, MAX_SIDE);
    return (int)side;
}

/* A zero means that it is unknown. */
static void read_fraction(const video *v, const char *tag, long *fraction) {
    char *end;
    long above = strtol(tag + 1, &end, 10), below = *end == ':' ? strtol(end + 1, &end, 10) : -1;
    if (*end || above < 0 || below < 0 || above > INT32_MAX || below > INT32_MAX)
        fail("'%s' has the tag '%.40s', which should be like %c25:1", v->name, tag, *tag);
    if (above && below)
        fraction[0] = above, fraction[1] = below;
}

static void read_tags(video *v, char *tags) {
    const char *layout = NULL, *old_layout = "420";
    for (char *tag; (tag = strsep(&tags, " "));) {
        if (*tag == 'W' || *tag == 'H')
            *(*tag == 'W' ? &v->width : &v->height) = read_side(v, tag);
        else if (*tag == 'F' || *tag == 'A')
            read_fraction(v, tag, *tag == 'F' ? v->rate : v->aspect);
        else if (*tag == 'C')
            layout = tag + 1;
        else if (strcmp(tag, "XCOLORRANGE=FULL") == 0)
            v->has_full_range = true;
        else if (strncmp(tag, "XYSCSS=", 7) == 0)
            for (old_layout = tag += 7; *tag; tag++)
                *tag = (char)tolower(*tag);
    }
    read_layout(v, layout ? layout : old_layout);
}

void allocate_planes(video *v) {
    for (int i = 0; i < 3; i++) {
        plane *p = &v->planes[i];
        p->width = i ? (v->width + v->across - 1) / v->across : v->width;
        p->height = i ? (v->height + v->down - 1) / v->down : v->height;
        p->samples = allocate((size_t)p->width * p->height, sizeof *p->samples);
        for (long k = 0; k < (long)p->width * p->height; k++)
            p->samples[k] = 1 << (v->bits - 1);
    }
}

static long frames_by_size(const video *v) {
    struct stat status;
    long samples = 0;
    for (int i = 0; i < v->stored_planes; i++)
        samples += (long)v->planes[i % 3].width * v->planes[i % 3].height;
    long frame_bytes = (long)strlen("FRAME\n") + samples * (v->bits > 8 ? 2 : 1);
    return fstat(fileno(v->file), &status) == 0 ? status.st_size / frame_bytes : 0;
}

video open_y4m(const char *path) {
    video v = {path, open_input(path), .rate = {25, 1}, .aspect = {1, 1}};
    char line[MAX_HEADER + 1];
    bool is_whole = read_header_line(&v, line);
    if (strncmp(line, "YUV4MPEG2 ", 10) != 0)
        fail("'%s' is not a Y4M file; `ffmpeg -i VIDEO -f yuv4mpegpipe -` makes one", path);
    if (!is_whole)
        fail("'%s' has a header that does not end within %d bytes", path, MAX_HEADER);
    read_tags(&v, line + 10);
    if (!v.width || !v.height)
        fail("'%s' has no width or no height in its header", path);
    if ((long)v.width * v.height > MAX_PIXELS)
        fail("'%s' has %d x %d pixels, and the limit is 2^28 in all", path, v.width, v.height);
    allocate_planes(&v);
    v.expected_frames = frames_by_size(&v);
    return v;
}

/* Samples of more than 8 bits have two bytes, the low one first. */
static void read_row(const video *v, int width, uint16_t *samples) {
    static uint8_t bytes[2 * MAX_SIDE];
    size_t size = v->bits > 8 ? 2 : 1;
    if (fread(bytes, size, width, v->file) != (size_t)width) {
        check_reading(v);
        fail("'%s' is truncated: it ends in the middle of frame %ld", v->name, v->frames);
    }
    for (long x = 0; samples && x < width; x++)
        samples[x] = size == 1 ? bytes[x] : bytes[2 * x] | bytes[2 * x + 1] << 8;
}

bool read_frame(video *v) {
    char line[MAX_HEADER + 1];
    bool is_whole = read_header_line(v, line);
    if (!is_whole && !*line)
        return false;
    v->frames++;
    if (!feof(v->file) && (!is_whole || strncmp(line, "FRAME", 5) != 0))
        fail("'%s' is damaged: frame %ld does not start with 'FRAME'%s", v->name, v->frames,
             v->bits > 8 && v->width % v->across
                 ? "; at this depth ffmpeg 5 cuts the rows of an odd width short"
                 : "");
    for (int i = 0; i < v->stored_planes; i++) {
        const plane *p = &v->planes[i % 3]; /* The fourth is alpha, which JPEG has no place for. */
        for (long y = 0; y < p->height; y++)
            read_row(v, p->width, i < 3 ? p->samples + y * p->width : NULL);
    }
    return true;
}
