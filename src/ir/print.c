#include "ir/print.h"

#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>

static void print_reference(br_text *out, const ir_inst *inst) {
    br_text_printf(out, "%%%s%s%d", inst->name ? inst->name : "", inst->name ? "." : "", inst->id);
}

static void print_constant(br_text *out, ir_type type, uint64_t bits) {
    if (!ir_is_float(type)) {
        if (ir_is_signed(type))
            br_text_printf(out, " %" PRId64, ir_to_int(type, bits));
        else
            br_text_printf(out, " %" PRIu64, bits);
        return;
    }
    double value = type == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits);
    br_text_add(out, " ");
    if (isfinite(value))
        br_text_real(out, value, type == IR_F32);
    else
        br_text_add(out, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static void print_details(br_text *out, const ir_kernel *kernel, const ir_inst *inst) {
    switch (inst->op) {
    case IR_CONST: print_constant(out, inst->type, inst->bits); break;
    case IR_POSITION: br_text_printf(out, " %c", "xyzw"[inst->slot]); break;
    case IR_GRID:
    case IR_FENCE:
    case IR_SHUFFLE: br_text_printf(out, " %d", inst->slot); break;
    case IR_SYMBOL: br_text_printf(out, " %s", kernel->symbols[inst->slot].name); break;
    case IR_PRINT:
        br_text_add(out, " ");
        br_text_c_literal(out, inst->format, strlen(inst->format));
        break;
    case IR_OFFSET:
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        if (!inst->ref || inst->ref->op != IR_ARRAY)
            br_text_printf(out, " [* %d + %d]", inst->access.stride, inst->access.offset);
        break;
    case IR_ARRAY:
        br_text_printf(out, " %s[%d]", br_ir_type_name(inst->array.element), inst->array.count);
        for (int i = 0; inst->array.data && i < inst->array.count; i++)
            print_constant(out, inst->array.element, inst->array.data[i]);
        break;
    case IR_INPUT_POSITION:
        br_text_printf(out, " %s %c", kernel->params[inst->field.param].name,
                       "xyzw"[inst->field.scalar]);
        break;
    case IR_LOCATE: br_text_printf(out, " %s", kernel->params[inst->field.param].name); break;
    case IR_SCATTER:
    case IR_PUSH:
    case IR_PARAM:
    case IR_PREVIOUS:
    case IR_GATHER:
    case IR_RESULT: {
        const ir_param *param = &kernel->params[inst->field.param];
        br_text_printf(out, " %s%s", param->name, param->type->scalars[inst->field.scalar].path);
        break;
    }
    default: break;
    }
}

static void print_list(br_text *out, const ir_kernel *kernel, const ir_list *list, int depth) {
    IR_EACH (inst, list) {
        br_text_printf(out, "%*s", 4 * depth, "");
        bool is_breakable = inst->op == IR_BLOCK || inst->op == IR_LOOP;
        if (is_breakable || br_ir_ops[inst->op].kind != IR_CLASS_EFFECT) {
            print_reference(out, inst);
            br_text_add(out, " = ");
        }
        br_text_add(out, br_ir_ops[inst->op].name);
        if (inst->type != IR_VOID)
            br_text_printf(out, " %s", br_ir_type_name(inst->type));
        print_details(out, kernel, inst);
        for (int i = inst->ref ? -1 : 0; i < inst->arg_count; i++) {
            br_text_add(out, " ");
            print_reference(out, i < 0 ? inst->ref : inst->args[i]);
        }
        if (is_breakable || inst->op == IR_IF) {
            br_text_add(out, " {\n");
            print_list(out, kernel, &inst->body, depth + 1);
            if (inst->otherwise.first)
                br_text_printf(out, "%*s} else {\n", 4 * depth, "");
            print_list(out, kernel, &inst->otherwise, depth + 1);
            br_text_printf(out, "%*s}", 4 * depth, "");
        }
        br_text_add(out, "\n");
    }
}

void br_ir_print_kernel(br_text *out, const ir_kernel *kernel) {
    static const char *const kinds[] = {[IR_PARAM_CONSTANT] = "constant",
                                        [IR_PARAM_INPUT] = "input",
                                        [IR_PARAM_OUTPUT] = "output",
                                        [IR_PARAM_GATHER] = "gather",
                                        [IR_PARAM_ACCUMULATOR] = "accumulator",
                                        [IR_PARAM_SCATTER] = "scatter",
                                        [IR_PARAM_VOUT] = "vout"};
    br_text_printf(out, "%s %s(",
                   kernel->is_block       ? "block"
                   : kernel->is_reduction ? "reduce"
                                          : "kernel",
                   kernel->name);
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        br_text_printf(out, "%s%s %s %s", i ? ", " : "", kinds[param->kind], param->type->name,
                       param->name);
        for (int axis = 0; axis < param->rank; axis++)
            br_text_add(out, "[]");
    }
    br_text_add(out, ") {\n");
    print_list(out, kernel, &kernel->function.body, 1);
    br_text_add(out, "}\n");
}
