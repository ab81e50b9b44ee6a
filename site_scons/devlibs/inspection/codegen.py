"""Putting one archive member through the back end. Runs in a worker."""

import re
from collections.abc import Sequence

from devlibs.errors import LLVMError
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir import questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.measurements import Measurement
from devlibs.targets import Variant
from devlibs.targets.controls import FIXED_CONTROLS

LEVELS = (0, 2)
_INSTRUCTION = re.compile(r"^\t[a-z@]", re.M)
# A function that makes calls has `max(its own, its callees')`.
_FIGURES = [
    re.compile(rf"(?:{name}) (?:max\()?(\d+)")
    for name in (r"\.num_vgpr,|NumVgprs:", r"\.numbered_sgpr,|NumSgprs:", "codeLenInByte =")
]


def generate(
    modules: Sequence[bytes | str],
    variant: Variant,
    toolchain: Toolchain,
    levels: Sequence[int],
) -> dict[str, Measurement]:
    """Measure each function at the last level, or raise at the first that does not come out."""
    measured = {}
    for data in modules:
        code = toolchain.load(data)
        code.verify()
        module = Module.parse(text := code.text())
        _refuse_unspecialised(module, variant)
        if variant.processor.is_family and not targeting.code_object_version(module):
            targeting.set_code_object_version(module, 6)  # The only one that has families.
            data = str(module)
        if " alwaysinline " in text:  # The back end would drop these as unused, uncompiled.
            for function in (f for f in module.functions() if f.linkage == "linkonce_odr"):
                module.add(function.with_linkage("weak_odr", function.visibility))
            data = str(module)
        aliased = {module.aliasee(s).name for s in module.definitions() if s.is_alias}
        for level in levels if module.functions() else ():
            code.replace(data)
            assembly = code.emit(Machine.of(variant), level, assembly=True).decode(errors="replace")
            pieces = assembly.split("-- Begin function ")[1:]
            bodies = dict(piece.split("\n", 1) for piece in pieces)
            for function in (f for f in module.functions() if not f.is_local or f.name in aliased):
                if function.name.removeprefix("\1") not in bodies:
                    raise LLVMError(f"the back end silently removed {function.name}")
                measured[function.name] = _measured(bodies[function.name.removeprefix("\1")])
        aliases = (
            s for s in module.definitions() if s.is_alias and module.aliasee(s).name in measured
        )
        measured |= {alias.name: measured[module.aliasee(alias).name] for alias in aliases}
        for name in (name for name in aliased if module.symbols[name].is_local):
            measured.pop(name, None)
    return measured


def _refuse_unspecialised(module: Module, variant: Variant) -> None:
    for name in filter(module.symbols.__contains__, (*FIXED_CONTROLS, *questions.QUERIES)):
        raise LLVMError(f"it still asks {name}")
    for function in module.functions():
        claim = targeting.claim(module, function)
        wave = variant.architecture.fixed_wave or claim.wave
        if claim.cpu not in (None, variant.cpu) or wave != variant.wave:
            raise LLVMError(f"{function.name} is not built for this processor and wave size")


def _measured(assembly: str) -> Measurement:
    vgprs, sgprs, size = (int(m[1]) if (m := f.search(assembly)) else None for f in _FIGURES)
    return Measurement(len(_INSTRUCTION.findall(assembly)), vgprs, sgprs, size)


def one_by_one(member: bytes, toolchain: Toolchain) -> dict[str, str]:
    """Each function of a member, as a module of its own."""
    module = Module.parse(toolchain.load(member).text())
    return {function.name: str(module.extract([function.name])) for function in module.functions()}
