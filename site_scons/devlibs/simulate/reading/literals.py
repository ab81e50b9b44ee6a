"""The bits that LLVM's numbers and strings stand for."""

import re
import struct

from devlibs.simulate.reading.datatypes import Scalar


def number(token: str, type_: Scalar) -> int:
    if not type_.is_float:
        return type_.wrap(int(token))
    if token.startswith(("0xH", "0xR")):
        return int(token[3:], 16)
    # LLVM prints a float as the double of the same value.
    double = bytes.fromhex(token[2:].zfill(16)) if "x" in token else struct.pack(">d", float(token))
    bits = int.from_bytes(double)
    if type_.bits == 64:
        return bits
    if bits >> 52 & 0x7FF == 0x7FF:  # Converting would quieten a signalling NaN.
        return (bits >> 63 << 31) | 0x7F800000 | (bits >> 29 & 0x7FFFFF)
    return int.from_bytes(struct.pack(">f", *struct.unpack(">d", double)))


def string(token: str) -> bytes:
    """Of a token such as c"text\\00"."""
    return re.sub(rb"\\(\\|[0-9A-F]{2})", _unescaped, token[2:-1].encode())


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[1] if len(escape[1]) == 1 else bytes([int(escape[1], 16)])
