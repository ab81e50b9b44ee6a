"""library.yaml: one library's sources, and how to compile them."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from devlibs.config import fields
from devlibs.config.document import YamlValue
from devlibs.config.fields import BOOLEAN, TEXT, Field, list_of, located
from devlibs.config.overlay import Overlay, tidy
from devlibs.config.selectors import Control, Selector, by_selector, controls_field, selector_field
from devlibs.errors import ConfigError
from devlibs.llvm.clang import LANGUAGES
from devlibs.targets import Processor

NAME = "library.yaml"
IR_SUFFIXES = (".ll", ".bc", ".a")
SOURCE_SUFFIXES = (*LANGUAGES, *IR_SUFFIXES)
_TARGET_FLAG = re.compile(
    r"-m(cpu|arch)=|--offload-arch|-m(no-)?(wavefrontsize64|xnack|sram-?ecc)|-target-cpu"
    r"|--?target(=|$)"
)


@dataclass(frozen=True)
class Override:
    folder: str
    sources: tuple[str, ...]
    headers: tuple[str, ...]  # relative to the folder
    place: str = field(compare=False)


@dataclass(frozen=True)
class Library:
    """Paths are as typed: absolute, or relative to `folder`."""

    name: str
    folder: Path
    sources: list[str]
    include: list[str] = field(default_factory=list)
    flags: dict[Selector, list[str]] = field(default_factory=dict)
    file_flags: dict[str, list[str]] = field(default_factory=dict)  # by source
    # Both by the name as typed, with the place that names it.
    needs: dict[str, str] = field(default_factory=dict)  # libraries of this project
    borrowed: dict[str, str] = field(default_factory=dict)  # SET/LIBRARY, of other sets
    overrides: dict[Selector, Override] = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    externals: list[str] = field(default_factory=list)
    exports: dict[str, str] | None = None  # each pattern with its place; None exports everything
    system_headers: bool = False
    headers: list[str] = field(default_factory=list)
    licenses: list[str] = field(default_factory=list)


def _flags(value: YamlValue) -> list[str]:
    # One line of several flags is as good as a list of them.
    flags = [flag for item in value.items() for flag in re.split(r"\s+(?=[-@])", item.text())]
    flags = [word for flag in flags for word in _with_its_argument(flag)]
    for flag in filter(_TARGET_FLAG.match, flags):
        raise value.error(f"{flag} chooses a target, which is for variants.yaml to do")
    return flags


def _with_its_argument(flag: str) -> list[str]:
    return flag.split(None, 1) if re.match(r"-[\w-]+\s", flag) else [flag]


def definition(processors: Collection[Processor]) -> Field[dict[str, Any]]:
    paths = list_of(located(TEXT))
    flags = Field(_flags, list_of(TEXT).schema)
    return fields.record(
        {
            "format": fields.FORMAT_NUMBER,
            "sources": paths.described(f"Files or patterns: {' '.join(SOURCE_SUFFIXES)}."),
            "exclude": paths.described("Files or patterns that are not to be built."),
            "include": paths.described("Folders to search for headers."),
            "system_headers": BOOLEAN.described("Whether to search the standard headers too."),
            "flags": by_selector(flags, processors).described(
                "Compiler flags for every source: one list, or lists by selector."
            ),
            "file_flags": fields.mapping(located(TEXT), flags).described(
                "Further flags for the sources that match each pattern."
            ),
            "needs": paths.described("The libraries that this one calls: LIBRARY or SET/LIBRARY."),
            "overrides": fields.mapping(selector_field(processors), located(TEXT)).described(
                "Folders whose sources and headers replace the generic ones, by selector."
            ),
            "controls": controls_field(processors),
            "exports": paths.described("Symbols, or patterns, that are not private. Default: all."),
            "externals": list_of(TEXT).described("Symbols, or patterns, that kernels define."),
            "headers": paths.described(
                "Folders of public headers. Default: include, if it exists."
            ),
            "licenses": paths.described("Licence files to ship. Default: LICENSE* and COPYING*."),
        },
        required=("sources",),
    )


@dataclass(frozen=True)
class Declaration:
    """A library's keys, from its library.yaml or from an SConscript."""

    name: str
    folder: Path
    keys: YamlValue


def load(declared: Declaration, processors: Collection[Processor], overlay: Overlay) -> Library:
    if not re.fullmatch(r"(?!oclc_|devlibs_)\w[\w.+-]{0,63}", declared.name, re.ASCII):
        raise ConfigError(
            f"{declared.keys.place}: {declared.name!r} cannot name a library; use ASCII letters, "
            "digits and _.+-, and do not start with oclc_ or devlibs_"
        )
    given = definition(processors).read(declared.keys)
    folder = _Folder(Path(os.path.realpath(declared.folder)), overlay)

    def listed(key: str) -> list[str]:
        return [match for entry in given.get(key, ()) for match in folder.files(*entry)]

    def folders(key: str) -> list[str]:
        return [folder.inner(*entry) for entry in given.get(key, ())]

    excluded = set(map(folder.identity, listed("exclude")))
    overrides = {
        selector: folder.override(path, value, excluded)
        for selector, (path, value) in given.get("overrides", {}).items()
    }
    overriding = {folder.identity(s): s for each in overrides.values() for s in each.sources}
    matched = sorted(source for entry in given["sources"] for source in folder.sources(*entry))
    sources = {folder.identity(source): source for source in matched}
    for identity in (*excluded, *overriding):
        sources.pop(identity, None)
    needs = {name: value.place for name, value in given.get("needs", ())}
    has_include = overlay.is_folder(f"{folder.path}/include")
    return Library(
        declared.name,
        folder.path,
        list(sources.values()),
        include=folders("include"),
        flags=given.get("flags", {}),
        file_flags=_file_flags(given.get("file_flags", {}), sources | overriding, folder),
        needs={name: place for name, place in needs.items() if "/" not in name},
        borrowed={name: place for name, place in needs.items() if "/" in name},
        overrides=overrides,
        controls=given.get("controls", {}),
        externals=given.get("externals", []),
        exports={name: v.place for name, v in given["exports"]} if "exports" in given else None,
        system_headers=given.get("system_headers", False),
        headers=["include"] if has_include and "headers" not in given else folders("headers"),
        licenses=listed("licenses"),
    )


def licenses_near(folder: Path, *places: str, overlay: Overlay = Overlay()) -> list[str]:  # noqa: B008
    """The licence files in the first of these places that has any."""
    for place in places:
        patterns = (f"{place}/{name}*" for name in ("LICEN[CS]E", "COPYING", "copyright"))
        found = (match for pattern in patterns for match in overlay.matches(folder, pattern))
        if kept := [path for path in found if not is_backup(path)]:
            return kept
    return []


def is_backup(path: str) -> bool:
    """Whether an editor, patch or a merge left this file behind."""
    return path.endswith(("~", "#", ".bak", ".orig", ".rej", ".swp", ".tmp"))


def _file_flags(
    given: dict[tuple[str, YamlValue], list[str]], sources: dict[object, str], folder: "_Folder"
) -> dict[str, list[str]]:
    by_source: dict[str, list[str]] = {}
    for (pattern, value), flags in given.items():
        identities = map(folder.identity, folder.files(pattern, value))
        if not (found := [sources[each] for each in identities if each in sources]):
            raise value.error(f"{pattern} matches none of this library's sources")
        for source in dict.fromkeys(found):
            by_source.setdefault(source, []).extend(flags)
    return by_source


@dataclass(frozen=True)
class _Folder:
    """A library's folder, in which the paths that the user typed are looked up."""

    path: Path
    overlay: Overlay

    def identity(self, source: str) -> object:
        """Equal for two names of one source. In another folder it would include other headers."""
        path = os.path.join(self.path, source)
        if os.path.normpath(path) in self.overlay.files:
            return os.path.normpath(path)
        found = self.overlay.locate(path)
        file, folder = os.stat(found), os.stat(os.path.dirname(found))
        return file.st_dev, file.st_ino, folder.st_ino, os.path.splitext(source)[1]

    def files(self, pattern: str, value: YamlValue) -> list[str]:
        with value.blamed():
            if found := self.overlay.matches(self.path, _typed_path(pattern)):
                return found
        is_folder = self.overlay.is_folder(os.path.join(self.path, pattern))
        hint = f"; it is a folder, so write {pattern.rstrip('/')}/**/*" if is_folder else ""
        raise value.error(f"{pattern} matches no file in {self.path}{hint}")

    def sources(self, pattern: str, value: YamlValue) -> list[str]:
        found = self.files(pattern, value)
        if sources := [path for path in found if path.endswith(SOURCE_SUFFIXES)]:
            return sources
        raise value.error(f"{found[0]} is not a kind of source; use {' '.join(SOURCE_SUFFIXES)}")

    def inner(self, path: str, value: YamlValue) -> str:
        if not self.overlay.is_folder(os.path.join(self.path, _typed_path(path))):
            raise value.error(f"{path} is not a folder in {self.path}")
        return tidy(_typed_path(path))

    def override(self, path: str, value: YamlValue, excluded: Collection[object]) -> Override:
        path = self.inner(path, value)
        names = self.overlay.files_below(self.path / path)
        sources = (tidy(f"{path}/{name}") for name in names if name.endswith(SOURCE_SUFFIXES))
        return Override(
            path,
            tuple(source for source in sources if self.identity(source) not in excluded),
            tuple(n for n in names if not n.endswith(SOURCE_SUFFIXES) and not is_backup(n)),
            value.place,
        )


def _typed_path(text: str) -> str:
    return os.path.expanduser(text.replace("\\", "/"))
