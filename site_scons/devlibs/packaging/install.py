"""Installing and uninstalling."""

from collections.abc import Sequence
from pathlib import Path

from devlibs.consumers import layout
from devlibs.errors import InputError, SelectionError, counted, some
from devlibs.llvm import workers
from devlibs.packaging import clang_default, parts, places
from devlibs.packaging.installation import Installation
from devlibs.packaging.parts import Tree
from devlibs.packaging.places import Place
from devlibs.store.catalogue import Catalogue
from devlibs.store.folders import held
from devlibs.store.manifest import Manifest


def install(trees: Sequence[Tree], place: Place, wish: clang_default.Wish | None = None) -> str:
    """Return a summary. Nothing is written until every file is known to have room."""
    owner, for_clang = clang_default.part(wish, trees, place) if wish else (None, None)
    places.make_folder(place.folder)
    lines = []
    with held(place.folder):
        planned = []
        for tree in trees:
            installation = Installation(place.folder, tree.root)
            settings = parts.settings(_afterwards(installation, tree))
            wanted = [tree.licenses, tree.headers, *tree.variants, settings]
            wanted += [for_clang] if for_clang and tree is owner else []
            planned.append((tree, installation, list(map(installation.checked, wanted))))
        for tree, installation, checked in planned:
            workers.each(installation.put, checked)
            what = f"{counted(len(tree.variants), 'variant')} of {some(tree.libraries)}"
            lines += [f"installed {what} in {installation.path(tree.root)}", *_kept(installation)]
            if for_clang and tree is owner:
                folder = installation.path(next(iter(for_clang.files))).parent
                lines.append(f"installed clang's default in {folder}")
    return "\n".join(lines)


def uninstall(place: Place, llvm: int | None = None, targets: Sequence[str] = ()) -> str:
    """Remove what the file lists name: all of it, one LLVM's, or some processors'."""
    roots = sorted(place.folder.glob(pattern := parts.root_of(llvm or "*")))
    found = [
        Installation(place.folder, root.relative_to(place.folder).as_posix()) for root in roots
    ]
    if not (found := [installation for installation in found if installation.part_names()]):
        raise InputError(
            f"found no file list in {place.folder / pattern}; "
            "give the prefix, libdir and destdir that install was given"
        )
    with held(place.folder):
        going = _named(found, targets)
        for installation in found:
            _remove(installation, going)
    count = counted(sum(len(installation.removed) for installation in found), "file")
    kept = (line for installation in found for line in _kept(installation))
    return "\n".join([f"removed {count} from {place.folder}", *kept])


def _afterwards(installation: Installation, tree: Tree) -> list[Manifest]:
    """The variants that the root will hold."""
    present = installation.manifests()
    if present and set(others := parts.library_names(present)).isdisjoint(tree.libraries):
        raise InputError(
            f"{installation.path(tree.root)} holds other libraries ({some(others)}), and a variant "
            "has one folder there; uninstall those, or install to another prefix"
        )
    by_variant = {found.variant: found for found in (*present, *tree.manifests)}
    return sorted(by_variant.values(), key=lambda found: found.variant.order)


def _named(found: Sequence[Installation], targets: Sequence[str]) -> set[Path]:
    """The folders of these targets. A family is removed only by its own name."""
    catalogue = Catalogue([installation.path(installation.root) for installation in found])
    going = set()
    for target in targets:
        cpu = catalogue.request(target, None, None).cpu
        own = [found for found in catalogue.narrowed([target]) if found.variant.cpu == cpu]
        if not own:
            family = catalogue.narrowed([target])[0].variant.cpu
            raise SelectionError(f"{target} is served by its family; to remove that, name {family}")
        going |= {found.directory for found in own}
    return going


def _remove(installation: Installation, going: set[Path]) -> None:
    """Remove the variants in these folders. With the last one, or if none is named, all goes."""
    present = installation.manifests()
    for name in (names := installation.part_names()):
        installation.listed(name)  # Refuses a damaged list before anything is removed.
    left = [found for found in present if going and found.directory not in going]
    if left:
        names = [layout.slug(found.variant) for found in present if found not in left]
        installation.put(installation.checked(parts.settings(left)))
    for name in names:
        installation.drop(name)


def _kept(installation: Installation) -> list[str]:
    return [f"kept {path}, which has been changed" for path in sorted(installation.kept)]
