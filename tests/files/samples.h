/* samples.h: files that plain C writes and checks. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "fixture.h"
#include "scratch.h"

/* So many floats are too many to be read at the load. */
enum { LARGE = 300000 };

#define LOAD(stream, file) br_stream_load(stream, (file).text, NULL)
#define SAVE(stream, file) br_stream_save(stream, (file).text, NULL)

/* These make a file in the scratch folder, or overwrite one in place. `dict` is a header's text. */
path raw_file(const char *name, const void *data, int64_t size);
path npy_file(const char *name, const char *dict, const void *data, int64_t size);

/* The floats 0, 1, 2, ... */
path ramp_file(const char *name, int64_t count);

void check_file(const char *source, int line, const path *file, const void *expected, int64_t size);
#define CHECK_FILE(file, expected, size) check_file(__FILE__, __LINE__, &(file), expected, size)

/* A new folder in the scratch folder. */
path new_folder(const char *name);

int count_entries(const char *folder);

/* Sets the soft limit, and returns the one before. */
uint64_t set_limit(int resource, uint64_t limit);

#endif
