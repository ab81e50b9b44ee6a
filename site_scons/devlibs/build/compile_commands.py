"""compile_commands.json, for editors and other tools of clang's."""

import json
from pathlib import Path

from devlibs.build.run import Build
from devlibs.build.workfile import WorkFile
from devlibs.errors import BuildError
from devlibs.files import digest, read_input, write_atomically
from devlibs.llvm import clang


def text(build: Build) -> bytes:
    """One entry for each source, as its newest variant sees it."""
    entries: dict[str, object] = {}
    sources = [(s, shard.folder) for shard in build.shards for s in shard.sources if s.language]
    sources.sort(key=lambda pair: (pair[0].triple != build.plan.variants[0].triple, pair[0].label))
    for source, folder in sources:
        variant = max(source.variants, key=lambda variant: variant.order)
        target = clang.through_driver(clang.target_arguments(variant))
        located = build.plan.overlay.locate(path := str(folder / source.path))
        name = source.path if located == path else located
        arguments = [*build.compilers.driver(source, folder), *target, clang.as_argument(name)]
        entries.setdefault(path, {"directory": str(folder), "file": name, "arguments": arguments})
    return json.dumps([entries[path] for path in sorted(entries)], indent=1).encode() + b"\n"


def is_current(build: Build, path: Path) -> bool:
    return path.is_file() and read_input(path) == text(build)


def write(build: Build, path: Path) -> None:
    if not is_current(build, path):
        if path.exists() and not is_ours(build, path):
            raise BuildError(f"{path} is in the way, and devlibs did not write it; move it")
        write_atomically(path, text(build))
    if _record(build).header() != (written := digest(read_input(path)).encode()):
        _record(build).write(written, b"", build.plan.scratch)


def is_ours(build: Build, path: Path) -> bool:
    """Where the build folder has been deleted, only our own flags in every entry can tell."""
    found = read_input(path) if path.is_file() else b""
    if (written := _record(build).header()) is not None:
        return written == digest(found).encode()
    return 0 < found.count(b'"directory"') == found.count(b'"-D%s=' % _OUR_MACRO)


_OUR_MACRO = clang.WAVE_SIZE_MACRO.encode()


def _record(build: Build) -> WorkFile:
    return WorkFile.named(build.plan.build_dir, "compile-commands")
