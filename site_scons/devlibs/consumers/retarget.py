"""A family's variant under the name of one member, since LLVM inlines only within a processor."""

from collections.abc import Iterator

from devlibs.consumers import copies, guard_header, layout
from devlibs.llvm import archive
from devlibs.llvm.stamp import Stamp, Template
from devlibs.store.archives import read_checked
from devlibs.store.catalogue import Selection
from devlibs.store.manifest import Manifest
from devlibs.targets import Variant


def variant_for(chosen: Selection) -> Variant:
    """The pins stay the variant's: code without one inlines into code that has it."""
    return chosen.manifest.variant._replace(processor=chosen.request.processor)


def read(chosen: Selection, name: str) -> bytes:
    """Read a bitcode file or an archive, retargeted if a family serves the request."""
    old, new = chosen.manifest.variant, variant_for(chosen)
    data = read_checked(chosen.manifest, name)
    if old == new:
        return data
    starts = [m.start for m in archive.members(data)] if archive.is_archive(data) else [0]
    return Template(data, starts, Stamp.of(old)).stamped(Stamp.of(new))


def on_disk(chosen: Selection) -> Manifest:
    """The variant itself, or its copy for the processor that was asked for."""
    variant = variant_for(chosen)
    if variant == chosen.manifest.variant:
        return chosen.manifest
    folder = copies.kept(chosen.manifest, layout.slug(variant), lambda: _files(chosen, variant))
    return chosen.manifest._replace(directory=folder, variant=variant)


def _files(chosen: Selection, variant: Variant) -> Iterator[tuple[str, bytes]]:
    yield layout.GUARD_HEADER, guard_header.text(variant)
    for name in chosen.manifest.files:
        is_for_another = layout.is_isa_file(name) and name != layout.isa_file(variant.cpu)
        if name.endswith((".a", ".bc")) and not is_for_another:
            yield name, read(chosen, name)
