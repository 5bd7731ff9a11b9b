/* plain.c: the automaton in plain C, with a table of fates and a border around the live cells. */
#include "automata.h"

#include "program.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

typedef unsigned char byte;

static void tabulate(rule r, byte fates[256][16]) {
    for (int count = 0; count <= 8; count++) {
        for (int state = 1; state < r.states; state++)
            fates[state][count] = (byte)((state + 1) % r.states);
        fates[0][count] = r.births >> count & 1;
        if (r.survivals >> count & 1)
            fates[1][count] = 1;
    }
}

/* Returns whether any is on the rim. */
static bool mark_live_cells(rule r, const byte *restrict cells, byte *restrict live) {
    long width = r.width, height = r.height, stride = width + 2;
    bool on_rim = false;
    for (long y = 0; y < height; y++) {
        byte *row = live + (y + 1) * stride + 1;
        for (long x = 0; x < width; x++)
            row[x] = cells[y * width + x] == 1;
        on_rim |=
            y == 0 || y == height - 1 ? memchr(row, 1, width) != NULL : row[0] || row[width - 1];
        if (r.wraps)
            row[-1] = row[width - 1], row[width] = row[0];
    }
    if (r.wraps) {
        memcpy(live, live + height * stride, stride);
        memcpy(live + (height + 1) * stride, live + stride, stride);
    }
    return on_rim;
}

static void count_row(rule r, const byte *restrict above, byte *restrict counts) {
    memset(counts, 0, r.width);
    for (int i = 0; i < 9; i++)
        if (r.neighbours >> i & 1)
            for (long x = 0; x < r.width; x++)
                counts[x] += above[i / 3 * (r.width + 2L) + i % 3 + x];
}

bool plain_evolve(rule r, byte *cells, long generations) {
    byte fates[256][16] = {{0}};
    byte *live = allocate(r.height + 2, r.width + 2), *counts = allocate(r.width, 1);
    bool reached_rim = false;
    tabulate(r, fates);
    for (long done = 0; done < generations; done++) {
        reached_rim |= mark_live_cells(r, cells, live);
        for (long y = 0; y < r.height; y++) {
            byte *row = cells + y * r.width;
            count_row(r, live + y * (r.width + 2), counts);
            for (long x = 0; x < r.width; x++)
                row[x] = fates[row[x]][counts[x]];
        }
        show_progress("plain C", (double)done + 1, (double)generations);
    }
    free(counts);
    free(live);
    return reached_rim;
}
