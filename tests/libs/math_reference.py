"""The math library's stated error bounds, exact results, and arguments to try."""

import re
from pathlib import Path

import numpy as np

MATH = Path(__file__).parents[2] / "libs" / "math"
SMALLEST_NORMAL = float(np.finfo(np.float32).smallest_normal)

# name: (the function in double precision, where it changes most, OpenCL's limit in ulp)
FUNCTIONS = {
    "sqrt": (np.sqrt, (0, 4), 3),
    "rsqrt": (lambda x: 1 / np.sqrt(x), (0, 4), 2),
    "exp": (np.exp, (-106, 90), 3),
    "exp2": (np.exp2, (-152, 129), 3),
    "log": (np.log, (0.5, 2), 3),
    "log2": (np.log2, (0.5, 2), 3),
    "sin": (np.sin, (-7, 7), 4),
    "cos": (np.cos, (-7, 7), 4),
    "tanh": (np.tanh, (-11, 11), 5),
}


def stated_bounds(name):
    """The header's words for the default bound and for the relaxed one."""
    header = (MATH / "include/devlibs/math.h").read_text()
    return re.search(rf"Error: (.+?)\. With\w* `\w+`: (.+)\.\n.* dl_{name}_f32\(", header).groups()


def exact(name, x):
    with np.errstate(all="ignore"):
        return FUNCTIONS[name][0](x.astype(np.float64))


def ulp(value):
    """The spacing of floats at a double-precision `value`."""
    return np.ldexp(1.0, np.frexp(np.maximum(np.abs(value), SMALLEST_NORMAL))[1] - 24)


def tolerance(bound, x, wanted):
    """The absolute error that a bound such as "3 ulp, or 2^-21 absolute" allows."""
    allowed = np.zeros(x.shape)
    if relative := re.match(r"([\d.]+)(?: \+ (\d+) abs\(x\))? ulp", bound):
        ulps = float(relative[1]) + float(relative[2] or 0) * np.abs(x.astype(np.float64))
        allowed = ulps * ulp(wanted)
    if absolute := re.search(r"2\^(-\d+) absolute", bound):
        allowed = np.maximum(allowed, 2.0 ** int(absolute[1]))
    return allowed


def assert_within(bound, name, x, result):
    with np.errstate(all="ignore"):
        wanted = exact(name, x)
        rounded = wanted.astype(np.float32)
        close = np.isfinite(wanted) & (np.abs(result - wanted) <= tolerance(bound, x, wanted))
    wrong = ~(close | (result == rounded) | (np.isnan(result) & np.isnan(wanted)))
    examples = [
        f"{name}({float(x[i]).hex()}) = {result[i]}, not {wanted[i]}" for i in np.flatnonzero(wrong)
    ]
    assert not examples, f"{len(examples)} results are off by more than {bound}: {examples[:5]}"


def with_neighbours(values):
    bits = np.asarray(values, np.float32).view(np.int32)
    around = (bits[:, None] + np.arange(-2, 3, dtype=np.int32)).ravel().view(np.float32)
    return np.concatenate([around, -around])


def arguments(random, name):
    """Any bits, denormals, the busy range, and both sides of every place where a method changes."""
    anything = random.integers(0, 2**32, 3000, np.uint32)
    edges = [0, np.inf, 0.625, 10, 88.72284, 87.33654, 103.97208, 105, 126, 149, 150, 151]
    # The last is the float that comes nearest to a multiple of pi/2.
    quarter_turns = [*(np.pi / 2 * np.r_[1:9, random.integers(9, 90000, 40)]), 16367173 * 2.0**72]
    with np.errstate(invalid="ignore"):
        x = np.concatenate(
            [
                anything.view(np.float32),
                (anything[:300] & 0x807FFFFF).view(np.float32),
                random.uniform(*FUNCTIONS[name][1], 3000).astype(np.float32),
                with_neighbours([*edges, np.sqrt(0.5), np.sqrt(2), *quarter_turns]),
                with_neighbours(2.0 ** np.arange(-149, 128)),
            ]
        )
        return np.where(np.isnan(x), np.float32("nan"), x)
