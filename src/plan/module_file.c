#include "plan/module_file.h"

#include "base/error.h"
#include "base/little_endian.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    SIGNATURE_BYTES = 8,
    LETTER_BYTES = 4, /* of the signature, before those that a copy in text mode would change */
    FORMAT_BYTES = 4,
    SIZE_BYTES = 8,
    FILE_HEAD = SIGNATURE_BYTES + FORMAT_BYTES + SIZE_BYTES,
    TAG_BYTES = 4,
    PART_HEAD = TAG_BYTES + SIZE_BYTES + sizeof(br_digest)
};

static const char signature[] = BR_MODULE_SIGNATURE, source_tag[] = "srce", code_tag[] = "code";

typedef struct part {
    const char *tag;
    br_digest checksum;
    br_bytes contents;
} part;

bool br_is_module_path(const char *path) {
    const char *dot = strrchr(path, '.');
    if (dot && strcasecmp(dot, BR_MODULE_EXTENSION) == 0)
        return true;
    struct stat status;
    char start[LETTER_BYTES] = "";
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_whole = read(fd, start, sizeof start) == sizeof start;
    close(fd);
    return is_whole && memcmp(start, signature, sizeof start) == 0;
}

/* Leaves `bytes` at the parts. */
static br_status read_head(const char *name, br_bytes *bytes) {
    size_t size = bytes->size;
    if (size == 0)
        return BR_FAIL(BR_ERROR_FILE, "'%s' is empty, and so not a Brook module", name);
    if (memcmp(bytes->data, signature, size < LETTER_BYTES ? size : LETTER_BYTES) != 0)
        return BR_FAIL(BR_ERROR_FILE,
                       "'%s' is not a Brook module; 'brook compile --module' writes those", name);
    if (size < FILE_HEAD)
        return BR_FAIL(BR_ERROR_FILE, "the module '%s' is cut short, at %zu bytes", name, size);
    if (memcmp(bytes->data, signature, SIGNATURE_BYTES) != 0)
        return BR_FAIL(BR_ERROR_FILE,
                       "the module '%s' is damaged, as by a copy that changes line ends; it is a "
                       "binary file",
                       name);
    uint64_t format = br_little_endian_at(bytes->data + SIGNATURE_BYTES, FORMAT_BYTES);
    if (format > FORMAT)
        return BR_FAIL(BR_ERROR_FILE,
                       "the module '%s' has format %" PRIu64 ", but Brook %s reads up to format "
                       "%d; use a newer Brook, or compile the module with this one",
                       name, format, BR_VERSION, FORMAT);
    uint64_t stated = br_little_endian_at(bytes->data + SIGNATURE_BYTES + FORMAT_BYTES, SIZE_BYTES);
    if (format == 0 || stated < FILE_HEAD)
        return BR_FAIL(BR_ERROR_FILE, "the module '%s' has a damaged header", name);
    if (stated > size)
        return BR_FAIL(BR_ERROR_FILE,
                       "the module '%s' is cut short: it has %zu of %" PRIu64 " bytes", name, size,
                       stated);
    *bytes = (br_bytes){bytes->data + FILE_HEAD, stated - FILE_HEAD};
    return BR_OK;
}

static bool take_part(br_bytes *rest, part *taken) {
    if (rest->size < PART_HEAD)
        return false;
    uint64_t size = br_little_endian_at(rest->data + TAG_BYTES, SIZE_BYTES);
    if (size > rest->size - PART_HEAD)
        return false;
    *taken = (part){.tag = rest->data, .contents = {rest->data + PART_HEAD, size}};
    memcpy(&taken->checksum, rest->data + TAG_BYTES + SIZE_BYTES, sizeof taken->checksum);
    *rest = (br_bytes){taken->contents.data + size, rest->size - PART_HEAD - size};
    return true;
}

/* Gives "" if there is none. */
static const char *take_string(br_bytes *rest) {
    const char *string = rest->data;
    size_t size = strnlen(string, rest->size) + 1;
    if (size > rest->size)
        return "";
    *rest = (br_bytes){string + size, rest->size - size};
    return string;
}

static bool take_source(br_bytes *rest, br_module_source *source) {
    part found;
    if (!take_part(rest, &found) || memcmp(found.tag, source_tag, TAG_BYTES) != 0)
        return false;
    br_digest actual = br_sha256(found.contents.data, found.contents.size);
    if (memcmp(&actual, &found.checksum, sizeof actual) != 0)
        return false;
    const char *dialect = take_string(&found.contents), *math = take_string(&found.contents);
    *source = (br_module_source){dialect, strcmp(math, "fast") == 0, take_string(&found.contents)};
    return found.contents.size == 0 && (source->fast_math || strcmp(math, "exact") == 0) &&
           (strcmp(dialect, "brook") == 0 || strcmp(dialect, "brookgpu") == 0 ||
            strcmp(dialect, "cuda") == 0);
}

br_status br_module_file_read(br_arena *arena, const char *name, br_bytes bytes,
                              br_module_file *file) {
    *file = (br_module_file){0};
    BR_TRY(read_head(name, &bytes));
    if (!take_source(&bytes, &file->source))
        return BR_FAIL(BR_ERROR_FILE,
                       "the source in the module '%s' is damaged; copy or compile it again", name);
    for (part next; take_part(&bytes, &next);)
        if (memcmp(next.tag, code_tag, TAG_BYTES) == 0)
            BR_PUSH(arena, &file->code, (br_module_code){next.contents, next.checksum});
    return BR_OK;
}

static void add_part(br_text *out, const char *tag, br_bytes contents) {
    br_digest checksum = br_sha256(contents.data, contents.size);
    br_text_add(out, tag);
    br_add_little_endian(out, contents.size, SIZE_BYTES);
    br_text_append(out, (const char *)&checksum, sizeof checksum);
    br_text_append(out, contents.data, contents.size);
}

br_bytes br_module_file_write(br_arena *arena, const br_module_source *source,
                              const br_bytes *packs, size_t pack_count) {
    const char *strings[] = {source->dialect, source->fast_math ? "fast" : "exact", source->text};
    br_text first = {.arena = arena}, out = {.arena = arena};
    for (size_t i = 0; i < BR_COUNTOF(strings); i++)
        br_text_append(&first, strings[i], strlen(strings[i]) + 1);
    size_t size = FILE_HEAD + PART_HEAD + first.length;
    for (size_t i = 0; i < pack_count; i++)
        size += PART_HEAD + packs[i].size;
    br_text_add(&out, signature);
    br_add_little_endian(&out, FORMAT, FORMAT_BYTES);
    br_add_little_endian(&out, size, SIZE_BYTES);
    add_part(&out, source_tag, (br_bytes){first.data, first.length});
    for (size_t i = 0; i < pack_count; i++)
        add_part(&out, code_tag, packs[i]);
    return (br_bytes){out.data, out.length};
}
