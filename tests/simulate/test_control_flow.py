"""Divergence and reconvergence."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devlibs.simulate import SimulationError

from .gpus import ASSORTED, WAVE32, WAVE64, as_mask

assorted = pytest.mark.parametrize("gpu", ASSORTED, ids=str)


@assorted
def test_lanes_part_at_a_branch_and_meet_after_it(gpu):
    lane = np.arange(gpu.wave)
    body = "if (lane % 3) r = BALLOT(1); else r = ~(u64)BALLOT(lane < 9); r ^= BALLOT(lane & 1)"
    inside = [as_mask(lane % 3) if n % 3 else as_mask([1, 0, 0] * 3) ^ 2**64 - 1 for n in lane]
    assert gpu.each(body, result=np.uint64).tolist() == [n ^ as_mask(lane & 1) for n in inside]


@assorted
def test_a_lane_that_leaves_a_loop_keeps_its_values(gpu):
    body = """u32 last, n = 0;
        do last = __builtin_popcountl(BALLOT(1)); while (n++ < lane);
        r = last * 100 + __builtin_popcountl(BALLOT(1))"""
    assert gpu.each(body).tolist() == [(gpu.wave - n) * 100 + gpu.wave for n in range(gpu.wave)]


@assorted
def test_switch_recursion_and_function_pointers(gpu):
    before = """
        NOINLINE u32 fibonacci(u32 n) {
          volatile u32 kept = n;
          return n < 2 ? n : fibonacci(n - 1) + fibonacci(kept - 2);
        }
        NOINLINE u32 peers(u32 n) { return __builtin_popcountl(BALLOT(1)); }
        u32 (*const table[])(u32) = {fibonacci, peers};"""
    body = """switch (lane % 4) {
          case 0: case 1: r = table[lane & 1](lane % 7); break;
          case 3: r = 77;
        }
        r += 1000 * peers(0)"""
    fibonacci = [0, 1, 1, 2, 3, 5, 8]
    expected = [[fibonacci[n % 7], gpu.wave // 4, 0, 77][n % 4] for n in range(gpu.wave)]
    assert (gpu.each(body, before=before) - 1000 * gpu.wave).tolist() == expected


def test_a_loop_with_two_entries():
    body = """u32 n = lane;
        if (lane & 1) goto odd;
        while (n < 40) { r += 1; odd: r += 100; n += 8; }
        r += 10000 * __builtin_popcountl(BALLOT(1))"""
    expected = [320000 + 101 * len(range(n, 40, 8)) - n % 2 for n in range(32)]
    assert WAVE32._replace(opt=0).each(body).tolist() == expected


@assorted
def test_lanes_beyond_a_workgroup_are_inactive(gpu):
    x = np.zeros((3, gpu.wave + 5), np.uint64)
    assert gpu.each("r = BALLOT(1)", x).tolist() == [[2**gpu.wave - 1] * gpu.wave + [31] * 5] * 3


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while (lane == 7) *(volatile u32 *)xs", r"lane 7 .* still running after 2,000 steps"),
        ("if (lane == 3) __builtin_trap()", r"lane 3 \(work-item 3 of workgroup 0\) traps"),
        ("if (lane == 3) __builtin_unreachable()", "compiled as unreachable"),
        ("r = forever(x)", "more than 200 calls deep"),
        ("r = ((u32 (*)(void))(u64)x)()", "no function at the address 0x64"),
        ("r = ((u32 (*)(double))forever)(1)", "do not match the parameters of @forever"),
        ("r = missing()", "missing is not defined; link the kernel first"),
        ("r = x / (lane - 5)", "lane 5 .* stores the result of a division by zero"),
    ],
)
def test_a_kernel_that_cannot_finish(body, message):
    before = "u32 missing(void); u32 forever(u32 n) { return forever(n) + 1; }"
    with pytest.raises(SimulationError, match=message):
        WAVE32._replace(opt=0).each(body, before=before, max_steps=2000)


# A random program records a ballot at each "vote". Conditions test one bit of a lane's state.
bits = st.integers(0, 31)
statements = st.recursive(
    st.just(("vote",)) | st.tuples(st.sampled_from(["break", "continue", "return"]), bits),
    lambda inner: st.tuples(
        st.sampled_from(["if", "loop", "call"]),
        bits,
        st.lists(inner, min_size=1, max_size=3),
        st.lists(inner, max_size=2),
    ),
    max_leaves=14,
)


def as_c(program, functions, in_loop=False):
    text = ""
    for kind, *rest in program:
        test = f"(*s >> {rest[0]} & 1)" if rest else ""
        if kind == "vote":
            text += "*s = *s * 0x9e3779b97f4a7c15 + BALLOT(1); *s ^= *s >> 32;"
        elif kind == "if":
            arms = [as_c(arm, functions, in_loop) for arm in rest[1:]]
            text += f"if {test} {{ {arms[0]} }} else {{ {arms[1]} }}"
        elif kind == "loop":
            text += (
                f"for (int n = *s >> {rest[0]} & 3; n--;) {{ {as_c(rest[1], functions, True)} }}"
            )
        elif kind == "call":
            body = as_c(rest[1], functions)
            functions.append(f"void f{len(functions)}(u64 *s) {{ {body} }}")
            text += f"f{len(functions) - 1}(s);"
        elif in_loop or kind == "return":
            text += f"if {test} {kind};"
    return text


def interpret(program, state, active, left):
    """What structured code means under masks. `left` collects the lanes that jump out."""
    for kind, *rest in program:
        test = active & (state >> rest[0] & 1 == 1) if rest else None
        if kind == "vote":
            mixed = state * np.uint64(0x9E3779B97F4A7C15) + np.uint64(as_mask(active))
            state[active] = (mixed ^ mixed >> 32)[active]
        elif kind == "if":
            otherwise = active & ~test
            active = interpret(rest[1], state, test, left)
            active = active | interpret(rest[2], state, otherwise, left)
        elif kind == "loop":
            trips, looping = state >> rest[0] & 3, active
            inner = left | {"break": active & False, "continue": active & False}
            for trip in range(3):
                interpret(rest[1], state, looping & (trips > trip), inner)
                looping = looping & ~inner["break"] & ~inner["return"]
            active = active & ~left["return"]
        elif kind == "call":
            interpret(rest[1], state, active, {"return": active & False})
        elif kind in left:
            left[kind] |= test
            active = active & ~test
    return active


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(statements, min_size=3, max_size=5))
def test_random_structured_programs_keep_the_masks_of_their_source(parts):
    program = [("call", 0, [each for part in parts for each in (part, ("vote",))]), ("vote",)]
    functions = []
    body = f"u64 *s = &r; r = x; {as_c(program, functions)}"
    x = np.random.default_rng(1).integers(0, 2**63, (3, 64), np.uint64)
    results = WAVE64._replace(opt=0).each(body, x, before="\n".join(functions))
    for state in x:
        interpret(program, state, np.ones(64, bool), {})
    np.testing.assert_array_equal(results, x)
