/* prelude.c: what stands before a shader's body, and the words that it is launched with. */
#include "emit/glsl/dialect.h"

#include <inttypes.h>
#include <string.h>

/* (1 + e) * (1 - e) - 1 is not zero only if the product is not rounded. */
const char br_glsl_fma_probe[] =
    "#version 430\n"
    "layout(local_size_x = 1) in;\n"
    "layout(std430, binding = 0) buffer probe { uint words[]; };\n"
    "void main() {\n"
    "    precise float a = fma(uintBitsToFloat(words[1] | 0x3f800001u),\n"
    "        uintBitsToFloat(words[2] | 0x3f7ffffeu), uintBitsToFloat(words[3] | 0xbf800000u));\n"
    "    precise double b = fma(packDouble2x32(uvec2(words[1] | 1u, 0x3ff00000u)),\n"
    "        packDouble2x32(uvec2(words[2] | 0xfffffffeu, 0x3fefffffu)),\n"
    "        packDouble2x32(uvec2(words[3], 0xbff00000u)));\n"
    "    words[0] = floatBitsToUint(a) == 0xa8800000u &&\n"
    "        unpackDouble2x32(b).y == 0xb9700000u ? 1u : 0u;\n"
    "}\n";

static const char with_bits[] =
    "uint with_bits(uint word, uvec2 at, uint value, int bits) {\n"
    "    return bitfieldInsert(word, value, int(at.x & 3u) * 8, bits);\n"
    "}\n";

static const char pointer_functions[] =
    "uvec2 distance_from(uvec2 start, uvec2 at) {\n"
    "    return uvec2(at.x - start.x, at.y - start.y - uint(at.x < start.x));\n"
    "}\n"
    "bool is_within(uvec4 window, uvec2 at) {\n"
    "    at = distance_from(window.xy, at);\n"
    "    return at.y < window.w || (at.y == window.w && at.x < window.z);\n"
    "}\n";

static int banks_of(const br_glsl_variant *variant, int buffer) {
    return variant->banks ? variant->banks[buffer] : 1;
}

/* Each buffer has its narrowest view. Spare blocks go to the widest ones first. */
static glsl_storage *choose_views(br_arena *arena, const br_glsl_shader *shader,
                                  const br_glsl_variant *variant) {
    glsl_storage *all = BR_NEW(arena, glsl_storage, shader->buffer_count);
    int spare = variant->most_blocks - br_glsl_words_in_storage(shader);
    for (int i = 0; i < shader->buffer_count; i++) {
        const br_glsl_buffer *buffer = &shader->buffers[i];
        unsigned widths = br_glsl_widths(buffer->uses);
        all[i] = (glsl_storage){
            .name = buffer->name,
            .uses = buffer->uses,
            .views = widths & -widths,
            .banks = banks_of(variant, i),
            .bank_shift = variant->bank_shift,
            .window = buffer->is_pointer ? br_format(arena, "launch[%d]", GLSL_BUFFERS + i) : NULL};
        spare -= all[i].banks;
    }
    for (unsigned view = 4; view > 1; view /= 2) {
        for (int i = 0; i < shader->buffer_count; i++) {
            if (br_glsl_widths(all[i].uses) & ~all[i].views & view && all[i].banks <= spare) {
                all[i].views |= view;
                spare -= all[i].banks;
            }
        }
    }
    return all;
}

/* llvmpipe counts the turns of all loops together. Once it has counted too many, each loop ends
 * after one turn, and so does this last one. */
static void add_fault_reports(br_text *out, const br_glsl_shader *shader, bool guards_loops) {
    if (guards_loops)
        br_text_printf(out,
                       "layout(binding = 0, offset = %d) uniform atomic_uint ended_early;\n"
                       "void check_loops() {\n"
                       "    uint turns = 0u;\n"
                       "    while (turns < launch[0].w + 4u) turns++;\n"
                       "    if (turns != launch[0].w + 4u) atomicCounterIncrement(ended_early);\n"
                       "}\n",
                       4 * BR_GLSL_LOOP_ENDED_EARLY);
    else
        br_text_add(out, "void check_loops() {}\n");
    if (shader->may_stray)
        br_text_printf(out,
                       "layout(binding = 0, offset = %d) uniform atomic_uint strays;\n"
                       "void report_stray_pointer() { atomicCounterIncrement(strays); }\n",
                       4 * BR_GLSL_STRAY_POINTER);
}

static void add_settings(br_text *out, const br_glsl_shader *shader, const br_glsl_variant *variant,
                         bool has_banks) {
    const uint32_t *threads =
        shader->threads ? (const uint32_t[]){(uint32_t)shader->threads, 1, 1} : variant->threads;
    br_text_printf(out, "#version 430\n%s// %s\n",
                   shader->needs_int64 ? "#extension GL_ARB_gpu_shader_int64 : require\n" : "",
                   shader->name);
    br_text_printf(out, "#define HAS_FMA %d\n#define HAS_LONG_ADDRESSES %d\n", variant->has_fma,
                   has_banks || shader->has_pointers);
    /* llvmpipe 22 lets the lanes that stay in a loop overwrite what others left it with, unless the
     * loop may also end before it computes anything. */
    br_text_printf(out, "#define ALWAYS %s\n",
                   variant->guards_loops ? "(launch[0].w == 0u)" : "true");
    if (shader->has_dynamic_shared)
        br_text_printf(out, "#define DYNAMIC_WORDS %" PRId64 "\n",
                       br_max(br_ceil_div(variant->shared_bytes, 4), 1));
    br_text_printf(out, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n",
                   threads[0], threads[1], threads[2]);
}

void br_glsl_source(br_text *out, const br_glsl_shader *shader, const br_glsl_variant *variant) {
    int banks = 0;
    for (int i = 0; i < shader->buffer_count; i++)
        banks += banks_of(variant, i);
    add_settings(out, shader, variant, banks > shader->buffer_count);
    if (br_glsl_words_in_storage(shader))
        br_text_printf(out,
                       "layout(std430, binding = %d) restrict readonly buffer launch_block "
                       "{ uvec4 launch[]; };\n",
                       banks);
    else
        br_text_printf(out, "uniform uvec4 launch[%d];\n", shader->word_count / 4);
    add_fault_reports(out, shader, variant->guards_loops && shader->has_loop);
    br_text_add(out, strstr(shader->body, "_bits(") ? with_bits : "");
    br_text_add(out, shader->has_pointers ? pointer_functions : "");

    const glsl_storage *storage = choose_views(out->arena, shader, variant);
    for (int i = 0, binding = 0; i < shader->buffer_count; binding += storage[i++].banks) {
        br_text_add(out, "\n");
        br_glsl_declare_buffer(out, &storage[i], binding);
    }
    br_text_printf(out, "\n%s", shader->body);
}

static uint32_t *put(uint32_t *words, uint64_t value) {
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
    return words + 2;
}

void br_glsl_words(const br_glsl_shader *shader, const br_glsl_dispatch *dispatch,
                   uint32_t *words) {
    memset(words, 0, (size_t)shader->word_count * sizeof *words);
    memcpy(&words[4 * GLSL_FIRST_BLOCK], dispatch->first_block, sizeof dispatch->first_block);
    memcpy(&words[4 * GLSL_GRID], dispatch->blocks, sizeof dispatch->blocks);
    words += 4 * GLSL_BUFFERS;
    for (int i = 0; i < shader->buffer_count; i++) {
        const br_glsl_window *window = &dispatch->windows[i];
        bool is_pointer = shader->buffers[i].is_pointer;
        words = put(words, is_pointer ? window->start : window->origin - window->start);
        words = put(words, (uint64_t)window->size);
    }
    for (int i = 0; i < shader->scalar_count; i++)
        words = put(words, dispatch->scalars[i]);
}
