/* write_png.h: saves a picture, through open_output. */
#ifndef WRITE_PNG_H
#define WRITE_PNG_H

/* The rows go from the top down. A pixel has 1, 3 or 4 bytes: grey, RGB or RGBA. It reports that
 * it wrote the file, or that it could not because libpng was missing when it was built. */
void write_png(const char *path, long width, long height, int channels, const void *pixels);

#endif
