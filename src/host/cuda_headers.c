/* cuda_headers.c: what must be read from a .cu file and its headers as they were saved, since the
 * preprocessor leaves no trace of it. */
#include "host/cuda.h"

#include "base/error.h"
#include "front/scan.h"

#include <string.h>
#include <unistd.h>

enum { MOST_FILES_SEARCHED = 256 };

static const struct {
    const char *start, *what;
} libraries[] = {
    {"thrust/", "Thrust, a library of C++ templates,"},
    {"cub/", "CUB, a library of C++ templates,"},
    {"cuda/", "libcu++, a library of C++ templates,"},
    {"cooperative_groups", "cooperative groups, a library of C++ classes,"},
    {"cublas", "the CUDA library cuBLAS"},
    {"cufft", "the CUDA library cuFFT"},
    {"curand", "the CUDA library cuRAND"},
    {"cusparse", "the CUDA library cuSPARSE"},
    {"cusolver", "the CUDA library cuSOLVER"},
    {"cudnn", "the CUDA library cuDNN"},
    {"nccl.h", "the CUDA library NCCL"},
    {"nvrtc.h", "the CUDA library NVRTC"},
    {"nvToolsExt", "the CUDA library NVTX"},
    {"nvtx3/", "the CUDA library NVTX"},
    {"npp.h", "the CUDA library NPP"},
    {"cuComplex.h", "CUDA's library of complex numbers"},
    {"cuda_fp", "CUDA's library of narrow floating types"},
    {"cuda_bf16", "CUDA's library of narrow floating types"},
    {"mma.h", "CUDA's library for tensor cores"},
    {"cuda_gl_interop.h", "CUDA's link to OpenGL"},
    {"cuda_texture_types.h", "CUDA's library of texture objects"},
    {"helper_cuda.h", "the C++ library of NVIDIA's samples"},
    {"helper_functions.h", "the C++ library of NVIDIA's samples"},
    {"helper_math.h", "the C++ library of NVIDIA's samples"},
    {"helper_timer.h", "the C++ library of NVIDIA's samples"},
    {"bits/stdc++.h", "the standard library of C++"},
};

const char *br_cuda_join_digits(br_arena *arena, const char *path) {
    const char *at = br_reread_source(arena, path).data, *end = at + strlen(at);
    br_text out = {.arena = arena};
    bool in_number = false, has_separator = false;
    while (at != end) {
        bool is_separator =
            in_number && *at == '\'' && at[1] && strchr("0123456789abcdefABCDEF", at[1]);
        at += is_separator;
        br_piece piece = br_scan(at, end);
        in_number = is_separator || (piece.kind == PIECE_TOKEN && piece.token == TOKEN_NUMBER);
        has_separator |= is_separator;
        br_text_append(&out, at, (size_t)(piece.end - at));
        at = piece.end;
    }
    return has_separator ? out.data : NULL;
}

/* The opening quote or bracket of an #include on this line, or NULL. */
static const char *included_name(const char *line) {
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    if (strncmp(line, "include", strlen("include")) != 0)
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '<' || *line == '"' ? line : NULL;
}

typedef struct search {
    br_arena *arena;
    const char *failure; /* the preprocessor's message, or NULL */
    const char *text;    /* its output otherwise */
    BR_LIST(const char *) files;
} search;

/* An #if may have left the line out. A toolkit's header may be there, though of no use. */
static const char *library_of(const search *s, const char *name) {
    for (size_t i = 0; i < BR_COUNTOF(libraries); i++)
        if (strncmp(name, libraries[i].start, strlen(libraries[i].start)) == 0 &&
            (s->failure ? strstr(s->failure, name)
                        : strstr(s->text, br_format(s->arena, "/%s\" 1 3", name))))
            return libraries[i].what;
    return NULL;
}

static br_status search_file(search *s, const char *path) {
    const char *line = br_reread_source(s->arena, path).data, *slash = strrchr(path, '/');
    for (int number = 1; *line; number++, line += strcspn(line, "\n"), line += *line != 0) {
        const char *open = included_name(line);
        if (!open)
            continue;
        const char *name = br_arena_string(s->arena, open + 1, strcspn(open + 1, "\">\n"));
        const char *beside =
            br_format(s->arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
        const char *library = library_of(s, name);
        int column = (int)(open - line);
        if (*open == '"' && access(beside, F_OK) == 0)
            BR_PUSH(s->arena, &s->files, beside);
        else if (library)
            return BR_FAIL(BR_ERROR_SOURCE,
                           "%s:%d:%d: error: <%s> is part of %s and is outside the subset that "
                           "Brook runs\n%.*s\n%*s^\nnote: " BR_SUBSET_HINT,
                           path, number, column + 1, name, library, (int)strcspn(line, "\n"), line,
                           column, "");
    }
    return BR_OK;
}

br_status br_cuda_check_headers(br_arena *arena, const char *path, br_status status,
                                br_bytes text) {
    if (status != BR_OK && status != BR_ERROR_SOURCE)
        return status;
    search s = {.arena = arena, .text = text.data};
    if (status != BR_OK)
        s.failure = br_format(arena, "%s", br_error_message());
    BR_PUSH(arena, &s.files, path);
    for (size_t i = 0; i < s.files.count && i < MOST_FILES_SEARCHED; i++)
        BR_TRY(search_file(&s, s.files.items[i]));
    return s.failure ? BR_FAIL(status, "%s", s.failure) : BR_OK;
}

static bool mentions_side(br_arena *arena, const char *path) {
    return strstr(br_reread_source(arena, path).data, "__CUDA_ARCH__") != NULL;
}

/* The marker at the start of a header ends in the flag 1, unless it is the system's. */
bool br_cuda_asks_which_side(br_arena *arena, const char *path, br_bytes text) {
    static const char start[] = "\n# 1 \"", end[] = "\" 1\n";
    for (const char *at = text.data; (at = strstr(at, start));) {
        br_text header = {.arena = arena};
        for (at += strlen(start); *at && *at != '"';)
            br_text_append(&header, &(char){(char)br_read_escape(&at)}, 1);
        if (strncmp(at, end, strlen(end)) == 0 && mentions_side(arena, br_text_string(&header)))
            return true;
    }
    return mentions_side(arena, path);
}
