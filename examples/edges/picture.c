/* picture.c: reads any PNG file, with libpng. */
#include "picture.h"

#include "files.h"
#include "program.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8, MAX_PIXELS = 1 << 30 };

typedef struct source {
    const char *path;
    FILE *file;
} source;

static void reading_failed(png_structp png, const char *message) {
    const source *from = png_get_error_ptr(png);
    if (ferror(from->file))
        fail("cannot read '%s': %s", from->path, strerror(errno));
    if (feof(from->file))
        fail("'%s' is truncated: the file ends in the middle of the PNG", from->path);
    fail("'%s' is a damaged PNG file: %s", from->path, message);
}

/* libpng warns about colour profiles and other chunks that do not matter here. */
static void ignore_warning(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static FILE *open_png(const char *path) {
    unsigned char start[SIGNATURE_BYTES] = {0};
    FILE *file = open_input(path);
    size_t length = fread(start, 1, sizeof start, file);
    if (ferror(file))
        fail("cannot read '%s': %s", path, strerror(errno));
    if (length == 0)
        fail("'%s' is empty, not a PNG file", path);
    if (memcmp(start, "\xff\xd8\xff", 3) == 0)
        fail("'%s' is not a PNG file but a JPEG; convert it first", path);
    if (png_sig_cmp(start, 0, length) != 0)
        fail("'%s' is not a PNG file", path);
    return file;
}

picture read_png(const char *path) {
    source from = {path, open_png(path)};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &from, reading_failed, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (!info)
        fail("cannot start libpng");
    png_init_io(png, from.file);
    png_set_sig_bytes(png, SIGNATURE_BYTES);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (width * height > MAX_PIXELS)
        fail("'%s' has %zu x %zu pixels, and the limit is 2^30 in all", path, width, height);

    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    picture result = {(int)width, (int)height, allocate(width * height, 4)};
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, result.pixels + 4 * width * y, NULL);
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(from.file);
    return result;
}
