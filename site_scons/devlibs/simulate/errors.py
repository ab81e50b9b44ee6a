"""The simulator's exceptions."""

from devlibs.errors import DevlibsError


class SimulationError(DevlibsError):
    """A kernel cannot be launched as asked, or did something that has no defined result."""


class LaneError(SimulationError):
    """What one lane of a batch did wrong. The scheduler adds who and where."""

    def __init__(self, lane: int, deed: str) -> None:
        super().__init__(deed)
        self.lane = lane
