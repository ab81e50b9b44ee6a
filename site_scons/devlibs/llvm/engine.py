"""What devlibs asks of an LLVM, whether llvmlite's or an installation's tools."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from devlibs.targets import Variant

ATOMIC_STRATEGIES = {"dpp": "DPP", "iterative": "Iterative", "none": "None"}


class Machine(NamedTuple):
    """A target machine. With no processor, the optimiser assumes nothing about one."""

    triple: str
    cpu: str = ""
    features: str = ""

    @classmethod
    def of(cls, variant: Variant) -> "Machine":
        return cls(variant.triple, variant.cpu, ",".join(variant.features))


class Tuning(NamedTuple):
    """The optimiser's level and switches. As in clang, a switch left None is on from level 2."""

    opt: int = 2
    loop_vectorize: bool | None = None
    slp_vectorize: bool | None = None
    interleave: bool | None = None
    unroll: bool | None = None
    inline_threshold: int | None = None

    def is_on(self, switch: bool | None) -> bool:
        return self.opt >= 2 if switch is None else switch


class Part(NamedTuple):
    """A module to link, and the definitions in it that are wanted."""

    bitcode: bytes
    names: Sequence[str]


class Engine(Protocol):
    """One module, held by an LLVM."""

    def replace(self, data: bytes | str) -> None:
        """Hold this bitcode or IR text instead."""

    def text(self) -> str: ...

    def bitcode(self) -> bytes: ...

    def verify(self) -> None: ...

    def data_layout(self, triple: str) -> str:
        """The layout that this LLVM uses for the triple."""

    def undefined(self) -> list[str]:
        """The names that are declared and not defined, intrinsics aside."""

    def link(self, parts: Sequence[Part]) -> None:
        """Link in the parts, taking only the linkonce definitions that are needed."""

    def merge(self, parts: Sequence[Part]) -> None:
        """Link in the parts whole."""

    def run(self, passes: str, machine: Machine) -> None:
        """Run passes named as for `opt -passes`."""

    def optimise(self, tuning: Tuning, machine: Machine) -> None:
        """Run the default pipeline, with the target's callbacks."""

    def emit(
        self, machine: Machine, level: int, assembly: bool, atomics: str = "iterative"
    ) -> bytes:
        """Generate an object file or assembly. The module is of no further use."""
