/* rays.h: the scene of the ray tracers in rays.br and rays.c. */
#ifndef RAYS_H
#define RAYS_H

#define SPHERES 20
#define BOUNCES 4
#define WIDTH 24
#define HEIGHT 16

typedef struct Sphere {
    float3 centre;
    float radius;
    float3 colour;
    float shine;
} Sphere;

#endif
