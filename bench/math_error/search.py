"""Finds each function's largest error: over every float where that can be done, else by search."""

import ctypes

import numpy as np
from bench.math_error import arguments, host
from bench.math_error.arguments import Rows
from bench.math_error.errors import by_mpmath, errors
from scripts.mathlib.functions import FUNCTIONS, Function
from scripts.mathlib.worst_cases import EVERY_FLOAT, WorstCase

BATCH = 100_000
KEPT = 100
WRONG = 1000  # In ulps. Such a case is likely a special value, which mpmath cannot judge.


def is_swept(function: Function, type_: str) -> bool:
    return type_ == "f32" and len(arguments.input_types(function, type_)) == 1


def _judged(function: Function, type_: str, rows: Rows, tried: str) -> WorstCase:
    """The worst of a few cases, by mpmath."""
    models, exact = host.models(function), by_mpmath(function, type_, rows)
    found = np.array(
        [errors(function, type_, rows, host.apply(function, type_, m, rows), exact) for m in models]
    )
    model, row = np.unravel_index(found.argmax(), found.shape)
    width = len(arguments.input_types(function, type_))
    return WorstCase(float(found.max()), rows[row, :width].tolist(), *models[model], tried)


def sweep(function: Function, stride: int = 1) -> WorstCase:
    """Every `stride`th block of floats, against the library's own f64 function."""
    models = host.models(function)
    loops = [host.loop(function, "f32", model) for model in models]
    binades = (np.arange(512, dtype=np.uint32) << 23 | 1 << 22).view(np.float32).astype(np.float64)
    with np.errstate(all="ignore"):
        floors = np.fmax(
            function.floor.value(binades) if function.floor else 0 * binades, 2.0**-126
        )
    worst = np.zeros((len(models), 2))
    host.helper("sweep").sweep(
        host.loop(FUNCTIONS[function.mathematics], "f64", host.NEAREST),
        len(models),
        (ctypes.c_void_p * len(loops))(*(ctypes.cast(loop, ctypes.c_void_p) for loop in loops)),
        *map(ctypes.c_uint64, (0, 2 ** (32 - function.symmetric), stride)),
        *map(host.pointer, (floors, worst)),
    )
    error, where = worst[worst[:, 0].argmax()]
    assert error < WRONG, f"{function.name}({where}) is wrong in f32"
    tried = EVERY_FLOAT if stride == 1 else f"one float in {stride}"
    judged = _judged(function, "f32", arguments.as_rows(function, "f32", [worst[:, 1]]), tried)
    assert abs(judged.error - error) < 0.002, f"f64 and mpmath disagree on {function.name}({where})"
    return judged


def search(function: Function, type_: str, count: int) -> WorstCase:
    """Half of the cases are fresh, and half are near the worst so far."""
    random, models = np.random.default_rng(0), host.models(function)
    kept, kept_errors = np.zeros((0, arguments.ROW_LENGTH)), np.zeros(0)
    for batch in range(1 + count // BATCH):
        if batch == 0:
            rows = arguments.edges(function, type_)
        elif batch % 2:
            rows = arguments.sample(random, function, type_, BATCH)
        else:
            rows = arguments.neighbours(random, function, type_, kept, BATCH)
        exact = host.reference(function, rows)
        results = [host.apply(function, type_, model, rows) for model in models]
        found = np.max([errors(function, type_, rows, each, exact) for each in results], axis=0)
        rows, found = np.r_[kept, rows], np.r_[kept_errors, found]
        worst = np.argpartition(-found, KEPT)[:KEPT]
        kept, kept_errors = rows[worst], found[worst]
    order = np.argsort(-kept_errors)
    assert kept_errors.max() < WRONG, f"{function.name}{kept[order[0]]} is wrong in {type_}"
    return _judged(function, type_, kept[order[:8]], f"{count:,} cases")
