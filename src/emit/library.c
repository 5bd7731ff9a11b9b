/* A template starts with a line "@ NAME T=... U=... if=...", and lasts until the next. It defines
 * NAME once for each T and U in the comma-separated lists, if one of the conditions holds (a
 * dialect, an instruction set, a feature or a symbol of libmvec); the first definition of a name
 * wins. Lines that start with "//" are left out. GLSL has files of its own, without conditions.
 *
 *   $T, $U  the list items        $E  T's type as a value    $W  the bits of that type
 *   $F      "f" for f32           $X  T's x86 suffix         $L  T's lanes in a register
 *   $B      a register's bytes    $I  "0, 1, ..." to $L - 1  $V  libmvec's prefix for T
 *   $D      how functions are declared */
#include "emit/library.h"

#include "base/hash.h"

#include <string.h>

enum { BUCKETS = 2048 };

typedef struct slice {
    const char *start;
    size_t length;
} slice;

typedef struct definition {
    slice name, body, conditions, t, u;
    bool is_added;
    struct definition *next;
} definition;

typedef struct library {
    br_text *out;
    const br_target *target;
    definition *buckets[BUCKETS];
} library;

static bool is(slice s, const char *text) {
    return strlen(text) == s.length && memcmp(s.start, text, s.length) == 0;
}

/* Takes the next item off a list. */
static bool next_item(slice *list, char separator, slice *item) {
    if (!list->start)
        return false;
    const char *end = memchr(list->start, separator, list->length);
    *item = (slice){list->start, end ? (size_t)(end - list->start) : list->length};
    *list = end ? (slice){end + 1, list->length - item->length - 1} : (slice){0};
    return true;
}

static ir_type type_named(slice name) {
    ir_type type = IR_TYPE_COUNT - 1;
    while (type > IR_VOID && !is(name, br_ir_type_name(type)))
        type--;
    return type;
}

static void add_variable(const library *lib, const definition *d, char variable, br_text *text) {
    if (variable == 'T' || variable == 'U') {
        slice item = variable == 'T' ? d->t : d->u;
        br_text_append(text, item.start, item.length);
        return;
    }
    static const char *const suffixes[IR_TYPE_COUNT] = {
        [IR_I32] = "d",  [IR_U32] = "d",   [IR_I64] = "q",   [IR_U64] = "q",    [IR_F32] = "ps",
        [IR_F64] = "pd", [IR_I8] = "sxbd", [IR_U8] = "zxbd", [IR_I16] = "sxwd", [IR_U16] = "zxwd"};
    ir_type type = type_named(d->t), value = ir_value_type(type);
    int bytes = 4 * br_simd_lanes(lib->target->simd), size = br_ir_type_size(value) == 8 ? 8 : 4;
    switch (variable) {
    case 'E': br_text_add(text, br_ir_type_name(value)); break;
    case 'W': br_text_printf(text, "%d", 8 * size); break;
    case 'F': br_text_add(text, type == IR_F32 ? "f" : ""); break;
    case 'X': br_text_add(text, suffixes[type] ? suffixes[type] : ""); break;
    case 'L': br_text_printf(text, "%d", bytes / size); break;
    case 'B': br_text_printf(text, "%d", bytes); break;
    case 'V': br_text_printf(text, "_ZGV%cN%d", "bbde"[lib->target->simd], bytes / size); break;
    case 'I':
        for (int lane = 0; lane < bytes / size; lane++)
            br_text_printf(text, "%s%d", lane ? ", " : "", lane);
        break;
    case 'D':
        br_text_add(text, lib->target->kind == BR_TARGET_GPU ? "static __device__ __forceinline__"
                                                             : "INLINE");
        break;
    default: br_text_printf(text, "$%c", variable);
    }
}

static slice expand(const library *lib, const definition *d, slice pattern) {
    br_text text = {.arena = lib->out->arena};
    for (slice plain; next_item(&pattern, '$', &plain);) {
        br_text_append(&text, plain.start, plain.length);
        if (pattern.length > 0) {
            add_variable(lib, d, *pattern.start++, &text);
            pattern.length--;
        }
    }
    return (slice){br_text_string(&text), text.length};
}

static bool holds(const library *lib, slice condition) {
    const br_target *target = lib->target;
    if (target->kind == BR_TARGET_GPU)
        return is(condition, "cuda");
    if (condition.start[0] == '_')
        return target->has_vector_math && target->has_vector_math(br_arena_string(
                                              lib->out->arena, condition.start, condition.length));
    return is(condition, "cpu") || is(condition, br_simd_name(target->simd)) ||
           (is(condition, "fma") && target->has_fma) ||
           (is(condition, "slow_sqrt") && target->has_slow_sqrt);
}

static bool applies(const library *lib, const definition *d) {
    if (!d->conditions.start)
        return true;
    for (slice list = expand(lib, d, d->conditions), condition; next_item(&list, ',', &condition);)
        if (holds(lib, condition))
            return true;
    return false;
}

static definition **bucket_of(library *lib, slice name) {
    return &lib->buckets[br_hash_bytes(0, name.start, name.length) % BUCKETS];
}

/* Replaces the names of sets in a list by their members. */
static slice spell_out(const library *lib, slice list) {
    static const char *const sets[][2] = {
        {"integers", "i32,u32,i64,u64"},
        {"floats", "f32,f64"},
        {"numbers", "i32,u32,i64,u64,f32,f64"},
        {"narrow", "i8,u8,i16,u16"},
        {"stored", "i8,u8,i16,u16,i32,u32,i64,u64,f32,f64"},
        {"unary", "sin,cos,tan,asin,acos,atan,sinh,cosh,tanh,asinh,acosh,atanh,exp,exp2,exp10,"
                  "expm1,log,log2,log10,log1p,cbrt,erf,erfc,lgamma,tgamma,logb"},
        {"binary", "atan2,pow,hypot,fmod,remainder,nextafter"}};
    br_text text = {.arena = lib->out->arena};
    for (slice item; next_item(&list, ',', &item);) {
        for (size_t i = 0; i < BR_COUNTOF(sets); i++)
            if (is(item, sets[i][0]))
                item = (slice){sets[i][1], strlen(sets[i][1])};
        br_text_append(&text, ",", text.length > 0);
        br_text_append(&text, item.start, item.length);
    }
    return (slice){br_text_string(&text), text.length};
}

static void index_template(library *lib, slice header, slice body) {
    slice name = {0}, ts = {"", 0}, us = {"", 0}, conditions = {0};
    next_item(&header, ' ', &name);
    for (slice word; next_item(&header, ' ', &word);) {
        slice key = {0};
        next_item(&word, '=', &key);
        *(is(key, "T") ? &ts : is(key, "U") ? &us : &conditions) = spell_out(lib, word);
    }
    for (slice t; next_item(&ts, ',', &t);) {
        for (slice rest = us, u; next_item(&rest, ',', &u);) {
            definition *d = BR_NEW(lib->out->arena, definition, 1);
            *d = (definition){.body = body, .conditions = conditions, .t = t, .u = u};
            d->name = expand(lib, d, name);
            definition **link = bucket_of(lib, d->name);
            while (*link)
                link = &(*link)->next;
            *link = d;
        }
    }
}

static void index_file(library *lib, const char *file) {
    for (const char *mark = strstr(file, "\n@ "), *next; mark; mark = next) {
        const char *header = mark + 3, *body = header + strcspn(header, "\n");
        next = strstr(body, "\n@ ");
        index_template(lib, (slice){header, (size_t)(body - header)},
                       (slice){body, next ? (size_t)(next - body) : strlen(body)});
    }
}

static void add_mentioned(library *lib, const char *code);

static void add_definition(library *lib, slice name) {
    for (definition *d = *bucket_of(lib, name); d; d = d->next) {
        if (d->name.length != name.length || memcmp(d->name.start, name.start, name.length) != 0)
            continue;
        if (d->is_added)
            return;
        if (!applies(lib, d))
            continue;
        d->is_added = true;
        br_text code = {.arena = lib->out->arena};
        for (slice lines = expand(lib, d, d->body), line; next_item(&lines, '\n', &line);)
            if (line.length > 0 && strncmp(line.start, "//", 2) != 0)
                br_text_printf(&code, "%.*s\n", (int)line.length, line.start);
        add_mentioned(lib, br_text_string(&code));
        br_text_add(lib->out, br_text_string(&code));
        return;
    }
}

static bool is_name_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static const char *past_string(const char *code) {
    for (code++; *code && *code != '"'; code++)
        code += *code == '\\' && code[1];
    return code + (*code != '\0');
}

/* A word in a user's printf format mentions nothing. */
static void add_mentioned(library *lib, const char *code) {
    while (*code) {
        size_t length = 0;
        while (is_name_character(code[length]))
            length++;
        if (length > 0)
            add_definition(lib, (slice){code, length});
        code = *code == '"' ? past_string(code) : code + (length ? length : 1);
    }
}

void br_add_definitions(br_text *out, const br_target *target, const char *code) {
    library *lib = BR_NEW(out->arena, library, 1);
    lib->out = out;
    lib->target = target;
    index_file(lib, target->is_portable ? br_library_glsl : br_library_scalar);
    if (target->kind == BR_TARGET_CPU)
        index_file(lib, br_library_vector);
    add_mentioned(lib, code);
}
