"""What a file says about its target, whichever toolchain wrote it."""

from typing import NamedTuple

from devlibs.targets import Pins


class CodeTarget(NamedTuple):
    """What some functions were built for."""

    cpu: str | None
    wave: int | None
    pins: Pins = ()
    has_features: bool = False  # If so, they replace those that the back end is given.


class TargetEvidence(NamedTuple):
    place: str
    triple: str | None
    code: dict[CodeTarget, str]  # each with the first function that is built so
    controls: dict[str, int]
    code_object_version: int | None
    keeps_denormals: bool
    # The target ID, where it is one of several in a bundle. Each is a program of its own.
    alternative: str = ""
