"""What changed for a kernel between two builds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from devlibs import selection
from devlibs.errors import counted
from devlibs.reporting.survey import BuiltVariant
from devlibs.reporting.wording import printable, where
from devlibs.store.manifest import Contents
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


def compare(old: Sequence[BuiltVariant], new: Sequence[BuiltVariant]) -> Difference:
    """Each old variant is held against the new one of its set that would be selected instead."""
    has_many_sets = any(len({each.manifest.set for each in side}) > 1 for side in (old, new))
    successors = _succeeding_sets(old, new)

    def label(variant: BuiltVariant) -> str:
        return f"{variant.manifest.set} {variant.label}" if has_many_sets else variant.label

    compared: dict[tuple[str, int, int], list[Change]] = {}
    removed, changes = [], dict[Change, list[str]]()
    for before in old:
        offered = [each for each in new if each.manifest.set == successors[before.manifest.set]]
        if not (after := _successor(before, offered)):
            removed.append(label(before))
            continue
        earlier, later = (
            {b.library.name: b.contents for b in v.libraries} for v in (before, after)
        )
        for name in earlier | later:
            pair = earlier.get(name), later.get(name)
            library = f"{before.manifest.set}/{name}" if has_many_sets else name
            if (key := (library, id(pair[0]), id(pair[1]))) not in compared:
                compared[key] = _between(library, *pair)
            for change in compared[key]:
                changes.setdefault(change, []).append(before.label)
    had = {(successors[each.manifest.set], each.manifest.variant) for each in old}
    added = [label(each) for each in new if (each.manifest.set, each.manifest.variant) not in had]
    order = sorted(changes, key=lambda c: (list(_SIGNS).index(c.kind), c.library, c.name))
    return Difference(len(old) - len(removed), removed, added, {c: changes[c] for c in order})


def _succeeding_sets(
    old: Sequence[BuiltVariant], new: Sequence[BuiltVariant]
) -> dict[str, str | None]:
    """What each old set has become. Two builds of one set each are compared whatever they hold."""
    earlier, later = ({each.manifest.set: each.manifest for each in side} for side in (old, new))
    if len(earlier) == len(later) == 1:
        return dict(zip(earlier, later, strict=True))
    renamed = [manifest for name, manifest in later.items() if name not in earlier]
    return {
        name: name if name in later else next((m.set for m in renamed if m.succeeds(was)), None)
        for name, was in earlier.items()
    }


def _successor(before: BuiltVariant, new: Sequence[BuiltVariant]) -> BuiltVariant | None:
    # Of several LLVM majors, the same one if it is there, else the newest.
    ranked = sorted(new, key=lambda v: (v.manifest.llvm == before.manifest.llvm, v.manifest.llvm))
    built: dict[Variant | None, BuiltVariant] = {each.manifest.variant: each for each in ranked}
    return built.get(selection.best([*filter(None, built)], before.manifest.variant))


def _between(library: str, old: Contents | None, new: Contents | None) -> list[Change]:
    before, after = old.exports if old else {}, new.exports if new else {}
    changes = []
    for name in {name for name, _ in before.items() ^ after.items()}:
        kind = "added" if name not in before else "changed" if name in after else "removed"
        reason = new.left_out.get(name) if new else None
        changes.append(Change(kind, library, name, before.get(name), after.get(name), reason))
    return changes
