"""The math keeps its bounds where the back end fuses every product into the sums that use it.

Triton and `-ffp-contract=fast` ask for that, whatever the library's own flags say.
"""

import re

import pytest
from bench.math_error.device import ours
from scripts.mathlib.functions import MEASURED

from .math_devices import Math, assert_within_bound, cases

CALLS = [ours(*each) for each in MEASURED]
_PRODUCT = re.compile(r"(%\S+) = fmul (?:float|double) (\S+), ([^\s,]+)")
_SUM = re.compile(r"(%\S+) = f(add|sub) (float|double) (\S+), ([^\s,]+).*")


def fused(function, preferred):
    products = {name: factors for name, *factors in _PRODUCT.findall(function)}

    def replaced(match):
        result, operation, type_, *terms = match.groups()
        side = next((n for n in (preferred, 1 - preferred) if terms[n] in products), None)
        if side is None:
            return match[0]
        operands, name = [*products[terms[side]], terms[1 - side]], f"%negated{match.start()}"
        negation = ""
        if operation == "sub":
            negation = f"{name} = fneg {type_} {operands[0 if side else 2]}\n"
            operands[0 if side else 2] = name
        listed = ", ".join(f"{type_} {each}" for each in operands)
        return f"{negation}{result} = call {type_} @llvm.fma.f{32 if type_ == 'float' else 64}({listed})"

    return _SUM.sub(replaced, function)


@pytest.mark.real_tools
@pytest.mark.parametrize(("cpu", "preferred"), [("gfx1100", 0), ("sm_80", 1)])
def test_the_bounds_hold(simulated, cpu, preferred):
    math = Math(simulated(cpu, 32), CALLS, slp_vectorize=False)
    before = math.code("ir").decode()
    after = "\ndefine".join(fused(function, preferred) for function in before.split("\ndefine"))
    assert after.count("@llvm.fma") > before.count("@llvm.fma") + 50
    math.code = lambda emit: after
    for call in CALLS:
        rows = cases(call.function, call.type)
        assert_within_bound(call.function, call.type, rows, math.results(call, rows)[0])
