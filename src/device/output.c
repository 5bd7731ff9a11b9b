#include "device/output.h"

#include "ir/eval.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past MAX_HELD bytes the text goes out early, so that a kernel cannot fill the memory with it. */
enum { MAX_HELD = 16 << 20, MAX_CONVERSION = 64 };

typedef struct br_output {
    FILE *stream;
    char *text;
    size_t length;
    locale_t locale;
} br_output;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static br_output *create_output(void) {
    br_output *output = calloc(1, sizeof *output);
    if (!output || !(output->stream = open_memstream(&output->text, &output->length))) {
        free(output);
        return NULL;
    }
    output->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return output;
}

/* `destination` may be NULL. */
static void end_output(br_device *device, FILE *destination) {
    br_output *output = device->output;
    device->output = NULL;
    if (fclose(output->stream) == 0 && destination)
        fwrite(output->text, 1, output->length, destination);
    if (output->locale)
        freelocale(output->locale);
    free(output->text);
    free(output);
}

/* Prints the conversion that follows a %, and returns the rest of the format. */
static const char *convert(FILE *out, const char *at, const uint64_t **arguments) {
    char conversion[MAX_CONVERSION];
    int layout = (int)strspn(at, "-+ #0123456789.");
    snprintf(conversion, sizeof conversion, "%%%.*s", (int)br_min(layout, MAX_CONVERSION - 8), at);
    at += layout;
    int modifiers = (int)strspn(at, "hljztL");
    char letter = at[modifiers];
    if (!letter || !strchr("diouxXcspaAeEfFgG", letter)) {
        fputc('%', out);
        return at + modifiers + (letter != '\0');
    }
    bool is_integer = strchr("diouxX", letter), is_wide = is_integer && modifiers && *at != 'h';
    size_t length = strlen(conversion);
    snprintf(conversion + length, MAX_CONVERSION - length, "%.*s%c",
             is_integer ? (int)br_min(is_wide ? 2 : modifiers, 2) : 0, is_wide ? "ll" : at, letter);
    uint64_t bits = *(*arguments)++;
    const char *address;
    memcpy(&address, &bits, sizeof address);
    if (is_wide)
        fprintf(out, conversion, (long long)bits);
    else if (is_integer || letter == 'c')
        fprintf(out, conversion, (int)bits);
    else if (letter == 's' || letter == 'p')
        fprintf(out, conversion, address || letter == 'p' ? address : "(null)");
    else
        fprintf(out, conversion, ir_to_f64(bits));
    return at + modifiers + 1;
}

static void print(br_output *output, const char *format, const uint64_t *arguments) {
    locale_t hosts = uselocale(output->locale);
    while (*format) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, output->stream);
        format += plain;
        if (*format)
            format = convert(output->stream, format + 1, &arguments);
    }
    uselocale(hosts);
}

void br_device_print(br_device *device, const char *format, const uint64_t *arguments) {
    pthread_mutex_lock(&lock);
    if (device->output || (device->output = create_output())) {
        print(device->output, format, arguments);
        if (ftell(device->output->stream) > MAX_HELD)
            end_output(device, stdout);
    }
    pthread_mutex_unlock(&lock);
}

void br_device_flush_output(br_device *device) {
    if (device->output)
        end_output(device, stdout);
}

void br_device_drop_output(br_device *device) {
    if (device->output)
        end_output(device, NULL);
}
