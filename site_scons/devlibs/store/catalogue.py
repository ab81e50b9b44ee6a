"""The variants on disk, and the choice among them."""

import contextlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from devlibs import selection
from devlibs.errors import DevlibsError, SelectionError, TargetError, some, suggestion
from devlibs.store import manifest
from devlibs.store.link_order import ChosenLibrary, LinkOrder
from devlibs.store.manifest import OPTIONS_BITCODE, Manifest
from devlibs.targets import (
    ARCHITECTURES,
    PROCESSORS,
    Architecture,
    Processor,
    UnknownProcessor,
    Variant,
    parse_wave,
)
from devlibs.targets.variant import target_id_of_folder

if TYPE_CHECKING:
    from devlibs.llvm.toolchain import Toolchain


class Selection(NamedTuple):
    """The variants that serve a request, one for each set, and their libraries."""

    manifest: Manifest  # of the first set
    request: Variant
    chosen: Sequence[ChosenLibrary] = ()  # Empty for all the libraries of that one variant.

    @property
    def libraries(self) -> list[ChosenLibrary]:
        """In link order."""
        own = (ChosenLibrary(self.manifest, library) for library in self.manifest.libraries)
        return list(self.chosen or own)

    @property
    def manifests(self) -> list[Manifest]:
        used = [self.manifest, *(each.manifest for each in self.chosen)]
        return list({each.directory: each for each in used}.values())

    @property
    def include_folders(self) -> list[Path]:
        return [each.include_folder for each in self.manifests if each.include_folder.is_dir()]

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
        return [each.archive for each in self.libraries]

    @property
    def bitcode(self) -> list[Path]:
        """In link order."""
        options = [
            m.directory / OPTIONS_BITCODE for m in self.manifests if OPTIONS_BITCODE in m.files
        ]
        return [each.bitcode for each in self.libraries] + options[:1]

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
            "sets": [
                {
                    "name": each.set,
                    "version": each.version,
                    "target_id": each.variant.target_id,
                    "llvm": each.llvm,
                    "directory": str(each.directory),
                    "include": str(each.include_folder),
                    "libraries": [c.library.name for c in self.libraries if c.manifest == each],
                }
                for each in self.manifests
            ],
        }


def variant_folders(root: Path, cpus: Collection[str | None] | None = None) -> list[Path]:
    """List the variant folders under a root, or just those of some processors."""
    folders = []
    starts = tuple(filter(None, cpus)) if cpus else ""
    for triple in ARCHITECTURES:
        for target in _names_in(f"{root}/{triple}"):
            if not target.startswith(starts):  # Spares most names the slower test.
                continue
            if cpus is None or target_id_of_folder(target).partition(":")[0] in cpus:
                waves = (f"{root}/{triple}/{target}/wave{wave}" for wave in (32, 64))
                folders += [Path(w) for w in waves if os.path.exists(f"{w}/{manifest.NAME}")]
    return folders


def readable_in(root: Path, most: int | None = None) -> list[Manifest]:
    """The variants under a root, less any that are too damaged to count."""
    found = []
    for folder in variant_folders(root)[:most]:
        with contextlib.suppress(DevlibsError):
            found.append(Manifest.read(folder))
    return sorted(found, key=lambda each: each.variant.order)


def _names_in(folder: str) -> list[str]:
    return sorted(os.listdir(folder)) if os.path.isdir(folder) else []


class Catalogue:
    def __init__(self, roots: Sequence[Path]) -> None:
        self.roots = roots
        self._read: dict[Path, tuple[object, Manifest]] = {}

    def manifests(
        self, cpus: Collection[str | None] | None = None, sets: Sequence[str] = ()
    ) -> list[Manifest]:
        """Every variant, or those of some processors or sets, a set at a time."""
        found = [self._manifest(f) for root in self.roots for f in variant_folders(root, cpus)]
        names = list(dict.fromkeys(each.set for each in found))
        for name in (name for name in sets if name not in names):
            raise SelectionError(
                f"there is no set {name}{suggestion(name, names) or f'; found {some(names)}'}"
            )
        found = [each for each in found if not sets or each.set in sets]
        return sorted(found, key=lambda m: (names.index(m.set), m.variant.order, -m.llvm))

    def narrowed(
        self, targets: Sequence[str], wave: int | str | None = None, sets: Sequence[str] = ()
    ) -> list[Manifest]:
        """Each set's variants of these target IDs, or else those that serve them; or all."""
        built = self.manifests(sets=sets)
        size = None if wave is None else parse_wave(wave)
        sized = [m for m in built if size in (None, m.variant.wave)]
        chosen = [] if targets else sized
        for target in targets:
            request = self.request(target, size, None)
            own = [
                m
                for m in sized
                if m.variant.cpu == request.cpu and set(request.pins) <= set(m.variant.pins)
            ]
            serving = [
                m
                for m in sized
                if not selection.objection(m.variant, request._replace(wave=m.variant.wave))
                and all(m.set != other.set for other in own)
            ]
            if not own and not serving:
                raise selection.no_match([m.variant for m in built], request)
            chosen += [found for found in own + serving if found not in chosen]
        if not chosen:
            raise SelectionError(
                f"no variant matches; {selection.what_is_built([m.variant for m in built])}"
            )
        return chosen

    def _manifest(self, folder: Path) -> Manifest:
        """Read a manifest again only when it has been replaced."""
        status = os.stat(f"{folder}/{manifest.NAME}")
        version = status.st_ino, status.st_ctime_ns, status.st_size
        if self._read.get(folder, (None,))[0] != version:
            self._read[folder] = version, Manifest.read(folder)
        return self._read[folder][1]

    def request(
        self,
        mcpu: str | None,
        wave: int | str | None,
        mattr: str | None,
        toolchain: "Toolchain | None" = None,
    ) -> Variant:
        """Normalise a request, which may name a processor that only the build describes."""

        def accepted(architecture: Architecture) -> Collection[str]:
            # LLVM is asked only about a feature that our tables lack.
            from devlibs.llvm.feature_names import feature_names
            from devlibs.llvm.toolchain import Toolchain

            return feature_names(architecture, toolchain or Toolchain())

        with contextlib.suppress(UnknownProcessor):
            return selection.normalise(mcpu, wave, mattr, PROCESSORS, accepted)
        built = [found.variant for found in self.manifests()]
        described: dict[str, Processor] = {variant.cpu: variant.processor for variant in built}
        try:
            return selection.normalise(mcpu, wave, mattr, described | PROCESSORS, accepted)
        except UnknownProcessor as error:
            raise TargetError(f"{error}\n  {selection.what_is_built(built)}") from None

    def select(
        self,
        request: Variant,
        llvm: int | None = None,
        sets: Sequence[str] = (),
        libraries: Sequence[str] = (),
    ) -> Selection:
        """Choose each set's variant among those that LLVM `llvm` can read, and their libraries.

        `sets` and `libraries` narrow the choice. What they need comes along from any set.
        """
        serving: dict[str, Manifest] = {}
        for root in self.roots:
            near = map(
                self._manifest, variant_folders(root, {request.cpu, request.processor.family})
            )
            readable = {m.variant: m for m in near if llvm is None or m.llvm <= llvm}
            if best := selection.best(readable, request):
                serving.setdefault(readable[best].set, readable[best])

        def of_set(name: str) -> Manifest:
            if name not in serving:
                raise self._unserved(request, llvm, [name])
            return serving[name]

        offered = [of_set(name) for name in dict.fromkeys(sets)] or list(serving.values())
        if not offered:
            raise self._unserved(request, llvm, [])
        chosen = LinkOrder(offered, of_set).of(libraries)
        first = next(m for m in offered if any(each.manifest is m for each in chosen))
        return Selection(first, request, chosen)

    def _unserved(self, request: Variant, llvm: int | None, sets: list[str]) -> SelectionError:
        built = self.manifests(sets=sets)
        if serving := [m for m in built if not selection.objection(m.variant, request)]:
            cause = (
                f"{serving[-1].variant} was built with LLVM {serving[-1].llvm}, whose bitcode LLVM "
                f"{llvm} cannot read; build it with `--llvm` and the prefix of an LLVM {llvm}"
            )
        else:
            cause = str(selection.no_match([m.variant for m in built], request))
        return SelectionError("".join(f"in the set {name}, " for name in sets) + cause)
