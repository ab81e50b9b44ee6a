"""The floating-point formats that the library computes in."""

from typing import Any, NamedTuple

import mpmath


class Format(NamedTuple):
    name: str
    c_type: str
    precision: int  # Bits of significand, with the leading one.
    largest_exponent: int

    @property
    def dtype(self) -> str:
        return f"float{self.name[1:]}"

    def rounded(self, value: Any, bits: int | None = None, rounding: str = "n") -> Any:
        return mpmath.mpf(value, prec=bits or self.precision, rounding=rounding)

    def literal(self, value: Any) -> str:
        return hexadecimal(float(value)) + ("f" if self == F32 else "")

    def pick(self, f32: Any, f64: Any) -> Any:
        return f32 if self == F32 else f64


def hexadecimal(value: float) -> str:
    significand, p, exponent = value.hex().partition("p")
    return significand.rstrip("0").rstrip(".") + p + exponent if value else f"{value:.1f}"


F16 = Format("f16", "_Float16", 11, 15)
F32 = Format("f32", "float", 24, 127)
F64 = Format("f64", "double", 53, 1023)
FORMATS = {each.name: each for each in (F16, F32, F64)}
