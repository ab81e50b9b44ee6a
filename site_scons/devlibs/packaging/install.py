"""Installing and uninstalling."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from devlibs import selection
from devlibs.consumers import answers
from devlibs.errors import InputError, SelectionError, counted, some, suggestion
from devlibs.packaging import clang_default, parts
from devlibs.packaging.parts import Tree
from devlibs.packaging.places import Place
from devlibs.store import search
from devlibs.store.catalogue import Catalogue, readable_in
from devlibs.store.folders import held
from devlibs.store.ledger import Ledger
from devlibs.store.manifest import Manifest, slug
from devlibs.store.storage import Storage


class _Installed(NamedTuple):
    """One set, as one LLVM major built it."""

    root: str
    ledger: Ledger
    manifests: list[Manifest]

    @classmethod
    def at(cls, place: Place, root: str) -> "_Installed":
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
        if left and going and left[0].format > 1:
            self.ledger.put(self.ledger.checked(parts.settings(left, self.root)))
        for name in [slug(m.variant) for m in going or ()] if left else self.ledger.parts():
            self.ledger.drop(name)


def _installed(place: Place) -> list[_Installed]:
    roots = search.installed_in(place.folder / "devlibs")
    return [_Installed.at(place, root.relative_to(place.folder).as_posix()) for root in roots]


def install(trees: Sequence[Tree], place: Place, wish: clang_default.Wish | None = None) -> str:
    """Return a summary. Nothing is written until every file is known to have room."""
    owner, for_clang = clang_default.part(wish, trees, place) if wish else (None, None)
    Storage(is_public=True).make_folder(str(place.folder))
    lines = []
    with held(place.folder):
        planned = []
        for tree in trees:
            here = _Installed.at(place, tree.root)
            stale = _superseded(here.manifests, tree)
            by_variant = {m.variant: m for m in here.manifests if m not in stale}
            by_variant |= {manifest.variant: manifest for manifest in tree.manifests}
            present = sorted(by_variant.values(), key=lambda found: found.variant.order)
            wanted = [tree.licenses, tree.headers, *(part for _, part in tree.variants)]
            wanted.append(parts.settings(present, tree.root))
            wanted += clang_default.renewed(here.ledger, here.manifests, tree)
            if for_clang and tree is owner:
                wanted = [*(part for part in wanted if part.name != for_clang.name), for_clang]
            planned.append((tree, here, stale, list(map(here.ledger.checked, wanted))))
        for tree, here, stale, checked in planned:
            for part in checked:
                here.ledger.put(part)
            what = f"{counted(len(tree.variants), 'variant')} of {some(tree.libraries)}"
            lines.append(f"installed {what} in {place.folder / tree.root}")
            for old in stale:
                here.ledger.drop(slug(old.variant))
            lines += [*_said_of(stale), *here.ledger.notes, *_retire_earlier(tree, place)]
            if for_clang and tree is owner:
                folder = here.ledger.path(next(iter(for_clang.files))).rpartition("/")[0]
                lines.append(f"installed clang's default in {folder}")
    return "\n".join(lines)


def _superseded(installed: Sequence[Manifest], tree: Tree) -> list[Manifest]:
    """The variants of another build that would be chosen over those that this install brings."""
    brought = {manifest.variant for manifest in tree.manifests}
    others = [old for old in installed if old.variant not in brought]
    current = [m.files for m in readable_in(tree.typical.root)] if others else []
    return [old for old in others if old.files not in current and _shadows(old, tree.manifests)]


def _shadows(old: Manifest, newer: Sequence[Manifest]) -> bool:
    rivals = [m.variant for m in newer if selection.rank(m.variant) <= selection.rank(old.variant)]
    requests = answers.requests_served(old.variant)
    return any(not selection.objection(rival, request) for rival in rivals for request in requests)


def _retire_earlier(tree: Tree, place: Place) -> list[str]:
    """The set may be there from format 1, or under a name that came from its libraries."""
    lines, new = [], tree.typical
    for other in _installed(place):
        if other.root == tree.root or not other.manifests or other.manifests[0].llvm != new.llvm:
            continue
        if new.succeeds(other.manifests[0]):
            going = [
                old
                for old in other.manifests
                if slug(old.variant) in other.ledger.parts()
                if any(m.variant == old.variant for m in tree.manifests)
                or _shadows(old, tree.manifests)
            ]
            other.remove(going)
            lines += [*_said_of(going), *other.ledger.notes]
        elif both := sorted(other.manifests[0].library_names & set(tree.libraries)):
            lines.append(f"the set {other.set} there also has {some(both)}; choose with --set")
    return lines


def _said_of(removed: Sequence[Manifest]) -> list[str]:
    older = some(manifest.variant for manifest in removed)
    return [f"removed the older {older} from {removed[0].root}"] if removed else []


def uninstall(
    place: Place, llvm: int | None = None, targets: Sequence[str] = (), sets: Sequence[str] = ()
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
