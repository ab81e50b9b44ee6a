"""The questions that code asks about its target, and their answers.

Every question is first made a load of a control constant, so that there is one way to answer.
"""

import operator
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from devlibs.errors import InputError
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Call, Symbol
from devlibs.llvm.ir.syntax import NAME, quote, string_bytes, tokens, unquote
from devlibs.targets.architectures import AddressSpaces
from devlibs.targets.controls import (
    FIXED_CONTROLS,
    ISA_VERSION,
    OPTION_CONTROLS,
    WAVE_SIZE,
    control_type,
)

_WAVE_QUERIES = ("llvm.amdgcn.wavefrontsize", "llvm.nvvm.read.ptx.sreg.warpsize")
_REFLECTORS = ("__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect")
QUERIES = (*_WAVE_QUERIES, *_REFLECTORS)
# What __nvvm_reflect can be asked: a control, and the comparison with zero that gives the answer.
_REFLECTED = {
    "__CUDA_ARCH": (ISA_VERSION, None),
    "__CUDA_FTZ": (OPTION_CONTROLS["flush_denormals"], "ne"),
    "__CUDA_PREC_SQRT": (OPTION_CONTROLS["rounded_sqrt"], "ne"),
    "__CUDA_PREC_DIV": (OPTION_CONTROLS["unsafe_math"], "eq"),
}
_ROCM_CONTROLS = (*FIXED_CONTROLS, *OPTION_CONTROLS.values())
# The optimiser simplifies these by wave size, so it must be told the size.
LANE_INTRINSICS = tuple(
    f"llvm.amdgcn.{name}"
    for name in "ballot inverse.ballot icmp fcmp mbcnt readlane writelane wave. ds.bpermute".split()  # noqa: SIM905
)


def queries_to_loads(module: Module) -> None:
    """Replace each call that asks the wave size, or asks __nvvm_reflect, by a load."""
    queries = [name for name in QUERIES if module.external(name)]
    numbers = count()

    def load(call: Call) -> str | None:
        if call.callee not in queries or not call.result:
            return None
        asked = (WAVE_SIZE, None) if call.callee in _WAVE_QUERIES else _reflected(module, call)
        if not asked:
            return f"{call.result} = add i32 0, 0"  # As LLVM answers a name that it does not know.
        control, comparison = asked
        kind = control_type(control)
        if control not in module.symbols:
            space = f"addrspace({AddressSpaces().constant})"
            module.insert(Symbol(f"@{control} = external hidden {space} constant {kind}"))
        loaded = f"load {kind}, ptr addrspace({module.symbols[control].address_space}) @{control}"
        if not comparison:
            return f"{call.result} = {loaded}"
        value = f"%devlibs.reflect.{next(numbers)}"
        return (
            f"{value} = {loaded}\n{value}.is = icmp {comparison} {kind} {value}, 0\n"
            f"{call.result} = zext i1 {value}.is to i32"
        )

    if queries:
        namesakes = (n for n in _ROCM_CONTROLS if n in module.symbols and not module.external(n))
        module.rename({name: module.free_name(name) for name in namesakes})
    for query in queries:
        for function in users(module, query):
            module.replace(function.with_calls(load))
        for user in users(module, query):
            raise InputError(f"{user.name} uses {query} other than by calling it for its value")
        del module.symbols[query]


def _reflected(module: Module, call: Call) -> tuple[str, str | None] | None:
    words = tokens(" ".join(call.arguments))
    named = [module.symbols[unquote(word[1:])] for word in words if word[0] == "@"]
    is_plain = len(named) == 1 and not named[0].is_function and "getelementptr" not in words
    value = tokens(named[0].initializer)[:1] if is_plain and named[0].is_defined else []
    if not value or not value[0].startswith(('c"', "zeroinitializer")):
        raise InputError("__nvvm_reflect must be called with a string constant")
    return _REFLECTED.get(string_bytes(value[0]).partition(b"\0")[0].decode(errors="replace"))


def users(module: Module, name: str) -> list[Symbol]:
    spelled = f"@{quote(name)}"
    return [s for s in module.symbols.values() if spelled in s.text and name in s.uses]


def check(module: Module, answers: Mapping[str, int]) -> None:
    """Refuse an answer that the module's declaration of the control cannot hold."""
    for name, value in answers.items():
        if control := module.external(name):
            if control.is_function or not re.fullmatch(r"i\d+", control.value_type):
                raise InputError(f"the control {name} must be declared as an integer constant")
            kind, bits = control.value_type, int(control.value_type[1:])
            if not -(2 ** (bits - 1)) <= value < 2**bits:
                raise InputError(f"the control {name} is an {kind}, which cannot hold {value}")


def answer(module: Module, answers: Mapping[str, int]) -> None:
    """Make each control that the module mentions a private constant, ready to be folded."""
    check(module, answers)
    for name, value in answers.items():
        if control := module.external(name):
            kind = f"addrspace({control.address_space}) constant {control.value_type}"
            align = f", align {control.alignment}" if control.alignment else ""
            module.replace(Symbol(f"@{quote(name)} = private {kind} {value}{align}"))
            module.release(name)


def defined_controls(module: Module) -> dict[str, int]:
    """The values that a module itself gives to ROCm's control constants."""
    known = (module.symbols.get(name) for name in _ROCM_CONTROLS)
    defined = (s for s in known if s and s.is_defined and not s.is_function and not s.is_alias)
    values = {symbol.name: re.match(r"-?\d+", symbol.initializer) for symbol in defined}
    return {name: int(value[0]) for name, value in values.items() if value}


class ArithmeticStep(NamedTuple):
    """An instruction that combines the value so far with a constant."""

    operation: str
    bits: int
    operands: tuple[int, ...]


# A comparison that code makes against a control. With no steps, the code sees the whole value.
Comparison = tuple[ArithmeticStep, ...]

_ARITHMETIC = {"add": operator.add, "and": operator.and_, "or": operator.or_}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_WRITE = re.compile(rf"  (store|%{NAME} = (atomicrmw|cmpxchg)) ")
_STEP = re.compile(
    rf"  (%{NAME}) = (?:(add|and|or)(?: n[su]w| disjoint)*|icmp(?: samesign)? (\w+)) "
    rf"i(\d+) %{NAME}, (-?\d+)(?:, !dbg !\d+)?$"
)


def comparisons(module: Module, controls: Collection[str]) -> dict[str, list[Comparison]]:
    """Find what the module can learn from each control that it uses.

    Most code only compares the ISA version with a few numbers. Values that agree on every one
    fold to the same module, so only one of them needs folding.
    """
    found = {}
    for control in filter(module.external, controls):
        asked = {each for user in users(module, control) for each in _comparisons_in(user, control)}
        found[control] = sorted(asked)
    return found


def _comparisons_in(user: Symbol, control: str) -> Iterator[Comparison]:
    load = re.compile(rf"  (%{NAME}) = load i\d+, ptr (?:addrspace\(\d+\) )?@")
    lines = list(_lines_using(user.text, spelled := f"@{quote(control)}"))
    for line in lines or [""]:  # A use that is not found, or not understood, sees the whole value.
        if _WRITE.match(line) and spelled in _written(tokens(line)):
            raise InputError(f"{user.name} writes to the control {control}, which is a constant")
        loaded = load.match(line)
        yield from _comparisons_from(user.text, loaded[1], ()) if loaded else [()]


def _written(words: list[str]) -> list[str]:
    """The operand of a store or atomic operation that says where it writes."""
    comma = words.index(",") if "," in words else 0
    return words[comma:] if words[0] == "store" else words[:comma]


def _comparisons_from(text: str, value: str, steps: Comparison) -> Iterator[Comparison]:
    for line in _lines_using(text, value):
        if line.startswith(f"  {value} = "):
            continue
        step = _STEP.match(line)
        if step and len(steps) < 4:
            further = (*steps, ArithmeticStep(step[2] or step[3], int(step[4]), (int(step[5]),)))
            yield from [further] if step[3] else _comparisons_from(text, step[1], further)
        elif switch := re.match(r"  switch i(?!1 )(\d+) ", line):
            # Every case label in the function: more than this switch's, which does no harm.
            cases = sorted({int(case) for case in re.findall(r"\n    i\d+ (-?\d+), label", text)})
            yield (*steps, ArithmeticStep("switch", int(switch[1]), tuple(cases)))
        elif frozen := re.match(rf"  (%{NAME}) = freeze ", line):
            yield from _comparisons_from(text, frozen[1], steps)
        else:
            yield steps


def _lines_using(text: str, name: str) -> Iterator[str]:
    for use in re.finditer(rf"{re.escape(name)}(?![-\w$.])", text):
        end = text.find("\n", use.end())
        yield text[text.rfind("\n", 0, use.start()) + 1 : end if end >= 0 else None]


def observe(comparison: Comparison, value: int) -> int | None:
    for operation, bits, operands in comparison:
        mask, sign = 2**bits - 1, 2 ** (bits - 1)
        if operation == "switch":
            return next((case for case in operands if (case - value) & mask == 0), None)
        if operation in _ARITHMETIC:
            value = _ARITHMETIC[operation](value, operands[0]) & mask
        else:
            # Adding the sign bit turns a signed comparison into an unsigned one.
            bias = sign if operation[0] == "s" else 0
            value = _COMPARISONS[operation[-2:]]((value + bias) & mask, (operands[0] + bias) & mask)
    return value
