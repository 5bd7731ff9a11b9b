#include "device/precompiled.h"

#include "base/error.h"
#include "base/little_endian.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_BYTES = 8, ENTRY_HEAD = sizeof(br_digest) + SIZE_BYTES };

typedef enum condition { UNCHECKED, USABLE, DAMAGED, FOREIGN } condition;

typedef struct pack {
    struct pack *next;
    br_digest checksum;
    _Atomic condition condition;
    const char *target;
    size_t first_entry, size;
    char bytes[]; /* they start with the version */
} pack;

/* Packs are only ever added, so readers need no lock, which would not survive a fork. */
static _Atomic(pack *) packs;
static atomic_int pack_count;

br_digest br_precompiled_key(br_arena *arena, br_generated generated) {
    br_text all = {.arena = arena};
    br_text_printf(&all, "%s\n", generated.math_flags);
    br_text_append(&all, generated.source.data, generated.source.size);
    return br_sha256(all.data, all.length);
}

void br_pack_begin(br_text *out, const char *target) {
    br_text_append(out, BR_VERSION, sizeof BR_VERSION);
    br_text_append(out, target, strlen(target) + 1);
}

void br_pack_add(br_text *out, const br_digest *key, br_bytes image) {
    br_text_append(out, (const char *)key, sizeof *key);
    br_add_little_endian(out, image.size, SIZE_BYTES);
    br_text_append(out, image.data, image.size);
}

static bool is_known(br_bytes bytes, const br_digest *checksum) {
    for (const pack *p = packs; p; p = p->next)
        if (p->size == bytes.size && memcmp(&p->checksum, checksum, sizeof *checksum) == 0 &&
            memcmp(p->bytes, bytes.data, bytes.size) == 0)
            return true;
    return false;
}

br_status br_precompiled_add(br_bytes bytes, const br_digest *checksum) {
    size_t target = strnlen(bytes.data, bytes.size) + 1;
    if (target >= bytes.size || is_known(bytes, checksum))
        return BR_OK;
    size_t first_entry = target + strnlen(bytes.data + target, bytes.size - target) + 1;
    if (first_entry > bytes.size)
        return BR_OK;
    pack *made = malloc(sizeof *made + bytes.size);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = (pack){packs, *checksum, UNCHECKED, made->bytes + target, first_entry, bytes.size};
    memcpy(made->bytes, bytes.data, bytes.size);
    while (!atomic_compare_exchange_weak(&packs, &made->next, made))
        continue;
    pack_count++;
    return BR_OK;
}

int br_precompiled_packs(void) {
    return pack_count;
}

static long architecture_of(const char *target) {
    return strncmp(target, "sm_", 3) == 0 ? strtol(target + 3, NULL, 10) : 0;
}

/* A cubin also runs on the later minor versions of its architecture. */
static bool is_for(const pack *p, const char *target) {
    long own = architecture_of(p->target), wanted = architecture_of(target);
    return own ? own / 10 == wanted / 10 && own <= wanted : strcmp(p->target, target) == 0;
}

static bool serves(pack *p, const char *target) {
    if (!is_for(p, target))
        return false;
    if (p->condition == UNCHECKED) {
        br_digest found = br_sha256(p->bytes, p->size);
        p->condition = memcmp(&found, &p->checksum, sizeof found) != 0 ? DAMAGED
                       : strcmp(p->bytes, BR_VERSION) != 0             ? FOREIGN
                                                                       : USABLE;
    }
    return p->condition == USABLE;
}

int br_precompiled_packs_for(const char *target) {
    int count = 0;
    for (pack *p = packs; p; p = p->next)
        count += serves(p, target);
    return count;
}

static bool find_in(const pack *p, const br_digest *key, br_bytes *image) {
    for (size_t at = p->first_entry; p->size - at >= ENTRY_HEAD;) {
        const char *entry = p->bytes + at;
        uint64_t size = br_little_endian_at(entry + sizeof *key, SIZE_BYTES);
        if (size > p->size - at - ENTRY_HEAD)
            return false;
        *image = (br_bytes){entry + ENTRY_HEAD, size};
        if (memcmp(entry, key, sizeof *key) == 0)
            return true;
        at += ENTRY_HEAD + size;
    }
    return false;
}

/* Why code that was meant for the device is ignored, or NULL. A CPU has tried all its targets. */
static const char *ignored_code(const br_device *device, br_arena *arena) {
    bool is_gpu = device->target.kind == BR_TARGET_GPU;
    for (const pack *p = packs; p; p = p->next) {
        if (is_gpu ? !is_for(p, device->target_name) : architecture_of(p->target) != 0)
            continue;
        if (p->condition == DAMAGED)
            return br_format(arena, "a module's code for %s is damaged", p->target);
        if (p->condition == FOREIGN)
            return br_format(arena, "a module's code for %s is from Brook %.32s, and this is %s",
                             p->target, p->bytes, BR_VERSION);
    }
    return NULL;
}

br_status br_precompiled_find(const br_device *device, br_arena *arena, br_generated generated,
                              br_bytes *image) {
    const char *target = device->target_name;
    br_digest key = br_precompiled_key(arena, generated);
    for (pack *p = packs; p; p = p->next)
        if (serves(p, target) && find_in(p, &key, image)) {
            /* A driver may want it aligned. */
            image->data = br_arena_string(arena, image->data, image->size);
            return BR_OK;
        }
    const char *ignored = ignored_code(device, arena);
    if (ignored || br_precompiled_packs_for(target) == 0)
        return BR_FAIL(BR_ERROR_COMPILER,
                       "%s%s%s; or compile the kernels ahead, with '--target=%s'",
                       ignored ? ignored : "", ignored ? "; " : "", device->missing, target);
    return BR_FAIL(BR_ERROR_COMPILER,
                   "it is not among what was compiled ahead for %s, and Brook %s; or compile it "
                   "ahead, with '--target=%s' and the '--operations' and '--types' that it needs",
                   target, device->missing, target);
}

void br_precompiled_describe(const br_device *device, br_arena *arena, br_properties *properties) {
    br_add_text(arena, properties, "target", device->target_name);
    if (!*device->missing)
        return;
    const char *ignored = ignored_code(device, arena);
    br_add_text(arena, properties, "missing", device->missing);
    br_add_text(arena, properties, "runs",
                br_precompiled_packs_for(device->target_name) > 0
                    ? "the modules' kernels, unfused"
                    : br_format(arena, "only kernels that were compiled ahead for its target%s%s",
                                ignored ? "; " : "", ignored ? ignored : ""));
}
