#include "device/trace.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "device/trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Further than a driver lets the host run ahead. */
enum { MOST_PENDING = 4096 };

/* A device's queues appear as threads, with numbers that Linux gives to none. */
enum { FIRST_TRACK = 1 << 22, MOST_TRACKS = 64 };

/* The host's time stands in until the mark is read, and if it cannot be. */
typedef struct moment {
    int64_t time;
    br_mark mark;
} moment;

typedef struct step {
    moment start, end;
} step;

struct br_span {
    br_span *next;
    const char *category;
    char *details; /* NULL for a span that is not to be written */
    void *queue;
    int thread; /* whose time it is; 0 for the device's */
    step *steps;
    int step_count;
    char name[];
};

typedef struct track {
    void *queue;
    int thread;
} track;

typedef struct br_trace {
    int file; /* -1 after a failure */
    br_span *launch;
    bool is_in_step;
    br_span *first, *last; /* those that are not yet written */
    int pending;
    bool is_exiting;
    track tracks[MOST_TRACKS];
    int track_count;
} br_trace;

/* Writing */

static void add_time(br_text *text, const char *key, int64_t nanoseconds) {
    nanoseconds = br_max(nanoseconds, 0);
    br_text_printf(text, "\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000,
                   (int)(nanoseconds % 1000));
}

static void add_name(br_text *text, const char *kind, int thread, const char *name) {
    br_text_printf(
        text, ",\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":", kind,
        getpid(), thread);
    br_text_json_literal(text, name);
    br_text_add(text, "}}");
}

/* Past the most tracks, further queues share the last. */
static int track_of(br_device *device, br_text *text, void *queue) {
    static atomic_int next_thread = FIRST_TRACK;
    br_trace *trace = device->trace;
    for (int i = 0; i < trace->track_count; i++)
        if (trace->tracks[i].queue == queue || i == MOST_TRACKS - 1)
            return trace->tracks[i].thread;
    int number = trace->track_count++, thread = next_thread++;
    trace->tracks[number] = (track){queue, thread};
    if (number == 0)
        add_name(text, "process_name", getpid(), program_invocation_short_name);
    add_name(text, "thread_name", thread,
             queue ? br_format(text->arena, "%s stream %d", device->name, number) : device->name);
    return thread;
}

static void give_up(const br_device *device) {
    fprintf(stderr, "brook: warning: the trace '%s' ends here: %s\n", device->settings->trace,
            strerror(errno));
    if (device->trace->file >= 0)
        close(device->trace->file);
    device->trace->file = -1;
}

static br_status write_first(br_arena *arena, void *data) {
    br_device *device = data;
    const br_span *span = device->trace->first;
    const step *steps = span->steps;
    int64_t busy = 0;
    for (int i = 0; i < span->step_count; i++)
        busy += br_max(steps[i].end.time - steps[i].start.time, 0);
    br_text text = {.arena = arena};
    int thread = span->thread ? span->thread : track_of(device, &text, span->queue);
    br_text_printf(&text, ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":", span->category);
    br_text_json_literal(&text, span->name);
    br_text_printf(&text, ",\"pid\":%d,\"tid\":%d,", getpid(), thread);
    add_time(&text, "ts", steps->start.time);
    br_text_add(&text, ",");
    add_time(&text, "dur", steps[span->step_count - 1].end.time - steps->start.time);
    br_text_printf(&text, ",\"args\":{\"device\":\"%s\",%s", device->name, span->details);
    add_time(&text, "busy", busy);
    br_text_add(&text, "}}");
    if (!br_trace_file_add(device->trace->file, text.data, text.length))
        give_up(device);
    return BR_OK;
}

/* Spans */

static void drop_first(br_trace *trace) {
    br_span *span = trace->first;
    trace->first = span->next;
    trace->pending--;
    free(span->details);
    free(span->steps);
    free(span);
}

static bool settle(br_device *device, moment *when, bool waits) {
    if (when->mark.number && !device->driver->read_mark(device, when->mark, waits, &when->time))
        return false;
    when->mark.number = 0;
    return true;
}

static void write_finished(br_device *device, int most_left) {
    br_trace *trace = device->trace;
    while (trace->first) {
        br_span *span = trace->first;
        bool waits = trace->pending > most_left;
        for (int i = 0; i < span->step_count; i++)
            if (!settle(device, &span->steps[i].start, waits) ||
                !settle(device, &span->steps[i].end, waits))
                return;
        if (trace->file >= 0 && span->details && span->step_count > 0)
            br_with_arena(write_first, device);
        drop_first(trace);
    }
}

static br_span *create_span(const br_device *device, const char *category, const char *name) {
    if (!device->trace || device->trace->file < 0)
        return NULL;
    size_t size = strlen(name) + 1;
    br_span *span = calloc(1, sizeof *span + size);
    if (span) {
        span->category = category;
        memcpy(span->name, name, size);
    }
    return span;
}

static void finish(br_device *device, br_span *span, const char *details) {
    br_trace *trace = device->trace;
    span->details = details ? strdup(details) : NULL;
    *(trace->first ? &trace->last->next : &trace->first) = span;
    trace->last = span;
    trace->pending++;
    write_finished(device, trace->is_exiting ? 0 : MOST_PENDING);
}

static moment now(br_device *device, const br_span *span) {
    bool is_marked = !span->thread && device->driver->mark;
    br_mark mark = is_marked ? device->driver->mark(device, span->queue) : (br_mark){0};
    return (moment){br_clock_nanoseconds(), mark};
}

static bool begin_step(br_device *device, br_span *span) {
    step *steps = realloc(span->steps, (size_t)(span->step_count + 1) * sizeof *steps);
    if (!steps)
        return false;
    span->steps = steps;
    steps[span->step_count++] = (step){.start = now(device, span)};
    return true;
}

static void end_step(br_device *device, br_span *span) {
    if (span->step_count > 0)
        span->steps[span->step_count - 1].end = now(device, span);
}

void br_trace_begin_launch(br_device *device, const char *name, void *queue) {
    br_span *span = create_span(device, "launch", name);
    if (span) {
        span->queue = queue;
        device->trace->launch = span;
    }
}

void br_trace_begin_step(br_device *device) {
    br_trace *trace = device->trace;
    if (trace && trace->launch)
        trace->is_in_step = begin_step(device, trace->launch);
}

br_status br_trace_end_step(br_device *device, br_status status) {
    br_trace *trace = device->trace;
    if (trace && trace->is_in_step) {
        end_step(device, trace->launch);
        trace->is_in_step = false;
    }
    return status;
}

void br_trace_end_launch(br_device *device, const char *details) {
    if (device->trace && device->trace->launch) {
        finish(device, device->trace->launch, details);
        device->trace->launch = NULL;
    }
}

br_span *br_trace_begin_transfer(br_device *device, br_direction direction, bool holds_host,
                                 void *queue) {
    static const char *const names[] = {[BR_TO_DEVICE] = "to the device",
                                        [BR_TO_HOST] = "to the host",
                                        [BR_WITHIN_DEVICE] = "within the device"};
    br_span *span = create_span(device, "transfer", names[direction]);
    if (span) {
        span->queue = queue;
        span->thread = holds_host ? gettid() : 0;
        begin_step(device, span);
    }
    return span;
}

void br_trace_end_transfer(br_device *device, br_span *span, int64_t bytes) {
    if (!span)
        return;
    char details[40];
    end_step(device, span);
    snprintf(details, sizeof details, "\"bytes\":%" PRId64 ",", bytes);
    finish(device, span, details);
}

static void add_host_span(br_device *device, const char *category, const char *name, int64_t start,
                          const char *details) {
    br_span *span = create_span(device, category, name);
    if (!span)
        return;
    span->thread = gettid();
    if (begin_step(device, span))
        span->steps->start.time = start;
    end_step(device, span);
    finish(device, span, details);
}

void br_trace_note(br_device *device, const char *category, const char *name, int64_t start) {
    add_host_span(device, category, name, start, "");
}

void br_trace_compile(br_device *device, const char *name, int64_t start, bool was_cached) {
    br_trace *trace = device->trace;
    if (!trace)
        return;
    add_host_span(device, "compile", trace->launch ? trace->launch->name : name, start,
                  was_cached ? "\"cache\":\"hit\"," : "\"cache\":\"miss\",");
    if (trace->launch && trace->is_in_step) { /* the step's time starts afresh */
        moment *began = &trace->launch->steps[trace->launch->step_count - 1].start;
        settle(device, began, true);
        *began = now(device, trace->launch);
    }
}

/* The trace */

br_status br_trace_open(br_device *device) {
    int file;
    if (!device->settings->trace)
        return BR_OK;
    BR_TRY(br_trace_file_open(device->settings->trace, &file));
    if (!(device->trace = calloc(1, sizeof(br_trace)))) {
        close(file);
        return BR_FAIL_MEMORY();
    }
    device->trace->file = file;
    return BR_OK;
}

void br_trace_flush(br_device *device, bool is_exiting) {
    if (device->trace) {
        device->trace->is_exiting |= is_exiting;
        write_finished(device, 0);
    }
}

void br_trace_close(br_device *device) {
    br_trace_flush(device, false);
    if (device->trace && device->trace->file >= 0)
        close(device->trace->file);
    free(device->trace);
    device->trace = NULL;
}

void br_trace_forked(br_device *device) {
    br_trace *trace = device->trace;
    if (!trace)
        return;
    while (trace->first) /* the parent writes them */
        drop_first(trace);
    trace->track_count = 0;
    if (trace->file >= 0 && (trace->file = br_trace_file_reopen(trace->file)) < 0)
        give_up(device);
}
