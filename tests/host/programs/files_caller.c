#include "files.h"

float shift_in_c(br_stream *s) {
    float top = 0;
    shift(float2(10, 1), shared, s);
    largest(s, &top);
    return top;
}
