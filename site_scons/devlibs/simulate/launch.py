"""What a caller asks for and gets back: the shape of a grid, its arguments and its options."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from numbers import Integral
from typing import Literal

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.values import Array

Check = Literal["inactive_bpermute", "divergent_barrier", "local_race"]
Extent = int | Sequence[int]
Triple = tuple[int, int, int]

_MOST_ULPS = 1024  # A whole binade of the narrowest float.


@dataclass(frozen=True)
class Local:
    """The argument for a pointer to local memory: this many bytes for each workgroup."""

    size: int

    def __post_init__(self) -> None:
        _require_integer("the size of local memory", self.size)


@dataclass(frozen=True)
class ArrayArgument:
    """An array on its way to the worker. One that is passed twice is the same object twice."""

    contents: Array
    writable: bool


@dataclass(frozen=True)
class Report:
    """What was simulated. `steps` counts an instruction once for all the lanes that share it."""

    kernel: str
    processor: str
    wave: int
    workgroups: int
    steps: int


@dataclass(frozen=True)
class Launch:
    kernel: str | None
    group_size: Extent | None
    groups: Extent | None
    global_size: Extent | None
    global_offset: Extent
    dynamic_local: int
    approximation: int
    max_steps: int
    allow: frozenset[Check]

    def __post_init__(self) -> None:
        for option in ("dynamic_local", "approximation", "max_steps"):
            _require_integer(option, getattr(self, option))
        if abs(self.approximation) > _MOST_ULPS:
            raise SimulationError(f"approximation must be from -{_MOST_ULPS} to {_MOST_ULPS} ulps")


@dataclass(frozen=True)
class Grid:
    group_size: Triple
    global_size: Triple
    offset: Triple
    dimensions: int

    @classmethod
    def of(cls, launch: Launch, wave: int) -> Grid:
        if launch.groups is not None and launch.global_size is not None:
            raise SimulationError("give either groups or global_size, not both")
        size, rank = _triple("group_size", wave if launch.group_size is None else launch.group_size)
        if launch.global_size is None:
            count, grid_rank = _triple("groups", 1 if launch.groups is None else launch.groups)
            total = (count[0] * size[0], count[1] * size[1], count[2] * size[2])
        else:
            total, grid_rank = _triple("global_size", launch.global_size)
        if max(total) >= 1 << 32:
            raise SimulationError(f"a grid of {total} work-items does not fit in 32 bits")
        offset, _ = _triple("global_offset", launch.global_offset, least=0)
        return cls(size, total, offset, max(rank, grid_rank))

    @property
    def groups(self) -> tuple[int, ...]:
        """The count along each axis, with a partial workgroup at the end."""
        return tuple(
            -(-n // size) for n, size in zip(self.global_size, self.group_size, strict=True)
        )

    @property
    def group_count(self) -> int:
        return prod(self.groups)


def _require_integer(what: str, value: object) -> None:
    if not isinstance(value, Integral):
        raise SimulationError(f"{what} must be an integer, not {value!r}")


def _triple(option: str, extent: Extent, least: int = 1) -> tuple[Triple, int]:
    given = list(extent) if isinstance(extent, Sequence) else [extent]
    if not 1 <= len(given) <= 3 or not all(isinstance(n, Integral) and n >= least for n in given):
        raise SimulationError(
            f"{option} must be one to three integers of at least {least}, not {extent!r}"
        )
    x, y, z = (int(n) for n in [*given, least, least][:3])
    return (x, y, z), len(given)
