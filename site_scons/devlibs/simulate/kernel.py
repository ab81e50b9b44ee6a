"""What one kernel's attributes say about the hardware and the modes that it runs in."""

import re
from contextlib import suppress
from functools import cached_property

from devlibs.errors import TargetError
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import quote
from devlibs.simulate.addresses import LOCAL_ADDRESS_SPACE
from devlibs.simulate.code import Function
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.program import Program
from devlibs.simulate.reader import Reader
from devlibs.targets import NVPTX, PROCESSORS, Processor, Variant
from devlibs.targets.features import features_of, parse_features

_LARGEST_WORKGROUP = 1024
_DEFAULT_CODE_OBJECT_VERSION = "i32 600"


class Kernel:
    def __init__(self, module: Module, symbol: Symbol) -> None:
        self.program = Program(module)
        self.symbol = symbol
        self.name = symbol.name
        self.address = self.program.address_of(f"@{quote(self.name)}")
        self.parameters = self.program.parameters(symbol)
        self.functions: dict[int, Function] = {}  # Translated so far, by address.
        attributes = module.attributes(symbol)
        self.processor = self._processor(attributes.get("target-cpu") or "")
        self.is_nvidia = self.processor.triple == NVPTX
        try:
            wave = parse_features(attributes.get("target-features") or "").wave
            self.wave = Variant(self.processor, wave or self.processor.waves[0]).checked().wave
        except TargetError as error:
            raise SimulationError(f"{self.name}: {error}") from None
        limits = attributes.get("amdgpu-flat-work-group-size") or f"1,{_LARGEST_WORKGROUP}"
        self.largest_group = int(limits.partition(",")[2])
        version = module.flag("amdhsa_code_object_version") or _DEFAULT_CODE_OBJECT_VERSION
        self.code_object_version = int(version.split()[1]) // 100

    @property
    def generation(self) -> int:
        """AMD's major version: 9 for gfx942, 11 for gfx1100."""
        return self.processor.isa_version // 1000

    @cached_property
    def static_local(self) -> int:
        """The bytes of local memory in the variables that the kernel can reach."""
        variables = (symbol for symbol in self._reachable if not symbol.is_function)
        local = (each for each in variables if each.address_space == LOCAL_ADDRESS_SPACE)
        return sum(map(self.program.size_of, local))

    @cached_property
    def private_bytes(self) -> int:
        """Roughly what a lane needs: the private arrays and structs of all that it may call."""
        total = 0
        for symbol in self._reachable:
            for aggregate in re.findall(r" = alloca ([\[{<%].*)", symbol.text):
                with suppress(SimulationError):  # It is reported if a lane gets there.
                    total += Reader(aggregate, self.program).type().size
        return total

    @cached_property
    def _reachable(self) -> list[Symbol]:
        reached, seen = [self.symbol], {self.name}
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
        """AMD's mode register is set once, by the kernel. PTX chooses for each instruction."""
        module = self.program.module
        attributes = module.attributes(module.symbols[function] if self.is_nvidia else self.symbol)
        general = attributes.get("denormal-fp-math") or ""
        single = attributes.get("denormal-fp-math-f32") or general
        modes = {"float": single} | ({} if self.is_nvidia else {"half": general, "double": general})
        flushing = ("preserve-sign", "positive-zero")
        return frozenset(name for name, mode in modes.items() if mode.startswith(flushing))

    def _processor(self, name: str) -> Processor:
        if name in PROCESSORS and PROCESSORS[name].triple == self.program.triple:
            return PROCESSORS[name]
        raise SimulationError(
            f"{self.name} is for {f'the unknown processor {name}' if name else 'no processor'}; "
            "link it first, with mcpu set to a processor that devlibs knows"
        )
