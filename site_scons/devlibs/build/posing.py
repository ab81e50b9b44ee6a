"""Finding the processors for which a source that tests processors' names has other code.

The source is compiled once for each distinct view that a processor gives it of those macros.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from devlibs.build.sources import Source
from devlibs.build.virtual_files import Hidden
from devlibs.llvm import workers


class View(NamedTuple):
    prelude: str
    hidden: Hidden


class Comparison(NamedTuple):
    source: Source
    own: View
    others: Mapping[str, View]  # by the name of the processor


def unlike(
    comparisons: Sequence[Comparison], compile_: Callable[[View, list[Source]], Sequence[object]]
) -> list[tuple[str, ...]]:
    """For each comparison, the processors whose view compiles to something else than its own."""
    batches: dict[View, dict[str, Source]] = {}
    for source, own, others in comparisons:
        for view in (own, *others.values()):
            batches.setdefault(view, {})[source.label] = source

    def outcomes(view: View) -> dict[str, object]:
        return dict(zip(batches[view], compile_(view, [*batches[view].values()]), strict=True))

    found = dict(zip(batches, workers.each(outcomes, batches), strict=True))
    return [
        tuple(n for n, v in others.items() if found[v][source.label] != found[own][source.label])
        for source, own, others in comparisons
    ]
