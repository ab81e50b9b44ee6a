"""Finding the processors for which a source that tests processors' names has other code.

The source is compiled once for each distinct view that a processor gives it of those macros.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from devlibs.build.sources import Source
from devlibs.build.virtual_files import Hidden
from devlibs.llvm import workers


class PreprocessorView(NamedTuple):
    prelude: str
    hidden: Hidden


class Comparison(NamedTuple):
    source: Source
    own: PreprocessorView
    others: Mapping[str, PreprocessorView]  # by the name of the processor


def unlike(
    comparisons: Sequence[Comparison],
    compile_: Callable[[PreprocessorView, list[Source]], Sequence[object]],
) -> list[tuple[str, ...]]:
    """For each comparison, the processors whose view compiles to something else than its own."""
    batches: dict[PreprocessorView, dict[str, Source]] = {}
    for source, own, others in comparisons:
        for view in (own, *others.values()):
            batches.setdefault(view, {})[source.label] = source

    def outcomes(view: PreprocessorView) -> dict[str, object]:
        return dict(zip(batches[view], compile_(view, [*batches[view].values()]), strict=True))

    found = dict(zip(batches, workers.each(outcomes, batches), strict=True))
    return [
        tuple(n for n, v in others.items() if found[v][source.label] != found[own][source.label])
        for source, own, others in comparisons
    ]
