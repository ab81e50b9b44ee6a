"""The record of what was installed: one list a part, as `sha256sum -c` reads it in the libdir.

Parts share no list, so families that are installed or packaged apart never write the same one.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from devlibs.errors import InputError
from devlibs.files import read_input
from devlibs.packaging.parts import File, Part

Entries = set[tuple[str, str]]  # path, SHA-256
_FOLDER, _SUFFIX = "file-lists", ".sha256"
# What is listed gets removed, so a list may name only the places that we install to.
_STEP = r"/(?!\.\.?(?:/|$))[^/\0]+"
_OUR_PLACES = re.compile(
    rf"(?:devlibs/|cmake/devlibs-)llvm-\d+(?:{_STEP})+"
    r"|pkgconfig/devlibs-[^/\0]+\.pc"
    r"|(?!/)(?:[^\0]*/)?amdgcn/bitcode/[\w.+-]+\.bc"
)


def path_of(root: str, part: str) -> str:
    return f"{root}/{_FOLDER}/{part}{_SUFFIX}"


def names_in(libdir: Path, root: str) -> list[str]:
    return sorted(path.stem for path in (libdir / root / _FOLDER).glob(f"*{_SUFFIX}"))


def entries_of(files: dict[str, File]) -> Entries:
    return {(path, file.digest) for path, file in files.items()}


def encode(entries: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{sha}  {path}\n" for path, sha in sorted(entries)).encode()


def with_list(root: str, part: Part) -> dict[str, File]:
    return part.files | {path_of(root, part.name): File.of(encode(entries_of(part.files)))}


def read(libdir: Path, root: str, part: str) -> Entries:
    path = libdir / path_of(root, part)
    lines = read_input(path).decode(errors="replace").splitlines() if path.exists() else []
    entries = set()
    for number, line in enumerate(lines, 1):
        sha, _, name = line.partition("  ")
        if not re.fullmatch(r"[0-9a-f]{64}", sha) or not _OUR_PLACES.fullmatch(name):
            raise InputError(
                f"{path}:{number} does not name a file that devlibs installs; remove that line"
            )
        entries.add((name, sha))
    return entries
