/* probe.c: ends with status 77, and says why, if this machine lacks the device in BROOK_DEVICE. */
#include "brook/brook.h"

#include <stdio.h>

int main(void) {
    br_context *context = NULL;
    br_status status = br_context_create(NULL, &context);
    if (status != BR_OK)
        puts(br_last_error());
    br_context_destroy(context);
    return status == BR_ERROR_UNAVAILABLE || status == BR_ERROR_COMPILER ? 77 : status != BR_OK;
}
