"""The second stage: one library's translation units, resolved for each variant."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from devlibs.build import misfits
from devlibs.build.adjustment import Adjustment, adjusted
from devlibs.build.borrowed import borrowed_contents, borrowed_signature
from devlibs.build.capabilities import Capabilities, Verdicts
from devlibs.build.interface import Interface, NeededLibrary
from devlibs.build.linked import LinkRecipe
from devlibs.build.members import PackedModule
from devlibs.build.plan import Plan
from devlibs.build.resolve import LibraryScope, Resolution, SourceUnit, matching
from devlibs.build.shard import Shard
from devlibs.build.sources import controls_of
from devlibs.build.stage import Stage, fingerprint
from devlibs.config.library import Library
from devlibs.errors import ConfigError, DevlibsError, about, suggestion
from devlibs.files import digest
from devlibs.llvm import workers
from devlibs.llvm.math.table import C_FUNCTIONS, HELPERS
from devlibs.targets import Variant

# No source names these, so no library.yaml should have to. Like C's math, they come from any set.
_COMPILER_HELPERS = (
    *sorted(HELPERS),
    *(f"__{operation}ti3" for operation in ("mul", "div", "mod", "udiv", "umod")),
)


class LibraryBuild(NamedTuple):
    """The library as one or more variants have it."""

    triple: str
    wave: int
    parts: list[tuple[str, str]]  # the path of a source, and the key of its packed code
    interface: Interface
    misfits: list[str]
    overrides: list[str]  # the sources that came from override folders
    # By each library that it needs: the signature of each symbol used.
    borrowed: dict[str, dict[str, str]]
    code: str = ""  # its `LinkRecipe.code`


class LibraryResult(NamedTuple):
    variants: dict[str, str]  # the name of each variant: the key of its build
    # By the name of each variant that failed. Empty where only a library that it needs did.
    errors: dict[str, list[str]]
    builds: dict[str, LibraryBuild]  # by a digest of the build
    adjusted: dict[str, PackedModule]  # by a digest of the unit and its adjustment
    verdicts: Verdicts


class _Units:
    """The translation units that some variants have in common."""

    def __init__(self, placed: list[SourceUnit], overrides: list[str]) -> None:
        self.placed, self.overrides = placed, overrides
        self.key = digest(repr(([(path, unit.key) for path, unit in placed], overrides)))
        self.used = {name for _, unit in placed for name in (*unit.users, *unit.math)}
        asked: dict[tuple[int, str], list[str]] = {}
        for number, (_, unit) in enumerate(placed):
            for requirement, users in unit.requirements.items():
                for user in users:
                    asked.setdefault((number, user), []).append(requirement)
        # Thousands of functions ask the same few things of the processor.
        kinds = dict.fromkeys(map(tuple, asked.values()))
        self.requirements = [{requirement: [""] for requirement in kind} for kind in kinds]


class LibraryStage(Stage[LibraryResult]):
    def __init__(
        self, plan: Plan, library: Library, shards: list[Shard], needs: list["LibraryStage"]
    ) -> None:
        super().__init__(plan, f"{library.name}/library", LibraryResult, [*shards, *needs])
        self.library, self.shards, self.needs = library, shards, needs

    def signature(self) -> object:
        plan, library = self.plan, self.library
        sources = [(s.label, s.is_override) for shard in self.shards for s in shard.sources]
        variants = [(str(variant), variant.processor) for variant in plan.variants]
        exports = library.exports is not None and (list(library.exports), plan.is_subset)
        folders = [(selector, each.folder) for selector, each in library.overrides.items()]
        names = plan.project.name, library.name, [stage.library.name for stage in self.needs]
        symbols = library.externals, exports, sorted(controls_of(library, plan.project))
        borrowed = list(library.borrowed), borrowed_signature(plan, library)
        return names, symbols, folders, library.flags, borrowed, sources, variants

    def _failed(self, result: LibraryResult) -> bool:
        return bool(result.errors)

    def _essence(self, result: LibraryResult) -> object:
        """What the libraries that need this one can see of it, which most edits leave alone."""
        offers = {key: build.interface.offer("") for key, build in result.builds.items()}
        digests = {key: fingerprint(offer) for key, offer in offers.items()}
        return {variant: digests[key] for variant, key in result.variants.items()}

    def _compute(self, previous: LibraryResult | None) -> LibraryResult:
        result = LibraryResult({}, {}, {}, {}, {})
        self._capabilities = Capabilities(
            self.plan.toolchain, previous.verdicts if previous else {}
        )
        self._wanted: dict[str, tuple[PackedModule, Adjustment, int]] = {}
        self._outcomes: dict[str, str | list[str]] = {}
        for variant, (units, errors) in self._units().items():
            is_ready = not any(str(variant) in stage.result().errors for stage in self.needs)
            outcome = self._outcome(variant, units, result) if is_ready and not errors else errors
            if isinstance(outcome, str):
                result.variants[str(variant)] = outcome
            else:
                result.errors[str(variant)] = [f"{self.library.name}: {e}" for e in outcome]
        result.verdicts.update(self._capabilities.verdicts)
        if not result.errors and not self.plan.is_subset:
            self._refuse_idle_exports(result)
        with about(self.library.name):
            self._adjust(result, previous.adjusted if previous else {})
        return self._named_by_content(result)

    def recipe(self, build: LibraryBuild) -> LinkRecipe:
        """This reads the results of the library's shards."""
        adjusted = {part.key: part for part in self.result().adjusted.values()}
        return self._recipe(build, self._packed | adjusted)

    def _recipe(self, build: LibraryBuild, packed: Mapping[str, PackedModule]) -> LinkRecipe:
        names = self.plan.project.name, self.library.name
        parts, options = [packed[key] for _, key in build.parts], build.interface.options()
        return LinkRecipe(*names, build.triple, build.wave, parts, options, build.misfits)

    @cached_property
    def _packed(self) -> dict[str, PackedModule]:
        units = (unit for shard in self.shards for unit in shard.result().units.values())
        return {unit.packed.key: unit.packed for unit in units}

    def _units(self) -> dict[Variant, tuple[_Units, list[str]]]:
        """What each variant is made of, and the errors of the sources that failed for it."""
        names = {variant: str(variant) for variant in self.plan.variants}
        keys: dict[str, list[tuple[int, str]]] = {name: [] for name in names.values()}
        errors: dict[str, list[str]] = {name: [] for name in names.values()}
        listed = [(source, shard.result()) for shard in self.shards for source in shard.sources]
        listed.sort(key=lambda pair: pair[0].path)
        for number, (source, made) in enumerate(listed):
            built = made.sources[source.label]
            for name in map(names.__getitem__, source.variants):
                if name in built.errors:
                    errors[name].append(built.errors[name])
                else:
                    keys[name] += [(number, key) for key in built.units[name]]

        @cache
        def units(chosen: tuple[tuple[int, str], ...]) -> _Units:
            placed = [SourceUnit(listed[n][0].path, listed[n][1].units[key]) for n, key in chosen]
            overrides = (listed[n][0].path for n, _ in chosen if listed[n][0].is_override)
            return _Units(placed, list(dict.fromkeys(overrides)))

        return {v: (units(tuple(keys[name])), errors[name]) for v, name in names.items()}

    def _outcome(self, variant: Variant, units: _Units, result: LibraryResult) -> str | list[str]:
        """Return the key of the variant's build, or all that keeps it from having one."""
        unmet = self._capabilities.unmet(variant, units.requirements)
        try:
            offers = self._offers(variant)
        except DevlibsError as error:
            return [str(error)]
        needed = [offer.only(units.used) for offer in offers]  # So that fewer variants differ.
        target = variant.triple, variant.wave, misfits.selected(self.library, variant)
        key = digest(repr((target, units.key, unmet, needed)))[:24]
        if key not in self._outcomes:
            resolution = Resolution(units.placed, unmet, self._scope(variant, needed))
            offered = (name for offer in offers for name in offer.signatures)
            self._outcomes[key] = resolution.errors(offered) or key
            if self._outcomes[key] == key:
                result.builds[key] = self._build(variant, resolution, units.overrides)
        return self._outcomes[key]

    def _offers(self, variant: Variant) -> list[NeededLibrary]:
        offers = []
        for stage in self.needs:
            other = stage.result()
            offers.append(
                other.builds[other.variants[str(variant)]].interface.offer(stage.library.name)
            )
        borrowed = borrowed_contents(self.plan, self.library, variant).items()
        return offers + [
            NeededLibrary(name, each.exports, each.left_out, synchronising=each.synchronising)
            for name, each in borrowed
        ]

    def _scope(self, variant: Variant, needed: list[NeededLibrary]) -> LibraryScope:
        return LibraryScope(
            f"{self.plan.project.name}/{self.library.name}",
            needed,
            [*variant.architecture.runtime_symbols, *C_FUNCTIONS, *_COMPILER_HELPERS],
            self.library.externals,
            self.library.exports,
            controls_of(self.library, self.plan.project),
        )

    def _build(
        self, variant: Variant, resolution: Resolution, overrides: list[str]
    ) -> LibraryBuild:
        parts, unfit = [], set[str]()
        for (path, unit), adjustment in resolution.adjustments():
            key = unit.packed.key
            if any(adjustment):
                key = digest(repr((key, adjustment)))[:24]
                self._wanted[key] = unit.packed, adjustment, variant.wave
            parts.append((path, key))
            unfit.update(unit.misfits)
        interface, borrowed = resolution.interface(), resolution.used_of_others()
        others = misfits.of_library(self.library, variant, resolution.requirements(), unfit)
        return LibraryBuild(
            variant.triple, variant.wave, parts, interface, others, overrides, borrowed
        )

    def _refuse_idle_exports(self, result: LibraryResult) -> None:
        """A misspelt pattern would silently make a function private."""
        interfaces = [build.interface for build in result.builds.values()]
        for pattern, place in (self.library.exports or {}).items():
            shown = (name for i in interfaces for name in (*i.symbols.signatures, *i.left_out))
            if not any(map(matching([pattern]).match, shown)):
                hint = suggestion(pattern, {name for each in interfaces for name in each.private})
                raise ConfigError(f"{place}: {pattern} matches no symbol of this library{hint}")

    def _adjust(self, result: LibraryResult, known: dict[str, PackedModule]) -> None:
        def part(key: str) -> PackedModule:
            packed, adjustment, wave = self._wanted[key]
            arguments = packed.whole, adjustment, wave, self.plan.toolchain
            return known.get(key) or workers.run(adjusted, *arguments)

        result.adjusted.update(zip(self._wanted, workers.each(part, self._wanted), strict=True))

    def _named_by_content(self, result: LibraryResult) -> LibraryResult:
        """The keys so far told only what went in, and only within this run."""
        packed, builds, keys = self._packed | result.adjusted, {}, {}
        for old, build in result.builds.items():
            parts = [(path, packed[key].key) for path, key in build.parts]
            named = build._replace(parts=parts, code=self._recipe(build, packed).code)
            builds[key := fingerprint(named)] = named
            keys[old] = key
        variants = {variant: keys[old] for variant, old in result.variants.items()}
        return result._replace(variants=variants, builds=builds)
