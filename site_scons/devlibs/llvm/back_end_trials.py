"""Asking the back end whether it can compile a call of an intrinsic, by having it try.

A trial is the call as text, with `_` for each operand that is not a constant:
`call i32 @llvm.amdgcn.udot4(i32 _, i32 _, i32 _, i1 false)`.
"""

import re
from collections.abc import Sequence
from functools import partial

from devlibs.errors import LLVMError
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir.symbol import Call, Symbol
from devlibs.llvm.ir.syntax import split_at_type, type_at
from devlibs.llvm.ir.targeting import CODE_OBJECT_FLAG
from devlibs.llvm.toolchain import Toolchain
from devlibs.llvm.worker import Worker
from devlibs.targets import ARCHITECTURES, Variant

_TARGET_INTRINSICS = tuple(each.intrinsic_prefix for each in ARCHITECTURES.values())
# These tie a call to the rest of its module, so a trial could fail where the real call does not.
_NEEDS_CONTEXT = re.compile(r"@|\b(?:metadata|token|target)\b|^%")


def trial_of(call: Call) -> str | None:
    """None where the call cannot be tried by itself."""
    result = type_at(split_at_type(call.returned)[1])
    if any(map(_NEEDS_CONTEXT.search, [result, *call.arguments])):
        return None
    operands = (f"{type_at(text)} _" if "%" in text else text for text in call.arguments)
    return f"call {result} @{call.callee}({', '.join(operands)})"


def trials_in(function: Symbol) -> list[str]:
    """One for each call of an intrinsic that belongs to an architecture."""
    if not any(name.startswith(_TARGET_INTRINSICS) for name in function.uses):
        return []
    calls = (call for call in function.calls if call.callee.startswith(_TARGET_INTRINSICS))
    return list(dict.fromkeys(filter(None, map(trial_of, calls))))


def intrinsic_in(trial: str) -> str:
    return trial[trial.index("@") + 1 :].partition("(")[0]


def failing(
    trials: Sequence[str], variant: Variant, toolchain: Toolchain, features: Sequence[str] = ()
) -> list[str]:
    """The trials that the back end cannot compile for the variant. Runs in a worker."""
    machine = Machine(variant.triple, variant.cpu, ",".join([*variant.features, *features]))

    def compile_in_a_fork(some: Sequence[str], chosen: Toolchain) -> None:
        """LLVM refuses most calls by aborting, and a new worker would take ten times as long."""
        fork = Worker(forked=True)
        try:
            succeeded, error = fork.call((_compile, (_module(some, variant), machine, chosen), {}))
        finally:
            fork.close()
        if not succeeded:
            raise error

    def among(some: Sequence[str]) -> list[str]:
        try:
            if len(some) == 1:
                toolchain.attempt(partial(compile_in_a_fork, some))
            else:
                compile_in_a_fork(some, toolchain)
        except LLVMError:
            middle = len(some) // 2
            return among(some[:middle]) + among(some[middle:]) if middle else list(some)
        return []

    # If this one fails, the fault is not in the calls. It also sets the back end up for each fork.
    _compile(_module(["call i32 @llvm.ctpop.i32(i32 _)"], variant), machine, toolchain)
    return among(trials)


def _compile(module: str, machine: Machine, toolchain: Toolchain) -> None:
    toolchain.load(module).emit(machine, 0, assembly=True)


def _module(trials: Sequence[str], variant: Variant) -> str:
    pointer = f"ptr addrspace({variant.architecture.spaces.global_}) %result"
    lines = [f'target triple = "{variant.triple}"']
    lines += [_function(number, trial, pointer) for number, trial in enumerate(trials)]
    if versions := variant.processor.code_object_versions:
        lines.append("!llvm.module.flags = !{!0}")
        lines.append(f'!0 = !{{i32 1, !"{CODE_OBJECT_FLAG}", i32 {versions[-1]}00}}')
    return "\n".join(lines)


def _function(number: int, trial: str, pointer: str) -> str:
    """The operands are uniform, which every instruction accepts, and the result is used."""
    parameters = [pointer]

    def operand(found: re.Match[str]) -> str:
        parameters.append(f"{found[1]} inreg %operand{len(parameters)}")
        return f"{found[1]} %operand{len(parameters) - 1}"

    opening, bracket, operands = trial.partition(f"@{intrinsic_in(trial)}(")
    body = opening + bracket + re.sub(r"((?:\{[^}]*\}|[^,{])+) _(?=[,)])", operand, operands)
    if (result := opening.removeprefix("call ").strip()) != "void":
        body = f"%value = {body}\nstore volatile {result} %value, {pointer}"
    return f"define void @trial{number}({', '.join(parameters)}) nounwind {{\n{body}\nret void }}"
