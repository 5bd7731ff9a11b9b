/* package.h: what the commands of the MEX function __brook__ share.
 *
 * Octave code keeps a gpuArray's elements here, under a handle, and passes it back as {handle}. A
 * command may fail at any point: its arrays belong to a scope, and its memory comes from mxMalloc.
 */
#ifndef BROOK_OCTAVE_PACKAGE_H
#define BROOK_OCTAVE_PACKAGE_H

#include <brook/array.h>
#include <mex.h>

enum { MOST_DIMS = 32 };

/* A size as Octave gives it: the fastest dimension first. All extents after `count` are 1. */
typedef struct dims {
    int count;
    int64_t at[MOST_DIMS];
} dims;

/* The array has the elements in Octave's order, in any shape. */
typedef struct value {
    br_array *array;
    dims size;
} value;

/* A shape of Brook's for an Octave size. `axis` is where the dimension of interest went. */
typedef struct layout {
    int rank, axis;
    int64_t shape[BR_MAX_RANK];
} layout;

/* The arguments after the command's name. There is room for one result even if none is wanted. */
typedef struct request {
    int count, wanted;
    const mxArray *const *args;
    mxArray **results;
} request;

typedef void command(const request *r);

/* main.c */

/* Raises an Octave error. */
_Noreturn void fail(const char *id, const char *format, ...) __attribute__((format(printf, 2, 3)));
void must(br_status status);

/* arguments.c */

const mxArray *argument(const request *r, int index);
const char *text_of(const mxArray *host);
const char *text_argument(const request *r, int index);
int64_t integer_argument(const request *r, int index);
/* Octave counts dimensions from 1, and the result from 0. */
int dim_argument(const request *r, int index);
dims dims_argument(const request *r, int index);
/* A gpuArray, or an ordinary array, which is uploaded. Its faults pass to the command's results. */
value value_argument(const request *r, int index);

typedef struct element_class {
    const char *name, *type; /* Octave's and Brook's */
    mxClassID id;
} element_class;

const element_class *class_named(const char *name);
const element_class *class_of_array(const br_array *array);
/* Refuses what a gpuArray cannot hold. */
const element_class *class_of_host(const mxArray *host);

/* shapes.c */

int64_t extent(const dims *size, int dim);
int64_t element_count(const dims *size);
void set_extent(dims *size, int dim, int64_t length);
/* Without the extents of 1, so that a vector has one axis whichever way it lies. */
layout packed(const dims *size);
/* The same, but `dim` has an axis of its own. */
layout around(const dims *size, int dim);
br_array *shaped(br_array *array, const layout *wanted);
/* Reshapes the operands so that Brook broadcasts them as Octave would, and gives the size. */
dims broadcast(const char *operation, value *operands, int count);

/* handles.c */

/* Fails if the handle is from before a reset, or from another process. */
value use_handle(const mxArray *reference);
/* Gives the struct that Octave code makes a gpuArray of. */
mxArray *new_handle(br_array *array, dims size);
void release_all_handles(void);
command release_command, exists_command, count_handles_command;

/* faults.c
 *
 * Whether sqrt met a negative number is known only once it has run, and running it at once would
 * end fusion. So a kernel may also give a code for each element, and the largest code travels with
 * all that is computed from its results, until one of them is read. */

typedef struct fault fault;

/* A positive number that stands for the message, and is the same in every process. */
int fault_code(const char *message);
const char *fault_message(int64_t code);
/* The running command's results depend on these codes, or on that fault, which may be NULL. */
void add_fault_codes(br_array *codes);
void inherit_fault(fault *earlier);
/* A new reference to what the running command has collected, or NULL. */
fault *share_fault(void);
void release_fault(fault *f);
/* Replaces what the running command has collected, and gives that to the caller. */
fault *exchange_faults(fault *replacement);
/* Computes the running command's faults, and fails if there is one. */
void raise_faults(void);
command fault_code_command;

/* devices.c */

br_context *current_context(void);
void close_device(void);
command devices_command, device_command, select_command, wait_command;

/* huge_pages.c */

/* Call it just before Octave allocates that many bytes. */
void expect_allocation(size_t size);

/* transfers.c */

value upload(const mxArray *host);
command upload_command, gather_command, sync_command, generate_command;

/* kernels.c */

br_module *module_of(const char *source);
/* As value_argument, but an ordinary scalar becomes a constant. */
value operand_argument(const request *r, int index);
void release_kernels(void);
command call_command;

/* arrayfun/command.c */

command arrayfun_command;

/* axes.c */

command along_command, matmul_command;

/* parts.c */

command reshape_command, permute_command, concat_command, slice_command, with_slice_command,
    take_command, with_indices_command, nonzero_command;

#endif
