"""Fat archives: several processors' libraries in one file, for clang-linker-wrapper.

It picks members by target ID and by the exact spelling of the triple. It knows nothing of wave
sizes, so each archive holds one size.
"""

import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from devlibs.consumers import answers, layout
from devlibs.errors import InputError, SelectionError
from devlibs.files import MAX_BUILT_BYTES, read_input
from devlibs.llvm import archive, commands, offload
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.targets import Variant
from devlibs.targets.llvm_versions import llvm_version
from devlibs.targets.variant import versioned_triple_in

_MEMBER = "devlibs.o"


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
    files = (having[path.parent].checked(path.name) for path in paths)
    return b"".join(offload.package(data, part.triple, part.variant.target_id) for data in files)


def archive_of(content: bytes, toolchain: Toolchain, host: str | None) -> bytes:
    """The host's linker is handed the archive too, so its member is an empty host object."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "images").write_bytes(content)
        command = [*toolchain.compiler().driver, *([f"--target={host}"] if host else [])]
        command += ["-Xclang=-fembed-offload-object=images", "-fno-ident", "-xc", "-c", "-"]
        commands.output_of([*command, "-o", _MEMBER], cwd=Path(scratch))
        member = (Path(scratch) / _MEMBER).read_bytes()
    return archive.write([archive.NewMember(_MEMBER, member, ())])


def is_fat(path: Path) -> bool:
    """An archive of ours may have no checksum: it was copied here, or an older devlibs wrote it."""
    data = read_input(path, MAX_BUILT_BYTES)
    try:
        names = [each.name for each in archive.members(data)] if archive.is_archive(data) else []
    except InputError:
        return False
    return names == [_MEMBER] and offload.PACKAGE in data
