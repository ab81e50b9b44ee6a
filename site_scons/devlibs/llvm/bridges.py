"""Calls whose signature differs from the definition's: bridging the harmless, refusing the rest.

LLVM would link any such call, and then take it for unreachable or never inline it.
"""

import re
from collections.abc import Callable, Collection

from devlibs.errors import LinkError
from devlibs.llvm.function_writer import FunctionWriter, Prototype, TypedValue
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Call
from devlibs.llvm.ir.syntax import quote
from devlibs.targets.architectures import AddressSpaces

_SPACES = AddressSpaces()
# Each of these holds the same 64 bits for one address.
_ADDRESSES = ("i64", "ptr", *(f"ptr addrspace({n})" for n in (_SPACES.global_, _SPACES.constant)))


def bridge(module: Module, signature_of: Callable[[str], str | None], place: str) -> bool:
    """Hold the module's uses against their definitions. Return whether it was changed."""
    bridges: dict[tuple[str, str], str] = {}
    users = []
    for user, name, used_as in list(signatures.uses_of_declarations(module)):
        actual = signature_of(name)
        if not actual or signatures.agree(used_as, actual):
            continue
        if (name, used_as) not in bridges:
            if not can_bridge(used_as, actual):
                raise LinkError(f"{place}{user} uses {name} as `{used_as}`, but it is `{actual}`")
            bridges[name, used_as] = _bridge(module, name, *map(Prototype.parse, (used_as, actual)))
        users.append((user, name, used_as))
    for user, name, used_as in dict.fromkeys(users):
        _redirect(module, user, name, Prototype.parse(used_as), bridges[name, used_as])
    return bool(users)


def bridge_overrides(
    module: Module,
    names: Collection[str],
    checked: Collection[str],
    signature_of: Callable[[str], str | None],
) -> None:
    """The same in a linked module, for uses of these names outside the `checked` functions."""
    users = (f for f in module.functions() if names and f.name not in checked)
    called = {name for f in users for name in f.uses if name in names and module.external(name)}
    if not called:
        return
    definitions = [module.symbols[name] for name in called]
    for name in called:  # Seen as open, so that their uses are listed.
        if module.symbols[name].is_defined and module.symbols[name].is_function:
            module.replace(module.symbols[name].with_linkage("weak"))
    bridge(module, lambda name: signature_of(name) if name in called else None, "")
    for was in (s for s in definitions if s.is_defined and s.is_function):
        module.replace(module.symbols[was.name].with_linkage(was.linkage, was.visibility))


def _redirect(module: Module, user: str, name: str, used: Prototype, bridge_name: str) -> None:
    def redirected(call: Call) -> str | None:
        if call.callee != name or len(call.arguments) != len(used.parameters):
            return None
        opening = f"{call.result} = call " if call.result else "call "
        return f"{opening}{call.returned}@{quote(bridge_name)}{call.rest}"

    module.replace(module.symbols[user].with_calls(redirected))


def can_bridge(used_as: str, actual: str) -> bool:
    if signatures.is_variable(used_as) or signatures.is_variable(actual):
        return False
    used, real = Prototype.parse(used_as), Prototype.parse(actual)
    if used.convention != real.convention or len(used.parameters) != len(real.parameters):
        return False
    pairs = [*zip(used.parameters, real.parameters, strict=True), (real.result, used.result)]
    is_plain = not re.search(r"\.\.\.|by(val|ref)|inreg", used_as + actual)
    return is_plain and all(_is_harmless(*pair) for pair in pairs)


def _bridge(module: Module, name: str, used: Prototype, real: Prototype) -> str:
    to = FunctionWriter(used)
    passed = [
        _converted(to, a, kind) for a, kind in zip(to.arguments, real.parameters, strict=True)
    ]
    result = to.call(name, real, passed)
    return to.add_to(module, f"devlibs.{name}", _converted(to, result, used.result))


def _is_harmless(given: str, wanted: str) -> bool:
    """An address in another guise, a result that is not wanted, or a truth value as an integer."""
    is_truth = given == "i1" and wanted in ("i8", "i16", "i32")
    return wanted in (given, "void") or is_truth or (given in _ADDRESSES and wanted in _ADDRESSES)


def _converted(to: FunctionWriter, value: TypedValue, kind: str) -> TypedValue:
    if kind == "void":
        return value
    if value.type == "i1":
        return to.cast("zext", value, kind)
    operation = (
        "inttoptr" if value.type == "i64" else "ptrtoint" if kind == "i64" else "addrspacecast"
    )
    return to.cast(operation, value, kind)
