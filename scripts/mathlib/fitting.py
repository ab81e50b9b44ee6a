"""Finds polynomials whose coefficients are floats. All arithmetic is exact enough to repeat."""

from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from itertools import count
from typing import Any, NamedTuple

import mpmath
from scripts.mathlib.formats import F64, Format

Function = Callable[[Any], Any]

SAMPLES = 160
REWEIGHTINGS = 12
DIGITS = 130
# A double whose low word is zero fits in an instruction, where any other takes two more.
SHORT_DOUBLE_BITS = 21


class Polynomial(NamedTuple):
    coefficients: list[Any]  # Lowest first.
    error: float


class _Sample(NamedTuple):
    place: Decimal
    value: Decimal
    weight: Decimal


def chebyshev_points(low: Any, high: Any, number: int) -> list[Any]:
    cosines = (mpmath.cospi(mpmath.mpf(2 * n + 1) / (2 * number)) for n in range(number))
    return [low + (high - low) * (1 - cosine) / 2 for cosine in cosines]


def _decimal(value: Any) -> Decimal:
    return Decimal(mpmath.nstr(mpmath.mpf(value), DIGITS))


def _horner(coefficients: Sequence[Any], place: Any) -> Any:
    total = 0
    for coefficient in reversed(coefficients):
        total = total * place + coefficient
    return total


def _errors(samples: Sequence[_Sample], coefficients: Sequence[Decimal]) -> list[Decimal]:
    return [abs(_horner(coefficients, s.place) - s.value) * s.weight for s in samples]


def _least_squares(
    samples: Sequence[_Sample],
    emphasis: Sequence[Decimal],
    order: Sequence[int],
    rounded: Callable[[int, Decimal], Decimal] = lambda _, value: value,
) -> list[Decimal]:
    """Fixes the coefficients in `order`, so that each makes up for the rounding of those before."""
    size = len(order)
    moments, targets = [Decimal(0)] * (2 * size), [Decimal(0)] * (2 * size)
    for sample, extra in zip(samples, emphasis, strict=True):
        term = extra * sample.weight**2
        for power in range(2 * size):
            moments[power] += term
            targets[power] += term * sample.value
            term *= sample.place
    powers = order[::-1]
    rows = [[*(moments[i + j] for j in powers), targets[i]] for i in powers]
    for pivot, above in enumerate(rows):
        for row in rows[pivot + 1 :]:
            factor = row[pivot] / above[pivot]
            row[:] = [mine - factor * theirs for mine, theirs in zip(row, above, strict=True)]
    found: dict[int, Decimal] = {}
    for pivot in reversed(range(size)):
        known = sum(rows[pivot][j] * found[powers[j]] for j in range(pivot + 1, size))
        found[powers[pivot]] = rounded(
            powers[pivot], (rows[pivot][-1] - known) / rows[pivot][pivot]
        )
    return [found[power] for power in range(size)]


def _minimax_emphasis(
    samples: Sequence[_Sample], terms: int, goal: Decimal
) -> list[Decimal] | None:
    """Lawson's method: emphasis moves to where the error is largest. None if `goal` is far off."""
    emphasis = [Decimal(1)] * len(samples)
    for _ in range(REWEIGHTINGS):
        errors = _errors(samples, _least_squares(samples, emphasis, range(terms)))
        if max(errors) > 8 * goal:
            return None
        emphasis = [old * error for old, error in zip(emphasis, errors, strict=True)]
    return emphasis


def _in_floats(
    samples: Sequence[_Sample], emphasis: Sequence[Decimal], form: Format, terms: int, short: int
) -> Polynomial:
    def rounded(power: int, value: Decimal) -> Decimal:
        bits = SHORT_DOUBLE_BITS if power >= terms - short else None
        return Decimal(float(form.rounded(str(value), bits)))

    order = [*reversed(range(terms - short, terms)), *range(terms - short)]
    coefficients = _least_squares(samples, emphasis, order, rounded)
    return Polynomial([*map(float, coefficients)], float(max(_errors(samples, coefficients))))


def minimax(
    function: Function, weight: Function, interval: tuple[Any, Any], form: Format, bits: float
) -> Polynomial:
    """The shortest polynomial that differs from `function` by under 2^-bits, times `weight`."""
    with localcontext(prec=DIGITS):
        points = chebyshev_points(mpmath.mpf(interval[0]), interval[1], SAMPLES)
        samples = [_Sample(*map(_decimal, (x, function(x), abs(weight(x))))) for x in points]
        goal = 2.0**-bits
        for terms in range(1, 40):
            if emphasis := _minimax_emphasis(samples, terms, Decimal(goal)):
                for short in reversed(range(terms if form == F64 else 1)):
                    if (found := _in_floats(samples, emphasis, form, terms, short)).error < goal:
                        return found
    raise ValueError(f"no polynomial reaches {bits} bits on {interval}")


def _interpolated(points: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    """Newton's divided differences, multiplied out."""
    differences = list(values)
    for step in range(1, len(points)):
        for n in reversed(range(step, len(points))):
            differences[n] = (differences[n] - differences[n - 1]) / (points[n] - points[n - step])
    coefficients: list[Any] = []
    for point, difference in zip(points[::-1], differences[::-1], strict=True):
        shifted = zip([difference, *coefficients], [*coefficients, 0], strict=True)
        coefficients = [lower - point * same for lower, same in shifted]
    return coefficients


def piecewise(
    function: Function, unit: Function, pieces: Sequence[tuple[Any, Any]], bits: float
) -> list[list[Any]]:
    """For each (centre, radius) a polynomial in the distance from the centre, all of one degree.

    Each is within 2^-bits of `unit` at the ends of its piece, where the error of interpolation at
    Chebyshev's points peaks. A piece about zero takes the function's own value there.
    """

    def fitted(centre: Any, radius: Any, terms: int) -> list[Any] | None:
        points = chebyshev_points(-radius, radius, terms)
        if centre == 0:
            points = [mpmath.mpf(0), *chebyshev_points(0, radius, terms - 1)]
        found = _interpolated(points, [function(centre + point) for point in points])
        ends = [radius] if centre == 0 else [-radius * 0.9999, radius * 0.9999]
        errors = (abs(_horner(found, t) - function(centre + t)) / unit(centre + t) for t in ends)
        return found if max(errors) < 2.0**-bits else None

    for terms in count(4):
        rows = []
        for piece in pieces:
            if (row := fitted(*piece, terms)) is None:
                break
            rows.append(row)
        else:
            return rows
    raise AssertionError
