/* video.h: frames of planar YCbCr, from a Y4M file or a formula. */
#ifndef VIDEO_H
#define VIDEO_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct plane {
    int width, height;
    uint16_t *samples;
} plane;

typedef struct video {
    const char *name;
    FILE *file; /* NULL for the built-in clip */
    int width, height;
    int across, down; /* the pixels that share a sample of chroma */
    int bits, stored_planes;
    bool has_full_range;
    long rate[2], aspect[2]; /* fractions: frames a second, and a pixel's width over its height */
    long frames;             /* so far */
    long expected_frames;    /* by the size of the file; 0 for a pipe */
    plane planes[3];
} video;

video open_y4m(const char *path);
/* False at the end of the file. */
bool read_frame(video *v);

/* Gives the video its planes, with no colour in them. */
void allocate_planes(video *v);

video open_clip(int width, int height);
bool draw_frame(video *v);

#endif
