"""Which sources a library has in each variant, with which flags and which answers."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from devlibs.build.borrowed import borrowed
from devlibs.build.plan import Plan
from devlibs.build.virtual_files import OverrideHeader
from devlibs.config.library import Library, Override
from devlibs.config.project import Project
from devlibs.config.selectors import Control, matching
from devlibs.errors import ConfigError, SelectionError
from devlibs.llvm import clang
from devlibs.targets import Variant
from devlibs.targets.controls import fixed_controls

# A library takes its denormal mode and code object version from the kernel that links it.
_DEFAULT_FLAGS = (
    "-fvisibility=hidden",
    "-fdenormal-fp-math=dynamic",
    "-ffile-compilation-dir=.",
    *clang.OPEN_VERSION,
)


_Overrides = tuple[Override, ...]  # those that apply to a variant, the most specific first


class Source(NamedTuple):
    """One file, and the variants that give it the same command line."""

    path: str
    triple: str
    flags: tuple[str, ...]
    variants: list[Variant]
    is_override: bool
    system_headers: bool
    override_headers: tuple[OverrideHeader, ...]  # those that win, which the flags decide

    @property
    def language(self) -> str | None:
        """None for IR, bitcode and archives."""
        return clang.LANGUAGES.get(os.path.splitext(self.path)[1])

    @property
    def command(self) -> tuple[object, ...]:
        """Equal for the sources of a library that can be compiled together."""
        return self.language, self.triple, self.flags, self.system_headers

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
    owners = [library, *needed_by(library, plan.project)]
    views: dict[tuple[str, tuple[str, ...], tuple[_Overrides, ...]], list[Variant]] = {}
    for variant in plan.variants:
        lent = (f"-I{folder}" for folder in _borrowed_headers(owners, variant, plan))
        own = (*lent, *next(iter(matching(library.flags, variant)), ()))
        applying = (tuple(dict.fromkeys(matching(each.overrides, variant))) for each in owners)
        views.setdefault((variant.triple, own, tuple(applying)), []).append(variant)
    sources: dict[str, Source] = {}
    for (triple, own, overrides), variants in views.items():
        by_owner = list(zip(owners, overrides, strict=True))
        include = [f"-I{folder}" for folder in dict.fromkeys(_include_path(by_owner))]
        common = (f"-O{plan.project.pipeline.level}", *_DEFAULT_FLAGS, *include, *own)
        headers = _override_headers(by_owner)
        for path, is_override in _files(library, overrides[0]).items():
            flags = (*common, *library.file_flags.get(path, ()))
            source = Source(path, triple, flags, [], is_override, library.system_headers, headers)
            sources.setdefault(source.label, source).variants.extend(variants)
    return [sources[label] for label in sorted(sources)]


def _files(library: Library, overrides: _Overrides) -> dict[str, bool]:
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


def _include_path(by_owner: list[tuple[Library, _Overrides]]) -> Iterator[str]:
    """The library's own folders, then those of each that it needs, with overrides first in each."""
    library = by_owner[0][0]
    for owner, overrides in by_owner:
        folders = [override.folder for override in overrides if override.headers]
        if owner is library:
            yield from (*folders, *owner.include, *owner.headers)
        else:
            paths = (owner.folder / folder for folder in (*folders, *owner.headers, *owner.include))
            yield from (os.path.relpath(path, library.folder) for path in paths)


def _borrowed_headers(owners: list[Library], variant: Variant, plan: Plan) -> list[Path]:
    """The public headers of the other sets that these libraries need."""
    folders = []
    for owner in (each for each in owners if each.borrowed):
        with contextlib.suppress(SelectionError):  # The library stage says so, for this variant.
            chosen = borrowed(plan, owner, variant).values()
            folders += [folder for selection in chosen for folder in selection.include_folders]
    return list(dict.fromkeys(folders))


def _override_headers(by_owner: list[tuple[Library, _Overrides]]) -> tuple[OverrideHeader, ...]:
    found = []
    for number, (owner, overrides) in enumerate(by_owner):
        winners = {name: each for each in reversed(overrides) for name in each.headers}
        folders = [*map(os.path.dirname, owner.sources), *owner.include, *owner.headers]
        folders += [override.folder for override in overrides]
        roots = tuple(dict.fromkeys(os.path.normpath(owner.folder / f) for f in folders if winners))
        within = tuple(f"{folder}/" for folder in (owner.folder, *roots)) if number else None
        for name, override in winners.items():
            path = os.path.normpath(owner.folder / override.folder / name)
            found.append(OverrideHeader(name, path, roots, within))
    return tuple(found)
