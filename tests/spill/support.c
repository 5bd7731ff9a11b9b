#include "support.h"

#include <stdio.h>
#include <stdlib.h>

void open_cramped(int64_t limit, int64_t host_bytes) {
    const char *usual = getenv("BROOK_DEBUG");
    char words[200];
    snprintf(words, sizeof words, "%s%shost=%ld", usual ? usual : "", usual && *usual ? "," : "",
             (long)host_bytes);
    open_context((br_context_desc){.memory_limit = limit, .debug = words});
}

float *small_numbers(int64_t count) {
    float *numbers = host_memory(count, sizeof *numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (float)((int)((uint32_t)i * 2654435761U >> 28) - 7);
    return numbers;
}
