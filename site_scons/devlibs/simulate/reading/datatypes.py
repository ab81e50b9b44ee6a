"""IR types, their layout in memory, and the scalars that they are made of.

The simulator holds every value as its scalar leaves, so that a vector or a struct is just several
registers.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def item_of(size: int) -> np.dtype[Any]:
    """A dtype that moves this many bytes at once."""
    return np.dtype(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")


def _power_of_two_bytes(bits: int) -> int:
    return max(8, 1 << (bits - 1).bit_length()) // 8


@dataclass(frozen=True)
class Scalar:
    """An integer, a float, or a pointer, which is spelt as the integer that holds it."""

    spelling: str
    bits: int
    max_alignment: int = 8
    address_space: int | None = None

    @property
    def size(self) -> int:
        return _power_of_two_bytes(self.bits)

    @property
    def alignment(self) -> int:
        return min(self.size, self.max_alignment)

    @property
    def stored_size(self) -> int:
        return align_up(self.bits, 8) // 8

    @property
    def is_float(self) -> bool:
        return self.spelling in _FLOAT_BITS

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.bits == 1:
            return np.dtype(bool)
        if self.is_float and self.spelling != "bfloat":
            return np.dtype(f"f{self.size}")
        return item_of(self.size)

    @cached_property
    def leaves(self) -> Leaves:
        return ((0, self),)

    def wrap(self, number: int) -> int:
        return number & ((1 << self.bits) - 1)

    def signed(self, number: int) -> int:
        return number - ((number >> (self.bits - 1)) << self.bits)


@dataclass(frozen=True)
class SequenceType:
    """An array or a vector."""

    element: Type
    count: int

    @property
    def size(self) -> int:
        return self.element.size * self.count

    @property
    def alignment(self) -> int:
        return self.element.alignment

    @cached_property
    def leaves(self) -> Leaves:
        return tuple(
            (index * self.element.size + offset, leaf)
            for index in range(self.count)
            for offset, leaf in self.element.leaves
        )


@dataclass(frozen=True)
class Vector(SequenceType):
    element: Scalar

    @property
    def size(self) -> int:
        return _power_of_two_bytes(self.element.bits * self.count)

    @property
    def alignment(self) -> int:
        return self.size

    @property
    def spelling(self) -> str:
        return f"<{self.count} x {self.element.spelling}>"


@dataclass(frozen=True)
class Struct:
    fields: tuple[Type, ...]
    packed: bool = False

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each field starts, and last where the final one ends."""
        starts, end = [], 0
        for field in self.fields:
            starts.append(end if self.packed else align_up(end, field.alignment))
            end = starts[-1] + field.size
        return (*starts, end)

    @property
    def size(self) -> int:
        return align_up(self.offsets[-1], self.alignment)

    @property
    def alignment(self) -> int:
        return 1 if self.packed else max((field.alignment for field in self.fields), default=1)

    @property
    def spelling(self) -> str:
        return "{" + ", ".join(leaf.spelling for _, leaf in self.leaves) + "}"

    @cached_property
    def leaves(self) -> Leaves:
        return tuple(
            (start + offset, leaf)
            for start, field in zip(self.offsets, self.fields, strict=False)
            for offset, leaf in field.leaves
        )


Type = Scalar | SequenceType | Struct
Leaves = tuple[tuple[int, Scalar], ...]

VOID = Struct(())
FLOATS = {name: Scalar(name, bits) for name, bits in _FLOAT_BITS.items()}


@cache
def integer(bits: int, max_alignment: int = 8, address_space: int | None = None) -> Scalar:
    """Shared, so that each type works out its dtype and leaves only once."""
    return Scalar(f"i{bits}", bits, max_alignment, address_space)


I1, I32, I64 = map(integer, (1, 32, 64))


def scalar_of(type_: Type) -> Scalar:
    """A scalar itself, or the element of a vector."""
    return type_.leaves[0][1]


def stored_size(type_: Type) -> int:
    """The bytes that a load or a store touches, which leaves out padding at the end."""
    return max((offset + leaf.stored_size for offset, leaf in type_.leaves), default=0)


def encode(type_: Type, leaves: tuple[int, ...]) -> bytes:
    """The memory image of a value given as the bits of its leaves."""
    image = bytearray(type_.size)
    for (offset, leaf), bits in zip(type_.leaves, leaves, strict=True):
        image[offset : offset + leaf.stored_size] = bits.to_bytes(leaf.stored_size, "little")
    return bytes(image)
