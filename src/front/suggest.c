/* suggest.c: what to say about a name that kernel code cannot use. */
#include "front/builtins.h"
#include "front/outline.h"

#include <string.h>

enum { LONGEST_COMPARED = 40, MOST_ERRORS_WITH_SEARCH = 50 };

/* Edits needed, where two exchanged letters count as one and a letter's case as none. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int64_t best = i + j;
            if (i > 0 && j > 0) {
                best = br_min(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = br_min(best, cost[i - 1][j - 1] + ((a[i - 1] | 0x20) != (b[j - 1] | 0x20)));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = br_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void br_consider(suggestion *s, const char *candidate) {
    int length = (int)strlen(s->word), other = (int)strlen(candidate);
    if (length > LONGEST_COMPARED || other > LONGEST_COMPARED || !strcmp(s->word, candidate))
        return;
    int distance = edit_distance(s->word, length, candidate, other);
    bool is_better = !s->best || distance < s->distance ||
                     (distance == s->distance && strcmp(candidate, s->best) < 0);
    if (distance <= br_max(length, other) / 3 && is_better) {
        s->best = candidate;
        s->distance = distance;
    }
}

bool br_suggest(br_parser *p, const suggestion *s) {
    if (s->best)
        BR_HINT(p, "did you mean '%s'?", s->best);
    return s->best != NULL;
}

static bool serves(br_parser *p, const br_name *name, name_use use) {
    const ast_symbol *local = br_find_local(p, name, false);
    if (local)
        return use == (local->kind == SYMBOL_TYPEDEF ? USE_TYPE : USE_VALUE);
    if (name->function)
        return use == USE_FUNCTION;
    const file_name *global = name->global;
    if (!global || global->at->in_system_header || global->kind < GLOBAL_TYPEDEF)
        return false;
    return use == (global->kind == GLOBAL_TYPEDEF ? USE_TYPE : USE_VALUE);
}

static bool suggest_name(br_parser *p, const char *word, name_use use) {
    if (!p->now.errors || br_error_count(p->now.errors) > MOST_ERRORS_WITH_SEARCH)
        return false;
    suggestion s = {.word = word};
    for (size_t i = 0; i < p->bucket_count; i++)
        for (const br_name *name = p->buckets[i]; name; name = name->next)
            if (serves(p, name, use))
                br_consider(&s, name->text);
    for (size_t i = 0; use == USE_FUNCTION && br_builtin_at(i); i++)
        if (br_builtin_at(i)->name[0] != '_')
            br_consider(&s, br_builtin_at(i)->name);
    for (const builtin *cuda = br_cuda_builtins;
         p->now.is_block && use == USE_FUNCTION && cuda->name; cuda++)
        br_consider(&s, cuda->name);
    static const char *const block_names[] = {"threadIdx", "blockIdx",  "blockDim", "gridDim",
                                              "warpSize",  "atomicAdd", "printf",   "__shared__"};
    for (size_t i = 0; p->now.is_block && i < BR_COUNTOF(block_names); i++)
        br_consider(&s, block_names[i]);
    for (ir_type scalar = IR_BOOL; use != USE_VALUE && scalar < IR_TYPE_COUNT; scalar++)
        for (int width = 1; width <= 4 && br_number_type(scalar, width)->name; width++)
            br_consider(&s, br_number_type(scalar, width)->name);
    static const char *const statements[] = {"return", "while",   "switch",   "break",
                                             "else",   "discard", "continue", "const"};
    for (size_t i = 0; i < BR_COUNTOF(statements); i++)
        br_consider(&s, statements[i]);
    return br_suggest(p, &s);
}

static const struct {
    const char *names, *hint;
} unsupported[] = {
    {"half half2 half3 half4", "use float"},
    {"threadIdx blockIdx blockDim gridDim",
     "a kernel runs once for each output element, and instance() is that element's position"},
    {"__shared__ __syncthreads", "a kernel with a GroupSize has 'shared' arrays and syncGroup()"},
    {"__sync* __shfl* atomic*",
     "the elements of a kernel are computed independently of each other"},
    {"printf puts fprintf __assert_fail", "write the value to an 'out' stream, and print that"},
    {"malloc calloc alloca free", "use a local array of constant size"},
    {"__builtin_tgmath __tg_*", "leave out <tgmath.h>: the builtins already take any type"},
    {"__builtin_offsetof", "pass the offset as a parameter"},
    {"rand random drand48", "use random_float(instance_index(), seed)"},
};

static const char *const other_names[][2] = {
    {"mix", "lerp"},
    {"fract", "frac"},
    {"mod", "fmod"},
    {"inversesqrt", "rsqrt"},
    {"mad", "fma"},
    {"PI", "M_PI"},
    {"vec2", "float2"},
    {"vec3", "float3"},
    {"vec4", "float4"},
    {"asfloat", "as_float"},
    {"asint", "as_int"},
    {"asuint", "as_uint"},
    {"make_float2", "float2"},
    {"make_float3", "float3"},
    {"make_float4", "float4"},
    {"get_global_id", "instance"},
};

static bool reject_host_name(br_parser *p, const br_token *at, const br_name *name, name_use use) {
    const file_name *global = name->global;
    if (!global || use == USE_TYPE || (global->at->in_system_header && use == USE_VALUE))
        return false;
    if (global->kind == GLOBAL_FUNCTION) {
        br_reject(p, at, "'%s' is a host function, which kernels cannot call", name->text);
        if (!global->at->in_system_header)
            BR_HINT(p, "put '%s' before its declaration on line %d to make it a helper",
                    p->now.is_block ? "__host__ __device__" : "kernel", global->at->line);
    } else if (global->kind == GLOBAL_VARIABLE) {
        br_reject(p, at, "'%s' is a host variable, which kernels cannot use", name->text);
        BR_HINT(p, "pass it as a parameter, or declare it 'const' with a value");
    }
    return global->kind < GLOBAL_TYPEDEF;
}

static void report_name(br_parser *p, const br_token *at, const br_name *name, name_use use) {
    bool is_users = name->global && !name->global->at->in_system_header;
    if (name->is_refused || (p->now.is_block && !is_users && br_reject_cuda_name(p, at)))
        return;
    for (size_t i = 0; i < BR_COUNTOF(unsupported) && !is_users && !p->now.is_block; i++) {
        if (br_is_listed(name->text, unsupported[i].names)) {
            br_reject(p, at, "'%s' is not supported in stream kernels", name->text);
            BR_HINT(p, "%s", unsupported[i].hint);
            return;
        }
    }
    if (reject_host_name(p, at, name, use))
        return;
    static const char *const kinds[] = {"name", "function", "type"};
    br_reject(p, at, "unknown %s '%s'", kinds[use], name->text);
    if (use == USE_TYPE && (name->global_tag || name->local_tag.symbol)) {
        BR_HINT(p, "write 'struct' or 'enum' before the tag, or declare a typedef");
        return;
    }
    for (size_t i = 0; i < BR_COUNTOF(other_names) && !p->is_cuda; i++)
        if (strcmp(name->text, other_names[i][0]) == 0 &&
            br_suggest(p, &(suggestion){.best = other_names[i][1]}))
            return;
    if (!suggest_name(p, name->text, use) && use == USE_VALUE && p->now.function)
        BR_HINT(p, "declare it before this line, or add it to the parameters of '%s'",
                p->now.function->name);
}

ast_expr *br_reject_name(br_parser *p, const br_token *at, name_use use) {
    br_name *name = br_name_of(p, at);
    if (!p->now.function || name->excused_in != p->now.function)
        report_name(p, at, name, use);
    name->excused_in = p->now.function;
    return br_bad_expr(p, at);
}
