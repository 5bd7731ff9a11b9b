/* keys.cu: the digits of a key, for both of the GPU's sorts. Brook's own front end compiles them,
 * and sorter.c puts these in front:
 *
 *   Key, Value   unsigned types of the elements' sizes
 *   Word         holds a Key in a register
 *   Count        holds the number of keys, with two bits to spare
 *   IS_REAL, IS_SIGNED, IS_BOOL, HAS_VALUES, IS_PORTABLE, and the method's own sizes */

enum { DIGITS = 256 };
const Word SIGN = (Word)1 << (8 * sizeof(Key) - 1);

/* An unsigned number that is in the keys' order. Keys themselves keep their bits. */
__device__ Word ordered(Word key) {
    if (IS_BOOL)
        return key != 0;
    if (!IS_REAL)
        return IS_SIGNED ? key ^ SIGN : key;
    const bool is_double = sizeof(Key) == 8;
    const Word least_nan = is_double ? 0x7ff0000000000001 : 0x7f800001;
    bool is_negative = is_double ? __longlong_as_double(key) < 0 : __uint_as_float(key) < 0;
    if (IS_PORTABLE) /* it may have no doubles, and no subnormals */
        is_negative = key - SIGN < least_nan;
    Word magnitude = min(key & ~SIGN, least_nan);
    return (is_negative ? -magnitude : magnitude) + ~least_nan; /* all ones for a NaN */
}

__device__ unsigned digit_of(Word key, int pass) {
    return (unsigned)(ordered(key) >> 8 * pass) % DIGITS;
}
