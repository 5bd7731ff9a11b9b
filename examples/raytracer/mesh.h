/* mesh.h: triangles, from an OBJ file or a formula. */
#ifndef MESH_H
#define MESH_H

#include <brook/vectors.h>

#include <stddef.h>

enum { MAX_TRIANGLES = 1 << 24, MAX_CORNERS = 4096 };

typedef struct corner {
    double at[3];
    float3 normal; /* of any length; zero means the face's own */
} corner;

typedef struct mesh {
    corner (*triangles)[3];
    size_t count;
} mesh;

mesh read_obj(const char *path);
mesh make_knot(void);

/* Cuts the polygon, which may be concave, into count - 2 triangles. */
void add_polygon(mesh *m, const corner *corners, int count);

#endif
