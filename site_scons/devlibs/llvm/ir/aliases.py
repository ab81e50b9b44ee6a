"""Keeping an alias to its meaning when its target is replaced, or the back end is strict."""

from collections.abc import Collection

from devlibs.errors import InputError
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import identifier, quote, replace_names, split_at_type, type_at


def detach(module: Module, names: Collection[str]) -> dict[str, str]:
    """Point the aliases of these symbols at local copies, and return the name of each copy.

    An alias names a body, and stays with it when another definition takes the target's name.
    """
    copies: dict[str, str] = {}
    aliases = [symbol for symbol in module.symbols.values() if symbol.is_alias]
    for alias in aliases:  # The list grows as we go.
        for name in (name for name in alias.uses if name in names and name not in copies):
            copies[name] = module.free_name(f"{identifier(name)}_body")
            copy = module.symbols[name].with_comdat(None).with_name(copies[name])
            module.insert(copy := copy.with_linkage("internal"))
            aliases += [copy] if copy.is_alias else []
    for alias in (alias for alias in aliases if not copies.keys().isdisjoint(alias.uses)):
        head, equals, rest = alias.text.partition(f"@{quote(alias.name)} = ")
        module.replace(Symbol(head + equals + replace_names(rest, "@", lambda n: copies.get(n, n))))
    return copies


def avoid_weak(module: Module) -> None:
    """Make each aliased function local, and each of its names a strong alias or a forwarder."""
    aliases = [s for s in module.definitions() if s.is_alias and module.aliasee(s).is_function]
    targets = {alias.name: module.aliasee(alias) for alias in aliases}
    bodies = detach(module, {target.name for target in targets.values() if not target.is_local})
    targets |= {name: module.symbols[name] for name in bodies}
    for name, target in targets.items():
        named, body = module.symbols[name], module.symbols[bodies.get(target.name, target.name)]
        is_strong = named.is_local or named.linkage == "external"
        made = _alias(name, body) if is_strong else _forwarder(name, body)
        module.replace(made.with_linkage(named.linkage, named.visibility))


def _returned(function: Symbol) -> str:
    return type_at(split_at_type(function.result)[1])


def _alias(name: str, body: Symbol) -> Symbol:
    kind = f"{_returned(body)} ({', '.join(map(type_at, body.parameters))})"
    return Symbol(f"@{quote(name)} = alias {kind}, ptr @{quote(body.name)}")


def _forwarder(name: str, body: Symbol) -> Symbol:
    if "..." in body.parameters or body.is_kernel:
        raise InputError(f"PTX has no weak aliases, and no call can stand in for {name}")
    parameters, returned = ", ".join(body.parameters), _returned(body)
    call = f"call {body.result}@{quote(body.name)}({parameters})"
    lines = [f"%devlibs.result = {call}", f"ret {returned} %devlibs.result"]
    first, second = (call, "ret void") if returned == "void" else lines
    header = f"define {body.result}@{quote(name)}({parameters}) {body.group}"
    return Symbol(f"{header} {{\n  {first}\n  {second}\n}}")
