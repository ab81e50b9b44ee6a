"""Arguments to try. Each case is a row of doubles, which are exact in the function's own types."""

import itertools

import numpy as np
from numpy.typing import NDArray
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import Function

Rows = NDArray[np.float64]

ROW_LENGTH = 5
# Where methods change, where results overflow or vanish, and the first zeros of functions.
_EDGES = [
    *(0.25, 0.5**0.5, 0.75, 1.5, 2**0.5, 2.5, 3, 3.5, 6, 10, 11, 15, 20, 27, 28, 39, 40, 96, 200.5),
    *(88.72284, 87.33654, 89.415985, 103.97208, 126, 149, 150, 38.53184, 44.85, 35.0401, 91.9),
    *(709.782712893384, 708.3964185322641, 710.475860073944, 745.1332191019412, 1022, 1074, 1075),
    *(308.25471555991675, 171.6243769563027, 713.9869085439683, 9.382414, 26.62873571375149),
    *(0.8935769662791675, 2.197141326031017, 2.404825557695773, 3.831705970207512),
    *(2.457024738220801, 2.747682646727413, 3.143580888349980, 3.955294284858598),
    *(np.pi / 4 * np.arange(1, 17)),
    # The float and the double that come nearest to a multiple of pi/2.
    *(16367173 * 2.0**72, 6381956970095103 * 2.0**797),
]


def input_types(function: Function, type_: str) -> list[str]:
    """NumPy's name for the type of each column that `function` reads."""
    real = FORMATS[type_].dtype
    if function.parameters[-1].name == "vector":
        return [real] * ROW_LENGTH
    return ["int32" if p.type == "int" else real for p in function.parameters if not p.is_output]


def as_rows(function: Function, type_: str, columns: list) -> Rows:
    rows = np.zeros((len(columns[0]), ROW_LENGTH))
    with np.errstate(all="ignore"):
        for n, dtype in enumerate(input_types(function, type_)):
            column = np.asarray(columns[n], np.float64)
            if dtype == "int32":
                column = np.clip(np.nan_to_num(column), -(2**31), 2**31 - 1)
            rows[:, n] = column.astype(dtype)
    rows[np.isnan(rows)] = np.nan  # Quiet, as C says little about the others.
    return rows


def _any_bits(random: np.random.Generator, type_: str, count: int) -> Rows:
    dtype = np.dtype(FORMATS[type_].dtype)
    return np.frombuffer(random.bytes(count * dtype.itemsize), dtype).astype(np.float64)


def _mixed(random: np.random.Generator, *choices: Rows) -> Rows:
    return np.choose(random.integers(0, len(choices), len(choices[0])), choices)


def sample(random: np.random.Generator, function: Function, type_: str, count: int) -> Rows:
    """Any bits, the busy range, moderate sizes, and ever nearer to whole numbers and edges."""
    form = FORMATS[type_]

    def signs() -> Rows:
        return random.choice([-1.0, 1.0], count)

    def sizes(low: float, high: float) -> Rows:
        return np.exp2(random.uniform(low, high, count))

    def near(centres: Rows) -> Rows:
        return centres * (1 + signs() * sizes(-form.precision, -1))

    with np.errstate(all="ignore"):
        busy = [random.uniform(*function.busy, count) for _ in range(3)]
        x = (
            _mixed(
                *(random, *busy, _any_bits(random, type_, count), signs() * sizes(-3, 3)),
                *(
                    signs() * sizes(-32, 32),
                    near(np.rint(busy[0])),
                    near(signs() * random.choice(_EDGES, count)),
                ),
            )
            .astype(form.dtype)
            .astype(np.float64)
        )
        if function.family == "pow.h":
            # Exponents that spread the results over the whole range.
            y = random.uniform(-1.1, 1, count) * (form.largest_exponent + 1) / np.log2(np.abs(x))
            others = [
                _mixed(random, y, y, np.rint(y), signs() * sizes(-4, 4), np.rint(busy[1] * 4))
            ]
        else:
            others = [
                _mixed(
                    *(random, x * signs() * sizes(-1, 1), x * signs() * sizes(-2, 2)),
                    *(x * signs() * sizes(-30, 30), _any_bits(random, type_, count)),
                )
                for _ in input_types(function, type_)[1:]
            ]
        return as_rows(function, type_, [x, *others])


def edges(function: Function, type_: str) -> Rows:
    """Zeros, infinities, NaN, denormals and small whole numbers in every combination.

    A function of one argument also gets both sides of every edge and of many powers of two.
    """
    dtype, width = FORMATS[type_].dtype, len(input_types(function, type_))
    facts = np.finfo(dtype)
    sizes = [0, np.inf, 1, facts.smallest_subnormal, facts.max]
    if width <= 2:
        sizes += [
            0.5,
            1.5,
            2,
            2.5,
            3,
            4,
            facts.smallest_normal,
            2.0**facts.nmant + 1,
            1 - facts.epsneg,
        ]
    if width > 3:
        sizes = sizes[:3]
    if width == 1:
        powers = np.arange(facts.minexp - facts.nmant, facts.maxexp)
        powers = powers[(np.abs(powers) < 130) | (powers % 16 == 0)]
        with np.errstate(all="ignore"):
            centres = np.r_[_EDGES, 2.0**powers].astype(dtype)
            sizes += [*centres, *np.nextafter(centres, 0), *np.nextafter(centres, np.inf)]
    values = [np.nan, *sizes, *np.negative(sizes)] if width <= 4 else [np.nan, -1, *sizes]
    return as_rows(function, type_, [*zip(*itertools.product(values, repeat=width), strict=True)])


def neighbours(
    random: np.random.Generator, function: Function, type_: str, rows: Rows, count: int
) -> Rows:
    """Cases at all distances from these."""
    chosen = rows[random.integers(0, len(rows), count)]
    reach = np.exp2(random.uniform(-FORMATS[type_].precision + 4, -4, (count, 1)))
    with np.errstate(all="ignore"):
        moved = chosen * (1 + reach * random.uniform(-1, 1, chosen.shape))
    return as_rows(
        function, type_, list(np.where(random.random(chosen.shape) < 0.7, moved, chosen).T)
    )
