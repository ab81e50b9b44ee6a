"""The report in a terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import translate

from tabulate import tabulate

from devlibs.errors import SelectionError, counted, suggestion
from devlibs.reporting import survey
from devlibs.reporting.survey import Surveyed
from devlibs.reporting.wording import printable, where

_MOST_ROWS = 5000


def overview(surveyed: Sequence[Surveyed]) -> str:
    """A row for each variant, then why functions are left out."""
    headers = ("variant", "exports", "left out", "archives kB", "bitcode kB", "measured")
    table = tabulate(map(_totals, surveyed), headers, "plain", intfmt=",")
    omissions = [*_omissions(surveyed)]
    return "\n".join([table, "", "left out:", *omissions] if omissions else [table])


def _totals(variant: Surveyed) -> tuple[str, int, int, int, int, str]:
    holdings = variant.holdings
    checkable = [holding for holding in holdings if holding.edition.exports]
    measured = [holding.library.name for holding in checkable if variant.measured(holding)]
    return (
        variant.label,
        sum(len(holding.edition.exports) for holding in holdings),
        sum(len(holding.edition.left_out) for holding in holdings),
        round(sum(holding.archive_bytes for holding in holdings) / 1000),
        round(sum(holding.bitcode_bytes for holding in holdings) / 1000),
        "yes" if measured and len(measured) == len(checkable) else ", ".join(measured) or "no",
    )


def _omissions(surveyed: Sequence[Surveyed]) -> Iterator[str]:
    places: dict[tuple[str, str, int], list[str]] = {}
    for variant in surveyed:
        for holding in variant.holdings:
            # A function that uses one that is left out counts under that one's cause.
            reasons = holding.edition.left_out.values()
            causes = Counter(re.sub(r"^(uses .+?, which )+", "", reason) for reason in reasons)
            for cause, count in sorted(causes.items()):
                places.setdefault((holding.library.name, cause, count), []).append(variant.label)
    for (library, cause, count), labels in sorted(places.items()):
        yield f"  {counted(count, 'function')} of {library}: {printable(cause)}"
        yield f"    in {where(labels, len(surveyed))}"


def details(surveyed: Sequence[Surveyed], patterns: Sequence[str]) -> str:
    """A row for each variant of each function that matches."""
    chosen = _matching(survey.functions(surveyed), patterns)
    if (count := sum(map(len, chosen.values()))) * len(surveyed) > _MOST_ROWS:
        raise SelectionError(
            f"{counted(count, 'function')} in {counted(len(surveyed), 'variant')} would take more "
            f"than {_MOST_ROWS:,} rows; narrow it with --target or --library, or use --html"
        )
    rows: dict[tuple[str, str], list[tuple[object, ...]]] = {
        (library, name): [] for library, names in chosen.items() for name in names
    }
    for variant in surveyed:
        for holding in (each for each in variant.holdings if chosen[each.library.name]):
            measured, edition = variant.measured(holding), holding.edition
            for name in chosen[holding.library.name]:
                reason = edition.left_out.get(name)
                state = f"left out: {reason}" if reason else edition.exports.get(name, "absent")
                cost = measured.get(name, (None,) * 4)
                row = (printable(name), holding.library.name, variant.label, *cost)
                rows[holding.library.name, name].append((*row, printable(state)))
    headers = ("function", "library", "variant", "instructions", "VGPRs", "SGPRs", "code bytes")
    flat = (row for group in rows.values() for row in group)
    return tabulate(flat, (*headers, "signature"), "plain", missingval="-", disable_numparse=[0, 1])


def _matching(functions: dict[str, list[str]], patterns: Sequence[str]) -> dict[str, list[str]]:
    every = [name for names in functions.values() for name in names]
    found: set[str] = set()
    for pattern in patterns:
        is_match = re.compile(translate(pattern)).match
        if not (matches := [name for name in every if name == pattern or is_match(name)]):
            raise SelectionError(f"no function matches {pattern}{suggestion(pattern, every)}")
        found.update(matches)
    return {library: [n for n in names if n in found] for library, names in functions.items()}
