"""Telling one build of a program from another, whatever its version and time say."""

import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from devlibs.files import digest
from devlibs.llvm import commands

_ELF = b"\x7fELF"
# The note in which a linker leaves its own hash of the whole file. It stands in the first page.
_BUILD_ID = re.compile(rb"\x04\0\0\0[\x08\x10\x14\x20]\0\0\0\x03\0\0\0GNU\0")
_SMALLEST_CLANG = 2**25  # if it is linked statically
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


def decides_by_flags(program: str, flags: Iterable[str]) -> bool:
    """Whether a compiler's command follows from the flags, with no wrapper or file to add to it."""
    if any(re.search(r"(^|,)@|^--config", flag) for flag in flags):
        return False
    path = Path(program).resolve()
    is_named_so = re.fullmatch(r"clang(-\d+)?|zig", path.name) is not None
    return is_named_so and (path.stat().st_size > _SMALLEST_CLANG or bool(_llvm_libraries(program)))


@cache
def _llvm_libraries(program: str) -> list[Path]:
    with open(program, "rb") as file:
        if file.read(len(_ELF)) != _ELF:
            return []
    # With this variable the dynamic loader lists what it would load, and runs nothing.
    listed = commands.attempt([program, "--version"], LD_TRACE_LOADED_OBJECTS="1").stdout
    found = re.findall(r"^\tlib(?:LLVM|clang|lld)\S* => (/.*) \(", listed.decode(), re.M)
    return list(map(Path, found))
