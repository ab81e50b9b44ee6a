"""The last stage: writing the variants, and the files that they share, into the output folder."""

import os
from contextlib import AbstractContextManager
from functools import cache, cached_property
from pathlib import Path

from devlibs.build.built_libraries import BuiltLibraries
from devlibs.build.link_stage import LinkStage
from devlibs.build.plan import Plan
from devlibs.build.public_files import own_headers, public_files
from devlibs.build.variant_files import Digests, VariantFiles
from devlibs.consumers import control_files, generated
from devlibs.errors import BuildError, InputError, counted, some
from devlibs.files import read_input
from devlibs.store.catalogue import readable_in
from devlibs.store.index import HEADERS, INDEX, LICENSES, SETTINGS, Index, shared_part, variant_part
from devlibs.store.ledger import Part
from devlibs.store.manifest import LibraryEntry, Manifest, slug
from devlibs.store.storage import File, Storage
from devlibs.targets import Variant

_MOST_CAUSES, _MOST_IN_FULL = 50, 5
_SHARED = (HEADERS, LICENSES, SETTINGS)


class Output:
    def __init__(self, plan: Plan, libraries: list[LinkStage]) -> None:
        self.plan, self.libraries = plan, libraries
        self.path = plan.out / INDEX
        self._storage = Storage()  # One, so that no file is digested twice.
        self._wanted = [slug(variant) for variant in plan.variants]

    @cached_property
    def public(self) -> dict[str, Path]:
        return public_files(self.plan.project)

    def signature(self) -> object:
        plan, project = self.plan, self.plan.project
        needs = {each.name: [*each.needs, *each.borrowed] for each in project.libraries}
        named = project.name, project.version
        return plan.identity, plan.is_subset, named, needs, project.options, list(self.public)

    def reading_ahead(self) -> AbstractContextManager[None]:
        """Starts on the large files, from the end at which `is_intact` will come last."""
        named = (LibraryEntry(each.name, [], 0, 0) for each in self.plan.project.libraries)
        names = [name for each in named for name in (each.archive, each.bitcode, each.contents)]
        folders = [f"{self.plan.out}/{variant.folder}" for variant in reversed(self.plan.variants)]
        return self._storage.reading_ahead(f"{each}/{name}" for each in folders for name in names)

    def is_intact(self) -> bool:
        """Whether everything that was asked for has the digest that the last build gave it."""
        index = Index(self.plan.out, storage=self._storage)
        try:
            parts = [*self._wanted, *filter(index.listed, _SHARED)]
            return index.is_finished() and all(map(index.is_intact, parts))
        except InputError:
            return False

    def removable(self) -> list[Path]:
        """What cleaning removes: files that are as we wrote them, and folders of nothing else."""
        out = self.plan.out
        try:
            index = self._index()
        except InputError:
            return []
        parts = self._wanted if self.plan.is_subset else index.parts()
        files = [Path(path) for part in parts for path in index.owned(part)]
        going = {*filter(Path.exists, files if self.plan.is_subset else [*files, self.path])}
        above = {folder for path in going for folder in path.parents if out in folder.parents}
        for folder in sorted(above, reverse=True):  # The deepest first.
            if not folder.is_symlink() and going.issuperset(folder.iterdir()):
                going.add(folder)
        return sorted(path for path in going if path.parent not in going)

    def make(self, earlier: Digests) -> tuple[str, Digests]:
        """Write what has changed, and return a summary. Variants that failed are raised last."""
        plan, public, built = self.plan, self.public, BuiltLibraries(self.plan, self.libraries)
        errors = {variant: found for variant in plan.variants if (found := built.errors(variant))}
        if len(errors) == len(plan.variants):
            raise _failure(errors, len(plan.variants))
        index, read = self._index(), cache(lambda path: File.of(read_input(path)))
        copied = [
            index.checked(
                Part(part, {n: read(p) for n, p in public.items() if shared_part(n) == part})
            )
            for part in (HEADERS, LICENSES)
        ]
        files, made = VariantFiles(plan, earlier), []
        held = {variant: built.of(variant) for variant in plan.variants if variant not in errors}
        described = {variant: files.describe(variant, held[variant]) for variant in held}
        plan.progress.expect(len(held), "writing")
        guard_files = control_files.guard_files(described.values(), plan.toolchain)
        guards = dict(zip(described, guard_files, strict=True))

        def part_of(variant: Variant) -> Part:
            given = {n: read(p) for n, p in own_headers(plan.project, variant, public).items()}
            given |= {name: File.of(data) for name, data in guards[variant].items()}
            manifest, own = files.of(described[variant], held[variant], given)
            made.append(manifest)
            plan.progress.advance()
            return index.checked(variant_part(manifest, own))

        fresh = index.put_all(map(part_of, held))
        for part in copied:
            index.put(part)
        if not plan.is_subset:  # What has left the matrix could shadow what is in it.
            for name in set(index.parts()).difference(self._wanted, _SHARED):
                index.drop(name)
        present = readable_in(plan.out) if plan.is_subset or errors else made
        settings = {name: File.of(data) for name, data in generated.root_files(present).items()}
        index.put(index.checked(Part(SETTINGS, settings)))
        ours = {name for part in copied for name in part.files}
        index.finish({name: read(path).digest for name, path in public.items() if name not in ours})
        for note in sorted(index.notes):
            plan.progress.say(f"devlibs: note: {note}")
        if errors:
            raise _failure(errors, len(plan.variants))
        return _summary(made, fresh, plan), files.digests

    def _index(self) -> Index:
        out = self.plan.out
        index = Index(out, self.plan.build_dir / "kept", self._storage)
        index.adopt_unlisted()
        self._refuse_another_set()
        # An output that has since become a source is the user's only copy.
        sources = set(map(os.path.realpath, self.public.values()))
        for part in (HEADERS, LICENSES):
            names = (name for name, _ in index.listed(part))
            index.disown(part, {name for name in names if os.path.realpath(out / name) in sources})
        return index

    def _refuse_another_set(self) -> None:
        """A set may be renamed, or change its libraries, but not both at once."""
        project = self.plan.project
        for old in readable_in(self.plan.out, most=1):
            libraries = [LibraryEntry(each.name, [], 0, 0) for each in project.libraries]
            new = old._replace(libraries=libraries, set=project.name, format=max(old.format, 2))
            is_named = old.is_named or (new.is_named and old.library_names - new.library_names)
            if is_named and not new.succeeds(old) and new.library_names != old.library_names:
                raise InputError(
                    f"{self.plan.out} holds the set {old.set}, and this is {new.set}; "
                    "give each set its own folder with --out, or remove that one"
                )


def _failure(errors: dict[Variant, list[str]], total: int) -> BuildError:
    """Each cause once, under the variants that have it."""
    having: dict[str, list[Variant]] = {}
    for variant, causes in errors.items():
        for cause in dict.fromkeys(causes):
            having.setdefault(cause, []).append(variant)
    groups: dict[str, list[str]] = {}
    for number, cause in enumerate(list(having)[:_MOST_CAUSES]):
        first, *rest = cause.split("\n")
        gist = "\n".join([first, *[line for line in rest if "error: " in line][:1]])
        groups.setdefault(some(having[cause]), []).append(cause if number < _MOST_IN_FULL else gist)
    lines = [
        f"for {variants}:" + (" " if len(causes) == 1 else "\n") + "\n".join(causes)
        for variants, causes in groups.items()
    ]
    if len(having) > _MOST_CAUSES:
        lines.append(f"and {counted(len(having) - _MOST_CAUSES, 'more error')}")
    if built := total - len(errors):
        lines.append(f"{len(errors)} of {total} variants failed; the other {built} are built")
    return BuildError("\n".join(lines))


def _summary(made: list[Manifest], fresh: int, plan: Plan) -> str:
    libraries = [each.libraries for each in made]
    exports = counted(max(sum(own.export_count for own in each) for each in libraries), "export")
    omissions = [sum(own.left_out_count for own in each) for each in libraries]
    what = f"{counted(len(made), 'variant')} of {some(own.name for own in libraries[0])}"
    summary = f"{what} in {plan.out} ({fresh} written), with up to {exports} each"
    if not any(omissions):
        return summary
    return (
        f"{summary}\n{counted(sum(map(bool, omissions)), 'variant')} cannot run some functions, "
        f"and left out up to {max(omissions):,}; see `devlibs report`"
    )
