"""The little of LLVM's bitstream container that devlibs reads for itself.

The format is in "LLVM Bitcode File Format". Bits are held as text, lowest first.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from devlibs.errors import InputError

MAGIC = b"BC\xc0\xde"
_WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD = 1, 2, 3
_IDENTIFICATION, _SYMBOL_TABLE = 13, 25
_CHAR6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"


class Block(NamedTuple):
    kind: int
    width: int  # of the code that opens each entry
    start: int  # in bytes
    end: int


def to_bits(data: bytes) -> str:
    return f"{int.from_bytes(data, 'little'):0{len(data) * 8}b}"[::-1] if data else ""


class BitReader:
    def __init__(self, data: bytes) -> None:
        self.bits = to_bits(data)
        self.position = 0

    def fixed(self, width: int) -> int:
        chunk = self.bits[self.position : self.position + width]
        if not 0 < width == len(chunk):
            raise InputError("damaged bitcode: a record is cut short")
        self.position += width
        return int(chunk[::-1], 2)

    def vbr(self, width: int) -> int:
        value = shift = 0
        while True:
            value |= self.fixed(width - 1) << shift
            shift += width - 1
            if not self.fixed(1):
                return value

    def plain_record(self) -> list[int]:
        """Read the operands of an unabbreviated record."""
        self.vbr(6)
        return [self.vbr(6) for _ in range(self.vbr(6))]


def is_bitcode(data: bytes) -> bool:
    return data.startswith((MAGIC, _WRAPPER_MAGIC))


def _next_block(data: bytes, start: int) -> Block | None:
    """Read a top-level block's header, if a block is what comes next."""
    if not (header := _header(data[start : start + 4])):
        return None
    body = start + header.start
    end = body + 4 * int.from_bytes(data[body - 4 : body], "little")
    if end > len(data):
        raise InputError("damaged bitcode: the file is cut short")
    return Block(header.kind, header.width, body, end)


@lru_cache(64)
def _header(words: bytes) -> Block | None:
    """The words before a block's length are the same in nearly every file."""
    reader = BitReader(words)
    if reader.fixed(2) != ENTER_BLOCK:
        return None
    return Block(reader.vbr(8), reader.vbr(4), (reader.position + 31) // 32 * 4 + 4, 0)


def split(stream: bytes) -> Iterator[bytes]:
    """Separate bitcode files that were written one after another."""
    start = 0
    while start < len(stream):
        end = start + len(MAGIC)
        while end < len(stream) and not stream.startswith(MAGIC, end):
            block = _next_block(stream, end)
            end = block.end if block else len(stream)
        yield stream[start:end]
        start = end


def without_symbol_table(data: bytes) -> bytes:
    """It is an eighth of a library, and only the very release of LLVM that wrote it reads it."""
    start = len(MAGIC)
    while start < len(data) and (block := _next_block(data, start)):
        if block.kind == _SYMBOL_TABLE:
            return data[:start] + data[block.end :]
        start = block.end
    return data


def producer_major(data: bytes) -> int:
    """Return the major version of the LLVM that wrote the bitcode, or 0 if it does not say."""
    if not data.startswith(MAGIC):
        return 0
    block = _next_block(data, len(MAGIC))
    if not block or block.kind != _IDENTIFICATION:
        return 0
    reader = BitReader(data[block.start : min(block.end, block.start + 256)])
    while (entry := reader.fixed(block.width)) == DEFINE_ABBREVIATION:
        for _ in range(reader.vbr(5)):
            if reader.fixed(1):  # A literal.
                reader.vbr(8)
            elif reader.fixed(3) in (1, 2):  # A field with a width.
                reader.vbr(5)
    if entry == PLAIN_RECORD:
        producer = "".join(chr(code & 127) for code in reader.plain_record())
    else:
        producer = "".join(_CHAR6[reader.fixed(6)] for _ in range(reader.vbr(6)))
    version = re.match(r"LLVM(\d{1,3})\.", producer)
    return int(version[1]) if version else 0
