/* context.c: contexts, and what becomes of them at a fork and at exit. */
#include "api/handles.h"
#include "device/trace.h"
#include "plan/compute.h"
#include "plan/ranks/ranks.h"
#include "plan/spill/host.h"
#include "plan/stations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Taken in this order, and before any context's lock. */
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static br_context *_Atomic shared_context;
static br_context *contexts;
static pthread_once_t handlers_once = PTHREAD_ONCE_INIT;

const char *br_version(void) {
    return BR_VERSION;
}

const char *br_last_error(void) {
    return br_error_message();
}

br_status br_check_reserved(const uint64_t *reserved, size_t count, const char *descriptor) {
    for (size_t i = 0; i < count; i++)
        if (reserved[i])
            return BR_FAIL(BR_ERROR_ARGUMENT,
                           "%s has a reserved field that is not zero; start it from {0}, or use a "
                           "release of Brook that is as new as the program",
                           descriptor);
    return BR_OK;
}

/* The memory limit holds for each device, so the bytes are those of the fuller. */
static br_stats stats_of(const br_context *context) {
    const br_graph *graph = &context->graph;
    br_stats stats = {
        .calls = graph->calls, .launches = graph->launches, .sent_bytes = br_ranks_sent(graph)};
    for (int i = 0; i < graph->station_count; i++) {
        const br_station *station = &graph->stations[i];
        stats.compiles += station->device.compiles;
        stats.bytes = br_max(stats.bytes, station->pool.held);
        stats.peak_bytes = br_max(stats.peak_bytes, station->pool.peak_held);
    }
    return stats;
}

static void report(br_context *context) {
    br_device *device = &context->graph.stations->device;
    if (context->has_reported)
        return;
    context->has_reported = true;
    if (device->driver->report)
        device->driver->report(device);
    if (!context->settings.stats)
        return;
    br_stats stats = stats_of(context);
    const br_graph *graph = &context->graph;
    char traffic[64] = "";
    if (graph->ranks)
        snprintf(traffic, sizeof traffic, " rank=%d/%d sent_bytes=%" PRId64, br_rank(graph),
                 br_rank_count(graph), stats.sent_bytes);
    fprintf(stderr,
            "brook: device=%s calls=%" PRId64 " launches=%" PRId64 " compiles=%" PRId64
            " peak_bytes=%" PRId64 "%s\n",
            context->graph.here->device.name, stats.calls, stats.launches, stats.compiles,
            stats.peak_bytes, traffic);
}

static void report_at_exit(void) {
    pthread_mutex_lock(&list_lock);
    for (br_context *context = contexts; context; context = context->next) {
        if (context->settings.stats || context->settings.debug.profile) {
            pthread_mutex_lock(&context->lock);
            report(context);
            pthread_mutex_unlock(&context->lock);
        }
    }
    pthread_mutex_unlock(&list_lock);
}

static void wait_at_exit(void) {
    pthread_mutex_lock(&list_lock);
    for (br_context *context = contexts; context; context = context->next) {
        pthread_mutex_lock(&context->lock);
        if (context->has_printed)
            br_graph_wait(&context->graph);
        for (int i = 0; i < context->graph.station_count; i++)
            br_trace_flush(&context->graph.stations[i].device, true);
        pthread_mutex_unlock(&context->lock);
    }
    pthread_mutex_unlock(&list_lock);
}

/* Each time, to come before the handlers of this device's driver. */
static void watch_device(const br_device *device) {
    if (device->trace && device->driver->mark)
        atexit(wait_at_exit);
}

static void install_printing_handler(void) {
    atexit(wait_at_exit);
}

/* The handler is installed this late so that it runs before those of NVIDIA's driver. */
void br_context_note_printing(br_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_printing_handler);
    context->has_printed = true;
}

/* A fork waits for calls in progress, so the child gets every context in a whole state. */
static void before_fork(void) {
    pthread_mutex_lock(&shared_lock);
    pthread_mutex_lock(&list_lock);
    for (br_context *context = contexts; context; context = context->next) {
        pthread_mutex_lock(&context->lock);
        br_spill_will_fork(&context->graph);
    }
}

static void after_fork(void) {
    for (br_context *context = contexts; context; context = context->next)
        pthread_mutex_unlock(&context->lock);
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_unlock(&shared_lock);
}

static void after_fork_in_child(void) {
    for (br_context *context = contexts; context; context = context->next)
        br_graph_forked(&context->graph);
    after_fork();
}

static void install_handlers(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    atexit(report_at_exit);
}

typedef struct opening {
    const br_context_desc *desc;
    br_machine_share share;
    br_context *context;
} opening;

static br_status open_context(br_arena *arena, void *data) {
    const br_context_desc *desc = ((opening *)data)->desc;
    br_context *context = ((opening *)data)->context;
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_context_desc"));
    if ((unsigned)desc->fuse > BR_OFF || (unsigned)desc->stats > BR_OFF)
        return BR_FAIL(BR_ERROR_ARGUMENT, "fuse and stats must be BR_DEFAULT, BR_ON or BR_OFF");
    context->settings = (br_settings){.device = desc->device,
                                      .cache_dir = desc->cache_dir,
                                      .compiler = desc->compiler,
                                      .trace = desc->trace,
                                      .memory_limit = desc->memory_limit,
                                      .threads = desc->threads,
                                      .share = ((opening *)data)->share,
                                      .fuse = desc->fuse == BR_ON,
                                      .stats = desc->stats == BR_ON};
    BR_TRY(br_settings_resolve(arena, &context->settings, desc->fuse != BR_DEFAULT,
                               desc->stats != BR_DEFAULT, desc->debug));
    BR_TRY(br_read_limits(desc->limits, &context->settings.limits));
    return br_graph_open(&context->graph, &context->settings);
}

br_status br_context_create(const br_context_desc *desc, br_context **context) {
    BR_REQUIRE(context);
    return br_context_create_sharing(desc, (br_machine_share){0}, context);
}

br_status br_context_create_sharing(const br_context_desc *desc, br_machine_share share,
                                    br_context **context) {
    *context = NULL;
    br_context *made = calloc(1, sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    static const br_context_desc defaults;
    br_status status =
        br_arena_run(&made->arena, open_context, &(opening){desc ? desc : &defaults, share, made});
    if (status != BR_OK) {
        br_arena_release(&made->arena);
        free(made);
        return status;
    }
    pthread_mutex_init(&made->lock, NULL);
    pthread_once(&handlers_once, install_handlers);
    watch_device(&made->graph.here->device);
    made->graph.opened = watch_device;
    pthread_mutex_lock(&list_lock);
    made->next = contexts;
    contexts = made;
    pthread_mutex_unlock(&list_lock);
    *context = made;
    return BR_OK;
}

void br_context_destroy(br_context *context) {
    if (!context || context == shared_context)
        return;
    pthread_mutex_lock(&list_lock);
    br_context **link = &contexts;
    while (*link != context)
        link = &(*link)->next;
    *link = context->next;
    pthread_mutex_unlock(&list_lock);
    br_context_destroy_private(context);
}

br_status br_context_create_private(const br_settings *settings, br_context **context) {
    if (!(*context = calloc(1, sizeof **context)))
        return BR_FAIL_MEMORY();
    (*context)->settings = *settings;
    br_status status = br_graph_open(&(*context)->graph, &(*context)->settings);
    if (status == BR_OK)
        pthread_mutex_init(&(*context)->lock, NULL);
    else
        free(*context);
    return status;
}

void br_context_destroy_private(br_context *context) {
    /* Wrapped streams go last, so that their syncs compute nothing for the others. */
    for (br_stream *stream = context->streams, *next; stream; stream = next) {
        next = stream->next;
        if (!stream->contents.wrap)
            br_stream_release_locked(stream);
    }
    while (context->streams)
        br_stream_release(context->streams);
    if (context->has_printed)
        br_graph_wait(&context->graph);
    report(context);
    br_derived_release(context->derived);
    br_graph_close(&context->graph);
    br_arena_release(&context->arena);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

static br_status create_from_environment(br_context **context) {
    return br_context_create(NULL, context);
}

static br_context_maker *make_shared = create_from_environment;

void br_context_make_shared_by(br_context_maker *maker) {
    make_shared = maker;
}

br_status br_context_shared(br_context **context) {
    BR_REQUIRE(context);
    br_status status = BR_OK;
    if (!(*context = shared_context)) {
        pthread_once(&handlers_once, install_handlers);
        pthread_mutex_lock(&shared_lock);
        if (!(*context = shared_context) && (status = make_shared(context)) == BR_OK)
            shared_context = *context;
        pthread_mutex_unlock(&shared_lock);
    }
    return status;
}

const char *br_context_device(const br_context *context) {
    return context ? context->graph.device_name : NULL;
}

static br_status sync_all(br_context *context) {
    br_compute_all(&context->graph, BR_STOP_READ);
    br_status status = BR_OK;
    for (br_stream *stream = context->streams; stream; stream = stream->next) {
        br_status synced = stream->contents.wrap
                               ? br_stream_sync_locked(stream)
                               : br_value_status(br_stream_owner(stream)->contents.value);
        if (synced != BR_OK)
            status = synced;
    }
    BR_TRY(br_graph_wait(&context->graph));
    return status;
}

br_status br_context_sync(br_context *context) {
    BR_REQUIRE(context);
    BR_RETURN_LOCKED(context, sync_all(context));
}

br_status br_context_stats(br_context *context, br_stats *stats) {
    BR_REQUIRE(context);
    BR_REQUIRE(stats);
    pthread_mutex_lock(&context->lock);
    *stats = stats_of(context);
    pthread_mutex_unlock(&context->lock);
    return BR_OK;
}
