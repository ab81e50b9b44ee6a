"""What one launch finds at each address: its arguments, variables and the runtime's data."""

from devlibs.simulate.launch import Grid
from devlibs.simulate.machine.memory import Allocation, Memory
from devlibs.simulate.reading import addresses
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.runtime import packets
from devlibs.simulate.runtime.arguments import Arguments


class Allocations:
    """Global memory lasts for the launch. Local memory is made anew for each batch."""

    def __init__(
        self,
        kernel: Kernel,
        grid: Grid,
        arguments: Arguments,
        dynamic_local: int,
        variables: dict[int, Allocation],
    ) -> None:
        self.variables = variables  # The module's own, which its constructors have written.
        self._kernel, self._grid, self._dynamic_local = kernel, grid, dynamic_local
        self._segment = arguments.segment
        self._globals = {each.base: each for each in arguments.arrays.values()}
        self._locals = {address: (name, size) for name, address, size in arguments.locals}
        addresses.LOCAL.check_size(dynamic_local)
        self._locals[addresses.DYNAMIC_LOCAL] = ("dynamic local memory", dynamic_local)
        self.local_bytes = kernel.static_local + sum(size for _, size in self._locals.values())

    def allocate(self, memory: Memory, base: int) -> Allocation | None:
        """Makes what belongs at an address when a batch first touches it."""
        program = self._kernel.program
        if base in self._locals:
            name, size = self._locals[base]
            return memory.local(name, base, size)
        symbol = program.symbols_by_address.get(base)
        if symbol is not None and not symbol.is_function:
            name = f"@{symbol.name}"
            if program.is_local(symbol):
                return memory.local(name, base, program.size_of(symbol))
            if base not in self.variables:
                image, writable = program.image_of(symbol), symbol.is_mutable
                self.variables[base] = Allocation.holding(name, base, image, writable)
            return self.variables[base]
        if base not in self._globals and (runtime := self._runtime_data(base)):
            self._globals[base] = Allocation.holding(runtime[0], base, runtime[1], writable=False)
        return self._globals.get(base)

    def _runtime_data(self, base: int) -> tuple[str, bytes] | None:
        if base == addresses.KERNEL_ARGUMENTS:
            return "the kernel's arguments", self._segment
        if base == addresses.IMPLICIT_ARGUMENTS:
            version = self._kernel.code_object_version
            name = f"the implicit arguments of code object version {version}"
            return name, packets.implicit_arguments(self._grid, version, self._dynamic_local)
        if base == addresses.DISPATCH_PACKET:
            return "the dispatch packet", packets.dispatch_packet(self._grid, self.local_bytes)
        return None
