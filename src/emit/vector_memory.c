/* vector_memory.c: a CPU's varying loads and stores as text. Lanes that are adjacent move as whole
 * vectors, fields of adjacent small elements are shuffled out of or into them, and the rest go lane
 * by lane. */
#include "emit/printer.h"

enum { MAX_INTERLEAVED = 8, MAX_LANES = 16 };

static bool is_store(const ir_inst *access) {
    return access->op == IR_STORE;
}

static const ir_inst *moved_value(const ir_inst *access) {
    return is_store(access) ? access->args[1] : access;
}

static const ir_inst *mask_of(const ir_inst *access) {
    return access->arg_count > 1 + is_store(access) ? access->args[access->arg_count - 1] : NULL;
}

/* A varying access with a uniform index. */
typedef struct sequence {
    const ir_inst *access;
    const char *type;
    int size, step;   /* in bytes, of a lane's scalar and from lane to lane */
    int parts, lanes; /* the lanes of one part */
} sequence;

static sequence sequence_of(const br_printer *p, const ir_inst *access) {
    int parts = br_part_count(p, moved_value(access));
    return (sequence){access,
                      br_ir_type_name(access->access.memory),
                      br_ir_type_size(access->access.memory),
                      access->access.lane_step * access->access.stride,
                      parts,
                      p->function->threads / parts};
}

static bool is_interleaved(const sequence *s) {
    return s->size >= 4 && s->step > s->size && s->step % s->size == 0 &&
           s->step <= MAX_INTERLEAVED * s->size;
}

/* A vector whose lane i is lane wanted[i] % lanes of source wanted[i] / lanes. */
static const char *shuffle(br_printer *p, const sequence *s, const char *const *sources, int count,
                           const int *wanted) {
    const char *result = sources[0];
    for (int source = 1; source < count; source++) {
        br_text text = {.arena = p->arena};
        br_text_printf(&text, "SHUFFLE(vi%d, %s, %s", 8 * s->size, result, sources[source]);
        for (int i = 0; i < s->lanes; i++) {
            int from = wanted[i] / s->lanes, lane = wanted[i] % s->lanes;
            br_text_printf(&text, ", %d",
                           from == source             ? s->lanes + lane
                           : source == 1 && from == 0 ? lane
                                                      : i);
        }
        br_text_add(&text, ")");
        result = text.data;
    }
    return result;
}

/* The vectors start at the element, so that all its fields share them. The last is moved back if
 * it would pass the last lane's element. */
static const char *load_interleaved(br_printer *p, const sequence *s, int part) {
    const ir_access *access = &s->access->access;
    int count = s->step / s->size, field = access->offset / s->size;
    int last_start = (s->lanes - 1) * count + access->stride / s->size - s->lanes;
    const char *sources[MAX_INTERLEAVED] = {0};
    int wanted[MAX_LANES];
    for (int i = 0; i < count; i++) {
        int start = (int)br_min(i * s->lanes, last_start);
        sources[i] =
            br_format(p->arena, "load_v%s(%s)", s->type,
                      br_address_text(p, s->access, part * s->lanes * s->step + start * s->size));
    }
    if (p->target->simd == BR_SIMD_AVX2 && s->size == 4 && count == 2 && last_start == s->lanes)
        return br_format(p->arena, "(v%s)%s((vf32)%s, (vf32)%s)", s->type,
                         field ? "odd_lanes" : "even_lanes", sources[0], sources[1]);
    for (int i = 0; i < s->lanes; i++) {
        int at = i * count + field, source = at / s->lanes;
        wanted[i] = source * s->lanes + at - (int)br_min(source * s->lanes, last_start);
    }
    return br_format(p->arena, "(v%s)%s", s->type, shuffle(p, s, sources, count, wanted));
}

/* With AVX-512 every unaligned load crosses a cache line. Aligned ones serve several neighbours. */
static const char *load_from_lines(br_printer *p, const sequence *s, int part, int skew) {
    const char *lines[2];
    int wanted[MAX_LANES];
    for (int i = 0; i < 2; i++)
        lines[i] =
            br_format(p->arena, "load_v%s(%s)", s->type,
                      br_address_text(p, s->access, ((part + i) * s->lanes - skew) * s->size));
    for (int i = 0; i < s->lanes; i++)
        wanted[i] = skew + i;
    return br_format(p->arena, "(v%s)%s", s->type, shuffle(p, s, lines, 2, wanted));
}

static const char *load_part(br_printer *p, const sequence *s, int part) {
    const ir_access *how = &s->access->access;
    int skew = how->skew & (s->lanes - 1);
    if (skew && p->target->simd == BR_SIMD_AVX512 && s->step == s->size)
        return load_from_lines(p, s, part, skew);
    if (is_interleaved(s) && how->stride % s->size == 0 && how->offset % s->size == 0 &&
        how->offset >= 0 && how->offset < how->stride)
        return load_interleaved(p, s, part);
    const char *start =
        br_address_text(p, s->access, s->access->access.offset + part * s->lanes * s->step);
    return s->step == s->size
               ? br_format(p->arena, "load_v%s(%s)", s->type, start)
               : br_format(p->arena, "load_apart_v%s(%s, %d)", s->type, start, s->step);
}

static const char *store_verb(const ir_inst *store) {
    return store->access.streaming ? "stream" : "store";
}

/* Finds the stores from `first` on that fill whole elements between them. */
static bool find_fields(const sequence *s, ir_inst *first, ir_inst **fields) {
    ir_inst *store = first;
    for (int i = 0; i < s->step / s->size; i++, store = store->next) {
        if (!store || store->op != IR_STORE || store->ref != first->ref ||
            store->args[0] != first->args[0] || mask_of(store) ||
            store->access.offset != i * s->size || store->access.stride != first->access.stride ||
            !store->varying || br_ir_type_size(store->access.memory) != s->size)
            return false;
        fields[i] = store;
    }
    return first->access.lane_step == 1;
}

static void store_interleaved(br_printer *p, const sequence *s, ir_inst *const *fields) {
    int count = s->step / s->size;
    for (int part = 0; part < s->parts; part++) {
        const char *sources[MAX_INTERLEAVED] = {0};
        for (int i = 0; i < count; i++)
            sources[i] = br_value_text(p, fields[i]->args[1], part);
        for (int vector = 0; vector < count; vector++) {
            int wanted[MAX_LANES];
            for (int i = 0, at = vector * s->lanes; i < s->lanes; i++, at++)
                wanted[i] = at % count * s->lanes + at / count;
            br_print_line(
                p, "%s_vi%d(%s, %s);", store_verb(s->access), 8 * s->size,
                br_address_text(p, s->access, (part * count + vector) * s->lanes * s->size),
                shuffle(p, s, sources, count, wanted));
        }
    }
}

static bool stores_next_field(const ir_inst *store, const ir_inst *next) {
    int size = br_ir_type_size(store->access.memory);
    return next && next->op == IR_STORE && next->varying && next->ref == store->ref &&
           next->args[0] == store->args[0] && mask_of(next) == mask_of(store) &&
           next->access.memory == store->access.memory &&
           next->args[1]->type == store->args[1]->type &&
           next->access.stride == store->access.stride &&
           next->access.offset == store->access.offset + size &&
           next->access.offset + size <= next->access.stride;
}

/* An element too large to interleave takes 16 bytes at a time. Returns the last of the four stores,
 * or NULL if they are not there. */
static ir_inst *store_quads(br_printer *p, const sequence *s, ir_inst *first) {
    if (s->size != 4 || s->step <= MAX_INTERLEAVED * s->size || first->access.offset < 0)
        return NULL;
    ir_inst *fields[4] = {first};
    for (int i = 1; i < 4; i++) {
        fields[i] = fields[i - 1]->next;
        if (!stores_next_field(fields[i - 1], fields[i]) ||
            fields[i]->access.lane_step != first->access.lane_step)
            return NULL;
    }
    for (int part = 0; part < s->parts; part++) {
        br_text words = {.arena = p->arena};
        for (int i = 0; i < 4; i++)
            br_text_printf(&words, ", (vi32)%s", br_operand_text(p, fields[i]->args[1], part));
        br_print_line(p, "store_quads(%s, %d%s);",
                      br_address_text(p, first, first->access.offset + part * s->lanes * s->step),
                      s->step, words.data);
    }
    return fields[3];
}

static ir_inst *store_sequence(br_printer *p, ir_inst *store) {
    sequence s = sequence_of(p, store);
    ir_inst *fields[MAX_INTERLEAVED] = {0};
    if (is_interleaved(&s) && find_fields(&s, store, fields)) {
        store_interleaved(p, &s, fields);
        return fields[s.step / s.size - 1];
    }
    ir_inst *last = store_quads(p, &s, store);
    if (last)
        return last;
    for (int part = 0; part < s.parts; part++) {
        const char *start =
            br_address_text(p, store, store->access.offset + part * s.lanes * s.step);
        const char *value = br_value_text(p, store->args[1], part);
        if (s.step == s.size)
            br_print_line(p, "%s_v%s(%s, %s);", store_verb(store), s.type, start, value);
        else
            br_print_line(p, "store_apart_v%s(%s, %d, %s);", s.type, start, s.step, value);
    }
    return store;
}

static const char *parts_as_array(br_printer *p, const ir_inst *value) {
    br_text text = {.arena = p->arena};
    br_text_printf(&text, "(%s[]){", br_type_text(p, value));
    for (int part = 0; part < br_part_count(p, value); part++)
        br_text_printf(&text, "%s%s", part ? ", " : "", br_value_text(p, value, part));
    br_text_add(&text, "}");
    return text.data;
}

const char *br_lane_bits_text(br_printer *p, const ir_inst *mask) {
    if (!mask)
        return br_format(p->arena, "~0ull >> %d", 64 - p->function->threads);
    br_text text = {.arena = p->arena};
    for (int part = 0; part < br_part_count(p, mask); part++)
        br_text_printf(&text, "%slane_bits(%s) << %d", part ? " | " : "",
                       br_value_text(p, mask, part), part * br_simd_lanes(p->target->simd));
    return text.data;
}

/* Moves between memory and `values`, an array of the parts. */
static void move_lanes(br_printer *p, const ir_inst *access, const char *values) {
    const ir_inst *index = access->args[0];
    const char *function = br_format(p->arena, "%s_lanes_%s", br_ir_ops[access->op].name,
                                     br_ir_type_name(access->access.memory));
    const char *start = br_address_text(p, access, access->access.offset),
               *bits = br_lane_bits_text(p, mask_of(access));
    if (index->varying)
        br_print_line(p, "%s_by_%s(%s, %s, %d, %s, %s);", function, br_ir_type_name(index->type),
                      values, start, access->access.stride, bits, parts_as_array(p, index));
    else
        br_print_line(p, "%s(%s, %s, %d, %s);", function, values, start,
                      access->access.lane_step * access->access.stride, bits);
}

/* Stores lane by lane, and a scatter's adjacent fields with it, so that each element is found once.
 * Returns the last store that it has printed. */
static ir_inst *store_by_lanes(br_printer *p, const sequence *s, ir_inst *first) {
    const ir_inst *index = first->args[0];
    bool may_join = index->varying && first->ref->op == IR_BUFFER && first->access.offset >= 0;
    ir_inst *last = first;
    int count = 1;
    for (; may_join && count < MAX_INTERLEAVED && stores_next_field(last, last->next); count++)
        last = last->next;
    if (count == 1) {
        move_lanes(p, first, parts_as_array(p, first->args[1]));
        return first;
    }
    br_text values = {.arena = p->arena};
    for (const ir_inst *store = first; store != last->next; store = store->next)
        for (int part = 0; part < s->parts; part++)
            br_text_printf(&values, "%s%s", values.length ? ", " : "",
                           br_value_text(p, store->args[1], part));
    br_print_line(p, "store_fields_%s_by_%s((%s[]){%s}, %d, %d, %s, %d, %s, %s);", s->type,
                  br_ir_type_name(index->type), br_type_text(p, first->args[1]), values.data, count,
                  p->function->threads, br_address_text(p, first, first->access.offset),
                  first->access.stride, br_lane_bits_text(p, mask_of(first)),
                  parts_as_array(p, index));
    return last;
}

/* The hardware multiplies by these. Other products fit 32 bits only in Brook's own buffers. */
static bool is_scale(int stride) {
    return stride == 1 || stride == 2 || stride == 4 || stride == 8;
}

/* Whether the access has a form that takes a register of lanes at a time. */
static bool goes_by_parts(const br_printer *p, const sequence *s) {
    const ir_inst *access = s->access, *index = access->args[0];
    if (index->varying)
        return !is_store(access) && index->type == IR_I32 &&
               (s->size == 8 ? !mask_of(access)
                             : is_scale(access->access.stride) || !br_is_through_pointer(access));
    return !mask_of(access) || (p->target->simd >= BR_SIMD_AVX2 && s->size == 4 && s->step == 4);
}

/* A form with ordinary loads and shuffles, or NULL. */
static const char *quick_gather_part(br_printer *p, const sequence *s, const char *index) {
    const ir_inst *load = s->access;
    const ir_access *how = &load->access;
    if (p->target->simd < BR_SIMD_AVX2 || mask_of(load) || load->ref->op != IR_BUFFER)
        return NULL;
    if (how->is_clustered)
        return br_format(p->arena, "gather_cluster_v%s(%s, %s)", s->type,
                         br_address_text(p, load, how->offset), index);
    if (s->size != 4 || how->stride < BR_WIDEST_ACCESS || (how->stride | how->offset) % 4 != 0 ||
        how->offset < 0 || how->offset >= how->stride)
        return NULL;
    int quad = (int)br_min(how->offset & -BR_WIDEST_ACCESS, how->stride - BR_WIDEST_ACCESS);
    return br_format(p->arena, "(v%s)gather_word(%s, %s * %d, %d)", s->type,
                     br_address_text(p, load, quad), index, how->stride, (how->offset - quad) / 4);
}

static const char *wide_gather_part(br_printer *p, const sequence *s, int part) {
    const ir_inst *load = s->access;
    const ir_access *how = &load->access;
    const char *index = br_format(p->arena, "%s_vi32(%s)", part % 2 ? "high" : "low",
                                  br_value_text(p, load->args[0], part / 2));
    int pair = how->offset & -BR_WIDEST_ACCESS;
    if (p->target->simd >= BR_SIMD_AVX2 && load->ref->op == IR_BUFFER && how->offset % 8 == 0 &&
        pair >= 0 && pair + BR_WIDEST_ACCESS <= how->stride)
        return br_format(p->arena, "(v%s)gather_of_pair(%s, %s, %d, %d)", s->type,
                         br_address_text(p, load, pair), index, how->stride, how->offset != pair);
    return br_format(p->arena, "gather_all_v%s(%s, %s, %d)", s->type,
                     br_address_text(p, load, how->offset), index, how->stride);
}

static const char *gather_part(br_printer *p, const sequence *s, int part) {
    const ir_inst *load = s->access, *mask = mask_of(load);
    int stride = load->access.stride;
    if (s->size == 8)
        return wide_gather_part(p, s, part);
    const char *index = br_operand_text(p, load->args[0], part);
    const char *quick = quick_gather_part(p, s, index);
    if (quick)
        return quick;
    return br_format(p->arena, "gather_v%s(%s, %s, %d, %s)", s->type,
                     br_address_text(p, load, load->access.offset),
                     is_scale(stride) ? index : br_format(p->arena, "%s * %d", index, stride),
                     is_scale(stride) ? stride : 1,
                     mask ? br_value_text(p, mask, part) : "splat_vbool(1)");
}

static const char *masked_part(br_printer *p, const sequence *s, int part) {
    const ir_inst *access = s->access;
    return br_format(p->arena, "%s_if_v%s(%s, %s%s%s)", br_ir_ops[access->op].name, s->type,
                     br_address_text(p, access, access->access.offset + part * s->lanes * s->step),
                     br_value_text(p, mask_of(access), part), is_store(access) ? ", " : "",
                     is_store(access) ? br_value_text(p, access->args[1], part) : "");
}

static void print_load(br_printer *p, const sequence *s) {
    const ir_inst *load = s->access;
    const char *parts[BR_MAX_PARTS],
        *array = goes_by_parts(p, s) ? NULL : br_fresh_name(p, "lanes");
    if (array) {
        br_print_line(p, "%s %s[%d] = {0};", br_type_text(p, load), array, s->parts);
        move_lanes(p, load, array);
    }
    for (int part = 0; part < s->parts; part++)
        parts[part] = array                    ? br_format(p->arena, "%s[%d]", array, part)
                      : load->args[0]->varying ? gather_part(p, s, part)
                      : mask_of(load)          ? masked_part(p, s, part)
                                               : load_part(p, s, part);
    br_print_declaration(p, load, parts);
}

static void print_packed_store(br_printer *p, const sequence *s) {
    const ir_inst *store = s->access;
    const char *next = br_fresh_name(p, "next");
    br_print_line(p, "char *%s = %s;", next, br_address_text(p, store, 0));
    for (int part = 0; part < s->parts; part++) {
        const char *mask = br_value_text(p, mask_of(store), s->size == 8 ? part / 2 : part);
        br_print_line(p, "%s = pack_v%s(%s, lane_bits(%s) >> %d, %s);", next, s->type, next, mask,
                      s->size == 8 ? part % 2 * s->lanes : 0,
                      br_value_text(p, store->args[1], part));
    }
}

ir_inst *br_print_vector_access(br_printer *p, ir_inst *access) {
    sequence s = sequence_of(p, access);
    if (access->access.is_volatile)
        br_print_line(p, "__asm__ volatile(\"\" ::: \"memory\");");
    if (!is_store(access))
        print_load(p, &s);
    else if (access->access.is_packed)
        print_packed_store(p, &s);
    else if (!goes_by_parts(p, &s))
        return store_by_lanes(p, &s, access);
    else if (!mask_of(access))
        return store_sequence(p, access);
    else
        for (int part = 0; part < s.parts; part++)
            br_print_line(p, "%s;", masked_part(p, &s, part));
    return access;
}
