"""The workgroup library against NumPy, for workgroups of awkward sizes."""

import math

import numpy as np
import pytest

from .reference import TYPES, assert_folds, fold_inputs, folds


def expected_ids(total, size, wave):
    """The rows that the `ids` kernel writes, with a fourth dimension that does not exist."""
    total, size = np.array([*total, 1]), np.array([*size, 1])
    place = np.indices(total[::-1]).reshape(4, -1).T[:, ::-1]
    group, local = np.divmod(place, size)
    own_size = np.minimum(size, total - group * size)
    by_dimension = np.broadcast_arrays(local, own_size, group, -(-total // size), place, total)
    linear = (local[:, 2] * own_size[:, 1] + local[:, 1]) * own_size[:, 0] + local[:, 0]
    items = own_size.prod(axis=1)
    flat = np.stack(by_dimension, axis=-1).reshape(len(place), -1)
    return np.column_stack([flat, linear, items, linear // wave, -(-items // wave)])


def assert_ids(device, total, size, **options):
    expected = expected_ids(total, size, device.wave)
    out = np.zeros(expected.shape, np.uint64)
    device.run("grid", "ids", out, np.uint32(4), total=total, size=size, **options)
    np.testing.assert_array_equal(out, expected)


def test_ids_and_sizes(group_device):
    assert_ids(group_device, total=(14, 15, 12), size=(7, 5, 3))


@pytest.mark.parametrize("version", [4, 5, 6])
@pytest.mark.parametrize("total", [(14, 15, 12), (17, 11, 4), (3, 2, 1)], ids=str)
def test_ids_and_sizes_in_each_code_object_version(amd_device, version, total):
    assert_ids(amd_device, total, size=(7, 5, 3), code_object_version=version)


def test_barrier_makes_local_memory_visible_to_other_waves(group_device, random):
    values = random.integers(0, 1000, (2, 200), np.int32)
    result = values.copy()
    group_device.run("grid", "reverse", result, groups=2, size=200)
    np.testing.assert_array_equal(result, values[:, ::-1])


@pytest.mark.parametrize("name", TYPES)
def test_every_reduction_and_scan_back_to_back(group_device, random, name):
    everyone = np.ones((2, 2 * group_device.wave + 3), bool)
    values = fold_inputs(random, TYPES[name], everyone.shape)
    out = np.zeros((*values.shape, 3), TYPES[name])
    group_device.run("workgroup", f"folds_{name}", out, values, groups=2, size=everyone.shape[1])
    assert_folds(out, values, everyone)


@pytest.mark.parametrize(
    "size", [(1,), (31,), (32,), (33,), (64,), (65,), (961,), (1024,), (5, 7, 9), (2, 512)], ids=str
)
def test_sums_over_any_shape(group_device, random, size):
    values = random.integers(-1000, 1000, math.prod(size), np.int32)
    out = np.zeros((len(values), 3), np.int32)
    group_device.run("grid", "sums", out, values, groups=1, size=size)
    np.testing.assert_array_equal(out, folds(values, True, np.add, 0))


def test_sums_in_a_smaller_last_workgroup(amd_device, random):
    values = random.integers(-1000, 1000, 256 + 70, np.int32)
    out = np.zeros((len(values), 3), np.int32)
    amd_device.run("grid", "sums", out, values, total=len(values), size=256)
    expected = [folds(group, True, np.add, 0) for group in np.split(values, [256])]
    np.testing.assert_array_equal(out, np.vstack(expected))
