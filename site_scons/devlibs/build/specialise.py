"""Answering a module's questions for each variant. Runs in a worker.

Variants that get the same code share all the work that follows.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from devlibs.build.unit import Unit, finish
from devlibs.errors import InputError
from devlibs.files import digest
from devlibs.llvm import pipeline
from devlibs.llvm.engine import Engine, Machine
from devlibs.llvm.ir import questions, targeting
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import plain_type_names
from devlibs.llvm.pipeline import Pipeline
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import AMDGCN
from devlibs.targets.controls import ABI_VERSION, WAVE_SIZE

# Where no default pipeline follows, these clear up after the folding.
_FOLD_AND_TIDY = f"{pipeline.FOLD},instcombine,simplifycfg,globaldce"

Specialised = list[tuple[Unit, list[str]]]  # each unit, and the names of the variants that get it


class Job(NamedTuple):
    toolchain: Toolchain
    pipeline: Pipeline
    triple: str
    answers: dict[str, dict[str, int]]  # by the name of the variant

    @property
    def controls(self) -> set[str]:
        return set().union(*self.answers.values())

    @property
    def machine(self) -> Machine:
        """The optimiser is told no processor, so that its result holds for all that share it."""
        return Machine(self.triple)

    def only(self, variants: Collection[str]) -> "Job":
        return self._replace(answers={name: self.answers[name] for name in variants})


def specialise(job: Job, data: bytes | str) -> Specialised:
    code = job.toolchain.load(data)
    # Bitcode holds its symbols' names as plain bytes.
    raw = data.encode() if isinstance(data, str) else data
    allocates = _mentions(raw, ALLOCATORS)
    sees_lanes = _mentions(raw, questions.LANE_INTRINSICS) and job.triple == AMDGCN
    if not sees_lanes and not _mentions(raw, [*job.controls, *questions.QUERIES]):
        return [(_optimised(job, code, allocates), list(job.answers))]

    code.run("sroa", job.machine)  # Brings each question next to its uses, for the probes.
    generic = Module.parse(code.text())
    for name in sorted(job.controls.intersection(generic.symbols)):
        if generic.symbols[name].is_defined and generic.symbols[name].linkage == "external":
            # The compiler has folded that value in already, where no answer can reach it.
            raise InputError(f"defines the control {name}; only declare it, with extern")
    questions.queries_to_loads(generic)
    units: dict[str, tuple[Unit, list[str]]] = {}
    for variants in _alike(generic, job, sees_lanes):
        folded = _folded(generic.copy(), job.answers[variants[0]], sees_lanes, job, code)
        if (key := digest(folded)) not in units:
            code.replace(folded)  # From text, so that nothing of the way here is left.
            units[key] = _optimised(job, code, allocates), []
        units[key][1].extend(variants)
    return list(units.values())


def _mentions(data: bytes, names: Collection[str]) -> bool:
    return any(name.encode() in data for name in names)


def _alike(module: Module, job: Job, sees_lanes: bool) -> list[list[str]]:
    """Group the variants that this module cannot tell apart."""
    probes = questions.comparisons(module, sorted(job.controls))
    groups: dict[object, list[str]] = {}
    for variant, answers in job.answers.items():
        observed = tuple(
            tuple(questions.observe(probe, answers[name]) for probe in asked)
            if name in answers
            else None
            for name, asked in probes.items()
        )
        groups.setdefault((observed, sees_lanes and answers[WAVE_SIZE]), []).append(variant)
    return list(groups.values())


def _folded(
    module: Module, answers: Mapping[str, int], sees_lanes: bool, job: Job, code: Engine
) -> str:
    questions.answer(module, answers)
    if sees_lanes:
        targeting.assume_wave(module, answers[WAVE_SIZE])
    code.replace(text := str(module))
    pipeline.fold(code, job.machine, pipeline.FOLD if job.pipeline.level else _FOLD_AND_TIDY, text)
    return code.text()


def _optimised(job: Job, code: Engine, allocates: bool) -> Unit:
    job.pipeline.run(code, job.machine, allocates)
    module = Module.parse(plain_type_names(code.text()))
    # In a source it is a slip. Older bitcode may well use an intrinsic that has since gone.
    if job.pipeline.tuning and module.unknown_intrinsics:
        raise InputError(f"{module.unknown_intrinsics[0]} is not an intrinsic of this LLVM")
    if module.has_numbered_formats:
        raise InputError("calls OpenCL's printf, whose formats would be taken for a kernel's own")
    pinned = next(iter(job.answers.values())).get(ABI_VERSION)
    return finish(module, job.toolchain, pinned and pinned // 100)
