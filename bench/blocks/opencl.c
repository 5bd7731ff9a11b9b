/* opencl.c: runs kernels.cl on PoCL's CPU device. */
#define CL_TARGET_OPENCL_VERSION 120

#include "launch.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void check(const char *what, cl_int status) {
    char why[32];
    snprintf(why, sizeof why, "OpenCL error %d", status);
    if (status != CL_SUCCESS)
        give_up(what, why);
}

#define CHECK(call) check(#call, call)

/* In huge pages, as the other sides' memory is. `*memory` is the caller's to free. */
static cl_mem new_buffer(const float *values, long count, float **memory) {
    size_t bytes = count * sizeof(float);
    *memory = allocate(count);
    values ? memcpy(*memory, values, bytes) : memset(*memory, 0, bytes);
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, *memory, &status);
    check("clCreateBuffer", status);
    return buffer;
}

static void launch_and_wait(cl_kernel kernel, const launch *l) {
    size_t group[] = {l->threads[0], l->threads[1]};
    size_t all[] = {group[0] * l->blocks[0], group[1] * l->blocks[1]};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, all, group, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static void run(const job *work, const launch *l) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, l->kernel, &status);
    if (status == CL_INVALID_KERNEL_NAME) {
        decline("the kernel needs sub-groups");
        return;
    }
    check("clCreateKernel", status);
    float *memory[3];
    cl_mem buffers[] = {new_buffer(work->x, l->x_count, &memory[0]),
                        new_buffer(work->y, l->y_count, &memory[1]),
                        new_buffer(NULL, l->out_count, &memory[2])};
    for (cl_uint i = 0; i < 3; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    CHECK(clSetKernelArg(kernel, 3, sizeof l->n, &l->n));
    while (repeat())
        launch_and_wait(kernel, l);

    size_t bytes = l->out_count * sizeof(float);
    float *result = allocate(l->out_count), zero = 0;
    CHECK(clEnqueueFillBuffer(queue, buffers[2], &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
    launch_and_wait(kernel, l);
    CHECK(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, result, 0, NULL, NULL));
    report_output(l, result);
    CHECK(clReleaseKernel(kernel));
    for (int i = 0; i < 3; i++) {
        CHECK(clReleaseMemObject(buffers[i]));
        free(memory[i]);
    }
}

/* Leaves the platform's version in `about`. */
static cl_device_id find_pocl(char *about, size_t size) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id device;
        CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, size, about, NULL));
        if (strstr(about, "PoCL") &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2 || chdir(argv[1]) != 0)
        give_up(argv[0], "its argument is the folder of kernels.cl");
    char about[512];
    cl_device_id device = find_pocl(about, sizeof about);
    if (!device) {
        decline("OpenCL has no CPU device of PoCL");
        putchar('\n');
        return 0;
    }
    about[strcspn(about, ",")] = '\0';

    cl_int status;
    const char *source = "#include \"kernels.cl\"\n";
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("clCreateContext", status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check("clCreateCommandQueue", status);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check("clCreateProgramWithSource", status);
    CHECK(clBuildProgram(program, 1, &device, "-I.", NULL, NULL));
    serve_launches(about, run);
    return 0;
}
