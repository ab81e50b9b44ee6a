"""The second stage: one library's units, resolved and merged for each variant."""

from collections.abc import Sequence
from typing import NamedTuple

from devlibs.build import unit as units
from devlibs.build.members import Packed
from devlibs.build.plan import Plan
from devlibs.build.resolve import Placed, Resolution, Surroundings, resolve
from devlibs.build.shard import Shard
from devlibs.build.sources import Source, controls_of
from devlibs.build.stage import Stage
from devlibs.config.library import Library
from devlibs.errors import about
from devlibs.files import digest
from devlibs.llvm import constants, workers
from devlibs.llvm.archive import NewMember
from devlibs.llvm.engine import Part
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import Variant
from devlibs.targets.controls import safe_options
from devlibs.targets.features import first_unmet


class Edition(NamedTuple):
    """The library as one or more variants have it, under the placeholder stamp."""

    triple: str
    parts: list[str]
    exports: dict[str, str]
    left_out: dict[str, str]
    strong: dict[str, list[str]]  # by source: the exports that no other library may define
    overrides: list[str]
    options: list[str]  # the controls that it leaves open


class Merged(NamedTuple):
    bitcode: bytes
    defaults: list[NewMember]  # for the archive: a safe value for each open option


class LibraryResult(NamedTuple):
    variants: dict[str, str]  # the name of each variant: its edition
    # By the name of each variant that failed. Empty where only a library that it needs did.
    errors: dict[str, list[str]]
    editions: dict[str, Edition]
    parts: dict[str, Packed]
    merged: dict[str, Merged]  # by `code_key`


def code_key(edition: Edition) -> str:
    return digest(repr((edition.triple, edition.parts, edition.options)))[:24]


class LibraryStage(Stage[LibraryResult]):
    def __init__(
        self, plan: Plan, library: Library, shards: list[Shard], needs: list["LibraryStage"]
    ) -> None:
        super().__init__(plan, f"{library.name}/library", LibraryResult, [*shards, *needs])
        self.library, self.shards, self.needs = library, shards, needs

    def signature(self) -> object:
        sources = [(s.label, s.is_override) for shard in self.shards for s in shard.sources]
        variants = [(str(variant), variant.processor) for variant in self.plan.variants]
        return self.plan.identity, self.library.externals, sources, variants

    def _failed(self, result: LibraryResult) -> bool:
        return bool(result.errors)

    def _compute(self, previous: LibraryResult | None) -> LibraryResult:
        result = LibraryResult({}, {}, {}, {}, {})
        self._wanted: dict[str, tuple[Packed, list[str]]] = {}
        self._editions_by_input: dict[str, str | list[str]] = {}
        sources: dict[Variant, list[tuple[Source, Shard]]] = {v: [] for v in self.plan.variants}
        listed = ((source, shard) for shard in self.shards for source in shard.sources)
        for source, shard in sorted(listed, key=lambda pair: pair[0].path):
            for variant in source.variants:
                sources[variant].append((source, shard))
        for variant in self.plan.variants:
            outcome = self._edition(variant, sources[variant], result)
            if isinstance(outcome, str):
                result.variants[str(variant)] = outcome
            else:
                result.errors[str(variant)] = [f"{self.library.name}: {e}" for e in outcome]
        with about(self.library.name):
            self._pack(result, previous.parts if previous else {})
            self._merge(result, previous.merged if previous else {})
        return result

    def _edition(
        self, variant: Variant, sources: list[tuple[Source, Shard]], result: LibraryResult
    ) -> str | list[str]:
        """Return the key of the variant's edition, or all that keeps it from having one."""
        name = str(variant)
        keys, placed, errors = [], [], []
        for source, shard in sources:
            built = (made := shard.result()).sources[source.label]
            if name in built.errors:
                errors.append(built.errors[name])
                continue
            keys += built.units[name]
            placed += [Placed(source.path, made.units[key]) for key in built.units[name]]
        needed = [stage.result() for stage in self.needs]
        if errors or any(name in other.errors for other in needed):
            return errors
        asked = sorted({requirement for _, unit in placed for requirement in unit.requirements})
        unmet = {r: reason for r in asked if (reason := first_unmet([r], variant))}
        overrides = [source.path for source, _ in sources if source.is_override]
        outside = [other.variants[name] for other in needed]
        inputs = repr(
            (variant.triple, keys, [path for path, _ in placed], unmet, outside, overrides)
        )
        if inputs not in self._editions_by_input:
            others = [other.editions[key] for other, key in zip(needed, outside, strict=True)]
            resolution = resolve(placed, unmet, self._surroundings(others))
            if resolution.errors:
                return self._editions_by_input.setdefault(inputs, resolution.errors)
            edition = self._described(variant.triple, keys, placed, resolution, overrides)
            # The parts decide the exports, so the key need not read those.
            key = digest(
                repr((code_key(edition), edition.left_out, list(edition.strong), overrides))
            )
            self._editions_by_input[inputs] = key
            result.editions[key] = edition
        return self._editions_by_input[inputs]

    def _surroundings(self, others: list[Edition]) -> Surroundings:
        return Surroundings(
            [other.exports for other in others],
            {name: reason for other in others for name, reason in other.left_out.items()},
            self.library.externals,
            controls_of(self.library, self.plan.project),
        )

    def _described(
        self,
        triple: str,
        keys: list[str],
        placed: list[Placed],
        resolution: Resolution,
        overrides: list[str],
    ) -> Edition:
        parts = []
        strong: dict[str, list[str]] = {}
        for key, (path, unit), dropped in zip(keys, placed, resolution.dropped, strict=True):
            if len(dropped) < len(unit.packed.names):
                parts.append(part := digest(repr((key, dropped)))[:24])
                self._wanted[part] = unit.packed, dropped
                if names := unit.exports.keys() - unit.replaceable - set(dropped):
                    strong.setdefault(path, []).extend(sorted(names))
        _, exports, left_out, options, _ = resolution
        return Edition(triple, parts, exports, left_out, strong, overrides, options)

    def _pack(self, result: LibraryResult, known: dict[str, Packed]) -> None:
        def packed(key: str) -> Packed:
            whole, dropped = self._wanted[key]
            if not dropped:
                return whole
            return known.get(key) or workers.run(
                units.without, whole, set(dropped), self.plan.toolchain
            )

        result.parts.update(zip(self._wanted, workers.each(packed, self._wanted), strict=True))

    def _merge(self, result: LibraryResult, known: dict[str, Merged]) -> None:
        def merged(key: str) -> Merged:
            edition = editions[key]
            parts = [Part(*result.parts[part][:2]) for part in edition.parts]
            arguments = (edition.triple, parts, edition.options, self.plan.toolchain)
            done = known.get(key) or workers.run(_merged, *arguments)
            self.plan.progress.advance()
            return done

        editions = {code_key(edition): edition for edition in result.editions.values()}
        self.plan.progress.expect(len(editions), f"linking {self.library.name}")
        result.merged.update(zip(editions, workers.each(merged, editions), strict=True))


def _merged(triple: str, parts: Sequence[Part], options: list[str], toolchain: Toolchain) -> Merged:
    code = toolchain.load(constants.bitcode(triple, {}, toolchain))
    code.merge(parts)
    safe = safe_options(toolchain.major).controls()
    defaults = [
        NewMember(name, constants.bitcode(triple, {name: safe[name]}, toolchain), [name])
        for name in options
    ]
    return Merged(code.bitcode(), defaults)
