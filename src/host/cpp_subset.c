/* cpp_subset.c: the first look at a .cu file, before the front end or the walk.
 * Real C++ would confuse both, so its first use gets the only message. What merely decorates C,
 * such as `std::` and `extern "C"`, is taken out. */
#include "host/cuda.h"

#include <string.h>

typedef struct feature {
    const char *words, *what;
} feature;

static const feature keywords[] = {
    {"template typename", "templates are"},
    {"class public private protected virtual friend this explicit dynamic_cast typeid",
     "classes are"},
    {"namespace", "namespaces are"},
    {"try catch throw", "exceptions (try, catch, throw) are"},
    {"operator", "overloaded operators are"},
};

static const feature library[] = {
    {"cout cerr clog cin endl ostream istream ifstream ofstream fstream stringstream "
     "ostringstream istringstream setw setprecision",
     "iostream"},
    {"vector array map unordered_map set list deque queue pair tuple unique_ptr shared_ptr",
     "containers and templates"},
    {"string to_string stoi stof", "strings"},
    {"chrono", "chrono"},
    {"sort fill copy generate accumulate iota reverse max_element min_element numeric_limits "
     "mt19937 random_device default_random_engine",
     "algorithms and numerics"},
};

static const char texture_names[] =
    "cudaTextureObject_t cudaSurfaceObject_t cudaResourceDesc cudaTextureDesc cudaArray "
    "cudaArray_t cudaChannelFormatDesc cudaCreateChannelDesc cudaMallocArray cudaBindTexture "
    "cudaBindTexture2D cudaCreateTextureObject";

void br_cpp_outside(walker *w, size_t token, const char *what) {
    if (w->gave_up)
        return;
    WALK_ERROR(w, token, "%s C++, outside the subset that Brook runs", what);
    br_hint(w->diagnostics,
            w->is_cuda ? BR_SUBSET_HINT : "host code is C, with a few spellings of C++");
    w->gave_up = true;
}

void br_cpp_undeclared(walker *w, size_t token) {
    const char *name = text_at(w, token);
    const char *rest = name + (strncmp(name, "cuda", 4) == 0 ? 4
                               : strncmp(name, "cu", 2) == 0 ? 2
                                                             : 0);
    if (!w->is_cuda || !is_cpp(w, token) || rest == name || *rest < 'A' || *rest > 'Z')
        return;
    WALK_ERROR(w, token,
               "'%s' is not declared; if it is CUDA's, it is outside the subset that Brook runs",
               name);
    br_hint(w->diagnostics,
            "Brook's cuda_runtime.h has memory, streams, events, errors and devices");
    w->gave_up = true;
}

static const char *find_feature(const walker *w, size_t at, const feature *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_among(w, at, table[i].words))
            return table[i].what;
    return NULL;
}

static bool is_name(const walker *w, size_t at) {
    return token_at(w, at)->kind == TOKEN_NAME;
}

/* The number of tokens in a `::` here, or 0. */
static size_t scope_sign(const walker *w, size_t at) {
    return is_at(w, at, ":") && is_at(w, at + 1, ":") ? 2 : 0;
}

/* Whether the name also stands before `end`: anywhere, or in a system header. */
static bool occurs_before(const walker *w, size_t name, size_t end, bool in_system) {
    const char *text = text_at(w, name);
    for (size_t i = 0; i < end; i++)
        if (is_at(w, i, text) && (!in_system || token_at(w, i)->in_system_header))
            return true;
    return false;
}

static void refuse_library(walker *w, size_t first, size_t name) {
    const char *part = find_feature(w, name, library, BR_COUNTOF(library));
    br_cpp_outside(w, first,
                   br_format(w->arena, "'std::%s' (%s) is", text_at(w, name),
                             part ? part : "the standard library"));
}

/* After `using namespace std`, a name of the library whose first mention is no declaration. */
static bool is_library_use(const walker *w, size_t at) {
    bool follows_type = is_among(w, at - 1, "* & . ->") ||
                        (is_name(w, at - 1) && !is_among(w, at - 1, "const static else return"));
    return !follows_type && (is_name(w, at + 1) || is_among(w, at + 1, "< << >> ( & : .")) &&
           find_feature(w, at, library, BR_COUNTOF(library)) && !occurs_before(w, at, at, false);
}

static void check_members(walker *w, size_t open) {
    for (size_t i = open + 1; i < w->partner[open]; i = after(w, i)) {
        bool is_attribute = is_among(w, i,
                                     "__attribute__ __align__ alignas _Alignas decltype "
                                     "__typeof__ typeof sizeof _Static_assert");
        if (is_name(w, i) && !is_attribute && is_at(w, i + 1, "(") && !is_at(w, i + 2, "*"))
            br_cpp_outside(w, i, "member functions and constructors, which make classes, are");
        else if (is_at(w, i, "=") && !is_at(w, i - 1, "operator"))
            br_cpp_outside(w, i, "default values of members are");
        else if (is_at(w, i, "static"))
            br_cpp_outside(w, i, "static members are");
    }
}

static void check_tagged(walker *w, size_t keyword) {
    size_t at = keyword + 1;
    bool is_enum = is_at(w, keyword, "enum");
    if (is_enum && is_among(w, at, "class struct"))
        br_cpp_outside(w, keyword, "'enum class' is");
    while (is_among(w, at, "__attribute__ __align__ alignas"))
        at = after(w, at + 1);
    at += is_name(w, at);
    if (is_at(w, at, ":") && is_name(w, at + 1) && is_among(w, keyword - 1, "; { } typedef"))
        br_cpp_outside(w, at, is_enum ? "an enum's underlying type is" : "base classes are");
    else if (is_at(w, at, "{") && !is_enum)
        check_members(w, at);
}

static void check_for(walker *w, size_t open) {
    for (size_t i = open + 1; i < w->partner[open]; i = after(w, i))
        if (is_at(w, i, ";"))
            return;
    for (size_t i = open + 1; i < w->partner[open]; i = after(w, i))
        if (is_at(w, i, ":"))
            br_cpp_outside(w, i, "'for' over a range is");
}

static void check_texture(walker *w, size_t at) {
    bool is_template = is_at(w, at + 1, "<") &&
                       (is_among(w, at, "tex1D tex1Dfetch tex2D tex3D") ||
                        (is_among(w, at, "texture surface") && is_among(w, at - 1, "; }")));
    if (!is_template && !is_among(w, at, texture_names))
        return;
    WALK_ERROR(w, at, "texture and surface objects are outside the subset that Brook runs");
    br_hint(w->diagnostics, "pass a pointer to memory from cudaMalloc, and index it");
    w->gave_up = true;
}

static void check_token(walker *w, size_t at, bool uses_std) {
    const char *what = find_feature(w, at, keywords, BR_COUNTOF(keywords));
    if (what)
        br_cpp_outside(w, at, what);
    else if (is_among(w, at, "struct union enum"))
        check_tagged(w, at);
    else if (is_at(w, at, "for") && is_at(w, at + 1, "("))
        check_for(w, at + 1);
    else if (is_at(w, at, "[") && is_among(w, at - 1, "= ( , return") &&
             is_among(w, after(w, at), "( { __device__ __host__ mutable"))
        br_cpp_outside(w, at, "lambdas are");
    else if (uses_std && is_name(w, at) && is_library_use(w, at))
        refuse_library(w, at, at);
    else
        check_texture(w, at);
}

/* The functions below return the index after what they have dealt with. */

static size_t erase(walker *w, size_t first, size_t end) {
    br_edit_erase(&w->edits, (br_span){first, end});
    return end;
}

/* C's library is in `std` too, where a macro may already have replaced the name. */
static size_t qualified_name(walker *w, size_t at) {
    size_t name = at + 1 + scope_sign(w, at + 1);
    const br_token *token = token_at(w, name);
    if (!is_at(w, at, "std")) {
        br_cpp_outside(
            w, at,
            br_format(w->arena, "'%s::', a name from a namespace or a class, is", text_at(w, at)));
    } else if (is_name(w, name) && strncmp(token->text, "__", 2) != 0 &&
               !is_among(w, name, "min max swap") && !occurs_before(w, name, at, true)) {
        refuse_library(w, at, name);
    } else if (is_among(w, name, "min max") && is_at(w, name + 1, "<")) {
        br_cpp_outside(w, name + 1, "arguments of templates are");
    }
    return erase(w, at, name);
}

static size_t using_declaration(walker *w, size_t at, bool *uses_std) {
    size_t end = at;
    while (end < w->tokens->count && !is_at(w, end, ";"))
        end = after(w, end);
    size_t space = at + 1 + is_at(w, at + 1, "namespace");
    if (is_at(w, space, "std")) {
        *uses_std = true;
        return erase(w, at, end + 1);
    }
    if (!is_at(w, at + 2, "=")) {
        br_cpp_outside(w, at, "namespaces other than 'std' are");
        return end;
    }
    /* The name goes where a declarator's would: after the stars, and before any brackets. */
    size_t place = at + 3;
    while (place < end && !is_among(w, place, "[ )"))
        place = is_at(w, place, "(") && is_at(w, place + 1, "*") ? place + 1 : after(w, place);
    br_edit_before(&w->edits, place, br_format(w->arena, " %s", text_of(w, token_at(w, at + 1))));
    br_edit_replace(&w->edits, at, "typedef");
    return erase(w, at + 1, at + 3);
}

/* The `extern` of a single declaration stays, unless it is a kernel's. */
static size_t linkage(walker *w, size_t at) {
    if (!is_at(w, at + 2, "{"))
        return erase(w, is_among(w, at + 2, "__global__ __device__") ? at : at + 1, at + 2);
    erase(w, w->partner[at + 2], w->partner[at + 2] + 1);
    return erase(w, at, at + 3);
}

static size_t constant_expression(walker *w, size_t at) {
    if (is_at(w, at - 1, "if"))
        br_cpp_outside(w, at, "'if constexpr' is");
    size_t end = at + 1;
    bool is_const = false;
    for (; is_name(w, end) || is_at(w, end, "*"); end++)
        is_const |= is_at(w, end, "const");
    bool is_function = is_at(w, end, "(") && is_among(w, after(w, end), "{ noexcept");
    br_edit_replace(&w->edits, at, is_function ? "inline" : is_const ? "" : "const");
    return at + 1;
}

static size_t simplify(walker *w, size_t at, bool *uses_std) {
    size_t sign = scope_sign(w, at);
    if (is_name(w, at) && scope_sign(w, at + 1) && !is_among(w, at, "return else gnu volatile") &&
        !is_among(w, at - 1, "? case"))
        return qualified_name(w, at);
    if (is_at(w, at, "std") && scope_sign(w, at + 1))
        return qualified_name(w, at);
    if (sign && is_at(w, at + sign, "std"))
        return erase(w, at, at + sign);
    if (is_at(w, at, "using") && is_name(w, at + 1))
        return using_declaration(w, at, uses_std);
    if (is_at(w, at, "extern") && token_at(w, at + 1)->kind == TOKEN_STRING)
        return linkage(w, at);
    if (is_at(w, at, "constexpr"))
        return constant_expression(w, at);
    if (is_at(w, at, "noexcept"))
        return erase(w, at, is_at(w, at + 1, "(") ? after(w, at + 1) : at + 1);
    if (sign && is_name(w, at + sign) && !is_name(w, at - 1)) {
        /* `::name` passes over locals, so it can go only where none could hide the name. */
        bool is_provided = is_among(w, at + sign, "min max") && is_at(w, at + sign + 1, "(");
        if (!is_provided && !occurs_before(w, at + sign, at, true))
            br_cpp_outside(w, at, "'::' before a name of the program's own is");
        return erase(w, at, at + sign);
    }
    return at;
}

bool br_cpp_simplify(walker *w) {
    bool uses_std = false, has_edits = false;
    for (size_t at = 0; at < w->tokens->count && !w->gave_up;) {
        size_t end = is_cpp(w, at) ? simplify(w, at, &uses_std) : at;
        has_edits |= end > at;
        /* To the old dialect `class` and its kin are plain names. */
        if (end == at && is_cpp(w, at) && (w->is_cuda || uses_std))
            check_token(w, at, uses_std);
        at = end > at ? end : at + 1;
    }
    return has_edits && !w->gave_up;
}
