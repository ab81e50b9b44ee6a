"""Archives in the GNU `ar` format, with the symbol index that linkers need."""

import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from devlibs.errors import InputError

MAGIC = b"!<arch>\n"
_THIN_MAGIC = b"!<thin>\n"
_HEADER_SIZE = 60
_INDEX_NAMES = (b"/", b"/SYM64/", b"__.SYMDEF", b"__.SYMDEF SORTED", b"__.SYMDEF_64")


class NewMember(NamedTuple):
    name: str
    data: bytes
    symbols: Sequence[str]


class Member(NamedTuple):
    name: str
    start: int
    end: int


def is_archive(data: bytes) -> bool:
    return data.startswith((MAGIC, _THIN_MAGIC))


def _entry(name: str, data: bytes) -> bytes:
    # No time, owner or umask goes in, so equal members give equal archives.
    header = f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    return header.encode() + data + b"\n" * (len(data) % 2)


def write(members: Sequence[NewMember]) -> bytes:
    names = [f"{member.name}/\n".encode() for member in members]
    name_offsets = accumulate(map(len, names), initial=0)
    entries = [_entry(f"/{at}", m.data) for at, m in zip(name_offsets, members, strict=False)]
    name_table = _entry("//", b"".join(names)) if members else b""
    symbols = [name for member in members for name in member.symbols]
    strings = "".join(f"{symbol}\0" for symbol in symbols).encode()
    strings += b"\0" * (len(strings) % 2)
    first = len(MAGIC) + _HEADER_SIZE + 4 + 4 * len(symbols) + len(strings) + len(name_table)
    starts = accumulate(map(len, entries), initial=first)
    offsets = [at for at, member in zip(starts, members, strict=False) for _ in member.symbols]
    index = struct.pack(f">{len(offsets) + 1}I", len(offsets), *offsets) + strings
    return b"".join([MAGIC, _entry("/", index), name_table, *entries])


def members(data: bytes) -> list[Member]:
    """List the members of a GNU or BSD archive. Their names are labels, never paths to use."""
    if data.startswith(_THIN_MAGIC):
        raise InputError("is a thin archive, which holds no members; list the files it names")
    if not data.startswith(MAGIC):
        raise InputError("is not an archive")
    found, name_table = [], b""
    position = len(MAGIC)
    while position < len(data):
        header = data[position : position + _HEADER_SIZE]
        name, size, start = header[:16].rstrip(), header[48:58].strip(), position + _HEADER_SIZE
        if header[58:] != b"`\n" or not size.isdigit() or start + int(size) > len(data):
            raise InputError(
                f"damaged archive: the member at byte {position} is malformed or cut short"
            )
        end = start + int(size)
        if name.startswith(b"#1/") and name[3:].isdigit():
            name_start, start = start, min(start + int(name[3:]), end)
            name = data[name_start:start].rstrip(b"\0")
        if name == b"//":
            name_table = data[start:end]
        elif name not in _INDEX_NAMES:
            if name[:1] == b"/" and name[1:].isdigit():
                name = name_table[int(name[1:]) : int(name[1:]) + 1024].partition(b"\n")[0]
            found.append(Member(name.removesuffix(b"/").decode(errors="replace"), start, end))
        position = end + end % 2
    return found


def index(data: bytes) -> dict[str, Member]:
    """Map each symbol in the index of an archive that `write` made to the member defining it."""
    by_offset = {member.start - _HEADER_SIZE: member for member in members(data)}
    start = len(MAGIC) + _HEADER_SIZE
    try:
        end = start + int(data[start - 12 : start - 2])
        (count,) = struct.unpack_from(">I", data, start)
        offsets = struct.unpack_from(f">{count}I", data, start + 4)
        names = data[start + 4 + 4 * count : end].decode().split("\0")
        return {
            name: by_offset[at] for name, at in reversed(list(zip(names, offsets, strict=False)))
        }
    except (struct.error, KeyError, ValueError):
        raise InputError("damaged archive: its symbol index is malformed") from None
