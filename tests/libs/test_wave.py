"""The wave library against NumPy. One launch tries many sets of active lanes, a wave for each."""

import numpy as np
import pytest

from .reference import TYPES, assert_folds, fold_inputs, folds, operations, random_bits
from .waves import as_mask, assert_same_bits, each_suffix, each_type, lane_masks, run, shuffled


def test_lanes_and_votes(device, random):
    active = np.tile(lane_masks(random, device.wave), (3, 1))
    chance = np.repeat([0, 0.5, 1], len(active) // 3)[:, None]
    truth = random.random(active.shape) < chance
    predicate = (truth << random.integers(0, 32, active.shape)).astype(np.int32)
    columns = [
        device.wave,
        np.arange(device.wave),
        active.cumsum(axis=1) - active,
        as_mask(truth & active)[:, None],
        (truth & active).any(axis=1, keepdims=True),
        (truth | ~active).all(axis=1, keepdims=True),
    ]
    expected = np.stack([np.uint64(column) for column in np.broadcast_arrays(*columns)], axis=-1)
    assert_same_bits(run(device, "votes", np.uint64, [6], active, predicate), expected, active)


@each_type
def test_match_compares_every_bit(device, random, name):
    active = lane_masks(random, device.wave)
    unsigned = np.dtype(f"uint{name[1:]}")
    top = 1 << (8 * unsigned.itemsize - 1)
    # As floats: both zeros, two denormals and two NaNs.
    values = random.choice(np.array([0, top, 1, top + 1, top - 1, top - 2], unsigned), active.shape)
    values[0] = np.arange(device.wave)
    peers = as_mask((values[:, :, None] == values[:, None, :]) & active[:, None, :])
    assert_same_bits(run(device, f"match_{name}", np.uint64, [], active, values), peers, active)


@each_type
def test_broadcasts(device, random, name):
    active = lane_masks(random, device.wave)
    values = random_bits(random, TYPES[name], active.shape)
    lane = np.array([random.choice(np.flatnonzero(mask)) for mask in active], np.uint32)
    chosen = np.take_along_axis(values, np.stack([lane, active.argmax(axis=1)], axis=1), axis=1)
    results = run(device, f"broadcasts_{name}", TYPES[name], [2], active, values, lane)
    assert_same_bits(results, np.broadcast_to(chosen[:, None], results.shape), active)


@each_type
@each_suffix
def test_shuffles(device, random, name, suffix):
    wave = device.wave
    masks = lane_masks(random, wave, suffix)
    uniform = np.array([0, 1, 15, 16, 31, 32, 33, 63, 64, 2**31, 2**32 - 1])
    active = np.vstack([masks, np.ones((len(uniform), wave), bool)])
    operand = np.vstack([random.integers(0, wave + 8, masks.shape), np.tile(uniform, (wave, 1)).T])
    values = random_bits(random, TYPES[name], active.shape)
    kernel = f"shuffles_{name}{suffix}"
    results = run(device, kernel, TYPES[name], [4], active, values, operand.astype(np.uint32))
    assert_same_bits(results, shuffled(values, operand, active), active)


def run_folds(device, name, suffix, active, values):
    return run(device, f"folds_{name}{suffix}", TYPES[name], [values.shape[-1], 3], active, values)


@each_type
@each_suffix
def test_reductions_and_scans(device, random, name, suffix):
    active = lane_masks(random, device.wave, suffix)
    values = fold_inputs(random, TYPES[name], active.shape)
    assert_folds(run_folds(device, name, suffix, active, values), values, active)


@pytest.mark.parametrize("lanes", [1, 17, 31])
def test_plain_names_work_in_a_partly_filled_wave(device, random, lanes):
    active = np.ones((4, device.wave - 32 + lanes), bool)
    values = fold_inputs(random, np.float32, active.shape)
    assert_folds(run_folds(device, "f32", "", active, values), values, active)


@pytest.mark.parametrize("name", ["f32", "f64"])
def test_min_and_max_skip_nans_and_sums_keep_infinities(device, random, name):
    active = lane_masks(random, device.wave)
    values = fold_inputs(random, TYPES[name], active.shape)
    special = (random.random(active.shape) < 0.3) & (active.cumsum(axis=1) > 1)
    values[special] = [np.inf, np.nan, np.nan]
    assert_folds(run_folds(device, name, "", active, values), values, active)


def test_a_rounded_sum_is_close_and_the_same_in_every_lane(device, random):
    active = lane_masks(random, device.wave)
    values = random.random((*active.shape, 3), np.float32)
    sums = run_folds(device, "f32", "", active, values)[:, :, 0]
    exact = folds(values[..., 0].astype(np.float64), active, *operations(np.float64)["add"])
    np.testing.assert_allclose(sums[active], exact[active], rtol=6 * 2.0**-24)
    assert all(len(set(row[mask])) == 1 for row, mask in zip(sums[..., 0], active, strict=True))


def test_each_side_of_a_branch_has_its_own_scan(device, random):
    side = lane_masks(random, device.wave)
    values = random.integers(-1000, 1000, side.shape, np.int32)
    out = np.zeros_like(values)
    device.run(
        "wave", "both_sides", out, side.astype(np.int8), values, groups=len(side), size=device.wave
    )
    expected = np.where(side, (values * side).cumsum(axis=1), -(values * ~side).cumsum(axis=1))
    np.testing.assert_array_equal(out, expected)


def test_a_sum_in_a_loop_sees_only_the_lanes_still_in_it(device, random):
    active = lane_masks(random, device.wave)
    rounds = random.integers(0, 5, active.shape, np.int32)
    in_each_round = (active & (rounds > n) for n in range(4))
    expected = sum(lanes * (rounds * lanes).sum(axis=1, keepdims=True) for lanes in in_each_round)
    np.testing.assert_array_equal(run(device, "dwindling", np.int32, [], active, rounds), expected)
