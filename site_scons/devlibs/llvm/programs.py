"""Telling one build of a program from another, whatever its version and time say."""

import re
import zlib
from functools import cache
from pathlib import Path

from devlibs.files import digest
from devlibs.llvm import commands

_ELF = b"\x7fELF"
# The note in which a linker leaves its own hash of the whole file. It stands in the first page.
_BUILD_ID = re.compile(rb"\x04\0\0\0[\x08\x10\x14\x20]\0\0\0\x03\0\0\0GNU\0")
_PAGE, _CHUNK = 2**12, 2**20


@cache
def identity(program: str) -> str:
    """Changes when the program or its LLVM libraries do, and names no path."""
    return digest(" ".join(map(file_identity, (Path(program), *_llvm_libraries(program)))))


@cache
def file_identity(path: Path) -> str:
    """For programs and shared libraries, which are too large to digest in every build."""
    with path.open("rb") as file:
        page = file.read(_PAGE)
        checksum = zlib.crc32(page)
        if not (page.startswith(_ELF) and _BUILD_ID.search(page)):
            while chunk := file.read(_CHUNK):
                checksum = zlib.crc32(chunk, checksum)
    return f"{digest(page)}-{path.stat().st_size}-{checksum}"


def _llvm_libraries(program: str) -> list[Path]:
    with open(program, "rb") as file:
        if file.read(len(_ELF)) != _ELF:
            return []
    # With this variable the dynamic loader lists what it would load, and runs nothing.
    listed = commands.attempt(["env", "LD_TRACE_LOADED_OBJECTS=1", program, "--version"]).stdout
    found = re.findall(r"^\tlib(?:LLVM|clang|lld)\S* => (/.*) \(", listed.decode(), re.M)
    return list(map(Path, found))
