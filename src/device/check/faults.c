/* faults.c: a launch's faults, each described when it is first met and counted from then on. */
#include "base/error.h"
#include "device/check/run.h"

#include <inttypes.h>

enum { MAX_FAULTS = 20 };
enum { CUDA_ILLEGAL_ADDRESS = 700, CUDA_LAUNCH_TIMEOUT = 702, CUDA_MISALIGNED_ADDRESS = 716 };

static int cuda_error_for(br_fault_kind kind) {
    switch (kind) {
    case BR_FAULT_ADDRESS: return CUDA_ILLEGAL_ADDRESS;
    case BR_FAULT_ALIGNMENT: return CUDA_MISALIGNED_ADDRESS;
    case BR_FAULT_DEADLOCK: return CUDA_LAUNCH_TIMEOUT;
    default: return 0;
    }
}

static ir_location line_of(const br_execution *run, const br_step *step) {
    return step->location.file || !run->grid ? step->location : run->grid->kernel->location;
}

br_fault *br_count_fault(br_execution *run, br_fault_kind kind, const br_step *step,
                         const br_step *other) {
    br_fault_key key = {kind, line_of(run, step), line_of(run, other ? other : step)};
    for (size_t i = 0; i < run->faults.count; i++) {
        if (br_same_fault(&run->faults.items[i]->key, &key)) {
            run->faults.items[i]->count++;
            return NULL;
        }
    }
    run->is_stopped |= run->schedule || cuda_error_for(kind);
    if (run->faults.count >= MAX_FAULTS && !cuda_error_for(kind)) {
        run->has_more_faults = true;
        return NULL;
    }
    br_fault *fault = BR_NEW(run->arena, br_fault, 1);
    *fault = (br_fault){key, 1, {.arena = run->arena}};
    BR_PUSH(run->arena, &run->faults, fault);
    return fault;
}

/* Wording */

/* Schedules have no lines, so the instruction stands in. */
static void add_place(const br_execution *run, br_text *text, const br_step *step,
                      const char *severity) {
    ir_location line = line_of(run, step);
    if (line.file)
        br_text_printf(text, "%s:%d: %s: ", line.file, line.line, severity);
    else
        br_text_printf(text, "%s %%%d: %s: ", br_ir_ops[step->op].name, step->id, severity);
}

static void add_index(br_text *text, const uint32_t extents[3], uint32_t index) {
    uint32_t x = index % extents[0], rest = index / extents[0];
    if (extents[2] > 1)
        br_text_printf(text, "(%u,%u,%u)", x, rest % extents[1], rest / extents[1]);
    else if (extents[1] > 1)
        br_text_printf(text, "(%u,%u)", x, rest);
    else
        br_text_printf(text, "%u", x);
}

static void add_thread(const br_execution *run, br_text *text, br_who who) {
    br_text_add(text, "block ");
    add_index(text, run->dims.blocks, who.warp / (uint32_t)run->warps);
    br_text_add(text, ", thread ");
    add_index(text, run->dims.threads, who.warp % (uint32_t)run->warps * BR_WARP + who.lane);
}

static void end_title(const br_execution *run, br_text *text, br_who who) {
    br_text_printf(text, ", in kernel '%s', ", run->code->name);
    add_thread(run, text, who);
}

#define ADD_FORMATTED(text, format)                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        br_text_vprintf(text, format, args);                                                       \
        va_end(args);                                                                              \
    } while (0)

void br_fault_title(const br_execution *run, br_fault *fault, const br_step *step, br_who who,
                    const char *format, ...) {
    add_place(run, &fault->text, step, "error");
    ADD_FORMATTED(&fault->text, format);
    end_title(run, &fault->text, who);
}

void br_fault_detail(br_fault *fault, const char *format, ...) {
    br_text_add(&fault->text, "\n    ");
    ADD_FORMATTED(&fault->text, format);
}

void br_fault_note(const br_execution *run, br_fault *fault, const br_step *step, br_who who,
                   const char *format, ...) {
    br_text_add(&fault->text, "\n");
    add_place(run, &fault->text, step, "note");
    add_thread(run, &fault->text, who);
    br_text_add(&fault->text, " ");
    ADD_FORMATTED(&fault->text, format);
}

void br_warn(br_execution *run, const br_step *step, br_who who, const char *problem) {
    if (!run->findings || br_was_warned(&run->findings->warned, BR_TOPIC_VALUE, line_of(run, step)))
        return;
    br_text text = {.arena = run->arena};
    add_place(run, &text, step, "warning");
    br_text_add(&text, problem);
    end_title(run, &text, who);
    fprintf(stderr, "%s\n", br_text_string(&text));
    if (br_note_warning(&run->findings->warned, BR_TOPIC_VALUE, line_of(run, step)) != BR_OK) {
        run->status = BR_ERROR_MEMORY;
        run->is_stopped = true;
    }
}

/* Doubts: the source's index plus one in the low half, and the detail above it. */

void br_doubt(br_warp *warp, uint32_t lane, int reg, const br_step *source, int detail) {
    br_frame *frame = warp->frame;
    const br_execution *run = warp->block->run;
    if (!frame->has_doubts) {
        size_t count = (size_t)run->code->register_count * BR_WARP;
        frame->doubts = frame->doubts ? frame->doubts : BR_NEW(run->arena, uint64_t, count);
        memset(frame->doubts, 0, count * sizeof *frame->doubts);
        frame->has_doubts = true;
    }
    br_doubts(frame, reg)[lane] = (uint64_t)detail << 32 | (br_step_index(run, source) + 1);
}

const br_step *br_doubt_source(const br_execution *run, uint64_t doubt) {
    return &run->code->steps.items[(uint32_t)doubt - 1];
}

void br_report_doubt(br_warp *warp, uint32_t lane, uint64_t doubt, const br_step *use) {
    br_execution *run = warp->block->run;
    const br_step *source = br_doubt_source(run, doubt);
    int detail = (int)((doubt & ~BR_DOUBT_COMPUTED) >> 32);
    br_who who = {warp->id, lane};
    bool is_shuffled = source->op == IR_SHUFFLE;
    if (is_shuffled && detail >= BR_WARP) {
        br_warn(run, source, who, "shuffle reads a lane that has exited, and the value is used");
        return;
    }
    br_fault *fault =
        br_count_fault(run, is_shuffled ? BR_FAULT_SHUFFLED : BR_FAULT_UNWRITTEN, source, NULL);
    if (!fault)
        return;
    if (is_shuffled) {
        br_fault_title(run, fault, source, who, "shuffle reads a lane outside its mask");
        br_fault_detail(fault, "the value from lane %d is not defined", detail);
    } else {
        const br_object *object = &run->objects[detail];
        br_fault_title(run, fault, source, who, "read of unwritten %s memory",
                       br_memory_name(object->memory));
        br_fault_detail(fault, "it copies a member that has no value from %s",
                        br_describe_object(run, object));
    }
    br_fault_note(run, fault, use, who, "uses it here");
    if (is_shuffled)
        br_fault_detail(fault, "hint: let all 32 lanes take part, with a neutral value in those "
                               "that have no data");
}

/* The end of the launch */

/* A read that comes too early finds nothing written, but the race is what explains it. */
static bool follows_from_race(const br_execution *run, const br_fault *fault) {
    for (size_t i = 0; i < run->faults.count && fault->key.kind == BR_FAULT_UNWRITTEN; i++) {
        const br_fault_key *race = &run->faults.items[i]->key;
        if (race->kind == BR_FAULT_RACE &&
            br_same_line(race->line, fault->key.line) != br_same_line(race->other, fault->key.line))
            return true;
    }
    return false;
}

static void add_report(const br_execution *run, br_text *text, const br_fault *fault) {
    br_text_printf(text, "%s%s", text->length ? "\n" : "", br_text_string(&fault->text));
    ir_location site = run->grid ? run->grid->site : (ir_location){0};
    if (fault->count > 1)
        br_text_printf(text, "\n    %" PRId64 " times in the launch", fault->count);
    else if (site.file)
        br_text_add(text, "\n    in the launch");
    if (site.file)
        br_text_printf(text, " at %s:%d", site.file, site.line);
}

/* A launch that has only known faults fails with the very words that told of them, so that whoever
 * prints reports can leave it out. */
br_status br_conclude(br_execution *run, int *cuda_error) {
    if (run->status != BR_OK || run->faults.count == 0)
        return run->status;
    br_text text = {.arena = run->arena};
    BR_LIST(br_fault_key) news = {0};
    const char *known = NULL;
    for (size_t i = 0; i < run->faults.count; i++) {
        const br_fault *fault = run->faults.items[i];
        const char *report =
            run->is_stopped ? NULL : br_findings_recall(run->findings, &fault->key);
        *cuda_error = cuda_error_for(fault->key.kind); /* one that stops the launch is its last */
        if (report) {
            known = report;
        } else if (!follows_from_race(run, fault)) {
            add_report(run, &text, fault);
            BR_PUSH(run->arena, &news, fault->key);
        }
    }
    if (run->has_more_faults)
        br_text_printf(&text, "\nnote: this launch has more faults than the first %d", MAX_FAULTS);
    for (size_t i = 0; i < news.count && !run->is_stopped; i++)
        BR_TRY(br_findings_add(run->findings, (br_known_fault){news.items[i], text.data}));
    return BR_FAIL(BR_ERROR_DEVICE, "%s", news.count > 0 ? text.data : known);
}
