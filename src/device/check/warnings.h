/* warnings.h: a source line gets one warning on each topic, however often it runs. */
#ifndef BR_DEVICE_CHECK_WARNINGS_H
#define BR_DEVICE_CHECK_WARNINGS_H

#include "ir/ir.h"

typedef enum br_topic { BR_TOPIC_VALUE, BR_TOPIC_DROP, BR_TOPIC_OPERATOR } br_topic;

typedef struct br_warning {
    br_topic topic;
    ir_location location;
} br_warning;

/* The source lines that have had their warning. Starts as {0}; release the arena at the end. */
typedef struct br_warned_lines {
    br_arena arena;
    BR_LIST(br_warning) lines;
} br_warned_lines;

bool br_same_line(ir_location a, ir_location b);
ir_location br_copy_location(br_arena *arena, ir_location location);

bool br_was_warned(const br_warned_lines *warned, br_topic topic, ir_location location);
br_status br_note_warning(br_warned_lines *warned, br_topic topic, ir_location location);

#endif
