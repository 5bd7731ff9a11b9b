/* ops.h: one row for each IR operation. The enum, verifier, printer and cost model expand it.
 *
 * Every operation is total. Integers wrap; a zero divisor gives 0; shift counts are taken modulo
 * the width; min and max skip a NaN and put -0 below +0. */
#ifndef BR_IR_OPS_H
#define BR_IR_OPS_H

/* Columns: id, name, operands, accepted types, class, rough cost in machine instructions.
 *
 * Classes whose result depends on the operands alone:
 *   EXACT     operands and result have one type, and all devices give the same bits
 *   COMMUTES  EXACT, and the first two operands may be exchanged
 *   LIBRARY   like EXACT, but computed by the device's math library, so never folded
 *   COMPARE   operands of one type, a bool result
 *   PURE      typed as its comment says
 * Other classes:
 *   FIXED     has one value throughout a thread or an element, and no effect
 *   READ      has no effect, but its value depends on where it stands
 *   STORAGE   declares what other instructions name in `ref`
 *   EFFECT    stays where it is
 *
 * In a block kernel, `slot` 1 on a floating operation asks a GPU for CUDA's intrinsic: the quick
 * __expf or __fdividef, or the __fmul_rn that is never contracted. */
/* clang-format off */
#define IR_OPS(X) \
    X(CONST,     "const",     0, ANY,     PURE,     0) /* `bits` */ \
    X(ADD,       "add",       2, NUMBER,  COMMUTES, 1) \
    X(SUB,       "sub",       2, NUMBER,  EXACT,    1) \
    X(MUL,       "mul",       2, NUMBER,  COMMUTES, 1) \
    X(DIV,       "div",       2, NUMBER,  EXACT,   10) \
    X(REM,       "rem",       2, INTEGER, EXACT,   12) \
    X(NEG,       "neg",       1, NUMBER,  EXACT,    1) \
    X(ABS,       "abs",       1, NUMBER,  EXACT,    1) \
    X(MIN,       "min",       2, NUMBER,  COMMUTES, 2) \
    X(MAX,       "max",       2, NUMBER,  COMMUTES, 2) \
    X(AND,       "and",       2, BITS,    COMMUTES, 1) \
    X(OR,        "or",        2, BITS,    COMMUTES, 1) \
    X(XOR,       "xor",       2, BITS,    COMMUTES, 1) \
    X(NOT,       "not",       1, BITS,    EXACT,    1) \
    X(SHL,       "shl",       2, INTEGER, EXACT,    1) \
    X(SHR,       "shr",       2, INTEGER, EXACT,    1) /* keeps the sign of signed types */ \
    X(POPCOUNT,  "popcount",  1, INTEGER, EXACT,    6) \
    X(CLZ,       "clz",       1, INTEGER, EXACT,    6) /* of 0: the width */ \
    X(CTZ,       "ctz",       1, INTEGER, EXACT,    6) /* of 0: the width */ \
    X(EQ,        "eq",        2, NUMBER,  COMPARE,  1) \
    X(NE,        "ne",        2, NUMBER,  COMPARE,  1) \
    X(LT,        "lt",        2, NUMBER,  COMPARE,  1) \
    X(LE,        "le",        2, NUMBER,  COMPARE,  1) \
    X(SELECT,    "select",    3, ANY,     PURE,     1) /* bool, if true, if false */ \
    X(CONVERT,   "convert",   1, NUMBER,  PURE,     1) /* as C; float to integer saturates, NaN is 0 */ \
    X(BITCAST,   "bitcast",   1, ANY,     PURE,     0) /* between types of one size, pointers too */ \
    X(FMA,       "fma",       3, FLOAT,   COMMUTES, 1) \
    X(MULADD,    "muladd",    3, FLOAT,   COMMUTES, 1) /* FMA, or MUL and ADD without the hardware */ \
    X(SQRT,      "sqrt",      1, FLOAT,   EXACT,   10) \
    X(FLOOR,     "floor",     1, FLOAT,   EXACT,    1) \
    X(CEIL,      "ceil",      1, FLOAT,   EXACT,    1) \
    X(TRUNC,     "trunc",     1, FLOAT,   EXACT,    1) \
    X(RINT,      "rint",      1, FLOAT,   EXACT,    1) /* halves go to even */ \
    X(ROUND,     "round",     1, FLOAT,   EXACT,    4) /* halves go away from zero */ \
    X(COPYSIGN,  "copysign",  2, FLOAT,   EXACT,    1) \
    X(RSQRT,     "rsqrt",     1, FLOAT,   LIBRARY,  6) \
    X(SIN,       "sin",       1, FLOAT,   LIBRARY, 25) \
    X(COS,       "cos",       1, FLOAT,   LIBRARY, 25) \
    X(TAN,       "tan",       1, FLOAT,   LIBRARY, 35) \
    X(ASIN,      "asin",      1, FLOAT,   LIBRARY, 25) \
    X(ACOS,      "acos",      1, FLOAT,   LIBRARY, 25) \
    X(ATAN,      "atan",      1, FLOAT,   LIBRARY, 25) \
    X(ATAN2,     "atan2",     2, FLOAT,   LIBRARY, 45) \
    X(SINH,      "sinh",      1, FLOAT,   LIBRARY, 25) \
    X(COSH,      "cosh",      1, FLOAT,   LIBRARY, 25) \
    X(TANH,      "tanh",      1, FLOAT,   LIBRARY, 25) \
    X(ASINH,     "asinh",     1, FLOAT,   LIBRARY, 45) \
    X(ACOSH,     "acosh",     1, FLOAT,   LIBRARY, 45) \
    X(ATANH,     "atanh",     1, FLOAT,   LIBRARY, 45) \
    X(EXP,       "exp",       1, FLOAT,   LIBRARY, 15) \
    X(EXP2,      "exp2",      1, FLOAT,   LIBRARY, 15) \
    X(EXP10,     "exp10",     1, FLOAT,   LIBRARY, 15) \
    X(EXPM1,     "expm1",     1, FLOAT,   LIBRARY, 25) \
    X(LOG,       "log",       1, FLOAT,   LIBRARY, 25) \
    X(LOG2,      "log2",      1, FLOAT,   LIBRARY, 25) \
    X(LOG10,     "log10",     1, FLOAT,   LIBRARY, 25) \
    X(LOG1P,     "log1p",     1, FLOAT,   LIBRARY, 25) \
    X(POW,       "pow",       2, FLOAT,   LIBRARY, 70) \
    X(CBRT,      "cbrt",      1, FLOAT,   LIBRARY, 25) \
    X(HYPOT,     "hypot",     2, FLOAT,   LIBRARY, 25) \
    X(ERF,       "erf",       1, FLOAT,   LIBRARY, 25) \
    X(ERFC,      "erfc",      1, FLOAT,   LIBRARY, 45) \
    X(LGAMMA,    "lgamma",    1, FLOAT,   LIBRARY, 200) \
    X(TGAMMA,    "tgamma",    1, FLOAT,   LIBRARY, 200) \
    X(FMOD,      "fmod",      2, FLOAT,   LIBRARY, 70) \
    X(REMAINDER, "remainder", 2, FLOAT,   LIBRARY, 70) \
    X(NEXTAFTER, "nextafter", 2, FLOAT,   LIBRARY, 25) \
    X(LOGB,      "logb",      1, FLOAT,   LIBRARY, 25) \
    X(LDEXP,     "ldexp",     2, FLOAT,   LIBRARY, 25) /* the exponent: whole, within +-100000 */ \
    \
    /* Variables and memory. An index is an i32 or i64, and must be in range. In a block kernel \
     * the `ref` of an access may also be a pointer, and a raw array is reached only that way. */ \
    X(VAR,       "var",       1, ANY,     STORAGE,  0) /* its first value */ \
    X(GET,       "get",       0, ANY,     READ,     0) \
    X(SET,       "set",       1, NONE,    EFFECT,   1) \
    X(ARRAY,     "array",     0, NONE,    STORAGE,  1) /* `array` */ \
    X(ADDRESS,   "address",   0, ANY,     FIXED,    0) /* of the raw array `ref` */ \
    X(OFFSET,    "offset",    2, POINTER, PURE,     1) /* pointer, index; moved as `access` says */ \
    X(BUFFER,    "buffer",    0, NONE,    STORAGE,  0) /* the launch's buffer `slot` */ \
    X(LOAD,      "load",     -1, ANY,     READ,     2) /* index, [mask]; `access` */ \
    X(STORE,     "store",    -1, NONE,    EFFECT,   2) /* index, value, [mask]; `access` */ \
    \
    /* Control. A LOOP repeats until a BREAK, which leaves the enclosing BLOCK or LOOP `ref` and \
     * is the last instruction of its list. */ \
    X(IF,        "if",        1, NONE,    EFFECT,   1) /* `body`, else `otherwise` */ \
    X(BLOCK,     "block",     0, NONE,    EFFECT,   0) \
    X(LOOP,      "loop",      0, NONE,    EFFECT,   1) \
    X(BREAK,     "break",     0, NONE,    EFFECT,   1) \
    \
    /* Only in stream kernels. `field` names a parameter and one scalar of its type. */ \
    X(PARAM,     "param",     0, ANY,     FIXED,    0) /* a constant, input or incoming accumulator */ \
    X(PREVIOUS,  "previous",  0, ANY,     FIXED,    0) /* what an output held before the call */ \
    X(GATHER,    "gather",   -1, ANY,     PURE,     6) /* an index per axis, x first, of any number \
                                                          type; floats are whole; each is clamped */ \
    X(NEIGHBOUR, "neighbour", 3, ANY,     PURE,     0) /* in a stencil: what the parameter's stream holds \
                                                          at these constant i32 offsets from the element */ \
    X(POSITION,  "position",  0, INTEGER, FIXED,    1) /* i64: the element's place on axis `slot` */ \
    X(ORDINAL,   "ordinal",   0, INTEGER, FIXED,    1) /* i64: its row-major index */ \
    X(INPUT_POSITION, "input_position", 0, INTEGER, FIXED, 1) /* i64: the place in the input \
                                                          `field.param` on axis `field.scalar` */ \
    X(LOCATE,    "locate",   -1, INTEGER, PURE,     4) /* i64: the row-major index in a scatter output, \
                                                          or -1 outside it; operands as GATHER's */ \
    X(SCATTER,   "scatter",   2, NONE,    EFFECT,   4) /* a LOCATE, value; an element's scalars stand \
                                                          back to back, in order */ \
    X(PUSH,      "push",      1, NONE,    EFFECT,   2) /* once for each scalar of a vout, in order */ \
    X(RESULT,    "result",    1, NONE,    EFFECT,   0) /* outside all control, once for each scalar of \
                                                          each output or accumulator */ \
    \
    /* Only in block kernels, which also have PARAM and BARRIER. A mask is a u32 that names lanes of \
     * the warp, as in CUDA. */ \
    X(GRID,      "grid",      0, INTEGER, FIXED,    0) /* u32; `slot` is an ir_grid_value plus an axis */ \
    X(SYMBOL,    "symbol",    0, POINTER, FIXED,    0) /* the address of the kernel's symbols[slot] */ \
    X(ATOMIC,    "atomic",   -1, NUMBER,  EFFECT,  20) /* index, value, [expected]; `access`; the old value */ \
    X(FENCE,     "fence",     0, NONE,    EFFECT,   4) /* `slot` is an ir_scope */ \
    X(SHUFFLE,   "shuffle",   4, NUMBER,  EFFECT,   2) /* mask, value, i32 operand, i32 width; `slot` is \
                                                          an ir_shuffle */ \
    X(BALLOT,    "ballot",    2, INTEGER, EFFECT,   2) /* mask, bool; u32 */ \
    X(ACTIVE,    "active",    0, INTEGER, EFFECT,   1) /* u32: the lanes that run this together */ \
    X(SYNC_WARP, "sync_warp", 1, NONE,    EFFECT,   1) /* mask */ \
    X(PRINT_ARG, "print_arg", 1, NONE,    EFFECT,   1) /* an integer, f64 or pointer for the next PRINT; \
                                                          no other effect may lie between them */ \
    X(PRINT,     "print",     0, NONE,    EFFECT,  50) /* `format`, which fits its arguments exactly */ \
    \
    /* Only in schedules. A launch runs blocks of threads; on a CPU the threads are SIMD lanes. */ \
    X(ARGUMENT,  "argument",  0, ANY,     FIXED,    0) /* the launch's scalar `slot` */ \
    X(BLOCK_ID,  "block_id",  0, INTEGER, FIXED,    0) /* i32 */ \
    X(THREAD_ID, "thread_id", 0, INTEGER, FIXED,    0) /* i32, within the block */ \
    X(GANG_ID,   "gang_id",   0, INTEGER, FIXED,    0) /* u32, if a block is several gangs of lanes */ \
    X(BARRIER,   "barrier",   0, NONE,    EFFECT,   4) /* all threads of the block */ \
    X(YIELD,     "yield",     0, NONE,    EFFECT,   4) /* in a loop that waits: lets other threads run */ \
    X(PREFETCH,  "prefetch",  1, NONE,    EFFECT,   1) /* CPU: a gang's worth of elements from a uniform \
                                                          index on, which may be out of range. CUDA: one \
                                                          element, into L2. `access` */ \
    X(TRANSPOSE, "transpose", 3, NONE,    EFFECT, 100) /* CPU: in the shared array `ref`, from a dense \
                                                          square as wide as a gang: its start, that of \
                                                          the result, and the result's pitch */ \
    X(PACK,      "pack",     -1, WORDS,   PURE,     0) /* from 2 or 4 u32, lowest address first */ \
    X(UNPACK,    "unpack",    1, INTEGER, PURE,     0) /* u32 word `slot` */ \
    \
    /* Only in vectorised schedules. */ \
    X(SPLAT,     "splat",     1, ANY,     PURE,     1) /* a uniform value in every lane */ \
    X(ANY_LANE,  "any",       1, BITS,    PURE,     2) /* a uniform bool from a varying one */ \
    X(LANE_BITS, "lane_bits", 1, INTEGER, PURE,     2) /* the same as a u64, a bit for each lane */ \
    X(FIRST_LANE, "first_lane", 1, NUMBER, PURE,    1) \
    X(ALL_LANES, "all",       1, BITS,    PURE,     2)
/* clang-format on */

#endif
