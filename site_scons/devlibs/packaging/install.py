"""Installing and uninstalling."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from devlibs import selection
from devlibs.consumers import answers
from devlibs.errors import InputError, SelectionError, counted, some, suggestion
from devlibs.packaging import clang_default, parts
from devlibs.packaging.parts import InstallTree
from devlibs.packaging.places import InstallLocation
from devlibs.store import search
from devlibs.store.catalogue import Catalogue, readable_in
from devlibs.store.folders import held
from devlibs.store.ledger import Ledger, Part
from devlibs.store.manifest import BUNDLED_SET, Manifest, slug
from devlibs.store.storage import Storage


class _Installed(NamedTuple):
    """One set, as one LLVM major built it."""

    root: str
    ledger: Ledger
    manifests: list[Manifest]

    @classmethod
    def at(cls, place: InstallLocation, root: str) -> "_Installed":
        ledger = place.ledger(root)
        for name in ledger.parts():
            ledger.listed(name)  # Refuses a damaged list before anything is removed.
        return cls(root, ledger, readable_in(place.folder / root))

    @property
    def set(self) -> str:
        return self.manifests[0].set if self.manifests else self.root.split("/")[-2]

    def remove(self, going: Collection[Manifest] | None = None) -> None:
        """Remove these variants. With the last one, or if none is named, all goes."""
        left = [found for found in self.manifests if going is not None and found not in going]
        if left and going:
            self.ledger.put(self.ledger.checked(parts.settings(left, self.root)))
        for name in [slug(m.variant) for m in going or ()] if left else self.ledger.parts():
            self.ledger.drop(name)


def _installed(place: InstallLocation) -> list[_Installed]:
    roots = search.installed_in(place.folder / "devlibs")
    return [_Installed.at(place, root.relative_to(place.folder).as_posix()) for root in roots]


def install(
    trees: Sequence[InstallTree],
    place: InstallLocation,
    default: clang_default.ClangDefault | None = None,
) -> str:
    """Return a summary. Nothing is written until every file is known to have room."""
    owner, for_clang = clang_default.part(default, trees, place) if default else (None, None)
    Storage(is_public=True).make_folder(str(place.folder))
    with held(place.folder):
        upgrades = [_Upgrade(tree, place, for_clang if tree is owner else None) for tree in trees]
        return "\n".join([line for upgrade in upgrades for line in upgrade.run()])


class _Upgrade:
    """What one tree changes in a place. Making one checks it, and writes nothing."""

    def __init__(self, tree: InstallTree, place: InstallLocation, for_clang: Part | None) -> None:
        self._tree, self._here = tree, _Installed.at(place, tree.root)
        here, new = self._here, tree.typical
        self._others = [
            other
            for other in _installed(place)
            if other.root != tree.root and other.manifests and other.manifests[0].llvm == new.llvm
        ]
        # The set may be there from format 1, or under a name that came from its libraries.
        self._earlier = [other for other in self._others if new.succeeds(other.manifests[0])]
        self._stale = _superseded(here.manifests, tree)
        present = {m.variant: m for m in (*here.manifests, *tree.manifests) if m not in self._stale}
        self._defaults = {}
        for each in (*self._earlier, here):
            for part in clang_default.renewed(each.ledger, each.manifests, tree):
                self._defaults[part.name] = part
        self._defaults |= {for_clang.name: for_clang} if for_clang else {}
        for other, name in product(self._earlier, self._defaults):
            here.ledger.adopt(name, other.ledger.listed(name))
        settings = parts.settings(
            sorted(present.values(), key=lambda m: m.variant.order), tree.root
        )
        wanted = [tree.licenses, tree.headers, *(part for _, part in tree.variants), settings]
        self._parts = list(map(here.ledger.checked, [*wanted, *self._defaults.values()]))

    def run(self) -> Iterator[str]:
        tree, ledger = self._tree, self._here.ledger
        ledger.put_all(self._parts)
        what = f"{counted(len(tree.variants), 'variant')} of {some(tree.libraries)}"
        yield f"installed {what} in {ledger.path(tree.root)}"
        for part in self._defaults.values():
            yield f"installed clang's default in {ledger.path(min(part.files)).rpartition('/')[0]}"
        for old in self._stale:
            ledger.drop(slug(old.variant))
        yield from (*_said_of(self._stale), *ledger.notes)
        for other in self._others:
            if other in self._earlier:
                yield from self._retire(other)
            elif BUNDLED_SET in (other.set, tree.typical.set):
                continue  # Its stand-ins give way.
            elif both := sorted(other.manifests[0].library_names & set(tree.libraries)):
                yield f"the set {other.set} there also has {some(both)}; choose with --set"

    def _retire(self, other: _Installed) -> list[str]:
        for name in self._defaults:
            other.ledger.disown(name, {path for path, _ in other.ledger.listed(name)})
            other.ledger.drop(name)
        listed = (old for old in other.manifests if other.ledger.listed(slug(old.variant)))
        other.remove(going := [old for old in listed if _shadows(old, self._tree.manifests)])
        return [*_said_of(going), *other.ledger.notes]


def _superseded(installed: Sequence[Manifest], tree: InstallTree) -> list[Manifest]:
    """The variants of another build that would be chosen over those that this install brings."""
    brought = {manifest.variant for manifest in tree.manifests}
    others = [old for old in installed if old.variant not in brought]
    current = [m.files for m in readable_in(tree.typical.root)] if others else []
    return [old for old in others if old.files not in current and _shadows(old, tree.manifests)]


def _shadows(old: Manifest, newer: Sequence[Manifest]) -> bool:
    rivals = [m.variant for m in newer if selection.rank(m.variant) <= selection.rank(old.variant)]
    requests = answers.requests_served(old.variant)
    return any(not selection.objection(rival, request) for rival in rivals for request in requests)


def _said_of(removed: Sequence[Manifest]) -> list[str]:
    older = some(manifest.variant for manifest in removed)
    return [f"removed the older {older} from {removed[0].root}"] if removed else []


def uninstall(
    place: InstallLocation,
    llvm: int | None = None,
    targets: Sequence[str] = (),
    sets: Sequence[str] = (),
) -> str:
    """Remove what the file lists name: of some sets, and of one LLVM or some processors."""
    nothing = InputError(
        f"found no file list in {place.folder / 'devlibs'}{f' for LLVM {llvm}' if llvm else ''}; "
        "give the prefix, libdir and destdir that install was given"
    )
    if not place.folder.is_dir():
        raise nothing
    with held(place.folder):
        found = [each for each in _installed(place) if each.ledger.parts()]
        if not (found := [each for each in found if not llvm or each.root.endswith(f"-{llvm}")]):
            raise nothing
        names = sorted({each.set for each in found})
        for name in (name for name in sets if name not in names):
            hint = suggestion(name, names) or f"; it has {some(names)}"
            raise SelectionError(f"{place.folder} has no set {name} that install wrote{hint}")
        if not sets and len(names) > 1:
            raise SelectionError(f"{place.folder} has the sets {some(names)}; name some with --set")
        found = [each for each in found if not sets or each.set in sets]
        going = _named(found, targets)
        for each in found:
            each.remove([m for m in each.manifests if m in going] if targets else None)
    count = counted(sum(len(each.ledger.removed) for each in found), "file")
    notes = (note for each in found for note in each.ledger.notes)
    return "\n".join([f"removed {count} from {place.folder}", *notes])


def _named(found: Sequence[_Installed], targets: Sequence[str]) -> list[Manifest]:
    """The variants of these targets. A family is removed only by its own name."""
    catalogue = Catalogue([each.ledger.base / each.root for each in found])
    going = []
    for target in targets:
        cpu = catalogue.request(target, None, None).cpu
        own = [found for found in catalogue.narrowed([target]) if found.variant.cpu == cpu]
        if not own:
            family = catalogue.narrowed([target])[0].variant.cpu
            raise SelectionError(f"{target} is served by its family; to remove that, name {family}")
        going += own
    return going
