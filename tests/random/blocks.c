/* blocks.c: random block kernels, in which no two threads race and every result is exact.
 *
 * Three shared arrays take turns, which change only at barriers: each thread uses its own slot of
 * the first, all read the second, and all add atomically to the third. Of global memory, `in` is
 * only read, a thread has its own slots of `own` and `twin`, and each part of `cells` meets one
 * atomic function that commutes. A pattern is source text with holes:
 *
 *   $v  a uint                 $b  a condition            $c  a literal
 *   $u  a uint that the threads of a block share          $x  a uint to assign to
 *   $o  $r  $a  the shared array to own, read or add to   $n  a name, the same at each $n
 *   $D  statements for some threads       $W  for whole warps       $B  for the whole block
 *   $|  a barrier that passes the turns on                $=  one that restores the pattern's */
#include "program.h"

#include <string.h>

/* Which threads reach a statement together. */
typedef enum company { ANY_THREADS, WHOLE_WARPS, WHOLE_BLOCK } company;

typedef struct block_writer {
    dice *dice;
    br_text *out;
    int turn, depth, nesting, indent, names;
    bool may_return, has_warps;
} block_writer;

// clang-format off
static const char *const atoms[] = {
    "a", "b", "c", "a", "b", "c", "t", "g", "$c", "$u", "lane", "(uint)d", "threadIdx.x",
    "(threadIdx.y + 5 * threadIdx.z)", "in[g]", "own[g]", "twin[g]", "$o[t]", "$r[size - 1 - t]",
    "$r[0]", "*walker", "(uint)(w >> 20)", "(uint)f", "(uint)narrow",
};

static const char *const values[] = {
    "($v + $v)", "($v - $v)", "($v * $v)", "($v ^ $v)", "($v + $v * $c)", "($v >> $v % 32)",
    "($v << $u % 32)", "($v / ($v | 1))", "($v % 7)", "min($v, $v)", "($b ? $v : $v)",
    "(uint)__popc($v)", "(uint)__clz($v)", "__umulhi($v, $v)", "(uint)((int)$v >> 3)",
    "in[$v % total]", "in[g + $u % 9]", "in[2 * g + 1]", "*(in + total - 1 - g)", "$r[$v % size]",
    "$r[(t + $u % size) % size]", "list[$v & 3]", "weights[$v % 5]", "scramble($v, $v)",
    "first_odd($r, $v % size, size)", "*larger(&in[g], $r + t)",
};

static const char *const conditions[] = {
    "($v < $v)", "($v & 1)", "($v % 3 == 0)", "(t < $u % 70)", "(t == 0)", "(lane >= 16)",
    "(threadIdx.y == 1)", "($v & 2 && $v & 4)", "(g % 5 == 0 || $v > $v)", "($u & 1)", "(d < 0)",
};

static const char *const uniforms[] = {
    "(uint)k0", "block", "size", "blockIdx.y", "$c", "((uint)k0 + block)", "in[block]", "round",
};

static const char *const places[] = {
    "a", "b", "c", "a", "b", "c", "own[g]", "twin[g]", "$o[t]", "list[$v & 3]", "own[total + g]",
};
// clang-format on

typedef struct statement {
    company needs;
    const char *pattern;
} statement;

static const statement simple[] = {
    {ANY_THREADS, "$x = $v;"},
    {ANY_THREADS, "$x += $v;"},
    {ANY_THREADS, "$x ^= $v;"},
    {ANY_THREADS, "$o[t] += $v;"},
    {ANY_THREADS, "d = (int)$v / 3 - d / 2;"},
    {ANY_THREADS, "w = w * 3 + $v;"},
    {ANY_THREADS, "f = (float)($v % 512) * 0.5f + (float)($v % 8);"},
    {ANY_THREADS, "narrow += $v;"},
    {ANY_THREADS, "((uchar *)&$o[t])[$v & 3] = $v;"},
    {ANY_THREADS, "walker = in + $v % total;"},
    {ANY_THREADS, "walker += walker - in < total;"},
    {ANY_THREADS, "stir(&$x, $v);"},
    {ANY_THREADS, "stir($b ? own + g : twin + g, $v);"},
    {ANY_THREADS, "*($b ? &$o[t] : &own[g]) += $v;"},
    {ANY_THREADS, "atomicAdd(&$a[$v % size], $v);"},
    {ANY_THREADS, "atomicSub($a, $v);"},
    {ANY_THREADS, "atomicAdd(cells + $v % 8, $v);"},
    {ANY_THREADS, "atomicMax(&cells[8 + $v % 8], $v);"},
    {ANY_THREADS, "atomicMin((int *)cells + 16 + $u % 8, (int)$v);"},
    {ANY_THREADS, "atomicXor(&cells[24 + lane], $v);"},
    {ANY_THREADS, "atomicInc(&cells[56], 1000);"},
    {ANY_THREADS, "a += atomicExch(&own[g], $v);"},
    {ANY_THREADS, "b ^= atomicCAS(&$o[t], $b ? $o[t] : $c, $v);"},
    {WHOLE_WARPS, "a += __shfl_sync(members, $v, $v % lanes);"},
    {WHOLE_WARPS, "b += __shfl_up_sync(members, $v, 1 + $u % 9, 16);"},
    {WHOLE_WARPS, "if (lanes == 32) c += __shfl_down_sync(~0u, $v, $u % 20);"},
    {WHOLE_WARPS, "if (lanes == 32) w += __shfl_xor_sync(~0u, w + $v, $u % 32);"},
    {WHOLE_WARPS, "f = __shfl_sync(members, f, 0, 8);"},
    {WHOLE_WARPS, "c ^= __ballot_sync(members, $b);"},
    {WHOLE_WARPS, "a += !!__any_sync(members, $b); b += !!__all_sync(members, $b);"},
    {WHOLE_WARPS, "__syncwarp(members);\nc += $o[t - lane + $v % lanes];\n__syncwarp(members);"},
    {WHOLE_WARPS, "uint $n = __ballot_sync(members, $b);\nif ($n >> lane & 1) {\n"
                  "a += __shfl_sync($n, $v, __ffs($n) - 1);\nb ^= __ballot_sync($n, $b);\n}"},
    {WHOLE_BLOCK, "$|"},
    {WHOLE_BLOCK, "$o[t] = $v;\n$|"},
    {WHOLE_BLOCK, "$|\na += $r[$v % size];"},
    {WHOLE_BLOCK, "c += __syncthreads_count($b);"},
    {WHOLE_BLOCK, "a += rotate($o, t, size, $v);"},
};

static const statement compound[] = {
    {ANY_THREADS, "if $b {\n$D}"},
    {ANY_THREADS, "if $b {\n$D} else {\n$D}"},
    {ANY_THREADS, "for (uint $n = $v % 4; $n > 0; $n--) {\n$Dif $b break;\na += $n;\n}"},
    {ANY_THREADS, "for (uint $n = t; $n < size + 9; $n += size) {\nif $b continue;\n$D}"},
    {ANY_THREADS, "uint $n = 0;\ndo {\n$D} while (++$n < 3 && $b);"},
    {ANY_THREADS, "switch ($v % 4) {\ncase 0: {\n$D}\ncase 2: {\n$Dbreak;\n}\ndefault: b++;\n}"},
    {WHOLE_WARPS, "if ((t / 32 + $u) & 1) {\n$W}"},
    {WHOLE_WARPS, "for (uint $n = 0; $n <= t / 32 % 3; $n++) {\n$W}"},
    {WHOLE_WARPS, "for (int $n = 0; $n < 3 && __any_sync(members, $b); $n++) {\n$W}"},
    {WHOLE_BLOCK, "if ($u & 1) {\n$B$=\n} else {\n$B$=\n}"},
    {WHOLE_BLOCK, "for (uint $n = $u % 4; $n > 0; $n--) {\n$B$=\nround++;\n}"},
    {WHOLE_BLOCK, "for (uint $n = 4; $n; $n /= 2) {\n$B$=\nif ($u % 3 == 0) break;\n$D}"},
    {WHOLE_BLOCK, "for (int $n = 0; $n < 3; $n++) {\nif ($u & 2) continue;\n$B$=\n}"},
    {WHOLE_BLOCK, "for (int $n = 0; __syncthreads_or($n < 2 && $b); $n++) {\n$W}"},
    {WHOLE_BLOCK, "if ($u % 8 == 3) {\n$Dreturn;\n}"},
};

static void write_text(block_writer *w, const char *pattern);

static void write_expression(block_writer *w, const char *pattern) {
    w->depth--;
    write_text(w, pattern);
    w->depth++;
}

static void write_some(block_writer *w, company present, int count) {
    for (; count > 0; count--) {
        const statement *s;
        bool nests = w->nesting > 0 && one_in(w->dice, 3);
        do
            s = nests ? &PICK(w->dice, compound) : &PICK(w->dice, simple);
        while (s->needs > present || (s->needs == WHOLE_WARPS && !w->has_warps) ||
               (s->needs < present && one_in(w->dice, 2)));
        w->nesting--;
        write_text(w, s->pattern);
        w->nesting++;
        write_text(w, w->may_return && one_in(w->dice, 3) ? "\nif $b return;\n" : "\n");
    }
}

static void write_hole(block_writer *w, char hole) {
    static const char *const arrays[] = {"plain", "dynamic", "rows[1]"};
    dice *d = w->dice;
    switch (hole) {
    case 'v':
        write_expression(w, w->depth > 0 && !one_in(d, 3) ? PICK(d, values) : PICK(d, atoms));
        break;
    case 'b': write_expression(w, PICK(d, conditions)); break;
    case 'u': write_expression(w, PICK(d, uniforms)); break;
    case 'x': write_expression(w, PICK(d, places)); break;
    case 'c': br_text_printf(w->out, "%du", roll(d, one_in(d, 2) ? 40 : 1 << 30)); break;
    case 'o': br_text_add(w->out, arrays[w->turn]); break;
    case 'r': br_text_add(w->out, arrays[(w->turn + 1) % 3]); break;
    case 'a': br_text_add(w->out, arrays[(w->turn + 2) % 3]); break;
    case 'D': write_some(w, ANY_THREADS, roll_between(d, 1, 2)); break;
    case 'W': write_some(w, WHOLE_WARPS, roll_between(d, 1, 2)); break;
    case 'B': write_some(w, WHOLE_BLOCK, roll_between(d, 1, 3)); break;
    }
}

static void write_barrier(block_writer *w, int next_turn) {
    br_text_add(w->out, "__syncthreads();");
    w->turn = next_turn % 3;
}

static void write_text(block_writer *w, const char *pattern) {
    int name = strstr(pattern, "$n") ? w->names++ : 0, first_turn = w->turn;
    for (const char *c = pattern; *c; c++) {
        w->indent -= *c == '}';
        bool nests = *c == '$' && strchr("DWB", c[1]);
        if (!nests && br_text_string(w->out)[w->out->length - 1] == '\n')
            br_text_printf(w->out, "%*s", 4 * w->indent, "");
        w->indent += *c == '{';
        if (*c != '$')
            br_text_append(w->out, c, 1);
        else if (*++c == 'n')
            br_text_printf(w->out, "n%d", name);
        else if (*c == '|')
            write_barrier(w, w->turn + roll_between(w->dice, 1, 2));
        else if (*c == '=')
            write_barrier(w, first_turn);
        else
            write_hole(w, *c);
    }
}

static const char helpers[] =
    "__constant__ uint weights[5] = {$c, $c, $c, $c, $c};\n"
    "__device__ uint scramble(uint x, uint y) {\nif (x & 1) return x * $c + y;\nreturn y ^ x >> "
    "3;\n}\n"
    "__device__ void stir(uint *p, uint x) {\n*p = *p * 5 + x;\n}\n"
    "__device__ const uint *larger(const uint *p, const uint *q) {\nreturn *p > *q ? p : q;\n}\n"
    "__device__ uint first_odd(const uint *p, uint from, uint end) {\n"
    "for (const uint *q = p + from; q < p + end && q < p + from + 4; q++)\n"
    "    if (*q & 1) return q - p;\nreturn end;\n}\n"
    "__device__ uint rotate(uint *slots, uint t, uint size, uint x) {\nslots[t] = x;\n"
    "__syncthreads();\nx = slots[(t + 1) % size];\n__syncthreads();\nreturn x;\n}\n";

static const char opening[] =
    "__global__ void grid(int k0, const uint *in, uint *own, uint *twin, uint *cells) {\n"
    "__shared__ uint plain[1024], rows[2][1025];\n"
    "extern __shared__ uint dynamic[];\n"
    "uint size = blockDim.x * blockDim.y * blockDim.z;\n"
    "uint t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;\n"
    "uint block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;\n"
    "uint g = block * size + t, total = gridDim.x * gridDim.y * gridDim.z * size;\n"
    "uint lane = t % 32, lanes = min(size - (t - lane), 32u), members = ~0u >> (32 - lanes);\n"
    "uint a = in[g], b = g * 2654435761u, c = t + k0, round = 0, list[4] = {a, b, c, 7};\n"
    "int d = t - 20;\nulong w = b;\nfloat f = t;\nuchar narrow = c;\n"
    "const uint *walker = in + g;\n"
    "plain[t] = a + t, dynamic[t] = b, rows[1][t] = c * $c;\n$|\n";

static const char summary[] =
    "$|\nown[total + g] += plain[t] + 3 * dynamic[t] + 5 * rows[1][t];\n$|\n"
    "own[g] += a + 3 * b + 5 * c + 7 * d + w % 1000003 + (uint)(2 * f) + narrow + *walker;\n"
    "twin[g] ^= list[0] + 3 * list[1] + 5 * list[2] + 7 * list[3];\n";

void write_block_kernel(program *p, bool has_warps) {
    block_writer w = {&p->dice, &p->source, .depth = 2, .nesting = 2, .has_warps = has_warps};
    br_text_add(w.out, "\n");
    write_text(&w, helpers);
    write_text(&w, opening);
    write_some(&w, WHOLE_BLOCK, roll_between(w.dice, 4, 10));
    write_text(&w, summary);
    w.may_return = true; /* no barrier follows */
    write_some(&w, ANY_THREADS, roll_between(w.dice, 1, 3));
    write_text(&w, "own[g] += a ^ b ^ c;\n}\n");

    const type *word = p->palette[0];
    p->grid = (kernel){"grid", .parameter_count = 5};
    p->grid.parameters[0] = (parameter){CONSTANT, vector_type(p->arena, INT, 1)};
    for (int i = 1; i < p->grid.parameter_count; i++)
        p->grid.parameters[i] = (parameter){i == 1 ? INPUT : OUTPUT, word};
}
