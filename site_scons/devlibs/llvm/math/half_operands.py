"""Keeping f16 operands from a fault in the back end's selection of mixed-precision instructions.

`v_fma_mix` reads a half from either end of a 32-bit register. For a half in bits 16 to 31 of a
64-bit value, LLVM 23 hands it the whole pair of registers, and then refuses its own instruction.
From -O1 on, the back end narrows such values first.

`copysign(x, x)` is x to the last bit, gives each half a 32-bit register, and is folded away by
the optimiser. Turning the instruction off would not do, since a function that lacks the feature
also loses every feature that implies it, its processor's generation among them.
"""

import re
from itertools import count

from devlibs.llvm.function_writer import Prototype, lanes_of
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import NAME
from devlibs.targets import Architecture, llvm_version

_HALVES = r"(?:half|<\d+ x half>)"
# The back end does these in f32, and may fold the widening of their operands into an instruction.
_WIDENING = re.compile(
    rf"\n  %{NAME} = (?:(?:fdiv|fpext)(?: \w+)*? (?P<type>{_HALVES}) "
    rf"|[^@\n\"]*@llvm\.(?:exp|log|pow)(?:2|10)?\.(?:v\d+)?f16\((?P<argument>{_HALVES}) ).*"
)
_FROM_A_WIDER_VALUE = re.compile(r" x half>|= bitcast .* to half\b")


def are_misselected(architecture: Architecture, llvm_major: int) -> bool:
    return architecture.has_mixed_precision and llvm_version(llvm_major).misselects_half_operands


def set_apart(module: Module) -> bool:
    """Pass each half that may be widened through `copysign`. Return whether there was one."""
    declarations: dict[str, Prototype] = {}
    for function in module.functions():
        if "half" in function.text and _FROM_A_WIDER_VALUE.search(function.text):
            module.replace(_with_copies(function, declarations))
    for name in sorted(declarations.keys() - module.symbols.keys()):
        module.insert(declarations[name].declaration(name))
    return bool(declarations)


def _with_copies(function: Symbol, declarations: dict[str, Prototype]) -> Symbol:
    taken = set(re.findall(r"half\.\d+", function.text))
    names = (f"%half.{number}" for number in count() if f"half.{number}" not in taken)

    def instruction(found: re.Match[str]) -> str:
        kind, copies = found["type"] or found["argument"], []
        lanes = lanes_of(kind)[0]
        callee = f"llvm.copysign.{f'v{lanes}' if lanes else ''}f16"

        def copied(operand: re.Match[str]) -> str:
            declarations[callee] = Prototype(kind, (kind, kind))
            value, name = f"{kind} {operand[0]}", next(names)
            copies.append(f"\n  {name} = call {kind} @{callee}({value}, {value})")
            return name

        start = found.start("type" if found["type"] else "argument") - found.start()
        operands = re.sub(f"%{NAME}", copied, found[0][start:])
        return "".join(copies) + found[0][:start] + operands

    return Symbol(_WIDENING.sub(instruction, function.text))
