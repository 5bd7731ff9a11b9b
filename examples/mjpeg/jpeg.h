/* jpeg.h: the way from a video's frame to a baseline JPEG. */
#ifndef JPEG_H
#define JPEG_H

#include "video.h"

/* The quantised cosine coefficients of 8 x 8 samples. */
typedef struct coded_block {
    short of[8][8];
} coded_block;

/* A plane of blocks, filled up to whole units of the scan. */
typedef struct spectrum {
    int columns, rows;
    coded_block *blocks;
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
