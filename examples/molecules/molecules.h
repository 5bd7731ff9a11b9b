/* molecules.h: velocity Verlet for a cluster in vacuum, with the forces between all pairs. */
#ifndef MOLECULES_H
#define MOLECULES_H

#include "atoms.h"

typedef struct energies {
    double kinetic, potential;
} energies;

/* Both move the cluster on by `steps` of `dt`. Brook also gives the energies at the end. */
energies brook_advance(cluster *c, float dt, long steps);
void plain_advance(cluster *c, float dt, long steps);

double plain_potential(const cluster *c);

#endif
