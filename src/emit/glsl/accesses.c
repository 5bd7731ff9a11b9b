/* accesses.c: loads, stores and atomics as calls of their objects' functions. */
#include "emit/glsl/dialect.h"

const char *br_glsl_address_text(br_printer *p, const char *start, const ir_inst *index, int stride,
                                 int offset) {
    if (index->op == IR_CONST && index->bits == 0 && offset == 0)
        return start;
    return br_format(p->arena, "at_%s(%s, %s, %d, %d)", br_ir_type_name(index->type), start,
                     br_value_text(p, index, 0), stride, offset);
}

static const char *address_of(glsl_printer *g, const ir_inst *access) {
    const ir_inst *memory = access->ref;
    const char *start = memory->type == IR_PTR ? br_value_text(&g->p, memory, 0)
                                               : br_glsl_object_of(&g->objects, memory)->name;
    bool is_typed = memory->op == IR_ARRAY;
    return br_glsl_address_text(&g->p, start, access->args[0],
                                is_typed ? br_ir_type_size(memory->array.element)
                                         : access->access.stride,
                                is_typed ? 0 : access->access.offset);
}

/* One access to one object. */
typedef struct move {
    br_printer *p;
    const ir_inst *access;
    glsl_object *object;
    const char *address;
    ir_type memory;
    int size;
} move;

static const char *call(const move *m, unsigned use, const char *function, const char *more) {
    m->object->uses |= use;
    return br_format(m->p->arena, "%s_%s(%s%s%s)", m->object->name, function, m->address,
                     more ? ", " : "", more ? more : "");
}

static const char *value_in(const move *m, const char *words) {
    return m->size >= 4 ? br_glsl_from_words(m->p, m->memory, words)
                        : br_format(m->p->arena, "%s_in(%s, %s)", br_ir_type_name(m->memory), words,
                                    m->address);
}

static const char *load_words(const move *m) {
    return call(m, GLSL_LOAD << m->size / 8,
                (const char *const[]){"load", "load2", "load4"}[m->size / 8], NULL);
}

static void store(const move *m, const char *value) {
    br_printer *p = m->p;
    const char *words = br_glsl_to_words(p, ir_value_type(m->memory), value);
    br_print_line(
        p, "%s;",
        m->size < 4 ? call(m, GLSL_STORE_BITS, "store_bits",
                           br_format(p->arena, "%s, %d", words, 8 * m->size))
                    : call(m, GLSL_STORE << m->size / 8,
                           (const char *const[]){"store", "store2", "store4"}[m->size / 8], words));
}

/* Whether an atomic on unsigned words does it. */
static bool is_built_in(const move *m) {
    switch (m->access->access.atomic) {
    case IR_ATOMIC_ADD: return m->memory == IR_I32 || m->memory == IR_U32;
    case IR_ATOMIC_MIN:
    case IR_ATOMIC_MAX: return m->memory == IR_U32;
    case IR_ATOMIC_INC:
    case IR_ATOMIC_DEC: return false;
    default: return m->size == 4;
    }
}

static const char *operand_words(const move *m, int operand) {
    return br_glsl_to_words(m->p, m->access->type,
                            br_value_text(m->p, m->access->args[operand], 0));
}

/* What the atomic makes of a word. */
static const char *next_word(const move *m, const char *word) {
    br_printer *p = m->p;
    const ir_inst *atomic = m->access;
    const char *next = br_glsl_to_words(
        p, atomic->type,
        br_format(p->arena, "after_%s_%s(%s, %s, %s)", br_atomic_name(atomic->access.atomic),
                  br_ir_type_name(atomic->type), value_in(m, word),
                  br_value_text(p, atomic->args[1], 0),
                  br_value_text(p, atomic->args[atomic->arg_count - 1], 0)));
    return m->size == 4 ? next
                        : br_format(p->arena, "with_bits(%s, %s, %s, %d)", word, m->address, next,
                                    8 * m->size);
}

/* Gives the word as it was. */
static const char *atomic(const move *m) {
    br_printer *p = m->p;
    ir_atomic kind = m->access->access.atomic;
    bool is_private = glsl_is_array(m->object, IR_PRIVATE);
    if (is_built_in(m) && !is_private)
        return call(m, GLSL_ATOMIC << kind, br_atomic_name(kind),
                    kind == IR_ATOMIC_CAS
                        ? br_format(p->arena, "%s, %s", operand_words(m, 2), operand_words(m, 1))
                        : operand_words(m, 1));
    const char *word = br_fresh_name(p, "word"), *seen = br_fresh_name(p, "seen");
    br_print_line(p, "u32 %s = %s;", word, load_words(m));
    if (is_private) {
        br_print_line(p, "%s;", call(m, GLSL_STORE, "store", next_word(m, word)));
        return word;
    }
    br_print_line(p, "while (ALWAYS) {");
    br_print_line(p, "    u32 %s = %s;", seen,
                  call(m, GLSL_ATOMIC << IR_ATOMIC_CAS, "cas",
                       br_format(p->arena, "%s, %s", word, next_word(m, word))));
    br_print_line(p, "    if (%s == %s) break;", seen, word);
    br_print_line(p, "    %s = %s;", word, seen);
    br_print_line(p, "}");
    return word;
}

/* Gives the value, if there is one. */
static const char *access_object(br_printer *p, const ir_inst *access, glsl_object *object,
                                 const char *address) {
    const ir_access *how = &access->access;
    move m = {p, access, object, address, how->memory, br_ir_type_size(how->memory)};
    object->uses |= (how->is_volatile ? GLSL_VOLATILE : 0) | (how->is_mutable ? GLSL_COHERENT : 0);
    if (access->op == IR_STORE) {
        store(&m, br_value_text(p, access->args[1], 0));
        return NULL;
    }
    const char *words = access->op == IR_LOAD ? load_words(&m) : atomic(&m);
    if (glsl_is_array(object, IR_TABLE) && ir_is_float(access->type))
        return br_format(p->arena, "hidden_%s_from(%s)", br_ir_type_name(access->type), words);
    return value_in(&m, words);
}

static bool may_reach(const glsl_objects *objects, const ir_inst *access, size_t object) {
    return glsl_has_target(objects->targets[access->ref->id], object) &&
           (access->op == IR_LOAD || !glsl_is_array(&objects->list.items[object], IR_TABLE));
}

static void declare_as_zero(br_printer *p, const ir_inst *value) {
    const char *zero = br_expression_text(p, &(ir_inst){.op = IR_CONST, .type = value->type}, 0);
    br_print_declaration(p, value, &zero);
}

/* Tries the objects in turn. The last needs no test, unless the pointer may be to none of them. */
static void print_choice(glsl_printer *g, const ir_inst *access, size_t left, bool may_stray) {
    br_printer *p = &g->p;
    const char *address = br_fresh_name(p, "address"), *opening = "";
    br_print_line(p, "ptr %s = %s;", address, address_of(g, access));
    if (access->type != IR_VOID)
        declare_as_zero(p, access);
    for (size_t i = 0; i < g->objects.list.count; i++) {
        glsl_object *object = &g->objects.list.items[i];
        if (!may_reach(&g->objects, access, i))
            continue;
        if (--left == 0 && !may_stray) {
            br_print_line(p, "%s{", opening);
        } else {
            object->uses |= GLSL_HOLDS;
            br_print_line(p, "%sif (%s_holds(%s)) {", opening, object->name, address);
        }
        p->depth++;
        const char *value = access_object(p, access, object, address);
        if (value)
            br_print_line(p, "%s = %s;", p->names[access->id], value);
        p->depth--;
        opening = "} else ";
    }
    if (may_stray)
        br_print_line(p, "%s{\n%*s    report_stray_pointer();", opening, 4 * p->depth, "");
    br_print_line(p, "}");
    g->may_stray |= may_stray;
}

/* NVIDIA's driver 580 refuses or misreads some kernels with private arrays of 64 and 32 bits. */
static bool holds_word_pairs(const ir_inst *array) {
    return br_ir_type_size(array->array.element) == 8;
}

static void print_pair_access(br_printer *p, const ir_inst *access, const char *index) {
    const char *array = p->names[access->ref->id], *at = br_fresh_name(p, "at");
    ir_type type = access->ref->array.element;
    br_print_line(p, "i32 %s = 2 * i32(%s);", at, index);
    if (access->op == IR_STORE) {
        const char *words = br_fresh_name(p, "words");
        br_print_line(p, "uvec2 %s = %s;", words,
                      br_glsl_to_words(p, type, br_value_text(p, access->args[1], 0)));
        br_print_line(p, "%s[%s] = %s.x;", array, at, words);
        br_print_line(p, "%s[%s + 1] = %s.y;", array, at, words);
        return;
    }
    const char *value = br_glsl_from_words(
        p, type, br_format(p->arena, "uvec2(%s[%s], %s[%s + 1])", array, at, array, at));
    br_print_declaration(p, access, &value);
}

static void print_element_access(br_printer *p, const ir_inst *access) {
    const char *index = br_value_text(p, access->args[0], 0);
    if (holds_word_pairs(access->ref)) {
        print_pair_access(p, access, index);
        return;
    }
    const char *element =
        br_format(p->arena, access->args[0]->type == IR_I32 ? "%s[%s]" : "%s[i32(%s)]",
                  p->names[access->ref->id], index);
    if (access->op == IR_STORE)
        br_print_line(p, "%s = %s;", element, br_value_text(p, access->args[1], 0));
    else
        br_print_declaration(p, access, &element);
}

void br_glsl_print_access(glsl_printer *g, const ir_inst *access) {
    if (glsl_is_typed_private(access->ref)) {
        print_element_access(&g->p, access);
        return;
    }
    size_t count = 0, last = 0, all = g->objects.list.count;
    for (size_t i = 0; i < all; i++) {
        if (may_reach(&g->objects, access, i)) {
            count++;
            last = i;
        }
    }
    bool may_stray = count == 0 || glsl_has_target(g->objects.targets[access->ref->id], all);
    if (may_stray || count > 1) {
        print_choice(g, access, count, may_stray);
        return;
    }
    const char *value =
        access_object(&g->p, access, &g->objects.list.items[last], address_of(g, access));
    if (value)
        br_print_declaration(&g->p, access, &value);
}

/* Only a typed private array is declared where it stands. The others stand before main(). */
void br_glsl_print_array(glsl_printer *g, const ir_inst *inst) {
    br_printer *p = &g->p;
    const ir_array *array = &inst->array;
    const char *name, *zero = "0u";
    int count = array->count;
    if (glsl_is_typed_private(inst)) {
        name = p->names[inst->id] = br_fresh_name(p, inst->name);
        ir_type kept = holds_word_pairs(inst) ? IR_U32 : array->element;
        count *= holds_word_pairs(inst) ? 2 : 1;
        zero = array->element == IR_F64
                   ? "bits_of_f32(zero_f32)" /* which the compiler cannot fold */
                   : br_expression_text(p, &(ir_inst){.op = IR_CONST, .type = kept}, 0);
        br_print_line(p, "%s %s[%d];", br_ir_type_name(kept), name, count);
    } else {
        name = br_format(p->arena, "%s_words", br_glsl_object_of(&g->objects, inst)->name);
        count = (int)br_ceil_div(count, 4);
    }
    if (array->space == IR_PRIVATE && !array->is_unwritten)
        br_print_line(p, "for (i32 i = 0; i < %d; i++) %s[i] = %s;", count, name, zero);
}
