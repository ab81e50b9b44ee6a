"""What changed for a kernel between two builds."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from devlibs import selection
from devlibs.errors import counted
from devlibs.reporting.survey import Edition, Surveyed
from devlibs.reporting.wording import printable, where
from devlibs.targets import Variant

_SIGNS = {"removed": "-", "changed": "~", "added": "+"}


class Change(NamedTuple):
    kind: str  # removed, changed or added
    library: str
    name: str
    old: str | None  # the signatures
    new: str | None
    reason: str | None  # why the new build leaves it out


class Difference(NamedTuple):
    compared: int
    removed_variants: list[str]
    added_variants: list[str]
    changes: dict[Change, list[str]]  # each with the variants that have it

    @property
    def is_breaking(self) -> bool:
        return bool(self.removed_variants) or any(c.kind != "added" for c in self.changes)

    @property
    def is_empty(self) -> bool:
        return not (self.removed_variants or self.added_variants or self.changes)

    def as_json(self) -> dict[str, object]:
        return {
            "breaking": self.is_breaking,
            "removed_variants": self.removed_variants,
            "added_variants": self.added_variants,
            "exports": [c._asdict() | {"variants": labels} for c, labels in self.changes.items()],
        }

    def lines(self) -> Iterator[str]:
        yield from (f"- variant {label}" for label in self.removed_variants)
        yield from (f"+ variant {label}" for label in self.added_variants)
        by_place: dict[tuple[str, ...], list[Change]] = {}
        for change, labels in self.changes.items():
            by_place.setdefault(tuple(labels), []).append(change)
        for place, changes in by_place.items():
            yield f"in {where(place, self.compared)}:"
            yield from (f"  {printable(_line(change))}" for change in changes)
        tally = (f"{sum(c.kind == kind for c in self.changes):,} {kind}" for kind in _SIGNS)
        yield f"{counted(self.compared, 'variant')} compared; exports: {', '.join(tally)}"


def _line(change: Change) -> str:
    signatures = " -> ".join(filter(None, (change.old, change.new)))
    why = f" (left out: {change.reason})" if change.reason else ""
    return f"{_SIGNS[change.kind]} {change.library} {change.name}: {signatures}{why}"


def compare(old: Sequence[Surveyed], new: Sequence[Surveyed]) -> Difference:
    """Each old variant is held against the new one that would be selected in its place."""
    between = cache(_between)
    removed, changes = [], dict[Change, list[str]]()
    for before in old:
        if not (after := _successor(before, new)):
            removed.append(before.label)
            continue
        earlier, later = ({h.library.name: h.edition for h in v.holdings} for v in (before, after))
        for library in earlier | later:
            for change in between(library, earlier.get(library), later.get(library)):
                changes.setdefault(change, []).append(before.label)
    had = {variant.manifest.variant for variant in old}
    added = [variant.label for variant in new if variant.manifest.variant not in had]
    order = sorted(changes, key=lambda c: (list(_SIGNS).index(c.kind), c.library, c.name))
    return Difference(len(old) - len(removed), removed, added, {c: changes[c] for c in order})


def _successor(before: Surveyed, new: Sequence[Surveyed]) -> Surveyed | None:
    # Of several LLVM majors, the same one if it is there, else the newest.
    ranked = sorted(new, key=lambda v: (v.manifest.llvm == before.manifest.llvm, v.manifest.llvm))
    built: dict[Variant | None, Surveyed] = {each.manifest.variant: each for each in ranked}
    return built.get(selection.best([*filter(None, built)], before.manifest.variant))


def _between(library: str, old: Edition | None, new: Edition | None) -> list[Change]:
    before, after = old.exports if old else {}, new.exports if new else {}
    changes = []
    for name in {name for name, _ in before.items() ^ after.items()}:
        kind = "added" if name not in before else "changed" if name in after else "removed"
        reason = new.left_out.get(name) if new else None
        changes.append(Change(kind, library, name, before.get(name), after.get(name), reason))
    return changes
