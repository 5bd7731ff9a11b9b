#include "cli/events.h"

#include <stdlib.h>
#include <string.h>

enum { DELETE = 0x7F, FIRST_PRINTABLE_LATIN = 0xA0 };

/* `at` follows the backslash. A code stands for a byte, as br_text_json_literal writes them. */
static int unescape(char **at) {
    char digits[5] = "";
    if (**at != 'u' || strnlen(*at, 5) < 5)
        return (unsigned char)*(*at)++;
    memcpy(digits, *at + 1, 4);
    *at += 5;
    int code = (int)strtol(digits, NULL, 16);
    return code < FIRST_PRINTABLE_LATIN ? '?' : code;
}

/* Decodes in place the string whose opening quote is at `*at`, and moves past it. */
static const char *take_string(char **at) {
    char *start = (*at)++, *end = start;
    while (**at && **at != '"') {
        int c = (unsigned char)*(*at)++;
        if (c == '\\' && **at)
            c = unescape(at);
        *end++ = (char)(c < ' ' || c == DELETE ? '?' : c);
    }
    *at += **at == '"';
    *end = '\0';
    return start;
}

static void set_member(br_event *event, const char *key, const char *text, double number) {
    br_traced_call none,
        *call = event->calls.count ? &event->calls.items[event->calls.count - 1] : &none;
    const struct {
        const char *key, **text;
        double *number;
    } members[] = {{"cat", &event->category},
                   {"name", &event->name},
                   {"device", &event->device},
                   {"cache", &event->cache},
                   {"schedule", &event->schedule},
                   {"size", &event->size},
                   {"stop", &event->stop},
                   {"kernel", &call->kernel},
                   {"step", &call->step},
                   {"file", &call->file},
                   {"line", NULL, &call->line},
                   {"times", NULL, &call->times},
                   {"busy", NULL, &event->busy},
                   {"bytes", NULL, &event->bytes},
                   {"operations", NULL, &event->operations},
                   {"flops", NULL, &event->flops},
                   {"elements", NULL, &event->elements},
                   {"steps", NULL, &event->effort.steps[IR_SINGLE]},
                   {"divisions", NULL, &event->effort.divisions[IR_SINGLE]},
                   {"sines", NULL, &event->effort.sines[IR_SINGLE]},
                   {"double_steps", NULL, &event->effort.steps[IR_DOUBLE]},
                   {"double_divisions", NULL, &event->effort.divisions[IR_DOUBLE]},
                   {"double_sines", NULL, &event->effort.sines[IR_DOUBLE]}};
    for (size_t i = 0; i < BR_COUNTOF(members); i++) {
        if (strcmp(key, members[i].key) != 0)
            continue;
        if (members[i].text)
            *members[i].text = text;
        else
            *members[i].number = number;
    }
}

/* No key means two things, so the nesting does not matter. */
void br_read_event(br_arena *arena, char *line, br_event *event) {
    *event = (br_event){"", "", "", "", "", "", "", .calls = event->calls};
    event->calls.count = 0;
    for (char *at = line; (at = strchr(at, '"'));) {
        const char *key = take_string(&at);
        at += *at == ':';
        if (strcmp(key, "kernel") == 0)
            BR_PUSH(arena, &event->calls, (br_traced_call){0});
        event->is_guess |= strcmp(key, "guess") == 0 && *at == 't';
        double number = strtod(at, NULL);
        set_member(event, key, *at == '"' ? take_string(&at) : "", number);
    }
}
