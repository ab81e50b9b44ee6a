"""Saying what math is left that the back end lacks, or would only approximate."""

from collections.abc import Iterator
from functools import partial

from devlibs.llvm.ir.module import Module
from devlibs.llvm.math import table, uses
from devlibs.llvm.math.table import Operation, Support
from devlibs.targets.architectures import Architecture


def unserved(module: Module, architecture: Architecture, llvm_major: int) -> Iterator[str]:
    """One message for each function and operation."""
    support_of = partial(table.support, architecture=architecture, llvm_major=llvm_major)
    for function in module.functions():
        levels = map(support_of, uses.operations_of(function))
        if {Support.NONE, Support.APPROXIMATE}.isdisjoint(levels):
            continue
        found: list[uses.MathUse] = []
        uses.replaced(function, found.append)
        for operation, allows in dict.fromkeys(
            (u.operation, u.allows_approximation) for u in found
        ):
            support = support_of(operation)
            if support is Support.NONE:
                why = "which the GPU has no instruction for"
                yield f"{function.name} uses {operation}, {why}; {_advice(operation, architecture)}"
            elif support is Support.APPROXIMATE and not allows:
                yield (
                    f"{function.name} uses {operation}, which the GPU only approximates; "
                    f"{_advice(operation, architecture)}, or allow that with --unsafe-math"
                )


def advice_for_name(name: str, architecture: Architecture) -> str:
    """For a C math function, or a helper that the compiler calls."""
    if name in table.HELPERS:
        return "the compiler calls it for complex numbers: add the bundled set's builtins"
    return _advice(table.C_FUNCTIONS[name], architecture)


def _advice(operation: Operation, architecture: Architecture) -> str:
    if operation.type in ("half", "bfloat") and operation.function != "nextafter":
        operation = operation._replace(type="float")
    if not (names := operation.suppliers(architecture)):
        return "devlibs link supplies it in f16, f32 and f64"
    return f"no library defines {' or '.join(names)}: {table.where_to_get(architecture)}"
