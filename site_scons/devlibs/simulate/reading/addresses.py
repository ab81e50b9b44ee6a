"""The simulated address space.

Each allocation sits alone in a wide window, so an address tells which allocation it was derived
from even when it is far out of bounds. Local and private windows fit in 32 bits, and a generic
pointer to them is the same number.
"""

from dataclasses import dataclass

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.values import Array, Mask


def base_in(window: range) -> int:
    """An allocation starts a quarter of the way in, which leaves room for negative indices."""
    return window.start + len(window) // 4


@dataclass(frozen=True)
class Region:
    name: str
    window_bits: int
    windows: range

    def base(self, number: int, size: int = 0) -> int:
        """The address of this region's allocation with the given number."""
        self.check_size(size)
        if number >= len(self.windows):
            raise SimulationError(
                f"the simulator holds at most {len(self.windows)} allocations in {self.name} memory"
            )
        span = 1 << self.window_bits
        start = self.windows[number] * span
        return base_in(range(start, start + span))

    def check_size(self, size: int) -> None:
        largest = 1 << self.window_bits - 1
        if not 0 <= size <= largest:
            raise SimulationError(
                f"an allocation in {self.name} memory may have 0 to {largest} bytes, not {size}"
            )

    def holds(self, addresses: Array) -> Mask:
        window = addresses.astype(np.uint64) >> self.window_bits
        inside: Mask = (window >= self.windows.start) & (window < self.windows.stop)
        return inside


LOCAL = Region("local", 20, range(1, 512))
PRIVATE = Region("private", 20, range(512, 4095))
VARIABLES = Region("global", 40, range(16, 1 << 16))
ARGUMENTS = Region("global", 40, range(1 << 16, 1 << 17))

DYNAMIC_LOCAL = LOCAL.base(0)
KERNEL_ARGUMENTS, IMPLICIT_ARGUMENTS, DISPATCH_PACKET = (
    Region("constant", 40, range(1, 16)).base(number) for number in range(3)
)


def window_of(address: int) -> range:
    bits = (VARIABLES if address >> 32 else LOCAL).window_bits
    start = address >> bits << bits
    return range(start, start + (1 << bits))
