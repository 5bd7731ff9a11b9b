/* movie.h: the output. A name that ends in .avi gets an AVI file, which keeps the frame rate. Any
 * other gets the JPEG pictures one after another. */
#ifndef MOVIE_H
#define MOVIE_H

#include "jpeg.h"

typedef struct movie {
    FILE *file;
    bool is_avi;
    uint32_t *sizes; /* of the frames */
    long frames, bytes;
} movie;

movie open_movie(const char *path, const video *v);
void add_frame(movie *m, const video *v, const settings *s, const spectrum spectra[3]);
void close_movie(movie *m, const video *v);

#endif
