"""The libraries of other sets that a library needs, found where they are installed."""

from functools import lru_cache
from pathlib import Path

from devlibs.build.plan import Plan
from devlibs.config.library import Library
from devlibs.errors import DevlibsError, about
from devlibs.store import search
from devlibs.store.catalogue import Catalogue, Selection
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import Contents
from devlibs.targets import Variant

_contents: dict[tuple[str | None, str], Contents] = {}


def borrowed(plan: Plan, library: Library, variant: Variant) -> dict[str, Selection]:
    """For each SET/LIBRARY in its needs: that library, and those that it needs in turn."""
    found = {}
    for need, place in library.borrowed.items():
        owner, _, name = need.partition("/")
        with about(f"{place}: cannot use {need}"):
            catalogue = _catalogue(plan.dist)
            found[need] = catalogue.select(variant, plan.toolchain.major, [owner], [name])
    return found


def borrowed_contents(plan: Plan, library: Library, variant: Variant) -> dict[str, Contents]:
    """By SET/LIBRARY. Variants that hold the same build get the same object."""
    selections = borrowed(plan, library, variant).items()
    return {need: _contents_of(chosen.libraries[0]) for need, chosen in selections}


def borrowed_signature(plan: Plan, library: Library) -> object:
    """Changes whenever `borrowed_contents` does, for any variant."""

    def of(variant: Variant) -> object:
        try:
            return [_key(each.libraries[0]) for each in borrowed(plan, library, variant).values()]
        except DevlibsError as error:
            return str(error)

    return [of(variant) for variant in plan.variants] if library.borrowed else []


@lru_cache(8)
def _catalogue(dist: tuple[Path, ...]) -> Catalogue:
    return Catalogue(search.roots(dist))


def _key(chosen: ChosenLibrary) -> tuple[str | None, str]:
    files = chosen.manifest.files
    return files.get(chosen.library.contents), files.get(chosen.library.archive, "")


def _contents_of(chosen: ChosenLibrary) -> Contents:
    if (key := _key(chosen)) not in _contents:
        _contents[key] = chosen.contents()
    return _contents[key]
