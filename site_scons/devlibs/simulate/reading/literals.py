"""The bits that LLVM's numbers stand for."""

import struct

from devlibs.simulate.reading.datatypes import Scalar

_FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
_PACKING = {"half": ">e", "float": ">f", "double": ">d"}


def number(token: str, type_: Scalar) -> int:
    if not type_.is_float:
        return type_.wrap(int(token))
    if token.startswith(("0xH", "0xR", "f0x")):
        return int(token[3:], 16)
    if token.endswith(("inf", "nan")):
        return not_finite(token, 0, type_)
    if not token.startswith("0x"):
        return rounded(float(token), type_)
    # Before LLVM 23, a float is printed as the double of the same value.
    bits = int(token, 16)
    if type_.bits == 64:
        return bits
    if bits >> 52 & 0x7FF == 0x7FF:  # Converting would quieten a signalling NaN.
        return (bits >> 63 << 31) | 0x7F800000 | (bits >> 29 & 0x7FFFFF)
    return rounded(struct.unpack(">d", bits.to_bytes(8))[0], type_)


def not_finite(token: str, payload: int, type_: Scalar) -> int:
    """LLVM 23 writes these as +inf, -qnan, +nan(0x1) and +snan(0x1)."""
    fraction, sign = _FRACTION_BITS[type_.spelling], 1 << type_.bits - 1
    is_quiet = token[1:] in ("qnan", "nan")
    exponent = sign - (1 << fraction)
    return sign * (token[0] == "-") | exponent | is_quiet << fraction - 1 | payload


def rounded(value: float, type_: Scalar) -> int:
    if type_.spelling != "bfloat":
        return int.from_bytes(struct.pack(_PACKING[type_.spelling], value))
    single = int.from_bytes(struct.pack(">f", value))
    return (single + 0x7FFF + (single >> 16 & 1)) >> 16
