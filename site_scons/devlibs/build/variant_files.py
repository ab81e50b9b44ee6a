"""The bytes of each file in a variant's folder."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import combinations

from devlibs.build.library import Edition, LibraryResult, code_key
from devlibs.build.plan import Plan
from devlibs.consumers import generated
from devlibs.errors import BuildError
from devlibs.llvm import archive, constants, workers
from devlibs.llvm.archive import NewMember
from devlibs.llvm.stamp import Stamp, Template
from devlibs.store import manifest as manifests
from devlibs.store.manifest import OPTIONS_BITCODE, Manifest
from devlibs.targets import Variant
from devlibs.targets.controls import safe_options


class Printing:
    """An edition of a library, ready to be stamped for each variant that has it."""

    def __init__(self, name: str, key: str, result: LibraryResult) -> None:
        self.name, self.key = name, key
        self.edition: Edition = result.editions[key]
        self._result = result
        self._lock = threading.Lock()

    @cached_property
    def _templates(self) -> tuple[Template, list[archive.Member], Template]:
        bitcode, defaults = self._result.merged[code_key(self.edition)]
        members = [m for part in self.edition.parts for m in self._result.parts[part].members]
        data = archive.write([_named(*pair) for pair in enumerate([*members, *defaults])])
        placed = archive.members(data)
        return Template(data, [member.start for member in placed]), placed, Template(bitcode)

    @cached_property
    def _described(self) -> bytes:
        import msgspec.json

        names = ("exports", "left_out", "overrides")
        return msgspec.json.encode({name: getattr(self.edition, name) for name in names})

    def stamped(self, variant: Variant) -> tuple[bytes, bytes, bytes]:
        """Return the archive, the single file, and the JSON of the manifest's `Contents`."""
        import msgspec.json

        with self._lock:
            archive_template, members, bitcode_template = self._templates
        stamp = Stamp.of(variant)
        view = memoryview(data := archive_template.stamped(stamp))
        digests = {m.name: manifests.member_digest(view[m.start : m.end]) for m in members}
        contents = b'%s,"members":%s}' % (self._described[:-1], msgspec.json.encode(digests))
        return data, bitcode_template.stamped(stamp), contents


def _named(number: int, member: NewMember) -> NewMember:
    stem = re.sub(r"\W", "_", member.name[:40], flags=re.ASCII)
    return member._replace(name=f"{stem}.{number}.bc")


class VariantFiles:
    def __init__(self, plan: Plan, results: dict[str, LibraryResult]) -> None:
        self._plan, self._results, self.identity = plan, results, plan.identity
        self._printings = {
            (name, key): Printing(name, key, result)
            for name, result in results.items()
            for key in result.editions
        }
        self._options_template: Callable[[str], Template] = cache(self._options)
        self._refuse_clash = cache(_refuse_clash)

    def printings(self, variant: Variant) -> list[Printing]:
        """Each library's, in link order. Raises the reason if the variant could not be built."""
        name = str(variant)
        for result in reversed(self._results.values()):  # A cause comes before what needs it.
            if name in result.errors:
                raise BuildError(result.errors[name])
        found = [self._printings[lib, r.variants[name]] for lib, r in self._results.items()]
        for one, other in combinations(found, 2):
            self._refuse_clash(one, other)
        return found

    def manifest(self, variant: Variant, printings: Sequence[Printing]) -> Manifest:
        """The manifest, with its files still to be filled in."""
        project = self._plan.project
        libraries = [
            manifests.Library(
                p.name, list(own.needs), len(p.edition.exports), len(p.edition.left_out)
            )
            for own, p in zip(project.libraries, printings, strict=True)
        ]
        pinned = {name: int(value) for name, value in project.options.given().items()}
        folder = self._plan.out / variant.folder
        return Manifest(folder, variant, self._plan.toolchain.major, libraries, pinned, {})

    def others(self, manifest: Manifest, printings: Sequence[Printing]) -> dict[str, bytes]:
        """Every file but the libraries and the manifest."""
        files = {}
        if any(printing.edition.options for printing in printings):
            template = self._options_template(manifest.variant.triple)
            files[OPTIONS_BITCODE] = template.stamped(Stamp.of(manifest.variant))
        named = manifest._replace(files=dict.fromkeys(files, ""))
        return files | generated.variant_files(named, self._plan.toolchain)

    def _options(self, triple: str) -> Template:
        toolchain = self._plan.toolchain
        values = self._plan.project.options.over(safe_options(toolchain.major)).controls()
        return Template(workers.run(constants.bitcode, triple, values, toolchain))


def _refuse_clash(one: Printing, other: Printing) -> None:
    sources = {name: path for path, names in other.edition.strong.items() for name in names}
    for path, names in one.edition.strong.items():
        for name in filter(sources.__contains__, names):
            raise BuildError(
                f"{one.name}: {path} and {other.name}: {sources[name]} both define {name}"
            )
