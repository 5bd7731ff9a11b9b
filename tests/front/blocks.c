/* blocks.c: what the other parts learn about block kernels: descriptions, variables and the form
 * of their accesses. */
#include "compile.h"

static const br_source program = {
    .path = "program.cu",
    .text = "const int N = 8;\n"
            "struct Item { char tag; float4 at; float2 by; };\n"
            "__constant__ short weights[] = {1, -2}, spare;\n"
            "extern __shared__ float pool[];\n"
            "__device__ __managed__ double total;\n"
            "__host__ __device__ int next(int i) { return i + 1; }\n"
            "__device__ int peek(volatile int *p) {\n"
            "    return *p;\n"
            "}\n"
            "__global__ void __launch_bounds__(N * 16, 2)\n"
            "k(const Item *__restrict__ items, void *raw, int *flag, int i) {\n"
            "    __shared__ double tile[N][N + 1];\n"
            "    float4 at = items[i].at;\n"
            "#pragma unroll 4\n"
            "    for (int j = 0; j < N; j++)\n"
            "        tile[threadIdx.y][threadIdx.x] = at.x + peek(flag);\n"
            "#pragma unroll\n"
            "    while (i < N) i = next(i);\n"
            "    printf(\"%d %ld %hhx %zu %lf%%\\n\", sizeof at, i, i, threadIdx.x, at.y);\n"
            "}\n"
            "int main() { dim3 b(4, 4); k<<<1, b>>>(0, 0, 0, 0); }\n"};

static const ir_inst *find_in(const ir_list *list, ir_op op, int line) {
    IR_EACH (inst, list) {
        if (inst->op == op && inst->location.line == line)
            return inst;
        const ir_inst *inner = find_in(&inst->body, op, line);
        if (inner)
            return inner;
    }
    return NULL;
}

static const ir_inst *find(const ir_kernel *kernel, ir_op op, int line) {
    const ir_inst *found = find_in(&kernel->function.body, op, line);
    if (!found)
        FAIL("line %d has no %s", line, br_ir_ops[op].name);
    return found;
}

static void check_description(const br_unit *unit) {
    CHECK_EQUAL(unit->kernels.count, 3);
    CHECK(unit->kernels.items[0].is_host_too && !unit->kernels.items[1].is_host_too);
    CHECK(!unit->kernels.items[0].kernel && !unit->kernels.items[1].kernel);
    const ir_kernel *k = unit->kernels.items[2].kernel;
    CHECK(k->is_block && k->max_threads == 128 && k->min_blocks == 2);
    CHECK_EQUAL(k->shared_bytes, 8 * 9 * 8);
    CHECK(k->params[0].is_restrict && k->params[0].points_to_const && !k->params[2].is_restrict);
    CHECK(k->params[0].pointee->size == 48 && k->params[0].pointee->alignment == 16);
    CHECK(!k->params[1].pointee && k->params[1].type->scalars[0].memory == IR_PTR);
}

static void check_symbols(const br_unit *unit) {
    const ir_symbol *symbols = unit->symbols.items;
    const br_symbol_decl *decls = unit->symbol_decls.items;
    CHECK(unit->symbols.count == 3 && unit->symbol_decls.count == 3);
    CHECK(decls[0].count == 2 && decls[1].count == 0 && decls[2].first == 2);
    CHECK(symbols[0].is_constant && symbols[0].size == 4 && !symbols[1].initial);
    CHECK(memcmp(symbols[0].initial, (short[]){1, -2}, 4) == 0);
    CHECK(symbols[2].is_managed && !symbols[2].is_constant && symbols[2].location.line == 5);
}

static void check_code(const ir_kernel *k) {
    const ir_inst *item = find(k, IR_LOAD, 13), *cell = find(k, IR_STORE, 16);
    CHECK(item->args[0]->type == IR_I32 && item->access.stride == 48);
    CHECK(item->access.offset == 16 && item->access.alignment == 16 && !item->access.is_volatile);
    CHECK(cell->ref->op == IR_ADDRESS && !strcmp(cell->ref->ref->name, "tile"));
    CHECK(cell->args[0]->type == IR_I32 && cell->access.stride == 8);
    CHECK(find(k, IR_LOAD, 8)->access.is_volatile);
    CHECK(find(k, IR_LOOP, 15)->unroll == 4 && find(k, IR_LOOP, 18)->unroll == -1);
    CHECK(!strcmp(find(k, IR_PRINT, 19)->format, "%lld %lld %x %llu %f%%\n"));
}

TEST_WITH_ARENA(a_unit_and_its_reduced_source_say_the_same) {
    br_source source = program;
    for (int round = 0; round < 2; round++) {
        compiled c = {0};
        CHECK_OK(compile(arena, source, &c));
        check_description(&c.unit);
        check_symbols(&c.unit);
        check_code(c.unit.kernels.items[2].kernel);
        source =
            (br_source){.path = "other.cu", .text = br_unit_source(&c.unit), .compiler = "/none"};
        CHECK(!strstr(source.text, "main"));
    }
}

TEST_WITH_ARENA(a_vector_at_an_odd_offset_still_states_its_alignment) {
    compiled c = {0};
    const char *text = "__global__ void k(float *p, int i) { *p = ((float4 *)(p + 1))[i].y; }";
    CHECK_OK(compile(arena, (br_source){.path = "t.cu", .text = text}, &c));
    const ir_inst *load = find(c.unit.kernels.items[0].kernel, IR_LOAD, 1);
    CHECK(load->access.alignment == 16 && load->access.offset == 4);
}

TEST(the_c_librarys_assert_is_named) {
    CHECK_ERROR(compile_as("t.cu", "#include <assert.h>\n__global__ void k(int i) { assert(i); }"),
                BR_ERROR_SOURCE, "assertions on the device");
}
