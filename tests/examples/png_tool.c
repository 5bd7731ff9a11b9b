/* png_tool.c: makes and reads the pictures of edges_test.sh.
 *
 *   png_tool bands FORMAT WIDTH HEIGHT > FILE   three bands along the longer side: black, white,
 *                                               and a colour that depends on the format
 *   png_tool print FILE                         the grey levels, a line for each row */
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct format {
    const char *name;
    int type, depth, interlace;
    unsigned char bands[3][8]; /* a pixel's bytes; one byte for a pixel of fewer than 8 bits */
} format;

#define FULL 255, 255
static const format formats[] = {
    {"grey1", PNG_COLOR_TYPE_GRAY, 1, 0, {{0}, {1}, {0}}},
    {"grey2", PNG_COLOR_TYPE_GRAY, 2, 0, {{0}, {3}, {1}}},
    {"grey8", PNG_COLOR_TYPE_GRAY, 8, 0, {{0}, {255}, {85}}},
    {"grey16", PNG_COLOR_TYPE_GRAY, 16, 0, {{0, 0}, {FULL}, {85, 0}}},
    {"grey-alpha", PNG_COLOR_TYPE_GA, 8, 0, {{0, 255}, {FULL}, {9, 0}}},
    {"palette", PNG_COLOR_TYPE_PALETTE, 4, 0, {{1}, {2}, {3}}},
    {"palette-alpha", PNG_COLOR_TYPE_PALETTE, 8, 0, {{1}, {2}, {0}}},
    {"rgb", PNG_COLOR_TYPE_RGB, 8, 0, {{0, 0, 0}, {FULL, 255}, {255, 0, 0}}},
    {"rgba", PNG_COLOR_TYPE_RGBA, 8, 0, {{0, 0, 0, 255}, {FULL, FULL}, {255, 0, 0, 0}}},
    {"rgb16-interlaced", PNG_COLOR_TYPE_RGB, 16, 1, {{0}, {FULL, FULL, FULL}, {FULL}}},
};

static void write_bands(const format *form, long width, long height) {
    static const png_color palette[] = {{0, 0, 255}, {0, 0, 0}, {FULL, 255}, {255, 0, 0}};
    static const png_byte first_is_clear[] = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stdout);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, width, height, form->depth, form->type, form->interlace, 0, 0);
    if (form->type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, palette, 4);
        png_set_tRNS(png, info, first_is_clear, 1, NULL);
    }
    png_write_info(png, info);
    png_set_packing(png);

    size_t size = png_get_channels(png, info) * (form->depth == 16 ? 2 : 1);
    png_bytep row = png_malloc(png, width * size);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (long y = 0; y < height; y++) {
            for (long x = 0; x < width; x++) {
                long band = width >= height ? 3 * x / width : 3 * y / height;
                memcpy(row + x * size, form->bands[band], size);
            }
            png_write_row(png, row);
        }
    png_write_end(png, NULL);
    png_free(png, row);
    png_destroy_write_struct(&png, &info);
}

static bool print_levels(const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path) || image.format != PNG_FORMAT_GRAY)
        return false;
    size_t count = (size_t)image.width * image.height;
    png_bytep levels = malloc(count);
    bool read = levels && png_image_finish_read(&image, NULL, levels, 0, NULL);
    for (size_t i = 0; read && i < count; i++)
        printf("%d%c", levels[i], (i + 1) % image.width ? ' ' : '\n');
    free(levels);
    return read;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "print") == 0)
        return !print_levels(argv[2]);
    for (size_t i = 0; argc == 5 && i < sizeof formats / sizeof formats[0]; i++)
        if (strcmp(argv[2], formats[i].name) == 0) {
            write_bands(&formats[i], strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
            return 0;
        }
    return 2;
}
