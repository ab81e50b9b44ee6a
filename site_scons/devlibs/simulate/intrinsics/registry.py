"""How an intrinsic is described: as IR for LLVM to compute, or as a function over all lanes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.reading.datatypes import Type, scalar_of
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.reading.reader import Operand
from devlibs.simulate.values import Array, Value, derived

_TYPE_SUFFIXES = r"(?:\.(?:v\d+)?(?:i|f|bf|p)\d+)*"


@dataclass(frozen=True)
class IntrinsicCall:
    name: str
    match: re.Match[str]
    arguments: list[Operand]
    result: Type
    kernel: Kernel
    flushed: frozenset[str]  # The float types whose denormals the function's mode flushes.
    allows_approximation: bool

    def immediate(self, position: int) -> int:
        return self.arguments[position].number

    def returns(self, data: Array, *sources: Value) -> Value:
        """The data in the result's type, undefined wherever one of the sources is."""
        return derived(data.astype(scalar_of(self.result).dtype, copy=False), *sources)


def by_mode(call: IntrinsicCall) -> frozenset[str]:
    return call.flushed


def never(call: IntrinsicCall) -> frozenset[str]:
    return frozenset()


@dataclass(frozen=True)
class IrTemplate:
    """IR that computes %result from %a, %b and so on.

    The template may use the pattern's groups, the {result} and {first} operand's types, the typed
    {operands}, and the last argument as an {immediate}.
    """

    template: str
    flushes: Callable[[IntrinsicCall], frozenset[str]] = never
    operands: int | None = None  # How many of the arguments are operands; by default all.
    elementwise: bool = True


@dataclass(frozen=True)
class PythonModel:
    """A function of the call, the scope and each argument's leaves."""

    function: Callable[..., Value | Sequence[Value] | None]
    role: WholeWaveRole
    waits: bool


Model = IrTemplate | PythonModel
_F = TypeVar("_F", bound=Callable[..., Value | Sequence[Value] | None])
_models: list[tuple[str, Model]] = []


def register(pattern: str, model: Model) -> None:
    """The pattern is of the name without `llvm.` in front and without type suffixes."""
    _models.append((pattern, model))


def intrinsic(
    pattern: str, role: WholeWaveRole = WholeWaveRole.PURE, *, waits: bool = False
) -> Callable[[_F], _F]:
    def registered(function: _F) -> _F:
        register(pattern, PythonModel(function, role, waits))
        return function

    return registered


def calling(name: str) -> str:
    """The template for a call of a generic intrinsic."""
    return f"%result = call {{result}} @llvm.{name}({{operands}})"


@cache
def look_up(name: str) -> tuple[Model, re.Match[str]] | None:
    for pattern, model in _models:
        if match := re.fullmatch(rf"llvm\.(?:{pattern}){_TYPE_SUFFIXES}", name):
            return model, match
    return None
