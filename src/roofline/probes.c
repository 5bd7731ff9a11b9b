#include "roofline/probes.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>

enum { MULTIPLY_ADDS = 48, SLOW_CHAINS = 4 };

/* Independent values, enough to hide the latency of a multiply-add and few enough for a CPU's
 * registers, of which a double takes two. */
static const int chains_of[IR_PRECISIONS] = {12, 6};

static const char *const types[IR_PRECISIONS] = {"float", "double"};

/* The three loops share a kernel, since compiling takes longer than measuring. With k = 0.5 no
 * value grows without end or becomes subnormal. */
static void add_arithmetic(br_text *text, const char *type, int chains) {
    br_text_printf(text, "kernel void in_%s(%s k, int m, int d, int s, out %s r<>) {\n", type, type,
                   type);
    for (int i = 0; i < chains; i++)
        br_text_printf(text, "%s v%d = (instance().x & 7) + %d;\n", type, i, i + 1);
    br_text_add(text, "for (int i = 0; i < m; i++) {\n");
    for (int i = 0; i < MULTIPLY_ADDS; i++)
        br_text_printf(text, "v%d = v%d * k + k;\n", i % chains, i % chains);
    br_text_add(text, "}\n");
    for (int i = SLOW_CHAINS; i < chains; i++)
        br_text_printf(text, "v%d += v%d;\n", i % SLOW_CHAINS, i);
    br_text_add(text, "for (int i = 0; i < d; i++) {\n");
    for (int i = 0; i < SLOW_CHAINS; i++)
        br_text_printf(text, i % 2 ? "v%d = k / v%d;\n" : "v%d = sqrt(v%d + k);\n", i, i);
    br_text_add(text, "}\nfor (int i = 0; i < s; i++) {\n");
    for (int i = 0; i < SLOW_CHAINS; i++)
        br_text_printf(text, "v%d = sin(v%d + k);\n", i, i);
    br_text_add(text, "}\nr = v0 + v1 + v2 + v3;\n}\n");
}

br_status br_probe_load(br_arena *arena, br_module **module) {
    br_text text = {.arena = arena};
    br_text_add(&text,
                "kernel void saxpy(float x<>, float y<>, out float r<>) { r = 3 * x + y; }\n");
    for (int i = 0; i < IR_PRECISIONS; i++)
        add_arithmetic(&text, types[i], chains_of[i]);
    return br_module_load(&(br_module_desc){.source = text.data, .path = "<calibration>"}, module);
}

static br_status create(const br_probe_kit *kit, const char *type, int64_t elements,
                        br_stream **stream) {
    return br_stream_create(kit->context, &(br_stream_desc){.type = type, .shape = {elements}},
                            stream);
}

static br_status run_arithmetic(br_probe *probe) {
    br_arg args[] = {br_arg_real(0.5), br_arg_int(0), br_arg_int(0), br_arg_int(0),
                     br_arg_stream(probe->streams[0])};
    args[1 + probe->loop] = br_arg_int(probe->times);
    BR_TRY(br_call(probe->kernel, args, BR_COUNTOF(args)));
    return br_stream_sync(probe->streams[0]);
}

br_status br_probe_arithmetic(const br_probe_kit *kit, ir_precision precision, br_probe_loop loop,
                              int64_t elements, br_probe *probe) {
    int each = loop == BR_LOOP_MULTIPLY_ADDS ? MULTIPLY_ADDS : SLOW_CHAINS;
    *probe =
        (br_probe){run_arithmetic, .loop = loop, .times = 1, .amount = (double)elements * each};
    BR_TRY(br_module_kernel(kit->module, precision == IR_SINGLE ? "in_float" : "in_double",
                            &probe->kernel));
    return create(kit, types[precision], elements, &probe->streams[0]);
}

/* The streams take turns as the result. So no call can be dropped, and all of the memory has been
 * written, which makes it real. */
static br_status run_saxpy(br_probe *probe) {
    br_stream **s = probe->streams;
    for (int i = 0; i < probe->times; i++) {
        br_arg args[] = {br_arg_stream(s[0]), br_arg_stream(s[1]), br_arg_stream(s[2])};
        BR_TRY(br_call(probe->kernel, args, BR_COUNTOF(args)));
        br_stream *oldest = s[0];
        s[0] = s[1];
        s[1] = s[2];
        s[2] = oldest;
    }
    return br_stream_sync(s[1]);
}

br_status br_probe_saxpy(const br_probe_kit *kit, int64_t bytes, br_probe *probe) {
    int64_t element = (int64_t)sizeof(float[3]), count = bytes / element;
    *probe = (br_probe){run_saxpy, .times = 1, .amount = (double)(count * element)};
    for (size_t i = 0; i < BR_COUNTOF(probe->streams); i++)
        BR_TRY(create(kit, "float", count, &probe->streams[i]));
    return br_module_kernel(kit->module, "saxpy", &probe->kernel);
}

static br_status run_upload(br_probe *probe) {
    BR_TRY(br_stream_upload(probe->streams[0], probe->host, (int64_t)probe->amount));
    return br_stream_sync(probe->streams[0]);
}

static br_status run_download(br_probe *probe) {
    return br_stream_download(probe->streams[0], probe->host, (int64_t)probe->amount);
}

br_status br_probe_link(const br_probe_kit *kit, void *host, int64_t bytes, br_probe *up,
                        br_probe *down) {
    int64_t element = (int64_t)sizeof(float), count = bytes / element;
    *up = (br_probe){run_upload, .host = host, .times = 1, .amount = (double)(count * element)};
    BR_TRY(create(kit, "float", count, &up->streams[0]));
    *down = *up;
    down->run = run_download;
    return run_upload(up);
}

br_status br_probe_time(br_probe *probe) {
    int64_t start = br_clock_nanoseconds();
    BR_TRY(probe->run(probe));
    double seconds = 1e-9 * (double)br_max(br_clock_nanoseconds() - start, 1);
    probe->seconds = probe->seconds > 0 ? fmin(probe->seconds, seconds) : seconds;
    return BR_OK;
}
