"""variant.json: what one variant folder holds."""

import json
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from devlibs.errors import DevlibsError, InputError, SelectionError, suggestion
from devlibs.targets import AMDGCN, NVPTX, Processor, Variant, parse_target_id

NAME = "variant.json"
FORMAT = 1
# Defines every option that the libraries leave open. Last in the link order of single files.
OPTIONS_BITCODE = "devlibs_options.bc"
# The bulk comes last, so that selecting a variant need not parse it.
_BULK, _END = ',\n "contents": ', "\n}\n"
_HEAD_BYTES = 2**15
_MAX_BYTES = 256 * 2**20
_FILE_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)


def member_digest(member: bytes | memoryview) -> str:
    """Only tells which member is damaged. The archive's SHA-256 is what tells that one is."""
    return f"{zlib.crc32(member):08x}"


class Contents(NamedTuple):
    """One library in one variant."""

    exports: dict[str, str]  # name: signature
    left_out: dict[str, str]  # name: reason
    members: dict[str, str]  # name in the archive: its CRC-32
    overrides: list[str]  # the sources that came from override folders


class Library(NamedTuple):
    name: str
    needs: list[str]
    export_count: int
    left_out_count: int

    @property
    def archive(self) -> str:
        return f"lib{self.name}.a"

    @property
    def bitcode(self) -> str:
        return f"{self.name}.bc"


class Manifest(NamedTuple):
    directory: Path
    variant: Variant
    llvm: int  # the major version that wrote the bitcode
    libraries: list[Library]  # in link order
    pinned: dict[str, int]  # link-time options that are built in
    files: dict[str, str]  # every other file that devlibs wrote here: its SHA-256

    @property
    def root(self) -> Path:
        """The build or installation that this variant is in."""
        return self.directory.parents[2]

    @property
    def archives(self) -> list[Path]:
        return [self.directory / library.archive for library in self.libraries]

    @property
    def bitcode(self) -> list[Path]:
        names = [library.bitcode for library in self.libraries]
        names += [OPTIONS_BITCODE] if OPTIONS_BITCODE in self.files else []
        return [self.directory / name for name in names]

    @classmethod
    def read(cls, directory: Path, anywhere: bool = False) -> "Manifest":
        """Unless `anywhere`, the folder must be named for the variant that it describes."""
        with _Reading(directory) as file:
            head, bulk, _ = file.read(_HEAD_BYTES).partition(_BULK.encode())
            file.seek(-len(_END) if bulk else 0, os.SEEK_END)
            is_as_written = file.read() == _END.encode()
            file.seek(0)
            data = json.loads(head + b"}" if is_as_written else file.read())
            if data["format"] != FORMAT:
                raise _Unreadable(f"has format {data['format']}; upgrade devlibs to read it")
            manifest = cls(
                directory,
                _variant(data),
                _typed(data["llvm"], int),
                [_library(library) for library in data["libraries"]],
                _mapping(data["pinned"], int),
                {_file_name(name): sha for name, sha in _mapping(data["files"], str).items()},
            )
            if not anywhere and not directory.as_posix().endswith(manifest.variant.folder):
                raise _Unreadable(
                    f"describes {manifest.variant}, which is not what its folder says"
                )
            return manifest

    def contents(self) -> dict[str, Contents]:
        """Read the exports, members and omissions of each library, in link order."""
        with _Reading(self.directory) as file:
            data = json.load(file)["contents"]
            return {
                library.name: Contents(
                    _mapping(data[library.name]["exports"], str),
                    _mapping(data[library.name]["left_out"], str),
                    _mapping(data[library.name]["members"], str),
                    _typed(data[library.name]["overrides"], list),
                )
                for library in self.libraries
            }

    def encoded_contents(self) -> dict[str, bytes]:
        """Return what `encode` was given, without parsing it."""
        with _Reading(self.directory) as file:
            lines = file.read().partition(_BULK.encode())[2].split(b"\n")[1:-3]
            entries = (line.removesuffix(b",").partition(b": ") for line in lines)
            return {json.loads(name): contents for name, _, contents in entries}

    def encode(self, contents: dict[str, bytes]) -> bytes:
        """Return the file's text, given the JSON of each library's `Contents`."""
        from devlibs.version import __version__

        variant = self.variant
        head = {
            "format": FORMAT,
            "devlibs": __version__,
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
        opening = json.dumps(head, indent=1).removesuffix("\n}") + _BULK + "{"
        bulk = b",".join(b'\n  "%s": %s' % (name.encode(), text) for name, text in contents.items())
        return opening.encode() + bulk + b"\n }" + _END.encode()


def refuse_unknown_libraries(names: Iterable[str], manifests: Iterable[Manifest]) -> None:
    known = {library.name for manifest in manifests for library in manifest.libraries}
    for name in sorted(set(names) - known):
        raise SelectionError(f"there is no library {name}{suggestion(name, known)}")


class _Unreadable(Exception):
    pass


class _Reading:
    """Opens the file, and turns whatever is wrong with it into one refusal."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / NAME

    def __enter__(self) -> BinaryIO:
        try:
            if self.path.stat().st_size > _MAX_BYTES:
                raise InputError(f"{self.path} is larger than the limit of {_MAX_BYTES >> 20} MiB")
            self.file = self.path.open("rb")
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None
        return self.file

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.file.close()
        if isinstance(error, _Unreadable):
            raise InputError(f"{self.path} {error}") from None
        faults = (ValueError, LookupError, TypeError, RecursionError, DevlibsError)
        if isinstance(error, faults):
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{self.path} is damaged ({cause}); build or install it again"
            ) from None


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


def _library(data: dict[str, Any]) -> Library:
    counts = (_typed(data[key], int) for key in ("export_count", "left_out_count"))
    return Library(_file_name(data["name"]), [*map(_file_name, data["needs"])], *counts)


def _variant(data: dict[str, Any]) -> Variant:
    fields = data["processor"]
    if fields["triple"] not in (AMDGCN, NVPTX):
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
    _, pins = parse_target_id(_typed(data["target_id"], str), {processor.name: processor})
    return Variant(processor, _typed(data["wave"], int), pins).checked()
