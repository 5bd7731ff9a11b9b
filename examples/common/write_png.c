/* write_png.c: writes PNG files with libpng. */
#include "write_png.h"

#include "files.h"
#include "program.h"
#include "report.h"

#ifdef HAVE_PNG
#include <errno.h>
#include <png.h>
#include <string.h>

static void writing_failed(png_structp png, const char *message) {
    const char *path = png_get_error_ptr(png);
    fail("cannot write '%s': %s", path, errno ? strerror(errno) : message);
}

void write_png(const char *path, long width, long height, int channels, const void *pixels) {
    static const int types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    FILE *file = open_output(path);
    errno = 0;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)path, writing_failed, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        fail("cannot start libpng");
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, 3);
    png_set_IHDR(png, info, width, height, 8, types[channels], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (long y = 0; y < height; y++)
        png_write_row(png, (const png_byte *)pixels + y * width * channels);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    close_output(file);
    report("wrote", "%s", path);
}
#else
void write_png(const char *path, long width, long height, int channels, const void *pixels) {
    (void)width, (void)height, (void)channels, (void)pixels;
    report("skipped", "%s, since this program was built without libpng", path);
}
#endif
