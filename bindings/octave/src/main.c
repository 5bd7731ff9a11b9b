/* main.c: __brook__(command, ...), the package's one MEX function. */
#include "package.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    command *run;
} commands[] = {
    {"release", release_command},   {"call", call_command},
    {"arrayfun", arrayfun_command}, {"upload", upload_command},
    {"gather", gather_command},     {"sync", sync_command},
    {"generate", generate_command}, {"along", along_command},
    {"matmul", matmul_command},     {"reshape", reshape_command},
    {"permute", permute_command},   {"concat", concat_command},
    {"slice", slice_command},       {"with_slice", with_slice_command},
    {"take", take_command},         {"with_indices", with_indices_command},
    {"nonzero", nonzero_command},   {"fault_code", fault_code_command},
    {"exists", exists_command},     {"count_handles", count_handles_command},
    {"devices", devices_command},   {"device", device_command},
    {"select", select_command},     {"wait", wait_command},
};

static void end_command(fault **outer) {
    release_fault(exchange_faults(*outer));
    br_scope_end(NULL);
}

/* Commands nest, since one may call Octave code. Octave's errors are C++ exceptions, for which
 * -fexceptions runs the cleanup too. */
static void run_command(command *run, const request *r) {
    br_scope_begin();
    __attribute__((cleanup(end_command), unused)) fault *outer = exchange_faults(NULL);
    run(r);
}

void fail(const char *id, const char *format, ...) {
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    /* mexErrMsgIdAndTxt would put this function's name before the message. */
    mxArray *error = mxCreateStructMatrix(1, 1, 2, (const char *[]){"message", "identifier"});
    mxSetField(error, 0, "message", mxCreateString(message));
    mxSetField(error, 0, "identifier", mxCreateString(id));
    mexCallMATLAB(0, NULL, 1, &error, "error");
    mexErrMsgIdAndTxt(id, "%s", message);
    __builtin_unreachable();
}

void must(br_status status) {
    if (status != BR_OK)
        fail(status == BR_ERROR_MEMORY ? "Octave:out-of-memory" : "brook:failed", "gpuArray: %s",
             br_last_error());
}

static void shut_down(void) {
    close_device();
    release_kernels();
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    /* `clear all` must not unload the elements of variables that it leaves. */
    if (!mexIsLocked()) {
        mexLock();
        mexAtExit(shut_down);
    }
    const char *name = text_argument(&(request){.count = nrhs, .args = prhs}, 0);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            run_command(commands[i].run, &(request){nrhs - 1, nlhs, prhs + 1, plhs});
            return;
        }
    }
    fail("brook:internal", "__brook__: there is no command '%s'", name);
}
