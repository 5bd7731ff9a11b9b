/* clip.c: the video to use when none is given: rings that spread over drifting colours. */
#include "video.h"

#include <stdlib.h>

video open_clip(int width, int height) {
    video v = {"spreading rings", .width = width, .height = height, .across = 2,
               .down = 2,         .bits = 8,      .rate = {25, 1},  .aspect = {1, 1}};
    allocate_planes(&v);
    return v;
}

/* Goes from 128 to 0 and back in 256 steps. */
static int zigzag(long phase) {
    return abs((int)(phase & 255) - 128);
}

bool draw_frame(video *v) {
    long time = v->frames++;
    for (int i = 0; i < 3; i++) {
        plane p = v->planes[i];
        for (long y = 0; y < p.height; y++)
            for (long x = 0; x < p.width; x++) {
                long dx = x - p.width / 2, dy = y - p.height / 2;
                p.samples[y * p.width + x] = i == 0
                                                 ? 62 + zigzag((dx * dx + dy * dy) / 32 - 8 * time)
                                                 : 96 + zigzag((i == 1 ? x : y) + i * time) / 2;
            }
    }
    return true;
}
