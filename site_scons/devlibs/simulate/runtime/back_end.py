"""Refusing a kernel that LLVM's back end would not compile, or would compile to something else.

It is refused whether or not a lane gets to the fault, because the back end reads all of the code.
"""

from devlibs.llvm import back_end_trials
from devlibs.llvm.back_end_trials import intrinsic_in
from devlibs.llvm.ir import targeting
from devlibs.llvm.math import refusals
from devlibs.llvm.toolchain import Toolchain
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading.kernel import Kernel
from devlibs.targets.features import features_of, intrinsic_feature, is_settled_by_features

_compiles: set[object] = set()


def refuse_uncompilable(kernel: Kernel, toolchain: Toolchain) -> None:
    functions = {s.name: s for s in kernel.reachable if s.is_function and s.is_defined}
    reached = kernel.program.module.copy()
    reached.symbols = functions
    for message in refusals.unserved(reached, kernel.architecture, toolchain.major):
        raise SimulationError(message)
    users = {t: name for name, f in functions.items() for t in back_end_trials.trials_in(f)}
    for trial, user in users.items():
        if intrinsic_feature(intrinsic_in(trial)) not in (None, *features_of(kernel.processor)):
            raise SimulationError(f"{kernel.lacks(intrinsic_in(trial))}\n  in: @{user}")
    # A kernel may name a newer PTX version than its processor's first.
    isa = f"+{kernel.architecture.isa_feature}"
    claimed = targeting.claim(kernel.program.module, kernel.symbol).features
    features = tuple(feature for feature in claimed if feature.startswith(isa))
    machine = kernel.variant, toolchain, features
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
