"""The hardware's approximate functions, which the manuals bound but do not give bit for bit.

Each is the correctly rounded result here, and `approximation=` moves it to test an error budget.
"""

from collections.abc import Callable

import numpy as np

from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Array, Value, derived, flush_denormals, signed


def _sine_of_turns(turns: Array) -> Array:
    """Folded into a quarter turn first, so that the zeros are exact."""
    half_turns = np.rint(2 * turns)
    sine = np.sin(2 * np.pi * (turns - half_turns / 2))
    return np.where(turns == 0, turns, np.where(half_turns % 2 == 0, sine, 0 - sine))


FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp2": np.exp2,
    "exp": np.exp,
    "exp10": lambda x: np.power(10, x),
    "log2": np.log2,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sin_turns": _sine_of_turns,
    "cos_turns": lambda turns: _sine_of_turns(0.25 - np.abs(turns - np.rint(turns))),
}


def approximate(
    scope: Scope, function: str, value: Value, *, flush: bool, unused_bits: int = 0
) -> Value:
    """The f64 instructions are only seeds for an iteration, and leave their low bits unused."""
    data = flush_denormals(value.data) if flush else value.data
    exact = FUNCTIONS[function](data.astype(np.float64))
    result = exact.astype(data.dtype)
    if unused_bits:
        rounded = (signed(result) + (1 << unused_bits - 1) & -1 << unused_bits).view(result.dtype)
        result = np.where(np.isfinite(result), rounded, result)
    if ulps := int(scope.batch.launch.approximation) << unused_bits:
        moved = (signed(result) + ulps).view(result.dtype)
        inexact = (result != exact) & np.isfinite(result) & np.isfinite(moved) & (result != 0)
        result = np.where(inexact, moved, result)
    return derived(flush_denormals(result) if flush else result, value)
