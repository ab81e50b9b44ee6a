"""Archives in the GNU `ar` format, with the symbol index that linkers need."""

import os
import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import BinaryIO, NamedTuple

from devlibs.errors import InputError

MAGIC = b"!<arch>\n"
_THIN_MAGIC = b"!<thin>\n"
_HEADER_SIZE = 60
_INDEX_START = len(MAGIC) + _HEADER_SIZE
_INDEX_NAMES = ("/", "/SYM64/", "__.SYMDEF", "__.SYMDEF SORTED", "__.SYMDEF_64")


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


def encoded_member(name: str, data: bytes, time: int = 0, mode: int = 644) -> bytes:
    """Nothing of this machine goes in, so equal members give equal archives."""
    header = f"{name:<16}{time:<12}{0:<6}{0:<6}{mode:<8}{len(data):<10}`\n"
    return header.encode() + data + b"\n" * (len(data) % 2)


def write(members: Sequence[NewMember]) -> bytes:
    names = [f"{member.name}/\n".encode() for member in members]
    name_offsets = accumulate(map(len, names), initial=0)
    entries = [
        encoded_member(f"/{at}", m.data) for at, m in zip(name_offsets, members, strict=False)
    ]
    name_table = encoded_member("//", b"".join(names)) if members else b""
    symbols = [name for member in members for name in member.symbols]
    strings = "".join(f"{symbol}\0" for symbol in symbols).encode()
    strings += b"\0" * (len(strings) % 2)
    first = len(MAGIC) + _HEADER_SIZE + 4 + 4 * len(symbols) + len(strings) + len(name_table)
    starts = accumulate(map(len, entries), initial=first)
    places = [at for at, member in zip(starts, members, strict=False) for _ in member.symbols]
    index = struct.pack(f">{len(places) + 1}I", len(places), *places) + strings
    return b"".join([MAGIC, encoded_member("/", index), name_table, *entries])


def members(data: bytes) -> list[Member]:
    """List the members of a GNU or BSD archive. Their names are labels, never paths to use."""
    if data.startswith(_THIN_MAGIC):
        raise InputError("is a thin archive, which holds no members; list the files it names")
    if not data.startswith(MAGIC):
        raise InputError("is not an archive")
    found, name_table = [], Member("//", 0, 0)
    position = len(MAGIC)
    while position < len(data):
        if (entry := _read_entry(data, position)).name == name_table.name:
            name_table = entry
        elif entry.name not in _INDEX_NAMES:
            found.append(_named(entry, data, name_table))
        position = _next(entry)
    return found


def read_head(file: BinaryIO) -> bytes:
    """Read as much of an archive as `offsets` needs."""
    head = file.read(_INDEX_START)
    return head + file.read(min(_index_size(head), os.fstat(file.fileno()).st_size))


def _index_size(data: bytes) -> int:
    size = data[_INDEX_START - 12 : _INDEX_START - 2].strip()
    return int(size) if size.isdigit() else 0


def offsets(data: bytes) -> dict[str, int]:
    """For an archive that `write` made: where the first member that defines each symbol is."""
    start, end = _INDEX_START, _INDEX_START + _index_size(data)
    try:
        (count,) = struct.unpack_from(">I", data, start)
        found = struct.unpack_from(f">{count}I", data, start + 4)
        names = data[start + 4 + 4 * count : end].decode().split("\0")[:count]
        return dict(zip(reversed(names), reversed(found), strict=True))
    except (struct.error, ValueError):
        raise InputError("damaged archive: its symbol index is malformed") from None


def member_at(data: bytes, offset: int) -> Member:
    """Read one of the members that `offsets` gives, without walking the others."""
    name_table = _read_entry(data, _next(_read_entry(data, len(MAGIC))))
    return _named(_read_entry(data, offset), data, name_table)


def index(data: bytes) -> dict[str, Member]:
    """Map each symbol in the index to the member that defines it."""
    found = offsets(data)
    members = {offset: member_at(data, offset) for offset in set(found.values())}
    return {name: members[offset] for name, offset in found.items()}


def _read_entry(data: bytes, position: int) -> Member:
    """Its name is as in the header, which may only say where the real one is."""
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
    return Member(name.decode(errors="replace"), start, end)


def _next(entry: Member) -> int:
    return entry.end + entry.end % 2


def _named(entry: Member, data: bytes, name_table: Member) -> Member:
    name = entry.name
    if name[:1] == "/" and name[1:].isascii() and name[1:].isdigit():
        start = name_table.start + int(name[1:])
        listed = data[start : min(start + 1024, name_table.end)]
        name = listed.partition(b"\n")[0].decode(errors="replace")
    return entry._replace(name=name.removesuffix("/"))
