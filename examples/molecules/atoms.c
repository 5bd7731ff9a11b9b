/* atoms.c: the elements, and clusters from a lattice or an XYZ file. */
#include "atoms.h"

#include "files.h"
#include "lines.h"
#include "program.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Typical values, for a demonstration. */
const element elements[] = {{"Na", 11, 22.990f, 1, 2.35f, 0.544f, {170, 100, 240}},
                            {"Cl", 17, 35.453f, -1, 4.40f, 0.418f, {90, 220, 90}},
                            {"K", 19, 39.098f, 1, 3.33f, 0.418f, {240, 120, 90}},
                            {"Ne", 10, 20.180f, 0, 2.78f, 0.290f, {240, 170, 170}},
                            {"Ar", 18, 39.948f, 0, 3.405f, 0.996f, {130, 210, 230}},
                            {"Kr", 36, 83.798f, 0, 3.63f, 1.380f, {230, 220, 130}},
                            {"Xe", 54, 131.293f, 0, 4.05f, 1.840f, {80, 130, 230}},
                            {0}};

enum { SODIUM, CHLORINE, FARTHEST = 10000 };

static void add_atom(cluster *c, int kind, float3 at) {
    const element *e = &elements[kind];
    c->atoms = make_room(c->atoms, c->count, sizeof(atom));
    c->atoms[c->count++] = (atom){at, e->charge, e->sigma / 2, sqrtf(e->epsilon), e->mass, kind};
}

cluster rock_salt(int side) {
    const float spacing = 2.9f, middle = (float)(side - 1) / 2;
    cluster c = {0};
    for (int i = 0; i < side * side * side; i++) {
        int x = i % side, y = i / side % side, z = i / side / side;
        add_atom(&c, (x + y + z) % 2 ? CHLORINE : SODIUM,
                 (float3){spacing * (x - middle), spacing * (y - middle), spacing * (z - middle)});
    }
    c.velocities = allocate(c.count, sizeof(float3));
    return c;
}

/* A symbol in any case, perhaps with a serial number or the ion's sign; or an atomic number. */
static int next_element(lines *in) {
    const char *word = next_word(in);
    if (!word)
        fail_at(in, "the line is empty, but more atoms are due");
    size_t letters = 0;
    while (isalpha((unsigned char)word[letters]))
        letters++;
    for (const element *e = elements; e->symbol; e++)
        if (letters ? strlen(e->symbol) == letters && strncasecmp(word, e->symbol, letters) == 0
                    : strtod(word, NULL) == e->number)
            return (int)(e - elements);
    fail_at(in, "the element must be Na, K, Cl, Ne, Ar, Kr or Xe, not '%.40s'", word);
}

static float next_coordinate(lines *in, const char *axis) {
    double value = next_real(in, axis);
    if (fabs(value) > FARTHEST)
        fail_at(in, "%s is %g, and the limit is %d angstroms", axis, value, FARTHEST);
    return (float)value;
}

/* Extended XYZ describes the columns and the cell in the comment. */
static void read_comment(lines *in) {
    const char *columns = strcasestr(in->text, "Properties="),
               *pbc = strcasestr(in->text, "pbc=\"");
    const char *usual = "species:S:1:pos:R:3";
    if (columns) {
        columns += strlen("Properties=");
        if (strncasecmp(columns + (*columns == '"'), usual, strlen(usual)) != 0)
            fail_at(in, "the properties must start with %s", usual);
    }
    bool is_periodic = strcasestr(in->text, "Lattice=");
    if (pbc) {
        pbc += strlen("pbc=\"");
        is_periodic = strcspn(pbc, "Tt") < strcspn(pbc, "\"");
    }
    if (is_periodic)
        fail_at(in,
                "the cell is periodic; to run its atoms as a cluster in vacuum, empty this line");
}

cluster read_xyz(const char *path) {
    lines in = open_lines(path);
    do
        if (!next_line(&in))
            fail_at(&in, "the file is empty");
    while (!in.text[strspn(in.text, " \t")]);
    long count = next_integer(&in, "the number of atoms", 1, MAX_ATOMS);
    if (next_line(&in))
        read_comment(&in);
    cluster c = {0};
    while (c.count < count) {
        if (!next_line(&in))
            fail_at(&in, "the file ends after %d of its %ld atoms", c.count, count);
        int kind = next_element(&in);
        float x = next_coordinate(&in, "x"), y = next_coordinate(&in, "y");
        add_atom(&c, kind, (float3){x, y, next_coordinate(&in, "z")});
    }
    /* What follows may be the next frame's count, but not an atom. */
    int words = 0;
    while (words == 0 && next_line(&in))
        while (words < 4 && next_word(&in))
            words++;
    if (words == 4)
        fail_at(&in, "there are more atoms than the %ld that the first line says", count);
    close_lines(&in);
    c.velocities = allocate(c.count, sizeof(float3));
    return c;
}

static float gaussian(unsigned short seed[3]) {
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return (float)(radius * cos(2 * M_PI * erand48(seed)));
}

void heat(cluster *c, double kelvins) {
    unsigned short seed[3] = {1, 2, 3};
    double momentum[3] = {0}, mass = 0;
    float(*v)[3] = (float(*)[3])c->velocities;
    for (int i = 0; i < c->count; i++) {
        float spread = (float)sqrt(ACCELERATION * BOLTZMANN * kelvins / c->atoms[i].mass);
        mass += c->atoms[i].mass;
        for (int axis = 0; axis < 3; axis++) {
            v[i][axis] = spread * gaussian(seed);
            momentum[axis] += c->atoms[i].mass * v[i][axis];
        }
    }
    for (int i = 0; i < c->count; i++)
        for (int axis = 0; axis < 3; axis++)
            v[i][axis] -= (float)(momentum[axis] / mass);
}

void write_xyz(const char *path, const cluster *c) {
    FILE *file = open_output(path);
    fprintf(file, "%d\nangstroms\n", c->count);
    for (const atom *a = c->atoms; a < c->atoms + c->count; a++)
        fprintf(file, "%-2s %12.6f %12.6f %12.6f\n", elements[a->element].symbol, a->at.x, a->at.y,
                a->at.z);
    close_output(file);
}
