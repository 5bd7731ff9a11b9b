/* edges.h: one edge detector, written twice. Both take four bytes for a pixel and give one. */
#ifndef EDGES_H
#define EDGES_H

void brook_edges(int width, int height, const unsigned char *rgba, unsigned char *edges);

/* `scratch` has room for two floats for each pixel. */
void plain_edges(int width, int height, const unsigned char *rgba, unsigned char *edges,
                 float *scratch);

/* Slopes from half of the steepest one up become white. A flat picture stays black. */
static inline float edge_scale(float peak) {
    return 2 * 255 / (peak > 2 ? peak : 2);
}

#endif
