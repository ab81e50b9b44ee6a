"""Carry out a launch, batch by batch. This runs in a worker process."""

import re
from functools import lru_cache
from math import prod

import numpy as np

from devlibs.errors import some, suggestion
from devlibs.llvm.binding import llvm
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import quote
from devlibs.simulate import addresses, packets
from devlibs.simulate.arguments import Arguments
from devlibs.simulate.barriers import Barriers
from devlibs.simulate.batch import Batch
from devlibs.simulate.code import Function
from devlibs.simulate.datatypes import align_up
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.kernel import Kernel
from devlibs.simulate.launch import Grid, Launch, Report
from devlibs.simulate.memory import Allocation, Memory
from devlibs.simulate.scheduler import Scheduler
from devlibs.simulate.translate import translate
from devlibs.simulate.values import Array

# Enough to hide the cost of interpreting a step, and few enough to stay in the cache.
_LANES_IN_A_BATCH = 16384


def kernel_names(linked: bytes) -> list[str]:
    return list(_Loaded.of(linked).names)


def dispatch(linked: bytes, launch: Launch, given: list[object]) -> tuple[Report, dict[int, Array]]:
    """Returns the bytes of each array that was written, by its position among the arguments."""
    kernel = _Loaded.of(linked).kernel(launch.kernel)
    with np.errstate(all="ignore"):
        return _Dispatch(kernel, launch, given).run()


class _Loaded:
    """A module, with the translations of the kernels that have run."""

    def __init__(self, linked: bytes) -> None:
        context = llvm.create_context()
        try:
            if linked.startswith(b"BC\xc0\xde"):
                parsed = llvm.parse_bitcode(linked, context)
            else:
                parsed = llvm.parse_assembly(linked.decode(), context)
            with parsed:
                parsed.verify()
                self._module = Module.parse(str(parsed))
        except (RuntimeError, UnicodeDecodeError) as error:
            reason = "" if isinstance(error, UnicodeDecodeError) else f": {str(error).strip()}"
            raise SimulationError(
                f'the kernel is not valid IR; link it with emit="bitcode" or emit="ir"{reason}'
            ) from None
        self.names = [symbol.name for symbol in self._module.functions() if symbol.is_kernel]
        self._kernels: dict[str, Kernel] = {}

    @staticmethod
    @lru_cache(32)
    def of(linked: bytes) -> "_Loaded":
        return _Loaded(linked)

    def kernel(self, name: str | None) -> Kernel:
        if not self.names:
            raise SimulationError("the module defines no kernel")
        if name is None and len(self.names) > 1:
            raise SimulationError(f"choose a kernel with kernel=: there are {some(self.names)}")
        name = name or self.names[0]
        if name not in self.names:
            hint = suggestion(name, self.names) or f"; there are {some(self.names)}"
            raise SimulationError(f"the module has no kernel {name}{hint}")
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._module, self._module.symbols[name])
        return self._kernels[name]


class _Dispatch:
    def __init__(self, kernel: Kernel, launch: Launch, given: list[object]) -> None:
        self._kernel, self._launch = kernel, launch
        self._grid = grid = Grid.of(launch, kernel.wave)
        if prod(grid.group_size) > kernel.largest_group:
            raise SimulationError(
                f"{kernel.name} was compiled for workgroups of at most {kernel.largest_group} "
                f"work-items, not {prod(grid.group_size)}"
            )
        if kernel.is_nvidia and any(map(int.__mod__, grid.global_size, grid.group_size)):
            raise SimulationError("on NVIDIA, global_size must be a multiple of group_size")
        self._arguments = Arguments(kernel, given)
        addresses.LOCAL.base(0, launch.dynamic_local)
        self._locals = {address: (name, size) for name, address, size in self._arguments.locals}
        self._locals[addresses.DYNAMIC_LOCAL] = ("dynamic local memory", launch.dynamic_local)
        self._globals = {each.base: each for each in self._arguments.arrays.values()}

    def run(self) -> tuple[Report, dict[int, Array]]:
        kernel, grid = self._kernel, self._grid
        entry = self._function_at(kernel.program.address_of(f"@{quote(kernel.name)}"))
        per_batch = _LANES_IN_A_BATCH // align_up(prod(grid.group_size), kernel.wave)
        groups, steps = range(grid.group_count), 0
        for first in groups[::per_batch]:
            batch = Batch(self._launch, grid, kernel.wave, groups[first : first + per_batch])
            batch.memory = Memory(batch, self._allocate)
            batch.barriers = Barriers(batch)
            scheduler = Scheduler(batch, self._function_at)
            try:
                scheduler.run(entry, [batch.constant(*leaf) for leaf in self._arguments.leaves])
            finally:
                del batch.memory, batch.barriers  # Frees them now, although they form cycles.
            steps += scheduler.steps
        report = Report(kernel.name, kernel.processor.name, kernel.wave, len(groups), steps)
        arrays = self._arguments.arrays
        return report, {position: each.data for position, each in arrays.items() if each.written}

    def _function_at(self, address: int) -> Function:
        functions = self._kernel.functions
        if address not in functions:
            symbol = self._kernel.program.symbols_by_address.get(address)
            if symbol is None or not symbol.is_function:
                raise SimulationError(f"there is no function at the address {address:#x}")
            functions[address] = translate(self._kernel, symbol)
        return functions[address]

    def _allocate(self, memory: Memory, base: int) -> Allocation | None:
        """Makes what belongs at an address when a batch first touches it."""
        program = self._kernel.program
        if base in self._locals:
            name, size = self._locals[base]
            return memory.local(name, base, size)
        symbol = program.symbols_by_address.get(base)
        if symbol is not None and not symbol.is_function:
            if symbol.address_space == addresses.LOCAL_ADDRESS_SPACE:
                return memory.local(f"@{symbol.name}", base, program.size_of(symbol))
            if base not in self._globals:
                image = program.image_of(symbol)
                writable = not re.search(r"^\S+ = [^\[{<]*\bconstant ", symbol.text)
                self._globals[base] = Allocation.holding(f"@{symbol.name}", base, image, writable)
        elif base not in self._globals and (runtime := self._runtime_data(base)):
            self._globals[base] = Allocation.holding(runtime[0], base, runtime[1], writable=False)
        return self._globals.get(base)

    def _runtime_data(self, base: int) -> tuple[str, bytes] | None:
        grid, dynamic = self._grid, self._launch.dynamic_local
        if base == addresses.KERNEL_ARGUMENTS:
            return "the kernel's arguments", self._arguments.segment
        if base == addresses.IMPLICIT_ARGUMENTS:
            version = self._kernel.code_object_version
            name = f"the implicit arguments of code object version {version}"
            return name, packets.implicit_arguments(grid, version, dynamic)
        if base == addresses.DISPATCH_PACKET:
            local_bytes = self._kernel.static_local + sum(size for _, size in self._locals.values())
            return "the dispatch packet", packets.dispatch_packet(grid, local_bytes)
        return None
