/* atoms.h: ions and noble gases. Units are angstroms, picoseconds, daltons, kJ/mol and elementary
 * charges. */
#ifndef ATOMS_H
#define ATOMS_H

#include <brook/vectors.h>

#define COULOMB 1389.35458f /* the energy of two unit charges at a unit distance */
#define BOLTZMANN 0.00831446
#define ACCELERATION 100 /* that of a unit force on a unit mass */

enum { MAX_ATOMS = 1 << 20 };

typedef struct element {
    const char *symbol;
    int number;
    float mass, charge, sigma, epsilon;
    unsigned char colour[3];
} element;

extern const element elements[];

/* A pair's Lennard-Jones sigma is the sum of the radii; its epsilon, the product of the roots. */
typedef struct atom {
    float3 at;
    float charge, radius, root_epsilon, mass;
    int element;
} atom;

typedef struct cluster {
    int count;
    atom *atoms;
    float3 *velocities;
} cluster;

/* Both are at rest. An XYZ file with several frames gives its first. */
cluster rock_salt(int side);
cluster read_xyz(const char *path);

/* Gives the atoms random velocities, with no momentum in all. */
void heat(cluster *c, double kelvins);

void write_xyz(const char *path, const cluster *c);
void draw(const char *path, const cluster *c);

#endif
