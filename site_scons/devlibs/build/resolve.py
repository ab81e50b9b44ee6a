"""Deciding, for one variant of one library, which definitions are shipped."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from devlibs.build.unit import Unit
from devlibs.config.selectors import Control
from devlibs.errors import nearest, suggestion
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.targets.controls import FIXED_CONTROLS, OPTION_CONTROLS


class Placed(NamedTuple):
    """A unit, and the source that it came from."""

    path: str
    unit: Unit


class Surroundings(NamedTuple):
    """What a library may use without defining it."""

    exports: Sequence[Collection[str]]  # of each library that it needs
    left_out: Mapping[str, str]  # of those libraries
    externals: Sequence[str]
    controls: Mapping[str, Control]


class Resolution(NamedTuple):
    dropped: list[list[str]]  # from each unit
    exports: dict[str, str]
    left_out: dict[str, str]
    options: list[str]  # the controls that it leaves open
    errors: list[str]


def resolve(
    placed: Sequence[Placed], unmet: Mapping[str, str], surroundings: Surroundings
) -> Resolution:
    """`unmet` gives the reason for each requirement that the variant does not meet."""
    errors: list[str] = []
    owners = _owners(placed, errors)
    users: dict[str, list[str]] = {}
    left_out: dict[str, str] = {}
    for number, (_, unit) in enumerate(placed):
        for used, names in unit.users.items():
            users.setdefault(used, []).extend(name for name in names if owners[name] == number)
        for requirement in filter(unmet.__contains__, unit.requirements):
            for name in unit.requirements[requirement]:
                if owners[name] == number:
                    left_out.setdefault(name, unmet[requirement])
    outside = [name for name in users if name not in owners]
    elsewhere = {n: surroundings.left_out[n] for n in outside if n in surroundings.left_out}
    _add_callers(left_out, elsewhere, users)
    wanted = [name for name in outside if not all(user in left_out for user in users[name])]
    for name in wanted:
        if not _is_provided(name, surroundings):
            user = next(user for user in users[name] if user not in left_out)
            errors.append(_undefined(name, user, placed[owners[user]].path, owners, surroundings))
    dropped, exports, omitted = [], {}, {}
    for number, (_, unit) in enumerate(placed):
        dropped.append([n for n in unit.packed.names if owners[n] != number or n in left_out])
        for name, signature in unit.exports.items():
            if owners[name] == number:
                if name in left_out:
                    omitted[name] = left_out[name]
                else:
                    exports[name] = signature
    options = [name for name in OPTION_CONTROLS.values() if name in wanted]
    return Resolution(
        dropped, dict(sorted(exports.items())), dict(sorted(omitted.items())), options, errors
    )


def _owners(placed: Sequence[Placed], errors: list[str]) -> dict[str, int]:
    """The unit whose definition of each name counts: the strong one, else the first."""
    owners: dict[str, int] = {}
    for number, (path, unit) in enumerate(placed):
        for name in sorted(set(unit.packed.names).difference(unit.replaceable)):
            if owners.setdefault(name, number) != number:
                errors.append(f"{placed[owners[name]].path} and {path} both define {name}")
    for number, (_, unit) in enumerate(placed):
        for name in unit.replaceable:
            owners.setdefault(name, number)
    return owners


def _add_callers(
    left_out: dict[str, str], elsewhere: Mapping[str, str], users: Mapping[str, list[str]]
) -> None:
    causes = list((left_out | dict(elsewhere)).items())
    for name, reason in causes:  # The list grows as we go.
        # Name only the root of a chain of calls, which is what has to change.
        inherited = reason if reason.startswith("uses ") else f"uses {name}, which {reason}"
        for user in users.get(name, ()):
            if user not in left_out:
                left_out[user] = inherited
                causes.append((user, inherited))


def _is_provided(name: str, surroundings: Surroundings) -> bool:
    if name in OPTION_CONTROLS.values() or name in ALLOCATORS:
        return True
    if any(name in exports for exports in surroundings.exports):
        return True
    is_control = name in surroundings.controls
    return not is_control and any(fnmatchcase(name, pattern) for pattern in surroundings.externals)


def _undefined(
    name: str, user: str, path: str, defined: Collection[str], surroundings: Surroundings
) -> str:
    controls = surroundings.controls
    if name in controls:
        return (
            f"{controls[name].place}: {path} uses the control {name}, which has no value for this "
            "variant; give it a default"
        )
    known = [*defined, *controls, *FIXED_CONTROLS, *OPTION_CONTROLS.values()]
    known += [export for exports in surroundings.exports for export in exports]
    if (near := nearest(name, known)) in controls:
        return (
            f"{controls[near].place}: {near} is not the control that {path} asks for; "
            f"did you mean {name}?"
        )
    hint = suggestion(name, [near] if near else []) or "."
    return (
        f"{path}: {user} uses {name}, which nothing defines{hint} Name its library under needs, "
        "or list it under externals if kernels define it"
    )
