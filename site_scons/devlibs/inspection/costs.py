"""Reading what each function costs out of the back end's assembly."""

import re
from collections.abc import Mapping

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.store.measurements import THROUGH_A_POINTER, Measurement

_INSTRUCTION = re.compile(r"\n\t(?!param\d)[a-z@]")  # PTX puts each argument on its own line.
# A function that makes calls has `max(its own, its callees')`.
_FIGURES = [
    re.compile(rf"(?:{name}) (?:max\()?(\d+)")
    for name in (r"\.num_vgpr,|NumVgprs:", r"\.numbered_sgpr,|NumSgprs:", "codeLenInByte =")
]
_INDIRECT_CALL = re.compile(r'\bcall [^@"\n]*? %[-\w$.]+\(')


def bodies_in(assembly: bytes) -> dict[str, str]:
    """Each function's assembly, by its name."""
    pieces = assembly.decode(errors="replace").split("-- Begin function ")[1:]
    return dict(piece.split("\n", 1) for piece in pieces)


def measure(module: Module, bodies: Mapping[str, str]) -> dict[str, Measurement]:
    """Every function and alias of one. Local ones get a key that no other module has."""
    owner = next((symbol.name for symbol in module.definitions() if not symbol.is_local), "")

    def key(symbol: Symbol) -> str:
        return f"{symbol.name}\0{owner}" if symbol.is_local else symbol.name

    measured = {}
    for function in module.functions():
        if (body := bodies.get(function.name.removeprefix("\1"))) is not None:
            trailer = body[body.rfind(".Lfunc_end") :]
            vgprs, sgprs, size = (int(m[1]) if (m := f.search(trailer)) else None for f in _FIGURES)
            calls = [key(callee) for callee in _callees(module, function, body)]
            calls += [THROUGH_A_POINTER] if _INDIRECT_CALL.search(function.text) else []
            count = len(_INSTRUCTION.findall(f"\n{body}"))
            measured[key(function)] = Measurement(count, vgprs, sgprs, size, tuple(calls))
    for alias in (symbol for symbol in module.definitions() if symbol.is_alias):
        if aliased := measured.get(key(module.aliasee(alias))):
            measured[key(alias)] = aliased
    return measured


def _callees(module: Module, function: Symbol, body: str) -> list[Symbol]:
    """A callee that the assembly no longer names was inlined, or its call was dead."""
    names = dict.fromkeys(call.callee for call in function.calls)
    called = (module.symbols[name] for name in names if not name.startswith("llvm."))
    return [each for each in called if each.name in body or not each.name.isidentifier()]
