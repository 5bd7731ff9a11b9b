/* stencils.h: the stencil workloads of the plain C and CUDA peers, with one pass for each Brook
 * kernel. The file that includes this first defines what arrays.h declares, and:
 *
 *     EACH_CELL(work, function, ...)   calls a function of cells.h for every cell
 *     wait_for_device()
 */
#include "arrays.h"
#include "cells.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) old = (a);                                                                   \
        (a) = (b);                                                                                 \
        (b) = old;                                                                                 \
    } while (0)

static void start_clock(void) {
    wait_for_device();
    restart_clock();
}

static void heat_step(const job *work, const float *u, float *next) {
    EACH_CELL(work, heat, u, next);
}

static void heat_3d_step(const job *work, const float *u, float *next) {
    EACH_CELL(work, heat_3d, u, next);
}

static void diffuse(const job *work, void (*step)(const job *, const float *, float *)) {
    long n = work->count;
    float *start = new_input(work->x, n), *u = new_output(n), *next = new_output(n);
    while (repeat()) {
        EACH_CELL(work, copy, start, u);
        start_clock();
        for (int i = 0; i < work->steps; i++) {
            step(work, u, next);
            SWAP(u, next);
        }
        wait_for_device();
    }
    finish(u, n);
}

void run_heat(const job *work) {
    diffuse(work, heat_step);
}

void run_heat_3d(const job *work) {
    diffuse(work, heat_3d_step);
}

void run_wave(const job *work) {
    long n = work->count;
    float *start_u = new_input(work->x, n), *start_v = new_input(work->y, n);
    float *u = new_output(n), *v = new_output(n), *next = new_output(n);
    while (repeat()) {
        EACH_CELL(work, copy, start_u, u);
        EACH_CELL(work, copy, start_v, v);
        start_clock();
        for (int i = 0; i < work->steps; i++) {
            EACH_CELL(work, wave, u, v, next);
            SWAP(u, next);
        }
        wait_for_device();
    }
    finish(u, n);
}

void run_life(const job *work) {
    long words = (work->count + 3) / 4;
    const byte *bytes = (const byte *)new_words(work->words, words);
    byte *board = (byte *)new_output(words), *next = (byte *)new_output(words);
    while (repeat()) {
        EACH_CELL(work, lowest_bit, bytes, board);
        start_clock();
        for (int i = 0; i < work->steps; i++) {
            EACH_CELL(work, life, board, next);
            SWAP(board, next);
        }
        wait_for_device();
    }
    finish_bytes(board, work->count);
}

void run_image(const job *work) {
    long n = work->count;
    const int *pixels = (const int *)new_words(work->words, n);
    float *a = new_output(n), *b = new_output(n);
    byte *edges = (byte *)new_output((n + 3) / 4);
    while (repeat()) {
        EACH_CELL(work, to_grey, pixels, a);
        EACH_CELL(work, blur_x, a, b);
        EACH_CELL(work, blur_y, b, a);
        EACH_CELL(work, gradient, a, b);
        EACH_CELL(work, threshold, b, edges);
        wait_for_device();
    }
    finish_bytes(edges, n);
}
