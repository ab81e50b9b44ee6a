"""The first stage: a few dozen of a library's sources, compiled and specialised."""

import zlib
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from devlibs.build import prebuilt
from devlibs.build.front_end import FrontEnds, Translation
from devlibs.build.headers import Scanner
from devlibs.build.plan import Plan
from devlibs.build.sources import Source, answers_for, controls_of
from devlibs.build.specialise import Job, Specialised, specialise
from devlibs.build.stage import Stage
from devlibs.build.unit import Unit
from devlibs.config.library import Library
from devlibs.errors import LLVMError, about, some
from devlibs.files import digest, refuse_past_limit
from devlibs.llvm import commands, workers
from devlibs.llvm.engine import Tuning
from devlibs.llvm.pipeline import FileFunction
from devlibs.targets import Variant

# SCons is slow with many nodes, and clang with many processes.
_SOURCES_PER_SHARD = 64


class Built(NamedTuple):
    """One source. Both mappings are by the name of the variant."""

    key: str  # changes with anything that the source's code depends on
    units: dict[str, list[str]]
    errors: dict[str, str]


class ShardResult(NamedTuple):
    sources: dict[str, Built]  # by label
    units: dict[str, Unit]


class Workshop(NamedTuple):
    """What the shards of one library share."""

    library: Library
    scanner: Scanner
    front_ends: FrontEnds


def shards_of(sources: list[Source], workshop: Workshop, plan: Plan) -> list["Shard"]:
    """A source's shard follows from its name, so that adding one leaves the other shards alone."""
    count = 1 << (len(sources) // _SOURCES_PER_SHARD).bit_length() if sources else 1
    groups: dict[int, list[Source]] = {}
    for source in sources:
        number = zlib.crc32(source.label.encode(errors="replace")) % count
        groups.setdefault(number, []).append(source)
    return [Shard(plan, workshop, number, groups[number]) for number in sorted(groups)]


class Shard(Stage[ShardResult]):
    def __init__(self, plan: Plan, workshop: Workshop, number: int, sources: list[Source]) -> None:
        super().__init__(plan, f"{workshop.library.name}/shard-{number}", ShardResult)
        self.library, self._scanner, self._front_ends = workshop
        self.sources = sources
        self._controls = controls_of(self.library, plan.project)

    @cached_property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(self.library.folder / source.path for source in self.sources))

    def largest_file_size(self) -> int:
        """Refuses a file past the limit, before SCons spends minutes on its digest."""
        size, path = max((path.stat().st_size, path) for path in self.files)
        refuse_past_limit(path, size)
        return size

    def headers(self) -> list[str]:
        return list(dict.fromkeys(h for s in self.sources for h in self._scanner.headers(s)))

    def signature(self) -> object:
        names = {variant: str(variant) for variant in self.plan.variants}
        return self._settings, [(s.label, [*map(names.get, s.variants)]) for s in self.sources]

    @cached_property
    def _settings(self) -> str:
        project, toolchain = self.plan.project, self.plan.toolchain
        extensions = {
            point: [
                (digest(Path(e.path).read_bytes()), e.name) if isinstance(e, FileFunction) else e
                for e in added
            ]
            for point, added in project.pipeline.extensions.items()
        }
        controls = {name: control.values for name, control in self._controls.items()}
        described = [processor for processor in project.processors.values() if processor.like]
        compiles = any(source.language for source in self.sources)
        compiler = compiles and (toolchain.compiler().identity, commands.source_date_epoch())
        chosen = (project.pipeline.tuning, extensions, project.options, controls, described)
        return digest(repr((self.plan.identity, compiler, chosen)))

    def _compute(self, previous: ShardResult | None) -> ShardResult:
        old_sources, units = previous or ({}, {})
        result = ShardResult({}, units)
        batches: dict[object, list[Source]] = {}
        for source in self.sources:
            key = self._settings + self._scanner.fingerprint(source)
            old = old_sources.get(source.label)
            # Variants that this run leaves alone are kept for the next one that wants them.
            known = old.units if old and old.key == key else {}
            result.sources[source.label] = Built(key, known, {})
            if missing := [variant for variant in source.variants if str(variant) not in known]:
                batch = source.language or source.path, source.triple, source.flags
                batches.setdefault(batch, []).append(source._replace(variants=missing))
        with about(self.library.name):
            translated = workers.each(partial(self._translate, result=result), batches.values())
            pending = [translation for batch in translated for translation in batch]
            pending.sort(key=lambda translation: -len(translation.module or ""))
            self.plan.progress.expect(len(pending), f"compiling {self.library.name}")
            outcomes = workers.each(self._specialise, pending)
        for translation, outcome in zip(pending, outcomes, strict=True):
            _record(translation, outcome, result)
        return _tidied(result)

    def _translate(self, batch: list[Source], result: ShardResult) -> list[Translation]:
        source = batch[0]
        if source.language:
            return self._front_ends.translate(batch, self.library.folder, self._scanner)
        path, controls = self.library.folder / source.path, self._job(source, None).controls
        with about(source.path):
            arguments = path, self.plan.toolchain, source.variants, controls
            slices, refusals = workers.run(prebuilt.sliced, *arguments)
        built = result.sources[source.label]
        built.errors.update({name: f"{source.path} {why}" for name, why in refusals.items()})
        served = [variant for variant in source.variants if str(variant) not in refusals]
        built.units.update({str(variant): [] for variant in served})
        return [Translation(source, served, None, text, "") for text in slices if served]

    def _job(self, source: Source, level: int | None) -> Job:
        pipeline = self.plan.project.pipeline
        tuning = None if level is None else (pipeline.tuning or Tuning())._replace(opt=level)
        answers = dict(map(self._answers.__getitem__, source.variants))
        return Job(self.plan.toolchain, replace(pipeline, tuning=tuning), source.triple, answers)

    @cached_property
    def _answers(self) -> dict[Variant, tuple[str, dict[str, int]]]:
        project = self.plan.project
        return {v: (str(v), answers_for(v, self._controls, project)) for v in self.plan.variants}

    def _specialise(self, translation: Translation) -> Specialised | str:
        source, variants, level, module, diagnostics = translation
        try:
            if module is None:
                return f"{source.path} does not compile:\n{diagnostics}"
            self.plan.progress.say(diagnostics)
            with about(source.path):
                job = self._job(source._replace(variants=variants), level)
                return _naming_the_variant(job, module)
        finally:
            self.plan.progress.advance()


def _naming_the_variant(job: Job, module: bytes | str) -> Specialised:
    try:
        return workers.run(specialise, job, module)
    except LLVMError as error:
        if len(job.answers) == 1:
            raise LLVMError(f"for {some(job.answers)}: {error}") from None
        names = list(job.answers)
        for half in (names[: len(names) // 2], names[len(names) // 2 :]):
            _naming_the_variant(job.only(half), module)
        raise


def _record(translation: Translation, outcome: Specialised | str, result: ShardResult) -> None:
    built = result.sources[translation.source.label]
    if isinstance(outcome, str):
        built.errors.update(dict.fromkeys(map(str, translation.variants), outcome))
        return
    for unit, variants in outcome:
        result.units[key := digest(unit.packed.whole + repr(unit[:4]).encode())[:24]] = unit
        for variant in variants:
            built.units.setdefault(variant, []).append(key)


def _tidied(result: ShardResult) -> ShardResult:
    """Drop unused units, and sort what threads found, so that equal results are equal files."""
    sources = {}
    for label, (key, units, errors) in result.sources.items():
        ordered = {variant: sorted(keys) for variant, keys in sorted(units.items())}
        sources[label] = Built(key, ordered, dict(sorted(errors.items())))
    used = {key for built in sources.values() for keys in built.units.values() for key in keys}
    return ShardResult(sources, {key: result.units[key] for key in sorted(used)})
