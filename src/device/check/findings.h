/* findings.h: what a `check` device remembers from one launch to the next, and prints at the end.
 */
#ifndef BR_DEVICE_CHECK_FINDINGS_H
#define BR_DEVICE_CHECK_FINDINGS_H

#include "device/check/profile.h"
#include "device/check/warnings.h"

#include <stdio.h>

typedef enum br_fault_kind {
    BR_FAULT_ADDRESS, /* these three stop the launch */
    BR_FAULT_ALIGNMENT,
    BR_FAULT_DEADLOCK,
    BR_FAULT_UNWRITTEN,
    BR_FAULT_RACE,
    BR_FAULT_BARRIER,
    BR_FAULT_MASK,
    BR_FAULT_SHUFFLED
} br_fault_kind;

/* Faults with the same kind and lines are one fault. */
typedef struct br_fault_key {
    br_fault_kind kind;
    ir_location line, other;
} br_fault_key;

typedef struct br_known_fault {
    br_fault_key key;
    const char *report; /* of the launch that first had it */
} br_known_fault;

/* Starts as {0}. */
typedef struct br_findings {
    br_arena arena;
    br_warned_lines warned;
    BR_LIST(br_known_fault) faults;
    br_profile profile;
} br_findings;

bool br_same_fault(const br_fault_key *a, const br_fault_key *b);

/* The report that told of this fault, or NULL if none has. */
const char *br_findings_recall(const br_findings *findings, const br_fault_key *key);
br_status br_findings_add(br_findings *findings, br_known_fault fault);

/* Prints the profile, and forgets it. */
void br_findings_print(br_findings *findings, FILE *out);

void br_findings_release(br_findings *findings);

#endif
