/* brookgpu.h: what host code in the old dialect may do beyond the spellings of C++ in cuda.h.
 * Its compiler wrote C++ that began with the C library's headers, and checked little. */
#ifndef BR_HOST_BROOKGPU_H
#define BR_HOST_BROOKGPU_H

#include "host/walk.h"

/* Whether the token is the user's, in the old dialect. */
static inline bool is_old(const walker *w, size_t index) {
    return w->is_brookgpu && !token_at(w, index)->in_system_header;
}

/* Reports the first use of the namespace `brook`, and returns whether there is one. */
bool br_brookgpu_refuse_classes(walker *w);

/* Cuts each octal literal at its first 8 or 9. */
void br_brookgpu_cut_octals(walker *w);

/* Puts a prototype out of the way if it is a loose one for something that is declared already, as
 * in `extern void printf();`. Returns whether it did. */
bool br_brookgpu_drop_prototype(walker *w, const c_specifiers *specifiers,
                                const c_declarator *declarator);

/* Gives a new symbol another name in C if a system header has its own. `earlier` is what the name
 * meant before; `specifiers` may be NULL for an enumerator. */
void br_brookgpu_name_apart(walker *w, const c_specifiers *specifiers, size_t name,
                            c_symbol *symbol, const c_symbol *earlier);

/* At the end of a function, whose body starts at `brace`: makes the stream parameters that it may
 * swap own their streams, as the old counted handles did. */
void br_brookgpu_share_parameters(walker *w, size_t brace);

/* Turns `void main` into `int main`. */
void br_brookgpu_fix_main(walker *w, const c_specifiers *specifiers, c_declarator *declarator);

/* Brook+ passes the host's own array to a gather with sizes. If the kernel's argument `index` is
 * such, this copies it to a stream that lasts for the call. */
bool br_brookgpu_pass_constant_array(walker *w, const c_value *value, const br_kernel_decl *decl,
                                     size_t index);

#endif
