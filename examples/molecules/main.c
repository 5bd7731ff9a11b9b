/* main.c: runs the cluster and watches its energy. The motion is chaotic, so plain C repeats only
 * the last steps, from Brook's state, and those are what is timed. */
#include "molecules.h"

#include "files.h"
#include "program.h"
#include "report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEG = 50 }; /* the steps between measurements */

static cluster copy_of(const cluster *c) {
    cluster copy = {c->count, allocate(c->count, sizeof(atom)), allocate(c->count, sizeof(float3))};
    memcpy(copy.atoms, c->atoms, c->count * sizeof(atom));
    memcpy(copy.velocities, c->velocities, c->count * sizeof(float3));
    return copy;
}

static void free_cluster(cluster c) {
    free(c.atoms);
    free(c.velocities);
}

static void check_positions(const cluster *found, const cluster *wanted, long steps) {
    double squares = 0, farthest = 0;
    for (int i = 0; i < found->count; i++) {
        float3 p = found->atoms[i].at, q = wanted->atoms[i].at;
        squares += pow(p.x - q.x, 2) + pow(p.y - q.y, 2) + pow(p.z - q.z, 2);
        farthest = fmax(farthest, fabsf(q.x) + fabsf(q.y) + fabsf(q.z));
    }
    double apart = sqrt(squares / found->count), bound = 1e-4 + 10 * FLT_EPSILON * farthest;
    report_check(
        apart <= bound,
        "after the last %ld steps, atoms are %.2g angstroms (RMS) from plain C's; %.2g is allowed",
        steps, apart, bound);
}

int main(int argc, char **argv) {
    const char *input = NULL, *picture = "molecules.png", *output = NULL;
    long side = 10, steps = 2000;
    double kelvins = 2000, femtoseconds = 2;
    parse_arguments(
        argc, argv, "Molecular dynamics of ions and noble gases in vacuum.",
        (argument[]){
            {"ATOMS.xyz", "Na, K, Cl, Ne, Ar, Kr and Xe, in angstroms; else a cube of salt",
             .text = &input},
            {"--size N", "the ions on the cube's side", .integer = &side, .low = 2, .high = 100},
            {"--steps N", "how many to take", .integer = &steps, .low = 1, .high = 1e12},
            {"--dt FS", "a step, in femtoseconds", .real = &femtoseconds, .low = 0.01, .high = 100},
            {"--kelvins T", "the temperature at the start", .real = &kelvins, .low = 0,
             .high = 1e5},
            {"--save FILE.xyz", "where to save the last positions", .text = &output},
            {"-o FILE.png", "where to draw them", .text = &picture},
            {0}});
    cluster c = input ? read_xyz(input) : rock_salt((int)side), reference = {0};
    check_output(picture);
    if (output)
        check_output(output);
    heat(&c, kelvins);
    double potential = plain_potential(&c);
    float dt = (float)(femtoseconds / 1000);
    report("atoms", "%d, for %g ps", c.count, steps * femtoseconds / 1000);
    report_device();

    energies first = brook_advance(&c, dt, 0), now = first;
    double worst = 0, most_kinetic = first.kinetic;
    stopwatch brook = {0}, plain = {0};
    long leg = 0;
    for (long left = steps; left > 0; left -= leg) {
        show_progress("moving", steps - left, steps);
        leg = (left - 1) % LEG + 1;
        if (leg == left)
            reference = copy_of(&c);
        brook = (stopwatch){0};
        start_watch(&brook);
        now = brook_advance(&c, dt, leg);
        stop_watch(&brook);
        double change = fabs(now.kinetic + now.potential - first.kinetic - first.potential);
        if (!isfinite(change))
            fail("the motion has blown up by step %ld; try a smaller --dt", steps - left + leg);
        worst = fmax(worst, change);
        most_kinetic = fmax(most_kinetic, now.kinetic);
    }
    start_watch(&plain);
    plain_advance(&reference, dt, leg);
    stop_watch(&plain);

    report("potential", "%.6g kJ/mol at first, and %.6g at last", first.potential, now.potential);
    report("heat", "%.0f K at last", 2 * now.kinetic / (3 * c.count * BOLTZMANN));
    draw(picture, &c);
    if (output)
        write_xyz(output, &c);
    /* The terms are floats, and a potential near zero is a difference of large ones. */
    double rounding = 2e-6 * (fabs(potential) + 100 * c.count);
    report_check(fabs(first.potential - potential) <= rounding,
                 "the first potential is %.2g kJ/mol from plain C's in double; %.2g is allowed",
                 fabs(first.potential - potential), rounding);
    double bound = 0.005 * most_kinetic + 2e-6 * fabs(potential);
    report_check(
        worst <= bound,
        "the energy changed by %.3g kJ/mol; %.3g is allowed, 0.5%% of the most kinetic energy%s",
        worst, bound, worst <= bound ? "" : "; try a smaller --dt");
    check_positions(&c, &reference, leg);
    free_cluster(c);
    free_cluster(reference);
    return report_times(brook, plain);
}
