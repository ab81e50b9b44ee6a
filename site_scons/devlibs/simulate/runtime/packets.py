"""The constant memory that the AMD runtime gives a kernel: how it learns of its grid."""

import struct

from devlibs.simulate.launch import Grid
from devlibs.simulate.reading.addresses import KERNEL_ARGUMENTS

_KERNEL_DISPATCH = 2  # The packet's type.
_IMPLICIT_BYTES_V4, _IMPLICIT_BYTES_V5 = 56, 256
_DYNAMIC_LOCAL_OFFSET = 120


def dispatch_packet(grid: Grid, local_bytes: int) -> bytes:
    """An hsa_kernel_dispatch_packet_t."""
    return struct.pack(
        "<2H3H2x3I4xI8xQ16x",
        *(_KERNEL_DISPATCH, grid.dimensions),
        *grid.group_size,
        *grid.global_size,
        local_bytes,
        KERNEL_ARGUMENTS,
    )


def implicit_arguments(grid: Grid, code_object_version: int, dynamic_local: int) -> bytes:
    """The pointers to runtime services, such as the printf buffer, are null."""
    if code_object_version < 5:
        return struct.pack("<3Q", *grid.offset).ljust(_IMPLICIT_BYTES_V4, b"\0")
    whole_groups, remainders = zip(*map(divmod, grid.global_size, grid.group_size), strict=True)
    shape = struct.pack(
        "<3I3H3H16x3QH", *whole_groups, *grid.group_size, *remainders, *grid.offset, grid.dimensions
    )
    known = shape.ljust(_DYNAMIC_LOCAL_OFFSET, b"\0") + struct.pack("<I", dynamic_local)
    return known.ljust(_IMPLICIT_BYTES_V5, b"\0")
