#include "device/check/warnings.h"

#include <string.h>

bool br_same_line(ir_location a, ir_location b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && !strcmp(a.file, b.file)));
}

ir_location br_copy_location(br_arena *arena, ir_location location) {
    if (location.file)
        location.file = br_arena_string(arena, location.file, strlen(location.file));
    return location;
}

bool br_was_warned(const br_warned_lines *warned, br_topic topic, ir_location location) {
    for (size_t i = 0; i < warned->lines.count; i++)
        if (warned->lines.items[i].topic == topic &&
            br_same_line(warned->lines.items[i].location, location))
            return true;
    return false;
}

typedef struct new_line {
    br_warned_lines *warned;
    br_warning warning;
} new_line;

static br_status remember_line(br_arena *arena, void *data) {
    new_line *line = data;
    line->warning.location = br_copy_location(arena, line->warning.location);
    BR_PUSH(arena, &line->warned->lines, line->warning);
    return BR_OK;
}

br_status br_note_warning(br_warned_lines *warned, br_topic topic, ir_location location) {
    return br_arena_run(&warned->arena, remember_line, &(new_line){warned, {topic, location}});
}
