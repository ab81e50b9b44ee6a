"""The cross-lane operations that both vendors' instructions are made from."""

from typing import Any

import numpy as np

from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Array, Mask, Taint, Value, choose, signed

INACTIVE = "a value read from an inactive lane"

_REDUCTIONS: dict[str, np.ufunc] = {
    "add": np.add,
    "min": np.fmin,
    "max": np.fmax,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def fetch(scope: Scope, value: Value, source: Array) -> tuple[Value, Mask]:
    """Each lane gets the value of a lane of its wave. Also says where that lane was active."""
    lanes = scope.batch.first_of_wave + source.astype(np.intp, copy=False)
    return value.at(lanes), scope.active[lanes]


def read(scope: Scope, value: Value, source: Array, cause: str = INACTIVE) -> Value:
    """As `fetch`, but what an inactive lane holds is undefined."""
    fetched, active = fetch(scope, value, source)
    return scope.undefine(fetched, ~active, cause)


def read_or(scope: Scope, value: Value, source: Array, otherwise: Value) -> Value:
    """As `fetch`, for hardware that gives something else in place of an inactive lane's value."""
    fetched, active = fetch(scope, value, source)
    return choose(active, fetched, otherwise)


def uniform(scope: Scope, value: Value, what: str) -> Value:
    """An operand that hardware keeps in a scalar register, so all lanes must agree on it."""
    first = value.at(scope.first_active)
    differs = scope.batch.whole_waves((first.data != value.data) & scope.active)
    return scope.undefine(first, differs, f"a result that is undefined as lanes differ in {what}")


def lane_bit(scope: Scope) -> Array:
    bits: Array = np.uint64(1) << scope.batch.lane.astype(np.uint64)
    return bits


def bits_of(scope: Scope, lanes: Mask) -> Array:
    """For each lane, a bit for each of the given lanes in its wave."""
    return scope.batch.spread(scope.batch.wave_bits(lanes).astype(np.uint64))


def wave_taint(scope: Scope, value: Value) -> Taint:
    """The taint of a result that every active lane contributes to."""
    if value.taint is None:
        return None
    return scope.batch.spread(scope.batch.by_wave(value.taint * scope.active).max(axis=1))


def ballot(scope: Scope, predicate: Value) -> Value:
    return Value(bits_of(scope, predicate.data & scope.active), wave_taint(scope, predicate))


def reduce(scope: Scope, value: Value, operator: str, *, is_signed: bool) -> Value:
    """Combines the active lanes in order, so that a float sum rounds as a loop's would."""
    data = signed(value.data) if is_signed and value.data.dtype.kind == "u" else value.data
    neutral: Any = data[scope.first_active]
    if operator in ("add", "xor"):
        neutral = -np.zeros((), data.dtype)
    rows = scope.batch.by_wave(np.where(scope.active, data, neutral))
    totals = _REDUCTIONS[operator].accumulate(rows, axis=1, dtype=data.dtype)[:, -1]
    return Value(scope.batch.spread(totals).view(value.data.dtype), wave_taint(scope, value))


def quad_permutation(lane: Array, selectors: int) -> Array:
    """Two bits for each lane of a group of four say which of the four it reads."""
    source: Array = lane & ~3 | selectors >> 2 * (lane & 3) & 3
    return source
