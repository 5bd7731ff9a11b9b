/* subset.c: what CUDA C++ has and Brook does not, recognised so that the message can name it. */
#include "front/check.h"
#include "front/outline.h"

#include <string.h>

typedef struct feature {
    const char *names, *what, *hint;
} feature;

static const feature cpp_words[] = {
    {"template typename", "templates", "write a function for each type, or use a macro"},
    {"class public private protected virtual this friend", "classes",
     "use a struct, and functions that take a pointer to it"},
    {"operator", "operator overloads", "write a function with a name"},
    {"namespace", "namespaces", NULL},
    {"using", "'using' declarations", "write a typedef"},
    {"decltype", "deduced types", "write the type"},
    {"new delete", "allocations on the device", "allocate on the host, and pass a pointer"},
    {"try throw catch", "exceptions", NULL},
};

static const feature cuda_names[] = {
    {"tex1D* tex2D* tex3D* texCubemap* texture cudaTextureObject_t", "texture objects",
     "read the data through a pointer"},
    {"surf1D* surf2D* surf3D* surface cudaSurfaceObject_t", "surface objects",
     "write the data through a pointer"},
    {"half half2 __half* __float2half* __hadd* __hmul* __hfma* __nv_bfloat* nv_bfloat*",
     "half-precision types", "use float"},
    {"malloc calloc realloc alloca free cudaMalloc cudaFree", "allocations on the device",
     "allocate on the host, and pass a pointer"},
    {"assert __assert_fail", "assertions on the device",
     "build with -DNDEBUG to leave them out, or print a message with printf"},
    {"__trap __brkpt", "traps", "print a message with printf, or set a flag that the host reads"},
    {"cg cooperative_groups this_thread_block this_grid thread_block* tiled_partition",
     "cooperative groups", "use __syncthreads() and the __shfl_sync functions"},
    {"curand*", "cuRAND's functions", "write a small generator as a __device__ function"},
    {"clock clock64 __nanosleep", "clocks on the device", "time the kernel with events"},
    {"__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all",
     "warp functions without a mask",
     "add _sync to the name, and 0xffffffff as the first argument"},
    {"__match_any_sync __match_all_sync __reduce_*", "warp matches and reductions",
     "use __shfl_xor_sync and __ballot_sync"},
};

bool br_is_device_word(const br_token *token) {
    return token->length >= 10 && token->text[0] == '_' &&
           br_token_is_among(token, "__global__ __device__ __shared__ __constant__ __managed__");
}

ast_expr *br_reject_feature(br_parser *p, const br_token *at, const char *what, const char *hint) {
    ast_expr *bad = br_reject(p, at, "%s are outside the subset of CUDA that Brook supports", what);
    if (hint)
        BR_HINT(p, "%s", hint);
    return bad;
}

static bool reject_listed(br_parser *p, const br_token *at, const feature *features, size_t count) {
    for (size_t i = 0; i < count && at->kind == TOKEN_NAME; i++) {
        if (br_is_listed(br_spelling(p, at), features[i].names)) {
            br_reject_feature(p, at, features[i].what, features[i].hint);
            return true;
        }
    }
    return false;
}

bool br_reject_cuda_name(br_parser *p, const br_token *at) {
    return reject_listed(p, at, cuda_names, BR_COUNTOF(cuda_names));
}

static bool is_scope_operator(const br_token *token) {
    return br_token_is(token, ":") && token->text[1] == ':';
}

/* glibc's assert becomes `((void) sizeof (...), __extension__ ({ ... __assert_fail ... }))`. */
static bool sees_assertion(br_parser *p) {
    if (!br_sees(p, "(") || !br_token_is(br_peek(p, 1), "{"))
        return false;
    size_t end = br_skip_group(p, p->now.at, p->now.end);
    for (size_t i = p->now.at; i < end; i++)
        if (br_token_is(&p->tokens.items[i], "__assert_fail"))
            return br_reject_cuda_name(p, &p->tokens.items[i]);
    return false;
}

static bool report_cpp(br_parser *p, const br_token *at) {
    if (br_name_of(p, at)->is_refused && !br_find_local(p, br_name_of(p, at), false))
        return true;
    if (br_token_is_among(at, "asm __asm __asm__")) {
        br_reject_feature(p, at, "inline assembly statements", NULL);
        return true;
    }
    if (p->is_cuda &&
        (is_scope_operator(at) || (at->kind == TOKEN_NAME && is_scope_operator(&at[1])))) {
        if (!br_reject_cuda_name(p, at))
            br_reject_feature(p, at, "namespaces", "min, max and the math functions need none");
        return true;
    }
    return sees_assertion(p) ||
           (p->is_cuda && reject_listed(p, at, cpp_words, BR_COUNTOF(cpp_words)));
}

/* `std::sqrt` and `::min` are the functions that need no prefix. */
static void skip_library_prefix(br_parser *p) {
    size_t colons = br_sees(p, "std");
    if (!is_scope_operator(br_peek(p, colons)))
        return;
    const br_token *name = br_peek(p, colons + 2);
    if (name->kind == TOKEN_NAME &&
        (br_is_block_function(p, br_name_of(p, name)) || br_starts_type(p, name)))
        p->now.at += colons + 2;
}

bool br_reject_cpp(br_parser *p) {
    if (p->is_cuda)
        skip_library_prefix(p);
    const br_token *at = br_peek(p, 0);
    if (!p->now.is_block || at->kind == TOKEN_END || !report_cpp(p, at))
        return false;
    br_lose_track(p);
    return true;
}

/* Uses of what the declaration names would only repeat the error. */
static void refuse_name(br_parser *p, br_span span) {
    for (size_t i = span.first + 1; i < span.end; i++) {
        const br_token *token = &p->tokens.items[i];
        if (!br_token_is(token, "(") && !br_token_is(token, "{"))
            continue;
        if (br_word_of(p, &token[-1]) == WORD_PLAIN && !br_token_is(&token[-1], "operator"))
            br_name_of(p, &token[-1])->is_refused = true;
        if (br_word_of(p, &token[-1]) != WORD_ATTRIBUTE)
            return;
    }
}

static void report_hidden(br_parser *p, const br_token *first, const br_token *word) {
    for (const br_token *at = first; at->kind == TOKEN_NAME || br_token_is(at, "&"); at++)
        if (p->is_cuda && reject_listed(p, at, cpp_words, BR_COUNTOF(cpp_words)))
            return;
    if (word > first && br_token_is(&word[-1], "]"))
        br_reject_feature(p, word, "lambdas", "write a __global__ function");
    else if (br_token_is(first, "struct") || br_token_is(first, "typedef"))
        br_reject_feature(p, word, "member functions", "write a function that takes the struct");
    else if (br_word_of(p, first) == WORD_QUALIFIER && word - first <= 2)
        br_reject_feature(p, word, "member functions, namespaces and templates", NULL);
    else
        br_reject(p, word, "'%s' cannot be used in host code", br_spelling(p, word));
}

void br_reject_hidden_device_code(br_parser *p, br_span span) {
    for (size_t i = span.first; i < span.end; i++) {
        if (br_is_device_word(&p->tokens.items[i])) {
            report_hidden(p, &p->tokens.items[span.first], &p->tokens.items[i]);
            refuse_name(p, span);
            return;
        }
    }
}
