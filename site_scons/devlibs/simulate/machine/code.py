"""A function as the scheduler runs it: blocks of steps over numbered registers."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from devlibs.simulate.machine.scope import Operation
from devlibs.simulate.reading.datatypes import Scalar


class WholeWaveRole(Enum):
    """How a step takes part in whole-wave mode."""

    PURE = auto()  # It can run in inactive lanes too.
    EFFECT = auto()  # It cannot.
    OPENS = auto()  # set.inactive
    CLOSES = auto()  # strict.wwm


@dataclass
class Step:
    operation: Operation
    inputs: list[int]
    outputs: list[int]
    text: str
    role: WholeWaveRole = WholeWaveRole.PURE
    whole_wave: bool = False


@dataclass
class Edge:
    """A way to another block, with the registers that its phis copy."""

    target: int
    sources: list[int] = field(default_factory=list)
    destinations: list[int] = field(default_factory=list)
    repeats: bool = False


@dataclass
class Branch:
    """Lanes whose selector equals a case take its edge; the rest take the default."""

    default: Edge
    selector: int | None = None
    cases: list[tuple[int, Edge]] = field(default_factory=list)

    @property
    def inputs(self) -> list[int]:
        edges = [self.default, *(edge for _, edge in self.cases)]
        selector = [] if self.selector is None else [self.selector]
        return selector + [source for edge in edges for source in edge.sources]


@dataclass
class Invoke:
    """A call of a function, which returns to the next block."""

    callee: int
    arguments: list[int]
    results: list[int]
    returns: list[Scalar]

    @property
    def inputs(self) -> list[int]:
        return [self.callee, *self.arguments]


@dataclass
class Return:
    inputs: list[int]


Exit = Branch | Invoke | Return


@dataclass
class BasicBlock:
    steps: list[Step] = field(default_factory=list)
    exit: Exit = field(default_factory=lambda: Return([]))
    exit_text: str = ""
    # Results that other blocks read, so that lanes elsewhere must keep their own.
    escaping: list[int] = field(default_factory=list)


@dataclass
class Function:
    name: str
    parameters: list[int] = field(default_factory=list)
    signature: list[Scalar] = field(default_factory=list)
    constants: dict[tuple[Scalar, int], int] = field(default_factory=dict)
    register_count: int = 0
    blocks: list[BasicBlock] = field(default_factory=list)
