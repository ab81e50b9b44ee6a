"""Precompiled headers, for the cases in which one means just what its text does."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from devlibs.build import virtual_files
from devlibs.config.overlay import Overlay
from devlibs.llvm import clang, compile_report
from devlibs.llvm.clang import FrontEnd
from devlibs.llvm.compile_report import CompileReport

# Precompiling a header costs about as much as parsing it this many times.
WORTH_PRECOMPILING = 3
# No backslash or trigraph may hide a directive among the comments.
_OPENING_INCLUDE = re.compile(
    rb'(?:\s|//[^\n\r\\?]*(?=[\r\n])|/\*[^\\?]*?\*/)*+#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)'
)
# Most pragmas set state that a precompiled header does not keep, so only these are let through.
_MAY_BE_LOST = re.compile(
    rb"__BASE_FILE__|_Pragma|__pragma|(?:#|%:)[^\n]*?\bpragma\b(?![ \t]+(?:once|unroll|nounroll"
    rb"|OPENCL EXTENSION|clang loop|clang fp contract\(\w+\)\s*\n))"
)


class PrecompiledCommand(NamedTuple):
    """A command, and what went into the precompiled headers that it uses."""

    front_end: FrontEnd
    read: tuple[str, ...] = ()
    since: int | None = None  # when the first of those was started


def opening_include(text: bytes) -> str | None:
    """The name, in its quotes or brackets, that a source includes before all else."""
    found = _OPENING_INCLUDE.match(text)
    return os.fsdecode(found[1]) if found else None


def can_serve(front_end: FrontEnd) -> bool:
    """In C++ it would change the order of instantiation, and with -g that of the metadata."""
    is_first = not front_end.values_of("-imacros", "-include")
    return front_end.language in ("c", "cl") and is_first and not front_end.has_debug_information


def keeps_meaning(texts: Iterable[bytes]) -> bool:
    return not any(map(_MAY_BE_LOST.search, texts))


def empty_source(output: Path) -> str:
    """What the default header is precompiled from. clang looks for it again on using that."""
    (empty := output.with_suffix(".h")).touch()
    return str(empty)


def default_header(front_end: FrontEnd, output: Path) -> tuple[FrontEnd, CompileReport] | None:
    """Parse OpenCL's default header and the command's prelude. Runs in a worker."""
    forced = [word for name in front_end.values_of("-include") for word in ("-include", name)]
    made = _precompiled(front_end.without("-include"), output, empty_source(output))
    return made and (made[0].without(clang.DEFAULT_HEADER, "-imacros").adding(*forced), made[1])


def opening_header(
    front_end: FrontEnd, folder: str, include: str, output: Path
) -> tuple[FrontEnd, CompileReport] | None:
    """For the sources in a folder that open with this include, which clang then skips in each."""
    (stub := output.with_suffix(".h")).write_bytes(os.fsencode(f"#include {include}\n"))
    # It stands among the sources, so that the header is found and spelled as it is for them.
    name = clang.as_argument(os.path.join(folder, f".{stub.name}"))
    shown = Overlay({os.path.normpath(front_end.folder / name): str(stub)})
    front_end = front_end.adding(*virtual_files.arguments(shown, frozenset(), output.parent))
    if not (made := _precompiled(front_end, output, name)):
        return None
    using, report = made
    header = next(path for path in report.read if path.endswith(os.path.basename(include[1:-1])))
    through = f"-pch-through-header={front_end.folder / header}"
    return using.without(clang.DEFAULT_HEADER, "-imacros").adding(through), report


def _precompiled(
    front_end: FrontEnd, output: Path, source: str
) -> tuple[FrontEnd, CompileReport] | None:
    """None if it fails or warns. Each source then says so for itself."""
    _, (report, *_) = front_end.run(["-emit-pch", "-o", str(output), source])
    if compile_report.has_errors(report.diagnostics) or "warning: " in report.diagnostics:
        return None
    # The last -include-pch counts, and it refers to any that it was made with.
    using = front_end.adding("-include-pch", str(output), "-fno-validate-pch")
    return using, report._replace(read=report.since(source)[1:])
