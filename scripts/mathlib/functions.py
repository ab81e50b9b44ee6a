"""The table of math functions.

It gives the header, the f16 forms, the names that other libraries use, the reference page, the
bounds and the tests. To add a function, add its row here, its algorithm to its family's file in
libs/math/src, and its long double form to bench/math_error/reference.c.
"""

# A table reads best with one row to a line.
# ruff: noqa: E501

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import mpmath as mp
from scripts.mathlib import exact


class Parameter(NamedTuple):
    type: str  # As in C, with T for the floating-point type.
    name: str

    @property
    def is_output(self) -> bool:
        return self.type.endswith("*") and not self.type.startswith("const")


class Floor(NamedTuple):
    """Near a function's zeros, errors are in ulps of this value where the result is smaller."""

    wording: str
    value: Callable[[Any], Any]  # Of an array of arguments.


SAME = ("=",)


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    # In ulps, for f32 and f64. 0 is exact or correctly rounded.
    bounds: tuple[float, float] = (0, 0)
    # For finite arguments inside the domain. The exact functions are held against the C library.
    exact: Callable[..., Any] | None = None
    # Where the first argument matters most. Searches also try every other size.
    busy: tuple[float, float] = (-4, 4)
    signature: str = "T(T x)"
    family: str = ""
    types: tuple[str, ...] = ("f16", "f32", "f64")
    # Whether the code takes |x| first and restores the sign last, or ignores it.
    symmetric: bool = False
    floor: Floor | None = None
    relaxed: str = ""  # The f32 bound with `unsafe_math`, where that changes it.
    # What it is called in C, ocml and libdevice, less the type's suffix.
    c: Sequence[str] = SAME
    ocml: Sequence[str] = SAME
    nv: Sequence[str] = SAME
    # A row that gives the same values, and stands in for this one in searches.
    measured_as: tuple[str, ...] = ()

    @property
    def result(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[Parameter]:
        found = re.findall(r"(\w[\w ]*?(?: \*)?) ?(\b\w+)[,)]", self.signature.partition("(")[2])
        return [Parameter(*each) for each in found]

    @property
    def mathematics(self) -> str:
        """The name of the mathematical function."""
        return re.sub("^(short|native)_", "", self.name)

    def bound(self, type_: str) -> float:
        """f16 rounds the f32 result, whose ulp is 2^-13 of its own."""
        if type_ == "f16":
            return 0.501 if self.bounds[0] else 0
        return self.bounds[type_ == "f64"]

    def names_in(self, library: str) -> list[str]:
        return [self.mathematics if name == "=" else name for name in getattr(self, library)]


class Family(NamedTuple):
    title: str
    file: str
    functions: Sequence[Function]
    is_special: bool = False


def _length(*components: Any) -> Any:
    return mp.sqrt(mp.fsum(x * x for x in components))


def _inverse_length(*components: Any) -> Any:
    return 1 / _length(*components)


def _over_pi(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments) / mp.pi


def _tamed(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """From 2,000 on the result overflows or is constant, and mpmath would take long to say so."""
    return lambda x: function(max(-2000, min(x, 2000)))


F = Function
XY, YX, XN = "T(T x, T y)", "T(T y, T x)", "T(T x, int n)"
XYZ, XYZW = "T(T x, T y, T z)", "T(T x, T y, T z, T w)"
BOTH = "void(T x, T *sine, T *cosine)"
VECTOR = "T(int count, const T *vector)"
NOT_C: dict[str, Any] = {"c": ()}
OCML_ONLY: dict[str, Any] = {"nv": ()}
SYMMETRIC: dict[str, Any] = {"symmetric": True}
POSITIVE, UNIT, TURNS, EXPONENTS = (0, 4), (-1, 1), (-10, 10), (-110, 110)
NEAR_ZERO = "2^-11 absolute for abs(x) up to pi, and unspecified beyond"
GAMMA_FLOOR = Floor("1/4 for x < -2", lambda x: 0.25 * (x < -2))
BESSEL_FLOOR = Floor(
    "1 / (16 sqrt(abs(x))) for abs(x) > 1/2",
    lambda x: (abs(x) > 0.5) / (16 * abs(x).clip(0.5) ** 0.5),
)

# fmt: off
SQRT = F("sqrt", "The square root, correctly rounded. Without `rounded_sqrt`, f32 is within 2.5 ulp.", (0.5, 0.5), mp.sqrt, POSITIVE)
RSQRT = F("rsqrt", "1 / sqrt(x).", (1.1, 1.2), lambda x: 1 / mp.sqrt(x), POSITIVE, relaxed="2.5 ulp")
EXP = F("exp", "e to the power `x`.", (1.1, 1), _tamed(mp.exp), EXPONENTS, relaxed="3 + 2 abs(x) ulp")
EXP2 = F("exp2", "2 to the power `x`. Exact for whole `x`, unless with `unsafe_math`.", (1, 1), _tamed(lambda x: 2**x), (-152, 130), relaxed="2.5 ulp")
EXP10 = F("exp10", "10 to the power `x`.", (1.5, 1), _tamed(lambda x: 10**x), (-46, 40), relaxed="3 + 5 abs(x) ulp")
LOG = F("log", "The natural logarithm.", (1, 1), mp.ln, POSITIVE, relaxed="5 ulp, or 2^-21 absolute")
LOG2 = F("log2", "The logarithm to base 2. Exact for powers of two, unless with `unsafe_math`.", (1.1, 1), lambda x: mp.log(x, 2), POSITIVE, relaxed="3 ulp, or 2^-21 absolute")
LOG10 = F("log10", "The logarithm to base 10.", (2, 1), mp.log10, POSITIVE, relaxed="5 ulp, or 2^-21 absolute")
SIN = F("sin", "The sine.", (1, 1), mp.sin, TURNS, relaxed=NEAR_ZERO, **SYMMETRIC)
COS = F("cos", "The cosine.", (1, 1), mp.cos, TURNS, relaxed=NEAR_ZERO, **SYMMETRIC)


def _short(function: Function, bound: float, where: str = " on AMD") -> Function:
    """It takes over the other libraries' f32 names."""
    summary = f"As `{function.name}`, but by the hardware's approximation{where}."
    return replace(function, name=f"short_{function.name}", summary=summary, bounds=(bound, 0), types=("f32",))


def _native(function: Function, bound: str = "") -> Function:
    summary = f"The hardware's approximation to `{function.name}`, whatever the options."
    name = f"native_{function.name}"
    fast = [] if function.name in ("exp2", "sqrt", "rsqrt") else [f"fast_{function.name}"]
    return replace(function, name=name, summary=summary, types=("f32",), relaxed=bound or function.relaxed, symmetric=False, c=(), ocml=[name], nv=fast)


FAMILIES = [
    Family("Roots", "roots.h", [
        SQRT,
        RSQRT,
        _short(RSQRT, 1.1),
        F("cbrt", "The cube root.", (1, 1), exact.real_cbrt, (-8, 8), **SYMMETRIC),
        F("rcbrt", "1 / cbrt(x).", (1.2, 1), lambda x: 1 / exact.real_cbrt(x), (-8, 8), **NOT_C, **SYMMETRIC),
    ]),
    Family("Exponentials", "exp.h", [
        EXP,
        EXP2,
        EXP10,
        F("expm1", "e^x - 1.", (1.3, 1.3), _tamed(mp.expm1), (-20, 40)),
        _short(EXP, 1.5),
        _short(EXP2, 2, ""),
    ]),
    Family("Logarithms", "log.h", [
        LOG,
        LOG2,
        LOG10,
        F("log1p", "ln(1 + x).", (1, 1), mp.log1p, (-1, 3)),
        _short(LOG, 2),
        _short(LOG2, 1.1),
        F("logb", "The exponent of `x`, as a floating-point number."),
    ]),
    Family("Powers", "pow.h", [
        F("pow", "`x` to the power `y`.", (1.2, 1.2), exact.power, POSITIVE, XY),
        F("pown", "`x` to the whole power `n`.", (1.2, 1.2), exact.power, signature=XN, nv=["powi"]),
    ]),
    Family("Norms", "norms.h", [
        F("hypot", "sqrt(x^2 + y^2), with no overflow or underflow on the way.", (1.3, 1.3), _length, signature=XY),
        F("norm3d", "The length of a vector of three.", (1.6, 1.6), _length, signature=XYZ, ocml=["len3"], **NOT_C),
        F("norm4d", "The length of a vector of four.", (2, 2), _length, signature=XYZW, ocml=["len4"], **NOT_C),
        F("norm", "The length of a vector of any size.", (1, 1), _length, signature=VECTOR, types=("f32", "f64"), ocml=(), **NOT_C),
        F("rhypot", "1 / hypot(x, y).", (1.6, 1.7), _inverse_length, signature=XY, **NOT_C),
        F("rnorm3d", "1 / norm3d(x, y, z).", (1, 1), _inverse_length, signature=XYZ, ocml=["rlen3"], **NOT_C),
        F("rnorm4d", "1 / norm4d(x, y, z, w).", (1, 1), _inverse_length, signature=XYZW, ocml=["rlen4"], **NOT_C),
        F("rnorm", "1 / norm(count, vector).", (1, 1), _inverse_length, signature=VECTOR, types=("f32", "f64"), ocml=(), **NOT_C),
    ]),
    Family("Trigonometric functions", "trigonometry.h", [
        SIN,
        COS,
        F("tan", "The tangent.", (1.3, 1.3), mp.tan, TURNS, **SYMMETRIC),
        F("sincos", "`sin` and `cos` together, with their bounds.", signature=BOTH, measured_as=("sin", "cos")),
        F("sinpi", "sin(pi x).", (1.1, 1.1), mp.sinpi, **SYMMETRIC),
        F("cospi", "cos(pi x).", (1, 1), mp.cospi, **SYMMETRIC),
        F("tanpi", "tan(pi x).", (1.3, 1.3), lambda x: mp.sinpi(x) / mp.cospi(x), **OCML_ONLY, **SYMMETRIC),
        F("sincospi", "`sinpi` and `cospi` together, with their bounds.", signature=BOTH, measured_as=("sinpi", "cospi")),
    ]),
    Family("Inverse trigonometric functions", "inverse_trigonometry.h", [
        F("asin", "The arcsine.", (1.5, 1.5), mp.asin, UNIT, **SYMMETRIC),
        F("acos", "The arccosine.", (1.2, 1.2), mp.acos, UNIT),
        F("atan", "The arctangent.", (1.8, 1.8), mp.atan, **SYMMETRIC),
        F("atan2", "The angle of the point (x, y), from -pi to pi.", (1.8, 1.8), mp.atan2, signature=YX),
        F("asinpi", "asin(x) / pi.", (2, 2), _over_pi(mp.asin), UNIT, **OCML_ONLY, **SYMMETRIC),
        F("acospi", "acos(x) / pi.", (2, 2), _over_pi(mp.acos), UNIT, **OCML_ONLY),
        F("atanpi", "atan(x) / pi.", (2, 2), _over_pi(mp.atan), **OCML_ONLY, **SYMMETRIC),
        F("atan2pi", "atan2(y, x) / pi.", (2, 2), _over_pi(mp.atan2), signature=YX, **OCML_ONLY),
    ]),
    Family("Hyperbolic functions", "hyperbolic.h", [
        F("sinh", "The hyperbolic sine.", (1, 1), _tamed(mp.sinh), (-20, 20), **SYMMETRIC),
        F("cosh", "The hyperbolic cosine.", (1, 1), _tamed(mp.cosh), (-20, 20), **SYMMETRIC),
        F("tanh", "The hyperbolic tangent.", (1.1, 1.1), _tamed(mp.tanh), (-11, 11), relaxed="5 ulp", **SYMMETRIC),
    ]),
    Family("Inverse hyperbolic functions", "inverse_hyperbolic.h", [
        F("asinh", "The inverse hyperbolic sine.", (1, 1), mp.asinh, **SYMMETRIC),
        F("acosh", "The inverse hyperbolic cosine.", (1, 1), mp.acosh, (1, 4)),
        F("atanh", "The inverse hyperbolic tangent.", (1, 1), mp.atanh, UNIT, **SYMMETRIC),
    ]),
    Family("Error functions", "erf.h", [
        F("erf", "The error function.", (1.5, 1.5), _tamed(mp.erf), (-6, 6), **SYMMETRIC),
        F("erfc", "1 - erf(x).", (2, 2), exact.erfc, (-6, 28)),
        F("erfcx", "e^(x^2) erfc(x).", (2, 2), exact.erfcx, (-27, 27), **NOT_C),
        F("normcdf", "The standard normal distribution's cumulative probability.", (2, 2), lambda x: exact.erfc(-x / mp.sqrt(2)) / 2, (-39, 9), ocml=["ncdf"], **NOT_C),
    ], is_special=True),
    Family("Inverse error functions", "erfinv.h", [
        F("erfinv", "The inverse of `erf`.", (1.1, 1.1), mp.erfinv, UNIT, **NOT_C),
        F("erfcinv", "The inverse of `erfc`.", (1, 1), exact.erfcinv, (0, 2), **NOT_C),
        F("normcdfinv", "The inverse of `normcdf`.", (1, 1), lambda p: -mp.sqrt(2) * exact.erfcinv(2 * p), (0, 1), ocml=["ncdfinv"], **NOT_C),
    ], is_special=True),
    Family("Gamma functions", "gamma.h", [
        F("tgamma", "The gamma function.", (1.5, 1.5), mp.gamma, (-185, 172)),
        F("lgamma", "ln abs(gamma(x)).", (1.5, 1.5), lambda x: mp.re(mp.loggamma(x)), (-20, 20), floor=GAMMA_FLOOR),
        F("lgamma_r", "`lgamma`, and the sign of gamma(x) as 1 or -1.", signature="T(T x, int *sign)", measured_as=("lgamma",), **OCML_ONLY),
    ], is_special=True),
    Family("Bessel functions", "bessel.h", [
        F("j0", "The Bessel function of the first kind and order 0.", (2, 2), mp.j0, (-40, 40), floor=BESSEL_FLOOR, **SYMMETRIC),
        F("j1", "The Bessel function of the first kind and order 1.", (2, 2), mp.j1, (-40, 40), floor=BESSEL_FLOOR, **SYMMETRIC),
        F("y0", "The Bessel function of the second kind and order 0.", (2, 2), lambda x: mp.bessely(0, x), (0, 40), floor=BESSEL_FLOOR),
        F("y1", "The Bessel function of the second kind and order 1.", (2, 2), lambda x: mp.bessely(1, x), (0, 40), floor=BESSEL_FLOOR),
    ], is_special=True),
    Family("Modified Bessel functions", "modified_bessel.h", [
        F("i0", "The modified Bessel function of order 0.", (1.2, 1.2), _tamed(lambda x: mp.besseli(0, x)), (-100, 100), nv=["cyl_bessel_i0"], **NOT_C, **SYMMETRIC),
        F("i1", "The modified Bessel function of order 1.", (1.2, 1.2), _tamed(lambda x: mp.besseli(1, x)), (-100, 100), nv=["cyl_bessel_i1"], **NOT_C, **SYMMETRIC),
    ], is_special=True),
    Family("Remainders", "remainder.h", [
        F("fmod", "x - n y, where n is x / y rounded towards zero.", signature=XY),
        F("remainder", "x - n y, where n is x / y rounded to the nearest, and to even in a tie.", signature=XY),
        F("remquo", "`remainder`, with the sign and the low seven bits of n.", signature="T(T x, T y, int *quotient)"),
    ]),
    Family("Rounding and parts of numbers", "exact.h", [
        F("floor", "Rounds down to a whole number."),
        F("ceil", "Rounds up to a whole number."),
        F("trunc", "Rounds towards zero."),
        F("rint", "Rounds to the nearest whole number, and to even in a tie.", c=["=", "nearbyint", "roundeven"], ocml=["=", "nearbyint"], nv=["=", "nearbyint"]),
        F("round", "Rounds to the nearest whole number, and away from zero in a tie."),
        F("lrint", "`rint` as an integer. Beyond the integer's range it saturates, and NaN gives 0.", signature="__INT64_TYPE__(T x)", c=["=", "llrint"], ocml=(), nv=["llrint"]),
        F("lround", "`round` as an integer, in the same way.", signature="__INT64_TYPE__(T x)", c=["=", "llround"], ocml=(), nv=["llround"]),
        F("modf", "Splits `x` into a fraction, which it returns, and a whole number.", signature="T(T x, T *whole)"),
        F("frexp", "Splits `x` into a significand from 1/2 up to 1, and an exponent.", signature="T(T x, int *exponent)"),
        F("ldexp", "x 2^n.", signature=XN, c=["=", "scalbn"], ocml=["=", "scalbn"], nv=["=", "scalbn"]),
        F("ilogb", "The exponent of `x`. Infinity gives the largest int; zero and NaN give the smallest.", signature="int(T x)"),
        F("fabs", "The size of `x`."),
        F("copysign", "The size of `x` with the sign of `y`.", signature=XY),
        F("nextafter", "The number next to `x` in the direction of `y`.", signature=XY),
        F("fmin", "The smaller argument, skipping a quiet NaN.", signature=XY),
        F("fmax", "The larger argument, skipping a quiet NaN.", signature=XY),
        F("fdim", "x - y if that is positive, else 0.", signature=XY),
        F("fma", "x y + z, rounded once.", signature=XYZ),
        *(F(name, f"1 if `x` {said}, else 0.", signature="int(T x)", c=(), nv=()) for name, said in [
            ("isnan", "is NaN"), ("isinf", "is infinite"), ("isfinite", "is neither NaN nor infinite"), ("signbit", "has its sign bit set"),
        ]),
    ]),
    Family("The hardware's approximations", "native.h", [
        _native(SQRT, "2.5 ulp"),
        *map(_native, (RSQRT, EXP, EXP2, EXP10, LOG, LOG2, LOG10, SIN, COS)),
    ]),
]
# fmt: on

FUNCTIONS = {
    function.name: replace(function, family=family.file)
    for family in FAMILIES
    for function in family.functions
}


def serving(function: Function, type_: str) -> Function:
    """The row behind the other libraries' names for `function`, and behind its f16 form."""
    return FUNCTIONS.get(f"short_{function.name}", function) if type_ != "f64" else function


def is_native(function: Function) -> bool:
    return function.name.startswith("native_")


def is_special(function: Function) -> bool:
    return next(family.is_special for family in FAMILIES if family.file == function.family)


# Those with a bound to measure, in the types that have algorithms of their own.
MEASURED = [
    (function, type_)
    for function in FUNCTIONS.values()
    for type_ in function.types
    if function.exact and not is_native(function) and type_ != "f16"
]
