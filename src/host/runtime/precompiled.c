/* precompiled.c: takes in the code that `brook build --target` has put in a program. */
#include "plan/stored_module.h"

void br_host_precompiled(const char *bytes, unsigned long size);

/* It runs before main. If it fails, so does the first call that finds neither code nor compiler. */
void br_host_precompiled(const char *bytes, unsigned long size) {
    br_module_from_file("<program>", (br_bytes){bytes, size}, NULL);
}
