/* fluid.h: a fluid on a periodic grid, by the lattice Boltzmann method (D2Q9, BGK). Lengths are in
 * cells and times in steps. */
#ifndef FLUID_H
#define FLUID_H

enum { DIRECTIONS = 9 };

/* What moves at rest, east, south, west, north, and then south-east, south-west, north-west and
 * north-east. Each is its excess over a still fluid of density 1, which keeps more digits. */
typedef struct cell {
    float f[DIRECTIONS];
} cell;

void plain_advance(int width, int height, float viscosity, cell *cells, long steps);

#ifdef __BROOK__
kernel void settle(float2 velocity<>, out cell c<>);
kernel void observe(cell c<>, out float2 velocity<>, out double4 mass_momentum_energy<>);
void brook_advance(int width, int height, float viscosity, cell cells<>, long steps);
#endif

#endif
