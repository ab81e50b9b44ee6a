"""The functions that mpmath lacks, or is slow at, for finite arguments inside their domains."""

from typing import Any

import mpmath
from mpmath import mpf


def erfcx(x: Any) -> Any:
    x = max(x, -100)
    if x > 1e6:
        terms = (mpmath.fac2(2 * n - 1) / (-2 * x * x) ** n for n in range(8))
        return mpmath.fsum(terms) / (x * mpmath.sqrt(mpmath.pi))
    return mpmath.exp(mpmath.fmul(x, x, exact=True)) * mpmath.erfc(x)


def erfc(x: Any) -> Any:
    """mpmath overflows on huge arguments. From 100 on, the result is far below any double."""
    return mpmath.erfc(max(-100, min(x, 100)))


def erfcinv(y: Any) -> Any:
    if y > 0.01:
        return mpmath.erfinv(1 - y)
    # Newton's method on the logarithm, which is nearly a parabola.
    x = mpmath.sqrt(-mpmath.log(y))
    for _ in range(8):
        scaled = erfcx(x)
        x += (mpmath.log(scaled / y) - x * x) * scaled * mpmath.sqrt(mpmath.pi) / 2
    return x


def real_cbrt(x: Any) -> Any:
    return mpmath.sign(x) * mpmath.cbrt(abs(x))


def bessel_y_remainder(order: int, x: Any) -> Any:
    """Y(x) less its singular terms, 2/pi (ln(x/4) J(x) - order/x), by its power series."""
    term, total, k = (x / 2) ** order, mpf(0), 0
    digammas = order - 2 * mpmath.euler
    while k <= x or abs(term) > mpmath.eps:
        total -= term * (digammas - 2 * mpmath.ln2)
        k += 1
        term *= -x * x / (4 * k * (k + order))
        digammas += mpf(1) / k + mpf(1) / (k + order)
    return total / mpmath.pi


def bessel_modulus_and_phase(order: int, x: Any) -> tuple[Any, Any]:
    """M and P, where J + iY = sqrt(2 / (pi x)) M exp(i (x - (2 order + 1) pi/4 + P))."""
    hankel = mpmath.mpc(mpmath.besselj(order, x), mpmath.bessely(order, x))
    turned = hankel * mpmath.expj((2 * order + 1) * mpmath.pi / 4 - x)
    return abs(turned) * mpmath.sqrt(mpmath.pi * x / 2), mpmath.arg(turned)


def power(x: Any, y: Any) -> Any:
    """Results far outside the range of doubles are cut short, as mpmath would take long on them."""
    size = mpmath.exp(max(-2000, min(y * mpmath.ln(abs(x)), 2000)))
    return -size if x < 0 and y % 2 else size
