"""Global, local and private memory, with every access checked against its allocation."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from devlibs.simulate.errors import LaneError
from devlibs.simulate.machine.active import ActiveLanes
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.races import RaceDetector
from devlibs.simulate.machine.rows import Rows
from devlibs.simulate.reading.addresses import PRIVATE, base_in, window_of
from devlibs.simulate.reading.datatypes import align_up
from devlibs.simulate.reading.reader import JUNK_BYTE
from devlibs.simulate.values import Array, Mask, Taint, Value

# Copies of an allocation lie at multiples of this, so that atomics are aligned on the host too.
_COPY_ALIGNMENT = 16


@dataclass
class Allocation:
    name: str
    base: int
    size: int
    data: Array
    writable: bool = True
    written: bool = False
    start_of_copy: Array | None = None  # For each lane; global memory has only one copy.
    taint: Taint = None
    races: RaceDetector | None = None

    @classmethod
    def holding(cls, name: str, base: int, image: bytes, writable: bool) -> Allocation:
        return cls(name, base, len(image), np.frombuffer(image, np.uint8).copy(), writable)


class Bytes(NamedTuple):
    """A row of bytes for each active lane, and the taint of each byte."""

    data: Array
    taint: Taint = None


class Access(NamedTuple):
    """Those of the active lanes that touch one allocation."""

    allocation: Allocation
    members: slice | Array  # Positions among the active lanes.
    lanes: Array
    rows: Rows


class Memory:
    def __init__(self, batch: Batch, allocate: Callable[[Memory, int], Allocation | None]) -> None:
        self._batch = batch
        self._allocate = allocate
        self._by_base: dict[int, Allocation | None] = {}
        self._private: dict[Hashable, int] = {}
        self._detectors: list[RaceDetector] = []

    def local(self, name: str, base: int, size: int) -> Allocation:
        """A variable that each workgroup has a copy of."""
        batch = self._batch
        local = self._add_copies(name, base, size, batch.group)
        unwritten = batch.taint_for(f"a value read from {name} before anything was written there")
        local.taint = np.full(len(local.data), unwritten)
        if batch.waves_per_group > 1 and "local_race" not in batch.launch.allow:
            local.races = RaceDetector(batch, name, len(local.data))
            self._detectors.append(local.races)
        return local

    def private(self, key: Hashable, name: str, size: int) -> int:
        """The address of a variable that each lane has a copy of."""
        if key not in self._private:
            self._private[key] = PRIVATE.base(len(self._private), size)
            self._add_copies(name, self._private[key], size, self._batch.index)
        return self._private[key]

    def synchronise(self, groups: Mask) -> None:
        """These workgroups have completed a barrier."""
        if groups.any():
            for detector in self._detectors:
                detector.forget(groups)

    def check(self, scope: ActiveLanes, pointer: Value, size: int, verb: str) -> list[Access]:
        """Comes before any buffer is made, since a wild size would exhaust the host's memory."""
        return list(self._locate(scope, pointer, size, verb))

    def read(self, scope: ActiveLanes, pointer: Value, size: int, *, atomic: bool = False) -> Bytes:
        accesses = self.check(scope, pointer, size, "reads")
        data = np.empty((len(scope.lanes), size), np.uint8)
        taint = None
        for allocation, members, lanes, rows in accesses:
            data[members] = rows.get(allocation.data)
            if allocation.taint is not None:
                found = rows.get(allocation.taint)
                if allocation.races:
                    allocation.races.note_read(scope, lanes, rows, found, atomic=atomic)
                if found.any():
                    taint = np.zeros_like(data) if taint is None else taint
                    taint[members] = found
        return Bytes(data, taint)

    def write(
        self, scope: ActiveLanes, pointer: Value, value: Bytes, *, atomic: bool = False
    ) -> None:
        size = value.data.shape[1]
        for allocation, members, lanes, rows in self._locate(scope, pointer, size, "writes"):
            data = value.data[members]
            taint = None if value.taint is None else value.taint[members]
            if taint is not None and taint.any():
                self._admit_taint(allocation, lanes, taint)
            if allocation.races and not atomic:
                allocation.races.write(lanes, rows, allocation.data, data)
            else:
                rows.put(allocation.data, data)
            if allocation.taint is not None:
                rows.put(allocation.taint, np.zeros_like(data) if taint is None else taint)

    def host_addresses(self, scope: ActiveLanes, pointer: Value, size: int) -> Array:
        """Where each active lane's bytes really are, for compiled code to update."""
        scope.forbid(pointer.data % size != 0, lambda _: "makes a misaligned atomic access")
        addresses = np.empty(len(scope.lanes), np.uint64)
        for allocation, members, _, rows in self._locate(scope, pointer, size, "writes"):
            addresses[members] = rows.starts + allocation.data.ctypes.data
        return addresses

    def _add_copies(self, name: str, base: int, size: int, owner: Array) -> Allocation:
        stride = align_up(size, _COPY_ALIGNMENT)
        data = np.full(stride * (int(owner[-1]) + 1), JUNK_BYTE, np.uint8)
        allocation = Allocation(name, base, size, data, start_of_copy=owner * stride)
        self._by_base[base] = allocation
        return allocation

    def _admit_taint(self, allocation: Allocation, lanes: Array, taint: Array) -> None:
        """An undefined value may pass through a variable, but must not become a result."""
        if allocation.start_of_copy is None:
            row = int(taint.any(axis=1).argmax())
            raise LaneError(int(lanes[row]), f"stores {self._batch.cause_of(taint[row].max())}")
        if allocation.taint is None:
            allocation.taint = np.zeros_like(allocation.data)

    def _locate(self, scope: ActiveLanes, pointer: Value, size: int, verb: str) -> Iterator[Access]:
        scope.use("forms an address from", pointer)
        addresses = scope.pack(pointer.data).astype(np.uint64, copy=False)
        for window, members in _split_by_window(addresses):
            lanes = scope.lanes[members]
            base = base_in(window)
            if base not in self._by_base:
                self._by_base[base] = self._allocate(self, base)
            allocation = self._by_base[base]
            if allocation is None:
                address = int(addresses[members][0])
                place = f"{address:#x}, where nothing is allocated"
                raise LaneError(
                    int(lanes[0]), f"{verb} {place if window.start else 'through a null pointer'}"
                )
            starts = addresses[members].view(np.int64) - allocation.base
            # As unsigned, a negative offset is too large as well.
            if int(starts.view(np.uint64).max()) + size > allocation.size:
                row = int(((starts < 0) | (starts > allocation.size - size)).argmax())
                raise LaneError(
                    int(lanes[row]),
                    f"{verb} out of bounds: {size} bytes at offset {starts[row]} "
                    f"of {allocation.name}, which has {allocation.size}",
                )
            if verb == "writes":
                if not allocation.writable:
                    raise LaneError(
                        int(lanes[0]), f"writes to {allocation.name}, which is read-only"
                    )
                allocation.written = True
            if allocation.start_of_copy is not None:
                starts += allocation.start_of_copy[lanes]
            yield Access(allocation, members, lanes, Rows(starts, size))


def _split_by_window(addresses: Array) -> Iterator[tuple[range, slice | Array]]:
    window = window_of(int(addresses.min()))
    if int(addresses.max()) in window:
        yield window, slice(None)
        return
    remaining = np.arange(len(addresses))
    while len(remaining):
        window = window_of(int(addresses[remaining].min()))
        inside = addresses[remaining] <= window[-1]
        yield window, remaining[inside]
        remaining = remaining[~inside]
