/* files.h: what the three files of one program share. */
#include <brook/brook.h>
#include <brook/vectors.h>

#ifdef __BROOK__
extern float shared<>;
kernel void shift(float2 by, float a<>, out float r<>);
reduce void largest(float v<>, reduce float top);
#else
extern br_stream *shared;
void shift(float2 by, br_stream *a, br_stream *r);
void largest(br_stream *v, float *top);
#endif

void reset(br_stream *s);
float shift_in_c(br_stream *s);
