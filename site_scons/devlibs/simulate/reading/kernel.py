"""What one kernel's attributes say about the hardware and the modes that it runs in."""

import re
from contextlib import suppress
from functools import cached_property

from devlibs.errors import TargetError
from devlibs.llvm.ir import denormals, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import quote
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading.program import Program
from devlibs.simulate.reading.reader import Reader
from devlibs.targets import PROCESSORS, Processor, Variant
from devlibs.targets.controls import CODE_OBJECT_VERSIONS
from devlibs.targets.features import features_of

_LARGEST_WORKGROUP = 1024


class Kernel:
    def __init__(self, module: Module, symbol: Symbol) -> None:
        self.program = Program(module)
        self.symbol = symbol
        self.name = symbol.name
        self.address = self.program.address_of(f"@{quote(self.name)}")
        self._constructors = module.constructors()
        self.constructors = [self.program.address_of(f"@{quote(n)}") for n in self._constructors]
        self.parameters = self.program.parameters(symbol)
        self.architecture = self.program.architecture
        try:
            claim = targeting.claim(module, symbol)
            self.processor = self._processor(claim.cpu)
            self.variant = Variant(self.processor, claim.wave or self.processor.waves[0]).checked()
        except TargetError as error:
            raise SimulationError(f"{self.name}: {error}") from None
        self.wave = self.variant.wave
        limits = module.attributes(symbol).get("amdgpu-flat-work-group-size")
        self.largest_group = int(limits.partition(",")[2]) if limits else _LARGEST_WORKGROUP
        self.code_object_version = targeting.code_object_version(module) or CODE_OBJECT_VERSIONS[-1]

    @property
    def generation(self) -> int:
        """AMD's major version: 9 for gfx942, 11 for gfx1100."""
        return self.processor.isa_version // 1000

    @cached_property
    def static_local(self) -> int:
        """The bytes of local memory in the variables that the kernel can reach."""
        variables = (symbol for symbol in self.reachable if not symbol.is_function)
        local = (each for each in variables if self.program.is_local(each))
        return sum(map(self.program.size_of, local))

    @cached_property
    def private_bytes(self) -> int:
        """Roughly what a lane needs: the private arrays and structs of all that it may call."""
        total = 0
        for symbol in self.reachable:
            for aggregate in re.findall(r" = alloca ([\[{<%].*)", symbol.text):
                with suppress(SimulationError):  # It is reported if a lane gets there.
                    total += Reader(aggregate, self.program).type().size
        return total

    @cached_property
    def reachable(self) -> list[Symbol]:
        """The kernel, the constructors, and all that they use."""
        seen = {self.name, *self._constructors}
        reached = [self.program.module.symbols[name] for name in sorted(seen)]
        for symbol in reached:  # The list grows as we go.
            reached += [self.program.module.symbols[n] for n in symbol.uses if n not in seen]
            seen.update(symbol.uses)
        return reached

    def require(self, feature: str | None, what: str) -> None:
        if feature is not None and feature not in features_of(self.processor):
            raise self.lacks(what)

    def lacks(self, what: str) -> SimulationError:
        return SimulationError(f"{self.processor.name} does not have {what}")

    def flushed_types(self, function: str) -> frozenset[str]:
        """The float types whose denormals are flushed in a function that this kernel calls."""
        module, is_shared = self.program.module, self.architecture.has_mode_register
        attributes = module.attributes(self.symbol if is_shared else module.symbols[function])
        flushed = denormals.flushed_types(attributes)
        return flushed if is_shared else flushed & {"float"}

    def _processor(self, name: str | None) -> Processor:
        if name in PROCESSORS and PROCESSORS[name].architecture is self.architecture:
            return PROCESSORS[name]
        raise SimulationError(
            f"{self.name} is for {f'the unknown processor {name}' if name else 'no processor'}; "
            "link it first, with mcpu set to a processor that devlibs knows"
        )
