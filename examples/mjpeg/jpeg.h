/* jpeg.h: the way from a video's frame to a baseline JPEG. */
#ifndef JPEG_H
#define JPEG_H

#include "video.h"

/* A plane of quantised cosine coefficients. Each block of 8 x 8 is in the place of its samples, and
 * the plane is filled up to whole units of the scan. */
typedef struct spectrum {
    int width, height;
    short *values;
} spectrum;

typedef struct settings {
    bool is_bt709;
    int steps[2][8][8]; /* of the quantiser, for luma and for chroma */
} settings;

/* `quality` is from 1 to 100, on libjpeg's scale. */
void choose_steps(settings *s, int quality);
spectrum allocate_spectrum(const video *v, int component);

void plain_transform(const video *v, const settings *s, spectrum result[3]);

void write_jpeg(FILE *file, const video *v, const settings *s, const spectrum spectra[3]);

#endif
