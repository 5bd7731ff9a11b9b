/* script.h: what the writers of scripts share. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "program.h"

enum { NO_STREAM = -1, LARGE_COUNT = 2000, LONG_LOOP_COUNT = 600 };

typedef struct stream {
    const type *type; /* NULL once released */
    const shape *shape;
    bool wrapped;
} stream;

typedef struct script {
    program *p;
    dice *dice;
    stream streams[MAX_STREAMS];
    int count, latest;             /* the stream that was written last */
    BR_LIST(const shape *) shapes; /* besides the program's; equal ones are one */
} script;

/* A negative extent stands for any from 2 up to that. */
shape choose_extents(dice *d, shape s);

/* Chooses the shapes and writes the kernels. */
program *start_program(br_arena *arena, uint64_t seed, bool has_operations);

void add(script *s, action a);
void add_for(script *s, verb v, int first, int second);

int new_stream(script *s, const type *t, const shape *extent, bool filled);

/* A live stream, most likely the latest. A NULL type or shape stands for any. */
int find_stream(script *s, const type *t, const shape *extent);

/* These find a stream or make one. */
int source_stream(script *s, const type *t, const shape *extent);
int gather_stream(script *s, parameter param, const shape *extent);
int output_stream(script *s, const action *call, int index, const shape *extent);

void add_reduction(script *s, int id);

/* A transfer, a release, a swap, a reduction to the host or the like. */
void add_other_action(script *s);
void add_final_reads(script *s);

#endif
