"""The caller's side of a launch: send the arguments to a worker, and bring the results back."""

import os
from collections.abc import Collection
from itertools import combinations
from pathlib import Path
from typing import get_args

import numpy as np

from devlibs.errors import suggestion
from devlibs.llvm import workers
from devlibs.llvm.toolchain import Toolchain
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.launch import ArrayArgument, Check, Extent, Launch, Local, Report
from devlibs.simulate.values import Array

ModuleInput = bytes | str | os.PathLike[str]
Prefix = str | os.PathLike[str] | None


def run(
    linked: ModuleInput,
    *arguments: object,
    kernel: str | None = None,
    group_size: Extent | None = None,
    groups: Extent | None = None,
    global_size: Extent | None = None,
    global_offset: Extent = 0,
    dynamic_local: int = 0,
    approximation: int = 0,
    max_steps: int = 1_000_000,
    allow: Collection[Check] = (),
    llvm: Prefix = None,
) -> Report:
    """Simulate one launch, updating the arrays in place. The package's docstring has the rest."""
    launch = Launch(
        *(kernel, group_size, groups, global_size, global_offset),
        *(dynamic_local, approximation, max_steps, _waived(allow)),
    )
    arrays = {n: array for n, array in enumerate(arguments) if isinstance(array, np.ndarray)}
    given = _for_worker(arguments, arrays)
    report, written = workers.run(_dispatch, _read(linked), _toolchain(llvm), launch, given)
    for position, data in written.items():
        array = arrays[position]
        array[...] = data.view(array.dtype).reshape(array.shape)
    return report


def kernels(linked: ModuleInput, llvm: Prefix = None) -> list[str]:
    """The names of the kernels that a module defines."""
    return workers.run(_kernel_names, _read(linked), _toolchain(llvm))


def _toolchain(llvm: Prefix) -> Toolchain:
    return Toolchain(Path(llvm).absolute() if llvm else None)


def _waived(allow: Collection[Check]) -> frozenset[Check]:
    checks = get_args(Check)
    if isinstance(allow, str) or not isinstance(allow, Collection):
        raise SimulationError(f'allow takes a list, such as ["{checks[0]}"], not {allow!r}')
    for check in allow:
        if check not in checks:
            hint = suggestion(str(check), checks) or f"; there are {', '.join(checks)}"
            raise SimulationError(f"there is no check {check} to waive{hint}")
    return frozenset(allow)


def _read(linked: ModuleInput) -> bytes:
    if isinstance(linked, bytes):
        return linked
    if isinstance(linked, str) and "\n" in linked:
        return linked.encode()
    if not isinstance(linked, str | os.PathLike):
        raise SimulationError(f"give bitcode, IR text or a path, not a {type(linked).__name__}")
    try:
        return Path(linked).read_bytes()
    except OSError as error:
        raise SimulationError(f"cannot read {linked}: {error.strerror}") from None


def _for_worker(arguments: tuple[object, ...], arrays: dict[int, Array]) -> list[object]:
    sent = list(arguments)
    for position, argument in enumerate(arguments):
        if position in arrays and not arrays[position].dtype.hasobject:
            if not arrays[position].dtype.isnative:
                raise SimulationError(f"argument {position} is big-endian, and GPUs are not")
            sent[position] = ArrayArgument(arrays[position], arrays[position].flags.writeable)
        elif not isinstance(argument, int | float | np.generic | bytes | Local | None):
            raise SimulationError(
                f"argument {position} is a {type(argument).__name__}; "
                "pass a NumPy array of numbers, or a number"
            )
    for (first, one), (second, other) in combinations(arrays.items(), 2):
        if one.__array_interface__ == other.__array_interface__:
            sent[second] = sent[first]
        elif np.shares_memory(one, other):
            raise SimulationError(
                f"arguments {first} and {second} overlap; pass the same array, or separate ones"
            )
    return sent


# These two keep LLVM out of the caller's process.
def _dispatch(
    linked: bytes, toolchain: Toolchain, launch: Launch, given: list[object]
) -> tuple[Report, dict[int, Array]]:
    from devlibs.simulate.runtime.dispatch import dispatch

    return dispatch(linked, toolchain, launch, given)


def _kernel_names(linked: bytes, toolchain: Toolchain) -> list[str]:
    from devlibs.simulate.runtime.loading import load

    return load(linked, toolchain).kernel_names
