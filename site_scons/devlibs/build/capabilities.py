"""Which of a library's requirements each variant does not meet.

The tables in `targets.features` answer first, because that is free. The back end is asked about
every call of an intrinsic that they leave open.
"""

from collections.abc import Collection, Mapping

from devlibs.llvm import back_end_trials, workers
from devlibs.llvm.back_end_trials import intrinsic_in
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import PROCESSORS, Variant
from devlibs.targets.features import (
    first_unmet,
    is_settled_by_features,
)

# For each variant by name, whether the back end could compile each trial.
Verdicts = dict[str, dict[str, bool]]
# For each translation unit, the functions that have each requirement.
Requirements = Collection[Mapping[str, list[str]]]


class Capabilities:
    def __init__(self, toolchain: Toolchain, earlier: Verdicts) -> None:
        """`earlier` holds the verdicts of this same toolchain in the last build."""
        self._toolchain = toolchain
        self.verdicts: Verdicts = {name: dict(known) for name, known in earlier.items()}

    def unmet(self, variant: Variant, requirements: Requirements) -> dict[str, str]:
        """Give the reason for each."""
        unmet = _unmet_by_the_tables(variant, requirements)
        trials, unpinned = _open_trials(variant, requirements, unmet), variant._replace(pins=())
        family = PROCESSORS.get(variant.processor.family or "")
        if trials and family and family.name in self._toolchain.processors():
            # A family's code runs on its members, which spares most of them any trial.
            wider = unpinned._replace(processor=family)
            beyond = _unmet_by_the_tables(wider, requirements)
            likely = trials & _open_trials(wider, requirements, beyond)
            trials -= likely - self._failing(likely, wider)
        for trial in sorted(self._failing(trials, unpinned)):
            name = intrinsic_in(trial)
            unmet[trial] = f"has a call of {name} that LLVM cannot compile for this variant"
        return unmet

    def _failing(self, trials: set[str], variant: Variant) -> set[str]:
        known = self.verdicts.setdefault(str(variant), {})
        if new := sorted(trials - known.keys()):
            failed = workers.run(back_end_trials.failing, new, variant, self._toolchain)
            known |= {trial: trial not in failed for trial in new}
        return {trial for trial in trials if not known[trial]}


def _is_trial(requirement: str) -> bool:
    return requirement.startswith("call ")


def _unmet_by_the_tables(variant: Variant, requirements: Requirements) -> dict[str, str]:
    asked = sorted({each for unit in requirements for each in unit if not _is_trial(each)})
    return {each: why for each in asked if (why := first_unmet([each], variant))}


def _open_trials(variant: Variant, requirements: Requirements, unmet: Collection[str]) -> set[str]:
    """A failing trial costs a process, and is wasted on a function that is left out already."""
    trials: set[str] = set()
    for unit in requirements:
        left_out = {name for each in unit if each in unmet for name in unit[each]}
        trials.update(t for t in unit if _is_trial(t) and not left_out.issuperset(unit[t]))
    return {t for t in trials if not is_settled_by_features(intrinsic_in(t), variant.processor)}
