"""variant.json: what one variant folder holds."""

import contextlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devlibs.errors import DevlibsError, InputError, SelectionError, suggestion
from devlibs.files import MAX_BUILT_BYTES, digest, read_input
from devlibs.targets import ARCHITECTURES, PROCESSORS, Processor, Variant, parse_target_id
from devlibs.version import __version__

NAME = "variant.json"
FORMAT = 2
# Defines every option that the libraries leave open. Last in the link order of single files.
OPTIONS_BITCODE = "devlibs_options.bc"
BUNDLED_SET, ROCM_SET = "devlibs", "rocm"
# The libraries that clang's driver knows by name.
ROCM_LIBRARIES = frozenset({"asanrtl", "hip", "opencl", "ocml", "ockl"})
MAX_SET_NAME_LENGTH = 48
_FILE_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)
_NESTED_NAME = re.compile(r"(include|needs-[\w-]+)(/(?!\.\.?(/|$))[^/\0]+)+")


def member_digest(member: bytes | memoryview) -> str:
    """Only tells which member is damaged. The archive's SHA-256 is what tells that one is."""
    return f"{zlib.crc32(member):08x}"


def default_set_name(libraries: Iterable[str]) -> str:
    names = " ".join(sorted(libraries))
    name = "-".join(re.findall(r"[a-z0-9]+", names.lower()))
    if 0 < len(name) <= MAX_SET_NAME_LENGTH:
        return name
    return f"{name[: MAX_SET_NAME_LENGTH - 9].rstrip('-') or 'set'}-{digest(names)[:8]}"


def slug(variant: Variant) -> str:
    """A variant's name where a space or a colon will not do: gfx90a-xnack+-wave64."""
    return variant.folder.partition("/")[2].replace("/", "-")


class Contents(NamedTuple):
    """One library in one variant. It has a file of its own, which equal builds share."""

    exports: dict[str, str]  # name: signature
    left_out: dict[str, str]  # name: reason
    members: dict[str, str]  # name in the archive: its CRC-32
    overrides: list[str]  # the sources that came from override folders
    imports: dict[str, dict[str, str]]  # by needed library: the signature of each symbol used
    synchronising: list[str]  # the exports that synchronise a workgroup, directly or not

    def encode(self) -> bytes:
        return _encoded(self._asdict())


class LibraryEntry(NamedTuple):
    name: str
    needs: list[str]  # LIBRARY in this set, or SET/LIBRARY
    export_count: int
    left_out_count: int
    code: str = ""  # Equal in the variants that hold the same build of the library.
    math: str = ""  # The C math functions that it exports and back ends lack, with spaces between.

    @property
    def archive(self) -> str:
        return f"lib{self.name}.a"

    @property
    def bitcode(self) -> str:
        return f"{self.name}.bc"

    @property
    def contents(self) -> str:
        return f"lib{self.name}.json"


class Manifest(NamedTuple):
    directory: Path
    variant: Variant
    llvm: int  # the major version that wrote the bitcode
    libraries: list[LibraryEntry]  # in link order
    pinned: dict[str, int]  # link-time options that are built in
    files: dict[str, str]  # every other file that devlibs wrote here: its SHA-256
    set: str
    version: str | None = None  # of the set
    format: int = FORMAT

    @property
    def root(self) -> Path:
        """The build or installation that this variant is in."""
        return self.directory.parents[2]

    @property
    def has_own_headers(self) -> bool:
        return any(name.startswith("include/") for name in self.files)

    @property
    def include_folder(self) -> Path:
        return (self.directory if self.has_own_headers else self.root) / "include"

    @property
    def library_names(self) -> frozenset[str]:
        return frozenset(library.name for library in self.libraries)

    @property
    def is_named(self) -> bool:
        """Otherwise the set's name changes with its libraries."""
        return self.format > 1 and self.set != default_set_name(self.library_names)

    def succeeds(self, old: "Manifest") -> bool:
        """Whether this is the same set, perhaps with a name or a library more or less."""
        ours, theirs = self.library_names, old.library_names
        if self.set == BUNDLED_SET:
            ours -= ROCM_LIBRARIES
        has_shrunk = not self.is_named and ours <= theirs
        return self.set == old.set or (not old.is_named and (theirs <= ours or has_shrunk))

    @property
    def archives(self) -> list[Path]:
        return [self.directory / library.archive for library in self.libraries]

    @property
    def bitcode(self) -> list[Path]:
        names = [library.bitcode for library in self.libraries]
        names += [OPTIONS_BITCODE] if OPTIONS_BITCODE in self.files else []
        return [self.directory / name for name in names]

    @classmethod
    def read(cls, directory: Path) -> "Manifest":
        with _parsed(path := directory / NAME, read_input(path)) as data:
            if (version := _typed(data["format"], int)) not in (1, FORMAT):
                raise _Unreadable(f"has format {version}; upgrade devlibs to read it")
            libraries = [_library(library) for library in data["libraries"]]
            if not libraries:
                raise ValueError("it lists no library")
            files = _mapping(data["files"], str)
            manifest = cls(
                directory,
                _variant(data),
                _typed(data["llvm"], int),
                libraries,
                _mapping(data["pinned"], int),
                {n if _NESTED_NAME.fullmatch(n) else _file_name(n): d for n, d in files.items()},
                _file_name(data["set"]) if version > 1 else _set_in_format_1(libraries),
                _typed(data.get("version") or "", str) or None,
                version,
            )
            if not directory.as_posix().endswith(manifest.variant.folder):
                raise _Unreadable(
                    f"describes {manifest.variant}, which is not what its folder says"
                )
            return manifest

    def checked(self, name: str) -> bytes:
        """Read one of the variant's files. LLVM takes most damaged bitcode without a word."""
        data = read_input(path := self.directory / name, MAX_BUILT_BYTES)
        if digest(data) != self.files.get(name):
            raise InputError(
                f"the digest of {path} is not the one in {NAME}; build or install it again"
            )
        return data

    def contents(self) -> dict[str, Contents]:
        """Read the exports, members and omissions of each library, in link order."""
        if self.format > 1:
            return {library.name: self.contents_of(library) for library in self.libraries}
        with _parsed(path := self.directory / NAME, read_input(path)) as data:
            return {each.name: _contents(data["contents"][each.name]) for each in self.libraries}

    def contents_of(self, library: LibraryEntry) -> Contents:
        if self.format == 1:
            return self.contents()[library.name]
        with _parsed(self.directory / library.contents, self.checked(library.contents)) as data:
            return _contents(data)

    def encode(self) -> bytes:
        variant = self.variant
        data = {
            "format": FORMAT,
            "devlibs": __version__,
            "set": self.set,
            "version": self.version,
            "llvm": self.llvm,
            "triple": variant.triple,
            "cpu": variant.cpu,
            "target_id": variant.target_id,
            "wave": variant.wave,
            "processor": variant.processor._asdict(),
            "pinned": self.pinned,
            "libraries": [library._asdict() for library in self.libraries],
            "files": dict(sorted(self.files.items())),
        }
        return _encoded(data)


def refuse_unknown_libraries(names: Iterable[str], manifests: Iterable[Manifest]) -> None:
    known = {library.name for manifest in manifests for library in manifest.libraries}
    for name in sorted(set(names) - known):
        raise SelectionError(f"there is no library {name}{suggestion(name, known)}")


def _encoded(data: object) -> bytes:
    import msgspec.json  # Many times quicker than json, but `select` cannot spare the import.

    return msgspec.json.format(msgspec.json.encode(data), indent=1) + b"\n"


class _Unreadable(Exception):
    pass


@contextlib.contextmanager
def _parsed(path: Path, text: bytes) -> Iterator[Any]:
    """Turn whatever is wrong with a JSON file, or with what is read from it, into one refusal."""
    try:
        yield json.loads(text)
    except _Unreadable as error:
        raise InputError(f"{path} {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, DevlibsError) as e:
        cause = f"it has no {e}" if isinstance(e, KeyError) else e
        raise InputError(f"{path} is damaged ({cause}); build or install it again") from None


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{repr(value)[:40]} is not of type {kind.__name__}")
    return value


def _mapping(value: Any, kind: type) -> dict[str, Any]:
    for found in set(map(type, _typed(value, dict).values())):
        if not issubclass(found, kind):
            raise TypeError(f"a {found.__name__} stands where a {kind.__name__} should")
    return dict(value)


def _file_name(name: str) -> str:
    """These names are later copied and removed, so none may lead out of the folder."""
    if not _FILE_NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a plain file name")
    return name


def _library(data: dict[str, Any]) -> LibraryEntry:
    counts = _typed(data["export_count"], int), _typed(data["left_out_count"], int)
    needs = ["/".join(map(_file_name, need.split("/", 1))) for need in data["needs"]]
    words = (_typed(data.get(key, ""), str) for key in ("code", "math"))
    return LibraryEntry(_file_name(data["name"]), needs, *counts, *words)


def _contents(data: dict[str, Any]) -> Contents:
    return Contents(
        _mapping(data["exports"], str),
        _mapping(data["left_out"], str),
        _mapping(data["members"], str),
        _typed(data["overrides"], list),
        {need: _mapping(used, str) for need, used in data.get("imports", {}).items()},
        [_typed(name, str) for name in data.get("synchronising", [])],
    )


def _set_in_format_1(libraries: list[LibraryEntry]) -> str:
    names = {library.name for library in libraries}
    if names == {"math", "wave", "workgroup"}:
        return BUNDLED_SET
    return ROCM_SET if {"ocml", "ockl"} <= names <= ROCM_LIBRARIES else default_set_name(names)


def _variant(data: dict[str, Any]) -> Variant:
    fields = data["processor"]
    if fields["triple"] not in ARCHITECTURES:
        raise ValueError(f"unknown triple {fields['triple']!r}")
    processor = Processor(
        _file_name(fields["name"]),
        fields["triple"],
        _typed(fields["isa_version"], int),
        tuple(_typed(wave, int) for wave in fields["waves"]),
        tuple(map(_file_name, fields["id_features"])),
        _file_name(fields["family"]) if fields["family"] else None,
        _file_name(fields["like"]) if fields["like"] else None,
    )
    if not processor.like:  # A later table may have put it in a family.
        processor = PROCESSORS.get(processor.name, processor)
    _, pins = parse_target_id(_typed(data["target_id"], str), {processor.name: processor})
    return Variant(processor, _typed(data["wave"], int), pins).checked()
