"""One link, as it is sent to a worker."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.llvm.pipeline import Pipeline
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets.controls import Options

SOURCE_SUFFIXES = (".c", ".cc", ".cl", ".cpp", ".cu", ".cxx", ".hip")


class Input(NamedTuple):
    name: str  # for messages
    content: bytes | str | Path

    @property
    def is_source(self) -> bool:
        return isinstance(self.content, Path) and self.content.suffix in SOURCE_SUFFIXES


class LinkJob(NamedTuple):
    roots: tuple[Path, ...]
    sets: Sequence[str]
    libraries: Sequence[str]
    toolchain: Toolchain
    inputs: Sequence[Input]
    mcpu: str | None
    wave: int | str | None
    mattr: str | None
    options: Options
    pipeline: Pipeline
    emit: str | None
    atomic_optimizer: str
    flags: Sequence[str]  # for the inputs that are source files
    is_observed: bool
    reports_reads: bool
