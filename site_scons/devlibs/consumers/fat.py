"""Fat archives: several processors' libraries in one file, for clang-linker-wrapper.

It picks members by target ID and knows nothing of wave sizes, so each archive holds one size.
"""

import struct
import tempfile
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from devlibs.consumers import answers, layout
from devlibs.errors import SelectionError
from devlibs.llvm import archive, commands
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.targets import Variant
from devlibs.targets.llvm_versions import llvm_version

# LLVM's offloading binary: a header, one entry, pairs of strings, and the image.
_HEADER = struct.Struct("<4sIQQQ")
_ENTRY = struct.Struct("<HHIQQQQ")
_MAGIC, _FORMAT, _BITCODE, _ANY_LANGUAGE, _ALIGNMENT = b"\x10\xff\x10\xad", 1, 2, 0, 8


def variant_for(chosen: Selection) -> Variant:
    """What a member is labelled as: the processor that was asked for, and the variants' pins."""
    pins = {pin for manifest in chosen.manifests for pin in manifest.variant.pins}
    return chosen.request._replace(pins=tuple(sorted(pins)))


def choose(
    catalogue: Catalogue,
    targets: Sequence[str],
    wave: str | None,
    sets: Sequence[str],
    libraries: Sequence[str],
) -> list[Selection]:
    """Each target in one wave size, so that a program can link both archives."""
    if targets:
        requests = [catalogue.request(target, wave, None) for target in targets]
    else:
        requests = [
            request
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
    selections = (catalogue.select(each, None, sets, libraries) for each in dict.fromkeys(requests))
    chosen = {variant_for(each): each for each in selections}
    for one, other in combinations(chosen, 2):
        if one.cpu == other.cpu and all(dict(one.pins).get(n, on) == on for n, on in other.pins):
            raise SelectionError(
                f"clang-linker-wrapper would take both {one} and {other} for one kernel; "
                "name only one of them"
            )
    return [chosen[variant] for variant in sorted(chosen, key=lambda variant: variant.order)]


def images(chosen: Selection, is_narrowed: bool, version: int | None) -> bytes:
    """One processor's part. Its guard always loads, and stops a link that gets two parts."""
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
    return b"".join(_wrapped(having[p.parent].checked(p.name), variant_for(chosen)) for p in paths)


def archive_of(content: bytes, toolchain: Toolchain, host: str | None) -> bytes:
    """The host's linker is handed the archive too, so its member is an empty host object."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "images").write_bytes(content)
        command = [*toolchain.compiler().driver, *([f"--target={host}"] if host else [])]
        command += ["-Xclang=-fembed-offload-object=images", "-fno-ident", "-xc", "-c", "-"]
        commands.output_of([*command, "-o", "devlibs.o"], cwd=Path(scratch))
        member = (Path(scratch) / "devlibs.o").read_bytes()
    return archive.write([archive.NewMember("devlibs.o", member, ())])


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
