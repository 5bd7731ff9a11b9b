/* memory.c: buffer objects behind made-up addresses, on which the planner can do arithmetic. */
#include "base/error.h"
#include "device/gl/gpu.h"

#include <stdlib.h>
#include <string.h>

/* An address is MARK_BIT, the object's place, and an offset. No host pointer has that bit. */
enum { MARK_BIT = 62, OFFSET_BITS = 40, MOST_OBJECTS = 1 << (MARK_BIT - OFFSET_BITS) };

const br_gl_object *br_gl_object_at(const br_gl_gpu *gpu, uint64_t address, int64_t *offset) {
    uint64_t place = (address >> OFFSET_BITS) - MOST_OBJECTS;
    *offset = (int64_t)(address & ((UINT64_C(1) << OFFSET_BITS) - 1));
    return place < (uint64_t)gpu->object_count && gpu->objects[place].size > 0
               ? &gpu->objects[place]
               : NULL;
}

/* One side of a request: memory of the host, or a place in a buffer object. */
typedef struct side {
    char *host;
    unsigned name;
    int64_t offset;
} side;

typedef struct request {
    br_gl_gpu *gpu;
    side to, from;
    int64_t size;
} request;

static br_status find_side(const br_gl_gpu *gpu, const void *memory, int64_t size, side *found) {
    const br_gl_object *object = br_gl_object_at(gpu, (uintptr_t)memory, &found->offset);
    if (!object || size > object->size - found->offset)
        return BR_FAIL(BR_ERROR_DEVICE, "%p is outside the OpenGL device's memory", memory);
    found->name = object->name;
    return BR_OK;
}

static br_status create_task(void *data) {
    request *job = data;
    return br_gl_create_buffer(job->gpu, job->size, &job->to.name);
}

static br_status delete_task(void *name) {
    br_gl.delete_buffers(1, name);
    return BR_OK;
}

static br_status zero_task(void *data) {
    const request *job = data;
    br_gl_clear(job->gpu, job->to.name, job->to.offset, job->size);
    return br_gl_status("clear GPU memory");
}

static br_status copy_task(void *data) {
    const request *job = data;
    const side *to = &job->to, *from = &job->from;
    if (to->host)
        return br_gl_read(job->gpu, from->name, from->offset, job->size, to->host);
    if (from->host)
        br_gl_write(job->gpu, to->name, to->offset, job->size, from->host);
    else
        br_gl_copy_between(to->name, to->offset, from->name, from->offset, job->size);
    return br_gl_status(from->host ? "copy to the GPU" : "copy within the GPU");
}

static br_status ensure_free_place(br_gl_gpu *gpu) {
    if (gpu->first_free)
        return BR_OK;
    if (gpu->object_count == gpu->object_capacity) {
        int capacity = (int)br_max(2 * gpu->object_capacity, 64);
        br_gl_object *grown = capacity <= MOST_OBJECTS
                                  ? realloc(gpu->objects, (size_t)capacity * sizeof *grown)
                                  : NULL;
        if (!grown)
            return BR_FAIL_MEMORY();
        gpu->objects = grown;
        gpu->object_capacity = capacity;
    }
    gpu->objects[gpu->object_count++] = (br_gl_object){0};
    gpu->first_free = gpu->object_count;
    return BR_OK;
}

br_status br_gl_allocate(br_device *device, int64_t size, void **memory) {
    br_gl_gpu *gpu = device->state;
    if (size >= INT64_C(1) << (OFFSET_BITS - 1))
        return BR_FAIL(BR_ERROR_MEMORY, "cannot allocate GPU memory");
    request job = {gpu, .size = br_round_up(br_max(size, 1), 16)};
    BR_TRY(ensure_free_place(gpu));
    BR_TRY(br_gl_thread_run(gpu->thread, create_task, &job));
    int place = gpu->first_free - 1;
    gpu->first_free = gpu->objects[place].next_free;
    gpu->objects[place] = (br_gl_object){job.to.name, .size = job.size};
    uint64_t address = (uint64_t)(MOST_OBJECTS + place) << OFFSET_BITS;
    memcpy(memory, &address, sizeof *memory);
    return BR_OK;
}

void br_gl_release(br_device *device, void *memory, int64_t size) {
    (void)size;
    br_gl_gpu *gpu = device->state;
    int64_t offset, place = br_gl_object_at(gpu, (uintptr_t)memory, &offset) - gpu->objects;
    if (br_gl_stage == BR_GL_USABLE)
        br_gl_thread_run(gpu->thread, delete_task, &gpu->objects[place].name);
    gpu->objects[place] = (br_gl_object){.next_free = gpu->first_free};
    gpu->first_free = (int)place + 1;
}

br_status br_gl_zero(br_device *device, void *memory, int64_t size) {
    request job = {device->state, .size = size};
    if (size == 0)
        return BR_OK;
    BR_TRY(find_side(job.gpu, memory, size, &job.to));
    return br_gl_thread_run(job.gpu->thread, zero_task, &job);
}

br_status br_gl_copy(br_device *device, br_direction direction, void *to, const void *from,
                     int64_t size) {
    request job = {device->state, .size = size};
    if (size == 0)
        return BR_OK;
    if (direction == BR_TO_HOST)
        job.to.host = to;
    else
        BR_TRY(find_side(job.gpu, to, size, &job.to));
    if (direction == BR_TO_DEVICE)
        job.from.host = (char *)from;
    else
        BR_TRY(find_side(job.gpu, from, size, &job.from));
    return br_gl_thread_run(job.gpu->thread, copy_task, &job);
}
