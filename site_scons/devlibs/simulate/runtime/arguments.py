"""Check a launch's arguments against the kernel's parameters, and lay them out in memory."""

from numbers import Integral, Real

import numpy as np

from devlibs.errors import counted
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.launch import ArrayArgument, Local
from devlibs.simulate.machine.memory import Allocation
from devlibs.simulate.reading import addresses, literals
from devlibs.simulate.reading.datatypes import Scalar, Type, align_up, encode, stored_size
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.reading.reader import Operand


class Arguments:
    def __init__(self, kernel: Kernel, given: list[object]) -> None:
        if len(given) != len(kernel.parameters):
            raise SimulationError(
                f"{kernel.name} takes {counted(len(kernel.parameters), 'argument')}, "
                f"not {len(given)}"
            )
        self.leaves: list[tuple[Scalar, int]] = []  # What the kernel's registers start with.
        self.segment = b""
        self.arrays: dict[int, Allocation] = {}  # By the position where each is first passed.
        self.locals: list[tuple[str, int, int]] = []  # Name, address and size.
        self._given = given
        self._local_space = kernel.architecture.spaces.local
        for position, parameter in enumerate(kernel.parameters):
            try:
                self._add(position, parameter)
            except SimulationError as error:
                raise SimulationError(f"argument {position} of {kernel.name} {error}") from None

    def _add(self, position: int, parameter: Operand) -> None:
        type_, given = parameter.type, self._given[position]
        pointee = next(iter(parameter.type_attributes.values()), None)
        if pointee is not None or not isinstance(type_, Scalar):
            image = _aggregate(pointee or type_, given)
        elif type_.address_space is not None:
            image = encode(type_, (self._pointer(position, type_),))
        else:
            image = _number(type_, given)
        start = align_up(len(self.segment), (pointee or type_).alignment)
        self.segment = self.segment.ljust(start, b"\0") + image
        if pointee is not None:
            image = encode(type_, (addresses.KERNEL_ARGUMENTS + start,))
        self.leaves += [
            (leaf, leaf.wrap(int.from_bytes(image[offset : offset + leaf.stored_size], "little")))
            for offset, leaf in type_.leaves
        ]

    def _pointer(self, position: int, type_: Scalar) -> int:
        given, name = self._given[position], f"argument {position}"
        if type_.address_space == self._local_space:
            if not isinstance(given, Local):
                raise SimulationError("points to local memory: pass simulate.Local(size)")
            # From the far end, clear of the module's own variables.
            address = addresses.LOCAL.base(-1 - len(self.locals), given.size)
            self.locals.append((name, address, given.size))
            return address
        if given is None:
            return 0
        if not isinstance(given, ArrayArgument):
            raise SimulationError(f"is a pointer: pass a NumPy array or None, not {_kind(given)}")
        first = next(index for index, other in enumerate(self._given) if other is given)
        if first not in self.arrays:
            base, image = addresses.ARGUMENTS.base(position), given.contents.tobytes()
            self.arrays[first] = Allocation.holding(name, base, image, given.writable)
        return self.arrays[first].base


def _number(type_: Scalar, given: object) -> bytes:
    if type_.is_float and isinstance(given, Real):
        if type_.spelling == "bfloat":
            return encode(type_, (literals.rounded(float(np.float32(float(given))), type_),))
        return np.array(given, type_.dtype).tobytes()
    if type_.is_float or not isinstance(given, Integral | np.bool_):
        raise SimulationError(f"has type {type_.spelling}, so it cannot be {_kind(given)}")
    if not -(1 << type_.bits - 1) <= int(given) < 1 << type_.bits:
        raise SimulationError(f"has type {type_.spelling}, which cannot hold {given}")
    return encode(type_, (type_.wrap(int(given)),))


def _aggregate(type_: Type, given: object) -> bytes:
    value = given.contents if isinstance(given, ArrayArgument) else given
    image = value.tobytes() if isinstance(value, np.ndarray | np.generic) else value
    if not isinstance(image, bytes) or len(image) not in (type_.size, stored_size(type_)):
        raise SimulationError(
            f"is passed by value: give a NumPy array, a record or bytes, {type_.size} bytes long"
        )
    return image.ljust(type_.size, b"\0")


def _kind(given: object) -> str:
    return "an array" if isinstance(given, ArrayArgument) else f"a {type(given).__name__}"
