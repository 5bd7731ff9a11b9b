#include "squares.h"

#include <stdio.h>

int main(void) {
    br_context *context = NULL;
    br_stream *squares;
    int total;
    if (br_context_create(NULL, &context) != BR_OK ||
        br_stream_create(context, &(br_stream_desc){.type = "int", .shape = {10}}, &squares) !=
            BR_OK ||
        square(squares) != BR_OK || sum(squares, &total) != BR_OK) {
        fprintf(stderr, "%s\n", br_last_error());
        return 1;
    }
    printf("%d\n", total);
    br_context_destroy(context);
    return 0;
}
