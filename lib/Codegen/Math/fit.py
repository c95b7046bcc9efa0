"""Derives Coefficients.h. Needs mpmath: python3 fit.py | clang-format > Coefficients.h"""

import sys
from collections.abc import Callable, Sequence

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.dps = 100
Function = Callable[[mp.mpf], mp.mpf]
F32, F64 = 24, 53
PIECES = 32


def rounded(value: mp.mpf, bits: int) -> mp.mpf:
    with mp.workprec(bits):
        return +value


def fit(
    f: Function,
    span: tuple[float, float],
    degree: int,
    bits: int,
    fixed: Sequence[float] = (),
    scale: Function | None = None,
) -> tuple[list[mp.mpf], float]:
    """Least squares of (p - f) / scale at Chebyshev nodes, which comes close to minimax.

    The lowest coefficients are `fixed`. The others are rounded from the lowest up, each making
    up for the rounding of those before it. Returns them and the worst error in units of 2^-bits.
    """
    count = 4 * degree + 8
    middle, radius = mp.mpf(span[0] + span[1]) / 2, mp.mpf(span[1] - span[0]) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]
    weights = [1 / (scale or f)(x) for x in nodes]
    rest = [w * (f(x) - mp.polyval(list(fixed)[::-1], x)) for x, w in zip(nodes, weights)]
    columns = [[w * x**k for x, w in zip(nodes, weights)] for k in range(degree + 1)]

    # What each power adds to those above it.
    unique: dict[int, list[mp.mpf]] = {}
    for k in range(degree, len(fixed) - 1, -1):
        column = columns[k]
        for other in unique.values():
            share = mp.fdot(column, other) / mp.fdot(other, other)
            column = [c - share * o for c, o in zip(column, other)]
        unique[k] = column

    result = [mp.mpf(c) for c in fixed]
    for k in range(len(fixed), degree + 1):
        result.append(rounded(mp.fdot(rest, unique[k]) / mp.fdot(unique[k], columns[k]), bits))
        rest = [r - result[k] * c for r, c in zip(rest, columns[k])]
    return result, float(max(map(abs, rest)) * 2**bits)


def literal(values: Sequence[mp.mpf], bits: int) -> str:
    texts = [repr(float(v)) if bits == F64 else f"{float(v):.9g}" for v in values]
    return "{" + ", ".join(texts) + "}"


def array(name: str, values: Sequence[mp.mpf], bits: int) -> None:
    print(f"inline constexpr std::array<double, {len(values)}> {name} = {literal(values, bits)};")


def polynomial(
    name: str,
    formula: str,
    f: Function,
    spans: Sequence[tuple[float, float]],
    degrees: Sequence[int],
    fixed: Sequence[float] = (),
    scale: Function | None = None,
) -> None:
    """Prints a polynomial for f32 and, given a second degree, one for f64."""
    print(f"\n// {formula}")
    for bits, suffix, span, degree in zip((F32, F64), ("32", "64"), [*spans, *spans], degrees):
        coefficients, error = fit(f, span, degree, bits, fixed, scale)
        print(f"{name}{suffix}: {error:.2f}", file=sys.stderr)
        array(name + suffix, coefficients, bits)
    if len(degrees) == 2:
        print(f"inline constexpr Polynomial {name}{{{name}32, {name}64}};")


def piecewise(name: str, formula: str, f: Function, step: float, degree: int) -> None:
    """Prints f32 polynomials in x - i * step that are exact, to rounding, where that is 0."""
    pieces = []
    for i in range(PIECES):
        span = (-step / 2 if i else 0, step / 2)

        def shifted(d: mp.mpf, centre: float = i * step) -> mp.mpf:
            return f(centre + d)

        pieces.append(fit(shifted, span, degree, F32, [rounded(shifted(0), F32)]))
    print(f"{name}: {max(error for _, error in pieces):.2f}", file=sys.stderr)
    print(f"\n// {formula}")
    array(name + "Rows", [piece[k] for k in range(degree + 1) for piece, _ in pieces], F32)
    print(f"inline constexpr Piecewise {name}{{{step}, {name}Rows}};")


def parts(value: mp.mpf, widths: Sequence[int]) -> list[mp.mpf]:
    """Positive numbers of so many bits each, whose sum approaches `value`."""
    result = []
    for bits in widths:
        result.append(mp.fadd(value, 0, prec=bits, rounding="d"))
        value -= result[-1]
    return result


def erfcx(x: mp.mpf) -> mp.mpf:
    return mp.erfc(x) * mp.exp(x * x)


def erfc_slope(q: mp.mpf) -> mp.mpf:
    x = 2 * (1 + q) / (1 - q)
    return (1 / erfcx(x) - 1) / x


def of_root(f: Function) -> Function:
    return lambda z: f(mp.sqrt(z))


def exponentials() -> None:
    print("\n// ln 2 as a sum, whose first part is short enough to multiply exactly.")
    array("ln2Parts32", parts(mp.ln2, [15, F32]), F32)
    array("ln2Parts64", parts(mp.ln2, [40, F64]), F64)
    print("inline constexpr Polynomial ln2Parts{ln2Parts32, ln2Parts64};")
    polynomial("exp", "e^r for |r| <= ln 2.", mp.exp, [(-0.694, 0.694)], [7, 13], [1])
    polynomial("expNear", "e^r for |r| <= ln 2 / 64.", mp.exp, [(-0.01084, 0.01084)], [2], [1])
    print("\n// 2^(i / 32).")
    array("powersOfTwo", [rounded(2 ** (mp.mpf(i) / PIECES), F32) for i in range(PIECES)], F32)
    polynomial(
        "expm1",
        "(e^r - 1 - r) / r^2 for |r| <= ln 2 / 2.",
        lambda r: (mp.expm1(r) - r) / r**2,
        [(-0.347, 0.347)],
        [4, 9],
        scale=lambda r: 1 / r,
    )
    piecewise("tanhPieces", "tanh x.", mp.tanh, 19 / 64, 5)


def logarithms() -> None:
    polynomial(
        "log1p",
        "log(1 + f) / f for -1/4 <= f <= 1/2.",
        lambda f: mp.log1p(f) / f,
        [(-0.25, 0.5)],
        [8, 20],
        [1],
    )
    print("\n// (atanh(s) - s - s^3 / 3) / s^5 in z = s^2, for |s| <= 1/5.")
    tail = of_root(lambda s: (mp.atanh(s) - s - s**3 / 3) / s**5)
    array("atanhTail64", fit(tail, (0, 0.0401), 8, F64)[0], F64)


def error_functions() -> None:
    polynomial(
        "erfExponent",
        "log(erfc x) / x, up to where erf x rounds to 1.",
        lambda x: mp.log(mp.erfc(x)) / x,
        [(0, 4), (0, 6)],
        [8, 23],
        scale=lambda x: mp.erf(x) / (x * mp.erfc(x)),
    )
    polynomial(
        "erfcSlope",
        "(e^(-x^2) / erfc(x) - 1) / x in q = (x - 2) / (x + 2), until erfc x rounds to 0.",
        erfc_slope,
        [(-1, 0.675), (-1, 0.864)],
        [9, 24],
        scale=lambda q: erfc_slope(q) + (1 - q) / (2 + 2 * q),
    )
    piecewise("erfPieces", "erf x.", mp.erf, 33 / 256, 4)
    piecewise("erfcxPieces", "erfc(x) e^(x^2).", erfcx, 21 / 64, 6)


def trigonometry() -> None:
    print("\n// pi / 2 as a sum, whose parts but the last multiply exactly by 20 bits.")
    array("halfPiParts", parts(mp.pi / 2, [33, 33, 33, F64]), F64)
    print("\n// The digits of 2 / pi in base 2^24.")
    with mp.workprec(1300):
        digits = [int(mp.ldexp(2 / mp.pi, 24 * (i + 1))) % 2**24 for i in range(49)]
    array("twoOverPiDigits", digits, F32)
    for name, formula, f, end, degrees in [
        ("sin", "sin(r) / r in z = r^2, for |r| <= pi / 4.", mp.sinc, 0.617, [3, 6]),
        ("cos", "cos r in z = r^2, for |r| <= pi / 4.", mp.cos, 0.617, [4, 7]),
        ("atan", "atan(r) / r in z = r^2, for |r| <= 1.", lambda r: mp.atan(r) / r, 1, [8, 20]),
    ]:
        polynomial(name, formula, of_root(f), [(0, end)], degrees, [1])


if __name__ == "__main__":
    print("// Polynomials, lowest power first, and tables. Written by fit.py: do not edit.\n")
    print("#ifndef GK_LIB_CODEGEN_MATH_COEFFICIENTS_H\n#define GK_LIB_CODEGEN_MATH_COEFFICIENTS_H")
    print('\n#include "Polynomial.h"\n\n#include <array>\n\nnamespace gk::vec::fitted {')
    print("// NOLINTBEGIN(modernize-use-std-numbers)")
    exponentials()
    logarithms()
    error_functions()
    trigonometry()
    print("\n// NOLINTEND(modernize-use-std-numbers)\n} // namespace gk::vec::fitted")
    print("\n#endif // GK_LIB_CODEGEN_MATH_COEFFICIENTS_H")
