/* outputs.c: what the later stages may rely on in kernels with vouts, scatter outputs and groups,
 * and in the old dialect. */
#include "compile.h"

static const br_kernel_decl *last_kernel(br_arena *arena, bool is_brookgpu, const char *text) {
    compiled *c = BR_NEW(arena, compiled, 1);
    c->unit.is_brookgpu = is_brookgpu;
    CHECK_OK(compile(arena, (br_source){.path = "test.br", .text = text}, c));
    return &c->unit.kernels.items[c->unit.kernels.count - 1];
}

TEST_WITH_ARENA(parameters_are_described) {
    const ir_kernel *k = last_kernel(arena, false,
                                     "kernel void k(iter float2 a<>, vout[2 + 1] int b<>, vout[] "
                                     "fixed3 c<>, out float d[][]) {}")
                             ->kernel;
    CHECK(k->params[0].kind == IR_PARAM_INPUT && k->params[0].is_iterator && !k->is_brookgpu);
    CHECK(k->params[1].kind == IR_PARAM_VOUT && k->params[1].most_pushes == 3);
    CHECK(k->params[2].most_pushes == 0 && k->params[2].type == br_ir_builtin_layout("fixed3"));
    CHECK(k->params[3].kind == IR_PARAM_SCATTER && k->params[3].rank == 2);
}

TEST_WITH_ARENA(fixed_members_are_small_and_of_their_own_type) {
    const ir_kernel *k =
        last_kernel(arena, false,
                    "typedef struct { fixed3 a; shortfixed b; } T; kernel void k(out T r<>) {}")
            ->kernel;
    const ir_layout *type = k->params[0].type;
    CHECK(type->size == 6 && type->scalars[2].memory == IR_U8 && type->scalars[2].offset == 2);
    CHECK(type->scalars[3].memory == IR_U16 && type->scalars[3].offset == 4);
    CHECK_CONTAINS(type->signature, "fixed3");
}

static void check_runs(const ir_kernel *kernel, ir_op op, int runs) {
    IR_EACH (inst, &kernel->function.body) {
        if (inst->op != op || inst->field.scalar != 0)
            continue;
        const ir_inst *next = inst;
        for (int i = 0; i < kernel->params[inst->field.param].type->scalar_count;
             i++, next = next->next) {
            CHECK(next && next->op == op && next->field.scalar == i);
            CHECK(op == IR_PUSH ||
                  (next->args[0] == inst->args[0] && next->args[0]->op == IR_LOCATE));
        }
        runs--;
    }
    CHECK_EQUAL(runs, 0);
}

TEST_WITH_ARENA(an_elements_scalars_are_written_back_to_back) {
    const ir_kernel *k =
        last_kernel(arena, false,
                    "typedef struct { fixed2 a[2]; double b; } T;"
                    "kernel void k(T t<>, vout[] T v<>, out T s[], out fixed3 c[]) {"
                    "    v = s[t.b] = t; push(v); c[1].zxy = t.b > 0 ? 1 : t.b; }")
            ->kernel;
    check_runs(k, IR_SCATTER, 2);
    check_runs(k, IR_PUSH, 1);
}

TEST_WITH_ARENA(a_group_is_part_of_its_kernel) {
    const br_kernel_decl *decl =
        last_kernel(arena, true,
                    "Attribute[GroupSize(2 * 32)] kernel void k(out float r[]) {"
                    "    shared float4 a[64], b; r[0] = a[1] + b; }");
    CHECK(decl->span.first == 0 && decl->kernel->is_brookgpu && !decl->kernel->is_block);
    CHECK_EQUAL(decl->kernel->group_size, 64);
    CHECK_EQUAL(decl->kernel->shared_bytes, 65 * 16);
}

TEST_WITH_ARENA(an_old_program_may_reuse_the_names_of_system_headers) {
    const br_kernel_decl *decl =
        last_kernel(arena, true,
                    "#include <stdlib.h>\ntypedef float3 div_t;\nvoid host(out float s<>);\n"
                    "kernel void k(out div_t r<>) {}");
    CHECK(decl->kernel->params[0].type == br_ir_builtin_layout("float3"));
}

TEST_WITH_ARENA(a_long_sum_of_old_literals_is_not_nesting) {
    br_text text = {.arena = arena};
    br_text_add(&text, "kernel void k(float x<>, out float r<>) { r = (x > 0)");
    for (int i = 0; i < 50000; i++)
        br_text_add(&text, " + 1");
    br_text_add(&text, "; }");
    CHECK(last_kernel(arena, true, text.data)->kernel->function.id_count > 50000);
}
