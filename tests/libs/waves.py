"""Running a wave kernel under many sets of active lanes, a wave for each."""

import numpy as np
import pytest

from .reference import TYPES

each_type = pytest.mark.parametrize("name", TYPES)
each_suffix = pytest.mark.parametrize("suffix", ["", "_full"], ids=["any", "full"])


def lane_masks(random, wave, suffix=""):
    """Whole waves; for plain names also each single lane, row patterns and sparse sets."""
    whole = np.ones((24, wave), bool)
    if suffix:
        return whole
    lane = np.arange(wave)
    patterns = [lane & bit == side for bit in (1, 2, 4, 8, 16, wave // 2) for side in (0, bit)]
    row_ends_missing = [lane % 16 != 15, lane % 16 != 0]
    sparse = random.random((24, wave)) < np.linspace(0.05, 0.95, 24)[:, None]
    masks = np.vstack([whole[:4], np.eye(wave, dtype=bool), patterns, row_ends_missing, sparse])
    return masks[masks.any(axis=1)]


def run(device, kernel, dtype, row, active, *inputs, source="wave"):
    """The kernel's results, having checked that inactive lanes wrote nothing."""
    out = np.zeros((*active.shape, *row), dtype)
    groups, lanes = active.shape
    device.run(source, kernel, out, active.astype(np.int8), *inputs, groups=groups, size=lanes)
    assert not out[~active].any()
    return out


def as_mask(flags):
    return (flags.astype(np.uint64) << np.arange(flags.shape[-1], dtype=np.uint64)).sum(axis=-1)


def assert_same_bits(results, expected, active):
    unsigned = f"u{results.itemsize}"
    np.testing.assert_array_equal(results[active].view(unsigned), expected[active].view(unsigned))


def shuffled(values, operand, active):
    """What the plain, up, down and xor shuffles give, stacked on a new last axis."""
    wave = active.shape[1]
    lane = np.arange(wave)
    operand = np.broadcast_to(operand, active.shape).astype(np.int64)
    source = np.stack([operand % wave, lane - operand, lane + operand, lane ^ operand], axis=-1)
    group = np.arange(len(active))[:, None, None]
    readable = (source >= 0) & (source < wave) & active[group, source % wave]
    return values[group, np.where(readable, source, lane[:, None])]
