"""The variants on disk, and the choice among them."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs import selection
from devlibs.errors import SelectionError, TargetError
from devlibs.store import manifest
from devlibs.store.manifest import Manifest
from devlibs.store.search import TRIPLES
from devlibs.targets import PROCESSORS, Processor, Variant, parse_wave
from devlibs.targets.variant import target_id_of_folder


class Selection(NamedTuple):
    """The variant that serves a request."""

    manifest: Manifest
    request: Variant

    @property
    def cpu(self) -> str:
        return self.manifest.variant.cpu

    @property
    def wave(self) -> int:
        return self.manifest.variant.wave

    @property
    def directory(self) -> Path:
        return self.manifest.directory

    @property
    def archives(self) -> list[Path]:
        """In link order."""
        return self.manifest.archives

    @property
    def bitcode(self) -> list[Path]:
        """In link order."""
        return self.manifest.bitcode

    @property
    def fallback(self) -> str | None:
        """Why the match is not exact, or None."""
        return selection.fallback(self.manifest.variant, self.request)

    def as_json(self) -> dict[str, object]:
        return {
            "cpu": self.cpu,
            "wave": self.wave,
            "target_id": self.manifest.variant.target_id,
            "triple": self.manifest.variant.triple,
            "llvm": self.manifest.llvm,
            "directory": str(self.directory),
            "archives": [str(path) for path in self.archives],
            "bitcode": [str(path) for path in self.bitcode],
            "fallback": self.fallback,
        }


def variant_folders(root: Path, cpus: Collection[str | None] | None = None) -> list[Path]:
    """List the variant folders under a root, or just those of some processors."""
    folders = []
    starts = tuple(filter(None, cpus)) if cpus else ""
    for triple in TRIPLES:
        for target in _names_in(f"{root}/{triple}"):
            if not target.startswith(starts):  # Spares most names the slower test.
                continue
            if cpus is None or target_id_of_folder(target).partition(":")[0] in cpus:
                waves = (f"{root}/{triple}/{target}/wave{wave}" for wave in (32, 64))
                folders += [Path(w) for w in waves if os.path.exists(f"{w}/{manifest.NAME}")]
    return folders


def _names_in(folder: str) -> list[str]:
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


class Catalogue:
    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = roots
        self._read: dict[Path, tuple[object, Manifest]] = {}

    def manifests(self, cpus: Collection[str | None] | None = None) -> list[Manifest]:
        folders = (folder for root in self.roots for folder in variant_folders(root, cpus))
        return sorted(map(self._manifest, folders), key=lambda m: (m.variant.order, -m.llvm))

    def narrowed(self, targets: Sequence[str], wave: int | str | None = None) -> list[Manifest]:
        """The variants of these target IDs, or else those that serve them; all if none is named."""
        built = self.manifests()
        size = None if wave is None else parse_wave(wave)
        chosen = [] if targets else [m for m in built if size in (None, m.variant.wave)]
        for target in targets:
            request = self.request(target, size, None)
            sized = [m for m in built if size in (None, m.variant.wave)]
            own = [
                m
                for m in sized
                if m.variant.cpu == request.cpu and set(request.pins) <= set(m.variant.pins)
            ]
            serving = [
                m
                for m in sized
                if not selection.objection(m.variant, request._replace(wave=m.variant.wave))
            ]
            if not own and not serving:
                raise selection.no_match([m.variant for m in built], request)
            chosen += [found for found in own or serving if found not in chosen]
        if not chosen:
            raise SelectionError(
                f"no variant matches; {selection.what_is_built([m.variant for m in built])}"
            )
        return chosen

    def _manifest(self, folder: Path) -> Manifest:
        """Read a manifest again only when it has been replaced."""
        status = os.stat(f"{folder}/{manifest.NAME}")
        version = status.st_ino, status.st_mtime_ns, status.st_size
        if self._read.get(folder, (None,))[0] != version:
            self._read[folder] = version, Manifest.read(folder)
        return self._read[folder][1]

    def request(self, mcpu: str | None, wave: int | str | None, mattr: str | None) -> Variant:
        """Normalise a request, which may name a processor that only the build describes."""
        try:
            return selection.normalise(mcpu, wave, mattr)
        except TargetError as error:
            if not str(error).startswith("unknown processor"):
                raise
        built = [found.variant for found in self.manifests()]
        described: dict[str, Processor] = {variant.cpu: variant.processor for variant in built}
        try:
            return selection.normalise(mcpu, wave, mattr, described | PROCESSORS)
        except TargetError as error:
            raise TargetError(f"{error}\n  {selection.what_is_built(built)}") from None

    def select(self, request: Variant, llvm: int | None = None) -> Selection:
        """Choose among the variants that LLVM `llvm` can read. The newest bitcode wins a draw."""
        near = self.manifests({request.cpu, request.processor.family})
        readable = [found for found in near if llvm is None or found.llvm <= llvm]
        if chosen := selection.best([found.variant for found in readable], request):
            return Selection(next(found for found in readable if found.variant == chosen), request)
        if serving := [found for found in near if not selection.objection(found.variant, request)]:
            raise SelectionError(
                f"{serving[-1].variant} was built with LLVM {serving[-1].llvm}, whose bitcode LLVM "
                f"{llvm} cannot read; build it with `--llvm` and the prefix of an LLVM {llvm}"
            )
        raise selection.no_match([found.variant for found in self.manifests()], request)
