/* formula.c: a user's expression over named operands. */
#include "array/map.h"
#include "base/text.h"

#include <string.h>

enum { MOST_OPERANDS = IR_MAX_PARAMS - 1 };

typedef struct reading {
    const br_formula_desc *desc;
    br_array *const *operands;
    size_t count;
    br_array *result;
} reading;

static const char separators[] = ", \t\n";
static const char name_characters[] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

static br_status read_names(br_arena *arena, const char *names, br_term *terms, size_t count) {
    size_t found = 0;
    for (const char *at = names; *(at += strspn(at, separators)); found++) {
        size_t length = strcspn(at, separators);
        char *name = br_arena_string(arena, at, length);
        if (strspn(name, name_characters) != length || (*name >= '0' && *name <= '9'))
            return BR_FAIL(BR_ERROR_ARGUMENT, "'%s' is not a name", name);
        if (found < count)
            terms[found].name = name;
        at += length;
    }
    if (found != count)
        return BR_FAIL(BR_ERROR_ARGUMENT, "there are %zu operands, but '%s' has %zu names", count,
                       names, found);
    return BR_OK;
}

/* The text must stay an expression, and neither part may start the preprocessor. */
static br_status check_text(const br_formula_desc *desc) {
    if (!desc->text || !desc->names)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the %s NULL", desc->text ? "names are" : "text is");
    const char *stray = strpbrk(desc->text, ";#");
    if (stray)
        return BR_FAIL(BR_ERROR_SOURCE, "a formula is one expression, but '%s' has a '%c'",
                       desc->text, *stray);
    if (desc->helpers && strchr(desc->helpers, '#'))
        return BR_FAIL(BR_ERROR_SOURCE, "the helpers have a '#', but can have no directives");
    return BR_OK;
}

static br_status evaluate(br_arena *arena, void *data) {
    reading *job = data;
    const br_formula_desc *desc = job->desc;
    br_term *terms = BR_NEW(arena, br_term, job->count);
    BR_TRY(read_names(arena, desc->names, terms, job->count));
    ir_type common = br_joint_type(job->operands, job->count), type = common;
    if (desc->type)
        BR_TRY(br_read_element(desc->type, &type));
    for (size_t i = 0; i < job->count; i++) {
        terms[i].array = job->operands[i];
        terms[i].type = job->operands[i]->is_weak ? common : IR_VOID;
    }
    job->result = br_array_map(&(br_map){
        terms, (int)job->count,
        .helpers =
            desc->helpers ? br_format(arena, "#line 1 \"helpers\"\n%s", desc->helpers) : NULL,
        .expression = br_format(arena, "#line 1 \"formula\"\n%s", desc->text), .type = type});
    return BR_OK;
}

static br_array *formula(const br_formula_desc *desc, br_array *const *operands, size_t count) {
    if (!desc || !operands)
        return BR_ARRAY_FAIL(BR_ERROR_ARGUMENT, "the %s NULL",
                             desc ? "operands are" : "descriptor is");
    if (count == 0 || count > MOST_OPERANDS)
        return BR_ARRAY_FAIL(BR_ERROR_LIMIT, "it takes 1 to %d operands, not %zu", MOST_OPERANDS,
                             count);
    for (size_t i = 0; i < count; i++)
        BR_ARRAY_TRY(br_array_check(operands[i]));
    BR_ARRAY_TRY(BR_CHECK_RESERVED(desc->reserved, "br_formula_desc"));
    BR_ARRAY_TRY(check_text(desc));
    reading job = {desc, operands, count};
    BR_ARRAY_TRY(br_with_arena(evaluate, &job));
    return job.result;
}

br_array *br_array_formula(const char *text, const char *names, br_array *const *operands,
                           size_t count) {
    return BR_OPERATION(formula(&(br_formula_desc){text, names}, operands, count));
}

br_array *br_array_formula_with(const br_formula_desc *desc, br_array *const *operands,
                                size_t count) {
    return BR_OPERATION(formula(desc, operands, count));
}
