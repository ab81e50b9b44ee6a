"""Running the math functions on a device, and what they should give."""

import re
from functools import cache

import numpy as np
from bench.math_error import arguments, host
from bench.math_error import device as kernels
from bench.math_error.errors import errors, ulp
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import FUNCTIONS

from devlibs import Multilib

OUR_CALLS = tuple(kernels.ours(f, type_) for f in FUNCTIONS.values() for type_ in f.types)


@cache
def linked(dist, source, target, emit, **options):
    cpu, wave, opt = target
    return kernels.linked(Multilib(dist), [source], cpu, wave, opt=opt, emit=emit, **options)


class Math:
    """A module with a kernel for each of `calls`, linked once for a device."""

    def __init__(self, device, calls, **options):
        self.device, self.options = device, options
        self.source = "\n".join(call.source() for call in calls)

    def code(self, emit):
        return linked(self.device.dist, self.source, self.device.target, emit, **self.options)

    def results(self, call, rows, approximation=0):
        def launch(kernel, slots, groups):
            shape = {"size": kernels.GROUP_SIZE, "groups": groups, "approximation": approximation}
            self.device.launch(self.code(self.device.emit), kernel, slots, **shape)

        return kernels.results(call, rows, launch)

    def apply(self, name, x, approximation=0):
        """An f32 function of one argument."""
        call = kernels.ours(FUNCTIONS[name], "f32")
        return self.results(call, arguments.as_rows(call.function, "f32", [x]), approximation)[0]


def cases(function, type_, count=1000):
    if type_ == "f16" and len(arguments.input_types(function, type_)) == 1 and count >= 1000:
        every = np.arange(2**16, dtype=np.uint16).view(np.float16)
        return arguments.as_rows(function, type_, [every])
    sample = arguments.sample(np.random.default_rng(1), function, type_, count)
    return np.r_[arguments.edges(function, type_), sample]


def assert_none(wrong, what, rows, results, exact):
    examples = [
        f"{rows[n].tolist()} gives {results[n]}, not {exact[n]}" for n in np.flatnonzero(wrong)[:5]
    ]
    assert not examples, f"{wrong.sum()} cases of {what}: {examples}"


def assert_within_bound(function, type_, rows, results):
    """Also that results at zeros, infinities and NaN are C's, and that zeros have the right sign."""
    exact = host.reference(function, rows)
    found = errors(function, type_, rows, results, exact)
    assert_none(
        found > function.bound(type_), f"{function.name} over its bound", rows, results, exact
    )
    with np.errstate(all="ignore"):
        nearest = exact.astype(FORMATS[type_].dtype)
    is_special = ~(np.isfinite(rows) & (rows != 0)).any(axis=1) | np.isinf(exact) | (exact == 0)
    wrong = is_special & (nearest == exact) & (results != nearest)
    wrong |= (results == 0) & (nearest == 0) & (np.signbit(results) != np.signbit(nearest))
    assert_none(wrong, f"{function.name} at special values", rows, results, exact)


def tolerance(bound, x, exact):
    """The absolute error that a bound such as "3 ulp, or 2^-21 absolute" allows."""
    allowed = np.zeros(x.shape)
    if relative := re.match(r"([\d.]+)(?: \+ (\d+) abs\(x\))? ulp", bound):
        allowed = (float(relative[1]) + float(relative[2] or 0) * np.abs(x)) * ulp("f32", exact)
    if absolute := re.search(r"2\^(-\d+) absolute", bound):
        allowed = np.maximum(allowed, 2.0 ** int(absolute[1]))
    return allowed
