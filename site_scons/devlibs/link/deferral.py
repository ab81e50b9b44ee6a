"""Holding functions back from the optimiser's first run, which is there only for the math."""

from collections.abc import Iterable, Mapping, Sequence

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.llvm.math import uses
from devlibs.llvm.math.lowering import Lowering
from devlibs.llvm.math.table import Operation

_MARK = "devlibs-deferred"  # Its value lists the attributes that were added.
_UNTOUCHED = ("noinline", "optnone")
_INCOMPATIBLE = frozenset({"alwaysinline", "minsize", "optdebug", "optsize"})


def defer_unrelated(module: Module, math: Lowering) -> None:
    """Hold back each function that can tell the math nothing, so that it is optimised once.

    Constants come to a call from its callers, and from whatever those use.
    """
    with_math = list(filter(math.may_lower_in, module.functions()))
    used = {symbol.name: symbol.uses for symbol in module.definitions()}
    users: dict[str, list[str]] = {}
    for user, names in used.items():
        for name in names:
            users.setdefault(name, []).append(user)
    related = _reached(_reached((function.name for function in with_math), users), used)
    deferred = [
        function
        for function in module.functions()
        if function.name not in related and _INCOMPATIBLE.isdisjoint(module.attributes(function))
    ]
    # Where the hardware's approximations will do, there may be no second run to wait for.
    if deferred and any(math.may_lower(_strict_operations(function)) for function in with_math):
        module.edit_attributes(_hold, deferred)


def resume(module: Module) -> bool:
    """Return whether any function is waiting for the optimiser."""
    deferred = [f for f in module.functions() if _MARK in module.attributes(f)]
    module.edit_attributes(_release, deferred)
    return bool(deferred)


def _strict_operations(function: Symbol) -> list[Operation]:
    found: list[uses.MathUse] = []
    uses.replaced(function, found.append)
    return [use.operation for use in found if not use.allows_approximation]


def _reached(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> set[str]:
    seen = set(pending := list(starts))
    while pending:
        new = set(edges.get(pending.pop(), ())) - seen
        seen |= new
        pending += new
    return seen


def _hold(attributes: Attributes) -> None:
    added = [name for name in _UNTOUCHED if name not in attributes]
    attributes |= {**dict.fromkeys(added), _MARK: " ".join(added)}


def _release(attributes: Attributes) -> None:
    for name in (attributes.pop(_MARK) or "").split():
        del attributes[name]
