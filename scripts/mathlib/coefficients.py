"""Every polynomial, table and constant of the math library, as a C header for one format."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from textwrap import fill
from typing import Any, NamedTuple

import mpmath
from mpmath import asin, atan, cos, cosh, exp, expm1, ln, log1p, mpf, pi, sin, sinh, sqrt
from scripts.mathlib import exact
from scripts.mathlib.fitting import Function, minimax, piecewise
from scripts.mathlib.formats import F32, F64, Format

PRECISION_BITS = 200
PIECES_PER_BINADE = 4
BESSEL_TABLE_END = 16
ERFCX_POLE = 2
STIRLING_START = 4


class Fit(NamedTuple):
    """P is close to `function`. `weight` turns its error into the relative error of the result."""

    name: str
    form: str
    function: Function
    weight: Function
    interval: tuple[float, float]
    extra_bits: float = 3  # Beyond the format's own.


class Table(NamedTuple):
    name: str
    form: str
    function: Function
    pieces: Sequence[tuple[Any, Any]]
    unit: Function | None = None  # What the error is relative to, if not the function.


def _series(name: str, form: str, f: Function, head: Function, power: int, *rest: Any) -> Fit:
    """f(x) = head(x) + x^power P(x)."""
    return Fit(name, form, lambda x: (f(x) - head(x)) / x**power, lambda x: x**power / f(x), *rest)


def _in_squares(
    name: str, form: str, f: Function, head: Function, power: int, end: float, extra_bits: float = 3
) -> Fit:
    """f(x) = head(x) + x^power P(x^2), for x up to `end`."""
    fit = _series(name, form, f, head, power, (0, round(end * end, 6)), extra_bits)
    return fit._replace(
        function=lambda z: fit.function(sqrt(z)), weight=lambda z: fit.weight(sqrt(z))
    )


def _one(_: Any) -> int:
    return 1


def _same(x: Any) -> Any:
    return x


def _log_ratio(u: Any) -> Any:
    return 2 * mpmath.atanh(u / 2)


def _elementary_fits(form: Format) -> Iterator[Fit]:
    # Intervals are a little wider than the ideal ones, as argument reduction rounds.
    yield _series("EXP", "e^x = 1 + x + x^2 P(x)", exp, lambda x: 1 + x, 2, (-0.347, 0.347))
    yield _series("EXP2", "2^x = 1 + x P(x)", lambda x: 2**x, _one, 1, (-0.5, 0.5))
    yield _series("EXPM1", "e^x - 1 = x + x^2 P(x)", expm1, _same, 2, (-0.347, 0.347))
    yield _in_squares("COSH", "cosh x = 1 + x^2 P(x^2)", cosh, _one, 2, 0.347, 4)
    yield _in_squares("SINH", "sinh x = x + x^3 P(x^2)", sinh, _same, 3, 0.347)
    if form == F32:
        yield _series("LOG1P", "ln(1 + x) = x + x^2 P(x)", log1p, _same, 2, (-0.293, 0.415), 3.6)
    yield _in_squares("LOG", "2 atanh(x/2) = x + x^3 P(x^2)", _log_ratio, _same, 3, 0.3432, 4)
    yield _in_squares(
        "PRECISE_LOG",
        "2 atanh(x/2) = x + x^3/12 + x^5 P(x^2)",
        _log_ratio,
        lambda x: x + x**3 / 12,
        5,
        0.3432,
        form.pick(10, 12),
    )
    yield _in_squares("SIN", "sin x = x + x^3 P(x^2)", sin, _same, 3, 0.8)
    yield _in_squares("COS", "cos x = 1 - x^2/2 + x^4 P(x^2)", cos, lambda x: 1 - x * x / 2, 4, 0.8)
    yield _in_squares("ATAN", "atan x = x + x^3 P(x^2)", atan, _same, 3, 1, 2.7)
    yield _in_squares("ASIN", "asin x = x + x^3 P(x^2)", asin, _same, 3, 0.5, 2.7)


def _error_function_fits(form: Format) -> Iterator[Fit]:
    def from_ratio(x: Any) -> Any:
        return ERFCX_POLE * (0.5 + x) / (0.5 - x)

    yield _in_squares("ERF", "erf x = x + x P(x^2)", mpmath.erf, _same, 1, 1, 2)
    yield Fit(
        "ERF_TAIL",
        "erfc(1 + x) = erfc(1) 2^(x P(x))",
        lambda x: ln(mpmath.erfc(1 + x) / mpmath.erfc(1)) / (x * ln(2)),
        lambda x: x * max(mpmath.erfc(1 + x), 2.0**-form.precision),
        (0, form.pick(3, 5)),
        2,
    )
    yield Fit(
        "ERFCX",
        "1 / erfcx(a) = 1 + sqrt(pi) a + s P(s - 1/2), where s = a / (a + ERFCX_POLE)",
        lambda x: (1 / exact.erfcx(from_ratio(x)) - 1 - sqrt(pi) * from_ratio(x)) / (x + 0.5),
        lambda x: (x + 0.5) * exact.erfcx(from_ratio(x)),
        (-0.5, 0.5),
        1.5,
    )


def _gamma_fits() -> Iterator[Fit]:
    def stirling(a: Any) -> Any:
        return a * (mpmath.loggamma(a) - (a - 0.5) * ln(a) + a - ln(2 * pi) / 2)

    yield Fit(
        "STIRLING",
        "ln gamma(a) = (a - 1/2) ln a - a + ln(2 pi)/2 + P(1/a^2) / a",
        lambda z: stirling(1 / sqrt(z)),
        sqrt,
        (0, 1 / STIRLING_START**2),
        4,
    )
    yield _in_squares(
        "SINC",
        "sin(pi x) / (pi x) = 1 - (pi x)^2 / 6 + x^4 P(x^2)",
        mpmath.sincpi,
        lambda x: 1 - (pi * x) ** 2 / 6,
        4,
        0.5,
        4,
    )


def _bessel_fits(order: int) -> Iterator[Fit]:
    @cache
    def at(z: Any) -> tuple[Any, Any]:
        return exact.bessel_modulus_and_phase(order, 1 / sqrt(z))

    interval = (0, 1 / BESSEL_TABLE_END**2)
    yield Fit(
        f"MODULUS{order}",
        f"The modulus of order {order} is 1 + P(1/a^2) / a^2",
        lambda z: (at(z)[0] - 1) / z,
        _same,
        interval,
    )
    yield Fit(
        f"PHASE{order}",
        f"The phase of order {order} is P(1/a^2) / a",
        lambda z: at(z)[1] / sqrt(z),
        sqrt,
        interval,
        6,
    )


def _by_binade(start: int, end: float, offset: int = 0) -> list[tuple[Any, Any]]:
    """The pieces of x from `start` to `end` that divide each binade of x + offset equally."""
    pieces, edge = [], mpf(start + offset)
    while edge <= end + offset:
        width = mpmath.ldexp(1, mpmath.frexp(edge)[1] - 1) / PIECES_PER_BINADE
        pieces.append((edge + width / 2 - offset, width / 2))
        edge += width
    return pieces


def _erfinv_ratio(w: Any) -> Any:
    x = sqrt(-expm1(-w))
    return exact.erfcinv(exp(-w) / (1 + x)) / x


def _scaled_modified_bessel(order: int, x: Any) -> Any:
    return mpmath.besseli(order, x) / (x**order * exp(x))


def _tables(form: Format) -> Iterator[Table]:
    yield Table(
        "ERFINV",
        "erfinv(a) / a, by the binade of 2 + x, where x = -ln(1 - a^2)",
        _erfinv_ratio,
        _by_binade(0, form.pick(104, 745), 2),
    )
    yield Table(
        "LGAMMA",
        "ln gamma(x) / ((x - 1) (x - 2)), by the binade of x",
        lambda x: mpmath.loggamma(x) / ((x - 1) * (x - 2)),
        _by_binade(1, STIRLING_START - 0.001),
    )
    halves = [(mpf(n) / 2, mpf(1) / 4) for n in range(2 * BESSEL_TABLE_END + 1)]

    def near_zeros(x: Any) -> Any:
        return 1 / (8 * sqrt(max(x, 1)))

    for n in (0, 1):
        yield Table(
            f"J{n}", f"J{n}(x), about each half", partial(mpmath.besselj, n), halves, near_zeros
        )
        yield Table(
            f"Y{n}",
            f"Y{n}(x) less its singular terms, about each half",
            partial(exact.bessel_y_remainder, n),
            halves,
            near_zeros,
        )
        yield Table(
            f"I{n}",
            f"I{n}(x) / ({'x ' * n}e^x), by the binade of 2 + x",
            partial(_scaled_modified_bessel, n),
            _by_binade(0, form.pick(96, 720), 2),
        )


def _parts(value: Any, form: Format, *bits: int | None) -> Iterator[Any]:
    """Each part is rounded towards zero, so that all have one sign and infinity survives them."""
    for width in bits:
        yield (part := form.rounded(value, width, "d"))
        value -= part
    yield form.rounded(value)


def _constants(form: Format) -> Iterator[str]:
    def defined(name: str, suffixes: Sequence[str], value: Any, *bits: int | None) -> Iterator[str]:
        for suffix, part in zip(suffixes, _parts(value, form, *bits), strict=True):
            yield f"#define {name}{suffix} ({form.literal(part)})"

    yield "\n// Each constant is the sum of its parts."
    yield from defined("HALF_PI", ("_HIGH", "_LOW", "_LOWEST"), pi / 2, None, None)
    pairs = {
        "LOG2E": 1 / ln(2),
        "LOG10E": 1 / ln(10),
        "LN10": ln(10),
        "LOG2_10": ln(10) / ln(2),
        "TWO_OVER_PI": 2 / pi,
        "TWELFTH": mpf(1) / 12,
        "SQRT2": sqrt(2),
        "SQRT_PI": sqrt(pi),
        "SQRT_HALF_PI": sqrt(pi / 2),
        "SQRT_TWO_OVER_PI": sqrt(2 / pi),
        "STIRLING": (ln(2 * pi) - 1) / 2,
        "PI_SQUARED_OVER_6": pi**2 / 6,
    }
    for name, value in pairs.items():
        yield from defined(name, ("_HIGH", "_LOW"), value, None)
    yield "\n// These high parts are short, so that their products with an exponent are exact."
    for name, value in {"LN2": ln(2), "LOG10_2": ln(2) / ln(10)}.items():
        yield from defined(name, ("_HIGH", "_LOW"), value, form.pick(15, 21))
    yield ""
    singles = {"LN2": ln(2), "LOG10_2": ln(2) / ln(10), "SQRT_HALF": sqrt(0.5), "THIRD": mpf(1) / 3}
    singles |= {"ERFC_OF_ONE": mpmath.erfc(1), "ERFCX_POLE": ERFCX_POLE}
    singles |= {"STIRLING_START": STIRLING_START, "BESSEL_TABLE_END": BESSEL_TABLE_END}
    for name, value in singles.items():
        yield from defined(name, [""], value)
    yield f"#define PIECES_PER_BINADE {PIECES_PER_BINADE}"


def _list(items: Sequence[str], start: str = "  ", end: str = "") -> str:
    return fill(
        ", ".join(items) + end, 98, initial_indent=start, subsequent_indent=" " * len(start)
    )


def _two_over_pi(form: Format) -> Iterator[str]:
    number = form.pick(8, 38)
    with mpmath.workprec(32 * number + 64):
        words = [int(2 / pi * 2 ** (32 * n)) % 2**32 for n in range(number)]
    yield "\n// 2/pi in binary, 32 bits to a word. The first word is its whole part."
    yield "static const unsigned two_over_pi_words[] = {"
    yield _list([f"0x{word:08x}" for word in words], end="};")


def _fit_lines(fit: Fit, form: Format) -> Iterator[str]:
    bits = form.precision + fit.extra_bits
    found = minimax(fit.function, fit.weight, fit.interval, form, bits)
    error = f"a relative error of 2^{float(mpmath.log(found.error, 2)):.1f}"
    yield f"\n// {fit.form}.\n// P is fitted on {list(fit.interval)}, with {error}."
    yield f"#define {fit.name}_COEFFICIENTS \\"
    yield _list([*map(form.literal, found.coefficients)]).replace("\n", " \\\n")


def _table_lines(table: Table, form: Format) -> Iterator[str]:
    rows = piecewise(table.function, table.unit or table.function, table.pieces, form.precision + 2)
    yield f"\n// {table.form}. table.h gives the layout."
    yield f"static const real {table.name.lower()}_table[][{len(rows[0]) + 2}] = {{"
    for constant, linear, *rest in rows:
        entries = [*_parts(constant, form, None), *_parts(linear, form, None)]
        entries += map(form.rounded, rest)
        yield _list([*map(form.literal, entries)], "  {", "},")
    yield "};"


def header(form: Format) -> str:
    assert form in (F32, F64)
    with mpmath.workprec(PRECISION_BITS):
        fits = [*_elementary_fits(form), *_error_function_fits(form), *_gamma_fits()]
        fits += [*_bessel_fits(0), *_bessel_fits(1)]
        lines = [
            f"// Constants, polynomials and tables for {form.name}, lowest coefficient first.",
            "// Generated by `python -m scripts.mathlib coefficients`; do not edit.",
            "#pragma once",
            *_constants(form),
            *(line for fit in fits for line in _fit_lines(fit, form)),
            *_two_over_pi(form),
            *(line for table in _tables(form) for line in _table_lines(table, form)),
        ]
    return "\n".join(lines) + "\n"
