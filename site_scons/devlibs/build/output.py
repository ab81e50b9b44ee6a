"""The last stage: writing the variants, and the files that they share, into the output folder."""

from pathlib import Path
from typing import NamedTuple

from devlibs.build import shared_files
from devlibs.build.library import LibraryStage
from devlibs.build.plan import Plan
from devlibs.build.records import INDEX, SHARED, Index, Receipt, is_inside
from devlibs.build.variant_files import VariantFiles
from devlibs.build.variant_folder import VariantFolder
from devlibs.consumers import generated
from devlibs.errors import BuildError, DevlibsError, counted, some
from devlibs.files import digest, read_input
from devlibs.llvm import workers
from devlibs.store import folders, manifest
from devlibs.store.manifest import Manifest
from devlibs.targets import Variant

_MOST_CAUSES = 5


class Written(NamedTuple):
    manifest: Manifest
    is_new: bool


class Output:
    def __init__(self, plan: Plan, libraries: list[LibraryStage]) -> None:
        self.plan, self.libraries = plan, libraries
        self.path = plan.out / INDEX
        self.shared = shared_files.sources_of(plan.project)
        self._receipt = Receipt(plan.build_dir / "receipt.json", plan.out)

    def signature(self) -> object:
        needs = {library.name: list(library.needs) for library in self.plan.project.libraries}
        return (
            self.plan.identity,
            self.plan.is_subset,
            needs,
            self.plan.project.options,
            list(self.shared),
        )

    def is_intact(self) -> bool:
        """Whether everything that was asked for is as the last build left it."""
        wanted = [variant.folder for variant in self.plan.variants]
        names = {INDEX, *self._receipt.entries, *(f"{f}/{manifest.NAME}" for f in wanted)}
        unsettled = (folders.is_unsettled(self.plan.out / folder) for folder in wanted)
        return all(map(self._receipt.holds, names)) and not any(unsettled)

    def removable(self) -> list[Path]:
        """What cleaning removes: our files, and the folders that hold nothing else."""
        out, index = self.plan.out, self._recorded()
        asked = {variant.folder for variant in self.plan.variants}
        variants = [
            folder for folder in index.variants if folder in asked or not self.plan.is_subset
        ]
        files = [path for folder in variants for path in folders.own_files(out / folder)]
        files += [] if self.plan.is_subset else [out / name for name in index.files]
        going = set(files)
        above = {folder for path in files for folder in path.parents if out in folder.parents}
        for folder in sorted(filter(Path.is_dir, above), reverse=True):  # The deepest first.
            if going.issuperset(folder.iterdir()):
                going.add(folder)
        return sorted(path for path in going if path.parent not in going)

    def make(self) -> str:
        """Write what has changed, and return a summary. Variants that failed are raised last."""
        plan, receipt = self.plan, self._receipt
        files = VariantFiles(plan, {stage.library.name: stage.result() for stage in self.libraries})
        index = self._recorded()
        # Listed before they exist, so that a later build knows them for ours however this one ends.
        for variant in plan.variants:
            index.variants.setdefault(variant.folder, "")
        index.write(plan.out)
        plan.progress.expect(len(plan.variants), "writing")
        outcomes = workers.each(lambda variant: self._attempt(variant, files), plan.variants)
        present = self._settle_variants(index)
        copied = {name: read_input(path) for name, path in self.shared.items()}
        shared_files.write(copied | generated.root_files(present), plan.out, index, receipt)
        receipt.note(INDEX, "", "")
        own = (f"{m.variant.folder}/{name}" for m in present for name in (*m.files, manifest.NAME))
        receipt.write({INDEX, *index.files, *own})
        written = [outcome for outcome in outcomes if isinstance(outcome, Written)]
        if len(written) < len(outcomes):
            raise _failure(dict(zip(plan.variants, outcomes, strict=True)))
        return _summary(written, plan)

    def _recorded(self) -> Index:
        """The index, and whatever the receipt remembers in case the index was deleted."""
        index = Index.read(self.plan.out)
        for name, entry in self._receipt.entries.items():
            folder, _, last = name.rpartition("/")
            if entry.key == SHARED and is_inside(self.plan.out, name):
                index.files.setdefault(name, entry.digest)
            elif last == manifest.NAME and is_inside(self.plan.out, name):
                index.variants.setdefault(folder, entry.digest)
        return index

    def _attempt(self, variant: Variant, files: VariantFiles) -> Written | str:
        try:
            folders.recover(self.plan.out / variant.folder)
            folder = VariantFolder(variant, files, self._receipt)
            return Written(folder.manifest, folder.update())
        except BuildError as error:
            return str(error)
        finally:
            self.plan.progress.advance()

    def _settle_variants(self, index: Index) -> list[Manifest]:
        """Remove the variants that have left the matrix, and return those that are there."""
        out, wanted = self.plan.out, {variant.folder for variant in self.plan.variants}
        present = []
        for folder in list(index.variants):
            name = f"{folder}/{manifest.NAME}"
            if folder not in wanted and not self.plan.is_subset:
                folders.remove(out / folder, out)
            try:
                present.append(Manifest.read(out / folder))
            except DevlibsError:
                del index.variants[folder]
                continue
            known = self._receipt.entries[name].digest if self._receipt.holds(name) else None
            index.variants[folder] = known or digest((out / name).read_bytes())
        return sorted(present, key=lambda found: found.variant.order)


def _failure(outcomes: dict[Variant, Written | str]) -> BuildError:
    by_cause: dict[str, list[Variant]] = {}
    for variant, outcome in outcomes.items():
        if isinstance(outcome, str):
            by_cause.setdefault(outcome, []).append(variant)
    lines = [f"for {some(variants)}: {cause}" for cause, variants in by_cause.items()][
        :_MOST_CAUSES
    ]
    failed = sum(map(len, by_cause.values()))
    built = len(outcomes) - failed
    tally = f"{failed} of {len(outcomes)} variants failed; the other {built} are built"
    return BuildError("\n".join([*lines, tally] if built else lines))


def _summary(written: list[Written], plan: Plan) -> str:
    libraries = [each.manifest.libraries for each in written]
    exports = counted(max(sum(own.export_count for own in each) for each in libraries), "export")
    omissions = [sum(own.left_out_count for own in each) for each in libraries]
    what = f"{counted(len(written), 'variant')} of {some(own.name for own in libraries[0])}"
    fresh = sum(each.is_new for each in written)
    summary = f"{what} in {plan.out} ({fresh} written), with up to {exports} each"
    if not any(omissions):
        return summary
    return (
        f"{summary}\n{counted(sum(map(bool, omissions)), 'variant')} cannot run some functions, "
        f"and left out up to {max(omissions):,}; see `devlibs report`"
    )
