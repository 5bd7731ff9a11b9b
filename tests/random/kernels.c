/* kernels.c: the source of a random program: types, tables, helpers and maps. */
#include "kernels.h"

const type *from_palette(program *p) {
    return p->palette[one_in(&p->dice, 3) ? 0 : roll(&p->dice, PALETTE_SIZE)];
}

static const type *write_struct_type(writer *w, const type *inner) {
    const type *t = random_struct(w->dice, w->out, new_name(w, "S"), inner);
    write_line(w, "kernel $T zero_$T() { $T zero; return zero; }", t);
    return t;
}

static void write_types(program *p, writer *w) {
    p->palette[0] = random_vector(w->arena, w->dice, one_in(w->dice, 3) ? NUMBERS : REALS);
    p->palette[1] = random_vector(w->arena, w->dice, INTEGERS);
    if (p->has_operations && one_in(w->dice, 4))
        p->palette[1] = random_fixed(w->arena, w->dice);
    if (one_in(w->dice, 2))
        p->palette[2] = random_vector(w->arena, w->dice, ALL_SCALARS);
    else
        p->palette[2] =
            write_struct_type(w, one_in(w->dice, 4) ? write_struct_type(w, NULL) : NULL);
}

static void write_table(writer *w) {
    variable table = {new_name(w, "table"), .uniform = true};
    table.type = vector_type(w->arena, random_scalar(w->dice, NUMBERS), 1);
    table.length = roll_between(w->dice, 1, 9);
    br_text_printf(w->out, "const %s %s[] = {", table.type->name, table.name);
    for (int i = 0; i < table.length; i++)
        br_text_printf(w->out, "%s%s", i ? ", " : "", random_literal(w, table.type->kind));
    br_text_add(w->out, "};\n");
    BR_PUSH(w->arena, &w->scope, table);
}

static void write_helper(program *p, writer *w) {
    helper h = {.name = new_name(w, "helper")};
    h.result = as_computed(from_palette(p));
    h.input = as_computed(from_palette(p));
    h.output = random_vector(w->arena, w->dice, ALL_SCALARS);
    br_text_printf(w->out, "\nkernel %s %s(%s a, out %s b) {\n", h.result->name, h.name,
                   h.input->name, h.output->name);
    size_t scope = w->scope.count;
    BR_PUSH(w->arena, &w->scope, (variable){"a", .type = h.input});
    BR_PUSH(w->arena, &w->scope, (variable){"b", h.output, .writable = true});
    w->result = h.result, w->indent = 1;
    write_statements(w, 3);
    write_line(w, "return $v;", h.result);
    w->result = NULL, w->indent = 0;
    w->scope.count = scope;
    br_text_add(w->out, "}\n");
    BR_PUSH(w->arena, &w->helpers, h);
}

/* Signatures */

void add_parameter(kernel *k, role r, const type *t, int rank) {
    k->parameters[k->parameter_count++] = (parameter){r, t, rank};
}

void add_gather(program *p, kernel *k, const type *t, bool any_rank) {
    int lowest = any_rank ? 1 : p->shapes[0].rank;
    int rank = one_in(&p->dice, 3) ? roll_between(&p->dice, lowest, 4) : p->shapes[0].rank;
    add_parameter(k, GATHER, t, rank);
}

const char *declaration_of(br_arena *arena, parameter param, const char *name) {
    const char *qualifier = param.role == OUTPUT || param.role == SCATTERED ? "out "
                            : param.role == RESULT                          ? "reduce "
                            : param.role == PUSHED ? br_format(arena, "vout[%.0d] ", param.bound)
                                                   : "";
    return br_format(arena, "%s%s %s%s%.*s", qualifier, param.type->name, name,
                     param.role == CONSTANT || param.rank > 0 ? "" : "<>", 2 * param.rank,
                     "[][][][]");
}

void write_signature(writer *w, const kernel *k) {
    int counts[RESULT + 1] = {0};
    bool reduces = k->parameters[k->parameter_count - 1].role == RESULT;
    br_text_printf(w->out, "\n%s void %s(", reduces ? "reduce" : "kernel", k->name);
    for (int i = 0; i < k->parameter_count; i++) {
        parameter param = k->parameters[i];
        variable v = {br_format(w->arena, "%c%d", "kxgospr"[param.role], counts[param.role]++),
                      as_computed(param.type), .gather_rank = param.rank,
                      .writable = param.role == OUTPUT || param.role == PUSHED,
                      .uniform = param.role == CONSTANT};
        br_text_printf(w->out, "%s%s", i ? ", " : "", declaration_of(w->arena, param, v.name));
        if (param.role != SCATTERED)
            BR_PUSH(w->arena, &w->scope, v);
    }
    br_text_add(w->out, ") {\n");
    w->placed = counts[OUTPUT] > 0 ? "o0" : "x0";
}

/* Maps */

void write_map_body(writer *w, kernel *k, int size, const char *ending) {
    size_t first = w->scope.count;
    write_signature(w, k);
    w->indent = 1, w->discards = false, w->inexact = k->accuracy != EXACT;
    if (w->effect) {
        write_line(w, "int pushes = 0; $T kept;", w->effect_type);
        BR_PUSH(w->arena, &w->scope, (variable){"kept", w->effect_type, .writable = true});
    }
    size_t end = w->scope.count;
    for (size_t i = first; i < end; i++) {
        variable v = w->scope.items[i];
        w->scope.count = i; /* it and the later outputs are still zero, which would be dull */
        if (v.writable && !one_in(w->dice, 8))
            write_line(w, br_format(w->arena, "%s = $v;", v.name), v.type);
    }
    w->scope.count = end;
    write_statements(w, size);
    for (size_t i = first; i < end; i++)
        if (!w->scope.items[i].writable && !w->scope.items[i].uniform)
            write_dependence(w, &w->scope.items[end - 1], &w->scope.items[i]);
    if (w->asks_for_inputs_place && k->parameters[1].role == INPUT)
        write_dependence(w, &w->scope.items[end - 1],
                         &(variable){"indexof(x0)", .type = vector_type(w->arena, FLOAT, 4)});
    if (ending)
        write_line(w, ending, w->scope.items[end - 1].type);
    k->discards = w->discards;
    w->indent = 0, w->scope.count = first;
    br_text_add(w->out, "}\n");
}

static kernel write_map(program *p, writer *w, accuracy allowed, int size) {
    kernel k = {new_name(w, "map"), .accuracy = allowed};
    add_parameter(&k, CONSTANT, vector_type(w->arena, INT, 1), 0);
    if (one_in(w->dice, 2))
        add_parameter(&k, CONSTANT, as_computed(from_palette(p)), 0);
    for (int i = one_in(w->dice, 8) ? 0 : roll_between(w->dice, 1, 2); i > 0; i--)
        add_parameter(&k, INPUT, from_palette(p), 0);
    for (int i = one_in(w->dice, 2) ? 0 : roll_between(w->dice, 1, 2); i > 0; i--)
        add_gather(p, &k, from_palette(p), true);
    for (int i = one_in(w->dice, 3) ? roll_between(w->dice, 2, 3) : 1; i > 0; i--)
        add_parameter(&k, OUTPUT, from_palette(p), 0);
    write_map_body(w, &k, size, NULL);
    return k;
}

static kernel write_step(program *p, writer *w) {
    kernel k = {.name = "advance"};
    const type *t = p->palette[roll(w->dice, 2)];
    add_parameter(&k, CONSTANT, vector_type(w->arena, INT, 1), 0);
    add_parameter(&k, INPUT, t, 0);
    if (one_in(w->dice, 3))
        add_gather(p, &k, t, false);
    else
        add_parameter(&k, INPUT, t, 0);
    add_parameter(&k, OUTPUT, t, 0);
    w->depth = 1;
    /* Or else many rounds would end in infinity or zero, whatever happened on the way. */
    write_map_body(w, &k, 0,
                   is_in(as_computed(t)->kind, REALS) ? "o0 = frac(o0 * 0.7f) + k0 % 4;"
                                                      : "o0 = ($T)((o0 ^ o0 >> 3) + k0);");
    return k;
}

static kernel write_library_map(program *p, writer *w) {
    static const char *const calls[] = {
        "sin(x0)",          "cos(x0)",     "tan(x0)",       "asin(x0 / 16)", "acos(x0 / 16)",
        "atan(x0)",         "sinh(x0)",    "cosh(x0)",      "tanh(x0)",      "asinh(x0)",
        "exp(x0)",          "exp2(x0)",    "expm1(x0)",     "log(x0)",       "log2(x0)",
        "log10(x0)",        "log1p(x0)",   "cbrt(x0)",      "erf(x0)",       "erfc(x0)",
        "rsqrt(x0)",        "pow(x0, x1)", "atan2(x0, x1)", "hypot(x0, x1)", "fmod(x0, x1)",
        "remainder(x0, x1)"};
    kernel k = {new_name(w, "library"), .accuracy = BOUNDED};
    size_t scope = w->scope.count;
    add_parameter(&k, INPUT, p->palette[0], 0);
    add_parameter(&k, INPUT, p->palette[0], 0);
    add_parameter(&k, OUTPUT, p->palette[0], 0);
    write_signature(w, &k);
    br_text_printf(w->out, "    o0 = %s;\n}\n", PICK(w->dice, calls));
    w->scope.count = scope;
    return k;
}

void write_kernels(program *p) {
    writer *w = &(writer){.arena = p->arena, .dice = &p->dice, .out = &p->source, .depth = 2};
    write_types(p, w);
    if (one_in(w->dice, 2))
        write_table(w);
    for (int i = roll(w->dice, 3); i > 0; i--)
        write_helper(p, w);

    bool inexact = one_in(w->dice, 3);
    w->depth = p->has_operations ? 2 : 3;
    w->asks_for_inputs_place = p->has_operations && one_in(w->dice, 3);
    BR_PUSH(p->arena, &p->maps, write_map(p, w, inexact ? DRIFTING : EXACT, 1));
    BR_PUSH(p->arena, &p->maps, write_map(p, w, EXACT, 3));
    w->depth = 2;
    BR_PUSH(p->arena, &p->maps, write_map(p, w, EXACT, roll_between(w->dice, 4, 10)));
    if (inexact && is_in(p->palette[0]->kind, REALS))
        BR_PUSH(p->arena, &p->maps, write_library_map(p, w));
    p->step = write_step(p, w);
    /* A sum that stays on the device would leave little to compare with the reference. */
    unsigned rounding = !p->has_operations || inexact ? ROUNDS : 0;
    for (int i = 0; i < PALETTE_SIZE; i++)
        BR_PUSH(p->arena, &p->reductions,
                write_reduction(w, p->palette[i], TAKES_CONSTANT | ORDERED | rounding));
    if (p->has_operations)
        write_operation_kernels(p, w, rounding);
}

void write_word_kernels(program *p) {
    /* They are the same for every seed, so that they are compiled once. */
    writer *w = &(writer){.arena = p->arena, .dice = &(dice){1}, .out = &p->source};
    const type *word = vector_type(p->arena, UINT, 1);
    for (int i = 0; i < PALETTE_SIZE; i++)
        p->palette[i] = word;
    kernel map = {.name = "blend"};
    add_parameter(&map, CONSTANT, vector_type(w->arena, INT, 1), 0);
    add_parameter(&map, INPUT, word, 0);
    add_parameter(&map, INPUT, word, 0);
    add_parameter(&map, OUTPUT, word, 0);
    write_signature(w, &map);
    br_text_add(w->out,
                "    o0 = x0 * 2654435761u + (x1 >> 3) + k0 + (uint)instance_index();\n}\n");
    BR_PUSH(p->arena, &p->maps, map);
    BR_PUSH(p->arena, &p->reductions, write_reduction(w, word, TAKES_CONSTANT | ORDERED));
}
