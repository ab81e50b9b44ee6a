"""What reductions and scans should give, by NumPy, and the values to try them on."""

import numpy as np

TYPES = {
    "i32": np.int32,
    "u32": np.uint32,
    "i64": np.int64,
    "u64": np.uint64,
    "f32": np.float32,
    "f64": np.float64,
}
KINDS = ("reduce", "scan", "exscan")


def is_float(dtype):
    return np.issubdtype(dtype, np.floating)


def operations(dtype):
    """Each operation on `dtype`, as name: (ufunc, identity)."""
    if is_float(dtype):
        return {"add": (np.add, 0), "min": (np.fmin, np.inf), "max": (np.fmax, -np.inf)}
    limits = np.iinfo(dtype)
    return {
        "add": (np.add, 0),
        "min": (np.minimum, limits.max),
        "max": (np.maximum, limits.min),
        "and": (np.bitwise_and, ~dtype(0)),
        "or": (np.bitwise_or, 0),
        "xor": (np.bitwise_xor, 0),
    }


def random_bits(random, dtype, shape):
    unsigned = np.dtype(f"u{np.dtype(dtype).itemsize}")
    return random.integers(0, np.iinfo(unsigned).max, shape, unsigned, endpoint=True).view(dtype)


def fold_inputs(random, dtype, shape):
    """Values of `shape` + (operation,), chosen so that a wrong or missing lane shows."""
    if is_float(dtype):
        # Whole numbers that fill the significand yet sum exactly in any order.
        bound = 2 ** (np.finfo(dtype).nmant - 10)
        terms = random.integers(-bound, bound, shape).astype(dtype)
        sizes = random.random(shape).astype(dtype) + 1
        # One sign to a row, as zero is a tempting and wrong identity for min and max.
        signed = sizes * random.choice([-1, 1], (*shape[:-1], 1)).astype(dtype)
        return np.stack([terms, signed, signed], axis=-1)
    anything = random_bits(random, dtype, shape)
    one_bit = dtype(1) << random.integers(0, np.iinfo(dtype).bits, shape).astype(dtype)
    return np.stack([anything, anything, anything, ~one_bit, one_bit, anything], axis=-1)


def folds(values, active, combine, identity):
    """Reduce, scan and exclusive scan along the last axis, stacked on a new last axis."""
    empty = np.full((*values.shape[:-1], 1), identity, values.dtype)
    filled = np.concatenate([empty, np.where(active, values, empty)], axis=-1)
    scan = combine.accumulate(filled, axis=-1, dtype=values.dtype)
    return np.stack(np.broadcast_arrays(scan[..., -1:], scan[..., 1:], scan[..., :-1]), axis=-1)


def assert_folds(results, values, active):
    """`results` is (group, item, operation, kind) and `values` is (group, item, operation)."""
    for column, (name, operation) in enumerate(operations(values.dtype.type).items()):
        expected = folds(values[..., column], active, *operation)
        for index, kind in enumerate(KINDS):
            np.testing.assert_array_equal(
                results[..., column, index][active],
                expected[..., index][active],
                err_msg=f"{kind} {name}",
            )
