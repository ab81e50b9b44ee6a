"""What a call of a function costs: the function, and every function that it reaches."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from devlibs import selection
from devlibs.reporting.survey import SurveyedLibrary
from devlibs.store import measurements
from devlibs.store.manifest import Manifest
from devlibs.store.measurements import Measurement

_Measured = dict[str, Measurement]


class CallCost(NamedTuple):
    """Instructions and bytes are sums, each function counted once. Registers are the most."""

    instructions: int
    vgprs: int | None
    sgprs: int | None
    code_bytes: int | None
    own_instructions: int
    callees: int
    is_partial: bool  # It reaches a function that was not measured, or calls through a pointer.


class CallCosts:
    """The costs of one library's functions in one variant."""

    def __init__(self, built: SurveyedLibrary, manifests: Sequence[Manifest]) -> None:
        """`manifests` are the variants in which to look for the libraries that it needs."""
        self._built, self._manifests = built, manifests
        self._own = measurements.load(built.manifest, built.library)

    @property
    def is_measured(self) -> bool:
        return bool(self._own)

    def of(self, name: str) -> CallCost | None:
        if not (first := self._own.get(name)):
            return None
        if not first.calls:
            return CallCost(*first[:4], first.instructions, 0, False)
        reached, seen, is_partial = [(first, self._own)], {(id(self._own), name)}, False
        for caller, near in reached:  # The list grows as we go.
            for callee in caller.calls:
                home = (
                    near if callee in near else next((m for m in self._needed if callee in m), None)
                )
                if home is None:
                    is_partial = True
                elif (id(home), callee) not in seen:
                    seen.add((id(home), callee))
                    reached.append((home[callee], home))
        functions = [function for function, _ in reached]
        return CallCost(
            sum(each.instructions for each in functions),
            max((each.vgprs for each in functions if each.vgprs is not None), default=None),
            max((each.sgprs for each in functions if each.sgprs is not None), default=None),
            first.code_bytes and sum(each.code_bytes or 0 for each in functions),
            first.instructions,
            len(functions) - 1,
            is_partial,
        )

    @cached_property
    def _needed(self) -> list[_Measured]:
        """The measurements of all the libraries that this one needs, however indirectly."""
        variant = self._built.manifest.variant
        serving = [m for m in self._manifests if not selection.objection(m.variant, variant)]
        serving.sort(key=lambda manifest: selection.rank(manifest.variant))
        by_set = {manifest.set: manifest for manifest in [*serving, self._built.manifest]}
        libraries = [(self._built.manifest, self._built.library)]
        for manifest, library in libraries:  # The list grows as we go.
            for set_name, _, name in (need.rpartition("/") for need in library.needs):
                if home := by_set.get(set_name or manifest.set):
                    found = ((home, each) for each in home.libraries if each.name == name)
                    libraries += [pair for pair in found if pair not in libraries]
        return [measurements.load(*pair) for pair in libraries[1:]]
