/* fft.h: the discrete Fourier transform of each row of an array, with NumPy's signs and scale. */
#ifndef FFT_H
#define FFT_H

#include <stdbool.h>

/* In place, on pairs of a real and an imaginary part. */
void plain_fft(long rows, long length, bool inverse, double *numbers);

#ifdef __BROOK__
void brook_fft(long rows, long length, bool inverse, double2 numbers<>);
#endif

#endif
