"""The wave library with operands that LLVM knows to be constant or the same in every lane."""

from functools import partial

import numpy as np

from . import waves
from .reference import TYPES, assert_folds, operations, random_bits
from .waves import as_mask, assert_same_bits, each_suffix, each_type, lane_masks, shuffled

run = partial(waves.run, source="operands")
CONSTANT_VALUE, CONSTANT_LANES, UNIFORM_VALUE, UNIFORM_LANE = 3, (5, 33), 7, 49


def kinds_of_value(divergent):
    return [*(np.full_like(divergent, n) for n in (CONSTANT_VALUE, UNIFORM_VALUE)), divergent]


@each_type
@each_suffix
def test_shuffles(optimised_device, random, name, suffix):
    dtype, active = TYPES[name], lane_masks(random, optimised_device.wave, suffix)
    values = random_bits(random, dtype, active.shape)
    lanes = random.integers(0, 70, active.shape, np.uint32)
    inputs = (values, dtype(UNIFORM_VALUE), lanes, UNIFORM_LANE)
    results = run(optimised_device, f"shuffles_{name}{suffix}", dtype, [48], active, *inputs)
    expected = [
        shuffled(value, lane, active)
        for value in kinds_of_value(values)
        for lane in (*CONSTANT_LANES, UNIFORM_LANE, lanes)
    ]
    assert_same_bits(results, np.concatenate(expected, axis=-1), active)


@each_type
def test_broadcasts(optimised_device, random, name):
    dtype, active = TYPES[name], lane_masks(random, optimised_device.wave)
    lanes = [lane % optimised_device.wave for lane in (*CONSTANT_LANES, UNIFORM_LANE)]
    active[:, lanes] = True
    values = random_bits(random, dtype, active.shape)
    inputs = (values, dtype(UNIFORM_VALUE), UNIFORM_LANE)
    results = run(optimised_device, f"broadcasts_{name}", dtype, [12], active, *inputs)
    sources = np.c_[np.tile(lanes, (len(active), 1)), active.argmax(axis=1)]
    chosen = np.hstack([np.take_along_axis(each, sources, 1) for each in kinds_of_value(values)])
    assert_same_bits(results, np.broadcast_to(chosen[:, None], results.shape), active)


@each_type
@each_suffix
def test_reductions_and_scans(optimised_device, random, name, suffix):
    dtype, active = TYPES[name], lane_masks(random, optimised_device.wave, suffix)
    count = len(operations(dtype))
    for kind, value in (("constant", CONSTANT_VALUE), ("uniform", UNIFORM_VALUE)):
        kernel = f"{kind}_folds_{name}{suffix}"
        results = run(optimised_device, kernel, dtype, [count, 3], active, dtype(UNIFORM_VALUE))
        assert_folds(results, np.full((*active.shape, count), value, dtype), active)


@each_type
def test_one_value_matches_every_active_lane(optimised_device, random, name):
    active = lane_masks(random, optimised_device.wave)
    results = run(optimised_device, f"match_{name}", np.uint64, [2], active, TYPES[name](7))
    expected = np.broadcast_to(as_mask(active)[:, None, None], results.shape)
    assert_same_bits(results, expected, active)


def test_votes(optimised_device, random):
    active = lane_masks(random, optimised_device.wave)
    results = run(optimised_device, "votes", np.uint64, [12], active, 0, 2)
    rows = np.array([[0, 0, 0, mask, 1, 1] * 2 for mask in as_mask(active).tolist()], np.uint64)
    assert_same_bits(results, np.broadcast_to(rows[:, None], results.shape), active)
