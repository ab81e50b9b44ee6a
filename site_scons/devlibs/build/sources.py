"""Which sources a library has in each variant, with which flags and which answers."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from devlibs.build.plan import Plan
from devlibs.config.library import Library, Override
from devlibs.config.project import Project
from devlibs.config.selectors import Control, matching
from devlibs.errors import ConfigError
from devlibs.llvm import clang
from devlibs.targets import Variant
from devlibs.targets.controls import fixed_controls

# A library takes its denormal mode and code object version from the kernel that links it.
_DEFAULT_FLAGS = (
    "-fvisibility=hidden",
    "-fdenormal-fp-math=dynamic",
    "-fdebug-compilation-dir=.",
    *clang.OPEN_VERSION,
)


class Source(NamedTuple):
    """One file, and the variants that give it the same command line."""

    path: str
    triple: str
    flags: tuple[str, ...]
    variants: list[Variant]
    is_override: bool

    @property
    def language(self) -> str | None:
        """None for IR, bitcode and archives."""
        return clang.LANGUAGES.get(os.path.splitext(self.path)[1])

    @property
    def label(self) -> str:
        return "\0".join((self.path, self.triple, *self.flags))

    @property
    def argument(self) -> str:
        return clang.as_argument(self.path)


def needed_by(library: Library, project: Project) -> list[Library]:
    """The libraries that it needs, directly or not, in link order."""
    names = set(library.needs)
    for other in project.libraries:
        if other.name in names:
            names.update(other.needs)
    return [other for other in project.libraries if other.name in names]


def controls_of(library: Library, project: Project) -> dict[str, Control]:
    """A library's own controls win over those of what it needs, and the project's over both."""
    owners = [*reversed(needed_by(library, project)), library]
    return {name: c for owner in owners for name, c in owner.controls.items()} | project.controls


def answers_for(variant: Variant, controls: dict[str, Control], project: Project) -> dict[str, int]:
    choices = {name: matching(control.values, variant) for name, control in controls.items()}
    own = {name: values[0] for name, values in choices.items() if values}
    return own | fixed_controls(variant) | project.options.controls()


def sources_of(library: Library, plan: Plan) -> list[Source]:
    views: dict[tuple[str, tuple[Override, ...], tuple[str, ...]], list[Variant]] = {}
    for variant in plan.variants:
        overrides = tuple(dict.fromkeys(matching(library.overrides, variant)))
        own = tuple(next(iter(matching(library.flags, variant)), ()))
        views.setdefault((variant.triple, overrides, own), []).append(variant)
    sources: dict[str, Source] = {}
    for (triple, overrides, own), variants in views.items():
        common = _flags(library, overrides, plan.project)
        for path, is_override in _files(library, overrides).items():
            flags = (*common, *own, *library.file_flags.get(path, ()))
            source = Source(path, triple, flags, [], is_override)
            sources.setdefault(source.label, source).variants.extend(variants)
    return [sources[label] for label in sorted(sources)]


def _files(library: Library, overrides: tuple[Override, ...]) -> dict[str, bool]:
    """An override replaces the source whose path ends as its own does, whatever the suffix."""
    files = dict.fromkeys(library.sources, False)
    by_stem: dict[str, list[str]] = {}
    for path in library.sources if overrides else ():
        by_stem.setdefault(PurePosixPath(path).stem, []).append(path)
    taken: set[str] = set()
    for override in overrides:
        for path in override.sources:
            inner = os.path.splitext(os.path.relpath(path, override.folder))[0]
            namesakes = by_stem.get(os.path.basename(inner), ())
            replaced = [p for p in namesakes if f"/{os.path.splitext(p)[0]}".endswith(f"/{inner}")]
            if len(replaced) > 1:
                raise ConfigError(
                    f"{override.place}: {path} could replace {' or '.join(replaced)}; "
                    "put it in a subfolder named like that of the one it replaces"
                )
            if (slot := replaced[0] if replaced else inner) not in taken:
                taken.add(slot)
                files.pop(slot, None)
                files[path] = True
    return files


def _flags(library: Library, overrides: tuple[Override, ...], project: Project) -> list[str]:
    folders = [override.folder for override in overrides if override.headers]
    folders += library.include + library.headers
    for other in needed_by(library, project):
        paths = (other.folder / folder for folder in (*other.headers, *other.include))
        folders += [os.path.relpath(path, library.folder) for path in paths]
    include = [f"-I{folder}" for folder in dict.fromkeys(folders)]
    return [
        f"-O{project.pipeline.level}",
        *_DEFAULT_FLAGS,
        *include,
        *_remaps(library, overrides),
    ]


def _remaps(library: Library, overrides: tuple[Override, ...]) -> Iterator[str]:
    """clang looks beside the including file before any -I, so hide the generic headers there."""
    winners = {h: override for override in reversed(overrides) for h in override.headers}
    folders = [*map(os.path.dirname, library.sources), *library.include] if winners else []
    folders += [override.folder for override in overrides]
    for folder in dict.fromkeys(folders):
        for header, override in winners.items():
            hidden = os.path.join(folder, header)
            if folder != override.folder and (library.folder / hidden).is_file():
                yield from (
                    "-Xclang",
                    "-remap-file",
                    "-Xclang",
                    f"{hidden};{override.folder}/{header}",
                )
