/* buffers.c: making, clearing, writing, copying and reading buffer objects, in the order asked for.
 *
 * NVIDIA's driver lets glBufferSubData and glClearBufferSubData overtake earlier copies and
 * dispatches. So those run alone, and a few bytes are copied from mapped memory instead. */
#include "base/error.h"
#include "device/gl/gpu.h"

#include <string.h>

enum {
    WRITTEN_ZEROS = 4096,
    SMALL_WRITE = 64 << 10,
    OUTBOX_BYTES = 1 << 20,
    STAGING_BYTES = 8 << 20,
    UPLOAD_BYTES = 32 << 20, /* at once, since a driver first copies them */
    STEP_BYTES = 1 << 30     /* of a copy or a clear */
};

br_status br_gl_finish(br_gl_gpu *gpu) {
    br_gl.finish();
    gpu->is_lost |= gpu->features.reports_resets && br_gl.reset_status() != 0;
    if (gpu->is_lost)
        return BR_FAIL(BR_ERROR_DEVICE,
                       "the OpenGL context was lost with all its streams: the GPU was reset, as "
                       "it is when a kernel runs for longer than the driver allows");
    return br_gl_status("finish the GPU's work");
}

static br_status create_mapped(br_gl_mapped *buffer, int64_t size, unsigned access) {
    access |= GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    br_gl.delete_buffers(1, &buffer->name); /* of an attempt that failed */
    br_gl.create_buffers(1, &buffer->name);
    br_gl.bind(GL_COPY_WRITE_BUFFER, buffer->name);
    br_gl.buffer_storage(GL_COPY_WRITE_BUFFER, size, NULL, access | GL_CLIENT_STORAGE_BIT);
    buffer->memory = br_gl.map(GL_COPY_WRITE_BUFFER, 0, size, access);
    BR_TRY(br_gl_status("allocate memory to reach the GPU's through"));
    return buffer->memory ? BR_OK : BR_FAIL_MEMORY();
}

br_status br_gl_create_outbox(br_gl_gpu *gpu) {
    return gpu->features.has_buffer_storage
               ? create_mapped(&gpu->outbox, OUTBOX_BYTES, GL_MAP_WRITE_BIT)
               : BR_OK;
}

void br_gl_copy_between(unsigned to, int64_t to_offset, unsigned from, int64_t from_offset,
                        int64_t size) {
    br_gl.bind(GL_COPY_READ_BUFFER, from);
    br_gl.bind(GL_COPY_WRITE_BUFFER, to);
    for (int64_t done = 0; done < size; done += STEP_BYTES)
        br_gl.copy(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, from_offset + done, to_offset + done,
                   br_min(size - done, STEP_BYTES));
}

static void write_through_outbox(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size,
                                 const void *from) {
    if (gpu->outbox_used + size > OUTBOX_BYTES) {
        br_gl.finish();
        gpu->outbox_used = 0;
    }
    memcpy(gpu->outbox.memory + gpu->outbox_used, from, (size_t)size);
    br_gl_copy_between(name, offset, gpu->outbox.name, gpu->outbox_used, size);
    gpu->outbox_used += br_round_up(size, 64);
}

void br_gl_write(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size, const void *from) {
    if (gpu->features.has_buffer_storage && size <= SMALL_WRITE) {
        write_through_outbox(gpu, name, offset, size, from);
        return;
    }
    br_gl.finish();
    br_gl.bind(GL_COPY_WRITE_BUFFER, name);
    for (int64_t done = 0; done < size; done += UPLOAD_BYTES)
        br_gl.write(GL_COPY_WRITE_BUFFER, offset + done, br_min(size - done, UPLOAD_BYTES),
                    (const char *)from + done);
    br_gl.finish();
}

/* A few zeros are written. A clear of many takes whole words. */
void br_gl_clear(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size) {
    static const char zeros[WRITTEN_ZEROS];
    int64_t head = size <= WRITTEN_ZEROS ? size : -offset & 3;
    int64_t tail = (size - head) % 4, end = offset + size - tail;
    if (head > 0)
        br_gl_write(gpu, name, offset, head, zeros);
    if (tail > 0)
        br_gl_write(gpu, name, end, tail, zeros);
    if (head == size)
        return;
    br_gl.finish();
    br_gl.bind(GL_COPY_WRITE_BUFFER, name);
    for (int64_t at = offset + head; at < end; at += STEP_BYTES)
        br_gl.clear(GL_COPY_WRITE_BUFFER, GL_R32UI, at, br_min(end - at, STEP_BYTES),
                    GL_RED_INTEGER, GL_UNSIGNED_INT, zeros);
    br_gl.barrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    br_gl.finish();
}

/* A buffer that cannot be mapped stays in video memory. A driver may find room for it only when it
 * is first used, so it is used here. */
br_status br_gl_create_buffer(br_gl_gpu *gpu, int64_t size, unsigned *name) {
    br_gl.create_buffers(1, name);
    br_gl.bind(GL_COPY_WRITE_BUFFER, *name);
    if (gpu->features.has_buffer_storage)
        br_gl.buffer_storage(GL_COPY_WRITE_BUFFER, size, NULL, GL_DYNAMIC_STORAGE_BIT);
    else
        br_gl.buffer_data(GL_COPY_WRITE_BUFFER, size, NULL, GL_STATIC_COPY);
    br_status status = br_gl_status("allocate GPU memory");
    if (status == BR_OK) {
        br_gl_clear(gpu, *name, 0, 16);
        br_gl.finish();
        status = br_gl_status("allocate GPU memory");
    }
    if (status != BR_OK) {
        br_gl.delete_buffers(1, name);
        *name = 0;
    }
    return status;
}

/* NVIDIA's driver moves a buffer to host memory if it is read directly, so a copy of it is read. */
br_status br_gl_read(br_gl_gpu *gpu, unsigned name, int64_t offset, int64_t size, void *to) {
    br_gl.bind(GL_COPY_READ_BUFFER, name);
    if (!gpu->features.has_buffer_storage) {
        br_gl.read(GL_COPY_READ_BUFFER, offset, size, to);
        return br_gl_finish(gpu);
    }
    if (!gpu->staging.memory)
        BR_TRY(create_mapped(&gpu->staging, STAGING_BYTES, GL_MAP_READ_BIT));
    br_gl.bind(GL_COPY_WRITE_BUFFER, gpu->staging.name);
    for (int64_t done = 0; done < size; done += STAGING_BYTES) {
        int64_t part = br_min(size - done, STAGING_BYTES);
        br_gl.copy(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset + done, 0, part);
        BR_TRY(br_gl_finish(gpu));
        memcpy((char *)to + done, gpu->staging.memory, (size_t)part);
    }
    return BR_OK;
}
