/* settings.h: a context's options, after the environment has filled in the defaults. */
#ifndef BR_DEVICE_SETTINGS_H
#define BR_DEVICE_SETTINGS_H

#include "lower/target.h"

enum { BR_MAX_DEVICE_INDEX = 255 };

/* The words of BROOK_DEBUG, which make one machine exercise the paths of many. */
typedef struct br_debug_settings {
    int pieces;        /* pieces=N: run each launch as N boxes, each in buffers of its own */
    bool gpu_schedule; /* schedule=gpu: `check` fuses and interprets the GPU's schedules */
    bool portable;     /* portable=1: in their forms for OpenGL */
    bool nvrtc;        /* nvrtc=1: and also has NVRTC compile each of them */
    bool mixed_order;  /* order=mixed: and runs their blocks side by side, in a scrambled order */
    bool wide_index;   /* index=64: 64-bit indices at any size */
    bool large;        /* size=large: the variants meant for large streams, at any size */
    bool limits_simd;  /* simd=portable|sse2|avx2|avx512; with sse2, `check` has no FMA either */
    br_simd simd;
    bool general;       /* general=1: plan as a device without a compiler does */
    bool no_compiler;   /* compiler=none: devices take theirs to be missing */
    int block_bytes;    /* storage=N: `gl` takes that as the size of a storage block */
    int64_t host_bytes; /* host=N: the host has that much memory for streams */
    const char *gpu;    /* gpu=check|gl|cuda: the GPU of "auto"; the first sets schedule=gpu */
    int moves;          /* moves=N: "auto" places each round by dice with this seed */
    bool profile;       /* profile=1: what `brook run --profile` sets */
} br_debug_settings;

/* The most that one launch may use, counted as docs/limits.md says. 0 is no limit. */
typedef struct br_limits {
    int inputs, outputs, instructions, registers;
    /* Only devices have these two. Inputs, outputs and a schedule's extra buffers share `buffers`.
     * A stream that is gathered from or scattered to takes one for each `buffer_bytes`. */
    int buffers;
    int64_t buffer_bytes;
} br_limits;

/* What falls to one rank of a job, of the machine that it runs on. All zero for a lone process. */
typedef struct br_machine_share {
    int place, ranks; /* among those on this machine */
    int threads;
} br_machine_share;

typedef struct br_settings {
    const char *device;
    const char *old_request; /* BRT_RUNTIME or BRT_ADAPTER, if one chose a GPU */
    const char *cache_dir;   /* NULL if the user has no place for one */
    const char *compiler;    /* NULL: the default */
    const char *trace;       /* a file, or NULL */
    int64_t memory_limit;
    int threads;
    bool fuse, stats;
    br_machine_share share;
    br_limits limits;
    br_debug_settings debug;
} br_settings;

/* Fills each field that is zero (`fuse` and `stats`: that is not marked as given) from the
 * environment, and parses `debug`, or BROOK_DEBUG if that is NULL. Strings are copied. */
br_status br_settings_resolve(br_arena *arena, br_settings *settings, bool fuse_given,
                              bool stats_given, const char *debug);

/* Parses `text`, or BROOK_LIMITS if that is NULL. */
br_status br_read_limits(const char *text, br_limits *limits);

#endif
