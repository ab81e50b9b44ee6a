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
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import NAME, quote, unquote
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
# The optimiser simplifies these by wave size, so it must be told the size.
LANE_INTRINSICS = tuple(
    f"llvm.amdgcn.{name}"
    for name in "ballot inverse.ballot icmp fcmp mbcnt readlane writelane wave. ds.bpermute".split()  # noqa: SIM905
)


def queries_to_loads(module: Module) -> None:
    """Replace each call that asks the wave size, or asks __nvvm_reflect, by a load."""
    queries = [name for name in QUERIES if name in module.symbols]
    if not queries:
        return
    callees = "|".join(map(re.escape, queries))
    call = re.compile(rf"^  (%{NAME}) = (?:\w*tail )?call [^@\n]*@({callees})\((.*)$", re.M)
    numbers = count()

    def load(found: re.Match[str]) -> str:
        result, callee, arguments = found.groups()
        asked = (WAVE_SIZE, None) if callee in _WAVE_QUERIES else _reflected(module, arguments)
        if not asked:
            return f"  {result} = add i32 0, 0"  # As LLVM answers a name that it does not know.
        control, comparison = asked
        kind = control_type(control)
        if control not in module.symbols:
            module.add(Symbol(f"@{control} = external hidden addrspace(4) constant {kind}"))
        loaded = f"load {kind}, ptr addrspace({module.symbols[control].address_space}) @{control}"
        if not comparison:
            return f"  {result} = {loaded}"
        value = f"%devlibs.reflect.{next(numbers)}"
        return (
            f"  {value} = {loaded}\n  {value}.is = icmp {comparison} {kind} {value}, 0\n"
            f"  {result} = zext i1 {value}.is to i32"
        )

    for function in module.functions():
        if any(query in function.text for query in queries):
            module.add(Symbol(call.sub(load, function.text)))
    for query in queries:
        if not users(module, query):
            del module.symbols[query]


def _reflected(module: Module, arguments: str) -> tuple[str, str | None] | None:
    name = re.search(rf"@({NAME})", arguments)
    string = name and re.search(r' c"([^"]*)\\00"', module.symbols[unquote(name[1])].text)
    if not string:
        raise InputError("__nvvm_reflect must be called with a string constant")
    return _REFLECTED.get(string[1])


def users(module: Module, name: str) -> list[Symbol]:
    spelled = f"@{quote(name)}"
    return [s for s in module.symbols.values() if spelled in s.text and name in s.uses]


def answer(module: Module, answers: Mapping[str, int]) -> None:
    """Make each control that the module mentions a private constant, ready to be folded."""
    for name, value in answers.items():
        if control := module.symbols.get(name):
            if control.is_function or not re.fullmatch(r"i\d+", control.value_type):
                raise InputError(f"the control {name} must be declared as an integer constant")
            kind, bits = control.value_type, int(control.value_type[1:])
            if not -(2 ** (bits - 1)) <= value < 2**bits:
                raise InputError(f"the control {name} is an {kind}, which cannot hold {value}")
            space = f"addrspace({control.address_space})"
            module.add(Symbol(f"@{quote(name)} = private {space} constant {kind} {value}"))
            for elements in module.used.values():
                elements.pop(name, None)


def defined_controls(module: Module) -> dict[str, int]:
    """The values that a module itself gives to ROCm's control constants."""
    known = (module.symbols.get(name) for name in (*FIXED_CONTROLS, *OPTION_CONTROLS.values()))
    defined = (s for s in known if s and s.is_defined and not s.is_function and not s.is_alias)
    values = {symbol.name: re.match(r"-?\d+", symbol.initializer) for symbol in defined}
    return {name: int(value[0]) for name, value in values.items() if value}


class Step(NamedTuple):
    """An instruction that combines the value so far with a constant."""

    operation: str
    bits: int
    operands: tuple[int, ...]


# All that some code can learn from a control: the result of these steps on its value.
Probe = tuple[Step, ...]

_ARITHMETIC = {"add": operator.add, "and": operator.and_, "or": operator.or_}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_STEP = re.compile(
    rf"  (%{NAME}) = (?:(add|and|or)(?: n[su]w| disjoint)*|icmp(?: samesign)? (\w+)) "
    rf"i(\d+) %{NAME}, (-?\d+)(?:, !dbg !\d+)?$"
)


def probes(module: Module, controls: Collection[str]) -> dict[str, list[Probe]]:
    """Find what the module can learn from each control that it uses.

    Most code only compares the ISA version with a few numbers. Values that agree on every probe
    fold to the same module, so only one of them needs folding.
    """
    found = {}
    for control in filter(module.symbols.__contains__, controls):
        asked = {probe for user in users(module, control) for probe in _probes_in(user, control)}
        found[control] = sorted(asked)
    return found


def _probes_in(user: Symbol, control: str) -> Iterator[Probe]:
    load = re.compile(rf"  (%{NAME}) = load i\d+, ptr (?:addrspace\(\d+\) )?@")
    for line in _lines_using(user.text, f"@{quote(control)}"):
        loaded = load.match(line)
        yield from _probes_from(user.text, loaded[1], ()) if loaded else [()]


def _probes_from(text: str, value: str, steps: Probe) -> Iterator[Probe]:
    for line in _lines_using(text, value):
        if line.startswith(f"  {value} = "):
            continue
        step = _STEP.match(line)
        if step and len(steps) < 4:
            further = (*steps, Step(step[2] or step[3], int(step[4]), (int(step[5]),)))
            yield from [further] if step[3] else _probes_from(text, step[1], further)
        elif switch := re.match(r"  switch i(\d+) ", line):
            # Every case label in the function: more than this switch's, which does no harm.
            cases = sorted({int(case) for case in re.findall(r"\n    i\d+ (-?\d+), label", text)})
            yield (*steps, Step("switch", int(switch[1]), tuple(cases)))
        elif frozen := re.match(rf"  (%{NAME}) = freeze ", line):
            yield from _probes_from(text, frozen[1], steps)
        else:
            yield steps


def _lines_using(text: str, name: str) -> Iterator[str]:
    for use in re.finditer(rf"{re.escape(name)}(?![-\w$.])", text):
        end = text.find("\n", use.end())
        yield text[text.rfind("\n", 0, use.start()) + 1 : end if end >= 0 else None]


def observe(probe: Probe, value: int) -> int | None:
    for operation, bits, operands in probe:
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
