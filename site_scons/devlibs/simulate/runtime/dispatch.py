"""Carry out a launch, batch by batch. This runs in a worker process."""

from math import prod

import numpy as np

from devlibs.llvm.toolchain import Toolchain
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.launch import Grid, Launch, Report
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.memory import Memory
from devlibs.simulate.machine.scheduler import Scheduler
from devlibs.simulate.reading.datatypes import Scalar, align_up
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.runtime.allocations import Allocations
from devlibs.simulate.runtime.arguments import Arguments
from devlibs.simulate.runtime.loading import load
from devlibs.simulate.translation.functions import TranslatedKernel
from devlibs.simulate.values import Array

# Enough to hide the cost of interpreting a step, and few enough to stay in the cache.
_LANES_IN_A_BATCH = 16384
# Of local and private memory, so that kernels with large arrays run in smaller batches.
_BYTES_IN_A_BATCH = 16 << 20


def dispatch(
    linked: bytes, toolchain: Toolchain, launch: Launch, given: list[object]
) -> tuple[Report, dict[int, Array]]:
    """Returns the bytes of each array that was written, by its position among the arguments."""
    translated = load(linked, toolchain).kernel(launch.kernel)
    kernel = translated.kernel
    grid = _grid_for(kernel, launch)
    with np.errstate(all="ignore"):
        arguments = Arguments(kernel, given)
        storage = Allocations(kernel, grid, arguments, launch.dynamic_local, {})
        _construct(translated, launch, arguments, storage)
        groups, steps = range(grid.group_count), 0
        count = _groups_in_a_batch(kernel, grid, storage)
        for first in groups[::count]:
            batch = Batch(launch, grid, kernel.wave, groups[first : first + count])
            steps += _run(translated, kernel.address, arguments.leaves, batch, storage)
    report = Report(kernel.name, kernel.processor.name, kernel.wave, len(groups), steps)
    return report, {n: array.data for n, array in arguments.arrays.items() if array.written}


def _grid_for(kernel: Kernel, launch: Launch) -> Grid:
    grid = Grid.of(launch, kernel.wave)
    if prod(grid.group_size) > kernel.largest_group:
        raise SimulationError(
            f"{kernel.name} was compiled for workgroups of at most {kernel.largest_group} "
            f"work-items, not {prod(grid.group_size)}"
        )
    is_partial = any(map(int.__mod__, grid.global_size, grid.group_size))
    if is_partial and not kernel.architecture.has_partial_workgroups:
        raise SimulationError(
            f"on {kernel.processor.name}, global_size must be a multiple of group_size"
        )
    return grid


def _groups_in_a_batch(kernel: Kernel, grid: Grid, storage: Allocations) -> int:
    lanes = align_up(prod(grid.group_size), kernel.wave)
    footprint = max(storage.local_bytes + lanes * kernel.private_bytes, 1)
    return max(min(_LANES_IN_A_BATCH // lanes, _BYTES_IN_A_BATCH // footprint), 1)


def _construct(
    translated: TranslatedKernel, launch: Launch, arguments: Arguments, storage: Allocations
) -> None:
    """A runtime runs the constructors in one work-item when it loads the code."""
    kernel, grid = translated.kernel, Grid((1, 1, 1), (1, 1, 1), (0, 0, 0), 1)
    for address in kernel.constructors:
        own = Allocations(kernel, grid, arguments, 0, storage.variables)
        _run(translated, address, [], Batch(launch, grid, kernel.wave, range(1)), own)


def _run(
    translated: TranslatedKernel,
    address: int,
    leaves: list[tuple[Scalar, int]],
    batch: Batch,
    storage: Allocations,
) -> int:
    """Run one function in every lane of a batch, and return the number of steps."""
    scheduler = Scheduler(batch, Memory(batch, storage.allocate), translated.function_at)
    scheduler.run(translated.function_at(address), [batch.constant(*leaf) for leaf in leaves])
    return scheduler.steps
