"""Fat archives: several processors' libraries in one file, for clang-linker-wrapper.

It picks members by target ID and knows nothing of wave sizes, so each archive holds one size.
"""

import struct
import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from devlibs.consumers import answers, layout, retarget
from devlibs.errors import SelectionError
from devlibs.llvm import archive, commands
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.store.manifest import Library, Manifest, refuse_unknown_libraries
from devlibs.targets import AMDGCN, Variant

# LLVM's offloading binary: a header, one entry, pairs of strings, and the image.
_HEADER = struct.Struct("<4sIQQQ")
_ENTRY = struct.Struct("<HHIQQQQ")
_MAGIC, _FORMAT, _BITCODE, _ANY_LANGUAGE, _ALIGNMENT = b"\x10\xff\x10\xad", 1, 2, 0, 8


def choose(catalogue: Catalogue, targets: Sequence[str], wave: str | None) -> list[Selection]:
    """Each target in one wave size, so that a program can link both archives."""
    if targets:
        requests = [catalogue.request(target, wave, None) for target in targets]
    else:
        requests = [
            request
            for found in catalogue.narrowed([], wave)
            for request in answers.requests_served(found.variant)
            if not request.pins and not request.processor.is_family
            if wave or request.wave == request.processor.waves[0]
        ]
    if not requests:
        raise SelectionError(
            "every variant is pinned or is not in its processor's default wave size; "
            "say what to take with --target and --wave"
        )
    chosen = {retarget.variant_for(each): each for each in map(catalogue.select, requests)}
    for one, other in combinations(chosen, 2):
        if one.cpu == other.cpu and all(dict(one.pins).get(n, on) == on for n, on in other.pins):
            raise SelectionError(
                f"clang-linker-wrapper would take both {one} and {other} for one kernel; "
                "name only one of them"
            )
    return [chosen[variant] for variant in sorted(chosen, key=lambda variant: variant.order)]


def images(chosen: Selection, libraries: Sequence[str], version: int | None) -> bytes:
    """One processor's part. Its guard always loads, and stops a link that gets two parts."""
    manifest, variant = chosen.manifest, retarget.variant_for(chosen)
    version = version if variant.triple == AMDGCN else None
    if version:
        layout.refuse_other_version(manifest, variant, version)
    wanted = _with_needs(manifest, libraries)
    if manifest.llvm < 20:  # That wrapper reads the symbols itself, and only from bitcode.
        names = [each.bitcode for each in wanted] + layout.options_files(manifest, version)
    else:
        names = layout.for_archive_link(manifest, wanted, version)
    parts = (retarget.read(chosen, name) for name in (layout.GUARD_BITCODE, *names))
    return b"".join(_wrapped(part, variant) for part in parts)


def archive_of(content: bytes, toolchain: Toolchain, host: str | None) -> bytes:
    """The host's linker is handed the archive too, so its member is an empty host object."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "images").write_bytes(content)
        command = [*toolchain.compiler().driver, *([f"--target={host}"] if host else [])]
        command += ["-Xclang=-fembed-offload-object=images", "-fno-ident", "-xc", "-c", "-"]
        commands.output_of([*command, "-o", "devlibs.o"], cwd=Path(scratch))
        member = (Path(scratch) / "devlibs.o").read_bytes()
    return archive.write([archive.NewMember("devlibs.o", member, ())])


def _with_needs(manifest: Manifest, names: Sequence[str]) -> list[Library]:
    wanted = set(names) or {library.name for library in layout.outside_opencl(manifest)}
    refuse_unknown_libraries(wanted, [manifest])
    for library in manifest.libraries:  # In link order, so each comes before what it needs.
        wanted.update(library.needs if library.name in wanted else ())
    return [library for library in manifest.libraries if library.name in wanted]


def _wrapped(content: bytes, variant: Variant) -> bytes:
    words = [f"{word}\0".encode() for word in ("triple", variant.triple, "arch", variant.target_id)]
    table_at = _HEADER.size + _ENTRY.size
    words_at = table_at + 8 * len(words)
    offsets = (words_at + sum(map(len, words[:count])) for count in range(len(words)))
    strings = _aligned(struct.pack(f"<{len(words)}Q", *offsets) + b"".join(words))
    image_at, image = table_at + len(strings), _aligned(content)
    header = _HEADER.pack(_MAGIC, _FORMAT, image_at + len(image), _HEADER.size, _ENTRY.size)
    entry = _ENTRY.pack(
        _BITCODE, _ANY_LANGUAGE, 0, table_at, len(words) // 2, image_at, len(content)
    )
    return header + entry + strings + image


def _aligned(data: bytes) -> bytes:
    return data + bytes(-len(data) % _ALIGNMENT)
