/* nvcc_options.c: the options of nvcc that tutorials give, so that their command lines carry over.
 * One that would change what a program means is refused by name rather than passed over. */
#include "cli/cli.h"

#include "front/lex.h"

#include <string.h>
#include <unistd.h>

typedef struct row {
    const char *words;
    br_nvcc_use use;
    bool has_value;
    const char *reason;
} row;

static const char libraries[] = "CUDA's libraries are outside the subset that Brook runs";

/* The first row that matches counts. Spellings are without their one or two dashes. */
static const row rows[] = {
    {"fmad=false", BR_NVCC_REFUSED, false, "block kernels may always fuse a product with a sum"},
    {"use_fast_math", BR_NVCC_FAST_MATH, false, NULL},
    {"Xcompiler compiler-options", BR_NVCC_HOST_OPTIONS, true, NULL},
    {"arch gpu-architecture code gpu-code gencode generate-code Xptxas ptxas-options maxrregcount "
     "ccbin compiler-bindir cudart default-stream rdc relocatable-device-code fmad ftz prec-div "
     "prec-sqrt Xcudafe diag-suppress",
     BR_NVCC_IGNORED, true, NULL},
    {"lineinfo generate-line-info G device-debug res-usage resource-usage expt-relaxed-constexpr "
     "extended-lambda expt-extended-lambda Wno-deprecated-gpu-targets allow-unsupported-compiler "
     "m64 lcudart lcudart_static lcuda lcudadevrt std=c++03 std=c++11 std=c++14 std=c++17 "
     "std=c++20",
     BR_NVCC_IGNORED, false, NULL},
    {"ptx cubin fatbin", BR_NVCC_REFUSED, false,
     "'brook emit --target=cuda' shows the kernels' code"},
    {"dc device-c dlink device-link", BR_NVCC_REFUSED, false,
     "device code is not linked across files; use '-c', with __device__ functions in headers"},
    {"lcublas lcufft lcurand lcusparse lcusolver lcudnn lnvrtc", BR_NVCC_REFUSED, false, libraries},
};

br_nvcc_option br_cli_nvcc_option(const char *word) {
    word += word[1] == '-' ? 2 : 1;
    for (size_t i = 0; i < BR_COUNTOF(rows); i++) {
        const row *r = &rows[i];
        size_t length = strcspn(word, r->has_value ? "=" : "");
        if (br_token_is_among(&(br_token){.text = word, .length = (int)length}, r->words))
            return (br_nvcc_option){.use = r->use,
                                    .value = word[length] ? word + length + 1 : NULL,
                                    .needs_value = r->has_value && !word[length],
                                    .reason = r->reason};
    }
    return (br_nvcc_option){.use = BR_NVCC_UNKNOWN};
}

bool br_cli_is_toolkit_folder(br_arena *arena, const char *folder) {
    return access(br_format(arena, "%s/crt/host_defines.h", folder), F_OK) == 0;
}
