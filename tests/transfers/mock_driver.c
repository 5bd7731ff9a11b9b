#include "mock_driver.h"

#include "device/cuda/api.h"
#include "test.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_COMMANDS = 4096, MOST_QUEUES = 4, MOST_RANGES = 64 };

/* An event, or a wait for one: a queue up to some command. */
typedef struct point {
    struct queue *queue;
    int end;
} point;

typedef struct command {
    point awaited;
    void *to;
    const void *from;
    size_t size; /* of a copy, or without `from` of zeros */
    void (*kernel)(void *data);
    void *data;
    int serial;
} command;

typedef struct queue {
    command commands[MOST_COMMANDS];
    int count, done;
} queue;

typedef struct range {
    char *start;
    size_t size;
} range;

mock_state mock;
static range registered[MOST_RANGES], allocated[MOST_RANGES];
static int serials;
static queue queues[MOST_QUEUES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static queue *queue_of(void *stream) {
    return stream ? stream : &queues[0];
}

static bool has_earlier_copy(int serial) {
    for (const queue *q = queues + 1; q < queues + MOST_QUEUES; q++)
        for (int i = q->done; i < q->count; i++)
            if (q->commands[i].size > 0 && q->commands[i].serial < serial)
                return true;
    return false;
}

static void reach(point wanted) {
    while (wanted.queue && wanted.queue->done < wanted.end) {
        const command *next = &wanted.queue->commands[wanted.queue->done++];
        reach(next->awaited);
        if (next->kernel) {
            mock.kernels_beside_copies += has_earlier_copy(next->serial);
            next->kernel(next->data);
        } else if (next->from) {
            memcpy(next->to, next->from, next->size);
        } else if (next->size > 0) {
            memset(next->to, 0, next->size);
        }
    }
}

static int reach_locked(point wanted) {
    pthread_mutex_lock(&lock);
    reach(wanted);
    return pthread_mutex_unlock(&lock);
}

static point end_of(void *stream) {
    pthread_mutex_lock(&lock);
    point end = {queue_of(stream), queue_of(stream)->count};
    pthread_mutex_unlock(&lock);
    return end;
}

static int enqueue(void *stream, command added) {
    pthread_mutex_lock(&lock);
    bool fails = added.size > 0 && mock.copies_left-- == 0;
    CHECK(queue_of(stream)->count < MOST_COMMANDS);
    added.serial = serials++;
    if (!fails)
        queue_of(stream)->commands[queue_of(stream)->count++] = added;
    if (stream && mock.side_queues_hurry)
        reach((point){stream, queue_of(stream)->count});
    pthread_mutex_unlock(&lock);
    return fails ? MOCK_FAILURE : 0;
}

static int copy_async(void *to, const void *from, size_t size, void *stream) {
    return enqueue(stream, (command){.to = to, .from = from, .size = size});
}

static int wait(void *stream) {
    return reach_locked(end_of(stream));
}

void mock_launch(void (*kernel)(void *data), void *data) {
    enqueue(NULL, (command){.kernel = kernel, .data = data});
}

static int copy_now(void *to, const void *from, size_t size) {
    int result = copy_async(to, from, size, NULL);
    return result ? result : wait(NULL);
}

static int fill(void *memory, unsigned char value, size_t size, void *stream) {
    CHECK(value == 0);
    return copy_async(memory, NULL, size, stream);
}

static bool is_within(range r, const void *memory) {
    return (uintptr_t)memory - (uintptr_t)r.start < r.size;
}

static range *find(range *ranges, const void *memory) {
    for (range *r = ranges; r < ranges + MOST_RANGES; r++)
        if (memory ? is_within(*r, memory) : !r->start)
            return r;
    return NULL;
}

static void add_range(range *ranges, range added) {
    range *vacant = find(ranges, NULL);
    CHECK(vacant && !find(ranges, added.start));
    *vacant = added;
}

static size_t remove_range(range *ranges, const void *memory) {
    range *found = find(ranges, memory);
    CHECK(found && found->start == memory);
    range removed = *found;
    for (const queue *q = queues; q < queues + MOST_QUEUES; q++)
        for (const command *c = q->commands + q->done; c < q->commands + q->count; c++)
            CHECK(!is_within(removed, c->to) && !is_within(removed, c->from));
    *found = (range){0};
    return removed.size;
}

static int allocate(void **memory, size_t size) {
    if ((int64_t)size > mock.device_room)
        return CUDA_OUT_OF_MEMORY;
    CHECK(*memory = aligned_alloc(64, size));
    add_range(allocated, (range){memset(*memory, 0xEE, size), size});
    mock.device_room -= (int64_t)size;
    mock.allocations++;
    return 0;
}

static int release(void *memory) {
    mock.device_room += (int64_t)remove_range(allocated, memory);
    mock.allocations--;
    free(memory);
    return 0;
}

static int memory_info(size_t *available, size_t *total) {
    *available = *total = (size_t)mock.device_room;
    return 0;
}

static int pin(void *memory, size_t size, unsigned flags) {
    mock.pinnings++;
    if (mock.refuses_pinning || flags != 0)
        return CUDA_OUT_OF_MEMORY;
    add_range(registered, (range){memory, size});
    mock.registered++;
    return 0;
}

static int unpin(void *memory) {
    remove_range(registered, memory);
    mock.registered--;
    return 0;
}

static int stream_create(void **stream, unsigned flags, int priority) {
    (void)priority;
    if (mock.refuses_queues)
        return CUDA_OUT_OF_MEMORY;
    CHECK(flags == CUDA_STREAM_NON_BLOCKING && ++mock.live_queues < MOST_QUEUES);
    *stream = &queues[mock.live_queues];
    return 0;
}

static int stream_destroy(void *stream) {
    mock.live_queues--;
    return wait(stream);
}

static int stream_wait_event(void *stream, void *event, unsigned flags) {
    (void)flags;
    return enqueue(stream, (command){*(point *)event});
}

static int event_create(void **event, unsigned flags) {
    (void)flags;
    if (mock.events_left-- == 0)
        return CUDA_OUT_OF_MEMORY;
    mock.live_events++;
    CHECK(*event = calloc(1, sizeof(point)));
    return 0;
}

static int event_destroy(void *event) {
    mock.live_events--;
    free(event);
    return 0;
}

static int event_record(void *event, void *stream) {
    *(point *)event = end_of(stream);
    return 0;
}

static int event_wait(void *event) {
    return reach_locked(*(point *)event);
}

static int allocate_pinned(void **memory, size_t size, unsigned flags) {
    (void)flags;
    mock.pinnings++;
    if (mock.refuses_pinning)
        return CUDA_OUT_OF_MEMORY;
    CHECK(mock.pinned_bytes == 0 && (*memory = malloc(size)));
    mock.pinned_bytes = (int64_t)size;
    return 0;
}

static int release_pinned(void *memory) {
    memset(memory, 0xEE, (size_t)mock.pinned_bytes);
    mock.pinned_bytes = 0;
    free(memory);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int pointer_attributes(unsigned count, int *attributes, void **values, const void *memory) {
    CHECK(count == 1 && attributes[0] == CUDA_POINTER_MEMORY_TYPE);
    *(int *)values[0] = mock.host_is_pinned || find(registered, memory) ? CUDA_MEMORYTYPE_HOST : 0;
    return 0;
}

static int context_set(void *context) {
    CHECK(context == &mock);
    return 0;
}

static int context_current(void **context) {
    *context = &mock;
    return 0;
}

static int error_string(int result, const char **text) {
    *text = result == MOCK_FAILURE ? "a planted fault" : "no memory";
    return 0;
}

void mock_start(void) {
    mock = (mock_state){.events_left = -1, .copies_left = -1};
    for (int i = 0; i < MOST_QUEUES; i++)
        queues[i].count = queues[i].done = 0;
    br_cuda = (br_cuda_api){.copy_async = copy_async,
                            .wait = wait,
                            .stream_create = stream_create,
                            .stream_destroy = stream_destroy,
                            .stream_wait_event = stream_wait_event,
                            .event_create = event_create,
                            .event_destroy = event_destroy,
                            .event_record = event_record,
                            .event_wait = event_wait,
                            .allocate_pinned = allocate_pinned,
                            .release_pinned = release_pinned,
                            .pointer_attributes = pointer_attributes,
                            .copy_to_device = copy_now,
                            .copy_to_host = copy_now,
                            .copy_within = copy_async,
                            .fill = fill,
                            .allocate = allocate,
                            .release = release,
                            .memory_info = memory_info,
                            .pin = pin,
                            .unpin = unpin,
                            .context_current = context_current,
                            .error_string = error_string,
                            .context_set = context_set};
}
