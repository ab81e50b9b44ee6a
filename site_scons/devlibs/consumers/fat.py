"""Fat archives: several processors' libraries in one file, for clang-linker-wrapper.

It picks members by target ID and by the exact spelling of the triple. It knows nothing of wave
sizes, so each archive holds one size.
"""

import struct
import tempfile
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from devlibs.consumers import answers, layout
from devlibs.errors import InputError, SelectionError
from devlibs.files import MAX_BUILT_BYTES, read_input
from devlibs.llvm import archive, commands
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.store.folders import held
from devlibs.store.ledger import Ledger, Part
from devlibs.store.storage import File
from devlibs.targets import Variant
from devlibs.targets.llvm_versions import llvm_version
from devlibs.targets.variant import versioned_triple_in

_MEMBER = "devlibs.o"
# LLVM's offloading binary: a header, one entry, pairs of strings, and the image.
_HEADER = struct.Struct("<4sIQQQ")
_ENTRY = struct.Struct("<HHIQQQQ")
_MAGIC, _FORMAT, _BITCODE, _ANY_LANGUAGE, _ALIGNMENT = b"\x10\xff\x10\xad", 1, 2, 0, 8


class FatPart(NamedTuple):
    """One processor's libraries, and the triple by which its kernels name it."""

    chosen: Selection
    triple: str

    @property
    def variant(self) -> Variant:
        """What it is labelled as: the processor that was asked for, and the variants' pins."""
        pins = {pin for manifest in self.chosen.manifests for pin in manifest.variant.pins}
        return self.chosen.request._replace(pins=tuple(sorted(pins)))

    def __str__(self) -> str:
        is_plain = self.triple == self.variant.triple
        return self.variant.target_id if is_plain else f"{self.triple}--{self.variant.target_id}"


def choose(
    catalogue: Catalogue,
    targets: Sequence[str],
    wave: str | None,
    sets: Sequence[str],
    libraries: Sequence[str],
) -> list[FatPart]:
    """Each target in one wave size, so that a program can link both archives."""
    if targets:
        named = ((target, catalogue.request(target, wave, None)) for target in targets)
        requests = [
            (r, versioned_triple_in(target, r.processor) or r.triple) for target, r in named
        ]
    else:
        requests = [
            (request, request.triple)
            for found in catalogue.narrowed([], wave, sets)
            for request in answers.requests_served(found.variant)
            if not request.pins and not request.processor.is_family
            if wave or request.wave == request.processor.waves[0]
        ]
    if not requests:
        raise SelectionError(
            "every variant is pinned or is not in its processor's default wave size; "
            "say what to take with --target and --wave"
        )
    parts = (
        FatPart(catalogue.select(request, None, sets, libraries), triple)
        for request, triple in dict.fromkeys(requests)
    )
    distinct = {(part.variant, part.triple): part for part in parts}
    for (one, triple), (other, other_triple) in combinations(distinct, 2):
        is_alike = (one.cpu, triple) == (other.cpu, other_triple)
        if is_alike and all(dict(one.pins).get(name, on) == on for name, on in other.pins):
            raise SelectionError(
                f"clang-linker-wrapper would take both {one} and {other} for one kernel; "
                "name only one of them"
            )
    return sorted(distinct.values(), key=lambda part: (part.variant.order, part.triple))


def images(part: FatPart, is_narrowed: bool, version: int | None) -> bytes:
    """Its guard always loads, and stops a link that gets two parts."""
    chosen = part.chosen
    if layout.names_a_family(chosen):
        raise SelectionError(
            f"a family of format 1 cannot be made fat for {chosen.request.cpu}; build it again"
        )
    version = version if chosen.request.architecture.code_object_versions else None
    if version:
        layout.refuse_other_version(chosen, version)
    wanted = chosen.libraries if is_narrowed else layout.outside_opencl(chosen)
    having = {manifest.directory: manifest for manifest in chosen.manifests}
    takes_archives = all(
        llvm_version(m.llvm).offload_images_may_be_archives for m in having.values()
    )
    paths = layout.in_each_set(chosen, layout.GUARD_BITCODE)
    paths += (layout.for_archive_link if takes_archives else layout.for_bitcode_link)(
        wanted, version
    )
    return b"".join(_wrapped(having[p.parent].checked(p.name), part) for p in paths)


def archive_of(content: bytes, toolchain: Toolchain, host: str | None) -> bytes:
    """The host's linker is handed the archive too, so its member is an empty host object."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "images").write_bytes(content)
        command = [*toolchain.compiler().driver, *([f"--target={host}"] if host else [])]
        command += ["-Xclang=-fembed-offload-object=images", "-fno-ident", "-xc", "-c", "-"]
        commands.output_of([*command, "-o", _MEMBER], cwd=Path(scratch))
        member = (Path(scratch) / _MEMBER).read_bytes()
    return archive.write([archive.NewMember(_MEMBER, member, ())])


def write(archives: Mapping[str, bytes], out: Path) -> None:
    """Write all of them by name, or none if one would replace a file that is not ours."""
    out.mkdir(parents=True, exist_ok=True)
    with held(out):
        ledger = Ledger(out, ".")  # Each archive's list is the checksum beside it.
        parts = [Part(name, {name: File.of(data)}) for name, data in archives.items()]
        for name in archives:
            ledger.disown(name, {path for path, _ in ledger.listed(name)} - {name})
            if not ledger.listed(name) and (sha := ledger.digest(name)) and _is_fat(out / name):
                ledger.adopt(name, [(name, sha)])
        for part in [ledger.checked(part) for part in parts]:
            ledger.put(part)


def _is_fat(path: Path) -> bool:
    """An archive of ours may have no checksum: it was copied here, or devlibs 0.2.0 wrote it."""
    data = read_input(path, MAX_BUILT_BYTES)
    try:
        names = [each.name for each in archive.members(data)] if archive.is_archive(data) else []
    except InputError:
        return False
    return names == [_MEMBER] and _MAGIC in data


def _wrapped(content: bytes, part: FatPart) -> bytes:
    labels = ("triple", part.triple, "arch", part.variant.target_id)
    words = [f"{word}\0".encode() for word in labels]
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
