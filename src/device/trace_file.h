/* trace_file.h: a file in Chrome's trace format, with one event on each line. It is complete JSON
 * after every write, so a program may end in any way. Contexts and processes that have it open at
 * the same time add to one trace. */
#ifndef BR_DEVICE_TRACE_FILE_H
#define BR_DEVICE_TRACE_FILE_H

#include "base/util.h"

/* Empties a trace that earlier programs have left, and refuses any other file that has contents.
 * The caller closes the descriptor. */
br_status br_trace_file_open(const char *path, int *file);

/* `events` are JSON objects, each after ",\n". Returns false with errno set, and the file as it
 * was. */
bool br_trace_file_add(int file, const char *events, size_t size);

/* For the child of a fork, which must not share its parent's locks: closes the descriptor and gives
 * another, or -1 with errno set. */
int br_trace_file_reopen(int file);

#endif
