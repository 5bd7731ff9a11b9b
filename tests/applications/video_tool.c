/* video_tool.c: writes a known scene as Y4M, and has libjpeg decode what was made of it.
 *
 *   video_tool make WIDTH HEIGHT LAYOUT BITS full|limited 601|709 >video.y4m
 *   video_tool compare grey|colour <video.avi      prints the frames, their size and the PSNR */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { FRAMES = 2, MAX_FILE = 1 << 20, MAX_WIDTH = 1024 };

/* Smooth colours, and fine detail in brightness alone, which no layout loses. */
static double scene(int frame, double x, double y, int channel, bool is_grey) {
    double colour = 0.3 * sin(x / 40 + y / 30 + frame + 2 * channel);
    return 0.5 + 0.15 * sin(1.3 * x) * cos(0.7 * y) + (is_grey ? 0 : colour);
}

static double component(int frame, double x, double y, int index, bool is_grey, bool is_709) {
    double kr = is_709 ? 0.2126 : 0.299, kb = is_709 ? 0.0722 : 0.114;
    double red = scene(frame, x, y, 0, is_grey), blue = scene(frame, x, y, 2, is_grey);
    double luma = kr * red + (1 - kr - kb) * scene(frame, x, y, 1, is_grey) + kb * blue;
    return index == 1   ? (blue - luma) / (2 - 2 * kb)
           : index == 2 ? (red - luma) / (2 - 2 * kr)
                        : luma;
}

static void put_sample(double value, bool is_chroma, int bits, bool is_full) {
    double unit = 1 << (bits - 8);
    double span = is_full ? 256 * unit - 1 : (is_chroma ? 224 : 219) * unit;
    long sample = lround(value * span + (is_chroma ? 128 : is_full ? 0 : 16) * unit);
    putchar((int)(sample & 0xff));
    if (bits > 8)
        putchar((int)(sample >> 8));
}

static void make(char **words) {
    int width = (int)strtol(words[0], NULL, 10), height = (int)strtol(words[1], NULL, 10);
    const char *layout = words[2];
    int bits = (int)strtol(words[3], NULL, 10);
    bool is_full = strcmp(words[4], "full") == 0, is_709 = strcmp(words[5], "709") == 0;
    int planes = layout[0] == 'm' ? 1 : strstr(layout, "alpha") ? 4 : 3;
    printf("YUV4MPEG2 W%d H%d F30000:1001 Ip A1:1 C%s XCOLORRANGE=%s\n", width, height, layout,
           is_full ? "FULL" : "LIMITED");
    for (int i = 0; i < FRAMES * planes; i++) {
        int plane = i % planes;
        bool is_chroma = plane == 1 || plane == 2;
        int across = is_chroma ? 4 / (layout[1] - '0') : 1,
            down = 1 + (is_chroma && layout[2] == '0');
        if (plane == 0)
            puts("FRAME");
        for (int y = 0; y < height; y += down)
            for (int x = 0; x < width; x += across)
                put_sample(component(i / planes, x + (across - 1) / 2.0, y + (down - 1) / 2.0,
                                     plane, planes == 1, is_709),
                           is_chroma, bits, is_full);
    }
}

static double squared_error(j_decompress_ptr jpeg, int frame, bool is_grey) {
    static JSAMPLE row[3 * MAX_WIDTH];
    double sum = 0;
    jpeg_read_header(jpeg, TRUE);
    jpeg_start_decompress(jpeg);
    if (jpeg->output_width > MAX_WIDTH)
        exit(1);
    for (unsigned y = 0; y < jpeg->output_height; y++) {
        jpeg_read_scanlines(jpeg, (JSAMPROW[]){row}, 1);
        for (unsigned x = 0; x < jpeg->output_width; x++)
            for (int channel = 0; channel < 3; channel++)
                sum += pow(row[3 * x + channel] / 255.0 - scene(frame, x, y, channel, is_grey), 2);
    }
    jpeg_finish_decompress(jpeg);
    return sum / 3 / jpeg->output_width / jpeg->output_height;
}

static int compare(bool is_grey) {
    static unsigned char file[MAX_FILE];
    const unsigned char *end = file + fread(file, 1, sizeof file, stdin), *at = file;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    int frames = 0;
    double worst = 0;
    while ((at = memmem(at, end - at, "\xff\xd8\xff", 3))) {
        jpeg_mem_src(&jpeg, at, end - at);
        worst = fmax(worst, squared_error(&jpeg, frames++, is_grey));
        if (errors.num_warnings)
            return 1;
        at = jpeg.src->next_input_byte;
    }
    printf("%d %ux%u %.0f\n", frames, jpeg.output_width, jpeg.output_height, -10 * log10(worst));
    jpeg_destroy_decompress(&jpeg);
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "compare") == 0)
        return compare(strcmp(argv[2], "grey") == 0);
    if (argc != 8 || strcmp(argv[1], "make") != 0)
        return 2;
    make(argv + 2);
    return 0;
}
