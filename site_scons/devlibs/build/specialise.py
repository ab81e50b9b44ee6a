"""Answering a module's questions for each variant. Runs in a worker.

Variants that get the same code share all the work that follows.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from devlibs.build import misfits
from devlibs.build.unit import TranslationUnit, finish
from devlibs.config.selectors import Selector, matching
from devlibs.errors import InputError
from devlibs.llvm import pipeline
from devlibs.llvm.engine import Engine, Machine
from devlibs.llvm.ir import questions, targeting
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import plain_type_names
from devlibs.llvm.ir.syntax import quote
from devlibs.llvm.pipeline import Pipeline
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import ARCHITECTURES, Variant
from devlibs.targets.controls import ABI_VERSION, ISA_VERSION, WAVE_SIZE

# Where no default pipeline follows, these clear up after the folding.
_FOLD_AND_TIDY = f"{pipeline.FOLD},instcombine,simplifycfg,globaldce"

# Each unit, and the names of the variants that get it.
SpecialisedUnits = list[tuple[TranslationUnit, list[str]]]


class Specialisation(NamedTuple):
    """How one module is to be optimised, and the answers that each variant gives it."""

    toolchain: Toolchain
    pipeline: Pipeline
    triple: str
    answers: dict[str, dict[str, int]]  # by the name of the variant
    choices: Mapping[str, Mapping[Selector, int]]  # the values of the project's own controls

    @property
    def controls(self) -> set[str]:
        return set().union(*self.answers.values())

    @property
    def machine(self) -> Machine:
        """The optimiser is told no processor, so that its result holds for all that share it."""
        return Machine(self.triple)

    def only(self, variants: Collection[str]) -> "Specialisation":
        return self._replace(answers={name: self.answers[name] for name in variants})


def specialise(job: Specialisation, data: bytes | str) -> SpecialisedUnits:
    code = job.toolchain.load(data)
    raw = data.encode() if isinstance(data, str) else data
    allocates = _mentions(raw, ALLOCATORS)
    sees_lanes = _mentions(raw, questions.LANE_INTRINSICS)
    sees_lanes = sees_lanes and not ARCHITECTURES[job.triple].fixed_wave
    if not sees_lanes and not _mentions(raw, [*job.controls, *questions.QUERIES]):
        return _optimised(job, code, allocates)

    code.run("sroa", job.machine)  # Brings each question next to its uses, for the comparisons.
    generic = Module.parse(code.text())
    generic.drop_mangling_escapes()
    for control in filter(None, map(generic.external, sorted(job.controls))):
        if control.is_defined and control.linkage == "external":
            # The compiler has folded that value in already, where no answer can reach it.
            raise InputError(f"defines the control {control.name}; only declare it, with extern")
    questions.queries_to_loads(generic)
    for answers in job.answers.values():
        questions.check(generic, answers)
    folding = _Folding(generic, job, sees_lanes, code)
    sharing: dict[str, list[str]] = {}
    for variant, answers in job.answers.items():
        sharing.setdefault(folding.folded(answers), []).append(variant)
    unfit = {variant: folding.misfits(answers) for variant, answers in job.answers.items()}
    units: dict[tuple[str, tuple[str, ...]], tuple[TranslationUnit, list[str]]] = {}
    for folded, variants in sharing.items():
        code.replace(folded)  # From text, so that nothing of the way here is left.
        for unit, served in _optimised(job.only(variants), code, allocates):
            for variant in served:
                if (key := (unit.key, unfit[variant])) not in units:
                    units[key] = unit.unfit_for(key[1]) if key[1] else unit, []
                units[key][1].append(variant)
    return list(units.values())


def _mentions(data: bytes, names: Collection[str]) -> bool:
    """Bitcode holds its symbols' names as plain bytes, and text holds them escaped."""
    return any(s.encode() in data for name in names for s in {name, quote(name).strip('"')})


class _Folding:
    """Folds a module once for all the answers that it cannot tell apart."""

    def __init__(self, module: Module, job: Specialisation, sees_lanes: bool, code: Engine) -> None:
        self._module, self._job, self._sees_lanes, self._code = module, job, sees_lanes, code
        self._comparisons = questions.comparisons(module, sorted(job.controls))
        self._outcomes: dict[tuple[str, int], tuple[int | None, ...]] = {}
        self._folded: dict[object, str] = {}
        self._misfits: dict[object, tuple[str, ...]] = {}

    def _observe(self, control: str, value: int) -> tuple[int | None, ...]:
        if (key := (control, value)) not in self._outcomes:
            asked = self._comparisons[control]
            self._outcomes[key] = tuple(questions.observe(each, value) for each in asked)
        return self._outcomes[key]

    def _seen(self, answers: Mapping[str, int]) -> object:
        seen = (self._observe(n, answers[n]) if n in answers else None for n in self._comparisons)
        return tuple(seen), self._sees_lanes and answers[WAVE_SIZE]

    def folded(self, answers: Mapping[str, int]) -> str:
        if (seen := self._seen(answers)) not in self._folded:
            questions.answer(module := self._module.copy(), answers)
            if self._sees_lanes:
                targeting.assume_wave(module, answers[WAVE_SIZE])
            self._code.replace(text := str(module))
            passes = pipeline.FOLD if self._job.pipeline.level else _FOLD_AND_TIDY
            pipeline.fold(self._code, self._job.machine, passes, text)
            self._folded[seen] = self._code.text()
        return self._folded[seen]

    def misfits(self, answers: Mapping[str, int]) -> tuple[str, ...]:
        """The processors whose answers would give other code."""
        choices = {n: values for n, values in self._job.choices.items() if n in self._comparisons}
        if not choices and ISA_VERSION not in self._comparisons:
            return ()

        def fits(other: Variant) -> bool:
            theirs = {n: v[0] for n, values in choices.items() if (v := matching(values, other))}
            rest = {name: value for name, value in answers.items() if name not in choices}
            try:
                return (
                    self.folded(rest | theirs | {ISA_VERSION: other.processor.isa_version}) == own
                )
            except InputError:  # Its value does not fit the declaration.
                return False

        own, wave = self.folded(answers), answers[WAVE_SIZE]
        if (key := (self._seen(answers), wave)) not in self._misfits:
            others = misfits.candidates(self._job.triple, wave)
            self._misfits[key] = tuple(p.name for p in others if not fits(Variant(p, wave)))
        return self._misfits[key]


def _optimised(job: Specialisation, code: Engine, allocates: bool) -> SpecialisedUnits:
    job.pipeline.run(code, job.machine, allocates)
    module = Module.parse(plain_type_names(code.text()))
    # In a source it is a slip. Older bitcode may well use an intrinsic that has since gone.
    if job.pipeline.tuning and module.unknown_intrinsics:
        raise InputError(f"{module.unknown_intrinsics[0]} is not an intrinsic of this LLVM")
    if module.has_numbered_formats:
        raise InputError("calls OpenCL's printf, whose formats would be taken for a kernel's own")
    pinned = next(iter(job.answers.values())).get(ABI_VERSION)
    by_wave: dict[int, list[str]] = {}
    for variant, answers in job.answers.items():
        by_wave.setdefault(answers[WAVE_SIZE], []).append(variant)
    units = finish(module, job.toolchain, pinned and pinned // 100, by_wave)
    return [(units[wave], variants) for wave, variants in by_wave.items()]
