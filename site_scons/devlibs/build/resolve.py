"""Deciding, for one variant of one library, which definitions are shipped."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from devlibs.build.adjustment import Adjustment, private_name
from devlibs.build.interface import Interface, NeededLibrary
from devlibs.build.symbols import SymbolTable, choose, clashes
from devlibs.build.unit import ROOT, TranslationUnit
from devlibs.config.selectors import Control
from devlibs.errors import nearest, suggestion
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.signatures import is_variable
from devlibs.targets.controls import FIXED_CONTROLS, OPTION_CONTROLS

# Finding a near name takes long in a large library, and nobody reads more hints than this.
_MOST_HINTS = 20


class SourceUnit(NamedTuple):
    """A translation unit, and the source that it came from."""

    path: str
    unit: TranslationUnit


class LibraryScope(NamedTuple):
    """What a library may use without defining it, and what it shows."""

    name: str  # SET/LIBRARY
    needed: Sequence[NeededLibrary]  # in link order
    supplied: Collection[str]  # by the link or the driver
    externals: Sequence[str]
    exports: Collection[str] | None
    controls: Mapping[str, Control]


def matching(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


class Resolution:
    """`unmet` gives the reason for each requirement that the variant does not meet."""

    def __init__(
        self, placed: Sequence[SourceUnit], unmet: Mapping[str, str], scope: LibraryScope
    ) -> None:
        self._placed, self._scope = placed, scope
        self._choice = choose([unit.symbols for _, unit in placed])
        self._owners = self._choice.owners
        # A unit's constructors go by a name that no symbol can have.
        self._roots = {f"\0{n}": n for n, (_, unit) in enumerate(placed) if unit.has_roots}
        self._users: dict[str, list[str]] = {}
        self._weak_users: dict[str, list[str]] = {}
        self._left_out: dict[str, str] = {}
        for number, (_, unit) in enumerate(placed):
            for used, names in unit.users.items():
                users = self._weak_users if used in unit.symbols.weak_references else self._users
                users.setdefault(used, []).extend(self._counting(names, number))
            for requirement in filter(unmet.__contains__, unit.requirements):
                for name in self._counting(unit.requirements[requirement], number):
                    self._left_out.setdefault(name, unmet[requirement])
        self._math = self._restore_math_calls()
        self._outside = self._defined_outside()
        self._leave_out_callers()
        self._private = self._private_names()
        self._shipped = self._reachable()
        offered = (name for other in scope.needed for name in other.synchronising)
        own = (self._counting(unit.synchronising, n) for n, (_, unit) in enumerate(placed))
        self._synchronising = self._above([*offered, *chain.from_iterable(own)])

    def _counting(self, users: list[str], number: int) -> list[str]:
        """Those of a unit's definitions that no other replaces."""
        return [n or f"\0{number}" for n in users if n == ROOT or self._owners[n] == number]

    def _restore_math_calls(self) -> list[list[str]]:
        """For each unit: the C functions that it is to call where clang left an intrinsic.

        Code that such a function itself calls keeps the intrinsic, or it would never return.
        """
        needed, restored = self._scope.needed, []
        for number, (_, unit) in enumerate(self._placed):
            restored.append(names := list[str]())
            for name, users in unit.math.items():
                callers = [user for user in self._counting(users, number) if user != name]
                is_offered = any(name in n.signatures or name in n.left_out for n in needed)
                if callers and (name in self._owners or is_offered):
                    is_inside = self._owners.get(name) != number and name in self._above(callers)
                    if not is_inside:
                        names.append(name)
                        self._users.setdefault(name, []).extend(callers)
        return restored

    def _above(self, names: list[str]) -> set[str]:
        """These definitions, and all that use them, directly or not."""
        found, pending = set(names), list(names)
        for name in pending:  # The list grows as we go.
            pending += (new := set(self._users.get(name, ())) - found)
            found |= new
        return found

    def _defined_outside(self) -> dict[str, NeededLibrary]:
        names = [name for name in (*self._users, *self._weak_users) if name not in self._owners]
        needed = self._scope.needed[::-1]
        return {name: other for other in needed for name in names if name in other.signatures}

    def _leave_out_callers(self) -> None:
        missing = [n for n in self._users if n not in self._owners and n not in self._outside]
        causes = list(self._left_out.items())
        for other in self._scope.needed:
            causes += [(name, other.left_out[name]) for name in missing if name in other.left_out]
        for name, reason in causes:  # The list grows as we go.
            # Name only the root of a chain of calls, which is what has to change.
            inherited = reason if reason.startswith("uses ") else f"uses {name}, which {reason}"
            for user in self._users.get(name, ()):
                if user not in self._left_out:
                    self._left_out[user] = inherited
                    causes.append((user, inherited))

    def _private_names(self) -> set[str]:
        if self._scope.exports is None:
            return set()
        is_exported = matching(self._scope.exports).match
        return {name for name in self._owners if not is_exported(name)}

    def _reachable(self) -> set[str]:
        """All that can run, less the private definitions that nothing else uses."""
        shipped = {*self._owners, *self._roots} - self._private - self._left_out.keys()
        callees: dict[str, list[str]] = {}
        for name in self._private - self._left_out.keys():
            for user in (*self._users.get(name, ()), *self._weak_users.get(name, ())):
                callees.setdefault(user, []).append(name)
        pending = [name for name in callees if name in shipped]
        for user in pending:  # The list grows as we go.
            pending += (found := [name for name in callees.get(user, ()) if name not in shipped])
            shipped.update(found)
        return shipped

    def _is_used(self, name: str) -> bool:
        users = (*self._users.get(name, ()), *self._weak_users.get(name, ()))
        return not self._shipped.isdisjoint(users)

    def _is_defined(self, name: str) -> bool:
        return name in self._shipped or name in self._outside

    def _table(self, name: str) -> SymbolTable:
        return self._placed[self._owners[name]].unit.symbols

    def adjustments(self) -> Iterator[tuple[SourceUnit, Adjustment]]:
        """The units that are shipped, and how each must change."""
        for number, (path, unit) in enumerate(self._placed):
            names, table = unit.packed.names, unit.symbols
            dropped = [n for n in names if self._owners[n] != number or n not in self._shipped]
            if len(dropped) < len(names) or unit.has_roots:
                math = list(filter(self._is_defined, self._math[number]))
                mentioned = (*names, *unit.users, *math)
                private = sorted(self._private.intersection(mentioned) & self._shipped)
                yield (
                    SourceUnit(path, unit),
                    Adjustment(
                        dropped,
                        {name: private_name(self._scope.name, name) for name in private},
                        list(filter(self._is_defined, table.weak_references)),
                        {n: to for n, to in self._choice.alignments.items() if n in table.commons},
                        {name: self._definer(name).signatures[name] for name in math},
                        {
                            name: actual
                            for name, actual in self._signatures_used(number).items()
                            if not is_variable(actual) and table.uses[name].keys() - {actual}
                        },
                        sorted(
                            self._synchronising.intersection(unit.users) - {*unit.synchronising}
                        ),
                    ),
                )

    def interface(self) -> Interface:
        table = SymbolTable({}, {}, {}, {}, [], {})
        exported = {
            name
            for _, unit in self._placed
            for name in unit.packed.names
            if unit.symbols.strengths.get(name) != "inline"
        }
        for name in sorted(self._owners.keys() & self._shipped - self._private):
            own = self._table(name)
            table.signatures[name] = own.signatures[name]
            if strength := own.strengths.get(name):
                is_export = strength == "inline" and name in exported
                table.strengths[name] = "odr" if is_export else strength
            if name in own.unread:
                table.unread[name] = own.unread[name]
            if common := own.commons.get(name):
                alignment = self._choice.alignments.get(name, common.alignment)
                table.commons[name] = common._replace(alignment=alignment)
        for path, unit in self._placed:
            for name in (n for n in unit.users if self._is_open(n, table) and self._is_used(n)):
                uses = table.uses.setdefault(name, {})
                for used_as, user in unit.symbols.uses.get(name, {}).items():
                    uses.setdefault(used_as, f"{path}: {user}")
        table.weak_references.extend(n for n in self._weak_users if not self._is_defined(n))
        left_out = sorted(exported.intersection(self._left_out) - self._private)
        return Interface(
            table,
            {n: self._left_out[n] for n in left_out},
            sorted(self._private),
            sorted(self._synchronising & table.signatures.keys()),
        )

    def requirements(self) -> set[str]:
        """All that the shipped code asks of the processor."""
        return {
            requirement
            for number, (_, unit) in enumerate(self._placed)
            for requirement, users in unit.requirements.items()
            if not self._shipped.isdisjoint(self._counting(users, number))
        }

    def used_of_others(self) -> dict[str, dict[str, str]]:
        """By the name of each library that it needs: the signature of each symbol used."""
        used: dict[str, dict[str, str]] = {other.name: {} for other in self._scope.needed}
        for name in sorted(filter(self._is_used, self._outside)):
            other = self._outside[name]
            used[other.name][name] = other.signatures[name]
        return used

    def _is_open(self, name: str, public: SymbolTable) -> bool:
        """Whether it makes a difference to this library's code that another defines the name."""
        if name not in public.strengths:
            return name not in self._owners
        return public.strengths[name] == "weak" or is_variable(public.signatures[name])

    def errors(self, offered: Iterable[str]) -> list[str]:
        """`offered` is all that the needed libraries export, as candidates for a misspelt name."""
        paths = [path for path, _ in self._placed]
        errors = [
            f"{paths[first]} and {paths[second]} both define {name}"
            for name, first, second in self._choice.duplicates
        ]
        errors += [
            f"{paths[number]}: a constructor or `used` static {self._left_out[root]}; "
            "it cannot be left out, so put it in an override folder"
            for root, number in self._roots.items()
            if root in self._left_out
        ]
        for number, (path, unit) in enumerate(self._placed):
            actual = self._signatures_used(number)
            unread = {name: self._definer(name).unread.get(name, 0) for name in actual}
            for name, clash in clashes(unit.symbols, actual, unread):
                where = self._outside[name].name if name in self._outside else None
                errors.append(f"{path}: {clash} in {where or paths[self._owners[name]]}")
        known = [*FIXED_CONTROLS, *OPTION_CONTROLS.values(), *self._scope.controls]
        for count, name in enumerate(self._undefined()):
            known += () if count else (*self._owners, *offered)
            errors.append(self._describe(name, nearest(name, known) if count < _MOST_HINTS else ""))
        return errors

    def _definer(self, name: str) -> SymbolTable | NeededLibrary:
        return self._table(name) if name in self._owners else self._outside[name]

    def _signatures_used(self, number: int) -> dict[str, str]:
        """The real signature of each symbol that a unit takes from elsewhere."""
        return {
            name: self._definer(name).signatures[name]
            for name in self._placed[number].unit.symbols.uses
            if name in self._outside or self._owners.get(name, number) != number
            if self._is_used(name)
        }

    def _undefined(self) -> Iterator[str]:
        around = self._scope
        is_external = matching(around.externals).match
        supplied = {*OPTION_CONTROLS.values(), *ALLOCATORS, *around.supplied}
        for name, users in self._users.items():
            is_missing = not self._is_defined(name) and not self._shipped.isdisjoint(users)
            if (
                is_missing
                and name not in supplied
                and (name in around.controls or not is_external(name))
            ):
                yield name

    def _describe(self, name: str, near: str) -> str:
        controls, needed = self._scope.controls, self._scope.needed
        user = next(user for user in self._users[name] if user in self._shipped)
        path = self._placed[self._roots[user] if user in self._roots else self._owners[user]].path
        subject = f"{path}: {'a constructor' if user in self._roots else user} uses {name}"
        if name in controls:
            return (
                f"{controls[name].place}: {path} uses the control {name}, which has no value for "
                "this variant; give it a default"
            )
        for other in (other for other in needed if name in other.private):
            return f"{subject}, which is private to {other.name}; add it to that library's exports"
        if near in controls:
            return (
                f"{controls[near].place}: {near} is not the control that {path} asks for; "
                f"did you mean {name}?"
            )
        return (
            f"{subject}, which nothing defines{suggestion(name, [near] if near else []) or '.'} "
            "Name its library under needs, or list it under externals if kernels define it"
        )
