/* runtime.h: what the parts of libbrook_host.a share. That archive is linked into .br programs,
 * and uses only the public API of libbrook. */
#ifndef BR_HOST_RUNTIME_H
#define BR_HOST_RUNTIME_H

#include "base/util.h"
#include "brook/brook.h"
#include "brook/host.h"

/* Prints "file:line: error: ..." and ends the program with status 1. */
_Noreturn void br_host_fail(br_host_at site, const char *format, ...) BR_PRINTF(2, 3);

/* The same with the library's message, unless `status` is BR_OK. */
void br_host_require(br_host_at site, br_status status);

/* The module of a unit, or NULL for NULL. */
br_module *br_host_module(br_host_at site, struct br_host_unit *unit);

br_kernel *br_host_find_kernel(br_host_at site, struct br_host_kernel *kernel);

/* Whether a handle was never created, or was released. One that a vout failed to fill ends the
 * program. */
bool br_host_lacks_stream(br_host_at site, br_stream *stream);

/* Which handle holds which stream. This tells a live handle from the leftovers in fresh memory,
 * without following the pointer. */
typedef enum br_holding { BR_HOLDS_NOTHING, BR_OWNS, BR_BORROWS, BR_SHARES } br_holding;

/* Each BR_SHARES counts one more owner, and has NULL for its handle. */
void br_holders_add(br_host_at site, const br_host_stream *handle, br_stream *stream,
                    br_holding holding);
br_holding br_holders_find(const br_host_stream *handle);

/* Takes away one owner. Returns whether that was the last, and the stream is forgotten. */
bool br_holders_leave(const br_stream *stream);

#endif
