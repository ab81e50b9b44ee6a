"""Refusing a kernel that LLVM's back end would not compile, or would compile to something else.

It is refused whether or not a lane gets to the fault, because the back end reads all of the code.
"""

from devlibs.llvm import back_end_trials
from devlibs.llvm.back_end_trials import intrinsic_in
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.math import refusals
from devlibs.llvm.toolchain import Toolchain
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading.kernel import Kernel
from devlibs.targets.features import (
    HARDWARE,
    features_of,
    intrinsic_feature,
    is_settled_by_features,
)

_compiles: set[object] = set()  # The trials that have passed in this process.


def refuse_uncompilable(kernel: Kernel, toolchain: Toolchain) -> None:
    reached = kernel.program.module.copy()
    reached.symbols = {s.name: s for s in kernel.reachable if s.is_function and s.is_defined}
    for message in refusals.unserved(reached, kernel.architecture, toolchain.major):
        raise SimulationError(message)
    users = {t: f.name for f in reached.functions() for t in back_end_trials.trials_in(f)}
    _refuse_missing_features(kernel, reached.functions())
    _refuse_failing_trials(kernel, users, toolchain)


def _refuse_missing_features(kernel: Kernel, functions: list[Symbol]) -> None:
    has = features_of(kernel.processor)
    for function in functions:
        required = targeting.requirements(kernel.program.module, function)
        for feature in (each for each in required if each in HARDWARE and each not in has):
            names = (name for name in function.uses if intrinsic_feature(name) == feature)
            lacking = kernel.lacks(next(names, feature))
            raise SimulationError(f"{lacking}\n  in: @{function.name}")


def _refuse_failing_trials(kernel: Kernel, users: dict[str, str], toolchain: Toolchain) -> None:
    """`users` names a function for each trial."""
    # A kernel may name a newer PTX version than its processor's first.
    isa = f"+{kernel.architecture.isa_feature}"
    claimed = targeting.claim(kernel.program.module, kernel.symbol).features
    machine = kernel.variant, toolchain, tuple(each for each in claimed if each.startswith(isa))
    trials = [
        trial
        for trial in users
        if (trial, machine) not in _compiles
        and not is_settled_by_features(intrinsic_in(trial), kernel.processor)
    ]
    for trial in back_end_trials.failing(trials, *machine) if trials else ():
        raise SimulationError(
            f"{kernel.lacks(intrinsic_in(trial))} in this form, in wave{kernel.wave}"
            f"\n  at: {trial}\n  in: @{users[trial]}"
        )
    _compiles.update((trial, machine) for trial in trials)
