/* picture.h: pictures in memory and in PNG files. Any failure ends the program with a message. */
#ifndef PICTURE_H
#define PICTURE_H

typedef struct picture {
    int width, height;
    unsigned char *pixels; /* row by row; the caller frees them */
} picture;

/* Both give red, green, blue and alpha, a byte each. */
picture read_png(const char *path);
picture render_scene(int width, int height);

#endif
