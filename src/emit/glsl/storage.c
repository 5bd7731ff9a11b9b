/* storage.c: declaring an object's words, and the functions that reach them by address. */
#include "emit/glsl/dialect.h"

#include <inttypes.h>

enum { WIDTHS = 3, TABLE_ROW = 8 };

/* The high half of the first array's address. No device's own reach this far. */
#define FIRST_ARRAY 0x7f000000U

static const char *const types[WIDTHS] = {"uint", "uvec2", "uvec4"};
static const char *const suffixes[WIDTHS] = {"", "2", "4"};

unsigned br_glsl_widths(unsigned uses) {
    bool needs_words = uses & (GLSL_STORE_BITS | GLSL_ATOMICS);
    return (uses / GLSL_LOAD & 7) | (uses / GLSL_STORE & 7) | needs_words;
}

static const char *view_name(br_arena *arena, const glsl_storage *s, int view, int bank) {
    static const char *const names[WIDTHS] = {"words", "pairs", "quads"};
    return br_format(arena, s->banks > 1 ? "%s_%s%d" : "%s_%s", s->name, names[view], bank);
}

/* The widest view that is no wider than an access. */
static int view_for(const glsl_storage *s, int width) {
    while (width > 0 && !(s->views >> width & 1))
        width--;
    return width;
}

/* A function's body: the statements for the address's bank, with each `@` replaced by the view and
 * `i` the index in it. */
static void add_body(br_text *out, const glsl_storage *s, int view, const char *statements) {
    br_text_add(out, " {\n");
    if (s->window)
        br_text_printf(out, "    at = distance_from(%s.xy, at);\n", s->window);
    if (s->banks == 1)
        br_text_printf(out, "    uint i = at.x >> %d;\n", view + 2);
    else
        br_text_printf(out, "    uint bank = at.x >> %d | at.y << %d, i = (at.x & %uu) >> %d;\n",
                       s->bank_shift, 32 - s->bank_shift, (1U << s->bank_shift) - 1, view + 2);
    for (int bank = 0; bank < s->banks; bank++) {
        br_text_add(out, bank ? "    else " : "    ");
        if (bank < s->banks - 1)
            br_text_printf(out, "if (bank == %du) ", bank);
        br_text_add(out, s->banks > 1 ? "{ " : "");
        for (const char *c = statements; *c; c++)
            if (*c == '@')
                br_text_add(out, view_name(out->arena, s, view, bank));
            else
                br_text_append(out, c, 1);
        br_text_add(out, s->banks > 1 ? " }\n" : "\n");
    }
}

static void add_function(br_text *out, const glsl_storage *s, int view, const char *result,
                         const char *name, const char *parameters, const char *statements) {
    br_text_printf(out, "%s %s_%s(uvec2 at%s)", result ? result : "void", s->name, name,
                   parameters);
    if (result && s->banks > 1) {
        br_text body = {.arena = out->arena};
        add_body(&body, s, view, br_format(out->arena, "got = %s;", statements));
        br_text_printf(out, " {\n    %s got;%s    return got;\n", result, body.data + 2);
    } else {
        add_body(out, s, view,
                 result ? br_format(out->arena, "return %s;", statements) : statements);
    }
    br_text_add(out, "}\n");
}

static const char *piece(br_arena *arena, int number) {
    return number ? br_format(arena, "@[i + %du]", number) : "@[i]";
}

static void add_load(br_text *out, const glsl_storage *s, int width) {
    int view = view_for(s, width), count = 1 << (width - view);
    br_text pieces = {.arena = out->arena};
    for (int i = 0; i < count; i++)
        br_text_printf(&pieces, "%s%s", i ? ", " : "", piece(out->arena, i));
    add_function(out, s, view, types[width], br_format(out->arena, "load%s", suffixes[width]), "",
                 count == 1 ? pieces.data
                            : br_format(out->arena, "%s(%s)", types[width], pieces.data));
}

static void add_store(br_text *out, const glsl_storage *s, int width) {
    int view = view_for(s, width), count = 1 << (width - view);
    br_text pieces = {.arena = out->arena};
    for (int i = 0; i < count; i++)
        br_text_printf(&pieces, "%s%s = value%s%.*s;", i ? " " : "", piece(out->arena, i),
                       count > 1 ? "." : "", count > 1 ? 1 << view : 0, &"xyzw"[i << view]);
    add_function(out, s, view, NULL, br_format(out->arena, "store%s", suffixes[width]),
                 br_format(out->arena, ", %s value", types[width]), pieces.data);
}

static void add_atomic(br_text *out, const glsl_storage *s, ir_atomic atomic) {
    const char *name = br_atomic_name(atomic);
    if (atomic == IR_ATOMIC_CAS)
        add_function(out, s, 0, "uint", name, ", uint expected, uint value",
                     "atomicCompSwap(@[i], expected, value)");
    else
        add_function(
            out, s, 0, "uint", name, ", uint value",
            br_format(out->arena, "atomic%c%s(@[i], value)", name[0] - 'a' + 'A', name + 1));
}

/* Clearing the bits and then setting them would mix the values of two threads that collide. */
static void add_store_bits(br_text *out, const glsl_storage *s) {
    br_text_printf(out,
                   "void %s_store_bits(uvec2 at, uint value, int bits) {\n"
                   "    uint word = %s_load(at);\n",
                   s->name, s->name);
    if (s->is_private)
        br_text_printf(out, "    %s_store(at, with_bits(word, at, value, bits));\n}\n", s->name);
    else
        br_text_printf(out,
                       "    while (ALWAYS) {\n"
                       "        uint seen = %s_cas(at, word, with_bits(word, at, value, bits));\n"
                       "        if (seen == word) break;\n"
                       "        word = seen;\n"
                       "    }\n}\n",
                       s->name);
}

static void add_functions(br_text *out, const glsl_storage *s) {
    unsigned uses = s->uses;
    if (uses & GLSL_STORE_BITS)
        uses |= GLSL_LOAD | (s->is_private ? GLSL_STORE : GLSL_ATOMIC << IR_ATOMIC_CAS);
    for (int width = 0; width < WIDTHS; width++) {
        if (uses & GLSL_LOAD << width)
            add_load(out, s, width);
        if (uses & GLSL_STORE << width)
            add_store(out, s, width);
    }
    for (ir_atomic atomic = 0; atomic <= IR_ATOMIC_CAS; atomic++)
        if (uses & GLSL_ATOMIC << atomic)
            add_atomic(out, s, atomic);
    if (uses & GLSL_STORE_BITS)
        add_store_bits(out, s);
}

/* Two views of memory that is written are aliases of each other. */
static const char *qualifiers(const glsl_storage *s) {
    bool has_one_view = (s->views & (s->views - 1)) == 0;
    if (s->uses & GLSL_VOLATILE)
        return "coherent volatile ";
    if (s->uses & (GLSL_COHERENT | GLSL_ATOMICS | GLSL_STORE_BITS))
        return "coherent ";
    if (s->uses & GLSL_ALIASED)
        return "";
    return !(s->uses & GLSL_WRITES) ? "restrict readonly " : has_one_view ? "restrict " : "";
}

void br_glsl_declare_buffer(br_text *out, const glsl_storage *s, int binding) {
    for (int view = 0; view < WIDTHS; view++) {
        for (int bank = 0; bank < s->banks && s->views >> view & 1; bank++) {
            const char *name = view_name(out->arena, s, view, bank);
            br_text_printf(out, "layout(std430, binding = %d) %sbuffer %s_block { %s %s[]; };\n",
                           binding + bank, qualifiers(s), name, types[view], name);
        }
    }
    add_functions(out, s);
    if (s->uses & GLSL_HOLDS)
        br_text_printf(out, "bool %s_holds(uvec2 at) { return is_within(%s, at); }\n", s->name,
                       s->window);
}

static void add_table(br_text *out, const ir_array *table, int64_t words) {
    int size = br_ir_type_size(table->element);
    br_text_add(out, " = uint[](");
    for (int64_t i = 0; i < words; i++) {
        uint32_t word = 0;
        for (int64_t byte = 4 * i; byte < br_min(4 * i + 4, (int64_t)table->count * size); byte++)
            word |= (uint32_t)(table->data[byte / size] >> 8 * (byte % size) & 0xff)
                    << 8 * (byte % 4);
        br_text_printf(out, "%s%s0x%" PRIx32 "u", i ? "," : "", i % TABLE_ROW ? " " : "\n    ",
                       word);
    }
    br_text_add(out, ")");
}

void br_glsl_declare_array(br_text *out, const glsl_object *object, size_t number) {
    const ir_array *array = &object->origin->array;
    const char *name = object->name;
    int64_t words = br_ceil_div((int64_t)array->count * br_ir_type_size(array->element), 4);
    br_text_printf(out, "\nconst uvec2 %s = uvec2(0u, 0x%zxu);\n", name, FIRST_ARRAY + number);
    br_text_printf(out, "%suint %s_words[%s]",
                   array->space == IR_TABLE     ? "const "
                   : array->space == IR_PRIVATE ? ""
                                                : "shared ",
                   name,
                   array->space == IR_DYNAMIC ? "DYNAMIC_WORDS"
                                              : br_format(out->arena, "%" PRId64, words));
    if (array->space == IR_TABLE)
        add_table(out, array, words);
    br_text_add(out, ";\n");
    add_functions(out, &(glsl_storage){.name = name,
                                       .uses = object->uses,
                                       .views = 1,
                                       .banks = 1,
                                       .is_private = array->space == IR_PRIVATE});
    if (object->uses & GLSL_HOLDS)
        br_text_printf(out, "bool %s_holds(uvec2 at) { return at.y == %s.y; }\n", name, name);
}
