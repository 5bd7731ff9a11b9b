#include "front/preprocess.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "front/scan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The preprocessor reads the cleaned text under this name. Given "-" it would look for quoted
 * includes in the working folder before the source's own. */
#define INPUT_NAME "/dev/fd/0"

static bool is_word(const char *at, br_piece piece, const char *word) {
    return br_token_is(&(br_token){.text = at, .length = (int)(piece.end - at)}, word);
}

static bool needs_preprocessor(br_bytes text) {
    const char *end = text.data + text.size;
    bool starts_line = true, in_directive = false;
    for (const char *at = text.data; at < end;) {
        br_piece piece = br_scan(at, end);
        if (piece.kind == PIECE_TOKEN) {
            bool is_harmless = piece.token == TOKEN_NUMBER || is_word(at, piece, "line") ||
                               is_word(at, piece, "pragma");
            if ((in_directive && !is_harmless) || is_word(at, piece, "_Pragma") ||
                is_word(at, piece, "__LINE__"))
                return true;
        }
        if (piece.kind != PIECE_BLANK) {
            in_directive = starts_line && *at == '#';
            starts_line = piece.kind == PIECE_NEWLINE;
        }
        at = piece.end;
    }
    return false;
}

/* Removes each backslash-newline, and lists where in the result they stood. */
typedef BR_LIST(size_t) offsets;

static br_bytes remove_splices(br_arena *arena, br_bytes text, offsets *splices) {
    char *joined = BR_NEW(arena, char, text.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        size_t after = i + 1 + (text.data[i] == '\\' ? strspn(text.data + i + 1, " \t") : 0);
        if (text.data[i] == '\\' && text.data[after] == '\n') {
            BR_PUSH(arena, splices, size);
            i = after;
        } else {
            joined[size++] = text.data[i];
        }
    }
    return (br_bytes){joined, size};
}

/* Joins continued lines. Each newline comes back between the next two tokens, or after the
 * directive that it continued, so lines keep their numbers. */
static br_bytes join_lines(br_arena *arena, br_bytes text) {
    offsets splices = {0};
    text = remove_splices(arena, text, &splices);
    br_text out = {.arena = arena};
    size_t restored = 0;
    bool in_directive = false;
    for (const char *at = text.data, *end = at + text.size; at < end && splices.count > 0;) {
        br_piece piece = br_scan(at, end);
        in_directive = *at == '#' || (in_directive && *at != '\n');
        for (;
             !in_directive && restored < splices.count && text.data + splices.items[restored] <= at;
             restored++)
            br_text_add(&out, "\n");
        br_text_append(&out, at, (size_t)(piece.end - at));
        at = piece.end;
    }
    return splices.count ? (br_bytes){br_text_string(&out), out.length} : text;
}

/* Adds the character that \U........ spells, and returns the length of that spelling, or 0. */
static size_t add_universal_character(br_text *out, const char *at) {
    size_t digits = at[1] == 'U' ? 8 : at[1] == 'u' ? 4 : 0;
    if (!digits || strspn(at + 2, "0123456789abcdefABCDEF") < digits)
        return 0;
    char number[9] = {0}, bytes[4];
    memcpy(number, at + 2, digits);
    uint32_t code = (uint32_t)strtoul(number, NULL, 16);
    if (code < 0xA0 || code > 0x10FFFF)
        return 0;
    br_text_append(out, bytes, (size_t)br_encode_utf8(code, bytes));
    return 2 + digits;
}

/* Outside comments and literals, turns typographic spaces into plain ones, and GCC's \U spelling
 * of a name's letters back into the letters. In line markers INPUT_NAME becomes `path`. */
static br_bytes make_plain(br_arena *arena, br_bytes text, const char *path) {
    br_text out = {.arena = arena};
    bool in_marker = false;
    const char *copied = text.data, *end = text.data + text.size;
    for (const char *at = text.data; at < end;) {
        br_piece piece = br_scan(at, end);
        bool is_space = piece.kind == PIECE_BLANK && (unsigned char)*at >= 0x80;
        in_marker = *at == '#' || (in_marker && *at != '\n');
        bool is_input = path && in_marker && is_word(at, piece, "\"" INPUT_NAME "\"");
        if (is_space || is_input || *at == '\\') {
            br_text_append(&out, copied, (size_t)(at - copied));
            copied = piece.end;
            if (is_space)
                br_text_add(&out, " ");
            else if (is_input)
                br_text_c_literal(&out, path, strlen(path));
            else
                copied = at + add_universal_character(&out, at);
        }
        at = copied > piece.end ? copied : piece.end;
    }
    if (copied == text.data)
        return text;
    br_text_append(&out, copied, (size_t)(end - copied));
    return (br_bytes){out.data, out.length};
}

static br_bytes with_marker(br_arena *arena, const char *directive, const char *path,
                            br_bytes text) {
    br_text out = {.arena = arena};
    br_text_printf(&out, "%s 1 ", directive);
    br_text_c_literal(&out, path, strlen(path));
    br_text_add(&out, "\n");
    br_text_append(&out, text.data, text.size);
    return (br_bytes){out.data, out.length};
}

static const char *folder_of(br_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    bool looks_special = strchr("-@=$", path[0]) != NULL; /* to the compiler's option parser */
    return br_format(arena, "%s%.*s", looks_special ? "./" : "", (int)br_max(slash - path, 1),
                     path);
}

static br_status report_failure(const br_command *command, const br_process_result *result) {
    int length = (int)result->errors.size;
    while (length > 0 && result->errors.data[length - 1] == '\n')
        length--;
    if (length > 0 && result->exit_status < 126)
        return BR_FAIL(BR_ERROR_SOURCE, "%.*s", length, result->errors.data);
    return BR_FAIL(BR_ERROR_COMPILER, "the preprocessor '%s' failed with status %d%s%.*s",
                   command->words.items[0], result->exit_status, length ? ":\n" : " and no output",
                   length, result->errors.data);
}

static br_status run_preprocessor(br_arena *arena, const br_source *source, const char *path,
                                  br_bytes *text) {
    br_command command;
    BR_TRY(br_compiler_command(arena, source->compiler, &command));
    br_command_add_words(&command, source->warnings ? "-E -iquote" : "-E -w -iquote");
    br_command_add(&command, folder_of(arena, path));
    for (const char *const *option = source->options; option && *option; option++)
        br_command_add(&command, *option);
    br_command_add_words(&command, "-x c");
    br_command_add(&command, access("/dev/fd/", X_OK) == 0 ? INPUT_NAME : "-");

    br_process_result result;
    BR_TRY(br_command_run(&command, with_marker(arena, "#line", path, *text), &result));
    if (result.exit_status != 0 || result.output.size == 0)
        return report_failure(&command, &result);
    if (result.output.size > 4 * (size_t)BR_MAX_SOURCE_BYTES)
        return BR_FAIL(BR_ERROR_LIMIT, "'%s' expands to more than the limit of %d bytes", path,
                       4 * BR_MAX_SOURCE_BYTES);
    if (source->warnings)
        *source->warnings = result.errors;
    *text = make_plain(arena, result.output, path);
    return BR_OK;
}

bool br_needs_preprocessor(br_arena *arena, const char *text) {
    br_bytes saved = br_normalize_source(arena, (br_bytes){text, strlen(text)});
    return needs_preprocessor(join_lines(arena, make_plain(arena, saved, NULL)));
}

br_status br_preprocess(br_arena *arena, const br_source *source, br_bytes *text) {
    const char *path = source->path ? source->path : "<source>";
    br_bytes saved = {source->text, source->text ? strlen(source->text) : 0};
    if (!source->text)
        BR_TRY(br_read_file(arena, path, BR_MAX_SOURCE_BYTES, &saved));
    if (saved.size > BR_MAX_SOURCE_BYTES)
        return BR_FAIL(BR_ERROR_LIMIT, "'%s' is larger than the limit of %d bytes", path,
                       BR_MAX_SOURCE_BYTES);
    *text = make_plain(arena, br_normalize_source(arena, saved), NULL);
    br_bytes joined = join_lines(arena, *text);
    if ((source->options && source->options[0]) || needs_preprocessor(joined))
        return run_preprocessor(arena, source, path, text);
    *text = with_marker(arena, "#", path, joined);
    return BR_OK;
}
