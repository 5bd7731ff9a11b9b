#include "device/check/findings.h"

#include "base/error.h"

#include <inttypes.h>

bool br_same_fault(const br_fault_key *a, const br_fault_key *b) {
    return a->kind == b->kind &&
           ((br_same_line(a->line, b->line) && br_same_line(a->other, b->other)) ||
            (br_same_line(a->line, b->other) && br_same_line(a->other, b->line)));
}

typedef struct addition {
    br_findings *findings;
    const br_fault_key *key;
} addition;

static br_status remember_fault(br_arena *arena, void *data) {
    const addition *added = data;
    br_fault_key key = {added->key->kind, br_copy_location(arena, added->key->line),
                        br_copy_location(arena, added->key->other)};
    BR_PUSH(arena, &added->findings->faults, (br_known_fault){.key = key});
    return BR_OK;
}

br_status br_findings_add(br_findings *findings, const br_fault_key *key, bool *is_new) {
    for (size_t i = 0; i < findings->faults.count; i++) {
        if (br_same_fault(&findings->faults.items[i].key, key)) {
            findings->faults.items[i].later_launches++;
            *is_new = false;
            return BR_OK;
        }
    }
    *is_new = true;
    return br_arena_run(&findings->arena, remember_fault, &(addition){findings, key});
}

void br_findings_print(br_findings *findings, FILE *out) {
    for (size_t i = 0; i < findings->faults.count; i++) {
        br_known_fault *fault = &findings->faults.items[i];
        if (fault->later_launches > 0 && fault->key.line.file)
            fprintf(out, "%s:%d: note: the error at this line came back in %" PRId64 " later %s\n",
                    fault->key.line.file, fault->key.line.line, fault->later_launches,
                    fault->later_launches == 1 ? "launch" : "launches");
        fault->later_launches = 0;
    }
    if (br_profile_print(&findings->profile, out) != BR_OK)
        fprintf(out, "brook: cannot print the profile: %s\n", br_error_message());
    br_profile_release(&findings->profile);
}

void br_findings_release(br_findings *findings) {
    br_arena_release(&findings->arena);
    br_arena_release(&findings->warned.arena);
    br_profile_release(&findings->profile);
}
