"""Find the steps that run with every lane enabled: those whose results feed a strict.wwm."""

from collections.abc import Sequence
from functools import partial

from devlibs.simulate.machine.code import Function, WholeWaveRole
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.values import Value, choose

_CAUSE = "a value that whole-wave code read from an inactive lane, without set.inactive"


def mark_whole_wave_steps(function: Function) -> None:
    steps = [step for block in function.blocks for step in block.steps]
    needed = [
        register for step in steps if step.role is WholeWaveRole.CLOSES for register in step.inputs
    ]
    if not needed:
        return
    makers = {output: step for step in steps for output in step.outputs}
    constants = set(function.constants.values())
    while needed:
        step = makers.get(needed.pop())
        if step is None or step.whole_wave or step.role is WholeWaveRole.EFFECT:
            continue
        step.whole_wave = True
        if step.role is WholeWaveRole.OPENS:
            continue
        needed += step.inputs
        # Loads, calls, phis and parameters give values only to the active lanes.
        partial_inputs = [
            register not in constants
            and (register not in makers or makers[register].role is WholeWaveRole.EFFECT)
            for register in step.inputs
        ]
        if any(partial_inputs):
            step.operation = partial(_with_tainted_inputs, step.operation, partial_inputs)


def _with_tainted_inputs(
    operation: Operation, partial_inputs: list[bool], scope: Scope, *values: Value
) -> Sequence[Value]:
    def completed(value: Value) -> Value:
        # What is the same in all active lanes lives in a scalar register, which every lane sees.
        first = value.at(scope.outer.first_active)
        varies = scope.batch.whole_waves((value.data != first.data) & scope.outer.active)
        filled = choose(scope.outer.active, value, first)
        return scope.undefine(filled, varies & ~scope.outer.active, _CAUSE)

    pairs = zip(values, partial_inputs, strict=True)
    return operation(scope, *(completed(value) if lacking else value for value, lacking in pairs))
