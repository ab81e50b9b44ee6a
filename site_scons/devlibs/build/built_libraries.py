"""A project's libraries together: what each variant's files hold."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from devlibs.build import overlaps
from devlibs.build.library import LibraryBuild
from devlibs.build.link_stage import LinkStage
from devlibs.build.linked import LinkedLibrary, LinkRecipe
from devlibs.build.overlaps import Overlap, ResolvedLibrary
from devlibs.build.plan import Plan
from devlibs.build.sources import needed_by
from devlibs.files import digest
from devlibs.targets import Variant

_Key = tuple[str, str]  # a library's name, and the key of one of its builds


class BuiltLibrary(NamedTuple):
    name: str
    key: str  # Equal keys mean equal files, in any run.
    code: str
    options: list[str]
    build: LibraryBuild
    link: Callable[[], tuple[LinkRecipe, LinkedLibrary]]


class BuiltLibraries:
    def __init__(self, plan: Plan, stages: Sequence[LinkStage]) -> None:
        """The stages are in link order."""
        self._plan, self._stages = plan, {stage.resolved.library.name: stage for stage in stages}
        self._results = {name: stage.resolved.result() for name, stage in self._stages.items()}
        # Most variants share their builds, and so all that is worked out from those.
        self._resolved, self._overlap = cache(self._as_resolved), cache(self._find_overlap)
        self._built = cache(self._build)

    def errors(self, variant: Variant) -> list[str]:
        """All that keeps the variant from being built, each cause before what follows from it."""
        results = reversed([*self._results.values()])
        if own := [error for result in results for error in result.errors.get(str(variant), ())]:
            return own
        keys = self._keys(variant)
        found = [self._overlap(a, b) for n, a in enumerate(keys) for b in keys[n + 1 :]]
        return [error for each in found for error in each.errors]

    def of(self, variant: Variant) -> list[BuiltLibrary]:
        """In link order. The variant must have no errors."""
        keys = self._keys(variant)
        libraries = [self._resolved(key) for key in keys]
        groups = [
            overlaps.held_by(first, libraries, lambda a, b: self._overlap(keys[a], keys[b]))
            for first in range(len(keys))
        ]
        entangled = {position for group in groups if len(group) > 1 for position in group}
        built = []
        for group in groups:
            earlier = [each.interface.symbols.signatures for each in libraries[: group[0]]]
            commons = (name for n in group for name in libraries[n].interface.symbols.commons)
            settled = tuple(name for name in commons if any(name in each for each in earlier))
            held = tuple(keys[position] for position in group)
            built.append(self._built(held, group[0] in entangled, settled))
        return built

    def _keys(self, variant: Variant) -> list[_Key]:
        return [(name, result.variants[str(variant)]) for name, result in self._results.items()]

    def _as_resolved(self, key: _Key) -> ResolvedLibrary:
        resolved, build = self._stages[key[0]].resolved, self._results[key[0]].builds[key[1]]
        needs = {each.name for each in needed_by(resolved.library, self._plan.project)}
        paths, recipe = [path for path, _ in build.parts], cache(partial(resolved.recipe, build))
        return ResolvedLibrary(key[0], recipe, build.interface, paths, needs)

    def _find_overlap(self, earlier: _Key, later: _Key) -> Overlap:
        return overlaps.overlap(self._resolved(earlier), self._resolved(later))

    def _build(
        self, group: tuple[_Key, ...], is_entangled: bool, settled: tuple[str, ...]
    ) -> BuiltLibrary:
        (name, key), toolchain = group[0], self._plan.toolchain
        build, own = self._results[name].builds[key], self._resolved(group[0])
        code, options, joined = build.code, build.interface.options(), None
        if is_entangled:
            joined = overlaps.joined([self._resolved(each) for each in group], settled, toolchain)
            code, options = joined.code, joined.options

        def link() -> tuple[LinkRecipe, LinkedLibrary]:
            recipe = joined or own.recipe()
            return recipe, self._stages[name].result().get(code) or recipe.link(toolchain)

        return BuiltLibrary(name, digest(f"{key} {code}"), code, options, build, link)
