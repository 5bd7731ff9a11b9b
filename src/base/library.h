/* library.h: binding the functions of a shared library that is opened at run time. */
#ifndef BR_BASE_LIBRARY_H
#define BR_BASE_LIBRARY_H

#include "base/util.h"

#include <dlfcn.h>
#include <string.h>

typedef struct br_symbol {
    const char *name;
    void *pointer; /* the address of a function pointer */
} br_symbol;

/* Returns the name of the first symbol that is missing, or NULL. */
static inline const char *br_bind_symbols(void *library, const br_symbol *symbols, size_t count) {
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return symbols[i].name;
        memcpy(symbols[i].pointer, &function, sizeof function);
    }
    return NULL;
}

#endif
