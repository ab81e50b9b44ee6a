"""Where one library's symbols bear on another's, beyond calls of a library that comes later.

Stock tools take libraries one at a time, in link order. lld stops at the first archive that offers
a name, weak or not, and clang makes each file's symbols local before it reads the next. So where
that could go wrong, the earlier library's files hold the later library too, already resolved.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from devlibs.build.adjustment import Adjustment, adjusted
from devlibs.build.interface import Interface
from devlibs.build.linked import LinkRecipe
from devlibs.build.symbols import choose, clashes
from devlibs.files import digest
from devlibs.llvm import workers
from devlibs.llvm.toolchain import Toolchain


class ResolvedLibrary(NamedTuple):
    """A library as its own sources make it."""

    name: str
    recipe: Callable[[], LinkRecipe]  # which takes a while to read, and is seldom needed
    interface: Interface
    paths: list[str]  # of the source of each of the recipe's parts
    needs: set[str]  # directly or not

    def source_of(self, name: str) -> str:
        parts = zip(self.paths, self.recipe().parts, strict=True)
        return f"{self.name}: {next(path for path, p in parts if name in p.names)}"


class Overlap(NamedTuple):
    errors: list[str]
    is_entangled: bool
    calls_later: bool


def overlap(earlier: ResolvedLibrary, later: ResolvedLibrary) -> Overlap:
    first, second = earlier.interface.symbols, later.interface.symbols
    shared = first.signatures.keys() & second.signatures.keys()
    owners, duplicates, _ = choose([first, second]) if shared else ({}, [], {})
    errors = [
        f"{earlier.source_of(name)} and {later.source_of(name)} both define {name}"
        for name, _, _ in duplicates
    ]
    for number, user, other in ((0, earlier, later), (1, later, earlier)):
        table, library = user.interface.symbols, user.name
        theirs = other.interface.symbols
        errors += [
            f"{library}: {clash} in {other.name}"
            for name, clash in clashes(table, theirs.signatures, theirs.unread)
            if owners.get(name) != number
        ]
        errors += [
            f"{user.source_of(name)}: its weak {name} would take the place of that of "
            f"{other.name}, which {other.interface.left_out[name]}; override the latter"
            for name in table.uses
            if name in other.interface.left_out and table.strengths.get(name) == "weak"
        ]
    is_entangled = (
        any(owners[name] or name in second.commons for name in shared)
        or any(name in first.signatures for name in second.uses)
        or any(name in second.signatures for name in first.weak_references)
    )
    return Overlap(errors, is_entangled, any(name in second.signatures for name in first.uses))


def held_by(
    first: int, libraries: Sequence[ResolvedLibrary], between: Callable[[int, int], Overlap]
) -> list[int]:
    """The positions of the libraries that the one at `first` must hold, itself included."""

    def must_join(other: int, held: int) -> bool:
        found = between(min(other, held), max(other, held))
        if other < held:  # It would otherwise get a second copy of what it calls.
            return found.is_entangled or found.calls_later
        is_absent = libraries[other].name not in libraries[first].needs
        return found.is_entangled or (found.calls_later and held != first and is_absent)

    group = [first]
    for held in group:  # The list grows as we go.
        later = range(first + 1, len(libraries))
        group += [other for other in later if other not in group and must_join(other, held)]
    return sorted(group)


def joined(
    group: Sequence[ResolvedLibrary], settled: Sequence[str], toolchain: Toolchain
) -> LinkRecipe:
    """The first library's recipe, with all of these libraries resolved as one.

    `settled` are the common variables that an earlier file holds too. lld would prefer them to
    that file's strong definition, which is shipped as linkonce.
    """
    tables = [library.interface.symbols for library in group]
    owners, _, alignments = choose(tables)
    parts, recipes = [], [library.recipe() for library in group]
    for number, (recipe, library) in enumerate(zip(recipes, group, strict=True)):
        strengthened = [n for n in library.interface.symbols.weak_references if n in owners]
        for position, part in enumerate(recipe.parts):
            dropped = [name for name in part.names if owners.get(name, number) != number]
            once = digest(repr((recipe.set_name, recipe.library, position)))[:12]
            adjustment = Adjustment(
                dropped, {}, strengthened, alignments, weakened=settled, once=once
            )
            if dropped or strengthened or alignments or settled or part.has_constructors:
                part = workers.run(adjusted, part.whole, adjustment, recipe.wave, toolchain)
            parts.append(part)
    options = dict.fromkeys(name for recipe in recipes for name in recipe.options)
    misfits = dict.fromkeys(name for recipe in recipes for name in recipe.misfits)
    return recipes[0]._replace(parts=parts, options=list(options), misfits=list(misfits))
