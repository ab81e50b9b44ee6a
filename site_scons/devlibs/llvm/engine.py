"""What devlibs asks of an LLVM, whether llvmlite's or an installation's tools."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from devlibs.errors import TargetError
from devlibs.targets import PROCESSORS, Processor, Variant
from devlibs.targets.processors import known_to

ATOMIC_STRATEGIES = {"dpp": "DPP", "iterative": "Iterative", "none": "None"}


class Machine(NamedTuple):
    """A target machine. With no processor, the optimiser assumes nothing about one."""

    triple: str
    cpu: str = ""
    features: str = ""

    @classmethod
    def of(cls, variant: Variant) -> "Machine":
        return cls(variant.triple, variant.cpu, ",".join(variant.features))

    @property
    def cc1_arguments(self) -> list[str]:
        features = (word for f in self.features.split(",") for word in ("-target-feature", f))
        return ["-target-cpu", self.cpu, *features]


def refuse_unknown_processor(processor: Processor, llvm_major: int) -> None:
    """LLVM would only warn, and generate code for no processor at all."""
    if processor.name in PROCESSORS and processor.name not in known_to(llvm_major):
        raise TargetError(
            f"LLVM {llvm_major} does not know {processor.name}; pass --llvm with the prefix of "
            f"LLVM {processor.first_llvm}"
        )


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


class LinkInput(NamedTuple):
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
        """The names that are declared and not defined, intrinsics among them."""

    def link(self, parts: Sequence[LinkInput]) -> None:
        """Link in the parts, taking only the linkonce definitions that are needed."""

    def merge(self, parts: Sequence[LinkInput]) -> None:
        """Link in the parts whole."""

    def run(self, passes: str, machine: Machine) -> None:
        """Run passes named as for `opt -passes`."""

    def optimise(self, tuning: Tuning, machine: Machine) -> None:
        """Run the default pipeline, with the target's callbacks."""

    def emit(
        self, machine: Machine, level: int, assembly: bool, atomics: str = "iterative"
    ) -> bytes:
        """Generate an object file or assembly. The module is of no further use."""


def default_pipeline(tuning: Tuning) -> tuple[str, list[str]]:
    """Return the passes, and LLVM's options for them.

    `default<ON>` chooses the vectorisers by level, whatever the pass builder is told. So options
    take them out, and at level 1 they are added at the end.
    """
    loops, slp = tuning.is_on(tuning.loop_vectorize), tuning.is_on(tuning.slp_vectorize)
    added = ["loop-vectorize"] * loops + ["slp-vectorizer"] * slp if tuning.opt == 1 else []
    passes = f"default<O{tuning.opt}>" + "".join(f",function({name})" for name in added)
    return passes, [f"-vectorize-loops={loops:d}", f"-vectorize-slp={slp:d}"]


def runnable(passes: str) -> str:
    """Named on its own, instcombine aborts unless one round is enough."""
    return re.sub(r"(?<![\w-])instcombine(?!<)", "instcombine<no-verify-fixpoint>", passes)


def atomics_option(strategy: str) -> str:
    return f"-amdgpu-atomic-optimizer-strategy={ATOMIC_STRATEGIES[strategy]}"
