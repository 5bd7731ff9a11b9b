/* marks.c: when the GPU reached a point in its work, from timestamp queries. */
#include "base/clock.h"
#include "device/gl/gpu.h"

typedef struct query {
    br_gl_gpu *gpu;
    unsigned name;
    bool waits, is_pending;
    int64_t time;
} query;

static br_status mark_task(void *data) {
    query *job = data;
    if (!job->gpu->clock_offset) {
        int64_t now = 0;
        br_gl.integer(GL_TIMESTAMP, &now);
        job->gpu->clock_offset = br_clock_nanoseconds() - now;
    }
    br_gl.create_queries(1, &job->name);
    br_gl.stamp(job->name, GL_TIMESTAMP);
    return BR_OK;
}

br_mark br_gl_mark(br_device *device, void *queue) {
    (void)queue;
    query job = {device->state};
    br_gl_thread_run(job.gpu->thread, mark_task, &job);
    return (br_mark){.number = job.name};
}

static br_status read_task(void *data) {
    query *job = data;
    int64_t is_available = true, time = 0;
    if (!job->waits)
        br_gl.query_integer(job->name, GL_QUERY_RESULT_AVAILABLE, &is_available);
    if ((job->is_pending = !is_available))
        return BR_OK;
    br_gl.query_integer(job->name, GL_QUERY_RESULT, &time);
    br_gl.delete_queries(1, &job->name);
    if (time != 0)
        job->time = time + job->gpu->clock_offset;
    return BR_OK;
}

bool br_gl_read_mark(br_device *device, br_mark mark, bool waits, int64_t *time) {
    query job = {device->state, (unsigned)mark.number, waits, .time = *time};
    br_gl_thread_run(job.gpu->thread, read_task, &job);
    *time = job.time;
    return !job.is_pending;
}
