"""A linked module: its types, and where its variables and functions are."""

import re

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import quote, unquote
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading.addresses import DYNAMIC_LOCAL, LOCAL, VARIABLES
from devlibs.simulate.reading.datatypes import Scalar, Type, integer
from devlibs.simulate.reading.reader import Operand, Reader
from devlibs.targets import ARCHITECTURES, architecture_of


class Program:
    """Hands out addresses as code mentions symbols, so a kernel pays only for what it uses."""

    def __init__(self, module: Module) -> None:
        self.module = module
        if (architecture := architecture_of(module.triple)) is None:
            names = " and ".join(each.name for each in ARCHITECTURES.values())
            raise SimulationError(
                f"the module is for {module.triple or 'no target'}; only {names} kernels can be "
                "simulated"
            )
        self.architecture = architecture
        layout = module.data_layout or architecture.pointer_layout
        self._pointer_bits = {int(n): int(bits) for n, bits in re.findall(r"p(\d+):(\d+)", layout)}
        self._max_alignment = 16 if "i128:128" in layout else 8
        self._types: dict[str, Type] = {}
        self._addresses: dict[str, int] = {}
        self._images: dict[str, bytes] = {}
        self._local_count = 0
        self.symbols_by_address: dict[int, Symbol] = {}

    def pointer_type(self, address_space: int) -> Scalar:
        bits = self._pointer_bits.get(address_space, 64)
        if bits > 64:
            raise SimulationError(f"the simulator does not model address space {address_space}")
        return integer(bits, address_space=address_space)

    def integer_type(self, bits: int) -> Scalar:
        return integer(bits, self._max_alignment if bits > 64 else 8)

    def named_type(self, name: str) -> Type:
        if name not in self._types:
            self._types[name] = Reader(self.module.type_body(name), self).type()
        return self._types[name]

    def parameters(self, function: Symbol) -> list[Operand]:
        return [Reader(text, self).operand() for text in function.parameters]

    def address_of(self, name: str) -> int:
        if name not in self._addresses:
            symbol = self.module.symbols[unquote(name[1:])]
            self._addresses[name] = address = self._place(symbol)
            if address:
                self.symbols_by_address.setdefault(address, symbol)
        return self._addresses[name]

    def is_local(self, symbol: Symbol) -> bool:
        """Whether it is a variable that each workgroup has a copy of."""
        return not symbol.is_function and symbol.address_space == self.architecture.spaces.local

    def size_of(self, variable: Symbol) -> int:
        return Reader(variable.value_type, self).type().size

    def image_of(self, variable: Symbol) -> bytes:
        """A global variable's first contents."""
        if variable.name not in self._images:
            reader = Reader(f"{variable.value_type} {variable.initializer}", self)
            self._images[variable.name] = reader.image(reader.type())
        return self._images[variable.name]

    def _place(self, symbol: Symbol) -> int:
        if symbol.is_alias:
            return self.address_of(f"@{quote(self.module.aliasee(symbol).name)}")
        if self.is_local(symbol):
            if self.size_of(symbol) == 0:
                return DYNAMIC_LOCAL
            self._local_count += 1
            return LOCAL.base(self._local_count, self.size_of(symbol))
        if symbol.linkage == "extern_weak":
            return 0
        if not symbol.is_defined:
            raise SimulationError(f"{symbol.name} is not defined; link the kernel first")
        return VARIABLES.base(len(self._addresses))
