"""Which libraries of several sets serve one request, and in what order they are linked."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import SelectionError, about, suggestion
from devlibs.store.manifest import (
    BUNDLED_SET,
    ROCM_LIBRARIES,
    Contents,
    LibraryEntry,
    Manifest,
    refuse_unknown_libraries,
)


class ChosenLibrary(NamedTuple):
    manifest: Manifest
    library: LibraryEntry
    # An earlier set has won its name. It stays for the libraries that need it, not for kernels.
    is_shadowed: bool = False

    def __str__(self) -> str:
        return f"{self.manifest.set}/{self.library.name}"

    @property
    def archive(self) -> Path:
        return self.manifest.directory / self.library.archive

    @property
    def bitcode(self) -> Path:
        return self.manifest.directory / self.library.bitcode

    def contents(self) -> Contents:
        return self.manifest.contents_of(self.library)


def _is_stand_in(each: ChosenLibrary) -> bool:
    return each.manifest.set == BUNDLED_SET and each.library.name in ROCM_LIBRARIES


class LinkOrder:
    """`of_set` gives a set's variant by name, or raises the reason that it has none."""

    def __init__(self, offered: Sequence[Manifest], of_set: Callable[[str], Manifest]) -> None:
        self._offered, self._of_set = offered, of_set
        self._all = [ChosenLibrary(m, library) for m in offered for library in m.libraries]
        self._winners: dict[str, ChosenLibrary] = {}
        for each in sorted(self._all, key=_is_stand_in):
            self._winners.setdefault(each.library.name, each)

    def of(self, names: Sequence[str] = ()) -> list[ChosenLibrary]:
        """These libraries, or all, and those that they need. Each comes before what it needs."""
        refuse_unknown_libraries(names, self._offered)
        winners = (each for each in self._all if self._winners[each.library.name] is each)
        pending = [each for each in winners if not names or each.library.name in names]
        taken = {str(each): each for each in pending}
        earlier: dict[str, list[str]] = {}
        for user in pending:  # The list grows as we go.
            for need in user.library.needs:
                before = user
                for each in self._serving(user, need):
                    earlier.setdefault(str(each), []).append(str(before))
                    if str(before := each) not in taken:
                        taken[str(each)] = each
                        pending.append(each)
        seen: set[str] = set()
        ordered: list[ChosenLibrary] = []

        def place(key: str) -> None:
            if key in taken and key not in seen:
                seen.add(key)
                for other in earlier.get(key, ()):
                    place(other)
                ordered.append(taken[key])

        for key in (*map(str, self._all), *taken):
            place(key)
        return ordered

    def _serving(self, user: ChosenLibrary, need: str) -> list[ChosenLibrary]:
        """The library of that name, and after it the one that was meant if that is not enough."""
        owner, _, name = need.rpartition("/")
        with about(f"{user} needs {need}"):
            manifest = self._of_set(owner) if owner else user.manifest
            if not (library := next((x for x in manifest.libraries if x.name == name), None)):
                hint = suggestion(name, manifest.library_names)
                raise SelectionError(f"{manifest.directory} has no such library{hint}")
        meant = ChosenLibrary(manifest, library)
        winner = self._winners.get(name, meant)
        if _is_stand_in(winner) and not _is_stand_in(meant):
            winner = meant
        if not owner and winner == meant:
            return [meant]
        contents = meant.contents()
        # Format 1 does not say what a library uses.
        used = user.contents().imports.get(need, {} if owner else contents.exports)
        _refuse_incompatible(user, used, meant, contents)
        if winner == meant:
            return [meant]
        exports = winner.contents().exports
        both = {symbol: signature for symbol, signature in used.items() if symbol in exports}
        _refuse_incompatible(user, both, winner, winner.contents())
        return [winner] if both == used else [winner, meant._replace(is_shadowed=True)]


def _refuse_incompatible(
    user: ChosenLibrary, used: dict[str, str], other: ChosenLibrary, contents: Contents
) -> None:
    for symbol, signature in used.items():
        if (found := contents.exports.get(symbol)) != signature:
            why = contents.left_out.get(symbol)
            state = f"has `{found}`" if found else f"leaves it out: it {why}" if why else "lacks it"
            raise SelectionError(
                f"{user} was built to use {symbol} as `{signature}`, and {other} in "
                f"{other.manifest.directory} {state}; "
                f"build {user.manifest.set} again, or choose the sets with --dist and --set"
            )
