"""The processors that a library's code is wrong for, so that its archive can refuse them.

They are worked out over all known processors, never over the matrix, so that equal code has equal
bytes whatever else is built.
"""

from collections.abc import Collection, Iterable

from devlibs.config.library import Library
from devlibs.config.selectors import matching
from devlibs.targets import ARCHITECTURES, PROCESSORS, Processor, Variant
from devlibs.targets.features import first_unmet


def candidates(triple: str, wave: int | None = None) -> list[Processor]:
    """Those that could be mistaken for the target, and whose assembler can tell which it is."""
    if ARCHITECTURES[triple].fixed_wave:
        return []
    return [p for p in PROCESSORS.values() if p.triple == triple and wave in (None, *p.waves)]


def selected(library: Library, variant: Variant) -> tuple[list[str], list[list[str]]]:
    """The override folders and the flags that the library chooses for a variant."""
    folders = dict.fromkeys(each.folder for each in matching(library.overrides, variant))
    return list(folders), matching(library.flags, variant)[:1]


def of_library(
    library: Library, variant: Variant, requirements: Iterable[str], of_units: Collection[str]
) -> list[str]:
    """`requirements` are those of the code that is shipped."""
    # The back end's verdicts on single calls are known for the variants being built only.
    known = [each for each in requirements if not each.startswith("call ")]
    own, processors = selected(library, variant), candidates(variant.triple, variant.wave)

    def fits(other: Variant) -> bool:
        is_alike = other.cpu not in of_units and selected(library, other) == own
        return is_alike and not first_unmet(known, other)

    fitting = {each.name for each in processors if fits(variant._replace(processor=each))}
    members = (each for each in processors if not each.is_family)
    return [each.name for each in members if not {each.name, each.family} & fitting]
