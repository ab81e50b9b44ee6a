"""The source tree as a build sees it: the disk, with generated files and repositories laid over."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from devlibs.errors import ConfigError

# Links that lead into each other give a folder a number of names that grows as a factorial.
_MOST_NAMES_OF_A_FOLDER = 64


@dataclass(frozen=True)
class Overlay:
    """Paths are absolute. With no arguments it is the disk as it is."""

    # Where each generated file appears among the sources, and where it is written.
    files: Mapping[str, str] = field(default_factory=dict)
    # A folder, and another that supplies whatever the first lacks.
    fallbacks: Sequence[tuple[str, str]] = ()

    def locate(self, path: str) -> str:
        """Where the file or folder that appears at this path is."""
        if not self.files and not self.fallbacks:
            return path
        generated = self.files.get(os.path.normpath(path))
        return generated or next(filter(os.path.exists, self._layers(path)), path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.locate(path)) or os.path.normpath(path) in self.files

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.locate(path)) or os.path.normpath(path) in self._generated_in

    def matches(self, folder: Path, pattern: str) -> list[str]:
        """The files that a pattern matches, sorted, and relative to the folder as it is."""
        if self.is_file(os.path.join(folder, pattern)):  # Its name may hold [ or *.
            return [tidy(pattern)]
        found = ["/" if pattern.startswith("/") else ""]
        steps = [step for step in pattern.split("/") if step]
        for step in [*steps, "*"] if steps[-1:] == ["**"] else steps:
            found = [path for start in found for path in self._step(folder, start, step)]
        return sorted({tidy(path) for path in found if self.is_file(os.path.join(folder, path))})

    def files_below(self, folder: Path) -> list[str]:
        """Every file but hidden ones, relative to the folder."""
        return self.matches(folder, "**/*")

    def _step(self, folder: Path, start: str, step: str) -> Iterator[str]:
        if step == "**":
            yield from self._folders_below(folder, start, (), Counter())
        elif not re.search(r"[*?[]", step):
            yield os.path.join(start, step)
        else:
            for name in self._names_in(os.path.join(folder, start)):
                if fnmatchcase(name, step) and (step[0] == "." or name[0] != "."):
                    yield os.path.join(start, name)

    def _folders_below(
        self, folder: Path, start: str, above: tuple[str, ...], names: Counter[str]
    ) -> Iterator[str]:
        """Follows symbolic links, but none that leads back to a folder on the way here."""
        real = os.path.realpath(path := os.path.join(folder, start))
        if any(f"{each}/".startswith(f"{real.rstrip('/')}/") for each in above):
            return
        names[real] += 1
        if names[real] > _MOST_NAMES_OF_A_FOLDER:
            raise ConfigError(
                f"symbolic links lead to {real} in more than {_MOST_NAMES_OF_A_FOLDER} ways; "
                "remove some, or write a pattern without **"
            )
        yield start
        for name in self._names_in(path):
            if name[0] != "." and self.is_folder(os.path.join(path, name)):
                yield from self._folders_below(
                    folder, os.path.join(start, name), (*above, real), names
                )

    def _names_in(self, folder: str) -> list[str]:
        names = set(self._generated_in.get(os.path.normpath(folder), ()))
        for layer in filter(os.path.isdir, self._layers(folder)):
            names.update(os.listdir(layer))
        return sorted(names)

    def _layers(self, path: str) -> Iterator[str]:
        yield path
        for folder, other in self.fallbacks:
            if f"{(plain := os.path.normpath(path))}/".startswith(f"{folder}/"):
                yield other + plain.removeprefix(folder)

    @cached_property
    def _generated_in(self) -> dict[str, set[str]]:
        """The names that generated files, made yet or not, add to each folder."""
        names: dict[str, set[str]] = {}
        for path in map(Path, self.files):
            for inner in (path, *path.parents[:-1]):
                names.setdefault(str(inner.parent), set()).add(inner.name)
        return names


def tidy(path: str) -> str:
    # normpath would also resolve `..`, which is wrong after a symbolic link.
    return re.sub(r"(^|(?<=/))(\./|(?<=/)/)+", "", path).rstrip("/") or "."
