"""A project's libraries together: what each variant's files hold."""

import threading
from collections.abc import Mapping
from functools import cache

from devlibs.build import overlaps
from devlibs.build.library import LibraryBuild, LibraryResult
from devlibs.build.linked import Linked, Recipe
from devlibs.build.overlaps import Candidate, Overlap
from devlibs.build.plan import Plan
from devlibs.build.sources import needed_by
from devlibs.files import digest
from devlibs.targets import Variant

_Key = tuple[str, str]  # a library's name, and the key of one of its builds


class BuiltLibrary:
    """Equal keys mean equal files, exports, omissions and overrides."""

    def __init__(self, key: str, build: LibraryBuild, recipe: Recipe, linked: Linked) -> None:
        self.name, self.code, self.options = recipe.library, recipe.code, recipe.options
        self.key = digest(f"{key} {self.code}")
        self.left_out, self.overrides = build.interface.left_out, build.overrides
        self.exports, self.borrowed = build.interface.exports(), build.borrowed
        self.synchronising = build.interface.synchronising
        self._recipe, self._linked = recipe, linked

    def archive(self) -> bytes:
        return self._recipe.archive(self._linked)

    def bitcode(self) -> bytes:
        return self._linked.bitcode


class BuiltLibraries:
    def __init__(self, plan: Plan, results: Mapping[str, LibraryResult]) -> None:
        self._plan, self._results, self._lock = plan, results, threading.Lock()
        # Most variants share their builds, and so all that is worked out from those.
        self._candidate, self._overlap = cache(self._as_candidate), cache(self._find_overlap)
        self._built = cache(self._build)

    def errors(self, variant: Variant) -> list[str]:
        """All that keeps the variant from being built, each cause before what follows from it."""
        results = reversed([*self._results.values()])
        if own := [error for result in results for error in result.errors.get(str(variant), ())]:
            return own
        keys = self._keys(variant)
        with self._lock:
            found = [self._overlap(a, b) for n, a in enumerate(keys) for b in keys[n + 1 :]]
        return [error for each in found for error in each.errors]

    def of(self, variant: Variant) -> list[BuiltLibrary]:
        """In link order. The variant must have no errors."""
        keys = self._keys(variant)
        with self._lock:
            candidates = [self._candidate(key) for key in keys]
            groups = [
                overlaps.held_by(first, candidates, lambda a, b: self._overlap(keys[a], keys[b]))
                for first in range(len(keys))
            ]
            entangled = {position for group in groups if len(group) > 1 for position in group}
            built = []
            for group in groups:
                earlier = [each.interface.symbols.signatures for each in candidates[: group[0]]]
                commons = (name for n in group for name in candidates[n].interface.symbols.commons)
                settled = tuple(name for name in commons if any(name in each for each in earlier))
                held = tuple(keys[position] for position in group)
                built.append(self._built(held, group[0] in entangled, settled))
            return built

    def _keys(self, variant: Variant) -> list[_Key]:
        return [(name, result.variants[str(variant)]) for name, result in self._results.items()]

    def _as_candidate(self, key: _Key) -> Candidate:
        project, result = self._plan.project, self._results[key[0]]
        library = next(library for library in project.libraries if library.name == key[0])
        build, needs = result.builds[key[1]], {each.name for each in needed_by(library, project)}
        paths = [path for path, _ in build.parts]
        return Candidate(result.recipe(project.name, *key), build.interface, paths, needs)

    def _find_overlap(self, earlier: _Key, later: _Key) -> Overlap:
        return overlaps.overlap(self._candidate(earlier), self._candidate(later))

    def _build(
        self, group: tuple[_Key, ...], is_entangled: bool, settled: tuple[str, ...]
    ) -> BuiltLibrary:
        (name, key), toolchain = group[0], self._plan.toolchain
        result, recipe = self._results[name], self._candidate(group[0]).recipe
        if is_entangled:
            recipe = overlaps.joined([self._candidate(each) for each in group], settled, toolchain)
        linked = result.linked.get(recipe.code) or recipe.link(toolchain)
        return BuiltLibrary(key, result.builds[key], recipe, linked)
