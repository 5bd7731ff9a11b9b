/* forms.c: ways to index a stream, with the rows that each reaches, worked out by hand. */
#include "support.h"

const form forms[] = {
    /* Edges */
    {"o = g[y - 1][x] + g[y + 1][x + 1];", {10, 20}, {9, 21}},
    {"o = g[y - 2][x] + g[min(y + 1, h - 1)][x];", {0, 10}, {0, 11}},
    {"o = g[(y + h - 1) % h][(x + 1) % w] + g[(y + 1) % h][x];", {0, 10}, {-1, 11}},
    {"o = g[((y - r) % h + h) % h][x] + g[(y + r) % h][x];", {20, 30}, {18, 32}},
    {"o = g[y == 0 ? h - 1 : y - 1][x];", {0, 10}, {-1, 9}},
    {"int v = y + 1; if (v >= h) v -= h; o = g[v][x];", {20, 30}, {21, 31}},
    {"o = g[y - 1 + h * (y == 0)][x] + g[y][x];", {10, 20}, {9, 20}},
    {"o = g[(y - 1) & 15][x];", {3, 8}, {2, 7}},
    {"o = g[abs(y - 3)][x];", {0, 10}, {0, 7}},
    {"o = g[y + r < h ? y + r : 2 * h - 2 - y - r][x];", {10, 20}, {12, 22}},
    {"if (y > 0 && y < h - 1) o = g[y - 1][x] + g[y + 1][x];", {20, 30}, {19, 30}},
    {"o = g[y][x]; if (y == 0) o += g[h / 2][x];", {20, 30}, {20, 30}},
    {"o = g[((ulong)y - 1 + h) % h][x];", {0, 10}, {-1, 9}},
    /* Floats */
    {"float2 p = indexof(o).xy; o = g[p + float2(0, 1)] + g[p - float2(1, 2)];", {10, 20}, {8, 21}},
    {"o = g[fmod(y + h - 1.0f, (float)h)][x];", {0, 10}, {-1, 9}},
    {"o = g[y * 0.5f][x];", {10, 20}, {5, 10}},
    {"o = g[y + clamp(d - 300, -2.0f, 3.0f)][x];", {10, 20}, {8, 23}},
    /* Loops */
    {"for (int v = -r; v <= r; v++) for (int u = -r; u <= r; u++) o += g[y + v][x + u];",
     {10, 20},
     {8, 22}},
    {"for (int v = max(y - r, 0); v <= min(y + r, h - 1); v++) o += g[v][x];", {10, 20}, {8, 22}},
    {"for (int v = r; v >= -r; v--) o += g[(y + v + h) % h][x];", {0, 10}, {-2, 12}},
    {"for (float v = -r; v < r; v += 1) o += g[y + v][x];", {10, 20}, {8, 21}},
    {"int v = 0; do o += g[y + v][x]; while (++v < r && o < 1000);", {10, 20}, {10, 21}},
    {"int steps[3] = {-1, 0, 3}; for (int t = 0; t < 3; t++) o += g[y + steps[t]][x];",
     {10, 20},
     {9, 23}},
    {"for (int u = 0; u < w; u++) o += g[y][u] * u;", {10, 20}, {10, 20}},
    /* Flat grids */
    {"o = g[i - w] + g[i + 1];", {200, 400}, {180, 401}, true},
    {"o = g[(i / w + h - 1) % h * w + (i + 1) % w];", {0, 200}, {-20, 180}, true},
    {"int y = i / w, x = i - y * w; o = g[(y + 1) * w + x];", {200, 400}, {220, 420}, true},
    {"for (int u = 0, at = i / w * w; u < w - 1; u++) o += g[at++];", {200, 400}, {200, 400}, true},
    {"o = g[i ^ 4];", {200, 400}, {200, 400}, true},
    {"o = g[h * w - 1 - i];", {0, 200}, {400, 600}, true},
    /* Nothing is proved */
    {"o = g[h * w - d][x];", {10, 20}, {0, 30}},
    {"for (int v = 0; v < h; v++) o += g[v][x];", {10, 20}, {0, 30}},
    {"int v = y; while (g[v][x] < 500) v++; o = v;", {10, 20}, {0, 30}},
};

const int form_count = BR_COUNTOF(forms);
