#include "host/scope.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

static const struct {
    c_symbol_kind kind;
    const char *words;
} keywords[] = {
    {SYMBOL_STORAGE, "typedef extern static auto register _Thread_local __thread"},
    {SYMBOL_QUALIFIER, "const __const __const__ volatile __volatile __volatile__ restrict "
                       "__restrict __restrict__ inline __inline __inline__ _Noreturn _Atomic "
                       "_Nonnull _Nullable _Null_unspecified"},
    {SYMBOL_TYPE_WORD, "void char short int long float double signed __signed __signed__ unsigned "
                       "_Bool _Complex __complex__ __int128 __auto_type"},
    {SYMBOL_TAG_WORD, "struct union enum"},
    {SYMBOL_TYPEOF, "typeof __typeof __typeof__ typeof_unqual __typeof_unqual__"},
    {SYMBOL_ATTRIBUTE, "__attribute__ __attribute _Alignas"},
    /* Types that compilers have without a declaration, and that cannot be elements. */
    {SYMBOL_TYPEDEF, "__builtin_va_list __int128_t __uint128_t __float128 __float80 __fp16 __bf16 "
                     "_Float16 _Float32 _Float64 _Float128 _Float32x _Float64x"},
};

/* A scalar, unless it is a keyword, and its vectors. */
static void provide_types(c_scopes *scopes, const char *scalar) {
    for (int width = 1; width <= 4; width++) {
        const char *name = width == 1 ? scalar : br_format(scopes->arena, "%s%d", scalar, width);
        if (!br_scope_find(scopes, name, strlen(name), false, DEPTH_PROVIDED))
            br_scope_add(scopes, SYMBOL_TYPEDEF, name, strlen(name))->type =
                br_c_builtin(scopes->arena, name);
    }
}

/* The keywords of CUDA and C++, and what the host's C has in their place. */
static const struct {
    c_symbol_kind kind;
    bool needs_cuda;
    const char *word, *c_name;
} respelt[] = {
    {SYMBOL_QUALIFIER, false, "__host__", ""},
    {SYMBOL_QUALIFIER, false, "__device__", ""},
    {SYMBOL_QUALIFIER, false, "__forceinline__", "inline"},
    {SYMBOL_QUALIFIER, false, "__noinline__", ""},
    {SYMBOL_QUALIFIER, true, "__global__", ""},
    {SYMBOL_QUALIFIER, true, "__constant__", ""},
    {SYMBOL_QUALIFIER, true, "__managed__", ""},
    {SYMBOL_QUALIFIER, true, "__grid_constant__", ""},
    {SYMBOL_STORAGE, true, "thread_local", "_Thread_local"},
    {SYMBOL_TYPE_WORD, true, "auto", "__auto_type"},
    {SYMBOL_TYPEOF, true, "decltype", "__typeof__"},
    {SYMBOL_ATTRIBUTE, true, "__launch_bounds__", NULL},
    {SYMBOL_ATTRIBUTE, true, "__align__", NULL},
    {SYMBOL_ATTRIBUTE, true, "alignas", NULL},
};

void br_scope_provide(c_scopes *scopes, c_symbol_kind kind, const char *words) {
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        br_scope_add(scopes, kind, word, length);
        word += length;
    }
}

void br_scopes_init(c_scopes *scopes, br_arena *arena, size_t token_count, bool is_cuda) {
    *scopes = (c_scopes){.arena = arena, .bucket_count = token_count / 4 + 256};
    scopes->buckets = BR_NEW(arena, c_symbol *, scopes->bucket_count);
    for (size_t i = 0; i < BR_COUNTOF(keywords); i++)
        br_scope_provide(scopes, keywords[i].kind, keywords[i].words);
    for (size_t i = 0; i < BR_COUNTOF(respelt); i++) {
        if (respelt[i].needs_cuda && !is_cuda)
            continue;
        br_scope_provide(scopes, respelt[i].kind, respelt[i].word);
        scopes->latest->c_name = respelt[i].c_name;
    }
    if (is_cuda)
        return;
    for (size_t i = 0; i < C_SCALAR_COUNT; i++)
        provide_types(scopes, br_c_scalars[i].brook);
    for (size_t i = 0; i < C_FIXED_COUNT; i++)
        provide_types(scopes, br_c_fixed[i].brook);
}

static c_symbol **bucket_of(const c_scopes *scopes, const char *name, size_t length) {
    return &scopes->buckets[br_hash_bytes(0, name, length) % scopes->bucket_count];
}

void br_scope_enter(c_scopes *scopes) {
    scopes->depth++;
}

void br_scope_leave(c_scopes *scopes) {
    while (scopes->latest->depth == scopes->depth) {
        const c_symbol *symbol = scopes->latest;
        *bucket_of(scopes, symbol->name, symbol->length) = symbol->next_in_bucket;
        scopes->latest = symbol->declared_before;
    }
    scopes->depth--;
}

c_symbol *br_scope_add(c_scopes *scopes, c_symbol_kind kind, const char *name, size_t length) {
    c_symbol **bucket = bucket_of(scopes, name, length);
    c_symbol *symbol = BR_NEW(scopes->arena, c_symbol, 1);
    *symbol = (c_symbol){.name = name,
                         .length = length,
                         .kind = kind,
                         .depth = scopes->depth,
                         .type = &br_c_unknown,
                         .next_in_bucket = *bucket,
                         .declared_before = scopes->latest};
    return *bucket = scopes->latest = symbol;
}

c_symbol *br_scope_find(const c_scopes *scopes, const char *name, size_t length, bool is_tag,
                        int depth) {
    for (c_symbol *each = *bucket_of(scopes, name, length); each; each = each->next_in_bucket)
        if (each->length == length && memcmp(each->name, name, length) == 0 &&
            (each->kind == SYMBOL_TAG) == is_tag && each->depth <= depth)
            return each;
    return NULL;
}

c_symbol *br_scope_find_type(const c_scopes *scopes, const char *name) {
    const char *tag = strchr(name, ' ');
    const char *word = tag ? tag + 1 : name;
    return br_scope_find(scopes, word, strlen(word), tag != NULL, DEPTH_FILE);
}
