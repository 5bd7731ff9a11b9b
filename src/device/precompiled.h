/* precompiled.h: code that module files bring, for devices that have no compiler.
 *
 * Code is found by a digest of the text that it was compiled from, so it cannot be the wrong code.
 * It serves the whole process from the time that it is added, whichever module a call comes from.
 * A pack is checked when a device first asks for its target, so one with a compiler pays nothing.
 */
#ifndef BR_DEVICE_PRECOMPILED_H
#define BR_DEVICE_PRECOMPILED_H

#include "base/hash.h"
#include "base/text.h"
#include "device/device.h"
#include "device/generated.h"

br_digest br_precompiled_key(br_arena *arena, br_generated generated);

/* A pack is one target's code: Brook's version and the target's name, each ending with a zero byte,
 * and then entries of a key, a size of 8 bytes and an image. */
void br_pack_begin(br_text *out, const char *target);
void br_pack_add(br_text *out, const br_digest *key, br_bytes image);

/* Keeps a copy for good, unless it has one. `checksum` is the SHA-256 that the pack should have. */
br_status br_precompiled_add(br_bytes bytes, const br_digest *checksum);

/* How many have been added. */
int br_precompiled_packs(void);

/* How many of them run on the target. */
int br_precompiled_packs_for(const char *target);

/* The image for the device's target. Failing that, the message says what to install or to give. */
br_status br_precompiled_find(const br_device *device, br_arena *arena, br_generated generated,
                              br_bytes *image);

/* The property `target`, and `missing` and `runs` if the device has no compiler. */
void br_precompiled_describe(const br_device *device, br_arena *arena, br_properties *properties);

#endif
