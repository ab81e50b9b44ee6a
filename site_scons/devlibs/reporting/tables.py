"""The report in a terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import translate

from tabulate import tabulate

from devlibs.errors import SelectionError, counted, suggestion
from devlibs.reporting import survey
from devlibs.reporting.call_costs import CallCost, CallCosts
from devlibs.reporting.survey import BuiltVariant
from devlibs.reporting.wording import printable, where
from devlibs.store.manifest import Manifest

_MOST_ROWS = 5000


def overview(variants: Sequence[BuiltVariant]) -> str:
    """For each set, a row for each variant, then why functions are left out."""
    by_set: dict[str, list[BuiltVariant]] = {}
    for variant in variants:
        by_set.setdefault(survey.sets_of([variant])[0], []).append(variant)
    headers = ("variant", "exports", "left out", "archives kB", "bitcode kB", "measured")
    sections = []
    for name, own in by_set.items():
        table = tabulate(map(_totals, own), headers, "plain", intfmt=",")
        sections.append(f"{printable(name)}:\n{table}" if len(by_set) > 1 else table)
        if omissions := [*_omissions(own)]:
            sections.append("\n".join(["left out:", *omissions]))
    return "\n\n".join(sections)


def _totals(variant: BuiltVariant) -> tuple[str, int, int, int, int, str]:
    libraries = variant.libraries
    checkable = [each for each in libraries if each.contents.exports]
    measured = [each.library.name for each in checkable if CallCosts(each, ()).is_measured]
    return (
        variant.label,
        sum(len(each.contents.exports) for each in libraries),
        sum(len(each.contents.left_out) for each in libraries),
        round(sum(each.archive_bytes for each in libraries) / 1000),
        round(sum(each.bitcode_bytes for each in libraries) / 1000),
        "yes" if measured and len(measured) == len(checkable) else ", ".join(measured) or "no",
    )


def _omissions(variants: Sequence[BuiltVariant]) -> Iterator[str]:
    places: dict[tuple[str, str, int], list[str]] = {}
    for variant in variants:
        for built in variant.libraries:
            # A function that uses one that is left out counts under that one's cause.
            reasons = built.contents.left_out.values()
            causes = Counter(re.sub(r"^(uses .+?, which )+", "", reason) for reason in reasons)
            for cause, count in sorted(causes.items()):
                places.setdefault((built.library.name, cause, count), []).append(variant.label)
    for (library, cause, count), labels in sorted(places.items()):
        yield f"  {counted(count, 'function')} of {library}: {printable(cause)}"
        yield f"    in {where(labels, len(variants))}"


def details(
    variants: Sequence[BuiltVariant], patterns: Sequence[str], manifests: Sequence[Manifest]
) -> str:
    """A row for each variant of each function that matches. Callees may be in any manifest."""
    chosen = _matching(survey.functions(variants), patterns)
    if sum(len(chosen[each.label]) for v in variants for each in v.libraries) > _MOST_ROWS:
        count, labels = sum(map(len, chosen.values())), {variant.label for variant in variants}
        raise SelectionError(
            f"{counted(count, 'function')} in {counted(len(labels), 'variant')} would take more "
            f"than {_MOST_ROWS:,} rows; narrow it with --target or --library, or use --html"
        )
    rows: dict[tuple[str, str], list[tuple[object, ...]]] = {
        (library, name): [] for library, names in chosen.items() for name in names
    }
    is_any_partial = False
    for variant in variants:
        for built in (each for each in variant.libraries if chosen[each.label]):
            costs, contents = CallCosts(built, manifests), built.contents
            for name in chosen[built.label]:
                reason, cost = contents.left_out.get(name), costs.of(name)
                state = f"left out: {reason}" if reason else contents.exports.get(name, "absent")
                row = (printable(name), built.label, variant.label, *_figures(cost))
                rows[built.label, name].append((*row, printable(state)))
                is_any_partial |= bool(cost and cost.is_partial)
    figures = ("instructions", "VGPRs", "SGPRs", "code bytes", "callees")
    table = tabulate(
        (row for group in rows.values() for row in group),
        ("function", "library", "variant", *figures, "signature"),
        "plain",
        disable_numparse=True,
        colalign=("left",) * 3 + ("right",) * len(figures),
    )
    note = "\n\n+ it also calls through a pointer, or a function that verify has not measured"
    return table + note * is_any_partial


def _figures(cost: CallCost | None) -> list[str]:
    figures = (*cost[:4], cost.callees) if cost else (None,) * 5
    return ["-" if n is None else f"{n}{'+' if cost and cost.is_partial else ''}" for n in figures]


def _matching(functions: dict[str, list[str]], patterns: Sequence[str]) -> dict[str, list[str]]:
    every = [name for names in functions.values() for name in names]
    found: set[str] = set()
    for pattern in patterns:
        is_match = re.compile(translate(pattern)).match
        if not (matches := [name for name in every if name == pattern or is_match(name)]):
            raise SelectionError(f"no function matches {pattern}{suggestion(pattern, every)}")
        found.update(matches)
    return {library: [n for n in names if n in found] for library, names in functions.items()}
