/* main.c: drops the cloth and watches its energy. Folding is chaotic, so plain C repeats only the
 * last steps, from Brook's state, and those are what is timed. */
#include "cloth.h"

#include "files.h"
#include "program.h"
#include "report.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEG = 96 }; /* the steps between measurements */

static const float width = 2, wave_speed = 20, height = 0.8f, seconds_in_the_air = 0.15f;

/* The step is what stays stable while a wave crosses the spacing. */
static fabric weave(int side) {
    float spacing = width / (side - 1), rate = wave_speed / spacing;
    return (fabric){side, spacing, rate * rate, 0.1f * rate, rate * rate, 0.4f / rate};
}

/* The ripples stretch the springs from the start, and break the symmetry. */
static point *spread_out(fabric f) {
    point *points = allocate(f.side * f.side, sizeof(point));
    for (int row = 0; row < f.side; row++)
        for (int column = 0; column < f.side; column++) {
            float x = column * f.spacing - width / 2, z = row * f.spacing - width / 2;
            points[row * f.side + column].at =
                (float3){x, height + 0.02f * sinf(5 * x + 1) * cosf(7 * z), z};
        }
    return points;
}

static double mean_height(fabric f, const point *points) {
    double total = 0;
    for (int i = 0; i < f.side * f.side; i++)
        total += points[i].at.y;
    return total / (f.side * f.side);
}

/* The springs' forces cancel, so the centre of mass falls like a point: a geometric series. */
static void fall_freely(fabric f, point *points, long steps) {
    double before = mean_height(f, points), kept = 1 - (double)AIR_DRAG * f.dt;
    double wanted =
        (double)GRAVITY / AIR_DRAG * f.dt * (steps - kept * (1 - pow(kept, steps)) / (1 - kept));
    brook_advance(f, points, steps);
    double error = fabs(before - mean_height(f, points) - wanted), bound = 1e-5 + 1e-8 * steps;
    report_check(error <= bound,
                 "its centre fell %.4f m in the air, %.2g from the closed form; %.2g is allowed",
                 wanted, error, bound);
}

static void check_positions(fabric f, const point *found, const point *wanted, long steps) {
    double squares = 0, farthest = 0;
    for (int i = 0; i < f.side * f.side; i++) {
        float3 p = found[i].at, q = wanted[i].at;
        squares += pow(p.x - q.x, 2) + pow(p.y - q.y, 2) + pow(p.z - q.z, 2);
        farthest = fmax(farthest, fabsf(q.x) + fabsf(q.y) + fabsf(q.z));
    }
    double apart = sqrt(squares) / f.side, bound = 1e-4 * f.spacing + 20 * FLT_EPSILON * farthest;
    report_check(
        apart <= bound,
        "after the last %ld steps, points are %.2g m (RMS) from plain C's; %.2g is allowed", steps,
        apart, bound);
}

int main(int argc, char **argv) {
    const char *picture = "cloth.png";
    long side = 128;
    double seconds = 1.5;
    parse_arguments(argc, argv, "Drops a cloth on a ball. The cloth does not collide with itself.",
                    (argument[]){{"--size N", "the points on its side", .integer = &side, .low = 8,
                                  .high = 2048},
                                 {"--seconds T", "for how long; it slides off in the end",
                                  .real = &seconds, .low = 0.2, .high = 10},
                                 {"-o FILE.png", "where to draw it", .text = &picture},
                                 {0}});
    check_output(picture);
    fabric f = weave((int)side);
    point *points = spread_out(f), *reference = allocate(side * side, sizeof(point));
    long steps = lround(seconds / f.dt), in_the_air = lroundf(seconds_in_the_air / f.dt), leg = 0;
    report("cloth", "%ld x %ld points, %ld steps", side, side, steps);
    report_device();

    double first = plain_energy(f, points), energy = first, worst_rise = 0;
    fall_freely(f, points, in_the_air);
    stopwatch brook = {0}, plain = {0};
    for (long left = steps - in_the_air; left > 0; left -= leg) {
        show_progress("falling", steps - left, steps);
        leg = (left - 1) % LEG + 1;
        if (leg == left)
            memcpy(reference, points, side * side * sizeof(point));
        brook = (stopwatch){0};
        start_watch(&brook);
        brook_advance(f, points, leg);
        stop_watch(&brook);
        double before = energy;
        energy = plain_energy(f, points);
        if (!(energy - before <= worst_rise))
            worst_rise = energy - before;
    }
    start_watch(&plain);
    plain_advance(f, reference, leg);
    stop_watch(&plain);

    report_check(
        worst_rise <= 1e-4 && energy < first,
        "the energy fell by %.3f J/kg, and rose by at most %.2g in %d steps; 0.0001 is allowed",
        first - energy, worst_rise, LEG);
    check_positions(f, points, reference, leg);
    draw(picture, f.side, points);
    free(points);
    free(reference);
    return report_times(brook, plain);
}
