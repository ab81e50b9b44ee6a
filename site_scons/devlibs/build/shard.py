"""The first stage: a few dozen of a library's sources, compiled and specialised."""

import os
import time
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from devlibs.build import prebuilt
from devlibs.build.compilers import Compilers
from devlibs.build.dependencies import Changed, Dependencies, Inputs, of_hooks, until_steady
from devlibs.build.front_end import Translation, Translator
from devlibs.build.plan import Plan
from devlibs.build.sources import Source, answers_for, controls_of
from devlibs.build.specialise import Specialisation, SpecialisedUnits, specialise
from devlibs.build.stage import Stage
from devlibs.build.unit import TranslationUnit
from devlibs.config.library import Library
from devlibs.errors import InputError, LLVMError, about, some
from devlibs.files import digest, refuse_past_limit
from devlibs.llvm import commands, hooks, installation, programs, workers
from devlibs.llvm.engine import Tuning
from devlibs.llvm.pipeline import FileFunction
from devlibs.targets import Variant

# An edit rewrites a whole shard's file, and clang is slow with many processes.
_SOURCES_PER_SHARD = 64


class CompiledSource(NamedTuple):
    """One source. Both mappings are by the name of the variant."""

    key: str  # changes with anything but files that the source's code depends on
    dependencies: list[Dependencies]
    units: dict[str, list[str]]
    errors: dict[str, str]


class ShardResult(NamedTuple):
    sources: dict[str, CompiledSource]  # by label
    units: dict[str, TranslationUnit]


def shards_of(
    sources: list[Source], library: Library, compilers: Compilers, plan: Plan
) -> list["Shard"]:
    """A source's shard follows from its name, so that adding one leaves the other shards alone."""
    count = 1 << (len(sources) // _SOURCES_PER_SHARD).bit_length() if sources else 1
    groups: dict[int, list[Source]] = {}
    for source in sources:
        number = zlib.crc32(source.label.encode(errors="replace")) % count
        groups.setdefault(number, []).append(source)
    return [Shard(plan, library, compilers, n, groups[n]) for n in sorted(groups)]


class Shard(Stage[ShardResult]):
    def __init__(
        self, plan: Plan, library: Library, compilers: Compilers, number: int, sources: list[Source]
    ) -> None:
        name = f"{library.name}/shard-{number}"
        super().__init__(plan, name, ShardResult, folder=library.folder)
        self.library, self.sources, self._compilers = library, sources, compilers
        self._controls = controls_of(library, plan.project)

    @cached_property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(source.path for source in self.sources))

    def largest_file_size(self) -> int:
        """Refuses a file past the limit, before anything reads it."""
        size, path = max((os.stat(path).st_size, path) for path in map(self._located, self.paths))
        refuse_past_limit(path, size)
        return size

    def _located(self, path: str) -> str:
        return self.plan.overlay.locate(os.path.join(self.folder, path))

    def signature(self) -> object:
        # Most sources serve every variant, and comparing is far quicker than naming them.
        everyone = self.plan.variants
        served = ([*map(str, s.variants)] if s.variants != everyone else None for s in self.sources)
        keys = [(source.label, self._key_of(source)) for source in self.sources]
        return self.plan.variant_names, keys, list(served)

    def _key_of(self, source: Source) -> str:
        if (command := source.command) not in self._keys:
            with about(self.library.name):
                compiler = source.language and self._compilers.identity(source, self.folder)
            self._keys[command] = digest(repr((self._settings, compiler)))[:32]
        return self._keys[command]

    @cached_property
    def _keys(self) -> dict[object, str]:
        return {}

    @cached_property
    def _settings(self) -> object:
        plan, project = self.plan, self.plan.project
        extensions = {
            point: [
                (self._hook_path(e), e.name) if isinstance(e, FileFunction) else e for e in added
            ]
            for point, added in project.pipeline.extensions.items()
        }
        controls = {name: control.values for name, control in self._controls.items()}
        described = [processor for processor in project.processors.values() if processor.like]
        chosen = project.pipeline.tuning, extensions, project.options, controls, described
        # llvmlite leaves the passes that it lacks to the system's opt.
        has_passes = any(isinstance(e, str) for added in extensions.values() for e in added)
        opt = has_passes and installation.system_tool("opt")
        tools = plan.identity, opt and programs.identity(opt)
        return tools, plan.declared_inputs, commands.source_date_epoch(), chosen

    def _hook_path(self, hook: FileFunction) -> str:
        return os.path.relpath(hook.path, self.folder)

    def _cache_key(self, key: str) -> str:
        return digest(repr((key, [self.plan.watcher.digest(self.folder, p) for p in self.paths])))

    def _failed(self, result: ShardResult) -> bool:
        return any(built.errors for built in result.sources.values())

    def _dependencies(self, result: ShardResult) -> list[Dependencies]:
        return list(dict.fromkeys(d for b in result.sources.values() for d in b.dependencies))

    def _essence(self, result: ShardResult) -> object:
        return [
            (built.units.get(name), built.errors.get(name))
            for source in self.sources
            for built in [result.sources[source.label]]
            for name, _ in map(self._answers.__getitem__, source.variants)
        ]

    def _compute(self, previous: ShardResult | None) -> ShardResult:
        """A source whose files change while it is being compiled is compiled again."""
        result = previous or ShardResult({}, {})

        def attempt(number: int) -> ShardResult:
            nonlocal result
            result = ShardResult(dict(self._still_holding(result)), result.units)
            # Only the first attempt uses precompiled headers, which may be what is out of date.
            for change in self._complete(result, precompiles=number == 0):
                raise change
            return _tidied(result)

        with about(self.library.name):
            return until_steady(attempt)

    def _still_holding(self, previous: ShardResult) -> Iterator[tuple[str, CompiledSource]]:
        """Variants that this run leaves alone are kept for the next one that wants them."""
        holds = self.plan.watcher.holds
        for source in self.sources:
            self.plan.watcher.digest(self.folder, source.path)  # To compare with, afterwards.
            key, old = self._key_of(source), previous.sources.get(source.label)
            if old and old.key == key and all(holds(d, self.folder) for d in old.dependencies):
                yield source.label, old._replace(errors={})
            else:
                yield source.label, CompiledSource(key, [], {}, {})

    def _complete(self, result: ShardResult, precompiles: bool) -> list[Changed]:
        batches: dict[object, list[Source]] = {}
        for source in self.sources:
            known = result.sources[source.label].units
            if missing := [v for v in source.variants if self._answers[v][0] not in known]:
                batch = source.command if source.language else source.label
                batches.setdefault(batch, []).append(source._replace(variants=missing))

        def translate(batch: list[Source]) -> tuple[list[Translation], list[tuple[Source, Inputs]]]:
            if not batch[0].language:
                return self._read_prebuilt(batch[0], result.sources[batch[0].label])
            translator = Translator(self.plan, self._compilers, self.folder, batch[0], precompiles)
            return translator.translate(batch), translator.inputs

        translated = workers.each(translate, batches.values())
        pending = _merged([each for translations, _ in translated for each in translations])
        self.plan.progress.expect(len(pending), f"compiling {self.library.name}")
        # The largest first, so that none finishes alone. The slices of a file keep their order.
        order = sorted(range(len(pending)), key=lambda at: -len(pending[at].module or ""))
        outcomes = workers.each(lambda at: self._specialise(pending[at]), order)
        for at, outcome in sorted(zip(order, outcomes, strict=True), key=lambda pair: pair[0]):
            self._record(pending[at], outcome, result)
        for built in result.sources.values():
            for name in built.errors:  # Of a prebuilt file, only some slices may have failed.
                built.units.pop(name, None)
        return self._note([each for _, used in translated for each in used], result)

    def _record(
        self,
        made: Translation,
        outcome: tuple[SpecialisedUnits, hooks.HookReads] | str,
        result: ShardResult,
    ) -> None:
        built = result.sources[(source := made.source).label]
        if isinstance(outcome, str):
            built.errors.update(dict.fromkeys(map(str, source.variants), outcome))
            return
        units, read = outcome
        if read.states:
            built.dependencies.append(of_hooks(read, self.plan.project.folder, self.folder))
        for unit, variants in units:
            if made.misfits:
                unit = unit.unfit_for(tuple(sorted({*unit.misfits, *made.misfits})))
            result.units[unit.key] = unit
            for variant in variants:
                built.units.setdefault(variant, []).append(unit.key)

    def _note(self, inputs: list[tuple[Source, Inputs]], result: ShardResult) -> list[Changed]:
        recorded = self.plan.watcher.record(self.folder, [used for _, used in inputs])
        for (source, _), found in zip(inputs, recorded, strict=True):
            built = result.sources[source.label]
            if isinstance(found, Changed):
                result.sources[source.label] = built._replace(key="")
            else:
                built.dependencies.append(found)
        return [found for found in recorded if isinstance(found, Changed)]

    def _read_prebuilt(
        self, source: Source, built: CompiledSource
    ) -> tuple[list[Translation], list[tuple[Source, Inputs]]]:
        inputs = Inputs([source.path], None, time.time_ns())
        path, controls = Path(self._located(source.path)), self._job(source, None).controls
        try:
            arguments = path, self.plan.toolchain, source.variants, controls
            slices, refusals = workers.run(prebuilt.sliced, *arguments)
        except (InputError, LLVMError) as error:
            built.errors.update(dict.fromkeys(map(str, source.variants), f"{source.path}: {error}"))
            return [], []
        built.errors.update({name: f"{source.path} {why}" for name, why in refusals.items()})
        served = source._replace(variants=[v for v in source.variants if str(v) not in refusals])
        built.units.update({str(variant): [] for variant in served.variants})
        translations = [Translation(served, None, text, "") for text in slices if served.variants]
        return translations, [(source, inputs)]

    def _job(self, source: Source, level: int | None) -> Specialisation:
        pipeline = self.plan.project.pipeline
        tuning = None if level is None else (pipeline.tuning or Tuning())._replace(opt=level)
        answers = dict(map(self._answers.__getitem__, source.variants))
        controls = {name: control.values for name, control in self._controls.items()}
        chosen = pipeline._replace(tuning=tuning)
        return Specialisation(self.plan.toolchain, chosen, source.triple, answers, controls)

    @cached_property
    def _answers(self) -> dict[Variant, tuple[str, dict[str, int]]]:
        project = self.plan.project
        return {v: (str(v), answers_for(v, self._controls, project)) for v in self.plan.variants}

    def _specialise(
        self, translation: Translation
    ) -> tuple[SpecialisedUnits, hooks.HookReads] | str:
        """Return the units and what the pipeline's hooks looked at, or else the error."""
        source, level, module, diagnostics, _ = translation
        try:
            if module is None:
                return (
                    f"{source.path} does not compile:\n{diagnostics}{_advice(source, diagnostics)}"
                )
            self.plan.progress.say(diagnostics)
            return _naming_the_variant(self._job(source, level), module)
        except (InputError, LLVMError) as error:
            return f"{source.path}: {error}"
        finally:
            self.plan.progress.advance()


def _advice(source: Source, diagnostics: str) -> str:
    if source.system_headers or "' file not found" not in diagnostics:
        return ""
    return "\nname its folder under include, or for a standard header set system_headers: true"


def _merged(translations: list[Translation]) -> list[Translation]:
    """One for each distinct result of a source."""
    merged: dict[object, Translation] = {}
    for each in translations:
        source, *outcome = each
        if (first := merged.setdefault((source.label, *outcome), each)) is not each:
            both = source._replace(variants=first.source.variants + source.variants)
            merged[source.label, *outcome] = first._replace(source=both)
    return list(merged.values())


def _naming_the_variant(
    job: Specialisation, module: bytes | str
) -> tuple[SpecialisedUnits, hooks.HookReads]:
    try:
        return workers.run(hooks.traced, specialise, job, module)
    except (LLVMError, InputError) as error:
        if isinstance(error, InputError) and not job.pipeline.extensions:
            raise  # It is the source's own fault, which any variant would meet.
        if len(job.answers) == 1:
            raise type(error)(f"for {some(job.answers)}: {error}") from None
        names = list(job.answers)
        for half in (names[: len(names) // 2], names[len(names) // 2 :]):
            _naming_the_variant(job.only(half), module)
        raise


def _tidied(result: ShardResult) -> ShardResult:
    """Drop unused units, and sort what threads found, so that equal results are equal files."""
    sources = {}
    for label, (key, dependencies, units, errors) in result.sources.items():
        ordered = dict(sorted(units.items()))
        sources[label] = CompiledSource(
            key, sorted(set(dependencies), key=repr), ordered, dict(sorted(errors.items()))
        )
    used = {key for built in sources.values() for keys in built.units.values() for key in keys}
    return ShardResult(sources, {key: result.units[key] for key in sorted(used)})
