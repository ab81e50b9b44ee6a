"""Writing a variant's name into finished bitcode.

Many variants hold the same code, and differ only in the processor and features that their
functions name. So LLVM writes and verifies that code once, under a placeholder, and each variant
is a copy with those strings replaced. The strings live in one block of the file. It keeps its
size, because offsets elsewhere reach across it: an attribute group that nothing uses takes up
the slack.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from devlibs.llvm import bitstream
from devlibs.llvm.bitstream import END_BLOCK, PLAIN_RECORD, fixed, vbr6
from devlibs.targets import Variant

# A module flag with Error behaviour: every LLVM linker refuses to mix two of its values.
GUARD_FLAG = "devlibs processor and wave size"
MAX_CPU_LENGTH = 24
_GUARD_WIDTH = 48
_GROUP_RECORD, _STRING_KEY = 3, 3
_SLACK_OPENING = vbr6(2**20) + vbr6(0) + vbr6(_STRING_KEY)  # group number, slot, kind


class Stamp(NamedTuple):
    cpu: str
    features: str
    guard: str

    @classmethod
    def of(cls, variant: Variant) -> "Stamp":
        return cls(variant.cpu, ",".join(variant.features), str(variant).ljust(_GUARD_WIDTH))


PLACEHOLDER = Stamp(
    "devlibs-processor".ljust(MAX_CPU_LENGTH + 8, "-"),
    "+devlibs-features".ljust(len("+wavefrontsize64,+sramecc,+xnack"), "-"),
    "devlibs-variant".ljust(_GUARD_WIDTH, "-"),
)


class Template:
    """A bitcode file, or an archive with bitcode at the given offsets, that carries one stamp."""

    def __init__(self, data: bytes, offsets: Iterable[int] = (0,), stamp: Stamp = PLACEHOLDER):
        self._data, self._stamp = data, stamp
        # Members mostly have the same attributes, so each distinct block is rewritten once.
        self._blocks: dict[tuple[bytes, int], list[int]] = {}
        for block in filter(None, (bitstream.attribute_groups(data, at) for at in offsets)):
            content = data[block.start : block.end]
            self._blocks.setdefault((content, block.width), []).append(block.start)
        self._guards = [m.start() for m in re.finditer(re.escape(stamp.guard.encode()), data)]

    def stamped(self, stamp: Stamp) -> bytes:
        data = bytearray(self._data)
        patches = [(stamp.guard.encode(), self._guards)]
        for (block, width), starts in self._blocks.items():
            patches.append((_restamped(block, width, self._stamp, stamp), starts))
        for patch, starts in patches:
            for start in starts:
                data[start : start + len(patch)] = patch
        return bytes(data)


def _restamped(block: bytes, width: int, old: Stamp, new: Stamp) -> bytes:
    bits = "".join(_rewritten(group, width, old, new) for group in _groups(block, width))
    spare = len(block) * 8 - len(bits) - width
    assert spare >= 0, "the placeholder is longer than any stamp"
    return bitstream.to_bytes(bits + _slack(spare, width) + fixed(END_BLOCK, width), len(block))


@lru_cache(8192)
def _groups(block: bytes, width: int) -> list[tuple[int, str]]:
    """Return each group's operand count and operands."""
    reader = bitstream.Reader(block)
    groups = []
    while reader.fixed(width) == PLAIN_RECORD:
        reader.vbr(6)
        count = reader.vbr(6)
        operands = re.compile(f"(?:(?:.....1)*+.....0){{{count}}}").match(
            reader.bits, reader.position
        )
        assert operands
        reader.position = operands.end()
        if not operands[0].startswith(_SLACK_OPENING):
            groups.append((count, operands[0]))
    return groups


@lru_cache(4096)
def _rewritten(group: tuple[int, str], width: int, old: Stamp, new: Stamp) -> str:
    count, operands = group
    if _characters(before := f"target-cpu\0{old.cpu}\0") in operands:
        changes = (before, f"target-cpu\0{new.cpu}\0"), (f"{old.features}\0", f"{new.features}\0")
        for before, after in changes:
            count += operands.count(_characters(before)) * (len(after) - len(before))
            operands = operands.replace(_characters(before), _characters(after))
    return _record(count, operands, width)


@lru_cache(4096)
def _slack(spare: int, width: int) -> str:
    """Fill all but the last word of the spare bits. Alignment takes the rest."""
    if spare < 32:
        return ""
    lengths = range(spare // 12, 0, -1)
    fillers = (_record(n + 4, _SLACK_OPENING + vbr6(120) * n + vbr6(0), width) for n in lengths)
    return next(filler for filler in fillers if len(filler) <= spare)


def _record(count: int, operands: str, width: int) -> str:
    return fixed(PLAIN_RECORD, width) + vbr6(_GROUP_RECORD) + vbr6(count) + operands


@lru_cache(256)
def _characters(text: str) -> str:
    return "".join(map(vbr6, text.encode()))
