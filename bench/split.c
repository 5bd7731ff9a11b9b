/* split.c: how long Brook takes to cut kernels of 10,000 operations into passes. The time covers
 * all from the simplified kernel to the passes' kernels, and no compiling. */
#include "base/text.h"
#include "brook/brook.h"
#include "plan/split/passes.h"

#include <stdio.h>
#include <time.h>

enum { OPERATIONS = 10000, INPUTS = 32, OUTPUTS = 8 };

/* Values 0 to INPUTS - 1 are the inputs. A shape gives the two operands of each later value. */
typedef int operand_chooser(int value, int which);

static int scramble(int value, int which, int bound) {
    uint64_t bits = (uint64_t)(2 * value + which + 1) * 0x9E3779B97F4A7C15U;
    return (int)(((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U >> 33) % (uint64_t)bound);
}

static int chain(int value, int which) {
    return which ? value % INPUTS : value - 1;
}

/* The first half are leaves, and the rest join them pairwise. */
static int tree(int value, int which) {
    int joins = value - INPUTS - OPERATIONS / 2;
    return joins < 0 ? scramble(value, which, INPUTS) : INPUTS + 2 * joins + which;
}

static int stencil(int value, int which) {
    return value - INPUTS + which;
}

static int butterfly(int value, int which) {
    return (value - INPUTS) ^ which << value / INPUTS % 5;
}

static int near(int value, int which) {
    return value - 1 - (which ? scramble(value, which, 12) : 0);
}

static int anywhere(int value, int which) {
    return which ? scramble(value, which, value) : value - OUTPUTS;
}

static const struct {
    const char *name;
    operand_chooser *choose;
} shapes[] = {{"chain", chain},         {"tree", tree}, {"stencil", stencil},
              {"butterfly", butterfly}, {"near", near}, {"anywhere", anywhere}};

static const struct {
    const char *name;
    br_limits limits;
} machines[] = {{"4/1/64/32", {4, 1, 64, 32, BR_NO_LIMIT}},
                {"16/1/1024/32", {16, 1, 1024, 32, BR_NO_LIMIT}},
                {"16/4/1024/32", {16, 4, 1024, 32, BR_NO_LIMIT}},
                {"15 blocks", {BR_NO_LIMIT, BR_NO_LIMIT, BR_NO_LIMIT, BR_NO_LIMIT, 15}}};

static const char *write_kernel(br_arena *arena, operand_chooser *choose) {
    br_text text = {.arena = arena};
    br_text_add(&text, "kernel void graph(");
    for (int i = 0; i < INPUTS; i++)
        br_text_printf(&text, "float v%d<>, ", i);
    for (int i = 0; i < OUTPUTS; i++)
        br_text_printf(&text, "out float y%d<>%s", i, i < OUTPUTS - 1 ? ", " : ") {\n");
    int end = INPUTS + OPERATIONS;
    for (int i = INPUTS; i < end; i++)
        br_text_printf(&text, "float v%d = fma(v%d, %d.5f, v%d);\n", i, choose(i, 0), i,
                       choose(i, 1));
    for (int i = 0; i < OUTPUTS; i++)
        br_text_printf(&text, "y%d = v%d;\n", i, end - 2 - i);
    br_text_add(&text, "}\n");
    return br_text_string(&text);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static br_status time_split(const char *shape, const br_kernel *kernel, size_t machine) {
    int buffers[INPUTS + OUTPUTS];
    for (size_t i = 0; i < BR_COUNTOF(buffers); i++)
        buffers[i] = 1;
    br_module *home = br_module_create(false, kernel->module);
    if (!home)
        return BR_ERROR_MEMORY;
    br_passes passes;
    double start = seconds();
    br_status status =
        br_split_kernel(&(br_split_job){kernel, machines[machine].limits, buffers}, home, &passes);
    if (status == BR_OK)
        printf("%-10s %10d  %-13s %6d %9lld %8.3f\n", shape, kernel->demand.instructions,
               machines[machine].name, passes.count, (long long)passes.cost, seconds() - start);
    br_module_drop(home);
    return status;
}

static br_status time_shapes(br_arena *arena, void *data) {
    (void)data;
    printf("shape      operations  limits        passes      cost  seconds\n");
    for (size_t i = 0; i < BR_COUNTOF(shapes); i++) {
        br_module *module;
        BR_TRY(br_module_load(&(br_module_desc){.source = write_kernel(arena, shapes[i].choose)},
                              &module));
        br_status status = BR_OK;
        for (size_t machine = 0; machine < BR_COUNTOF(machines) && status == BR_OK; machine++)
            status = time_split(shapes[i].name, module->kernels.items, machine);
        br_module_release(module);
        BR_TRY(status);
    }
    return BR_OK;
}

int main(void) {
    if (br_with_arena(time_shapes, NULL) == BR_OK)
        return 0;
    fprintf(stderr, "%s\n", br_last_error());
    return 1;
}
