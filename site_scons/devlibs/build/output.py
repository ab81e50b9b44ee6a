"""The last stage: writing the variants, and the files that they share, into the output folder."""

import os
from pathlib import Path
from typing import NamedTuple

from devlibs import folders, manifest
from devlibs.build.library import LibraryStage
from devlibs.build.plan import Plan
from devlibs.build.records import INDEX, Index, Receipt, is_inside
from devlibs.build.variant_files import Printing, VariantFiles
from devlibs.consumers import generated
from devlibs.errors import BuildError, DevlibsError, counted, some
from devlibs.files import digest, read_input, remove_with_empty_parents, write_atomically
from devlibs.llvm import workers
from devlibs.manifest import Manifest
from devlibs.targets import Variant


class Written(NamedTuple):
    manifest: Manifest
    is_new: bool


class Output:
    def __init__(self, plan: Plan, libraries: list[LibraryStage]) -> None:
        self.plan, self.libraries = plan, libraries
        self.path = plan.out / INDEX
        self.shared = _shared_files(plan)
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
        plan = self.plan
        files = VariantFiles(plan, {stage.library.name: stage.result() for stage in self.libraries})
        index = self._recorded()
        # Listed before they exist, so that a later build knows them for ours however this one ends.
        index.variants.update(
            {v.folder: "" for v in plan.variants if v.folder not in index.variants}
        )
        index.write(plan.out)
        plan.progress.expect(len(plan.variants), "writing")
        outcomes = workers.each(lambda variant: self._attempt(variant, files), plan.variants)
        present = self._settle_variants(index)
        self._write_shared(index, generated.root_files(present))
        index.write(plan.out)
        kept = {
            INDEX,
            *index.files,
            *(f"{m.variant.folder}/{name}" for m in present for name in (*m.files, manifest.NAME)),
        }
        self._receipt.entries = {n: e for n, e in self._receipt.entries.items() if n in kept}
        self._receipt.note(INDEX, "", "")
        self._receipt.write()
        failures = {
            v: o for v, o in zip(plan.variants, outcomes, strict=True) if isinstance(o, str)
        }
        if failures:
            raise _failure(failures, len(plan.variants))
        return _summary([outcome for outcome in outcomes if isinstance(outcome, Written)], plan)

    def _recorded(self) -> Index:
        """The index, and whatever the receipt remembers in case the index was deleted."""
        index = Index.read(self.plan.out)
        for name, entry in self._receipt.entries.items():
            folder, _, last = name.rpartition("/")
            if entry.key == "shared" and is_inside(self.plan.out, name):
                index.files.setdefault(name, entry.digest)
            elif last == manifest.NAME and is_inside(self.plan.out, name):
                index.variants.setdefault(folder, entry.digest)
        return index

    def _attempt(self, variant: Variant, files: VariantFiles) -> Written | str:
        try:
            folders.recover(self.plan.out / variant.folder)
            return self._write_variant(variant, files, files.printings(variant))
        except BuildError as error:
            return str(error)
        finally:
            self.plan.progress.advance()

    def _write_variant(
        self, variant: Variant, files: VariantFiles, printings: list[Printing]
    ) -> Written:
        folder, receipt = self.plan.out / variant.folder, self._receipt
        described = files.manifest(variant, folder, printings)
        keys = {p.name: digest(repr((self.plan.identity, variant, p.key))) for p in printings}
        whole_key = digest(repr((keys, described[1:])))
        manifest_name = f"{variant.folder}/{manifest.NAME}"
        if receipt.holds(manifest_name, whole_key) and all(
            map(receipt.holds, receipt.under(variant.folder))
        ):
            return Written(described, False)
        old_contents = described.encoded_contents() if receipt.holds(manifest_name) else {}
        contents: dict[str, bytes] = {}
        file_keys: dict[str, str] = {}
        with folders.replacing(folder) as new:

            def write(name: str, data: bytes) -> None:
                (new / name).write_bytes(data)
                described.files[name] = digest(data)

            for library, printing in zip(described.libraries, printings, strict=True):
                names, key = (library.archive, library.bitcode), keys[library.name]
                file_keys |= dict.fromkeys(names, key)
                unchanged = (receipt.holds(f"{variant.folder}/{name}", key) for name in names)
                if library.name in old_contents and all(unchanged) and _link(names, folder, new):
                    contents[library.name] = old_contents[library.name]
                    described.files.update(
                        {n: receipt.entries[f"{variant.folder}/{n}"].digest for n in names}
                    )
                else:
                    *data, contents[library.name] = printing.stamped(variant)
                    for name, content in zip(names, data, strict=True):
                        write(name, content)
            for name, content in files.others(described, printings).items():
                write(name, content)
            (new / manifest.NAME).write_bytes(text := described.encode(contents))
        for name, sha in described.files.items():
            receipt.note(f"{variant.folder}/{name}", file_keys.get(name, ""), sha)
        receipt.note(manifest_name, whole_key, digest(text))
        return Written(described, True)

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

    def _write_shared(self, index: Index, generated_files: dict[str, bytes]) -> None:
        out = self.plan.out
        wanted = {name: read_input(path) for name, path in self.shared.items()} | generated_files
        for name in index.files.keys() - wanted.keys():
            remove_with_empty_parents(out / name, out)
            del index.files[name]
        current = {n: (out / n).read_bytes() for n in wanted if os.path.lexists(out / n)}
        for name in current.keys() - index.files.keys():
            if current[name] != wanted.pop(name):
                raise BuildError(
                    f"{out / name} is in the way, and devlibs did not write it; move it"
                )
        index.files.update({name: digest(data) for name, data in wanted.items()})
        index.write(out)
        for name, data in wanted.items():
            if current.get(name) != data:
                write_atomically(out / name, data)
            self._receipt.note(name, "shared", index.files[name])


def _link(names: tuple[str, str], old: Path, new: Path) -> bool:
    try:
        for name in names:
            os.link(old / name, new / name)
    except OSError:  # Not every file system has hard links.
        (new / names[0]).unlink(missing_ok=True)
        return False
    return True


def _shared_files(plan: Plan) -> dict[str, Path]:
    """The public headers and the licences, by their path in the output."""
    files: dict[str, Path] = {}
    for library in plan.project.libraries:
        for folder in (library.folder / name for name in library.headers):
            for path in sorted(filter(Path.is_file, folder.glob("**/[!.]*"))):
                first = files.setdefault(f"include/{path.relative_to(folder)}", path)
                if first != path and first.read_bytes() != path.read_bytes():
                    raise BuildError(f"{first} and {path} would be installed as one header")
        for name in library.licenses:
            files[f"licenses/{library.name}/{os.path.basename(name)}"] = library.folder / name
    return files


def _failure(failures: dict[Variant, str], total: int) -> BuildError:
    by_cause: dict[str, list[Variant]] = {}
    for variant, cause in failures.items():
        by_cause.setdefault(cause, []).append(variant)
    lines = [f"for {some(variants)}: {cause}" for cause, variants in list(by_cause.items())[:5]]
    built = total - len(failures)
    tally = f"{len(failures)} of {total} variants failed; the other {built} are built"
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
