/* cuda.h: the parts of the walk that concern CUDA C: launches and dim3 in any file, and in a .cu
 * file the spellings of C++ that have a plain meaning in C. The old dialect has most of those. */
#ifndef BR_HOST_CUDA_H
#define BR_HOST_CUDA_H

#include "host/walk.h"

#define BR_SUBSET_HINT "Brook takes CUDA C: C with kernels, and a few spellings of C++"

/* Whether the token is the user's, in a file that used to be compiled as C++. System headers are
 * plain C. */
static inline bool is_cpp(const walker *w, size_t index) {
    return (w->is_cuda || w->is_brookgpu) && !token_at(w, index)->in_system_header;
}

static inline bool is_dim3(const c_type *type) {
    return type->kind == C_RECORD && type->record->is_dim3;
}

static inline bool holds_dim3(const c_type *type) {
    type = br_c_innermost(type);
    return type->kind == C_RECORD && (type->record->is_dim3 || type->record->holds_dim3);
}

/* cpp_subset.c */

/* Reports that `what`, which ends in "is" or "are", belongs to C++ and not to the subset. */
void br_cpp_outside(walker *w, size_t token, const char *what);

/* Reports an undeclared name that looks like a part of CUDA which Brook lacks. */
void br_cpp_undeclared(walker *w, size_t token);

/* Reports the first use of real C++ or of textures. Otherwise records the edits that leave no
 * namespace, linkage specification, alias or constexpr, and returns whether there are any. */
bool br_cpp_simplify(walker *w);

/* cuda_headers.c */

/* Fails with a message of its own if the file includes a header of a CUDA library. `status` and
 * `text` are what the preprocessor gave; otherwise that status is returned. */
br_status br_cuda_check_headers(br_arena *arena, const char *path, br_status status, br_bytes text);

/* The file's text with 1'000 as 1000, which C's preprocessor needs; NULL if it has no such number.
 */
const char *br_cuda_join_digits(br_arena *arena, const char *path);

/* Whether the file, or a header of the user's that went into `text`, mentions __CUDA_ARCH__. */
bool br_cuda_asks_which_side(br_arena *arena, const char *path, br_bytes text);

/* cpp_declaration.c */

/* Whether the `(` at the next token starts an initialiser, as in `dim3 b(16, 16)`. */
bool br_cpp_starts_initialiser(const walker *w, const c_specifiers *specifiers,
                               const c_declarator *declarator);

/* Reads the `&` at the next token. */
const c_type *br_cpp_reference(walker *w, const c_specifiers *specifiers, const c_type *type);

/* Reads the default argument after a parameter's `=`, and takes it out of the declaration. */
void br_cpp_default_argument(walker *w, c_field *parameter);

/* Gives a new symbol the linkage, name and default arguments that it has in C++. `earlier` is what
 * the name meant before. */
void br_cpp_declared(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                     c_symbol *symbol, c_symbol *earlier);

/* initialiser.c */

/* Reads what follows a variable's declarator, up to the comma or semicolon. Returns C code that
 * must follow the declaration, or "". */
const char *br_walk_initialiser(walker *w, const c_specifiers *specifiers,
                                const c_declarator *declarator, c_symbol *symbol);

/* Whether the symbol is a constant whose value, as text, means the same here. */
bool br_walk_can_spell(const walker *w, const c_symbol *symbol);

/* A list in braces. */
c_value br_walk_braces(walker *w);

/* dim3.c */

/* The initialiser that a variable has when it is given none, or NULL. */
const char *br_default_value(walker *w, const c_type *type);

/* Gives a list in braces the meaning that it has for this type in C++. */
void br_fit_list(walker *w, const c_value *list, const c_type *type);

/* Turns a number or a list into the struct that `target` is. */
void br_fit_value(walker *w, const c_value *value, const c_type *target);

/* Reads `(x, y, z)` as an expression of type dim3. */
c_value br_walk_dim3(walker *w);

/* cpp_expression.c */

/* Whether the type's name at `index` starts an expression, as in `float(i)`. */
bool br_cpp_is_conversion(const walker *w, size_t index);

/* Reads a cast, `new` or the like into `value`, if one is next. */
bool br_cpp_primary(walker *w, c_value *value);

/* cpp_calls.c */

void br_cpp_provide_functions(walker *w);

/* Makes a reference to the value. */
void br_cpp_bind(walker *w, const c_value *value, const c_type *reference);

/* Reads the arguments of a call, from the `(`. */
c_value br_cpp_call(walker *w, const c_value *function);

/* launch.c */

bool br_walk_starts_launch(const walker *w);
c_value br_walk_launch(walker *w, const c_value *kernel);

/* cuda_stubs.c */

/* These read the declaration at the next token. */
void br_cuda_kernel(walker *w, const br_kernel_decl *decl);
void br_cuda_variables(walker *w, const br_symbol_decl *decl);

/* Replaces the body of the kernel that is being read. */
void br_cuda_stub(walker *w, const c_symbol *symbol);

/* Adds the unit's device code, and what runs before main. */
void br_cuda_epilogue(const walker *w, const char *path, const char *source, bool fast_math,
                      br_text *out);

#endif
