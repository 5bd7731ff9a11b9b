/* access.c: moving elements in the widest units that the target and the alignment allow. */
#include "lower/forms.h"

#include "base/text.h"

enum { WORD = 4 };

int br_elements_per_access(const ir_layout *type) {
    return BR_WIDEST_ACCESS / (int)br_min(type->size & -type->size, BR_WIDEST_ACCESS);
}

br_run br_wire_run(br_lowering *l, int wire, ir_inst *index, int count) {
    const br_wire *carrier = &l->group->wires[wire];
    return (br_run){.buffer = l->buffers[l->slots[wire]],
                    .index = index,
                    .type = carrier->param->type,
                    .count = count,
                    .aligned = l->group->shapes.aligned,
                    .name = carrier->param->name};
}

/* Whether the type is nothing but scalars of this size. */
static bool is_made_of(const ir_layout *type, int size) {
    for (int i = 0; i < type->scalar_count; i++)
        if (br_ir_type_size(type->scalars[i].memory) != size)
            return false;
    return type->size == size * type->scalar_count;
}

/* The bytes that one access moves. A CPU takes any alignment, and deals best with whole lanes. */
static int unit_of(const br_lowering *l, const br_run *run) {
    const ir_layout *type = run->type;
    if (l->target->kind == BR_TARGET_CPU)
        return is_made_of(type, 8) ? 8 : type->size % WORD == 0 ? WORD : type->alignment;
    if (run->is_volatile) /* CUDA has no volatile form of the wider ones */
        return (int)br_min(type->alignment, WORD);
    int bytes = run->count * type->size;
    return run->aligned ? (int)br_min(bytes & -bytes, BR_WIDEST_ACCESS) : type->alignment;
}

static ir_type unit_type(int unit) {
    return unit == BR_WIDEST_ACCESS ? IR_WORDS4
           : unit == 8              ? IR_WORDS2
           : unit == WORD           ? IR_U32
           : unit == 2              ? IR_U16
                                    : IR_U8;
}

static ir_type stored_type(const ir_scalar *scalar) {
    return scalar->memory == IR_BOOL ? IR_U8 : scalar->memory;
}

static ir_access access_at(const br_run *run, ir_type memory, int offset) {
    return (ir_access){.memory = memory,
                       .stride = run->type->size,
                       .offset = offset,
                       .speculable = run->speculable,
                       .streaming = run->streaming,
                       .is_mutable = run->is_mutable || run->is_volatile,
                       .is_volatile = run->is_volatile};
}

static ir_inst *load_word(br_lowering *l, const br_run *run, int unit, int offset) {
    ir_inst *loaded = run->loaded ? *run->loaded : NULL;
    if (!loaded)
        loaded = br_ir_load(&l->b, run->buffer, run->index,
                            access_at(run, unit_type(unit), offset - offset % unit));
    if (run->loaded)
        *run->loaded = loaded;
    if (unit == WORD)
        return loaded;
    return br_ir_emit(&l->b, &(ir_inst){.op = IR_UNPACK,
                                        .type = IR_U32,
                                        .arg_count = 1,
                                        .args = {loaded},
                                        .slot = offset % unit / WORD});
}

static ir_inst *load_through_words(br_lowering *l, const br_run *run, int unit, ir_type type,
                                   int offset) {
    ir_inst *low = load_word(l, run, unit, offset);
    if (br_ir_type_size(type) < WORD)
        return br_ir_convert(&l->b, type, op_int(l, IR_SHR, low, 8 * (offset % WORD)));
    if (br_ir_type_size(type) == WORD)
        return br_ir_bitcast(&l->b, type, low);
    ir_inst *high = br_ir_convert(&l->b, IR_U64, load_word(l, run, unit, offset + WORD));
    return br_ir_bitcast(&l->b, type, op2(l, IR_OR, op_int(l, IR_SHL, high, 32), low));
}

ir_inst *br_load_scalar(br_lowering *l, const br_run *run, int element, int scalar) {
    const ir_scalar *field = &run->type->scalars[scalar];
    ir_type type = stored_type(field);
    int unit = unit_of(l, run), offset = element * run->type->size + field->offset;
    ir_inst *value = unit < WORD || unit <= br_ir_type_size(type)
                         ? br_ir_load(&l->b, run->buffer, run->index, access_at(run, type, offset))
                         : load_through_words(l, run, unit, type, offset);
    value = br_ir_convert(&l->b, ir_value_type(field->memory), value);
    return run->name ? named(br_format(l->arena, "%s%s", run->name, field->path), value) : value;
}

br_element br_load_element(br_lowering *l, const br_run *run, int element) {
    br_element value = BR_NEW(l->arena, ir_inst *, run->type->scalar_count);
    for (int i = 0; i < run->type->scalar_count; i++)
        value[i] = br_load_scalar(l, run, element, i);
    return value;
}

void br_store_scalar(br_lowering *l, const br_run *run, int scalar, ir_inst *value) {
    const ir_scalar *field = &run->type->scalars[scalar];
    ir_type type = stored_type(field);
    br_ir_store(&l->b, run->buffer, run->index, br_ir_convert(&l->b, ir_value_type(type), value),
                access_at(run, type, field->offset));
}

/* The run's bytes as u32 values of `size` bytes each. */
static ir_inst **cut_into_pieces(br_lowering *l, const br_run *run, const br_element *elements,
                                 int size) {
    int count = run->count * run->type->size / size;
    ir_inst **pieces = BR_NEW(l->arena, ir_inst *, count);
    for (int i = 0; i < count; i++)
        pieces[i] = br_ir_int(&l->b, IR_U32, 0);
    for (int e = 0; e < run->count; e++) {
        for (int i = 0; i < run->type->scalar_count; i++) {
            int offset = e * run->type->size + run->type->scalars[i].offset;
            int bytes = br_ir_type_size(run->type->scalars[i].memory);
            ir_inst **piece = &pieces[offset / size], *value = elements[e][i];
            if (bytes == 8) {
                value = br_ir_bitcast(&l->b, IR_U64, value);
                piece[0] = br_ir_convert(&l->b, IR_U32, value);
                piece[1] = br_ir_convert(&l->b, IR_U32, op_int(l, IR_SHR, value, 32));
            } else if (bytes == WORD) {
                *piece = br_ir_bitcast(&l->b, IR_U32, value);
            } else {
                value =
                    op_int(l, IR_AND, br_ir_convert(&l->b, IR_U32, value), (1 << 8 * bytes) - 1);
                *piece = op2(l, IR_OR, *piece, op_int(l, IR_SHL, value, 8 * (offset % size)));
            }
        }
    }
    return pieces;
}

static ir_inst *join_pieces(br_lowering *l, ir_inst *const *pieces, int unit) {
    if (unit <= WORD)
        return br_ir_convert(&l->b, ir_value_type(unit_type(unit)), pieces[0]);
    ir_inst pack = {.op = IR_PACK, .type = unit_type(unit), .arg_count = unit / WORD};
    for (int i = 0; i < pack.arg_count; i++)
        pack.args[i] = pieces[i];
    return br_ir_emit(&l->b, &pack);
}

void br_store_run(br_lowering *l, const br_run *run, const br_element *elements) {
    const ir_layout *type = run->type;
    int unit = unit_of(l, run), count = run->count * type->size / unit;
    bool is_direct = is_made_of(type, unit);
    int piece_size = (int)br_min(unit, WORD);
    ir_inst **pieces = is_direct ? NULL : cut_into_pieces(l, run, elements, piece_size);
    ir_inst **values = BR_NEW(l->arena, ir_inst *, count);
    ir_type *types = BR_NEW(l->arena, ir_type, count);
    for (int i = 0; i < count; i++) {
        types[i] =
            is_direct ? stored_type(&type->scalars[i % type->scalar_count]) : unit_type(unit);
        values[i] = is_direct
                        ? br_ir_convert(&l->b, ir_value_type(types[i]),
                                        elements[i / type->scalar_count][i % type->scalar_count])
                        : join_pieces(l, pieces + i * unit / piece_size, unit);
    }
    /* Back to back, so that a CPU can interleave them in registers. */
    for (int i = 0; i < count; i++)
        br_ir_store(&l->b, run->buffer, run->index, values[i], access_at(run, types[i], i * unit));
}

void br_prefetch(br_lowering *l, int wire, ir_inst *index, int stride) {
    br_ir_emit(&l->b, &(ir_inst){IR_PREFETCH, .arg_count = 1, .args = {index},
                                 .ref = l->buffers[l->slots[wire]], .access.stride = stride});
}
