"""library.yaml: one library's sources, and how to compile them."""

import glob
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from devlibs.config import document, fields
from devlibs.config.document import Value
from devlibs.config.fields import TEXT, Field, list_of, located
from devlibs.config.selectors import Control, Selector, controls_field, selector_field
from devlibs.errors import ConfigError
from devlibs.llvm.clang import LANGUAGES
from devlibs.targets import Processor

NAME = "library.yaml"
IR_SUFFIXES = (".ll", ".bc", ".a")
SOURCE_SUFFIXES = (*LANGUAGES, *IR_SUFFIXES)
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".def")
_TARGET_FLAG = re.compile(
    r"-m(cpu|arch)=|--offload-arch|-m(no-)?(wavefrontsize64|xnack|sram-?ecc)|-target-cpu"
)
_HIDDEN_FLAGS = re.compile(r"@|--config\b")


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
    flags: list[str] = field(default_factory=list)
    file_flags: dict[str, list[str]] = field(default_factory=dict)  # by source
    needs: dict[str, str] = field(default_factory=dict)  # each with the place that names it
    overrides: dict[Selector, Override] = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    externals: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)
    licenses: list[str] = field(default_factory=list)


def _flags(value: Value) -> list[str]:
    # One line of several flags is as good as a list of them.
    flags = [flag for item in value.items() for flag in re.split(r"\s+(?=-)", item.text())]
    flags = [word for flag in flags for word in _with_its_argument(flag)]
    for flag in filter(_TARGET_FLAG.match, flags):
        raise value.error(f"{flag} chooses a target, which is for variants.yaml to do")
    for flag in filter(_HIDDEN_FLAGS.match, flags):
        raise value.error(f"{flag} reads flags from a file, unseen by the build; list them here")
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
            "include": paths.described("Folders to search for headers."),
            "flags": flags.described("Compiler flags for every source."),
            "file_flags": fields.mapping(located(TEXT), flags).described(
                "Further flags for the sources that match each pattern."
            ),
            "needs": paths.described("The libraries that this one calls."),
            "overrides": fields.mapping(selector_field(processors), located(TEXT)).described(
                "Folders whose sources and headers replace the generic ones, by selector."
            ),
            "controls": controls_field(processors),
            "externals": list_of(TEXT).described("Symbols, or patterns, that kernels define."),
            "headers": paths.described(
                "Folders of public headers. Default: include, if it exists."
            ),
            "licenses": paths.described("Licence files to ship. Default: LICENSE* and COPYING*."),
        },
        required=("sources",),
    )


def load(path: Path, processors: Collection[Processor]) -> Library:
    folder = path.parent
    if not re.fullmatch(r"(?!oclc_|devlibs_)\w[\w.+-]{0,63}", folder.name, re.ASCII):
        raise ConfigError(
            f"{folder}: a library's folder must be named in ASCII letters, digits and _.+-, "
            "and not start with oclc_ or devlibs_"
        )
    given = definition(processors).read(document.load(path))

    def folders(key: str) -> list[str]:
        return [_folder(folder, *entry) for entry in given.get(key, ())]

    overrides = {s: _override(folder, *entry) for s, entry in given.get("overrides", {}).items()}
    overriding = {source for override in overrides.values() for source in override.sources}
    matched = (source for entry in given["sources"] for source in _sources(folder, *entry))
    # By real path, so that a file reached twice (through a link, say) is built once.
    sources = list({_real(folder, s): s for s in sorted(matched) if s not in overriding}.values())
    file_flags: dict[str, list[str]] = {}
    by_path = (
        {_real(folder, s): s for s in (*sources, *overriding)} if "file_flags" in given else {}
    )
    for (pattern, value), flags in given.get("file_flags", {}).items():
        found = [
            by_path[p] for m in _files(folder, pattern, value) if (p := _real(folder, m)) in by_path
        ]
        if not found:
            raise value.error(f"{pattern} matches none of this library's sources")
        for source in dict.fromkeys(found):
            file_flags.setdefault(source, []).extend(flags)
    licenses = [match for entry in given.get("licenses", ()) for match in _files(folder, *entry)]
    return Library(
        folder.name,
        Path(os.path.realpath(folder)),
        sources,
        folders("include"),
        given.get("flags", []),
        file_flags,
        {name: value.place for name, value in given.get("needs", ())},
        overrides,
        given.get("controls", {}),
        given.get("externals", []),
        folders("headers")
        if "headers" in given or not (folder / "include").is_dir()
        else ["include"],
        licenses or licenses_near(folder, ".", "../.."),
    )


def licenses_near(folder: Path, *places: str) -> list[str]:
    """The licence files in the first of these places that has any."""
    for place in places:
        patterns = (f"{place}/{name}*" for name in ("LICEN[CS]E", "COPYING", "copyright"))
        if found := [match for pattern in patterns for match in _matches(folder, pattern)]:
            return found
    return []


def _real(folder: Path, path: str) -> tuple[int, int]:
    status = os.stat(os.path.join(folder, path))
    return status.st_dev, status.st_ino


def _matches(folder: Path, pattern: str) -> list[str]:
    if os.path.isfile(os.path.join(folder, pattern)):  # Its name may hold [ or *.
        return [_tidy(pattern)]
    found = glob.glob(pattern, root_dir=folder, recursive=True)
    return sorted(_tidy(path) for path in found if os.path.isfile(os.path.join(folder, path)))


def _tidy(path: str) -> str:
    # normpath would also resolve `..`, which is wrong after a symbolic link.
    return re.sub(r"(^|(?<=/))(\./|(?<=/)/)+", "", path).rstrip("/") or "."


def _typed_path(text: str) -> str:
    return os.path.expanduser(text.replace("\\", "/"))


def _files(folder: Path, pattern: str, value: Value) -> list[str]:
    if found := _matches(folder, _typed_path(pattern)):
        return found
    is_folder = (folder / pattern).is_dir()
    hint = f"; it is a folder, so write {pattern.rstrip('/')}/**/*" if is_folder else ""
    raise value.error(f"{pattern} matches no file in {folder}{hint}")


def _sources(folder: Path, pattern: str, value: Value) -> list[str]:
    found = _files(folder, pattern, value)
    if sources := [path for path in found if path.endswith(SOURCE_SUFFIXES)]:
        return sources
    raise value.error(f"{found[0]} is not a kind of source; use {' '.join(SOURCE_SUFFIXES)}")


def _folder(folder: Path, path: str, value: Value) -> str:
    if not (folder / _typed_path(path)).is_dir():
        raise value.error(f"{path} is not a folder in {folder}")
    return _tidy(_typed_path(path))


def _override(folder: Path, path: str, value: Value) -> Override:
    path = _folder(folder, path, value)
    files = _matches(folder, f"{glob.escape(path)}/**/*")
    sources = tuple(file for file in files if file.endswith(SOURCE_SUFFIXES))
    headers = (os.path.relpath(file, path) for file in files if file.endswith(_HEADER_SUFFIXES))
    return Override(path, sources, tuple(headers), value.place)
