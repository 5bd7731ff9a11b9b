/* stored_module.h: loading what a module file holds. */
#ifndef BR_PLAN_STORED_MODULE_H
#define BR_PLAN_STORED_MODULE_H

#include "plan/module.h"
#include "plan/module_file.h"

br_status br_module_from_source(const br_module_source *source, br_module **module);

/* Gives the file's code to the process. With `module` NULL, that is all. */
br_status br_module_from_file(const char *name, br_bytes bytes, br_module **module);

#endif
