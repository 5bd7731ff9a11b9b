/* options.c: sorts a command line into Brook's own options, files, and words for the C compiler. */
#include "cli/cli.h"

#include <string.h>

typedef enum stage { PREPROCESSOR, COMPILER, LINKER } stage;

typedef enum form {
    EXACT,
    PREFIX,
    VALUE /* a prefix, whose value may also be the next word */
} form;

typedef struct compiler_option {
    const char *spelling;
    form form;
    stage stage;
} compiler_option;

/* The first row that matches counts. */
static const compiler_option compiler_options[] = {
    {"-D", VALUE, PREPROCESSOR},
    {"-U", VALUE, PREPROCESSOR},
    {"-I", VALUE, PREPROCESSOR},
    {"-include", VALUE, PREPROCESSOR},
    {"-isystem", VALUE, PREPROCESSOR},
    {"-iquote", VALUE, PREPROCESSOR},
    {"-Wp,", PREFIX, PREPROCESSOR},
    {"-idirafter", VALUE, PREPROCESSOR},
    {"-L", VALUE, LINKER},
    {"-l", VALUE, LINKER},
    {"-Wl,", PREFIX, LINKER},
    {"-Xlinker", VALUE, LINKER},
    {"-static", PREFIX, LINKER},
    {"-shared", EXACT, LINKER},
    {"-rdynamic", EXACT, LINKER},
    {"-s", EXACT, LINKER},
    {"-pie", EXACT, LINKER},
    {"-no-pie", EXACT, LINKER},
    {"-fuse-ld=", PREFIX, LINKER},
    {"-O", PREFIX, COMPILER},
    {"-g", PREFIX, COMPILER},
    {"-W", PREFIX, COMPILER},
    {"-f", PREFIX, COMPILER},
    {"-m", PREFIX, COMPILER},
    {"-std=", PREFIX, COMPILER},
    {"-ansi", EXACT, COMPILER},
    {"-pedantic", PREFIX, COMPILER},
    {"-pthread", EXACT, COMPILER},
    {"-w", EXACT, COMPILER},
    {"-pipe", EXACT, COMPILER},
    {"-pg", EXACT, COMPILER},
    {"--coverage", EXACT, COMPILER},
    {"--param", VALUE, COMPILER},
};

typedef struct parser {
    br_arena *arena;
    char **next;
    br_invocation *invocation;
    unsigned takes;
} parser;

static bool starts_with(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static br_status take_value(parser *p, const char *option, const char **value) {
    if (!*p->next || !**p->next)
        return BR_MISUSE(p->invocation, "'%s' needs a value", option);
    *value = *p->next++;
    return BR_OK;
}

static void add_for_stage(parser *p, stage to, const char *word) {
    br_invocation *invocation = p->invocation;
    if (to == LINKER)
        BR_PUSH(p->arena, &invocation->link_items, (br_link_item){word, false});
    else if (to == COMPILER)
        BR_PUSH(p->arena, &invocation->compiler_options, word);
    else
        BR_PUSH(p->arena, &invocation->preprocessor_options, word);
}

static br_status compiler_word(parser *p, const char *word) {
    for (size_t i = 0; i < BR_COUNTOF(compiler_options); i++) {
        const compiler_option *option = &compiler_options[i];
        bool is_exact = strcmp(word, option->spelling) == 0;
        if (option->form == EXACT ? !is_exact : !starts_with(word, option->spelling))
            continue;
        bool is_for_source = option->stage == PREPROCESSOR || starts_with(word, "-std=");
        if (!(p->takes & (is_for_source ? TAKES_PREPROCESSOR : TAKES_COMPILER)))
            break;
        const char *value = NULL;
        if (option->form == VALUE && is_exact)
            BR_TRY(take_value(p, word, &value));
        if (starts_with(word, "-I") && br_cli_is_toolkit_folder(p->arena, value ? value : word + 2))
            return BR_OK;
        add_for_stage(p, option->stage, word);
        if (value)
            add_for_stage(p, option->stage, value);
        return BR_OK;
    }
    return BR_MISUSE(p->invocation, "'brook %s' has no option '%s'%s",
                     p->invocation->subcommand->name, word,
                     p->takes & TAKES_PROGRAM_ARGUMENTS ? "; the program's own go after '--'" : "");
}

static br_status host_options(parser *p, const char *list) {
    parser inner = *p;
    inner.next = (char *[]){NULL};
    for (const char *at = list + strspn(list, ", "); *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        BR_TRY(compiler_word(&inner, br_arena_string(p->arena, at, length)));
        at += length;
    }
    return BR_OK;
}

static br_status foreign_word(parser *p, const char *word) {
    br_nvcc_option option = br_cli_nvcc_option(word);
    if (option.use == BR_NVCC_UNKNOWN || !(p->takes & TAKES_PREPROCESSOR))
        return compiler_word(p, word);
    if (option.use == BR_NVCC_REFUSED)
        return BR_MISUSE(p->invocation, "nvcc's option '%s' is not supported: %s", word,
                         option.reason);
    if (option.needs_value)
        BR_TRY(take_value(p, word, &option.value));
    p->invocation->fast_math |= option.use == BR_NVCC_FAST_MATH;
    return option.use == BR_NVCC_HOST_OPTIONS ? host_options(p, option.value) : BR_OK;
}

static bool is_flag(const parser *p, const char *word, const char *spelling, unsigned needed) {
    return (p->takes & needed) && strcmp(word, spelling) == 0;
}

br_status br_cli_set_dialect(br_invocation *invocation, const char *name) {
    invocation->is_brookgpu = strcmp(name, "brookgpu") == 0;
    if (invocation->is_brookgpu || strcmp(name, "brook") == 0)
        return BR_OK;
    return BR_MISUSE(invocation, "unknown dialect '%s'; '--std=' takes brook or brookgpu", name);
}

/* nvcc has the same option, for C++. Compilers spell it with one dash, and so do their users. */
static bool names_dialect(const parser *p, const char *word) {
    return (p->takes & TAKES_PREPROCESSOR) &&
           (starts_with(word, "-std=brook") ||
            (starts_with(word, "--std=") && !starts_with(word, "--std=c++")));
}

/* Its place among the subcommand's own, or -1. */
static int own_index(const parser *p, const char *word) {
    const br_own_option *own = p->invocation->subcommand->own_options;
    for (int i = 0; i < BR_MOST_OWN_OPTIONS && own[i].spelling; i++) {
        const char *rest =
            starts_with(word, own[i].spelling) ? word + strlen(own[i].spelling) : "-";
        if (!*rest || (*rest == '=' && own[i].takes_value))
            return i;
    }
    return -1;
}

static br_status own_option(parser *p, int index, const char *word) {
    const br_own_option *own = &p->invocation->subcommand->own_options[index];
    const char **value = &p->invocation->own_values[index], *equals = strchr(word, '=');
    if (*value)
        return BR_MISUSE(p->invocation, "'%s' is given twice", own->spelling);
    if (own->takes_value && !equals)
        return take_value(p, word, value);
    *value = equals ? equals + 1 : word;
    return **value ? BR_OK : BR_MISUSE(p->invocation, "'%s' needs a value", own->spelling);
}

/* If the last one won, a program would be deployed without code for the others. */
static br_status take_target(parser *p, const char *word) {
    const char **target = &p->invocation->target, *equals = strchr(word, '=');
    if (*target)
        return BR_MISUSE(p->invocation, "'--target' is given twice");
    if (!equals)
        return take_value(p, word, target);
    *target = equals + 1;
    return BR_OK;
}

static br_status option(parser *p, const char *word) {
    br_invocation *invocation = p->invocation;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        invocation->wants_help = true;
    else if (own_index(p, word) >= 0)
        return own_option(p, own_index(p, word), word);
    else if (is_flag(p, word, "--fast-math", TAKES_FAST_MATH))
        invocation->fast_math = true;
    else if (is_flag(p, word, "--profile", TAKES_PROFILE))
        invocation->profile = true;
    else if (is_flag(p, word, "--mpi", TAKES_MPI))
        invocation->mpi = true;
    else if (names_dialect(p, word))
        return br_cli_set_dialect(invocation, strchr(word, '=') + 1);
    else if (is_flag(p, word, "--json", TAKES_JSON))
        invocation->json = true;
    else if (is_flag(p, word, "-c", TAKES_OBJECT))
        invocation->object_only = true;
    else if (is_flag(p, word, "-o", TAKES_OUTPUT))
        return take_value(p, word, &invocation->output);
    else if (is_flag(p, word, "--target", TAKES_TARGET) ||
             ((p->takes & TAKES_TARGET) && starts_with(word, "--target=")))
        return take_target(p, word);
    else if ((p->takes & TAKES_OUTPUT) && starts_with(word, "-o"))
        invocation->output = word + strlen("-o");
    else
        return foreign_word(p, word);
    return BR_OK;
}

br_status br_cli_parse(br_arena *arena, char **words, br_invocation *invocation) {
    parser p = {arena, words, invocation, invocation->subcommand->takes};
    while (*p.next) {
        const char *word = *p.next++;
        if (is_flag(&p, word, "--", TAKES_PROGRAM_ARGUMENTS))
            break;
        if (word[0] == '-') {
            BR_TRY(option(&p, word));
        } else {
            BR_PUSH(arena, &invocation->operands, word);
            BR_PUSH(arena, &invocation->link_items, (br_link_item){word, true});
        }
    }
    invocation->program_arguments = p.next;
    return BR_OK;
}
