"""Putting archive members through the back end, as a link would. Runs in a worker."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from devlibs.errors import LLVMError
from devlibs.inspection import costs
from devlibs.llvm.engine import Engine, LinkInput, Machine
from devlibs.llvm.ir import guards, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.math import half_operands, refusals
from devlibs.llvm.math.lowering import Lowering
from devlibs.llvm.math.table import C_FUNCTIONS, HELPERS
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.measurements import Measurement
from devlibs.targets import Variant
from devlibs.targets.controls import FIXED_CONTROLS

LEVELS = (0, 2)


class UnfitFunction(LLVMError):
    """Found before the back end ran, so it holds at every level. It names the function."""


class CodegenJob(NamedTuple):
    variant: Variant
    toolchain: Toolchain
    suppliers: Mapping[str, str]  # the signature of each math function that the chosen sets have
    levels: Sequence[int] = LEVELS
    built_with: int | None = None  # the major version of the LLVM that made the libraries


def generate(parts: Sequence[LinkInput], job: CodegenJob) -> dict[str, Measurement]:
    """Measure each function at the last level, or raise at the first that does not come out."""
    # Together, since setting the back end up costs more than a small function does.
    code = job.toolchain.load("" if len(parts) > 1 else parts[0].bitcode)
    if len(parts) > 1:
        code.merge(parts)
    code.verify()
    module = Module.parse(code.text())
    _refuse_unspecialised(module, job.variant)
    if not module.functions():
        return {}
    bitcode = _prepared(code, module, job)
    machine, makes_objects = (
        Machine.of(job.variant),
        "object" in job.variant.architecture.outputs,
    )
    for level in job.levels:
        code.replace(bitcode)
        # Only the last is read. An object file is quicker to write, and is what a link makes.
        output = code.emit(machine, level, level == job.levels[-1] or not makes_objects)
    bodies = costs.bodies_in(output)
    for function in (f for f in module.functions() if not f.is_local):
        if function.name.removeprefix("\1") not in bodies:
            raise LLVMError(f"the back end silently removed {function.name}")
    return costs.measure(module, bodies)


def _prepared(code: Engine, module: Module, job: CodegenJob) -> bytes:
    """Do for the module what a link does before the back end."""
    variant, major = job.variant, job.toolchain.major
    math = Lowering(variant.architecture, major, job.suppliers.get)
    is_edited = (
        math.c_calls(module)
        | math.intrinsics(module)
        | bool(module.assembly and guards.remove(module))
    )
    for message in refusals.unserved(module, variant.architecture, major):
        raise UnfitFunction(message)
    for name in sorted(
        (C_FUNCTIONS.keys() | HELPERS) & module.symbols.keys() - job.suppliers.keys()
    ):
        if not module.symbols[name].is_defined and (users := questions.users(module, name)):
            advice = refusals.advice_for_name(name, variant.architecture)
            raise UnfitFunction(f"{users[0].name} uses {name}; {advice}")
    # What an LLVM with this fault has built must do without a link's help, as with stock clang.
    if half_operands.are_misselected(variant.architecture, major) and major != job.built_with:
        is_edited |= half_operands.set_apart(module)
    needed = variant.processor.code_object_version(None) if variant.processor.is_family else None
    if needed and not targeting.code_object_version(module):
        targeting.set_code_object_version(module, needed)
        is_edited = True
    for function in (f for f in module.functions() if f.linkage == "linkonce_odr"):
        if "alwaysinline" in module.attributes(function):  # It would be dropped, uncompiled.
            module.replace(function.with_linkage("weak_odr", function.visibility))
            is_edited = True
    if is_edited:
        code.replace(str(module))
    return code.bitcode()


def _refuse_unspecialised(module: Module, variant: Variant) -> None:
    for name in filter(module.external, (*FIXED_CONTROLS, *questions.QUERIES)):
        raise LLVMError(f"it still asks {name}")
    for function in {f.group: f for f in module.functions()}.values():
        claim = targeting.claim(module, function)
        wave = variant.architecture.fixed_wave or claim.wave
        if claim.cpu not in (None, variant.cpu) or wave != variant.wave:
            raise UnfitFunction(f"{function.name} is not built for this processor and wave size")


def one_by_one(member: bytes, toolchain: Toolchain) -> dict[str, bytes]:
    """Each function of a member, as a module of its own."""
    module = Module.parse(toolchain.load(member).text())
    module.name_unnamed()
    alone = {function.name: module.extract([function.name]) for function in module.functions()}
    return {name: toolchain.load(str(part)).bitcode() for name, part in alone.items()}
