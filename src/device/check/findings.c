#include "device/check/findings.h"

#include "base/error.h"

bool br_same_fault(const br_fault_key *a, const br_fault_key *b) {
    return a->kind == b->kind &&
           ((br_same_line(a->line, b->line) && br_same_line(a->other, b->other)) ||
            (br_same_line(a->line, b->other) && br_same_line(a->other, b->line)));
}

const char *br_findings_recall(const br_findings *findings, const br_fault_key *key) {
    for (size_t i = 0; i < findings->faults.count; i++)
        if (br_same_fault(&findings->faults.items[i].key, key))
            return findings->faults.items[i].report;
    return NULL;
}

typedef struct addition {
    br_findings *findings;
    br_known_fault fault;
} addition;

static br_status remember_fault(br_arena *arena, void *data) {
    addition *added = data;
    br_known_fault *fault = &added->fault;
    fault->key.line = br_copy_location(arena, fault->key.line);
    fault->key.other = br_copy_location(arena, fault->key.other);
    fault->report = br_arena_string(arena, fault->report, strlen(fault->report));
    BR_PUSH(arena, &added->findings->faults, *fault);
    return BR_OK;
}

br_status br_findings_add(br_findings *findings, br_known_fault fault) {
    return br_arena_run(&findings->arena, remember_fault, &(addition){findings, fault});
}

void br_findings_print(br_findings *findings, FILE *out) {
    if (br_profile_print(&findings->profile, out) != BR_OK)
        fprintf(out, "brook: cannot print the profile: %s\n", br_error_message());
    br_profile_release(&findings->profile);
}

void br_findings_release(br_findings *findings) {
    br_arena_release(&findings->arena);
    br_arena_release(&findings->warned.arena);
    br_profile_release(&findings->profile);
}
