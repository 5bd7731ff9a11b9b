/* memory.c: buffer objects behind made-up addresses, on which the planner can do arithmetic. */
#include "base/error.h"
#include "device/gl/gpu.h"

#include <stdlib.h>
#include <string.h>

/* An address is MARK, the object's place, and an offset. No host pointer has that bit. */
enum { MARK_BIT = 62, OFFSET_BITS = 40, MOST_OBJECTS = 1 << (MARK_BIT - OFFSET_BITS) };

enum {
    WRITTEN_ZEROS = 4096,
    STAGING_BYTES = 8 << 20,
    UPLOAD_BYTES = 32 << 20, /* at once, since a driver first copies them */
    STEP_BYTES = 1 << 30     /* of a copy or a clear */
};

const br_gl_object *br_gl_object_at(const br_gl_gpu *gpu, uint64_t address, int64_t *offset) {
    uint64_t place = (address >> OFFSET_BITS) - MOST_OBJECTS;
    *offset = (int64_t)(address & ((UINT64_C(1) << OFFSET_BITS) - 1));
    return place < (uint64_t)gpu->object_count && gpu->objects[place].size > 0
               ? &gpu->objects[place]
               : NULL;
}

br_status br_gl_finish(br_gl_gpu *gpu) {
    br_gl.finish();
    gpu->is_lost |= gpu->features.reports_resets && br_gl.reset_status() != 0;
    if (gpu->is_lost)
        return BR_FAIL(BR_ERROR_DEVICE,
                       "the OpenGL context was lost with all its streams: the GPU was reset, as "
                       "it is when a kernel runs for longer than the driver allows");
    return br_gl_status("finish the GPU's work");
}

/* NVIDIA's driver does not keep a clear in order with the writes around it. So a few zeros are
 * written, and a clear of many runs alone. That takes whole words. */
void br_gl_clear(unsigned name, int64_t offset, int64_t size) {
    static const char zeros[WRITTEN_ZEROS];
    int64_t head = size <= WRITTEN_ZEROS ? size : -offset & 3;
    int64_t tail = (size - head) % 4, end = offset + size - tail;
    br_gl.bind(GL_COPY_WRITE_BUFFER, name);
    if (head > 0)
        br_gl.write(GL_COPY_WRITE_BUFFER, offset, head, zeros);
    if (tail > 0)
        br_gl.write(GL_COPY_WRITE_BUFFER, end, tail, zeros);
    if (head == size)
        return;
    br_gl.finish();
    for (int64_t at = offset + head; at < end; at += STEP_BYTES)
        br_gl.clear(GL_COPY_WRITE_BUFFER, GL_R32UI, at, br_min(end - at, STEP_BYTES),
                    GL_RED_INTEGER, GL_UNSIGNED_INT, zeros);
    br_gl.barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    br_gl.finish();
}

/* A buffer that cannot be mapped stays in video memory. A driver may find room for it only when it
 * is first used, so it is used here. */
br_status br_gl_create_buffer(const br_gl_gpu *gpu, int64_t size, unsigned *name) {
    br_gl.create_buffers(1, name);
    br_gl.bind(GL_COPY_WRITE_BUFFER, *name);
    if (gpu->features.has_buffer_storage)
        br_gl.buffer_storage(GL_COPY_WRITE_BUFFER, size, NULL, GL_DYNAMIC_STORAGE_BIT);
    else
        br_gl.buffer_data(GL_COPY_WRITE_BUFFER, size, NULL, GL_STATIC_COPY);
    br_status status = br_gl_status("allocate GPU memory");
    if (status == BR_OK) {
        br_gl_clear(*name, 0, 16);
        br_gl.finish();
        status = br_gl_status("allocate GPU memory");
    }
    if (status != BR_OK) {
        br_gl.delete_buffers(1, name);
        *name = 0;
    }
    return status;
}

static br_status create_staging(br_gl_gpu *gpu) {
    unsigned access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    br_gl.delete_buffers(1, &gpu->staging); /* of an attempt that failed */
    br_gl.create_buffers(1, &gpu->staging);
    br_gl.bind(GL_COPY_WRITE_BUFFER, gpu->staging);
    br_gl.buffer_storage(GL_COPY_WRITE_BUFFER, STAGING_BYTES, NULL, access | GL_CLIENT_STORAGE_BIT);
    gpu->staged = br_gl.map(GL_COPY_WRITE_BUFFER, 0, STAGING_BYTES, access);
    BR_TRY(br_gl_status("allocate memory to read the GPU's through"));
    return gpu->staged ? BR_OK : BR_FAIL_MEMORY();
}

/* NVIDIA's driver moves a buffer to host memory if it is read directly, so a copy of it is read. */
br_status br_gl_read(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size, void *to) {
    br_gl.bind(GL_COPY_READ_BUFFER, name);
    if (!gpu->features.has_buffer_storage) {
        br_gl.read(GL_COPY_READ_BUFFER, offset, size, to);
        return br_gl_finish(gpu);
    }
    if (!gpu->staged)
        BR_TRY(create_staging(gpu));
    br_gl.bind(GL_COPY_WRITE_BUFFER, gpu->staging);
    for (int64_t done = 0; done < size; done += STAGING_BYTES) {
        int64_t part = br_min(size - done, STAGING_BYTES);
        br_gl.copy(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset + done, 0, part);
        BR_TRY(br_gl_finish(gpu));
        memcpy((char *)to + done, gpu->staged, (size_t)part);
    }
    return BR_OK;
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
    br_gl_clear(job->to.name, job->to.offset, job->size);
    return br_gl_status("clear GPU memory");
}

static br_status copy_task(void *data) {
    const request *job = data;
    const side *to = &job->to, *from = &job->from;
    if (to->host)
        return br_gl_read(job->gpu, from->name, from->offset, job->size, to->host);
    br_gl.bind(GL_COPY_READ_BUFFER, from->name);
    br_gl.bind(GL_COPY_WRITE_BUFFER, to->name);
    for (int64_t done = 0, part; done < job->size; done += part) {
        part = br_min(job->size - done, from->host ? UPLOAD_BYTES : STEP_BYTES);
        if (from->host)
            br_gl.write(GL_COPY_WRITE_BUFFER, to->offset + done, part, from->host + done);
        else
            br_gl.copy(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from->offset + done,
                       to->offset + done, part);
    }
    if (!from->host) /* or NVIDIA's driver lets a later write overtake the copy */
        br_gl.finish();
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
    br_gl_gpu *gpu = device->state;
    int64_t place = br_gl_object_at(gpu, (uintptr_t)memory, &size) - gpu->objects;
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
