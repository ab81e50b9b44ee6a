"""Order basic blocks so that always running the earliest waiting one makes lanes reconverge.

Every block comes after all that can reach it, except along a loop's back edges. A loop's blocks
are contiguous, and end with a `Latch` where lanes gather before the next iteration.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Latch:
    header: str


def order_blocks(entry: str, successors: Mapping[str, Sequence[str]]) -> list[str | Latch]:
    predecessors: dict[str, list[str]] = {label: [] for label in successors}
    for label, targets in successors.items():
        for target in targets:
            predecessors[target].append(label)

    def order(header: str, region: set[str]) -> Iterator[str | Latch]:
        # Kosaraju's algorithm, which finds the cycles in topological order. Without the edges into
        # the header, a loop falls apart into its inner loops, even if it has several entries.
        region = region - {header}
        finished = _postorder(header, successors.__getitem__, region.copy())
        region &= set(finished)
        yield finished.pop()
        for label in reversed(finished):
            if label in region:
                region.remove(label)
                cycle = _postorder(label, predecessors.__getitem__, region)
                if len(cycle) > 1 or label in successors[label]:
                    yield from order(label, set(cycle))
                    yield Latch(label)
                else:
                    yield label

    return list(order(entry, set(successors)))


def _postorder(start: str, edges: Callable[[str], Iterable[str]], unseen: set[str]) -> list[str]:
    """The blocks reachable within `unseen`, which loses them."""
    finished = []
    path = [(start, iter(edges(start)))]
    while path:
        following = next((label for label in path[-1][1] if label in unseen), None)
        if following is None:
            finished.append(path.pop()[0])
        else:
            unseen.remove(following)
            path.append((following, iter(edges(following))))
    return finished
