"""Which of a library's requirements each variant does not meet.

The tables in `targets.features` answer first, because that is free. The back end is asked about
every call of an intrinsic that they leave open.
"""

from collections.abc import Collection, Iterable, Mapping

from devlibs.llvm import back_end_trials, workers
from devlibs.llvm.back_end_trials import intrinsic_in
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import PROCESSORS, Variant
from devlibs.targets.features import (
    features_of,
    first_unmet,
    intrinsic_feature,
    is_settled_by_features,
)

# For each variant by name, whether the back end could compile each trial.
Verdicts = dict[str, dict[str, bool]]


class Capabilities:
    def __init__(self, toolchain: Toolchain, earlier: Verdicts) -> None:
        """`earlier` holds the verdicts of this same toolchain in the last build."""
        self._toolchain = toolchain
        self.verdicts: Verdicts = {name: dict(known) for name, known in earlier.items()}

    def unmet(
        self, variant: Variant, requirements: Collection[Mapping[str, list[str]]]
    ) -> dict[str, str]:
        """Give the reason for each. `requirements` has, for each unit, who requires what."""
        asked = sorted({requirement for unit in requirements for requirement in unit})
        trials = {each for each in asked if each.startswith("call ")}
        unmet = {r: why for r in asked if r not in trials and (why := first_unmet([r], variant))}
        open_trials = {
            trial
            for unit in requirements
            for trial in _of_remaining_functions(unit, trials, unmet)
            if not is_settled_by_features(intrinsic_in(trial), variant.processor)
        }
        for trial in self._failing(sorted(open_trials), variant._replace(pins=())):
            name = intrinsic_in(trial)
            unmet[trial] = f"has a call of {name} that LLVM cannot compile for this variant"
        return unmet

    def _failing(self, trials: list[str], variant: Variant) -> list[str]:
        family = PROCESSORS.get(variant.processor.family or "")
        if trials and family and family.name in self._toolchain.processors():
            # A family's code runs on its members, which spares most of them any trial.
            has = {None, *features_of(family)}
            likely = [t for t in trials if intrinsic_feature(intrinsic_in(t)) in has]
            served = set(likely) - set(self._failing(likely, variant._replace(processor=family)))
            trials = [trial for trial in trials if trial not in served]
        known = self.verdicts.setdefault(str(variant), {})
        if new := [trial for trial in trials if trial not in known]:
            failed = workers.run(back_end_trials.failing, new, variant, self._toolchain)
            known |= {trial: trial not in failed for trial in new}
        return [trial for trial in trials if not known[trial]]


def _of_remaining_functions(
    unit: Mapping[str, list[str]], trials: set[str], unmet: Collection[str]
) -> Iterable[str]:
    """A failing trial costs a process, and is wasted on a function that is left out already."""
    left_out = {name for requirement in unit if requirement in unmet for name in unit[requirement]}
    return (each for each in unit if each in trials and not left_out.issuperset(unit[each]))
