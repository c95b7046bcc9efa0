"""What each ufunc computes from its inputs."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _build, _numpy, _ops
from .._dtypes import DType
from .._numpy import astype, promote
from .._tensor import Tensor
from .registry import fail, require

Formula = Callable[..., Any]


def _promoting(op: Formula, on_bools: Formula | None = None) -> Formula:
    """The op, on operands of their common type."""

    def apply(*operands: Any) -> Any:
        values = promote(*operands)
        return (on_bools if on_bools and values[0].dtype == "bool" else op)(*values)

    return apply


def _numeric(op: Formula) -> Formula:
    """One that computes booleans as int8, and promotes for itself."""

    def apply(*operands: Any) -> Any:
        values = [x if _build.is_weak(x) else _build.to_tensor(x) for x in operands]
        if all(isinstance(x, bool) or getattr(x, "dtype", None) == "bool" for x in values):
            values = [astype(x, "int8") for x in values]
        return op(*values)

    return apply


def _to_float(x: Tensor) -> Tensor:
    """The narrowest float that holds its values."""
    return x if x.dtype.kind in "fc" else astype(x, np.promote_types(x.dtype, np.float16))


def _floating(op: Formula, on_complex: Formula | None = None) -> Formula:
    def apply(*operands: Any) -> Any:
        values = promote(*operands) if any(map(_build.is_weak, operands)) else operands
        values = promote(*[_to_float(_build.to_tensor(x)) for x in values])
        if values[0].dtype.kind != "c":
            return op(*values)
        return (
            on_complex(*values) if on_complex else fail("this cannot be traced on complex numbers")
        )

    return apply


def _widened(op: Formula) -> Formula:
    """A formula of several steps, which must round only once to a type of 16 bits."""

    def apply(*values: Tensor) -> Any:
        if values[0].dtype.itemsize > 2:
            return op(*values)
        return astype(op(*[astype(x, "float32") for x in values]), values[0].dtype)

    return _floating(apply)


def _by_kind(**formulas: Formula) -> Formula:
    """Each keyword lists the kinds of types that its formula is for."""

    def apply(operand: Any) -> Any:
        x = _build.to_tensor(operand)
        for kinds, formula in formulas.items():
            if x.dtype.kind in kinds:
                return formula(x)
        fail(f"this function cannot be traced on {x.dtype}")

    return apply


def _logical(op: Formula) -> Formula:
    return lambda *operands: op(*[astype(x, bool) for x in operands])


def _same(x: Tensor) -> Tensor:
    return x


def _never(x: Tensor) -> Tensor:
    return _numpy.full(x.shape, False)


def _in_either_part(op: Formula) -> Formula:
    return _by_kind(f=op, c=lambda z: op(z.real) | op(z.imag), biu=_never)


def _remainder(x: Tensor, y: Tensor) -> Tensor:
    rest = _ops.floor_mod(x, y)
    # A zero too has the divisor's sign.
    return _ops.select(rest == 0, _ops.sign(y) * 0, rest) if x.dtype.kind == "f" else rest


def _signbit(x: Tensor) -> Tensor:
    return _ops.bitcast(x, dtype=f"int{8 * x.itemsize}") < 0


def _copysign(x: Tensor, y: Tensor) -> Tensor:
    return _ops.select(_signbit(y), -abs(x), abs(x))


def _trunc(x: Tensor) -> Tensor:
    return _ops.select(x < 0, _ops.ceil(x), _ops.floor(x))


def _cbrt(x: Tensor) -> Tensor:
    """A step of Newton's method makes up for the rounding of 1 / 3."""
    root = _copysign(_ops.pow(abs(x), 1 / 3), x)
    better = root - (root - x / (root * root)) / 3
    return _ops.select(_ops.is_nan(better), root, better)


def _log_add_exp(x: Tensor, y: Tensor, scale: float = 1) -> Tensor:
    # Equal infinities have no difference.
    gap = _ops.select(x == y, 0, abs(x - y))
    return _ops.max(x, y) + _ops.log1p(_ops.exp(gap * -scale)) / scale


def _heaviside(x: Tensor, at_zero: Tensor) -> Tensor:
    return _ops.select(x == 0, at_zero, _ops.max(_ops.sign(x), 0))


def _ignoring_nan(op: Formula) -> Formula:
    return _promoting(lambda x, y: _ops.select(x != x, y, _ops.select(y != y, x, op(x, y))))


def _next_after(x: Tensor, y: Tensor) -> Tensor:
    bits = _ops.bitcast(abs(x), dtype=f"int{8 * x.itemsize}")
    grows = (x == 0) | ((y > x) == (x > 0))
    size = _ops.bitcast(_ops.select(grows, bits + 1, bits - 1), dtype=x.dtype)
    moved = _copysign(size, _ops.select(x == 0, y, x))
    return _ops.select(x == y, y, _ops.select((x != x) | (y != y), x + y, moved))


def _ldexp(x: Any, exponent: Any) -> Tensor:
    is_half = type(_build.get_sample(x)) in (bool, int) and not _build.is_weak(exponent)
    x, power = (
        _to_float(_build.to_tensor(x, DType("f2") if is_half else None)),
        _build.to_tensor(exponent),
    )
    require(x.dtype.kind == "f", "np.ldexp takes real numbers")
    power = _ops.clip(astype(_numpy.cast(power, int, "safe"), float), -2200, 2200)
    # In steps, as the power itself may be out of range.
    third = _trunc(power / 3)
    return astype(astype(x, float) * 2.0 ** (power - 2 * third) * 2.0**third * 2.0**third, x.dtype)


def _frexp(x: Tensor) -> tuple[Tensor, Tensor]:
    size = abs(astype(x, float))
    is_plain = (size > 0) & (size < math.inf)
    guess = astype(_ops.select(is_plain, _ops.floor(_ops.log2(size)) + 1, 0), "int32")
    # Just below a power of 2, the logarithm may have rounded up.
    exponent = guess - (is_plain & (_ldexp(size, -guess) < 0.5))
    return _ldexp(x, -exponent), exponent


def _gcd(x: Tensor, y: Tensor) -> Tensor:
    x, y = abs(x), abs(y)
    # Euclid's steps are most for Fibonacci's numbers, which gain 0.69 bits in each.
    for _ in range(12 * x.itemsize + 1):
        x, y = _ops.select(y == 0, x, y), _ops.rem(x, y)
    return abs(x)


def _count_bits(x: Tensor) -> Tensor:
    bits = abs(x)[..., None] >> _ops.iota([8 * x.itemsize], 0, dtype=x.dtype)
    return astype(_numpy.sum(bits & 1, -1), "uint8")


def _modf(x: Tensor) -> tuple[Tensor, Tensor]:
    return _copysign(_ops.select(_ops.is_inf(x), 0, x - _trunc(x)), x), _trunc(x)


def _conjugate(z: Tensor) -> Tensor:
    return _ops.complex(z.real, -z.imag)


def _complex_exp(z: Tensor) -> Tensor:
    size = _ops.exp(z.real)
    imag = _ops.select(z.imag == 0, z.imag, size * _ops.sin(z.imag))
    return _ops.complex(size * _ops.cos(z.imag), imag)


def _complex_log(z: Tensor) -> Tensor:
    return _ops.complex(_ops.log(abs(z)), _ops.atan2(z.imag, z.real))


def _complex_sqrt(z: Tensor) -> Tensor:
    large = _ops.sqrt(abs(z) / 2 + abs(z.real) / 2)
    small = _ops.select(large == 0, 0, abs(z.imag) / (2 * large))
    real, imag = _ops.select(z.real < 0, small, large), _ops.select(z.real < 0, large, small)
    return _ops.complex(real, _copysign(imag, z.imag))


def _power(lhs: Any, rhs: Any) -> Tensor:
    if not any(map(np.iscomplexobj, (lhs, rhs))):
        return _numpy.power(lhs, rhs)
    z, exponent = promote(lhs, rhs)
    if _build.is_weak(rhs) and not isinstance(rhs, Tensor) and rhs in range(1, 9):
        return math.prod([z] * (int(rhs.real) - 1), start=z)
    at_zero = _ops.select(exponent == 0, 1, _ops.select(exponent.real > 0, z, math.nan))
    return _ops.select(z == 0, at_zero, _complex_exp(exponent * _complex_log(z)))


def _float_power(lhs: Any, rhs: Any) -> Tensor:
    x, y, _ = promote(lhs, rhs, np.float64(0))
    return _power(x, y)


def _vecdot(lhs: Any, rhs: Any) -> Tensor:
    x, y = promote(lhs, rhs)
    return _numpy.matmul(x.conj()[..., None, :], y[..., None])[..., 0, 0]


_PLAIN = "sin cos tan sinh cosh tanh expm1 log2 log10 log1p"
_INVERSE = "sin cos tan sinh cosh tanh"

FORMULAS: dict[str, Formula] = {
    "add": _promoting(_ops.add, on_bools=_ops.or_),
    "subtract": _promoting(_ops.sub),
    "multiply": _promoting(_ops.mul, on_bools=_ops.and_),
    "divide": _numpy.true_divide,
    "floor_divide": _numeric(_numpy.floor_divide),
    "remainder": _numeric(_promoting(_remainder)),
    "fmod": _numeric(_promoting(_ops.rem)),
    "divmod": _numeric(_promoting(divmod)),
    "power": _numeric(_power),
    "float_power": _float_power,
    "square": _numeric(_promoting(lambda x: x * x)),
    "reciprocal": _numeric(_promoting(lambda x: _ops.div(1, x))),
    "negative": _promoting(_ops.neg),
    "positive": _by_kind(iufc=_same),
    "absolute": _by_kind(bu=_same, c=_ops.complex_abs, fi=_ops.abs),
    "fabs": _floating(_ops.abs),
    "sign": _by_kind(
        iu=_ops.sign, f=lambda x: _ops.sign(x) + 0, c=lambda z: _ops.select(z == 0, 0, z / abs(z))
    ),
    "conjugate": _numeric(_by_kind(c=_conjugate, iuf=_same)),
    "maximum": _numpy.maximum,
    "minimum": _numpy.minimum,
    "fmax": _ignoring_nan(_ops.max),
    "fmin": _ignoring_nan(_ops.min),
    "gcd": _promoting(_gcd),
    "lcm": _promoting(lambda x, y: abs(_ops.div(x, _gcd(x, y))) * abs(y)),
    # Products.
    "matmul": _numpy.matmul,
    "vecdot": _vecdot,
    "matvec": _promoting(lambda m, v: _numpy.matmul(m, v[..., None])[..., 0]),
    "vecmat": _promoting(lambda v, m: _numpy.matmul(v.conj()[..., None, :], m)[..., 0, :]),
    # Bits and truth.
    "bitwise_and": _promoting(_ops.and_),
    "bitwise_or": _promoting(_ops.or_),
    "bitwise_xor": _promoting(_ops.xor),
    "invert": _promoting(_ops.not_),
    "left_shift": _numeric(_promoting(_ops.shift_left)),
    "right_shift": _numeric(_promoting(_ops.shift_right)),
    "bitwise_count": _numeric(_by_kind(iu=_count_bits)),
    "logical_and": _logical(_ops.and_),
    "logical_or": _logical(_ops.or_),
    "logical_xor": _logical(_ops.xor),
    "logical_not": _logical(_ops.not_),
    "less": partial(_numpy.compare, "lt"),
    "less_equal": partial(_numpy.compare, "le"),
    "greater": partial(_numpy.compare, "gt"),
    "greater_equal": partial(_numpy.compare, "ge"),
    "equal": partial(_numpy.compare, "eq"),
    "not_equal": partial(_numpy.compare, "ne"),
    # The parts of floats.
    "isnan": _in_either_part(_ops.is_nan),
    "isinf": _in_either_part(_ops.is_inf),
    "isfinite": lambda x: ~_in_either_part(lambda part: _ops.is_nan(part) | _ops.is_inf(part))(x),
    "signbit": _floating(_signbit),
    "copysign": _floating(_copysign),
    "nextafter": _floating(_next_after),
    "ldexp": _ldexp,
    "frexp": _floating(_frexp),
    "modf": _floating(_modf),
    "floor": _by_kind(f=_ops.floor, biu=_same),
    "ceil": _by_kind(f=_ops.ceil, biu=_same),
    "trunc": _by_kind(f=_trunc, biu=_same),
    "rint": _floating(_ops.round, partial(_numpy.by_parts, _ops.round)),
    "heaviside": _floating(_heaviside),
    # Functions of analysis.
    **{name: _floating(getattr(_ops, name)) for name in _PLAIN.split()},
    **{f"arc{name}": _floating(getattr(_ops, f"a{name}")) for name in _INVERSE.split()},
    "exp": _floating(_ops.exp, _complex_exp),
    "log": _floating(_ops.log, _complex_log),
    "sqrt": _floating(_ops.sqrt, _complex_sqrt),
    "exp2": _floating(lambda x: _ops.pow(2, x)),
    "cbrt": _widened(_cbrt),
    "arctan2": _floating(_ops.atan2),
    "hypot": _widened(lambda x, y: _ops.complex_abs(_ops.complex(x, y))),
    "logaddexp": _widened(_log_add_exp),
    "logaddexp2": _widened(partial(_log_add_exp, scale=math.log(2))),
    **dict.fromkeys(["deg2rad", "radians"], _widened(lambda x: x * (math.pi / 180))),
    **dict.fromkeys(["rad2deg", "degrees"], _widened(lambda x: x * (180 / math.pi))),
}
