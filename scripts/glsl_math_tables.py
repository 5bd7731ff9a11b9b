"""Prints the constants and polynomials of the gl device's math library. Needs mpmath.

python3 scripts/glsl_math_tables.py >src/emit/library/glsl_math_tables.txt
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import mpmath as mp

Real = Any  # mpmath has no annotations.


@dataclass(frozen=True)
class Format:
    name: str
    digits: int  # of the significand
    exponent_digits: int  # of the largest n for which exp computes 2^n
    quadrant_digits: int  # of the largest multiple of pi/2 that the quick reduction takes off
    erfc_limit: float  # above it erfc is 0

    def literal(self, x: Real) -> str:
        if self.name == "f64":
            # By its bits, since NVIDIA's compiler reads a long decimal only to within an ulp or so.
            low, high = struct.unpack("<II", struct.pack("<d", float(x)))
            return f"hidden_f64_from(uvec2({low:#x}u, {high:#x}u))"
        return f"{float(f'{float(rounded(x, self.digits)):.9g}')!r}"


def rounded(x: Real, digits: int) -> Real:
    with mp.workprec(digits):
        return +mp.mpf(x)


def define(name: str, code: str) -> None:
    print(f"@ {name}\n{code}")


def constant(f: Format, name: str, value: Real) -> None:
    define(f"{name}_{f.name}", f"#define {name}_{f.name} ({f.literal(value)})")


def in_parts(f: Format, name: str, value: Real, parts: int = 2, spare_digits: int = 0) -> None:
    """A vector whose sum is `value`. All parts but the last end in `spare_digits` zeros."""
    literals = []
    for digits in [f.digits - spare_digits] * (parts - 1) + [f.digits]:
        part = rounded(value, digits)
        literals.append(f.literal(part))
        value -= part
    vector = f"{'d' if f.name == 'f64' else ''}vec{parts}"
    define(f"{name}_{f.name}", f"#define {name}_{f.name} {vector}({', '.join(literals)})")


def polynomial(
    f: Format, name: str, function: Callable[[Real], Real], low: Real, high: Real, error: float
) -> None:
    """The shortest Chebyshev fit whose error is below `error` ulps of 1."""
    nudge = mp.mpf(2) ** -100  # off the points where a function is 0 / 0
    for terms in count(2):
        fit, worst = mp.chebyfit(lambda x: function(x + nudge), [low, high], terms, error=True)
        if worst < error * mp.mpf(2) ** (1 - f.digits):
            break
    lines = [f"{f.name} {name}_fit_{f.name}({f.name} x) {{"]
    lines += [f"    precise {f.name} p = {f.literal(fit[0])};"]
    lines += [f"    p = fma(p, x, {f.literal(c)});" for c in fit[1:]]
    define(f"{name}_fit_{f.name}", "\n".join([*lines, "    return p;", "}"]))


def odd_tail(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    """The p for which function(x) = x + x^3 p(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def constants(f: Format) -> None:
    constant(f, "LOG2_E", 1 / mp.ln2)
    constant(f, "TWO_OVER_PI", 2 / mp.pi)
    constant(f, "QUICK_ANGLE_LIMIT", 1.5 * 2**f.quadrant_digits)
    constant(f, "ERFC_LIMIT", f.erfc_limit)
    in_parts(f, "LN_2", mp.ln2, spare_digits=f.exponent_digits)
    in_parts(f, "LN_10", mp.ln10)
    in_parts(f, "LOG10_E", 1 / mp.ln10)
    in_parts(f, "TWO_THIRDS", mp.mpf(2) / 3)
    in_parts(f, "HALF_PI", mp.pi / 2)
    in_parts(f, "HALF_PI_PARTS", mp.pi / 2, 4, f.quadrant_digits)
    in_parts(f, "LOG_ROOT_TWO_PI", mp.log(2 * mp.pi) / 2)


def elementary_fits(f: Format) -> None:
    polynomial(f, "exp", lambda r: (mp.expm1(r) - r) / r**2, -0.35, 0.35, 0.6)
    polynomial(f, "atanh", odd_tail(mp.atanh), 0, 0.0295, 2)
    polynomial(f, "atanh_rest", lambda z: (odd_tail(mp.atanh)(z) * 3 - 1) / 3 / z, 0, 0.0295, 0.5)
    polynomial(f, "sinh", odd_tail(mp.sinh), 0, 1, 0.25)
    polynomial(f, "tanh", odd_tail(mp.tanh), 0, 0.625**2, 0.5)
    polynomial(f, "sin", odd_tail(mp.sin), 0, 0.62, 0.25)
    polynomial(f, "cos", lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2, 0, 0.62, 0.25)
    polynomial(f, "tan", odd_tail(mp.tan), 0, 0.62, 0.25)
    polynomial(f, "asin", odd_tail(mp.asin), 0, 0.5, 0.25)
    polynomial(f, "atan", odd_tail(mp.atan), 0, 1, 0.25)
    polynomial(f, "cbrt", mp.cbrt, 1, 8, 2.0 ** (f.digits - 9))


def special_fits(f: Format) -> None:
    def scaled_erfc(t: Real) -> Real:
        x = 3 * (1 + t) / (1 - t)
        return mp.erfc(x) * mp.exp(x * x) * (x + 0.5)

    def stirling(w: Real) -> Real:
        z = 1 / mp.sqrt(w)
        return z * (mp.loggamma(z) - (z - 0.5) * mp.log(z) + z - mp.log(2 * mp.pi) / 2)

    polynomial(f, "erf", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 1, 0.25)
    polynomial(f, "erfc", scaled_erfc, -5 / 7, (f.erfc_limit - 3) / (f.erfc_limit + 3), 0.25)
    polynomial(f, "stirling", stirling, 0, 1 / 64, 0.05)
    polynomial(f, "lgamma", lambda t: mp.loggamma(t + 1.5) / (t * t - 0.25), -0.75, 0.75, 0.25)


def two_over_pi_words(name: str, rows: int) -> None:
    """The bits of 2/pi after two words of zeros, four words to a row."""
    with mp.workprec(128 * rows + 64):
        bits = f"{int(mp.ldexp(2 / mp.pi, 128 * rows - 64)):0{32 * rows}x}"
    words = [f"0x{bits[i : i + 8]}u" for i in range(0, len(bits), 8)]
    lines = [f"uvec4 two_over_pi_row_{name}(int row) {{", "    uvec4 words = uvec4(0u);"]
    for row in range(rows):
        vector = ", ".join(words[4 * row : 4 * row + 4])
        lines.append(f"    if (row == {row}) words = uvec4({vector});")
    define(f"two_over_pi_row_{name}", "\n".join([*lines, "    return words;", "}"]))


def main() -> None:
    mp.mp.prec = 400
    print("// Written by scripts/glsl_math_tables.py, which says what each polynomial fits.")
    for f in Format("f32", 24, 9, 12, 10.25), Format("f64", 53, 12, 20, 27.5):
        print()
        constants(f)
        elementary_fits(f)
        special_fits(f)
    two_over_pi_words("f32", 2)
    two_over_pi_words("f64", 10)


if __name__ == "__main__":
    main()
