/* scene.h: a mesh that is ready for rays. It stands on the floor y = 0, within a sphere of radius
 * 1, and has a tree of bounding boxes. */
#ifndef SCENE_H
#define SCENE_H

#include "mesh.h"

#include <stdbool.h>

/* Nodes are in depth-first order, so a ray needs no stack: it goes on to the next node if it meets
 * the box, and otherwise to `after`. */
typedef struct node {
    float3 low, high;
    int after;
    int triangle; /* of a leaf; otherwise -1 */
} node;

typedef struct triangle {
    float3 origin, edge1, edge2;
} triangle;

typedef struct shading {
    float3 normals[3];
} shading;

typedef struct scene {
    int triangle_count, node_count;
    float middle; /* the height of the mesh's centre */
    node *nodes;
    triangle *triangles;
    shading *shadings;
} scene;

/* The ray through the point (x, y) of the picture has the direction corner + x right + y down. */
typedef struct view {
    float3 eye, corner, right, down;
    float3 sun;
    int width, height, grid; /* a pixel has grid x grid samples */
} view;

static const float3 sky = {0.55f, 0.7f, 0.95f}, mesh_paint = {0.9f, 0.36f, 0.12f};

#define FAR 1e4f
#define LIFT 1e-4f /* of a ray's start off the surface that it leaves */

scene build_scene(mesh m);

/* Gives three bytes for each pixel. */
void plain_render(const scene *s, view v, unsigned char *rgb);

/* Whether the tree and a test of every triangle find the same distance along a pixel's ray. */
bool plain_tree_is_right(const scene *s, view v, int x, int y);

#endif
