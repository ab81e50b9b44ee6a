"""Run a batch of workgroups: decide which lanes execute which block next.

Lanes wait at places, each a block within a chain of calls. The earliest place always goes first, so
lanes that diverged meet again at the first block that they share (see `flow`). Different waves at
the same place share the work, and never affect one another by doing so.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import cast

import numpy as np

from devlibs.simulate.errors import LaneError, SimulationError
from devlibs.simulate.machine.barriers import Barriers
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.code import BasicBlock, Branch, Edge, Function, Invoke, Return
from devlibs.simulate.machine.memory import Memory
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Mask, Value, all_of, any_of, choose

# After this many iterations a loop makes way for other waves, which it may be waiting for.
_ITERATIONS_IN_A_TURN = 256
_DEEPEST_CALL = 200
_UNSET = cast(Value, None)

# The caller's place and the callee's address for each call, then the block.
Path = tuple[int, ...]


@dataclass
class _Frame:
    function: Function
    path: Path
    caller: _Frame | None
    registers: list[Value]
    recursion: int
    lanes_inside: int = 0

    def assign(self, registers: Iterable[int], values: Iterable[Value], lanes: Mask) -> None:
        everyone = all_of(lanes)
        for register, value in zip(registers, list(values), strict=True):
            old = self.registers[register]
            fresh = everyone or old is _UNSET or old is value
            self.registers[register] = value if fresh else choose(lanes, value, old)


class Scheduler:
    def __init__(
        self, batch: Batch, memory: Memory, function_at: Callable[[int], Function]
    ) -> None:
        self._batch = batch
        self._memory = memory
        self._barriers = Barriers(batch, memory)
        self._function_at = function_at
        self._frames: dict[Path, _Frame] = {}
        self._waiting: dict[Path, Mask] = {}
        self._yielded: Mask | None = None
        self._iterations = 0
        self.steps = 0

    def run(self, kernel: Function, arguments: list[Value]) -> None:
        self._enter(kernel, (), None, arguments, self._batch.exists)
        while self._waiting:
            turn = self._next_turn()
            if turn is not None:
                self._run_block(*turn)
            elif self._yielded is not None:
                self._yielded = None
            else:
                self._resolve_stall()

    def _next_turn(self) -> tuple[Path, Mask] | None:
        held = [mask for mask in (self._barriers.waiting, self._yielded) if mask is not None]
        if not held:
            place = min(self._waiting)
            return place, self._waiting.pop(place)
        stopped = held[0] | held[-1]
        for place in sorted(self._waiting):
            ready = self._waiting[place] & ~stopped
            if any_of(ready):
                self._wait_at(place, self._waiting.pop(place) & stopped)
                return place, ready
        return None

    def _resolve_stall(self) -> None:
        try:
            self._barriers.resolve_stall()
        except LaneError as error:
            place = min(place for place, lanes in self._waiting.items() if lanes[error.lane])
            frame = self._frames[place[:-1]]
            barrier = frame.function.blocks[place[-1] - 1]
            raise self._located(error, frame, barrier.exit_text) from None

    def _wait_at(self, place: Path, lanes: Mask) -> None:
        if place in self._waiting:
            self._waiting[place] = self._waiting[place] | lanes
        elif any_of(lanes):
            self._waiting[place] = lanes

    def _run_block(self, place: Path, lanes: Mask) -> None:
        frame = self._frames[place[:-1]]
        block = frame.function.blocks[place[-1]]
        scope = Scope(self._batch, lanes, self._memory, self._barriers, frame.recursion)
        try:
            self._run_steps(block, frame.registers, scope)
            scope.instruction = block.exit_text
            self._count_steps(block, scope)
            if isinstance(block.exit, Branch):
                self._branch(block.exit, frame, scope)
            elif isinstance(block.exit, Invoke):
                self._call(block.exit, frame, place, scope)
            else:
                self._leave(frame, [frame.registers[each] for each in block.exit.inputs], lanes)
        except SimulationError as error:
            raise self._located(error, frame, scope.instruction) from None

    @staticmethod
    def _run_steps(block: BasicBlock, registers: list[Value], scope: Scope) -> None:
        before = [] if scope.everyone else [(each, registers[each]) for each in block.escaping]
        widened: list[int] = []
        for step in block.steps:
            scope.instruction = step.text
            lanes = scope
            if step.whole_wave:
                lanes = scope.whole_wave
                lanes.instruction = step.text
                widened += step.outputs
            results = step.operation(lanes, *[registers[each] for each in step.inputs])
            for register, result in zip(step.outputs, results, strict=True):
                registers[register] = result
        for register, old in before:
            if old is not _UNSET:
                written = scope.whole_wave if register in widened else scope
                registers[register] = choose(written.active, registers[register], old)

    def _count_steps(self, block: BasicBlock, scope: Scope) -> None:
        self.steps += len(block.steps) + 1
        limit = self._batch.launch.max_steps
        if self.steps > limit:
            stuck = self._barriers.waiting is not None
            raise LaneError(
                int(scope.lanes[0]),
                f"is still running after {limit:,} steps"
                + (", in a deadlock with waves that wait at a barrier" if stuck else "")
                + "; if the loop does end, raise max_steps",
            )

    def _branch(self, branch: Branch, frame: _Frame, scope: Scope) -> None:
        rest = scope.active
        if branch.selector is not None:
            selector = frame.registers[branch.selector]
            scope.use("branches on", selector)
            for case, edge in branch.cases:
                chosen = rest & (selector.data == case)
                if any_of(chosen):
                    self._follow(edge, frame, chosen)
                    rest = rest & ~chosen
        if rest is scope.active or any_of(rest):
            self._follow(branch.default, frame, rest)

    def _follow(self, edge: Edge, frame: _Frame, lanes: Mask) -> None:
        if edge.sources:
            frame.assign(edge.destinations, (frame.registers[each] for each in edge.sources), lanes)
        target = frame.function.blocks[edge.target]
        if frame.caller is None and not target.steps and isinstance(target.exit, Return):
            self._leave(frame, [], lanes)  # At once, as NVIDIA's masks may name lanes that ended.
            return
        self._wait_at((*frame.path, edge.target), lanes)
        self._iterations += edge.repeats
        if self._iterations == _ITERATIONS_IN_A_TURN:
            self._iterations = 0
            waves = self._batch.whole_waves(lanes)
            self._yielded = waves if self._yielded is None else self._yielded | waves

    def _call(self, call: Invoke, frame: _Frame, place: Path, scope: Scope) -> None:
        callee = frame.registers[call.callee]
        scope.use("calls through", callee)
        if len(place) > 2 * _DEEPEST_CALL:
            raise LaneError(int(scope.lanes[0]), f"is more than {_DEEPEST_CALL} calls deep")
        arguments = [frame.registers[each] for each in call.arguments]
        rest = scope.active
        while any_of(rest):
            address = int(callee.data[rest.argmax()])
            lanes = rest & (callee.data == address)
            self._enter(self._function_at(address), (*place, address), frame, arguments, lanes)
            rest = rest & ~lanes

    def _enter(
        self,
        function: Function,
        path: Path,
        caller: _Frame | None,
        arguments: list[Value],
        lanes: Mask,
    ) -> None:
        if [value.data.dtype for value in arguments] != [t.dtype for t in function.signature]:
            raise SimulationError(f"the arguments do not match the parameters of @{function.name}")
        if path not in self._frames:
            registers = [_UNSET] * function.register_count
            for (type_, bits), register in function.constants.items():
                registers[register] = self._batch.constant(type_, bits)
            recursion = sum(outer.function is function for outer in _chain(caller))
            self._frames[path] = _Frame(function, path, caller, registers, recursion)
        frame = self._frames[path]
        frame.assign(function.parameters, arguments, lanes)
        frame.lanes_inside += int(np.count_nonzero(lanes))
        self._wait_at((*path, 0), lanes)

    def _leave(self, frame: _Frame, results: list[Value], lanes: Mask) -> None:
        frame.lanes_inside -= int(np.count_nonzero(lanes))
        if frame.lanes_inside == 0:
            del self._frames[frame.path]
        if frame.caller is None:
            self._batch.running &= ~lanes
        else:
            site = frame.path[-2]
            call = frame.caller.function.blocks[site].exit
            assert isinstance(call, Invoke)
            if [value.data.dtype for value in results] != [t.dtype for t in call.returns]:
                raise SimulationError("the result does not match the type that the caller expects")
            frame.caller.assign(call.results, results, lanes)
            self._wait_at((*frame.caller.path, site + 1), lanes)

    def _located(self, error: SimulationError, frame: _Frame, instruction: str) -> SimulationError:
        who = f"{self._batch.describe(error.lane)} " if isinstance(error, LaneError) else ""
        names = dict.fromkeys(f"@{each.function.name}" for each in _chain(frame))
        return SimulationError(f"{who}{error}\n  at: {instruction}\n  in: {' < '.join(names)}")


def _chain(frame: _Frame | None) -> Iterable[_Frame]:
    while frame is not None:
        yield frame
        frame = frame.caller
